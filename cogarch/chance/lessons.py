"""An estimate as cases. Only a state whose options the evidence separates gives any."""

from __future__ import annotations

import numpy as np

from cogarch.learning.cases import BEST, UNKNOWN, WORSE, Cases
from learners.sampling import Estimate


def lessons(estimate: Estimate) -> Cases:
    """Return the cases. An option that trails the best, but not clearly, is unknown."""
    cells = estimate.cells
    verdicts = np.select([estimate.equal, estimate.behind], [BEST, WORSE], UNKNOWN).astype(np.uint8)
    counts, weights = np.diff(cells.starts).astype(np.int32), np.ones(len(cells), np.float32)
    if cells.pooled:  # no rules fit every cell, so they should fit those where most is at stake
        weights *= np.sqrt(estimate.visits) * np.maximum.reduceat(estimate.gaps, cells.starts[:-1])
    every = Cases(cells.rows, verdicts, counts, weights, np.zeros(len(cells), np.int32))
    cases = every.only(every.having(estimate.behind))
    cases.weights[:] /= cases.weights.mean() if len(cases) else 1
    return cases
