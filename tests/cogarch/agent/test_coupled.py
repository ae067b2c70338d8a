import copy
import enum
import pickle
from collections import Counter, namedtuple
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cogarch import CogarchError, SoarAgent, Stamped, Workbench
from cogarch.errors import SourceWarning
from cogarch.modules.python_output import plain

WAIT = "waitsnc --on\n"
WALKER = """waitsnc --on
sp {propose (state <s> ^io.input-link <in>) (<in> ^at {<at> < 5} ^step <n>)
    --> (<s> ^operator <o> + = <n>) (<o> ^name walk ^to (+ <at> <n>))}
sp {apply (state <s> ^operator.to <to> ^io.output-link <out>) --> (<out> ^walk.to <to>)}
sp {tidy (state <s> ^operator ^io.output-link <out>) (<out> ^walk <w>) (<w> ^status)
    --> (<out> ^walk <w> -)}
"""


def seen(agent, data=None):
    agent.run_until_output(data, decisions=1)
    return plain(agent.engine.input_link)


def touched(agent, data):
    """What a reading adds to working memory and removes from it, with no identifier's name."""
    before = set(agent.engine.working)
    seen(agent, data)
    after = set(agent.engine.working)
    return [
        sorted(str(each.attribute) for each in part) for part in (after - before, before - after)
    ]


def walk(agent, at=0):
    path = []
    while commands := agent.run_until_output({"at": at, "step": [1, 2]}):
        path.append(at := commands[0]["to"])
        commands[0].complete()
    return path


def canonical(value):
    if isinstance(value, dict):
        pairs = [
            (k, each) for k, v in value.items() for each in (v if isinstance(v, list) else [v])
        ]
        return frozenset(Counter((k, canonical(v)) for k, v in pairs if v is not None).items())
    return type(value), value


CONSTANTS = st.sampled_from([None, 1, 2, 1.0, "1", "a"])
KEYS = st.sampled_from(["id", "name", "x", 0])
OBJECTS = st.recursive(
    st.dictionaries(KEYS, CONSTANTS),
    lambda inner: st.dictionaries(
        KEYS, CONSTANTS | inner | st.lists(CONSTANTS | inner, max_size=3)
    ),
    max_leaves=6,
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(OBJECTS, st.sampled_from(["run", "wait", "reset", "copy"])), max_size=5))
def test_the_input_link_always_mirrors_the_data(readings):
    agent = SoarAgent(WAIT)
    bare = len(agent.engine.working)
    for data, then in readings:
        agent.perceive(data)
        if then == "reset":
            agent.reset()
        elif then == "copy":
            agent = pickle.loads(pickle.dumps(agent))
        if then != "wait":
            assert canonical(seen(agent)) == canonical(data)
    seen(agent, {})
    assert len(agent.engine.working) == bare


def test_only_what_changed_is_touched():
    agent = SoarAgent(WAIT)
    boxes = [{"x": x, "size": {"w": x}} for x in range(4)]
    seen(agent, {"t": 0, "nan": float("nan"), "box": boxes, "tag": ["a", "b"]})
    now = {"t": 1, "nan": float("nan"), "box": copy.deepcopy(boxes[:0:-1]), "tag": ["b", "c", "a"]}
    assert touched(agent, now) == [["t", "tag"], ["box", "size", "t", "w", "x"]]
    assert touched(agent, copy.deepcopy(now)) == [[], []]


def test_an_object_is_known_by_its_id_or_by_being_the_same_dict():
    agent = SoarAgent(WAIT)
    seen(agent, {"car": [{"id": 1, "x": 0}, {"id": 2, "x": 5}]})
    assert touched(agent, {"car": [{"id": 2, "x": 0}, {"id": 1, "x": 0}]}) == [["x"], ["x"]]
    assert touched(agent, {"car": [{"id": 2, "x": 0}, {"id": 3, "x": 0}]})[0] == ["car", "id", "x"]
    parcel = {"weight": 1}
    seen(agent, {"shelf": parcel})
    assert touched(agent, {"van": parcel}) == [["van"], ["shelf"]]


