"""Percepts that a world gives beside its facts, as yes-or-no tests."""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from typing import TypeAlias

import numpy as np

from learners.relational.definitions import Given
from learners.relational.universe import Array

Readings: TypeAlias = Sequence[Mapping[str, str | float]]  # of each option; empty if there are none

MOST_WORDS, MOST_CUTS, MOST_COMPARED = 12, 6, 16
RELATIONS = {"=": operator.eq, "<": operator.lt, "<=": operator.le}


def passing(test: Given, readings: Readings) -> Array:
    """Return which options pass. One that lacks a percept fails."""
    relation = RELATIONS[test.relation]
    pairs = (
        (each.get(test.name), each.get(str(test.operand)) if test.other else test.operand)
        for each in readings
    )
    comparable = (
        (a, b) if isinstance(a, str) == isinstance(b, str) else (None, None) for a, b in pairs
    )
    return np.array([a is not None and b is not None and relation(a, b) for a, b in comparable])


def tests_of(readings: Readings) -> Iterator[Given]:
    """Yield tests for the common words, for some thresholds, and comparisons of two percepts."""
    values: dict[str, list[str | float]] = {}
    for option in readings:
        for name, value in option.items():
            values.setdefault(name, []).append(value)
    for name, seen in values.items():
        if isinstance(seen[0], str):
            yield from (Given(name, "=", word) for word, _ in Counter(seen).most_common(MOST_WORDS))
        else:
            cuts = np.quantile(np.array(seen), np.arange(MOST_CUTS) / MOST_CUTS, method="lower")
            yield from (Given(name, "<=", cut) for cut in np.unique(cuts).tolist())
    for name, other in permutations([*values][:MOST_COMPARED], 2):
        words = isinstance(values[name][0], str), isinstance(values[other][0], str)
        if words[0] == words[1] and name < other:
            yield Given(name, "=", other, other=True)
        if not any(words):
            yield Given(name, "<", other, other=True)
