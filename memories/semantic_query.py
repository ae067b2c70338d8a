"""Cue-based retrieval from the semantic store: the most active memory that fits the cue."""

from __future__ import annotations

from collections.abc import Iterator
from heapq import merge
from typing import Final, TypeAlias

from memories.productions import holds
from memories.semantic import Content, LongTerm, Posting, SemanticStore
from memories.symbols import Constant, Real

Feature: TypeAlias = tuple[Constant, Content | None]  # with no value, any will do
Number: TypeAlias = int | Real

COMPARISONS: Final = {"less": "<", "greater": ">", "less-or-equal": "<=", "greater-or-equal": ">="}
EXTREMES: Final = {"max": ">", "min": "<"}


class SemanticCue:
    """What a memory must have, must not have, and must not be."""

    def __init__(self) -> None:
        self.wanted: list[Feature] = []
        self.unwanted: list[Feature] = []
        self.comparisons: list[tuple[Constant, str, Number]] = []
        self.extremes: list[tuple[Constant, str]] = []  # an attribute, and > for its maximum
        self.prohibited: set[int] = set()

    def features(self) -> list[Feature]:
        """Return all that a memory that fits is sure to have."""
        features = self.wanted.copy()
        for attribute, _, _ in self.comparisons:
            features.append((attribute, None))
        for attribute, _ in self.extremes:
            features.append((attribute, None))
        return features

    def fits(self, memory: LongTerm) -> bool:
        for attribute, value in self.wanted:
            if not memory.has(attribute, value):
                return False
        for attribute, value in self.unwanted:
            if memory.has(attribute, value):
                return False
        for attribute, relation, bound in self.comparisons:
            if beyond(memory, attribute, relation, bound) is None:
                return False
        return memory.number not in self.prohibited


def beyond(
    memory: LongTerm, attribute: Constant, relation: str, bound: Number | None
) -> Number | None:
    """Return the attribute's furthest number that stands in `relation` to `bound`, if one does."""
    found = None
    for value in memory.slots.get(attribute, ()):
        if isinstance(value, (int, Real)) and (bound is None or holds(relation, value, bound)):
            found = bound = value
    return found


def shortest_posting(store: SemanticStore, cue: SemanticCue) -> Posting | LongTerm | None:
    """Return the fewest memories among which all that fit must be."""
    shortest: Posting | LongTerm | None = None
    least = 0
    for attribute, value in cue.features():
        holders = store.holders(attribute, value)
        if holders is None:
            return None
        size = holders.size() if isinstance(holders, Posting) else 1
        if shortest is None or size < least:
            shortest, least = holders, size
    return shortest


def candidates(
    store: SemanticStore, cue: SemanticCue, boosted: dict[LongTerm, float], sifted: bool
) -> Iterator[LongTerm]:
    """Return those that may fit, the most active first. `boosted` overrides activations."""
    holders = shortest_posting(store, cue)
    if holders is None:
        return iter(())
    among: list[Posting] = []
    outside: list[Posting] = []
    if sifted and isinstance(holders, Posting):
        among = postings_of(store, cue.wanted, holders)
        outside = postings_of(store, cue.unwanted, None)
    ranked = store.ranked(holders, among, outside)
    return with_boosts(ranked, boosted) if boosted else ranked


def postings_of(
    store: SemanticStore, features: list[Feature], but: Posting | None
) -> list[Posting]:
    postings = []
    for attribute, value in features:
        holders = store.holders(attribute, value)
        if isinstance(holders, Posting) and holders is not but:
            postings.append(holders)
    return postings


def with_boosts(ranked: Iterator[LongTerm], boosted: dict[LongTerm, float]) -> Iterator[LongTerm]:

    def activation(memory: LongTerm) -> float:
        return boosted.get(
            memory, float("-inf") if memory.activation is None else memory.activation
        )

    first = sorted(boosted, key=lambda memory: (boosted[memory], memory.number), reverse=True)
    rest = filter(lambda memory: memory not in boosted, ranked)
    return iter(merge(first, rest, key=activation, reverse=True))


def search(
    store: SemanticStore, cue: SemanticCue, boosted: dict[LongTerm, float], count: int = 1
) -> list[LongTerm]:
    """Return the best `count` memories. A maximum or a minimum has one, found by a full search."""
    found: list[LongTerm] = []
    records: list[Number | None] = [None] * len(cue.extremes)
    for memory in candidates(store, cue, boosted, True):
        if not cue.fits(memory):
            continue
        if not records:
            found.append(memory)
            if len(found) == count:
                break
            continue
        reached = []
        for index, (attribute, relation) in enumerate(cue.extremes):
            number = beyond(memory, attribute, relation, records[index])
            if number is not None:
                reached.append(number)
        if len(reached) == len(records):
            found, records = [memory], list(reached)
    return found
