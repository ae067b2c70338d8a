"""What the learner asks of a problem whose states are sets of facts."""

from __future__ import annotations

from collections.abc import Collection
from typing import Protocol

from learners.relational.given import Readings
from learners.relational.universe import Array, Ragged, Signature, Universe
from learners.space import States


class RelationalProblem(Protocol):
    """It answers for many states at a time. Options are numbers in `universe.actions`."""

    universe: Universe
    start: States  # one row
    start_kind: int  # OPEN, GOAL or LOST
    key_size: int  # words of a row that say which state it is
    static: Collection[Signature]  # relations that are known never to change
    slowness: int  # about what a step costs, against a compiled one

    @property
    def nbytes(self) -> int:
        """The memory that grows with the states that are met."""

    def facts(self, states: States) -> Ragged:
        """Return the atoms that hold, less `universe.static`."""

    def options(self, states: States) -> Ragged:
        """Return what can be done."""

    def given(self, states: States, options: Ragged) -> Readings:
        """Return the percepts that the world itself gives."""

    def successors(self, states: States, options: Ragged) -> tuple[States, Array]:
        """Return where each option leads, and that state's kind."""

    def unmet(self, states: States) -> Array:
        """Return how many goals each state leaves."""

    def variant(self, state: States, goal: Array | None = None) -> RelationalProblem:
        """Return the problem of going from `state` to the same goal, or to the atoms in `goal`.

        It holds on to none of the states that this one has met.
        """
