"""The part of trace memory that outlives an episode: the values of subroutines."""

from __future__ import annotations

from collections import OrderedDict
from typing import Any

import numpy as np
from numpy.typing import NDArray

KEY_SIZE = 12
MOST_ENTRIES = 200_000


class SubroutineValues(OrderedDict[bytes, bytes]):
    """Values by a digest of all that they depend on, so none is found where it does not hold.

    Past `MOST_ENTRIES`, those that were stored longest ago are dropped.
    """

    def __setitem__(self, key: bytes, values: bytes) -> None:
        super().__setitem__(key, values)
        self.move_to_end(key)
        if len(self) > MOST_ENTRIES:
            self.popitem(last=False)

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Return the keys, how many numbers each has, and all the numbers."""
        return {
            "keys": np.frombuffer(b"".join(self), np.uint8).reshape(len(self), KEY_SIZE),
            "sizes": np.array([len(values) // 4 for values in self.values()], np.int32),
            "numbers": np.frombuffer(b"".join(self.values()), "<f4"),
        }

    @classmethod
    def from_arrays(
        cls, keys: NDArray[Any], sizes: NDArray[Any], numbers: NDArray[Any]
    ) -> SubroutineValues:
        """Undo `arrays`. Raise ValueError if they do not fit together."""
        fitting = keys.shape == (len(sizes), KEY_SIZE) and numbers.shape == (sizes.sum(),)
        if not (fitting and (sizes > 0).all() and np.isfinite(numbers).all()):
            raise ValueError("the subroutines' values do not fit together")
        data, ends = numbers.astype("<f4").tobytes(), (4 * sizes.cumsum()).tolist()
        parts = (data[start:end] for start, end in zip([0, *ends], ends, strict=False))
        return cls(zip(map(bytes, keys.astype(np.uint8)), parts, strict=True))
