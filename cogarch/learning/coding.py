"""Cases as the small integers that trees are grown on, and a tree's paths as conditions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from cogarch.learning.cases import Array
from memories.option_rules import PerceptTest
from memories.percepts import Percepts, Rows
from memories.productions import Field, OneOf, Test
from memories.symbols import Constant

# The codes that each tested attribute may have, as bits. Untested ones are left out.
Region: TypeAlias = dict[int, int]

SIGNS = {"<": {-1}, "=": {0}, ">": {1}, "<=": {-1, 0}, "<>": {-1, 1}, ">=": {0, 1}}


class Comparison(NamedTuple):
    """`percept` is `<`, `=` or `>` the `other`. That is false where either is absent."""

    percept: str
    relation: str
    other: str


class Coding:
    """The general percepts of `rows` as `codes[case, attribute]`.

    A production cannot split a case between branches as C4.5 does, so "absent" is a code of its
    own, the first. Where words are not declared, a last code stands for those not met yet.

    The `comparisons` are attributes too, with 0 for false and 1 for true. They come first, since
    the first of equally good tests is taken, and they carry further than a test for a constant.
    """

    def __init__(
        self, rows: Rows, percepts: Percepts, comparisons: Sequence[Comparison] = ()
    ) -> None:
        self._code_percepts(rows, percepts)
        self.comparisons, self._lacking = comparisons, set[tuple[str, str]]()
        if not comparisons:
            return
        truths = []
        for percept, relation, other in comparisons:
            signs = percepts.signs(rows, percept, other)
            truths.append(signs == min(SIGNS[relation]))
            if np.isnan(signs).any():
                self._lacking.add((percept, other))
        self.codes: Array = np.column_stack([*truths, self.codes])
        self.names: list[str] = [*map(" ".join, comparisons), *self.names]
        self.ordered: Array = np.append(np.ones(len(truths), np.bool_), self.ordered)
        self._values[:0] = ([0, 1] for _ in truths)

    def _code_percepts(self, rows: Rows, percepts: Percepts) -> None:
        columns = percepts.general()
        self.names = [percepts[column].name for column in columns]
        self.ordered = np.array([percepts[column].ordered for column in columns], np.bool_)
        self._open = not percepts.declared
        self._values: list[list[Constant | None]] = []
        if percepts.declared:
            self.codes = rows.take(columns, axis=1)
            self._values = [[*percepts[column].values] for column in columns]
            return
        self.codes = np.empty((len(rows), len(columns)), np.int32)
        for attribute, column in enumerate(columns):
            absent = np.isnan(rows[:, column])
            entries, ranks = np.unique(rows[~absent, column], return_inverse=True)
            values: list[Constant | None] = [None] if absent.any() else []
            self.codes[absent, attribute], self.codes[~absent, attribute] = 0, ranks + len(values)
            self._values.append(values + [percepts[column].symbol(entry) for entry in entries])
        if self.codes.max(initial=0) < np.iinfo(np.uint8).max:
            self.codes = self.codes.astype(np.uint8)

    def size(self, attribute: int) -> int:
        """Return how many codes an attribute has."""
        return len(self._values[attribute]) + int(self._open and not self.ordered[attribute])

    def narrowed(self, region: Region, attribute: int, relation: str, code: int) -> Region:
        """Return `region` with one more test: `=`, `<>`, `<=` or `>`."""
        every = (1 << self.size(attribute)) - 1
        bits = 1 << code if relation in ("=", "<>") else (2 << code) - 1
        allowed = bits if relation in ("=", "<=") else every & ~bits
        return {**region, attribute: region.get(attribute, every) & allowed}

    def passing(self, attribute: int, allowed: int) -> Array:
        """Return for each case whether its code is among the `allowed` bits."""
        size = self.size(attribute)
        bits = np.frombuffer(allowed.to_bytes(size // 8 + 1, "little"), np.uint8)
        passes: Array = np.unpackbits(bits, bitorder="little").view(bool)[self.codes[:, attribute]]
        return passes

    def conditions(self, region: Region) -> tuple[PerceptTest, ...]:
        """Return `region` as a rule's conditions, each in its shortest form."""
        conditions = []
        for attribute, allowed in region.items():
            if attribute < len(self.comparisons):
                continue
            negated = self._values[attribute][0] is None and bool(allowed & 1)
            if negated:
                allowed ^= (1 << self.size(attribute)) - 1
            tests = self._range if self.ordered[attribute] else self._words
            conditions.append(
                PerceptTest(self.names[attribute], tests(attribute, allowed), negated)
            )
        # A denied comparison is printed last, so it is there that a file gives it back.
        return (*conditions, *sorted(self._compared(region), key=lambda test: test.negated))

    def _compared(self, region: Region) -> Iterator[PerceptTest]:
        """Yield the comparisons of `region`, with those of the same two percepts as one."""
        pairs: dict[tuple[str, str], list[tuple[str, bool]]] = {}
        for attribute, (percept, relation, other) in enumerate(self.comparisons):
            for truth in (False, True):
                if not region.get(attribute, 0b11) >> (not truth) & 1:
                    pairs.setdefault((percept, other), []).append((relation, truth))
        for (percept, other), demands in pairs.items():
            signs = {s for s in (-1, 0, 1) if all((s in SIGNS[r]) == t for r, t in demands)}
            present = (percept, other) not in self._lacking or any(t for _, t in demands)
            if signs and present:
                demands = [(relation, True) for relation in SIGNS if SIGNS[relation] == signs]
            yield from (PerceptTest.comparing(percept, r, other, not t) for r, t in demands)

    def _range(self, attribute: int, allowed: int) -> Field:
        values = self._values[attribute]
        low, high = (allowed & -allowed).bit_length() - 1, allowed.bit_length() - 1
        below, top = values[low - 1] if low else None, values[high]
        assert top is not None
        if low == high and not self._open:
            return (Test("=", top),)
        tests = [] if below is None else [Test(">", below)]
        return tuple(tests if high == len(values) - 1 else [*tests, Test("<=", top)])

    def _words(self, attribute: int, allowed: int) -> Field:
        words = [
            (code, word) for code, word in enumerate(self._values[attribute]) if word is not None
        ]
        inside = tuple(word for code, word in words if allowed >> code & 1)
        outside = [word for code, word in words if not allowed >> code & 1]
        others_pass = allowed >> len(self._values[attribute])
        if others_pass or (not self._open and len(outside) < len(inside)):
            return tuple(Test("<>", word) for word in outside)
        return (Test("=", inside[0]),) if len(inside) == 1 else (OneOf(inside),)
