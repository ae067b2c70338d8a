"""Finds which preferences a firing returns to a higher state."""

from __future__ import annotations

from typing import Final

from cogarch.engine.backtrace import Unifier, identity_made
from cogarch.engine.store import Memories
from memories.slots import Preference
from memories.symbols import Identifier, Symbol
from memories.trace import Identity, Instantiation


class Gathering:
    """A firing's results: what it makes above its state, and all that those link to below."""

    def __init__(self, instantiation: Instantiation, memories: Memories) -> None:
        self.level: Final = instantiation.state.level
        self.unifier: Final = Unifier()
        self.results: dict[object, Preference] = {}
        self.linked: list[tuple[Identifier, Identity | None]] = []
        self.seen: set[Identifier] = set()
        local: dict[Identifier, list[Preference]] = {}  # not yet in preference memory
        for preference in instantiation.preferences:
            if preference.identifier.level < self.level:
                self.add(preference, None)
            else:
                local.setdefault(preference.identifier, []).append(preference)
        for identifier, identity in self.linked:
            for preference in memories.preferences.preferences_of(identifier):
                self.add(preference, identity)
            for preference in local.get(identifier, []):
                self.add(preference, identity)

    def add(self, found: Preference, parent: Identity | None) -> None:
        result = found.at_level(self.level)
        claim = found.identifier, found.attribute, found.value, found.kind, found.referent
        if result is None or claim in self.results:
            return
        self.results[claim] = result
        action = result.action
        subject = None if action is None else identity_made(result, action.identifier)
        if subject is not None and parent is not None:
            self.unifier.join(subject, parent)
        self.link(result.value, None if action is None else identity_made(result, action.value))
        if result.referent is not None:
            identity = None if action is None else identity_made(result, action.referent)
            self.link(result.referent, identity)

    def link(self, symbol: Symbol, identity: Identity | None) -> None:
        if (
            isinstance(symbol, Identifier)
            and symbol.level >= self.level
            and symbol not in self.seen
        ):
            self.seen.add(symbol)
            self.linked.append((symbol, identity))