def test_shared_and_circular_data_of_any_depth():
    cells = [{"n": n} for n in range(1200)]
    for cell, following in zip(cells, [*cells[1:], cells[0]], strict=True):
        cell["next"] = following
    agent = SoarAgent(WAIT)
    seen(agent, {"first": cells[0], "last": cells[-1]})
    found = seen(copy.deepcopy(agent))
    assert found["last"]["next"] is found["first"]


def test_a_stamp_makes_a_value_blink():
    agent = SoarAgent(WAIT)
    seen(agent, {"wall": Stamped("no", 1)})
    assert touched(agent, {"wall": Stamped("no", 1)}) == [[], []]
    assert touched(agent, {"wall": Stamped("no", 2)}) == [["wall"], ["wall"]]


def test_other_kinds_of_data():
    @dataclass
    class Door:
        open: bool

    data = {
        "pair": (3, 3),
        "point": namedtuple("Point", "x y")(np.int64(1), np.float32(0.5)),
        "array": np.eye(2, dtype=int),
        "door": Door(np.True_),
        "set": {"b", "a"},
        "colour": enum.Enum("Colour", "red").red,
    }
    assert seen(SoarAgent(WAIT), data) == {
        "pair": {0: 3, 1: 3},
        "point": {"x": 1, "y": 0.5},
        "array": {0: {0: 1, 1: 0}, 1: {0: 0, 1: 1}},
        "door": {"open": 1},
        "set": ["a", "b"],
        "colour": "red",
    }


@pytest.mark.parametrize(
    ("data", "message"),
    [([1], "must be a dict"), ({"a": [1, print]}, "a cannot be"), ({(1, 2): 3}, "a key cannot")],
)
def test_bad_input_is_named_and_does_no_harm(data, message):
    agent = SoarAgent(WAIT)
    seen(agent, {"a": [1, 2]})
    with pytest.raises(CogarchError, match=message):
        agent.perceive(data)
    assert seen(agent, {"a": [2, 3]}) == {"a": [2, 3]}


def test_commands_are_plain_values_and_come_once():
    agent = SoarAgent(
        WAIT + "sp {r (state <s> ^io.output-link <o>)"
        " --> (<o> ^say <c> ^n 1) (<c> ^x 2.5 ^word a b ^by <s> ^at.y 1)}"
    )
    number, say = sorted(agent.run_until_output(), key=lambda command: command.name)
    assert (number.value, say["x"], sorted(say["word"])) == (1, 2.5, ["a", "b"])
    assert (say["by"], say["at"], say.get("z"), "x" in say) == ("S1", {"y": 1}, None, True)
    with pytest.raises(KeyError, match="did you mean word"):
        say["ward"]
    say.error()
    assert (agent.run_until_output(), agent.decisions) == ([], 16)
    assert agent.output["say"]["status"] == "error"


def test_a_last_command_comes_with_the_halt():
    agent = SoarAgent("sp {r (state <s> ^io.output-link <o>) --> (<o> ^bye.now yes) (halt)}")
    assert [command.name for command in agent.run_until_output()] == ["bye"]
    assert (agent.halted, agent.run_until_output()) == (True, [])


def test_commands_that_nobody_takes_do_not_pile_up():
    agent = SoarAgent(
        WAIT + "sp {r (state <s> ^io <i>) (<i> ^input-link.t <t> ^output-link <o>)"
        " --> (<o> ^t <t>)}"
    )
    for time in range(250):
        agent.perceive({"t": time})
        agent.run(1)
    assert len(agent.io.commands) < 110
    assert [command.value for command in agent.commands()] == [249]


def test_input_survives_init_soar():
    agent = SoarAgent(WALKER)
    agent.perceive({"at": 0, "step": 2})
    for restart in (agent.reset, agent.engine.reset, lambda: agent.execute("init-soar")):
        assert [command["to"] for command in agent.run_until_output()] == [2]
        restart()


