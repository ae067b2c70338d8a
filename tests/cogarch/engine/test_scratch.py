import pickle

from hypothesis import given
from hypothesis import strategies as st

from cogarch.engine.choice import describe
from cogarch.engine.scratch import persistent, restore, scratch
from tests.cogarch.engine.programs import ADD, COUNTER, engine_for, values


def made(actions):
    engine = engine_for(f"sp {{make :o-support (state <s> ^superstate nil) --> {actions}}}")
    engine.cycle()
    return persistent(engine)


RING = ["(<a> ^next <b>)", "(<b> ^next <c>)", "(<c> ^next <a>)", "(<a> ^size 1.5)"]


@given(st.permutations(RING), st.permutations(["<a>", "<b>", "<c>"]))
def test_states_of_one_shape_are_equal_whatever_their_identifiers(actions, order):
    first = made("(<s> ^item <a> <b> <c>)" + "".join(RING))
    assert made(f"(<s> ^item {' '.join(order)})" + "".join(actions)) == first
    assert len({first, pickle.loads(pickle.dumps(first))}) == 1


def test_states_of_different_shapes_differ():
    assert made("(<s> ^a <x> ^b <x>)") != made("(<s> ^a <x> ^b <y>)")
    assert made("(<s> ^a 1)") != made("(<s> ^a 1.0)")


def test_a_scratch_engine_goes_on_from_the_state_in_silence():
    output = []
    noisy = "sp {noisy (state <s> ^count 4) --> (write four) (interrupt)}"
    engine = engine_for(COUNTER + ADD + noisy, write=output.append)
    engine.run(3)
    other = scratch(engine)
    for _ in range(2):
        restore(other, persistent(engine))
        assert other.run(3) == "limit"
        assert values(other.top_state, "count") == [5]
    assert (values(engine.top_state, "count"), output) == ([2], [])


def test_changes_to_what_an_elaboration_made_are_carried_over():
    engine = engine_for("""
    sp {set-up (state <s> ^superstate nil)
    --> (<s> ^jug <a> <b> <c>) (<a> ^size 3 ^holds 0) (<b> ^size 5 ^holds 0) (<c> ^size 8)}
    sp {fill (state <s> ^jug <j>) (<j> ^size 5 ^holds 0) --> (<s> ^operator <o> +) (<o> ^jug <j>)}
    sp {apply (state <s> ^operator.jug <j> ^jug <k>) (<k> ^size 8)
    --> (<j> ^holds 0 - 5) (<s> ^jug <k> - ^last <j>)}
    sp {too-early (state <s> ^jug -^last -^io.input-link.real) --> (halt)}
    """)
    engine.add_input(engine.input_link, "real", "yes")
    engine.cycle()
    other = scratch(engine)
    restore(other, persistent(engine))
    assert not other.halted
    assert persistent(other) == persistent(engine)
    for attribute in ("jug", "last"):
        ours, theirs = [values(each.top_state, attribute) for each in (engine, other)]
        assert sorted(describe(x, 1) for x in ours) == sorted(describe(x, 1) for x in theirs)


def test_links_into_the_input_are_left_out():
    engine = engine_for("sp {k :o-support (state <s> ^io.input-link.a <a>) --> (<s> ^k <a> ^n 1)}")
    engine.add_input(engine.input_link, "a", engine.new_identifier("A"))
    engine.cycle()
    assert persistent(engine) == ((0, "n", 1, "made"),)
