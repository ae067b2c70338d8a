"""The part of trace memory that holds value functions and the states the agent has been in."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

State = NDArray[np.uint32]  # one row, whose first `key_size` words say which state it is


class ValueMemory:
    """What is known exactly within one episode. It holds no more than the episode has steps."""

    def __init__(self, key_size: int) -> None:
        self.key_size = key_size
        self.visited: dict[bytes, State] = {}
        self._values: dict[bytes, tuple[NDArray[np.float64], int]] = {}

    def __len__(self) -> int:
        return len(self._values)

    def key(self, state: State) -> bytes:
        """Return what identifies `state`."""
        return state.tobytes()[: 4 * self.key_size]

    def visit(self, state: State) -> bool:
        """Note that the agent is in `state`, and return whether it has been there before."""
        key = self.key(state)
        before = key in self.visited
        self.visited[key] = state
        return before

    def remember(self, state: State, values: NDArray[np.float64], choice: int) -> None:
        """Keep the values of a state's options (NaN if unknown), and which of them was planned."""
        self._values[self.key(state)] = values, choice

    def recall(self, state: State) -> tuple[NDArray[np.float64], int] | None:
        """Return what `remember` was given for `state`."""
        return self._values.get(self.key(state))

    def forget(self) -> None:
        """Drop the values, because the rules that they were found under have changed."""
        self._values.clear()
