"""The types of the arrays that the kernels share, and how a code is stored."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Codes: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Indices: TypeAlias = NDArray[np.uint32]  # unsigned, so that numba need not test for wrap-around
Flags: TypeAlias = NDArray[np.bool_]

MISSING = -1
"""The code of a missing value: every bit set, so -1 as int32 and 255 as uint8."""

TOLERANCE = 1e-6
"""Weights and gains that are closer than this count as equal."""


def unsigned(codes: Codes) -> Codes:
    """View the codes without sign, so that a missing value sorts after all others."""
    if codes.ndim != 2 or codes.dtype not in (np.uint8, np.int32):
        raise ValueError(
            f"codes must be a uint8 or int32 table, not {codes.dtype} of shape {codes.shape}"
        )
    return np.ascontiguousarray(codes).view(f"u{codes.itemsize}")


def missing_code(codes: Codes) -> int:
    """Return what MISSING looks like in unsigned codes."""
    return int(256**codes.itemsize - 1)
