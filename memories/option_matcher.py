"""The array matcher: option rules as bit sets.

Each value that a percept can take has a slot, and each slot has one bit per rule, set if the rule
lets that value pass. The rules that match an option are the AND of its values' slots.

    columns  COLUMN[tested percepts]  the percept's column, first slot, and its range in `cuts`;
                                      for words, `low` is the last slot and `high` is -1
    cuts     float64[]                the constants that rules compare a numeric percept with
    masks    uint64[slots, words]     slot 0 passes every rule; a percept's first slot is "absent"
    numbers  float64[rules]           each rule's number
    flags    uint8[rules]             each rule's other preferences, as FLAGS

Two percepts that rules compare count as one more, of three words: less, equal and greater. It is
put at the end of each row, so its column is counted from there, and is negative.
"""

from __future__ import annotations

import copy
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Final

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from learners.kernels import njit
from memories.option_rules import UNARY, OptionRule, PerceptTest
from memories.percepts import Percept, Percepts, Rows
from memories.productions import OneOf
from memories.symbols import Constant, Real

FLAGS: Final = {kind: 1 << bit for bit, kind in enumerate(UNARY)}
COLUMN: Final = np.dtype([("index", "i4"), ("slot", "i4"), ("low", "i4"), ("high", "i4")])
GROUP: Final = 4  # slots joined per pass over the words
SIGNS: Final = (-1, 0, 1)  # each stands to 0 as the first of two percepts does to the second
Array = NDArray[Any]


