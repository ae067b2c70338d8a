"""Nodes with the cases that reach them, and how those cases pass down one level.

Growing and pruning work on many nodes at a time. So a tree of a million nodes needs few calls
from Python, and yet no call is so long that Ctrl-C goes unheard.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from learners.c45.arrays import (
    MISSING,
    Codes,
    Flags,
    Floats,
    Indices,
    Integers,
    missing_code,
    unsigned,
)
from learners.c45.prefetching import prefetch
from learners.c45.tree import branch_of
from learners.kernels import njit

CASES_PER_DIVISION = 1 << 20

Tests: TypeAlias = tuple[Integers, Integers, Integers, Integers]
"""The attribute, code, form and number of branches of each node's test; see `Tree`."""


class Batch(NamedTuple):
    """Some nodes and their cases. Those of `nodes[i]` are `rows[starts[i]:ends[i]]`.

    weights        float64[len(rows)]       how much of each case reached its node
    class_weights  float64[nodes, classes]  their sums
    """

    nodes: Integers
    starts: Integers
    ends: Integers
    class_weights: Floats
    rows: Indices
    weights: Floats

    def only(self, chosen: Flags | Integers | slice) -> "Batch":
        """Return the batch of the chosen nodes."""
        return Batch._make((*(of_nodes[chosen] for of_nodes in self[:4]), self.rows, self.weights))

    def pieces(self, max_nodes: int, max_cases: int) -> Iterator["Batch"]:
        """Cut the batch up. A piece passes `max_cases` by less than its last node's cases."""
        sizes = self.ends - self.starts
        piece = (sizes.cumsum() - sizes) // max_cases + np.arange(len(sizes)) // max_nodes
        firsts = np.flatnonzero(np.diff(piece, prepend=-1))
        return (self.only(slice(*bounds)) for bounds in pairwise([*firsts, len(sizes)]))


def descend(visit: Callable[[Batch], Iterator[Batch]], batch: Batch) -> None:
    """Recurse: each batch that `visit` yields is visited before it resumes.

    Generators stand in for calls, since a tree may be deeper than Python's stack.
    """
    stack = [visit(batch)]
    while stack:
        below = next(stack[-1], None)
        if below is None:
            stack.pop()
        else:
            stack.append(visit(below))


class TrainingSet(NamedTuple):
    """The training cases: unsigned codes[cases, attributes], labels, and the root's batch."""

    codes: Codes
    labels: Indices
    root: Batch

    @classmethod
    def checked(
        cls,
        codes: Codes,
        labels: ArrayLike,
        weights: ArrayLike,
        rows: ArrayLike | None,
        n_classes: int = 0,
    ) -> "TrainingSet":
        """Raise ValueError for anything that would lead a kernel astray."""
        codes, labels, weights = unsigned(codes), np.asarray(labels), np.asarray(weights, float)
        if not labels.shape == weights.shape == (len(codes),):
            raise ValueError(f"each of the {len(codes)} cases needs one label and one weight")
        if labels.dtype.kind not in "biu" or labels.min(initial=0) < 0:
            raise ValueError("labels must be integers from 0 up")
        used = np.arange(len(codes), dtype=np.uint32)
        if rows is not None:
            used = used[np.asarray(rows)] if np.size(rows) else used[:0]
            weights = weights[used]
        if not np.isfinite(weights.sum()) or weights.min(initial=0) < 0:
            raise ValueError("weights must be finite and not negative")
        used, weights = used[weights > 0], weights[weights > 0]
        if not len(used):
            raise ValueError("there is no case with a weight above zero")
        labels = labels.astype(np.uint32)
        totals = np.bincount(labels[used], weights, max(n_classes, int(labels.max()) + 1))
        zero = np.zeros(1, np.int64)
        root = Batch(zero, zero, zero + len(used), np.array([totals], float), used, weights)
        return cls(codes, labels, root)

    def divide(self, batch: Batch, tests: Tests, max_cases: int) -> Iterator[Batch]:
        """Send each node's cases down its test. Yield the children, numbered from 0.

        A case whose value is missing goes down every branch, its weight shared out in
        proportion to theirs. Where that multiplies the cases far beyond `max_cases`, the
        children come in several batches.
        """
        widths = tests[-1]
        n_children = int(widths.sum())
        branches = np.empty(int((batch.ends - batch.starts).sum()), np.int32)
        shares, sizes = np.zeros(n_children), np.zeros(n_children, np.int64)
        cases = batch.starts, batch.ends, batch.rows, batch.weights
        missing = missing_code(self.codes)
        _choose_branches(self.codes, missing, cases, tests, branches, shares, sizes)
        all_ends = sizes.cumsum()
        first = 0
        while first < n_children:
            before = int(all_ends[first] - sizes[first])
            last = int(all_ends.searchsorted(before + max(max_cases, 2 * len(branches)), "right"))
            ends = all_ends[first:last] - before
            starts = ends - sizes[first:last]
            class_weights = np.zeros((last - first, batch.class_weights.shape[1]))
            rows, weights = np.empty(ends[-1], np.uint32), np.empty(ends[-1])
            filled = starts.copy(), rows, weights, class_weights
            _deal(self.labels, cases, widths, branches, shares[first:last], -first, filled)
            yield Batch(np.arange(first, last), starts, ends, class_weights, rows, weights)
            first = last


@njit(cache=True)
def _choose_branches(
    codes: Codes,
    missing: int,
    cases: tuple[Integers, Integers, Indices, Floats],
    tests: Tests,
    branches: Codes,
    shares: Floats,
    sizes: Integers,
) -> None:
    """Fill in each case's branch, and each child's number of cases and share of known weight."""
    starts, ends, rows, weights = cases
    attributes, test_codes, forms, widths = tests
    first = seen = 0
    for node in range(len(starts)):
        attribute, code, form, width = attributes[node], test_codes[node], forms[node], widths[node]
        n_unknown, known = 0, 0.0
        for case in range(starts[node], ends[node]):
            prefetch(codes, rows[min(case + 32, len(rows) - 1)], attribute)
            branch = branch_of(codes[rows[case], attribute], missing, form, code, width)
            branches[seen] = branch
            seen += 1
            if branch == MISSING:
                n_unknown += 1
            else:
                sizes[first + branch] += 1
                shares[first + branch] += weights[case]
                known += weights[case]
        for child in range(first, first + width):
            shares[child] = shares[child] / known if known > 0 else 1 / width
            if shares[child] > 0:
                sizes[child] += n_unknown
        first += width


@njit(cache=True)
def _deal(
    labels: Indices,
    cases: tuple[Integers, Integers, Indices, Floats],
    widths: Integers,
    branches: Codes,
    shares: Floats,
    first: int,
    filled: tuple[Integers, Indices, Floats, Floats],
) -> None:
    """Copy the cases to the children, keeping their order, and sum the class weights.

    first  the number of the first node's first child. Only children with a share are filled.
    """
    starts, ends, rows, weights = cases
    next_free, child_rows, child_weights, class_weights = filled
    seen = 0
    for node in range(len(starts)):
        for case in range(starts[node], ends[node]):
            branch, row = branches[seen], rows[case]
            seen += 1
            known = branch != MISSING
            child = max(first + branch if known else first, 0)
            last = min(first + branch if known else first + widths[node] - 1, len(shares) - 1)
            while child <= last:
                share = 1.0 if known else shares[child]
                if share > 0:
                    place, weight = next_free[child], weights[case] * share
                    next_free[child] = place + 1
                    child_rows[place], child_weights[place] = row, weight
                    class_weights[child, labels[row]] += weight
                child += 1
        first += widths[node]
