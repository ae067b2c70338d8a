"""Short, confident rules, in the manner of C4.5's rule sets.

Each path of a tree loses the conditions that do not help. The rules that cover most are kept,
those that differ in one word are merged, and a new tree is grown on the cases that are left.
Sets of cases are Python integers, a bit a case.
"""

from __future__ import annotations

import functools
import itertools
import math
import operator
from typing import NamedTuple

import numpy as np

from cogarch.learning.cases import Array
from cogarch.learning.coding import Coding, Region
from cogarch.learning.trees import Inducer

ROUNDS, LEAVES, SAMPLE = 4, 48, 60_000


class Standard(NamedTuple):
    """What a rule must meet. Errors are pessimistic rates; under `harmless`, shorter is better."""

    most_error: float = 0.01
    harmless: float = 0.002
    most_conditions: int = 6
    most_rules: int = 40
    least_share: float = 0.003  # of the positive cases, not covered by an earlier rule


class Found(NamedTuple):
    """A rule, the cases that it is right about, how many it covers, and what share it adds."""

    region: Region
    right: Array
    covered: int
    share: float


class RuleSet:
    """Rules that cover the `positive` cases and next to none of the `negative` ones."""

    def __init__(
        self, coding: Coding, positive: Array, negative: Array, standard: Standard
    ) -> None:
        self.coding, self.standard = coding, standard
        self._positive, self._negative = _bits(positive), _bits(negative)
        self._passing = functools.cache(lambda *test: _bits(coding.passing(*test)))

    def induce(self, tree: Inducer, random: np.random.Generator) -> list[Found]:
        """Return the rules, each covering the most of what the ones before it leave."""
        regions: list[Region] = []
        left = self._positive
        for _ in range(ROUNDS if left and self._negative else 0):
            positive, negative = self._numbers(left), self._numbers(self._negative)
            sides = [random.permutation(side)[: SAMPLE // 2] for side in (positive, negative)]
            labels = np.repeat([True, False], [len(side) for side in sides])
            weights = np.where(labels, 1.0, 4.0)  # so that leaves come out pure on the right side
            paths = tree(
                self.coding, np.concatenate(sides), labels, weights, LEAVES
            ).regions.values()
            promising = (path for path in paths if self._error(self._cover(path)) < 0.2)
            shortened = map(self._shortened, promising)
            sound = [
                r for r in shortened if self._error(self._cover(r)) <= self.standard.most_error
            ]
            regions = [found.region for found in self._chosen(self._merged(regions + sound))]
            before, left = left, self._positive
            for region in regions:
                left &= ~self._cover(region)
            if not left or left == before:
                break
        return self._chosen(regions)

    def _cover(self, region: Region) -> int:
        tests = itertools.starmap(self._passing, region.items())
        return functools.reduce(operator.and_, tests, self._positive | self._negative)

    def _error(self, cover: int) -> float:
        wrong = (cover & self._negative).bit_count()
        return (wrong + 1 + math.sqrt(wrong)) / (cover.bit_count() + 1)

    def _shortened(self, region: Region) -> Region:
        error = self._error(self._cover(region))
        while len(region) > 1:
            fewer = [{a: codes for a, codes in region.items() if a != gone} for gone in region]
            errors = [self._error(self._cover(shorter)) for shorter in fewer]
            needed = len(region) > self.standard.most_conditions
            if not needed and min(errors) > max(error, self.standard.harmless):
                break
            error = min(errors)
            region = fewer[errors.index(error)]
        return region

    def _merged(self, regions: list[Region]) -> list[Region]:
        merged: list[Region] = []
        for region in regions:
            for other in merged:
                if other.keys() != region.keys():
                    continue
                differing = [a for a in region if region[a] != other[a]]
                if len(differing) < 2 and not self.coding.ordered[differing].any():
                    other.update({a: other[a] | region[a] for a in differing})
                    break
            else:
                merged.append(dict(region))
        every = [(1 << self.coding.size(a)) - 1 for a in range(len(self.coding.names))]
        return [{a: codes for a, codes in r.items() if codes != every[a]} for r in merged]

    def _chosen(self, regions: list[Region]) -> list[Found]:
        chosen: list[Found] = []
        covers, left = [self._cover(region) for region in regions], self._positive
        while regions and len(chosen) < self.standard.most_rules:
            # Of two rules that cover about as much, the shorter is the better lesson.
            gains = [
                (c & left).bit_count() * 0.97 ** len(r)
                for c, r in zip(covers, regions, strict=True)
            ]
            best = gains.index(max(gains))
            share = (covers[best] & left).bit_count() / self._positive.bit_count()
            if not share or share < self.standard.least_share:
                break
            right = self._numbers(covers[best] & self._positive)
            chosen.append(Found(regions[best], right, covers[best].bit_count(), share))
            left &= ~covers[best]
        return chosen

    def _numbers(self, cases: int) -> Array:
        packed = np.frombuffer(cases.to_bytes(len(self.coding.codes) // 8 + 1, "little"), np.uint8)
        return np.flatnonzero(np.unpackbits(packed, bitorder="little"))


def _bits(marks: Array) -> int:
    return int.from_bytes(np.packbits(marks, bitorder="little").tobytes(), "little")
