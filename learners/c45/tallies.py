"""How much weight each class has at each code: all that is needed to judge a node's tests.

A tally is a run of (code, class, weight) entries in order of code, missing values last.
Attributes with few codes are counted into one table per node, in a single pass over its cases.
For the others a table would be mostly empty, so the sorted cases themselves are the entries.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from learners.c45.arrays import Codes, Floats, Indices, Integers
from learners.c45.batches import Batch, TrainingSet
from learners.c45.prefetching import prefetch
from learners.kernels import njit

UNKNOWN = 2**31 - 1
"""The code of an entry whose value is missing."""

_MAX_CELLS = 512  # codes times classes of an attribute that is counted into the table
_KEYS_PER_CALL = 1 << 15
_CODES_PER_CALL = 1 << 26  # Python hears Ctrl-C only between calls of a kernel


class Tallies(NamedTuple):
    """Tally `i` is of `attributes[i]`, and has the entries from `bounds[i]` to `bounds[i + 1]`.

    weights  float64[layers, entries]  tables of several nodes share all the other arrays
    """

    attributes: Integers
    bounds: Integers
    codes: Indices
    labels: Indices
    weights: Floats


def count_codes(cases: TrainingSet) -> Integers:
    """Return, for each attribute, one more than the highest code among the cases in use."""
    counts = np.zeros(cases.codes.shape[1], cases.codes.dtype)
    for start in range(0, len(cases.root.rows), 4096):
        block = cases.codes.take(cases.root.rows[start : start + 4096], axis=0)
        block += 1  # which wraps a missing value round to 0
        np.maximum(counts, block.max(axis=0), out=counts)
    if int(counts.max(initial=0)) > UNKNOWN:
        raise ValueError("codes must not be negative, except -1 for a missing value")
    return counts.astype(np.int64)


class Tallier:
    """Makes the tallies of one training set."""

    def __init__(self, cases: TrainingSet, n_codes: Integers) -> None:
        self._cases = cases
        self._n_classes = n_classes = cases.root.class_weights.shape[1]
        few = n_codes * n_classes <= _MAX_CELLS
        self.counted, self.sorted = np.flatnonzero(few), np.flatnonzero(~few)
        self._columns = np.ascontiguousarray(cases.codes.T[self.sorted])
        self._code_bits = int(n_codes[self.sorted].max(initial=0)).bit_length()
        self._codes = cases.codes if few.all() else cases.codes.take(self.counted, axis=1)

        slots = n_codes[few] + 1  # the last is for missing values
        ends = slots.cumsum()
        slot_codes = np.arange(slots.sum()) - np.repeat(ends - slots, slots)
        slot_codes[ends - 1] = UNKNOWN
        self._bounds = np.append(0, ends) * n_classes
        self._first_cells = self._bounds[:-1].astype(np.uint32)
        self._last_slots = n_codes[few].astype(cases.codes.dtype)
        self._cell_codes = slot_codes.repeat(n_classes).astype(np.uint32)
        self._cell_labels = np.tile(np.arange(n_classes, dtype=np.uint32), len(slot_codes))
        self.table_size = len(self._cell_codes)

    def tables(self, batch: Batch) -> Floats:
        """Return float64[nodes, cells]: for each counted attribute, its codes by the classes."""
        tables = np.zeros((len(batch.nodes), self.table_size))
        cases = batch.starts, batch.ends, batch.rows, batch.weights
        layout = self._first_cells, self._last_slots, np.uint32(self._n_classes)
        cells = np.empty(len(self.counted), np.uint32)
        step = _CODES_PER_CALL // (len(self.counted) + 1)
        for start in range(batch.starts[0], batch.ends[-1], step):
            window = start, start + step
            _count(self._codes, self._cases.labels, cases, window, layout, cells, tables)
        return tables

    def from_tables(self, tables: Floats) -> Tallies:
        """Return a layer for each node, with a tally for each counted attribute."""
        return Tallies(self.counted, self._bounds, self._cell_codes, self._cell_labels, tables)

    def by_sorting(self, batch: Batch) -> Iterator[Tallies]:
        """Yield the other attributes, some at a time: one layer, with their nodes in turn."""
        sizes = batch.ends - batch.starts
        cases = batch.starts, batch.ends, batch.rows, batch.weights
        # Sorting plain integers is several times faster than argsort, so each case's node, code
        # and place in the batch are packed into one key.
        bits = self._code_bits, int(batch.ends[-1] - batch.starts[0]).bit_length()
        if (len(sizes) - 1).bit_length() + sum(bits) > 63:
            raise ValueError("there are too many cases with too many distinct values")
        step = _KEYS_PER_CALL // sizes.sum() + 1
        for first in range(0, len(self.sorted), step):
            attributes = self.sorted[first : first + step]
            keys = np.empty((len(attributes), sizes.sum()), np.int64)
            _pack(self._columns[first : first + step], cases, bits, keys)
            keys.sort()
            codes, labels = np.empty(keys.size, np.uint32), np.empty(keys.size, np.uint32)
            entries = codes, labels, np.empty((1, keys.size))
            _unpack(keys.ravel(), bits, self._cases.labels, cases, entries)
            bounds = np.append(0, np.tile(sizes, len(attributes)).cumsum())
            yield Tallies(attributes.repeat(len(sizes)), bounds, *entries)


@njit(cache=True)
def _count(
    codes: Codes,
    labels: Indices,
    cases: tuple[Integers, Integers, Indices, Floats],
    window: tuple[int, int],
    layout: tuple[Indices, Codes, np.uint32],
    cells: Indices,
    tables: Floats,
) -> None:
    """Add the cases whose place in the batch is within `window` to their nodes' tables."""
    starts, ends, rows, weights = cases
    first_cells, last_slots, n_classes = layout
    for node in range(len(starts)):
        for case in range(max(starts[node], window[0]), min(ends[node], window[1])):
            row, weight = rows[case], weights[case]
            label = labels[row]
            coming = rows[min(case + 8, len(rows) - 1)]
            prefetch(codes, coming, 0)
            prefetch(codes, coming, len(cells) // 2)
            prefetch(codes, coming, len(cells) - 1)
            # Two loops, because the first can then use vector instructions.
            for attribute in range(len(cells)):
                slot = min(codes[row, attribute], last_slots[attribute])
                cells[attribute] = first_cells[attribute] + slot * n_classes + label
            for attribute in range(len(cells)):
                tables[node, cells[attribute]] += weight


@njit(cache=True)
def _pack(
    columns: Codes,
    cases: tuple[Integers, Integers, Indices, Floats],
    bits: tuple[int, int],
    keys: Integers,
) -> None:
    starts, ends, rows, _ = cases
    code_bits, place_bits = bits
    for column in range(len(columns)):
        entry = 0
        for node in range(len(starts)):
            for case in range(starts[node], ends[node]):
                code = min(columns[column, rows[case]], (1 << code_bits) - 1)
                keys[column, entry] = (node << code_bits | code) << place_bits | (case - starts[0])
                entry += 1


@njit(cache=True)
def _unpack(
    keys: Integers,
    bits: tuple[int, int],
    labels: Indices,
    cases: tuple[Integers, Integers, Indices, Floats],
    entries: tuple[Indices, Indices, Floats],
) -> None:
    starts, _, rows, weights = cases
    entry_codes, entry_labels, entry_weights = entries
    code_bits, place_bits = bits
    missing = (1 << code_bits) - 1
    for entry in range(len(keys)):
        case = starts[0] + (keys[entry] & ((1 << place_bits) - 1))
        code = (keys[entry] >> place_bits) & missing
        entry_codes[entry] = UNKNOWN if code == missing else code
        entry_labels[entry] = labels[rows[case]]
        entry_weights[0, entry] = weights[case]
