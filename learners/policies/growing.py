"""Growing rules one at a time, each as one path of a tree, on the gradient of the softmax loss."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from learners.kernels import njit
from learners.policies.softmax import Array, Choices, sums_of, totals

BEAM = 5  # first conditions that are each grown into a rule
SAMPLE = 5_000  # options that a condition is sought on, drawn where the rules are least sure
LEAST_GAIN = 1.0


@dataclass(frozen=True)
class BitTable:
    """Yes-or-no tests of some of the options.

    options  int64[rows]              which option each row is about
    bits     uint8[rows, bytes]       test t is bit `t // bytes` of byte `t % bytes`, so that each
                                      bit of a row is one run of tests for the vector units
    sizes    float64[tests]           how intricate each test is
    heads    int64[rows]              a rule is about the rows of one head (an operator), or all
    """

    options: Array
    bits: Array
    sizes: Array
    heads: Array

    def column(self, test: int) -> Array:
        """Return which rows pass a test."""
        bit, byte = divmod(test, self.bits.shape[1])
        passed: Array = self.bits[:, byte] & (1 << bit) > 0
        return passed


@njit(cache=True)
def pack(rows: Array, chosen: Array, width: int) -> Array:
    """Return the first `width` columns of the `chosen` of uint8 `rows`, as a table's `bits`."""
    size = -(-max(width, 1) // 8)
    bits = np.zeros((len(chosen), size), np.uint8)
    for row in range(len(chosen)):
        for bit in range(8):
            tests = rows[chosen[row], bit * size : min(bit * size + size, width)]
            for byte in range(len(tests)):
                bits[row, byte] |= tests[byte] << np.uint8(bit)
    return bits


class Path(NamedTuple):
    """A rule's conditions: a table, one of its heads or None, and tests that pass or fail."""

    table: int
    head: int | None
    tests: tuple[tuple[int, bool], ...] = ()


class Grower:
    """A rule's gain shrinks by `thrift` for each unit of its size."""

    def __init__(
        self,
        choices: Choices,
        tables: Sequence[BitTable],
        thrift: float,
        random: np.random.Generator,
        most_conditions: int = 4,
    ) -> None:
        self.most_conditions = most_conditions
        self.choices, self.tables, self.thrift, self.random = choices, tables, thrift, random
        self._weights = choices.weights.repeat(np.diff(choices.starts))
        self._discounts = [np.exp(-thrift * (table.sizes + 1)) for table in tables]

    def matches(self, paths: Sequence[Path]) -> Array:
        """Return uint8[paths, options]."""
        matches = np.zeros((len(paths), len(self.choices.best)), np.uint8)
        for row, path in zip(matches, paths, strict=True):
            row[self.tables[path.table].options] = self._cover(path)
        return matches

    def grow(self, matches: Array, numbers: Array) -> Iterator[tuple[Path, Array]]:
        """Add rules to those with these `matches`. Yield each with all the numbers, refitted."""
        numbers = self.choices.fit(matches, numbers)[0]
        while path := self._best_path(sums_of(matches, numbers)):
            matches = np.concatenate([matches, self.matches([path])])
            numbers = self.choices.fit(matches, np.append(numbers, 0.0), rounds=6)[0]
            yield path, numbers

    def simpler(self, path: Path, place: int) -> list[Path]:
        """Return `path` with smaller tests in place of one, that cover much the same options."""
        table, (test, passes) = self.tables[path.table], path.tests[place]
        rest = path._replace(tests=path.tests[:place] + path.tests[place + 1 :])
        rows = self.random.permutation(np.flatnonzero(self._cover(rest)))[:SAMPLE]
        inside = table.column(test)[rows] == passes
        # Each side counts the same, however few options it has.
        sides = np.stack([inside / max(inside.sum(), 1), ~inside / max((~inside).sum(), 1)], 1)
        shares = _histogram(table.bits, rows, sides.astype(np.float32))[:, : len(table.sizes)]
        agreement = shares[0] - shares[1]
        merit = np.where(table.sizes < table.sizes[test], np.abs(agreement), 0) - 0.02 * table.sizes
        others = [other for other in np.argsort(-merit)[:2].tolist() if merit[other] > 0.5]
        return [rest._replace(tests=(*rest.tests, (t, bool(agreement[t] > 0)))) for t in others]

    def _best_path(self, sums: Array) -> Path | None:
        _, self._descent, self._chances = self.choices.gradient(sums)
        curvature = self._weights * self._chances * (1 - self._chances)
        strength = np.abs(self._descent) + curvature
        share = np.minimum(strength * SAMPLE / max(strength.sum(), 1e-9), 1)
        drawn = self.random.random(len(share)) < share
        scale = drawn / np.maximum(share, 1e-9)
        self._moments = np.stack([self._descent * scale, curvature * scale], 1).astype(np.float32)
        self._drawn = [drawn[table.options] for table in self.tables]
        firsts = sorted(self._first_conditions(), key=lambda pair: -pair[0])[:BEAM]
        grown = [(self.merit(path), path) for _, first in firsts for path in self._extended(first)]
        merit, path = max(grown, key=lambda pair: pair[0], default=(0.0, None))
        for place in range(len(path.tests) if path and len(path.tests) > 1 else 0):
            assert path is not None
            rest = path._replace(tests=path.tests[:place] + path.tests[place + 1 :])
            for other in (rest, *self._best_tests(rest, self._histogram(rest), 1).values()):
                if (better := self.merit(other)) > merit:
                    merit, path = better, other
        return path if merit > LEAST_GAIN else None

    def _first_conditions(self) -> Iterator[tuple[float, Path]]:
        for number, table in enumerate(self.tables):
            paths = [Path(number, head) for head in np.unique(table.heads).tolist()]
            histograms = [self._histogram(path) for path in paths]
            if len(paths) > 1:
                paths.append(Path(number, None))
                histograms.append(np.sum(histograms, axis=0))
            for path, histogram in zip(paths, histograms, strict=True):
                yield from self._best_tests(
                    path, histogram, 2 if len(self.tables) > 1 else 3
                ).items()

    def _extended(self, path: Path) -> Iterator[Path]:
        yield path
        while len(path.tests) < self.most_conditions:
            for path in self._best_tests(path, self._histogram(path), 1).values():  # noqa: B020
                yield path
                break
            else:
                return

    def _histogram(self, path: Path) -> Array:
        """Return the gradient and the curvature under each test, and last under none."""
        table = self.tables[path.table]
        rows = np.flatnonzero(self._cover(path) & self._drawn[path.table])
        histogram: Array = _histogram(table.bits, rows, self._moments[table.options[rows]])
        return histogram

    def _best_tests(self, path: Path, histogram: Array, most: int) -> dict[float, Path]:
        """Return longer paths by their gain. Tests that are alike here count once, as the first."""
        discounts, whole = self._discounts[path.table], histogram[:, -1:]
        passing = histogram[:, : len(discounts)]
        descent, curvature = np.stack([passing, whole - passing], 2)
        gains = descent**2 / (np.maximum(curvature, 0) + 1)
        gains[gains <= 1.001 * whole[0] ** 2 / (whole[1] + 1)] = 0
        merits = gains * discounts[:, np.newaxis]
        found: dict[float, Path] = {}
        while len(found) < most and merits.size and merits.max() > 0:
            test, fails = divmod(int(merits.argmax()), 2)
            found[merits[test, fails]] = path._replace(tests=(*path.tests, (test, not fails)))
            alike = np.abs(curvature - curvature[test, fails]) <= 0.05 * curvature[test, fails]
            merits[alike & (np.abs(gains - gains[test, fails]) <= 0.1 * gains[test, fails])] = 0
        return found

    def merit(self, path: Path) -> float:
        """Return the gain on all the options, with the exact curvature, less the toll for size."""
        matches = self.matches([path])
        information = self.choices.curvature(matches, self._chances).item()
        gain = float(totals(matches, self._descent)[0]) ** 2 / (information + 1)
        return float(gain * np.prod(self._discounts[path.table][[test for test, _ in path.tests]]))

    def _cover(self, path: Path) -> Array:
        table = self.tables[path.table]
        cover = (
            np.ones(len(table.heads), np.bool_) if path.head is None else table.heads == path.head
        )
        for test, passes in path.tests:
            cover &= table.column(test) == passes
        return cover


@njit(cache=True)
def _histogram(bits: Array, rows: Array, moments: Array) -> Any:
    size = bits.shape[1]
    sums = np.zeros((2, 8 * size + 1), np.float32)
    for place in range(len(rows)):
        row, descent, curvature = bits[rows[place]], moments[place, 0], moments[place, 1]
        for bit in range(8):
            descents, curvatures = sums[0, bit * size :], sums[1, bit * size :]
            mask = np.uint8(1 << bit)
            for byte in range(size):
                descents[byte] += descent if row[byte] & mask else np.float32(0)
                curvatures[byte] += curvature if row[byte] & mask else np.float32(0)
        sums[0, -1] += descent
        sums[1, -1] += curvature
    return sums
