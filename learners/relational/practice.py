"""Problems that the learner makes for itself, out of those that it has met."""

from __future__ import annotations

import numpy as np

from learners.graph import OPEN
from learners.relational.problem import RelationalProblem
from learners.relational.universe import Ragged
from learners.space import States

WANDERING = 30  # steps
MOST_GOALS = 3  # unmet ones, that an easier problem keeps


def easier(
    problem: RelationalProblem, state: States, random: np.random.Generator
) -> list[RelationalProblem]:
    """Return problems from `state` with the goals that are met, and a few or one of the rest."""
    goal = problem.universe.goal
    met = np.isin(goal, [*problem.universe.static, *problem.facts(state).items])
    kept = random.permutation(goal[~met])[: random.integers(1, MOST_GOALS + 1)]
    counts = sorted({len(kept), min(len(kept), 1)} - {0}, reverse=True)
    return [problem.variant(state, np.concatenate([goal[met], kept[:count]])) for count in counts]


def shuffled(
    problem: RelationalProblem, new_goal: bool, random: np.random.Generator
) -> RelationalProblem:
    """Return the problem from another start and, if that can be had, to a `new_goal` like the old.

    Only steps that can be undone lead to either, so it is as solvable as it was.
    """
    problem = problem.variant(problem.start)
    start, universe = _wander(problem, problem.start, random), problem.universe
    if new_goal:
        facts, rows = problem.facts(_wander(problem, start, random)).items, universe.atoms.rows
        goals = rows[universe.goal, :2].T
        alike = np.isin(rows[facts, 0], goals[0]) & np.isin(rows[facts, :2].T[-1], goals[-1])
        other = problem.variant(start, facts[alike])
        if other.start_kind == OPEN and 2 * alike.sum() >= len(universe.goal):
            return other
    return problem.variant(start)


def _wander(problem: RelationalProblem, state: States, random: np.random.Generator) -> States:
    key = slice(problem.key_size)
    for _ in range(WANDERING):
        if not len(options := problem.options(state).items):
            break
        one = Ragged(np.arange(2, dtype=np.int32), random.choice(options, 1))
        after, kind = problem.successors(state, one)
        if kind == OPEN:
            back = problem.successors(after, problem.options(after))[0]
            state = after if (back[:, key] == state[:, key]).all(axis=1).any() else state
    return state