def test_a_copy_goes_on_as_the_original_does():
    agent = SoarAgent(WALKER, seed=3)
    [first] = agent.run_until_output({"at": -9, "step": [1, 2]})
    first.complete()
    others = [copy.deepcopy(agent), pickle.loads(pickle.dumps(agent)), copy.copy(agent)]
    path = walk(agent, first["to"])
    assert path[-1] >= 5
    assert [walk(other, first["to"]) for other in others] == [path] * 3


def test_why_needs_no_preparation():
    agent = SoarAgent(WALKER, remember=30)
    path = walk(agent)
    assert f"walk ^to {path[0]}" in agent.why(1).title
    assert len(agent.why(1).candidates) == 2
    assert "< 5" in agent.why_not("propose").failed
    with pytest.raises(CogarchError, match="no record of decision 99"):
        agent.why(99)


def test_a_coupled_world_moves_under_the_workbench():
    agent, world = SoarAgent(WALKER), {"at": 0, "step": 1}
    agent.couple(lambda: world, lambda command: world.update(at=command["to"]))
    bench = Workbench(agent)
    bench.step("decision", 3)
    assert (world["at"], bench.why().chosen.name) == (2, "O3 walk ^to 3")
    agent.execute("run 5")
    assert world["at"] == 5


def test_rules_call_only_the_functions_that_were_given():
    written = []
    rule = "sp {r (state <s> ^superstate nil) --> (write (size-of ab) (exec size-of a bc))"
    agent = SoarAgent(write=written.append)
    agent.add_function(len, name="size-of")
    agent.add_rules(rule + " (exec print 1)}")
    with pytest.warns(SourceWarning, match="nobody has registered print"):
        agent.run(1)
    assert written == ["23"]


def test_soar_rl_learns_in_a_gymnasium_environment():
    gymnasium = pytest.importorskip("gymnasium")
    agent = SoarAgent(
        """rl --set learning on; rl --set learning-policy q-learning; rl --set discount-rate 1
        rl --set learning-rate 0.9; inds --epsilon-greedy; inds --epsilon 0
        sp {propose (state <s> ^io.input-link <in>) (<in> ^time ^action <a>)
            --> (<s> ^operator <o> +) (<o> ^action <a>)}
        sp {value :template (state <s> ^operator <o> + ^io.input-link.cell <c>) (<o> ^action <a>)
            --> (<s> ^operator <o> = 0)}
        sp {act (state <s> ^operator.action <a> ^io.output-link <out>) --> (<out> ^act.action <a>)}
        sp {reward (state <s> ^reward-link <r> ^io.input-link.reward <x>)
            --> (<r> ^reward.value <x>)}
        sp {end (state <s> ^io.input-link.over ^reward-link.reward) --> (halt)}"""
    )
    environment = gymnasium.make("FrozenLake-v1", is_slippery=False, max_episode_steps=-1)
    for episode in range(50):
        agent.reset()
        (cell, _), reward, over, time = environment.reset(seed=episode), 0, False, 0
        while time < 200:
            percepts = {"cell": cell, "reward": reward, "time": time, "over": over or None}
            commands = agent.run_until_output({**percepts, "action": [0, 1, 2, 3]})
            if agent.halted:
                break
            cell, won, over, _, _ = environment.step(commands[0]["action"])
            reward, time = -20 if over and not won else -1, time + 1
    assert (cell, time) == (15, 6)


def test_refused_input_leaves_nothing_behind():
    agent = SoarAgent(WAIT)
    seen(agent, {"a": [1, 2]})
    for bad, cause in (([{"x": object()}], "x cannot be"), ([Stamped(1, 0), 2], "whole list")):
        with pytest.raises(CogarchError, match=cause):
            agent.perceive({"a": bad})
    assert seen(agent, {"b": 1}) == {"b": 1}


def test_a_data_frame_is_its_rows_and_a_series_is_an_object():
    frame = pd.DataFrame({"name": ["a", "b"], "x": [0.5, None]}).set_index("name")
    assert seen(SoarAgent(WAIT), {"row": frame}) == {
        "row": [{"name": "a", "x": 0.5}, {"name": "b"}]
    }
    assert seen(SoarAgent(WAIT), frame["x"]) == {"a": 0.5}
