"""A search that begins afresh goes back to where the last one got."""

import numpy as np

from cogarch import Agent, Bound, World
from cogarch.impasses.farthest import FarthestWays
from cogarch.rules.ruled_world import RuledWorld
from learners.guide import Guide
from learners.space import ProblemSpace
from learners.sweep import Sweep

OPENING = (2, 0, 1, 1, 2)


class Opening(World):
    """Only the whole of `OPENING` is progress, and nothing is a goal."""

    start = ()

    def options(self, typed):
        return {(digit,): {} for digit in range(3)}

    def successor(self, typed, digit):
        return typed + digit

    def solved(self, typed):
        return False

    def progress_measures(self, typed):
        return int(typed[: len(OPENING)] == OPENING)


def spaces(*bounds):
    agent = Agent(frozen=True)
    agent.attach(Opening())
    world, judge = agent.arbiter.workspace.world, agent.arbiter.workspace.judge
    model = RuledWorld(world, judge)
    return world, *(ProblemSpace(model, world.state, bound=Bound(states)) for states in bounds)


def noted(world, space):
    space.guide, farthest = Guide(space, progress=world.progress_measures), FarthestWays()
    Sweep().learn(space, np.random.default_rng(0))
    farthest.note(space)
    return farthest


def test_a_hard_opening_is_retraced_with_a_state_for_each_step():
    world, first, second = spaces(1_000, 1_000)
    noted(world, first).retrace(second)
    assert second.expanded == len(OPENING) + 1
    assert world.progress_measures(second.states).max() == 1


def test_retracing_keeps_within_the_bound():
    world, first, second = spaces(1_000, 2)
    noted(world, first).retrace(second)
    assert second.expanded == 2
