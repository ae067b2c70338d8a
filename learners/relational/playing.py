"""Playing a problem by rules alone. Many players, each with its own numbers, go in step."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from learners.graph import GOAL, OPEN
from learners.kernels import njit
from learners.relational.definitions import Definition
from learners.relational.given import Readings
from learners.relational.perceiving import Group, Perceiver, PerceptCode
from learners.relational.problem import RelationalProblem
from learners.relational.universe import Array, Ragged
from learners.space import States

MOST_DETOURS = 6  # options in a row that lead back, before a player gives up


class Clause(NamedTuple):
    """What a rule tests: the operator, and percepts that hold or do not."""

    operators: Group
    conditions: tuple[tuple[Definition, bool], ...] = ()

    @property
    def size(self) -> int:
        """How intricate it is."""
        return 2 + sum(1 + definition.size for definition, _ in self.conditions)


Policy: TypeAlias = Mapping[Clause, float]  # the option with the highest sum is taken


class Plays(NamedTuple):
    """For each player: its steps, the fewest goals that it left (0 if it won), and its detours."""

    steps: Array
    unmet: Array
    detours: Array
    trail: list[States]  # the states of the first player


class Scorer:
    """Matches `clauses` against the options of one problem."""

    def __init__(self, clauses: Sequence[Clause], problem: RelationalProblem) -> None:
        self.clauses, self.problem = clauses, problem
        tested = (definition for clause in clauses for definition, _ in clause.conditions)
        columns = {definition: column for column, definition in enumerate(dict.fromkeys(tested))}
        code = PerceptCode([*columns], static=problem.static)
        self._perceiver = Perceiver(code, problem.universe)
        tests = [(columns[d], holds) for clause in clauses for d, holds in clause.conditions]
        starts = np.cumsum([0, *(len(clause.conditions) for clause in clauses)])
        self._tests = starts, np.array(tests, np.int64).reshape(-1, 2)
        self._heads = np.zeros((0, len(clauses)), np.bool_)

    def sums(self, states: States, options: Ragged, numbers: Array) -> Array:
        """Return each option's sum. `numbers` has a row for each state, and a column a clause."""
        problem = self.problem
        seen = self._seen(problem.facts(states), options, problem.given(states, options))
        sums: Array = _sums(*seen, *options, numbers)
        return sums

    def matches(self, facts: Ragged, options: Ragged, given: Readings) -> Array:
        """Return uint8[clauses, options]."""
        matches: Array = _matches(*self._seen(facts, options, given), options.items)
        return matches

    def _seen(
        self, facts: Ragged, options: Ragged, given: Readings
    ) -> tuple[Array, Array, Array, Array, Array]:
        """Return the options' percepts, with what the kernels need to match the clauses to them."""
        universe, rows = self.problem.universe, self._perceiver.rows(facts, options, given)
        if len(self._heads) < len(universe.operators):
            heads = [[each in c.operators for c in self.clauses] for each in universe.operators]
            self._heads = np.array(heads, np.bool_)
        return rows, *self._tests, self._heads, universe.actions.rows


def patience(problem: RelationalProblem) -> int:
    """Return how many steps may pass with no more goals met than before."""
    return 20 + 3 * len(problem.universe.objects)


def play(scorer: Scorer, states: States, numbers: Array, random: np.random.Generator) -> Plays:
    """Have a player go from each of `states`, by its row of `numbers`, until it wins or sticks.

    It draws among equal options, and passes over those that lead back to where it has been.
    """
    problem, players = scorer.problem, np.arange(len(states))
    key = slice(problem.key_size)
    steps, detours, idle = np.zeros((3, len(states)), np.int64)
    unmet = np.maximum(problem.unmet(states).astype(np.int64), 1)
    visited, trail = set(_marks(states[:, key], players)), []
    while len(players):
        if players[0] == 0:
            trail.append(states[:1])
        options = problem.options(states)
        sums = scorer.sums(states, options, numbers[players])
        sums += 1e-6 * random.random(len(sums))
        after, kinds = np.empty_like(states), np.full(len(states), 255, np.uint8)
        waiting = np.arange(len(states))
        for _ in range(MOST_DETOURS):
            chosen = _take_tops(options.starts, sums, waiting)
            waiting, chosen = waiting[chosen >= 0], chosen[chosen >= 0]
            one_each = Ragged(np.arange(len(chosen) + 1, dtype=np.int32), options.items[chosen])
            rows, ends = problem.successors(states[waiting], one_each)
            marks = _marks(rows[:, key], players[waiting])
            back = np.array([mark in visited for mark in marks], np.bool_)
            visited.update(marks)
            after[waiting], kinds[waiting[~back]] = rows, ends[~back]
            if not len(waiting := waiting[back]):
                break
            detours[players[waiting]] += 1
        steps[players] += 1
        unmet[players[kinds == GOAL]] = 0
        players, states = players[kinds == OPEN], after[kinds == OPEN]
        left = np.maximum(problem.unmet(states), 1)
        idle[players] = np.where(left < unmet[players], 0, idle[players] + 1)
        unmet[players] = np.minimum(unmet[players], left)
        going = idle[players] < patience(problem)
        players, states = players[going], states[going]
    return Plays(steps, unmet, detours, trail)


def _marks(states: States, players: Array) -> list[int]:
    """Return a number for each player's being in its state."""
    keys = states[:, 0].astype(np.int64) << 32 | states[:, -1]
    marks: list[int] = (keys + players * 0x1E3779B97F4A7C15).tolist()
    return marks


@njit(cache=True)
def _sums(
    rows: Array, test_starts: Array, tests: Array, heads: Array, actions: Array, starts: Array,
    options: Array, numbers: Array,
) -> Array:  # fmt: skip
    sums = np.zeros(len(options))
    for state in range(len(starts) - 1):
        for clause in range(numbers.shape[1]):
            for option in range(starts[state], starts[state + 1] if numbers[state, clause] else 0):
                matched = heads[actions[options[option], 0], clause]
                for test in range(test_starts[clause], test_starts[clause + 1] if matched else 0):
                    matched &= rows[option, tests[test, 0]] == tests[test, 1]
                sums[option] += numbers[state, clause] * matched
    return sums


@njit(cache=True)
def _matches(
    rows: Array, test_starts: Array, tests: Array, heads: Array, actions: Array, options: Array
) -> Array:
    matches = np.empty((len(test_starts) - 1, len(options)), np.uint8)
    for clause in range(len(matches)):
        for option in range(len(options)):
            matched = heads[actions[options[option], 0], clause]
            for test in range(test_starts[clause], test_starts[clause + 1] if matched else 0):
                matched &= rows[option, tests[test, 0]] == tests[test, 1]
            matches[clause, option] = matched
    return matches


@njit(cache=True)
def _take_tops(starts: Array, sums: Array, states: Array) -> Array:
    """Return each state's option of highest sum, or -1, and leave it out of the next choice."""
    chosen = np.full(len(states), -1)
    for place, state in enumerate(states):
        top = -np.inf
        for option in range(starts[state], starts[state + 1]):
            if sums[option] > top:
                top, chosen[place] = sums[option], option
        if chosen[place] >= 0:
            sums[chosen[place]] = -np.inf
    return chosen
