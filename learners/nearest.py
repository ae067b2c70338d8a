"""A frontier in the order of learned values: the state that seems nearest the goal comes first."""

from __future__ import annotations

from array import array

import numpy as np

from learners import graph
from learners.graph import OPEN, WAITING, Array
from learners.kernels import njit
from learners.space import Expansion, Nodes, ProblemSpace, grown

UNIT = 1000  # estimates are told apart to a thousandth of a step
BOLDNESS = 0.2  # of what a step changes the estimate by, which is taken off for each step made
NARROW = 2_000  # states taken, for each more in a batch: a greedy search gains little from breadth


class Nearest:
    """Greedy best-first order. A state keeps the first estimate that it was given.

    A deeper state is put a little ahead, so that the search leaves a hollow of the estimates
    instead of filling it. That finds ways much sooner, but longer ones.
    """

    def __init__(self, space: ProblemSpace) -> None:
        self.space = space
        self.taken = array("q")
        self.first_edge = graph.FAR  # of the states that were expanded once it had a turn
        self._heap, self._sizes = np.empty(64, np.int64), np.zeros(WAITING + 1, np.int64)
        self._estimates = np.zeros((1, 2))  # and the bonus for depth
        self._known = 1

    @property
    def nbytes(self) -> int:
        """The memory that it holds."""
        return self._heap.nbytes + self._estimates.nbytes + 8 * len(self.taken)

    def admit(self, parents: Nodes, expansion: Expansion, options: Array, targets: Nodes) -> None:
        """Estimate the successors, and let `targets` wait."""
        space = self.space
        if not len(expansion.kinds) or expansion.estimate is None:
            return
        self._estimates = grown(self._estimates, len(space.nodes))
        self._estimates[self._known : len(space.nodes)], self._known = np.nan, len(space.nodes)
        self._heap = grown(self._heap, self._sizes[WAITING] + len(targets))
        after = expansion.estimate(self._estimates[parents, 0])
        first = space.nodes["first"][parents[0]]
        every = space.edges["target"][first : first + len(after)]
        _estimate(self._estimates, parents, expansion.starts, every, after)
        _admit(self._estimates, self._heap, self._sizes, targets)

    def take(self, most: int) -> Nodes:
        """Give up to `most` open states."""
        self.first_edge = min(self.first_edge, len(self.space.edges))
        most = min(most, 1 + len(self.taken) // NARROW)
        nodes: Nodes = _take(self.space.nodes, self._heap, self._sizes, most)
        self.taken.extend(nodes.tolist())
        return nodes


@njit(cache=True)
def _estimate(
    estimates: Array, parents: Array, starts: Array, targets: Array, after: Array
) -> None:
    for i in range(len(parents)):
        before, bonus = estimates[parents[i]]
        for option in range(starts[i], starts[i + 1]):
            bonus += BOLDNESS * abs(after[option] - before) / (starts[i + 1] - starts[i])
        for option in range(starts[i], starts[i + 1]):
            if targets[option] >= 0 and np.isnan(estimates[targets[option], 0]):
                estimates[targets[option], 0], estimates[targets[option], 1] = after[option], bonus


@njit(cache=True)
def _admit(estimates: Array, heap: Array, sizes: Array, targets: Array) -> None:
    for node in targets:
        rank = min(max((estimates[node, 0] - estimates[node, 1]) * UNIT, -graph.FAR), graph.FAR)
        graph.push(heap, sizes[WAITING], np.int64(rank) << 32 | node)
        sizes[WAITING] += 1


@njit(cache=True)
def _take(nodes: Array, heap: Array, sizes: Array, most: int) -> Array:
    taken, count = np.empty(most, np.int64), 0
    while count < most and sizes[WAITING]:
        node = graph.pop(heap, sizes) & 0xFFFFFFFF
        if nodes[node]["kind"] == OPEN and not (count and taken[count - 1] == node):
            taken[count], count = node, count + 1
    return taken[:count]
