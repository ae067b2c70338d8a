"""Whole problem spaces, in which a policy is tried from every state and however its ties fall.

A wasted step costs a large problem little, but a circle or a dead end costs it everything. A way
through a small problem seldom comes to one, and a way through a large one will.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from learners.graph import EXPANDED, GOAL, OPEN
from learners.kernels import njit
from learners.policies.softmax import sums_of
from learners.relational.lessons import WHOLE, Lesson
from learners.relational.playing import Policy, Scorer
from learners.relational.problem import RelationalProblem
from learners.relational.selecting import numbers_of
from learners.relational.study import breadth_first
from learners.relational.universe import Array
from learners.space import ProblemSpace

RECORDED = 500_000  # options of one space, at a slowness of 1
LARGEST, MOST_OPTIONS = 50_000, 150_000  # options of one space and of all, that policies must rank
MOST_SPACES = 40
WON, DOOMED = -1, -2  # in place of the state that an option leads to


class WholeSpace:
    """The states from which a problem can be solved, those nearest to the goal first.

    targets  int64[options]    the state that each option leads to, or WON or DOOMED
    gaps     float64[options]  the steps that it wastes
    """

    def __init__(self, problem: RelationalProblem, space: ProblemSpace, title: str) -> None:
        self.problem, self.title = problem, title
        steps = space.rewards.steps(space.back_up())
        left = np.full(len(space.nodes), np.inf)
        np.fmin.at(left, space.sources(), steps)
        nodes = np.flatnonzero((space.nodes["kind"] == EXPANDED) & np.isfinite(left))
        nodes = nodes[np.argsort(left[nodes], kind="stable")]
        places = np.where(space.nodes["kind"] == GOAL, WON, DOOMED)
        places[nodes] = np.arange(len(nodes))
        edges, self.states = space.edges_from(nodes), space.states[nodes]
        self.targets = places[space.edges["target"][edges]]
        self.gaps = steps[edges] - left[nodes].repeat(space.nodes["count"][nodes])
        self.facts, self.options = problem.facts(self.states), problem.options(self.states)
        self.given = problem.given(self.states, self.options)

    def unsafe(self, policies: Sequence[Policy]) -> Array:
        """Return, for each policy, the share of states from which it may never reach the goal."""
        return np.array([1 - safe[:DOOMED].mean() for _, safe in self._tried(policies)])

    def lesson(self, policy: Policy, most: int, random: np.random.Generator) -> Lesson | None:
        """Return about so many of the states in which `policy` goes round, or throws all away."""
        [(tops, safe)], starts = self._tried([policy]), self.options.starts
        found: dict[int, None] = {}
        for state in random.permutation(np.flatnonzero(~safe[:DOOMED]))[:most].tolist():
            way: dict[int, int] = {}
            while state != DOOMED and state not in way:
                way[state], mine = len(way), slice(starts[state], starts[state + 1])
                onward = self.targets[mine][tops[mine]]
                state = int(random.choice(onward[~safe[onward]]))
            circle = [*way][way.get(state, -1) :]
            found |= {each: None for each in circle if self._gaps_of(each).any()}
            if len(found) >= most:
                break
        if not found:
            return None
        gaps = np.concatenate([*map(self._gaps_of, found)])
        return Lesson.of(self.problem, self.states[[*found]], gaps, WHOLE)

    def _gaps_of(self, state: int) -> Array:
        gaps: Array = self.gaps[self.options.starts[state] : self.options.starts[state + 1]]
        return gaps

    def _tried(self, policies: Sequence[Policy]) -> Iterator[tuple[Array, Array]]:
        clauses, numbers = numbers_of(policies)
        matches = Scorer(clauses, self.problem).matches(self.facts, self.options, self.given)
        for row in numbers:
            used = np.flatnonzero(row)
            yield _safe(self.options.starts, self.targets, sums_of(matches[used], row[used]))


class WholeSpaces:
    """As many whole spaces as every candidate policy can afford to be tried in."""

    def __init__(self) -> None:
        self.spaces: list[WholeSpace] = []
        self._too_many = np.inf  # objects, as a space that was too large had

    @property
    def most_objects(self) -> int:
        """The most that any of the spaces has."""
        return max((len(space.problem.universe.objects) for space in self.spaces), default=0)

    def add(self, problem: RelationalProblem, title: str) -> int:
        """Keep the space of `problem`, if there is room. Return the states that were expanded."""
        objects, held = len(problem.universe.objects), sum(len(s.gaps) for s in self.spaces)
        full = held >= MOST_OPTIONS or len(self.spaces) >= MOST_SPACES
        if full or objects >= self._too_many or problem.start_kind != OPEN:
            return 0
        problem = problem.variant(problem.start)
        space, radius = breadth_first(problem, min(RECORDED // problem.slowness, LARGEST))
        if radius < np.inf:
            self._too_many = objects
        elif space.reached_goal:
            self.spaces.append(WholeSpace(problem, space, title))
        return space.expanded

    def unsafe(self, policies: Sequence[Policy]) -> Array:
        """Return each policy's mean share of states from which it may never reach the goal."""
        shares = sum((space.unsafe(policies) for space in self.spaces), np.zeros(len(policies)))
        return shares / max(len(self.spaces), 1)


@njit(cache=True)
def _safe(starts: Array, targets: Array, sums: Array) -> tuple[Array, Array]:
    """Return the options of highest sum, and the states from which any of those surely win.

    The states are followed by DOOMED and WON, so that `targets` can index them.
    """
    count = len(starts) - 1
    tops, safe = np.empty(len(sums), np.bool_), np.zeros(count + 2, np.bool_)
    for state in range(count):
        top = -np.inf
        for option in range(starts[state], starts[state + 1]):
            top = max(top, sums[option])
        for option in range(starts[state], starts[state + 1]):
            tops[option] = sums[option] >= top - 1e-6
    safe[WON] = changed = True
    while changed:
        changed = False
        for state in range(count):
            if not safe[state]:
                sure = True
                for option in range(starts[state], starts[state + 1]):
                    sure &= safe[targets[option]] or not tops[option]
                safe[state] = sure
                changed |= sure
    return tops, safe
