"""Searching a whole problem space for the states in which a policy blunders."""

import numpy as np

from cogarch.world.plain_facts import PlainProblem
from learners.relational import index
from learners.relational.definitions import Definition, Holds
from learners.relational.playing import Clause
from learners.relational.study import probe
from learners.relational.universe import Signature
from tests.fact_worlds import Blocks

STACK, UNSTACK, ON = Signature("stack", 2), Signature("unstack", 1), Signature("on", 2)
WANTED = Definition((STACK,), Holds(relation=ON, form=index.WANTED, places=(1, 2)))
HASTY = {Clause((STACK,), ((WANTED, True),)): 2.0, Clause((UNSTACK,)): 1.0}


def tower(count):
    world = Blocks(count, 0)
    world.goal = {("on-table", "b0"), *(("on", f"b{n + 1}", f"b{n}") for n in range(count - 1))}
    return PlainProblem(world, world.start)


def test_a_policy_that_builds_on_a_wrong_base_is_caught():
    lesson, _, whole = probe(HASTY, tower(4), 10_000, 5, np.random.default_rng(0))
    assert (len(lesson), whole) == (5, True)
    starts = lesson.options.starts[:-1]
    assert (np.minimum.reduceat(lesson.gaps, starts) == 0).all()
    assert (np.maximum.reduceat(lesson.gaps, starts) > 1).all()


def test_a_space_that_is_seen_only_in_part_teaches_nothing():
    lesson, expanded, whole = probe(HASTY, tower(6), 1_000, 5, np.random.default_rng(0))
    assert (lesson, whole) == (None, False)
    assert 0 < expanded < 1_000
