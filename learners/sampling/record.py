"""The steps that have been tried, and the states that they passed through."""

from __future__ import annotations

from array import array
from collections.abc import Hashable
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

END: Final = -1  # the target of a step that ended its episode


class Samples:
    """States are numbered as they come. State i has `rows[starts[i]:starts[i + 1]]`, one an option.

    A step took an option of its source state, earned a reward, and led to a target state or to END.
    """

    def __init__(self) -> None:
        self.numbers: dict[Hashable, int] = {}
        self.starts = array("q", [0])
        self._steps = array("d")  # four numbers each, added at once, so Ctrl-C cannot part them
        self._rows: Array = np.empty((64, 0))

    def __len__(self) -> int:
        return len(self._steps) // 4

    @property
    def rows(self) -> Array:
        """The percepts of every option, with NaN for those that it lacks."""
        return self._rows[: self.starts[-1]]

    def rows_of(self, state: int) -> Array:
        """Return the percepts of one state's options."""
        return self._rows[self.starts[state] : self.starts[state + 1]]

    def enter(self, key: Hashable, rows: Array) -> int:
        """Add the state called `key`, and return its number."""
        first, (room, width) = self.starts[-1], self._rows.shape
        last = first + len(rows)
        if last > room or rows.shape[1] > width:
            more = (
                (0, last // 2 + len(rows) if last > room else 0),
                (0, max(rows.shape[1] - width, 0)),
            )
            self._rows = np.pad(self._rows, more, constant_values=np.nan)
        self._rows[first:last, : rows.shape[1]] = rows
        self.starts.append(last)
        self.numbers[key] = len(self.starts) - 2
        return self.numbers[key]

    def add(self, source: int, option: int, reward: float, target: int) -> None:
        """Add a step."""
        self._steps.extend((source, option, reward, target))

    def steps(self) -> tuple[Array, Array, Array, Array]:
        """Return the sources, options, rewards and targets."""
        table = np.array(self._steps).reshape(-1, 4).T
        sources, options, targets = table[[0, 1, 3]].astype(np.int64)
        return sources, options, table[2].copy(), targets
