"""The cases that an agent keeps, and when they are due to be compiled or reviewed."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from cogarch.learning.boosting import FEW
from cogarch.learning.cases import Cases
from cogarch.learning.distances import Distances
from learners.sampling import History
from memories.percepts import Percepts, Rows
from memories.subroutines import SubroutineValues

if TYPE_CHECKING:
    from learners.relational.training import Trainer

GROWTH = 1.6  # rules are compiled anew each time experience grows by this, so the cost is linear
PLENTY = 50_000  # cases, after which easy problems are only sampled
EASY_SHARE, HARD = 0.15, 16  # a problem of so many states a step is always kept
RECENT = 12_000  # cases that repair looks at
FIRST_STUDY, LARGEST_STUDY = 2_000, 40_000  # states that go on converging one problem space
GRANT, GRANTED = 300, 500  # states of study, for each of so many problems


@dataclass
class Pool:
    """An even sample, of at most about `limit` cases, of all that it was given."""

    limit: int
    share: float = 1.0
    parts: list[Cases] = field(default_factory=list)
    size: int = 0

    def add(self, cases: Cases, percepts: Percepts, random: np.random.Generator) -> None:
        """Keep the sample's share of `cases`."""
        if self.share < 1:
            cases = cases.only(random.random(len(cases.counts)) < self.share)
        self.parts.append(cases)
        self.size += len(cases)
        if self.size > self.limit:
            everything = Cases.joined(self.parts, percepts)
            self.parts = [everything.only(random.random(len(everything.counts)) < 0.8)]
            self.share, self.size = self.share * 0.8, len(self.parts[0])


@dataclass
class Tally:
    """Counts that decide what is due. `searched` and `studied` are of states, the rest of cases."""

    problems: int = 0
    searched: int = 0
    studied: int = 0
    seen: int = 0
    compiled: int = 0
    reviewed: int = 0


class Experience:
    """Cases from ways to the goal, cases from converged values, and the most recent of both."""

    def __init__(self) -> None:
        self.tally = Tally()
        self.titles: list[str] = []
        self.subroutines = SubroutineValues()
        self.distances = Distances()
        self.history = History()  # of worlds that cannot be put back
        self._pools = {"paths": Pool(1_400_000), "exact": Pool(400_000), "recent": Pool(RECENT)}
        self._unread: Callable[[], dict[str, Pool]] | None = None

    @cached_property
    def trainer(self) -> Trainer:
        """What has been gathered in worlds that give facts."""
        from learners.relational.training import Trainer  # most agents never need its kernels

        return Trainer()

    @property
    def pools(self) -> dict[str, Pool]:
        """The cases. A frozen agent never asks, so a file's are unpacked only here."""
        if self._unread is not None:
            self._pools, self._unread = self._unread(), None
        return self._pools

    def read_later(self, read: Callable[[], dict[str, Pool]]) -> None:
        """Take the pools from `read` when they are first needed."""
        self._unread = read

    def convert(self, rows: Callable[[Rows], Rows]) -> None:
        """Give each case other `rows`, when the cases are next needed."""
        self._unread = partial(_converted, self._unread or self._pools.copy, rows)

    def add(
        self, cases: Cases, title: str, exact: bool, percepts: Percepts, random: np.random.Generator
    ) -> None:
        """Keep `cases`, which came from the problem called `title`."""
        if self.titles[-1:] != [title]:
            self.titles.append(title)
        cases = cases.from_problem(len(self.titles) - 1)
        self.pools["exact" if exact else "paths"].add(cases, percepts, random)
        self.tally.seen += len(cases)
        recent = self.pools["recent"]
        if len(cases) > RECENT // 8:  # no one problem should decide a repair
            cases = cases.only(random.random(len(cases.counts)) < RECENT // 8 / len(cases))
        recent.parts.append(cases)
        recent.size += len(cases)
        while recent.size > RECENT:
            recent.size -= len(recent.parts.pop(0))

    def withdraw(self, title: str, newer: Cases, percepts: Percepts) -> int:
        """Drop the cases from `title`, and those of states that `newer` has. Return how many."""
        problems = [number for number, other in enumerate(self.titles) if other == title]
        marks, gone = newer.marks(), 0
        for name, pool in self.pools.items():
            if pool.parts:
                cases = Cases.joined(pool.parts, percepts)
                kept = cases.only(
                    ~np.isin(cases.problems, problems) & ~np.isin(cases.marks(), marks, kind="sort")
                )
                if len(kept) < len(cases):
                    gone += 0 if name == "recent" else len(cases) - len(kept)
                    pool.parts, pool.size = [kept] if len(kept) else [], len(kept)
        tally = self.tally
        counts = tally.seen, tally.compiled, tally.reviewed
        tally.seen, tally.compiled, tally.reviewed = (max(count - gone, 0) for count in counts)
        if not any(pool.parts for pool in self.pools.values()):
            self.titles = []
        return gone

    def cases(self, percepts: Percepts) -> Cases:
        """Return every case that is kept."""
        return Cases.joined(
            self.pools["paths"].parts + self.pools["exact"].parts, percepts, self.titles
        )

    def recent(self, percepts: Percepts) -> Cases:
        """Return the latest cases."""
        return Cases.joined(self.pools["recent"].parts, percepts, self.titles)

    def wants(self, effort: float, random: np.random.Generator) -> bool:
        """Say whether to keep a way that took `effort` states a step to find.

        Easy problems teach little, and in number they crowd out the hard ones.
        """
        return self.tally.seen < PLENTY or random.random() < max(EASY_SHARE, math.log(effort, HARD))

    def compile_due(self, surprised: bool) -> bool:
        """Say whether to compile. While cases are few, each impasse (a surprise) is enough."""
        tally = self.tally
        fresh = tally.seen > tally.compiled
        return fresh and (tally.seen > GROWTH * tally.compiled or (surprised and tally.seen <= FEW))

    def review_due(self) -> bool:
        """Say whether enough of the recent cases are new for repair to look again."""
        return 3 * (self.tally.seen - self.tally.reviewed) > self.pools["recent"].size

    def study_allowance(self) -> int:
        """Return how many more states may go on converging the present problem's values.

        In all, study may cost twice what finding the ways did, so it dwindles as rules improve.
        Subgoals find ways in so few states that the first problems are granted some more.
        """
        granted = GRANT * min(self.tally.problems, GRANTED)
        earned = FIRST_STUDY + granted + 2 * self.tally.searched
        return min(earned, LARGEST_STUDY) if earned > self.tally.studied else 0


def _converted(
    read: Callable[[], dict[str, Pool]], rows: Callable[[Rows], Rows]
) -> dict[str, Pool]:
    return {
        name: replace(pool, parts=[replace(part, rows=rows(part.rows)) for part in pool.parts])
        for name, pool in read().items()
    }
