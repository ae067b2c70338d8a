"""Cases as the small integers that trees are grown on, and a tree's paths as conditions."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np

from cogarch.learning.cases import Array
from memories.option_rules import PerceptTest
from memories.percepts import Percepts, Rows
from memories.productions import Field, OneOf, Test
from memories.symbols import Constant

# The codes that each tested attribute may have, as bits. Untested ones are left out.
Region: TypeAlias = dict[int, int]


class Coding:
    """The general percepts of `rows` as `codes[case, attribute]`.

    A production cannot split a case between branches as C4.5 does, so "absent" is a code of its
    own, the first. Where words are not declared, a last code stands for those not met yet.
    """

    def __init__(self, rows: Rows, percepts: Percepts) -> None:
        columns = percepts.general()
        self.names = [percepts[column].name for column in columns]
        self.ordered = np.array([percepts[column].ordered for column in columns], np.bool_)
        self._open = not percepts.declared
        self._values: list[list[Constant | None]] = []
        if percepts.declared:
            self.codes: Array = rows.take(columns, axis=1)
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
            negated = self._values[attribute][0] is None and bool(allowed & 1)
            if negated:
                allowed ^= (1 << self.size(attribute)) - 1
            tests = self._range if self.ordered[attribute] else self._words
            conditions.append(
                PerceptTest(self.names[attribute], tests(attribute, allowed), negated)
            )
        return tuple(conditions)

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
