"""The part of trace memory that holds value functions and the states the agent has been in."""

from __future__ import annotations

from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

State = NDArray[np.uint32]  # one row, whose first `key_size` words say which state it is
Known = TypeVar("Known")


class ValueMemory(Generic[Known]):
    """What is known exactly within one episode. It holds no more than its plans have steps."""

    def __init__(self, key_size: int) -> None:
        self.key_size = key_size
        self.visited: dict[bytes, State] = {}
        self._known: dict[bytes, Known] = {}

    def key(self, state: State) -> bytes:
        """Return what identifies `state`."""
        return state.tobytes()[: 4 * self.key_size]

    def visit(self, state: State) -> bool:
        """Note that the agent is in `state`, and return whether it has been there before."""
        key = self.key(state)
        before = key in self.visited
        self.visited[key] = state
        return before

    def remember(self, state: State, known: Known) -> None:
        """Keep what has been worked out for `state`."""
        self._known[self.key(state)] = known

    def recall(self, state: State) -> Known | None:
        """Return what `remember` was given for `state`."""
        return self._known.get(self.key(state))

    def forget(self, key_size: int) -> None:
        """Drop the values, because the rules have changed, and perhaps what a state consists of."""
        self._known.clear()
        if key_size != self.key_size:
            self.key_size, self.visited = key_size, {}
