"""The two ways to extend the engine: a module on its cycle, and an arbiter of its impasses."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Protocol

from memories.symbols import Identifier, Symbol


class Module(Protocol):
    """What hangs on the cycle, such as input and output or forgetting. See `Engine.attach`."""

    def hooks(self) -> Mapping[str, Callable[..., object]]:
        """Return what to call at each of `control.HOOKS` or `control.EVENTS` that it cares for."""

    def save(self) -> object:
        """Return what a copy of the engine needs of it, or None if a copy is to go without it.

        The copy's module is made by calling the class with the new engine, and then `load`.
        """

    def load(self, saved: object) -> None:
        """Take back what `save` returned."""


class Arbiter(Protocol):
    """Takes the impasses, at any state, that the productions leave open."""

    def arbitrate(self, state: Identifier, kind: str, items: list[Symbol]) -> Symbol | None:
        """Return an item to select in spite of a tie, conflict or constraint failure, or None."""

    def take_impasse(
        self, kind: str, attribute: str, state: Identifier, items: list[Symbol]
    ) -> bool:
        """Work on the impasse at `state`, whose substate is idle. True: decide again."""
