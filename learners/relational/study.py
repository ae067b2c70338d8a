"""Lessons from a problem space that is seen through, breadth first, as far as a bound allows."""

from __future__ import annotations

import numpy as np

from learners.graph import CANDIDATE, EXPANDED, OPEN
from learners.relational.lessons import WHOLE, Lesson
from learners.relational.playing import Policy, Scorer
from learners.relational.problem import RelationalProblem
from learners.relational.selecting import numbers_of
from learners.relational.universe import Array
from learners.space import Bound, Expansion, ProblemSpace, States

STRAY = 0.25  # of the steps, on half of the ways that the states are taken from
BATCH = 256
SCANNED = 5_000  # states of one space, in which a policy's blunders are looked for


class Unadvised:
    """A problem as the model of a problem space in which every step costs the same."""

    def __init__(self, problem: RelationalProblem) -> None:
        self.problem, self.key_size = problem, problem.key_size

    def expand(self, states: States, advised: bool) -> Expansion:
        options = self.problem.options(states)
        successors, kinds = self.problem.successors(states, options)
        statuses = np.full(len(kinds), CANDIDATE, np.uint8)
        return Expansion(options.starts, successors, kinds, statuses, np.ones(len(kinds)))


def study(
    problem: RelationalProblem, edges: int, states: int, source: int, random: np.random.Generator
) -> tuple[Lesson | None, int]:
    """Record about so many `edges`. Return a lesson of up to so many `states`, and those expanded.

    There is none if the goal is further off, or if no option is ever worse than another.
    """
    if problem.start_kind != OPEN:
        return None, 0
    space, radius = breadth_first(problem, edges)
    if not space.reached_goal:
        return None, space.expanded
    gaps = _along_ways(space, space.rewards.steps(space.back_up()), radius, states, random)
    return _lesson(problem, space, gaps, source), space.expanded


def probe(
    policy: Policy, problem: RelationalProblem, edges: int, states: int, random: np.random.Generator
) -> tuple[Lesson | None, int, bool]:
    """Look through a whole space for `states` whose top option may waste more than a step.

    Return their lesson, the states expanded, and whether so many `edges` held the whole space.
    """
    space, radius = breadth_first(problem, edges)
    whole = radius == np.inf
    if not (whole and space.reached_goal):
        return None, space.expanded, whole
    nodes = random.permutation(np.flatnonzero(space.nodes["kind"] == EXPANDED))[:SCANNED]
    steps, (clauses, numbers) = space.rewards.steps(space.back_up()), numbers_of([policy])
    options = problem.options(scanned := space.states[nodes])
    sums = Scorer(clauses, problem).sums(scanned, options, numbers.repeat(len(nodes), axis=0))
    gaps: dict[int, Array] = {}
    for node, said in zip(nodes.tolist(), np.split(sums, options.starts[1:-1]), strict=True):
        mine = steps[space.edges_of(node)]
        if len(mine) and mine[said >= said.max() - 1e-6].max() > mine.min() + 1:
            gaps[node] = mine - mine.min()
            if len(gaps) == states:
                break
    return _lesson(problem, space, gaps, WHOLE), space.expanded, True


def _lesson(
    problem: RelationalProblem, space: ProblemSpace, gaps: dict[int, Array], source: int
) -> Lesson | None:
    if not gaps:
        return None
    return Lesson.of(problem, space.states[list(gaps)], np.concatenate([*gaps.values()]), source)


def breadth_first(problem: RelationalProblem, edges: int) -> tuple[ProblemSpace, float]:
    """Record about so many `edges`. Return the space, and the depth within which it is whole."""
    space = ProblemSpace(Unadvised(problem), problem.start, bound=Bound(states=edges))
    layer, depth = np.zeros(1, np.int64), 0
    while len(layer):
        known = len(space.nodes)
        for first in range(0, len(layer), BATCH):
            if len(space.edges) > edges or not space.allowance:
                return space, depth
            space.expand(layer[first : first + BATCH])
        layer, depth = known + np.flatnonzero(space.nodes["kind"][known:] == OPEN), depth + 1
    return space, np.inf


def _along_ways(
    space: ProblemSpace, steps: Array, radius: float, most: int, random: np.random.Generator
) -> dict[int, Array]:
    """Return the gaps of states on shortest ways, and on ways that stray, where they are exact."""
    gaps: dict[int, Array] = {}
    targets, kinds = space.edges["target"], space.nodes["kind"]
    for way in range(most):
        node, depth = 0, 0
        while kinds[node] == EXPANDED and depth < 4 * np.nanmin(steps[space.edges_of(0)]):
            edges = space.edges_of(node)
            # A way that leaves the radius is at least one step longer than what is left of it.
            mine = np.fmin(steps[edges], radius - depth + 1)
            if not len(mine) or mine.min() > min(radius - depth, 1e9):
                break
            if mine.max() > mine.min():
                gaps.setdefault(node, mine - mine.min())
            strays = way % 2 and random.random() < STRAY
            among = np.flatnonzero(np.isfinite(mine) if strays else mine == mine.min())
            node, depth = int(targets[edges][among[random.integers(len(among))]]), depth + 1
        if way % 2 and len(gaps) >= most:
            break
    return {node: gaps[node] for node in random.permutation(list(gaps))[:most].tolist()}
