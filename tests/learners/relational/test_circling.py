"""Trying a policy from every state of a whole problem space."""

import itertools

import numpy as np
import pytest

from cogarch.world.plain_facts import PlainProblem
from learners.relational import index
from learners.relational.circling import WholeSpaces
from learners.relational.definitions import Definition, Holds
from learners.relational.playing import Clause
from learners.relational.universe import Signature
from tests.fact_worlds import Blocks

STACK, UNSTACK, ON = Signature("stack", 2), Signature("unstack", 1), Signature("on", 2)
WANTED = Definition((STACK,), Holds(relation=ON, form=index.WANTED, places=(1, 2)))
HASTY = {Clause((STACK,), ((WANTED, True),)): 2.0, Clause((UNSTACK,)): 1.0}


class Tower(Blocks):
    def __init__(self, count):
        super().__init__(count, 0)
        self.goal = {("on-table", "b0"), *(("on", f"b{n + 1}", f"b{n}") for n in range(count - 1))}


class Brittle(Tower):
    def lost(self, state):
        return ("on", "b0", "b1") in state


class Flat(Blocks):
    def __init__(self, count):
        super().__init__(count, 0)
        self.goal = {("on-table", f"b{n}") for n in range(count)}


def spaces_of(*worlds):
    whole = WholeSpaces()
    for world in worlds:
        whole.add(PlainProblem(world, world.start), "")
    return whole


def surely_wins(world, state, numbers, way=()):
    """The slow judge: follow every option of highest sum, until a state comes twice."""
    if world.solved(state) or world.lost(state) or state in way:
        return world.solved(state) and not world.lost(state)
    wanted, unstack = numbers
    sums = {
        option: unstack if option[0] == "unstack" else wanted * (("on", *option[1:]) in world.goal)
        for option in world.options(state)
    }
    tops = [option for option in sums if sums[option] == max(sums.values())]
    return all(surely_wins(world, world.successor(state, o), numbers, (*way, state)) for o in tops)


@pytest.mark.parametrize("world", [Tower(3), Tower(4), Brittle(4), Flat(4)])
def test_the_unsafe_states_are_those_from_which_some_way_of_the_rules_fails(world):
    [space] = spaces_of(world).spaces
    states = [space.problem.states.snapshot(row[np.newaxis]) for row in space.states]
    tried = [*itertools.product([-1.0, 1.0, 2.0], repeat=2)]
    shares = space.unsafe([dict(zip(HASTY, numbers, strict=True)) for numbers in tried])
    slow = [np.mean([not surely_wins(world, state, each) for state in states]) for each in tried]
    assert shares == pytest.approx(slow)
    assert min(slow) < max(slow)


def test_a_policy_that_goes_round_is_shown_where():
    [space] = spaces_of(Tower(4)).spaces
    lesson = space.lesson(HASTY, 5, np.random.default_rng(0))
    assert len(lesson) >= 2
    starts = lesson.options.starts[:-1]
    assert (np.minimum.reduceat(lesson.gaps, starts) == 0).all()
    assert (np.maximum.reduceat(lesson.gaps, starts) > 0).all()


def test_a_policy_that_always_arrives_has_nothing_to_learn():
    [space] = spaces_of(Flat(4)).spaces
    assert space.lesson({Clause((UNSTACK,)): 1.0}, 5, np.random.default_rng(0)) is None


def test_a_space_that_is_too_large_is_not_kept_and_none_as_large_is_tried():
    whole = spaces_of(Tower(8))
    world = Flat(8)
    assert (whole.add(PlainProblem(world, world.start), ""), whole.spaces) == (0, [])
