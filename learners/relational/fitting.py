"""From lessons to candidate policies: the percepts become bits, and rules are grown on those."""

from __future__ import annotations

import copy
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from learners.policies.growing import BitTable, Grower, Path, pack
from learners.policies.softmax import Choices, sums_of
from learners.relational.definitions import Definition
from learners.relational.kinds import options_of
from learners.relational.lessons import ROLLOUTS, Lesson
from learners.relational.perceiving import Group, Perceiver, PerceptCode
from learners.relational.playing import Clause, Policy
from learners.relational.universe import Array

MOST_BEST, MOST_POORER = 8, 24  # options that are kept of one state
LOSING_MARGIN, GAP_MARGIN = 3.0, 0.5  # the second is for each wasted step past the first
CROWD = 50  # harmful options, that a state of a large problem is taken to have
NEAR = 1.0  # to the best option's sum, for a harmful one to be learned from
LARGEST_BATCH = 1 << 25  # percepts of options, in one call


class Fitting:
    """The options of `lessons`, as seen through `percepts`."""

    def __init__(
        self,
        lessons: Sequence[Lesson],
        percepts: Mapping[Group, Mapping[Definition, int]],
        random: np.random.Generator,
    ) -> None:
        self.percepts, self.random = {group: [*each] for group, each in percepts.items()}, random
        self._columns = {d: c for each in percepts.values() for c, d in enumerate(each)}
        code = PerceptCode([*self._columns], self._columns.values())
        parts: dict[Group, list[tuple[Array, ...]]] = {group: [] for group in percepts}
        states, count = [], 0
        for lesson, perceiver in _batches(lessons, code):
            kept, *described = _thinned(lesson, random)
            rows = perceiver.rows(lesson.facts, lesson.options, lesson.given)
            operators = lesson.universe.actions.rows[lesson.options.items[kept], 0]
            for group, definitions in percepts.items():
                mine = np.flatnonzero(options_of(lesson, group)[kept])
                heads = [group.index(o) if o in group else -1 for o in lesson.universe.operators]
                bits = pack(rows, kept[mine], len(definitions))
                parts[group].append((count + mine, bits, np.array(heads)[operators[mine]]))
            states.append([*described, np.full(len(lesson), lesson.source)])
            count += len(kept)
        counts, best, margins, self._harmful, self.sources = map(
            np.concatenate, zip(*states, strict=True)
        )
        self.choices = Choices(np.append(0, counts.cumsum()), best, margins, np.ones(len(counts)))
        self.tables = []
        for group, definitions in percepts.items():
            options, bits, which = map(np.concatenate, zip(*parts[group], strict=True))
            sizes = np.array([definition.size for definition in definitions], np.float64)
            self.tables.append(BitTable(options, bits, sizes, which))
        self._grower = Grower(self.choices, self.tables, 0, random)
        counted = (np.array([*sizes.values()], np.float64) for sizes in percepts.values())
        self.tables = [replace(t, sizes=s) for t, s in zip(self.tables, counted, strict=True)]

    def policies(
        self, start: Policy, rules: int, thrift: float, weights: Array
    ) -> Iterator[Policy]:
        """Yield `start` with a number for each operator, then with each of so many more rules.

        `weights` are by the source of a lesson. States are weighed anew, as in a bootstrap.
        """
        choices = replace(
            self.choices,
            weights=weights[self.sources] * self.random.exponential(size=len(self.sources)),
        )
        grower = Grower(choices, self.tables, thrift, self.random)
        clauses = [*{Clause((o,)): 0 for group in self.percepts for o in group} | {**start}]
        matches = grower.matches([self._path(clause) for clause in clauses])
        numbers = choices.fit(matches, np.array([start.get(c, 0.0) for c in clauses]))[0]
        yield _policy(clauses, numbers)
        for path, more in islice(grower.grow(matches, numbers), rules):
            clauses.append(self._clause(path))
            yield _policy(clauses, more)

    def blunders(self, policy: Policy) -> float:
        """Return the share of exactly known states in which a harmful option has the top sum.

        In a small problem that costs a step or two. In a large one, the player may be lost.
        """
        (sums, _), starts = self._sums(policy), self.choices.starts
        tops = sums >= np.maximum.reduceat(sums, starts[:-1]).repeat(np.diff(starts)) - 1e-6
        wrong = np.logical_or.reduceat(tops & self._harmful, starts[:-1])
        return float(wrong[self.sources != ROLLOUTS].sum() / len(wrong))

    def threat(self, policy: Policy) -> float:
        """Return the share of states whose best option would have a harmful rival, in a crowd.

        A large problem is like many small ones side by side, so its best option must beat theirs.
        """
        sums, tops = self._sums(policy)
        harmful = np.sort(sums[self._harmful])
        below = np.searchsorted(harmful, tops - 1e-6) / len(harmful) if len(harmful) else 1
        return float(1 - np.mean(below**CROWD))

    def crowded(self, policy: Policy) -> Fitting:
        """Return it with half of the harmful options moved to states that they would threaten."""
        choices, (sums, tops) = self.choices, self._sums(policy)
        weakest = np.argsort(tops)
        reach = np.searchsorted(tops[weakest], sums + NEAR)
        moved = self._harmful & (reach > 0) & (self.random.random(len(sums)) < 0.5)
        states = np.arange(len(tops)).repeat(np.diff(choices.starts))
        states[moved] = weakest[self.random.integers(reach[moved])]
        order, other = np.argsort(states, kind="stable"), copy.copy(self)
        starts = np.append(0, np.bincount(states, minlength=len(tops)).cumsum())
        best, margins, places = choices.best[order], choices.margins[order], np.argsort(order)
        other.choices = replace(choices, starts=starts, best=best, margins=margins)
        other.tables = [replace(table, options=places[table.options]) for table in self.tables]
        return other

    def refitted(self, policy: Policy) -> Policy:
        """Return the same rules, with the numbers that fit the lessons best."""
        if not (policy and all(map(self.knows, policy))):
            return policy
        matches = self._grower.matches([*map(self._path, policy)])
        return _policy([*policy], self.choices.fit(matches, np.array([*policy.values()]))[0])

    def simpler(self, clause: Clause) -> Iterator[Clause]:
        """Yield `clause` with one condition replaced by a simpler one that is much like it."""
        for place in range(len(clause.conditions) if self.knows(clause) else 0):
            yield from map(self._clause, self._grower.simpler(self._path(clause), place))

    def knows(self, clause: Clause) -> bool:
        """Return whether the lessons show a clause's operators and percepts."""
        grouped = any(clause.operators in (g, *((o,) for o in g)) for g in self.percepts)
        return grouped and all(definition in self._columns for definition, _ in clause.conditions)

    def _sums(self, policy: Policy) -> tuple[Array, Array]:
        """Return each option's sum, and the highest of each state's best options."""
        known = {clause: number for clause, number in policy.items() if self.knows(clause)}
        matches = self._grower.matches([*map(self._path, known)])
        sums, choices = sums_of(matches, np.array([*known.values()], np.float64)), self.choices
        return sums, np.maximum.reduceat(np.where(choices.best, sums, -np.inf), choices.starts[:-1])

    def _path(self, clause: Clause) -> Path:
        first = clause.operators[0]
        table, group = next((n, g) for n, g in enumerate(self.percepts) if first in g)
        tests = tuple((self._columns[definition], holds) for definition, holds in clause.conditions)
        return Path(table, group.index(first) if len(clause.operators) == 1 else None, tests)

    def _clause(self, path: Path) -> Clause:
        group, definitions = [*self.percepts.items()][path.table]
        conditions = tuple((definitions[test], holds) for test, holds in sorted(path.tests))
        return Clause(group if path.head is None else (group[path.head],), conditions)


