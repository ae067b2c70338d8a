import copy
import pickle
from pathlib import Path

import pytest

from cogarch.engine import Engine
from cogarch.language import load, read_program
from tests.cogarch.engine.programs import ADD, COUNTER, engine_for, values

PROBES = sorted((Path(__file__).parents[2] / "oracle" / "probes").glob("*.soar"))


def through_pickle(thing):
    return pickle.loads(pickle.dumps(thing))


@pytest.mark.filterwarnings("ignore:.*same as an earlier rule")
@pytest.mark.parametrize("probe", PROBES, ids=lambda path: path.stem)
def test_a_copy_made_at_any_phase_carries_on_like_the_original(probe):
    runs = []
    for copying in (False, True):
        engine, output = Engine(), []
        load(engine, read_program(probe))
        for step in range(24):
            if copying and step % 2:
                engine = through_pickle(engine) if step % 3 else copy.deepcopy(engine)
            engine.write = output.append
            engine.step()
        runs.append((output, repr(list(engine.trace)), repr(list(engine.working))))
    assert runs[0] == runs[1]


@pytest.mark.parametrize("duplicate", [through_pickle, copy.deepcopy])
def test_a_copy_shares_nothing_but_keeps_references_that_were_copied_with_it(duplicate):
    see = "sp {see (state <s> ^io.input-link.light on) --> (<s> ^lit yes)}"
    engine = engine_for(COUNTER + ADD + see)
    light = engine.add_input(engine.input_link, "light", "on")
    engine.run(2)
    other_light, other = duplicate((light, engine))
    other.remove_input(other_light)
    other.run(2)
    assert (values(engine.top_state, "lit"), values(engine.top_state, "count")) == (["yes"], [1])
    assert (values(other.top_state, "lit"), values(other.top_state, "count")) == ([], [3])


def test_a_long_chain_of_objects_is_not_too_deep_to_copy():
    engine = Engine()
    link = engine.input_link
    for _ in range(2000):
        link = engine.add_input(link, "next", engine.new_identifier("N")).value
    assert len(through_pickle(engine).working) == len(engine.working)
