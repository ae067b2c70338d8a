"""A slip in a world gets a message that names it, and what is no slip changes nothing."""

import random

import pytest

from cogarch import (
    Agent,
    Bound,
    CogarchError,
    LearningWarning,
    Sampling,
    Simulator,
    World,
    WorldError,
)
from tests.worlds import rule

pytestmark = pytest.mark.filterwarnings("ignore::cogarch.LearningWarning")


class Stairs(World):
    start = 0

    def __init__(self, **attributes):
        vars(self).update(attributes)

    def options(self, step):
        return {"up": {}, "down": {}}

    def successor(self, step, action):
        return step + 1 if action == "up" else max(step - 1, 0)

    def solved(self, step):
        return step == 3


class Counter:
    count = 0


def count_in_place(counter, action):
    counter.count += 1 if action == "up" else -1
    return counter


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        ({"start": Counter(), "successor": count_in_place}, "changed the state that it was given"),
        ({"successor": lambda *_: None}, "None for 'up' in 0: is its `return` missing"),
        ({"key": (3, 4)}, r"Stairs.key is \(3, 4\), which hides the method"),
        ({"lost": False, "chance": True}, "Stairs.lost is False"),
        ({"rules": ["no running"]}, "rules must be Soar text"),
        ({"horizon": 0}, "horizon is 0"),
        ({"key": lambda step: [step]}, r"the key \[0\], which is not hashable"),
        ({"options": lambda _: {"up": {"size": 2**1100}}}, "'size' is too large"),
    ],
)
def test_a_slip_is_named(slip, message):
    with pytest.raises(WorldError, match=message):
        Agent().solve(Stairs(**slip))


def test_one_branch_with_no_return_is_pointed_out():
    world = Stairs(successor=lambda step, action: step if action == "down" else None)
    with pytest.warns(LearningWarning, match="None for 'up'"):
        Agent().solve(world)


def test_none_may_be_a_state_that_loses():
    world = Stairs(successor=lambda *_: None, lost=lambda step: step is None)
    assert Agent().solve(world).reason == "unsolvable"


def test_a_simulator_that_hides_a_method_as_it_resets_is_told():
    class Timer(Simulator):
        def reset(self):
            self.step = 0

        offer = step = lambda *_: {"wait": {}}

    with pytest.raises(WorldError, match=r"Timer\.step is 0"):
        Agent().solve(Timer())


def test_a_misspelt_command_is_named():
    agent = Agent()
    agent.add_rules(
        "sp {world*apply (state <s> ^operator <o> ^io.output-link <l>) --> (<l> ^go <o>)}"
    )
    with pytest.raises(CogarchError, match=r"\^go on the output link is no command.*\^do"):
        agent.solve(Stairs())


STEPS = {"n": (0, -1), "s": (0, 1), "w": (-1, 0), "e": (1, 0)}


class Maze(World):
    """A state also holds the last move, and going straight on is listed first."""

    start = (0, 0), "e"

    def __init__(self, seed, straight_first):
        draw = random.Random(seed).randrange
        self.pits = {(draw(6), draw(6)) for _ in range(14)} - {(0, 0), (5, 5)}
        self.straight_first = straight_first

    def key(self, state):
        return state[0]

    def options(self, state):
        ways = sorted(STEPS, key=lambda way: self.straight_first and way != state[1])
        inside = (way for way in ways if set(self.successor(state, way)[0]) <= set(range(6)))
        return {way: {"straight": way == state[1], "gain": sum(STEPS[way])} for way in inside}

    def successor(self, state, way):
        return (state[0][0] + STEPS[way][0], state[0][1] + STEPS[way][1]), way

    def solved(self, state):
        return state[0] == (5, 5)

    def lost(self, state):
        return state[0] in self.pits


def test_the_order_of_the_options_never_matters():
    def ends(straight_first):
        agent = Agent(bound=Bound(steps=60))
        return [agent.solve(Maze(seed, straight_first)).reason for seed in range(12)]

    assert ends(True) == ends(False)
    assert set(ends(True)) == {None, "unsolvable"}


@pytest.mark.parametrize("reversible", [True, False])
def test_nor_does_it_where_values_come_from_samples(reversible):
    def shuffled(step):
        return dict.fromkeys(world.np_random.permutation(["up", "down"]).tolist(), {})  # noqa: RUF024

    world = Stairs(chance=True, reversible=reversible, horizon=20, options=shuffled)
    agent = Agent(sampling=Sampling(samples=2_000))
    for _ in range(1 if reversible else 60):
        agent.solve(world)
    assert agent.evaluate(world, 20).steps == 20 * 3


def test_a_key_that_leaves_out_what_the_options_depend_on_is_refused():
    world = Stairs(
        start=(0, "fresh"),
        key=lambda state: state[0],
        options=lambda state: {"up": {}, "leap" if state[1] == "fresh" else "crawl": {}},
        successor=lambda state, action: (1 - state[0], "tired"),
    )
    agent = Agent()
    agent.add_rules(rule("climb", "^name up", ">"))
    with pytest.raises(WorldError, match="must be in the state, and in its `key`"):
        agent.solve(world)
