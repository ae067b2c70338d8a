"""Short, confident rules, in the manner of C4.5's rule sets.

Each case has a worth: above 0 if rules should cover it, and below if they should not. The most
promising paths of a tree lose the conditions that do not help, and swap the others for better
ones, which also merges rules that differ in one word. The best is kept, and a new tree is grown on
the cases that it leaves. Sets of cases are kept as bits.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from cogarch.learning.cases import Array
from cogarch.learning.coding import Coding, Region
from cogarch.learning.trees import Inducer
from learners.kernels import njit

MOST_CONDITIONS = 6
LEAVES, SAMPLE, PATHS, PASSES = 96, 30_000, 10, 3
LEAST_GAIN, LEAST_SHARE = 30.0, 0.001  # that a rule must add: in worth, and of all there is


class RuleSet:
    """Rules over `coding` that cover as much `worth` as they can. The caller may take some away.

    A condition must keep out cases of at least `witnesses` of the `problems` that they came from.
    """

    def __init__(self, coding: Coding, worth: Array, problems: Array, witnesses: int) -> None:
        self.coding, self.worth = coding, worth.astype(np.float64)
        self.problems, self.witnesses = problems, witnesses
        self.least = max(LEAST_GAIN, LEAST_SHARE * float(worth[worth > 0].sum()))
        self._toll = self.least / 8  # what a condition must earn
        self._sizes = [coding.size(attribute) for attribute in range(len(coding.names))]
        self._all = _bits(np.ones(len(worth), np.bool_))
        self._passing = functools.lru_cache(2048)(lambda *test: _bits(coding.passing(*test)))
        self._counting = self._all  # the cases that have some worth
        self._additions: dict[frozenset[tuple[int, int]], Region] = {}  # while that worth stays

    def induce(self, tree: Inducer, random: np.random.Generator) -> Iterator[tuple[Region, float]]:
        """Yield rules, each with the worth that it adds to those before it."""
        while self.worth[self.worth > 0].sum() >= self.least and (self.worth < 0).any():
            self._counting, self._additions = _bits(self.worth != 0), {}
            found = max(map(self._improved, self._paths(tree, random)), key=self._merit)
            if self.worth[self.cover(found)].sum() < self.least:
                return
            cover = self.cover(region := self._attested(found))
            if (gain := float(self.worth[cover].sum())) >= self.least:
                yield region, gain
                self.worth[cover] = 0
            else:  # it held only by an accident of a few problems
                self.worth[self.cover(found) & (self.worth > 0)] = 0

    def cover(self, region: Region) -> Array:
        """Return which cases `region` holds."""
        bits = self._among(self._all, region).view(np.uint8)
        return np.unpackbits(bits, count=len(self.worth), bitorder="little").view(np.bool_)

    def _among(self, cases: Array, region: Region) -> Array:
        tests = itertools.starmap(self._passing, region.items())
        return functools.reduce(np.bitwise_and, tests, cases)

    def _merit(self, region: Region) -> float:
        worth = _total(self.worth, self._among(self._counting, region))
        return float(worth) - self._toll * len(region) if region else -np.inf

    def _attested(self, region: Region) -> Region:
        while len(region) > 1:
            against = (self.worth < 0) & ~self.cover(region)
            kept_out = {a: against & self.cover(_without(region, a)) for a in region}
            counts = {a: len(np.unique(self.problems[cases])) for a, cases in kept_out.items()}
            if counts[weakest := min(counts, key=counts.__getitem__)] >= self.witnesses:
                break
            region = _without(region, weakest)
        return region

    def _paths(self, tree: Inducer, random: np.random.Generator) -> list[Region]:
        cases = random.permutation(np.flatnonzero(self.worth))[:SAMPLE]
        worth = self.worth[cases]
        grown = tree(self.coding, cases, worth > 0, np.sqrt(np.abs(worth)), LEAVES)
        # A path may yet be mended, so its mistakes count for less here.
        hopes = np.where(self.worth > 0, self.worth, self.worth / 3)
        promise = np.bincount(grown.leaves(), hopes, max(grown.regions) + 1)
        return [grown.regions[n] for n in sorted(grown.regions, key=lambda n: -promise[n])[:PATHS]]

    def _improved(self, region: Region) -> Region:
        while len(region) > MOST_CONDITIONS:
            region = max((_without(region, attribute) for attribute in region), key=self._merit)
        merit = self._merit(region)
        for _ in range(PASSES):
            before = merit
            for attribute in (*region, None):
                rest = _without(region, attribute)
                longer = [self._extended(rest)] if len(rest) < MOST_CONDITIONS else []
                for other in (rest, *longer):
                    if (found := self._merit(other)) > merit:
                        region, merit = other, found
            if merit == before:
                break
        return region

    def _extended(self, region: Region) -> Region:
        """Return `region` with the one more condition that leaves it the most worth."""
        if (tests := frozenset(region.items())) not in self._additions:  # paths soon meet
            self._additions[tests] = self._best_addition(region)
        return region | self._additions[tests]

    def _best_addition(self, region: Region) -> Region:
        coding, sizes = self.coding, self._sizes
        worth = _by_code(coding.codes, self.worth, self._among(self._counting, region), max(sizes))
        below = worth.cumsum(axis=1)
        sides = np.maximum(below, below[:, -1:] - below)
        most = np.where(coding.ordered, sides.max(axis=1), worth.clip(min=0).sum(axis=1))
        most[list(region)] = -np.inf
        attribute = int(most.argmax())
        if coding.ordered[attribute]:
            cut = min(int(sides[attribute].argmax()), sizes[attribute] - 1)
            relation = "<=" if below[attribute, cut] == sides[attribute, cut] else ">"
            allowed = coding.narrowed({}, attribute, relation, cut)[attribute]
        else:
            allowed = sum(1 << code for code in np.flatnonzero(worth[attribute] > 0).tolist())
        return {attribute: allowed} if allowed and attribute not in region else {}


def _without(region: Region, attribute: int | None) -> Region:
    return {other: codes for other, codes in region.items() if other != attribute}


def _bits(cases: Array) -> Array:
    return np.packbits(np.pad(cases, (0, -len(cases) % 64)), bitorder="little").view(np.uint64)


@njit(cache=True)
def _total(worth: Array, cases: Array) -> float:
    total = 0.0
    for word, bits in enumerate(cases):
        while bits:
            total += worth[64 * word + np.int64(trailing_zeros(bits))]  # type: ignore[call-arg]
            bits &= bits - np.uint64(1)
    return total


@njit(cache=True)
def _by_code(codes: Array, worth: Array, cases: Array, size: int) -> Array:
    """Return float64[attributes, size]: the worth of those `cases` that have each code."""
    sums = np.zeros((codes.shape[1], size))
    for word, bits in enumerate(cases):
        while bits:
            case = 64 * word + np.int64(trailing_zeros(bits))  # type: ignore[call-arg]
            bits &= bits - np.uint64(1)
            row, amount = codes[case], worth[case]
            for attribute in range(len(row)):
                sums[attribute, row[attribute]] += amount
    return sums