class OptionMatcher:
    """Matches `rules` against rows of `percepts`, which may gain columns and words meanwhile."""

    def __init__(self, rules: Sequence[OptionRule], percepts: Percepts) -> None:
        self.percepts = percepts
        self._take_actions(rules)
        self._build()

    def _build(self) -> None:
        percepts, rules = self.percepts, self.rules
        users: dict[PerceptTest, list[int]] = {}
        for index, rule in enumerate(rules):
            for test in rule.conditions:
                users.setdefault(test, []).append(index)
        by_percepts: dict[tuple[str, ...], dict[PerceptTest, list[int]]] = {}
        for test, indices in users.items():
            by_percepts.setdefault(test.percepts, {})[test] = indices
        width = -(-len(rules) // 256) * 256  # whole vectors, so that the kernel has no tail
        possible = np.arange(width) < len(rules)
        tables, columns, slots = [possible[np.newaxis]], [], 1
        cuts: list[float] = []
        # What the tables would change with: a percept, a word of one, or (None) any word of one.
        self._awaited: list[tuple[str, str | None]] = []
        self._compared: list[tuple[str, str]] = []
        for (name, *other), tests in by_percepts.items():
            if other:
                self._compared.insert(0, (name, other[0]))
                columns.append((-len(self._compared), slots, len(SIGNS) - 1, -1))
                tables.append(_passing(tests, [None, *SIGNS], width))
                slots += len(SIGNS) + 1
                continue
            if name not in percepts.columns:
                possible &= _passing(tests, [None], width)[0]
                self._awaited.append((name, None))
                continue
            column, percept = percepts.columns[name], percepts[percepts.columns[name]]
            if percept.values:
                samples = self._words(percept, tests)
                columns.append((column, slots, len(samples) - 1, -1))
            else:
                points, samples = _numbers(percept, tests)
                columns.append((column, slots, len(cuts), len(cuts) + len(points)))
                cuts += points
            tables.append(_passing(tests, [None, *samples], width))
            slots += len(samples) + 1
        bits = np.packbits(np.concatenate(tables), axis=1, bitorder="little")
        self._tables = np.array(columns, dtype=COLUMN), np.array(cuts), bits.view(np.uint64)
        self._version = percepts.version

    def _words(self, percept: Percept, tests: Iterable[PerceptTest]) -> list[Constant]:
        """Return a word for each slot. Those after the last that a rule names share one."""
        relations = {t.relation for each in tests for t in each.tests if not isinstance(t, OneOf)}
        if self.percepts.declared:
            return list(percept.values)
        if not relations <= {"=", "<>"}:
            self._awaited.append((percept.name, None))
            return list(percept.values)
        words = {operand for operand in _operands(tests) if isinstance(operand, str)}
        codes = {word: self.percepts.code(percept.name, word) for word in words}
        self._awaited += [(percept.name, word) for word, code in codes.items() if code is None]
        last = max((code for code in codes.values() if code is not None), default=-1)
        return [*percept.values[: last + 1], max(words, key=len, default="") + " and another"]

    def _run(self, rows: Rows, keep: bool) -> tuple[Array, Array, Array, Array]:
        percepts = self.percepts
        if self._version != percepts.version:
            self._version = percepts.version
            if any(
                name in percepts.columns if word is None else percepts.code(name, word) is not None
                for name, word in self._awaited
            ):
                self._build()
        rows = percepts.widen(rows)
        if self._compared:
            rows = np.column_stack([rows, *(percepts.signs(rows, *p) + 1 for p in self._compared)])
        return _match(rows, *self._tables, self.numbers, self.flags, keep)

    def with_actions(self, rules: Sequence[OptionRule]) -> OptionMatcher:
        """Return a matcher for `rules`, whose conditions are those of this one's, in order."""
        matcher = copy.copy(self)
        matcher._take_actions(rules)
        return matcher

    def _take_actions(self, rules: Sequence[OptionRule]) -> None:
        self.rules = list(rules)
        self.numbers = np.array([rule.number or 0.0 for rule in rules], dtype=np.float64)
        self.flags = np.array(
            [flags_of(rule) if rule.preferences else 0 for rule in rules], np.uint8
        )

    def tally(self, rows: Rows) -> tuple[NDArray[np.float64], NDArray[np.uint8]]:
        """Return for each row the sum of its rules' numbers, and the union of their flags."""
        sums, flags, _, _ = self._run(rows, False)
        return sums, flags

    def matches(self, rows: Rows) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        """Return `starts` and `rules`: row i matches `rules[starts[i]:starts[i + 1]]`."""
        _, _, starts, rules = self._run(rows, True)
        return starts, rules


def flags_of(rule: OptionRule) -> int:
    """Return the rule's unary preferences as bits."""
    return sum({FLAGS[kind] for kind in rule.preferences})


def _passing(
    tests: dict[PerceptTest, list[int]], samples: Sequence[Constant | None], width: int
) -> NDArray[np.bool_]:
    table = np.ones((len(samples), width), dtype=np.bool_)
    for test, rules in tests.items():
        table[:, rules] &= np.array([[test.passes(sample, 0)] for sample in samples])
    return table


def _operands(tests: Iterable[PerceptTest]) -> Iterator[object]:
    for condition in tests:
        for test in condition.tests:
            yield from test.constants if isinstance(test, OneOf) else (test.operand,)


def _numbers(percept: Percept, tests: Iterable[PerceptTest]) -> tuple[list[float], list[Constant]]:
    """Return a percept's cuts, and a value for each slot: below a cut, on it, ..., above all."""
    operands = _operands(tests)
    numbers = (o.value if isinstance(o, Real) else o for o in operands if isinstance(o, int | Real))
    cuts = sorted({0.0, *map(float, numbers)})
    edges = [cuts[0] * 2 - 1, *cuts, cuts[-1] * 2 + 1]
    samples = [x for low, high in itertools.pairwise(edges) for x in (low / 2 + high / 2, high)]
    return cuts, [percept.symbol(x) for x in samples[:-1]]


@njit(cache=True)
def _match(
    rows: Array, columns: Array, cuts: Array, masks: Array, numbers: Array, flags: Array, keep: bool
) -> tuple[Array, Array, Array, Array]:
    sums, unions = np.zeros(len(rows)), np.zeros(len(rows), np.uint8)
    starts, kept = np.zeros(len(rows) + 1 if keep else 0, np.int64), np.empty(0, np.int32)
    slots = np.zeros((len(columns) // GROUP + 1) * GROUP, np.uint32)
    words, found = masks.shape[1], 0
    live = np.empty(words, np.uint64)
    for row in range(len(rows)):
        for j in range(len(columns)):
            column = columns[j]
            value = rows[row, column["index"]]
            if value != value:
                slots[j] = column["slot"]
            elif column["high"] < 0:
                slots[j] = column["slot"] + 1 + min(int(value), column["low"])
            else:
                low, high = column["low"], column["high"]
                while low < high:
                    middle = (low + high) // 2
                    low, high = (middle + 1, high) if cuts[middle] < value else (low, middle)
                on_cut = low < column["high"] and cuts[low] == value
                slots[j] = column["slot"] + 1 + 2 * (low - column["low"]) + on_cut
        for word in range(words):
            live[word] = masks[0, word]
        for j in range(0, len(slots), GROUP):
            a, b, c, d = slots[j], slots[j + 1], slots[j + 2], slots[j + 3]
            for word in range(words):
                live[word] &= masks[a, word] & masks[b, word] & masks[c, word] & masks[d, word]
        if keep and found + len(numbers) > len(kept):
            kept = np.concatenate((kept, np.empty(len(kept) + len(numbers), np.int32)))
        total, union = 0.0, 0
        for word in range(words):
            bits = live[word]
            while bits:
                rule = word * 64 + np.int64(trailing_zeros(bits))  # type: ignore[call-arg]
                bits &= bits - np.uint64(1)
                total += numbers[rule]
                union |= flags[rule]
                if keep:
                    kept[found] = rule
                    found += 1
        sums[row], unions[row] = total, union
        if keep:
            starts[row + 1] = found
    return sums, unions, starts, kept[:found]
