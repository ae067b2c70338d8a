"""What the numbers of learned rules mean, and how they should change.

An option's sum is the log of its odds of being the one to take. It competes with its siblings,
and with giving the state up, which has a sum of 0. Any of a state's best options will do.
"""

from __future__ import annotations

import numpy as np

from cogarch.learning.cases import Array, Cases

_EXTREME = 40.0  # beyond it, odds would overflow and mean no more


def softmax_gradient(cases: Cases, best: Array, sums: Array) -> tuple[Array, Array]:
    """Return the gradient of the log likelihood in each option's sum, and its curvature."""
    odds = np.exp(np.clip(sums, -_EXTREME, _EXTREME))
    chance = odds / (1 + np.add.reduceat(odds, cases.starts))[cases.states]
    odds *= best
    share = odds / np.maximum(np.add.reduceat(odds, cases.starts), 1e-300)[cases.states]
    weights = cases.weights[cases.states]
    return weights * (share - chance), weights * chance * (1 - chance)