def _policy(clauses: Sequence[Clause], numbers: Array) -> Policy:
    policy: dict[Clause, float] = {}
    for clause, number in zip(clauses, numbers.tolist(), strict=True):
        policy[clause] = round(policy.get(clause, 0.0) + number, 1)
    return {clause: number for clause, number in policy.items() if number}


def _batches(lessons: Sequence[Lesson], code: PerceptCode) -> Iterator[tuple[Lesson, Perceiver]]:
    for lesson in lessons:
        perceiver = Perceiver(code, lesson.universe)
        count = min(1 + len(lesson.gaps) * code.width // LARGEST_BATCH, len(lesson))
        for states in np.array_split(np.arange(len(lesson)), count):
            yield lesson.only(states) if count > 1 else lesson, perceiver


def _thinned(lesson: Lesson, random: np.random.Generator) -> tuple[Array, ...]:
    """Return the options to keep; how many a state has; the best; the margins; and the harmful.

    One that stands for several has the log of their number added to its margin.
    """
    gaps, states = lesson.gaps, np.arange(len(lesson)).repeat(np.diff(lesson.options.starts))
    classes = 3 * states + np.select([gaps == 0, gaps > 0], [0, 1], 2)
    order = np.lexsort((random.random(len(gaps)), classes))
    sizes = np.bincount(classes, minlength=3 * len(lesson))
    rooms = np.tile([MOST_BEST, MOST_POORER, 0], len(lesson))
    ranks = np.arange(len(gaps)) - (sizes.cumsum() - sizes)[classes[order]]
    kept = order[ranks < rooms[classes[order]]]
    margins = np.clip(GAP_MARGIN * (gaps[kept].astype(np.float64) - 1), 0, LOSING_MARGIN)
    margins += np.log(np.maximum(sizes[classes[kept]] / rooms[classes[kept]], 1))
    counts = np.bincount(states[kept], minlength=len(lesson))
    return kept, counts, gaps[kept] == 0, margins, gaps[kept] > 1
