"""Preference memory."""

from __future__ import annotations

from memories.productions import Production
from memories.symbols import Symbol


class Preference:
    """A rule's opinion of one value."""

    def __init__(
        self,
        kind: str,
        value: Symbol,
        referent: Symbol | None = None,
        source: Production | None = None,
    ) -> None:
        self.kind = kind
        self.value = value
        self.referent = referent
        self.source = source
