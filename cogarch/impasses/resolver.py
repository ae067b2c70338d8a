"""What it takes to resolve an impasse (solver paper, section 2.5), whatever the method."""

from __future__ import annotations

import copy
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from cogarch.engine.interrupts import interruptible
from cogarch.impasses.episode import Basis, Choice, Episode, Impasse, Reason
from cogarch.learning.loop import Learning
from cogarch.rules.judge import Judge
from cogarch.rules.rulebook import Advisers
from cogarch.world import BatchWorld, States, Subgoal
from learners.space import ProblemSpace, Values
from memories.values import ValueMemory

PROGRESS_EVERY = 1.0  # seconds


class Planned(NamedTuple):
    """The option that trace memory holds for a state, and on what grounds."""

    option: int
    basis: Basis
    values: NDArray[np.float64] | None = None  # of all its options; NaN if unknown
    advisers: Advisers | None = None  # the learned rules at the time, if they may have changed
    goals: tuple[Subgoal, ...] = ()  # that are open there, outermost first
    choice: Choice | None = None


class Stop(NamedTuple):
    """Why an episode cannot go on."""

    reason: Reason
    note: str


OUT_OF_TIME = Stop("budget", "the time was used up")


class Resolver(Protocol):
    """Works out what to do, leaves that in its workspace's `trace`, and has cases made of it.

    It knows nothing of working memory, so the impasse may be at any state of the stack. `here` is
    one row, as `Judge.situation` gives it, and `items` number the options that are left there.
    """

    def arrive(self, here: States) -> Stop | None:
        """Note a state that has really been reached."""

    def rehearse(self, here: States, items: list[int]) -> None:
        """Plan the learned rules' choice, if it bears checking."""

    def resolve(self, here: States, items: list[int] | None, impasse: Impasse) -> Stop | None:
        """Plan one of `items`, or of all options, and fill in `impasse`. Or else say why not."""


class Workspace:
    """What the arbiter and the resolver share during one episode."""

    def __init__(self, episode: Episode, learning: Learning, random: np.random.Generator) -> None:
        self.episode, self.learning, self.random = episode, learning, random
        self.world, self.judge = episode.world, Judge(learning.rulebook)
        self.trace = ValueMemory[Planned](self.world.key_size + self.judge.remembers)
        self.space: ProblemSpace | None = None  # the latest that a search opened
        self.values: Values | None = None  # that were learned in it
        self.bound = learning.bound
        self.began = time.perf_counter()  # as if the episode had run without a pause
        self._reported = 0.0
        self._counted = 0  # of the present space's states, in the episode

    def open(self, space: ProblemSpace) -> ProblemSpace:
        """Make `space` the present one, whose states count toward the bound."""
        self.space, self._counted, space.exhausted = space, 0, self.exhausted
        return space

    def close(self) -> None:
        """Let the present space go, so that two large ones are never held."""
        if self.space is not None:
            self._count()
            self.space.guide = None  # which would keep it in a cycle of references
        self.space = self.values = None

    def keep(self, space: ProblemSpace | None, values: Values | None) -> None:
        """Make an earlier space the present one again."""
        self.close()
        self.space, self.values, self._counted = space, values, space.expanded if space else 0

    @contextmanager
    def practising(self, version: BatchWorld, states: int) -> Iterator[Workspace]:
        """Give one for an easier version, which may take so many `states` of this one's bound."""
        own, bound, before = copy.copy(self), self.bound, self.episode.expanded
        held = self.world.nbytes + (self.space.nbytes if self.space else 0)
        own.world, own.trace = version, ValueMemory(version.key_size + self.judge.remembers)
        own.space = own.values = None
        most = min(bound.states, before + max(states, 0))
        own.bound = replace(bound, states=most, memory=max(bound.memory - held, 1))
        try:
            yield own
        finally:
            own.close()
            self.episode.practised += self.episode.expanded - before
            self.world.put_back()

    @property
    def seconds_left(self) -> float:
        """Until the bound."""
        return (self.bound.seconds or math.inf) - (time.perf_counter() - self.began)

    def overdue(self, share: float = 1.0) -> bool:
        """Return whether so much of the time has gone. All long work asks, so it reports too."""
        elapsed, seconds = time.perf_counter() - self.began, self.bound.seconds
        if elapsed > self._reported + PROGRESS_EVERY:
            self._reported = elapsed
            self.learning.events.announce("on_progress", self.episode)
        return seconds is not None and elapsed > share * seconds

    def exhausted(self, nbytes: int) -> bool:
        """Return whether a problem space of this size has used up the time or the memory."""
        self._count()
        return self.overdue() or nbytes + self.world.nbytes > self.bound.memory

    @contextmanager
    def exploring(self) -> Iterator[None]:
        """Let Ctrl-C through, and put the world back afterwards (section 2.4)."""
        try:
            with interruptible(self.learning.rulebook.engine.control):
                yield
        finally:
            self._count()
            self.world.put_back()

    def _count(self) -> None:
        if (space := self.space) is not None:
            self.episode.expanded += space.expanded - self._counted
            self._counted = space.expanded
