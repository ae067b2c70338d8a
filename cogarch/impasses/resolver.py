"""What it takes to resolve an impasse (solver paper, section 2.5), whatever the method."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from cogarch.engine.interrupts import interruptible
from cogarch.impasses.episode import Basis, Episode, Impasse, Reason
from cogarch.learning.loop import Learning
from cogarch.rules.judge import Judge
from cogarch.rules.rulebook import Advisers
from cogarch.world import States, Subgoal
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

    def overdue(self, share: float = 1.0) -> bool:
        """Return whether so much of the time has gone. All long work asks, so it reports too."""
        elapsed, seconds = time.perf_counter() - self.began, self.bound.seconds
        if elapsed > self._reported + PROGRESS_EVERY:
            self._reported = elapsed
            self.learning.events.announce("on_progress", self.episode)
        return seconds is not None and elapsed > share * seconds

    def exhausted(self, nbytes: int) -> bool:
        """Return whether a problem space of this size has used up the time or the memory."""
        return self.overdue() or nbytes + self.world.nbytes > self.bound.memory

    @contextmanager
    def exploring(self) -> Iterator[None]:
        """Let Ctrl-C through, and put the world back afterwards (section 2.4)."""
        try:
            with interruptible(self.learning.rulebook.engine.control):
                yield
        finally:
            self.world.put_back()
