"""What the sampling learner needs to know of a world."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, NamedTuple, Protocol

from learners.sampling.record import Array

LEAST_TRIES = 6  # of an option, where the same step may turn out in more than one way


class Task(NamedTuple):
    """How rewards are discounted, whether steps have chance in them, and an episode's length."""

    discount: float = 0.99
    chance: bool = True
    horizon: int = 1_000
    revisits: bool = True  # a state may be tried again: it holds no chance that its key hides

    def least_tries(self, pooled: bool) -> int:
        """Return how often an option must be tried before anything is said of it."""
        return LEAST_TRIES if self.chance or pooled else 1


class Transition(NamedTuple):
    """What came of a step. After an end nothing more is earned; a cut-off only stops the trial."""

    state: Any
    reward: float
    ended: bool = False
    cut_off: bool = False


class Simulation(Protocol):
    """A world that can be tried out from any state that it has given."""

    def start(self) -> Any:
        """Return a state in which episodes begin."""

    def key(self, state: Any) -> Hashable:
        """Return what makes two states the same."""

    def rows(self, state: Any) -> Array:
        """Return a row of numbers for each option. With no options, the episode has ended."""

    def step(self, state: Any, option: int) -> Transition:
        """Take the option with that number, once."""
