"""Evidence from neighbouring cells together, since one alone often has too little."""

from __future__ import annotations

import numpy as np

from learners.c45 import grow
from learners.sampling.estimate import Estimate
from learners.sampling.record import Array

# A tree finds regions even in pure noise. So this share of the cells must be separated alone.
LEAST_SEPARATED = 0.02


def by_region(estimate: Estimate, regions: int, weights: Array) -> tuple[Array, Array]:
    """Return for each option whether it is its region's best, and whether it is clearly behind.

    The regions are the leaves of a tree that tells which option of a cell is best.
    """
    starts, counts = estimate.cells.starts[:-1], np.diff(estimate.cells.starts)
    best, behind = np.zeros((2, len(estimate.q)), np.bool_)
    compared = np.logical_and.reduceat(estimate.known, starts) & (counts > 1)
    separated = np.logical_or.reduceat(estimate.behind, starts)
    if separated.sum() <= LEAST_SEPARATED * compared.sum():
        return best, behind
    for count in np.unique(counts[separated]).tolist():
        cells = np.flatnonzero(counts == count)
        options = starts[cells, np.newaxis] + np.arange(count)
        weight = (weights * compared)[cells, np.newaxis]
        gaps, noise = weight * estimate.gaps[options], weight * estimate.noise[:, options]
        rows = estimate.cells.rows[options].reshape(len(cells), -1)
        leaves = _leaves(rows, estimate.best[cells], gaps.max(axis=1), regions)
        for leaf in np.unique(leaves).tolist():
            inside = leaves == leaf
            losses, replicas = gaps[inside].sum(axis=0), noise[:, inside].sum(axis=1)
            top = losses.argmin()
            best[options[inside, top]] = True
            errors = np.sqrt(np.mean((replicas - replicas[:, [top]]) ** 2, axis=0))
            behind[options[inside]] = losses - losses[top] > estimate.evidence * errors
    return best, behind


def _leaves(rows: Array, labels: Array, stakes: Array, most: int) -> Array:
    fitted = stakes > 0
    if not fitted.any():
        return np.zeros(len(rows), np.int64)
    ranks = [np.unique(column, return_inverse=True)[1] for column in rows.T]
    codes, weights = np.column_stack(ranks).astype(np.int32), stakes[fitted] / stakes[fitted].mean()
    ordered = np.ones(len(ranks), np.bool_)
    tree = grow(codes[fitted], ordered, labels[fitted], weights, max_leaves=most, gain_ratio=False)
    return tree.leaves_of(codes)
