"""An estimate as cases. Only a state whose options the evidence separates gives any."""

from __future__ import annotations

import numpy as np

from cogarch.learning.cases import BEST, UNKNOWN, WORSE, Array, Cases
from learners.sampling import Estimate
from learners.sampling.regions import by_region

REGIONS = 16


def sample_cases(estimate: Estimate, regions: int = REGIONS, weights: Array | float = 1.0) -> Cases:
    """Return the cases. An option that trails the best, but not clearly, is unknown.

    Cells pool their evidence in so many `regions`, and `weights` say how much each counts.
    """
    cells, equal, behind = estimate.cells, estimate.equal, estimate.behind
    counts = np.diff(cells.starts).astype(np.int32)
    if cells.pooled or estimate.errors.any():
        best, trailing = by_region(estimate, regions, weights * np.sqrt(estimate.visits))
        if cells.pooled:
            equal, behind = best, trailing
        else:  # a state's own samples say which way it leans, and its neighbours may bear that out
            agreed = np.logical_or.reduceat(best & equal, cells.starts[:-1])
            behind = behind | (trailing & ~equal & estimate.known & agreed.repeat(counts))
    return _separated(estimate, np.select([equal, behind], [BEST, WORSE], UNKNOWN).astype(np.uint8))


def best_guesses(estimate: Estimate) -> Cases:
    """Return a case for every cell whose options differ, however slight the evidence."""
    verdicts = np.where(estimate.known, np.where(estimate.gaps > 0, WORSE, BEST), UNKNOWN)
    return _separated(estimate, verdicts.astype(np.uint8))


def _separated(estimate: Estimate, verdicts: Array) -> Cases:
    cells = estimate.cells
    counts, evenly = np.diff(cells.starts).astype(np.int32), np.ones(len(cells), np.float32)
    every = Cases(cells.rows, verdicts, counts, evenly, np.zeros(len(cells), np.int32))
    return every.only(every.having(verdicts == WORSE))
