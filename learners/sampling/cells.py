"""Cells: the states that share their samples.

Where a percept is a measurement, no state comes twice. Such a percept is cut into bins that hold
equal shares of what was seen, and states whose options fall in the same bins are one cell.
"""

from __future__ import annotations

import numpy as np

from learners.kernels import njit
from learners.sampling.record import Array, Samples

MEASURED = 200  # different fractions that make a percept a measurement
STEPS_PER_CELL = 60
MOST_CELLS, MOST_BINS = 2_500, 32
LOOKED_AT = 50_000  # rows, evenly spread, that the bins are fitted to
_NO_BINS = np.zeros((0, 1))


class Cells:
    """The cells of a record. Unless they are `pooled`, each state is a cell of its own.

    of      int64[states]      the cell of each state
    starts  int64[cells + 1]   where each cell's options begin
    rows    [options, percepts]  measurements are at the top of their bin, where a rule should cut
    """

    def __init__(self, record: Samples) -> None:
        rows, starts = record.rows, np.array(record.starts)
        self._tops = _tops(rows[:: 1 + len(rows) // LOOKED_AT | 1], len(record))
        self.pooled = bool(np.isfinite(self._tops).any())
        self.of, self.starts, self.rows = np.arange(len(starts) - 1), starts, rows
        self._numbers: dict[int, int] = {}
        if self.pooled:
            binned, hashes = _binned(rows, starts, self._tops)
            hashes, firsts, self.of = np.unique(hashes, return_index=True, return_inverse=True)
            counts = np.diff(starts)[firsts]
            self.starts = np.concatenate([[0], counts.cumsum()])
            shifts = (starts[firsts] - self.starts[:-1]).repeat(counts)
            self.rows = binned[shifts + np.arange(len(shifts))]
            self._numbers = dict(zip(hashes.tolist(), range(len(hashes)), strict=True))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def find(self, record: Samples, state: int) -> int:
        """Return the cell of any state in `record`. One that is new is numbered past the others."""
        return self.holding(record.rows_of(state)) if self.pooled else state

    def holding(self, rows: Array) -> int:
        """Return the pooled cell of a state whose options have the percepts `rows`."""
        return self._numbers.setdefault(mark(rows, self._tops), len(self._numbers))


def marks(rows: Array, starts: Array, tops: Array = _NO_BINS) -> Array:
    """Return a 64-bit hash of each state's percepts, to which absent ones add nothing."""
    return _binned(np.ascontiguousarray(rows, np.float64), starts, tops)[1]


def mark(rows: Array, tops: Array = _NO_BINS) -> int:
    """Return the hash of a single state."""
    return int(marks(rows, np.array([0, len(rows)]), tops)[0])


def _tops(rows: Array, steps: int) -> Array:
    """Return the top of each bin of each percept, padded with NaN."""
    seen = [column[np.isfinite(column)] for column in rows.T]
    measured = [i for i, v in enumerate(seen) if len(np.unique(v[v % 1 != 0])) > MEASURED]
    cells = min(steps / STEPS_PER_CELL, MOST_CELLS)
    bins = min(max(round(cells ** (1 / max(len(measured), 1))), 2), MOST_BINS)
    tops = np.full((rows.shape[1], bins), np.nan)
    for column in measured:
        cuts = np.quantile(seen[column], np.linspace(0, 1, bins + 1))
        gaps = np.diff(np.unique(cuts))
        digits = 2 - int(np.floor(np.log10(gaps.min())))  # so that rules are easy to read
        tops[column] = cuts[1:].round(digits)
    return tops


@njit(cache=True)
def _binned(rows: Array, starts: Array, tops: Array) -> tuple[Array, Array]:
    """Return `rows` with measurements at the top of their bins, and a hash of each state's."""
    binned, hashes = rows.copy(), np.zeros(len(starts) - 1, np.uint64)
    bits = binned.view(np.uint64)
    for state in range(len(hashes)):
        for row in range(starts[state], starts[state + 1]):
            hashes[state] += np.uint64(1)
            for column in range(rows.shape[1]):
                if np.isnan(rows[row, column]):
                    continue
                if column < len(tops) and not np.isnan(tops[column, 0]):
                    place = np.searchsorted(tops[column, :-1], rows[row, column])
                    binned[row, column] = tops[column, place]
                mixed = hashes[state] ^ bits[row, column] ^ np.uint64(column)
                for _ in range(2):
                    mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
                hashes[state] = mixed
    return binned, hashes
