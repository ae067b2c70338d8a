"""A frontier that spreads a search's effort over kinds of state, by a world's measures of progress.

This is the feature-space search of Shoham and Schaeffer's FESS (2020). States with equal measures
form a cell, and the cells take turns. So a way that has run into a dead end, however much the
rules like it, takes no more than its cell's share. We add that every other turn goes to a leading
cell, since with hundreds of cells the one that is nearly through would wait too long.
"""

from __future__ import annotations

import heapq
import math
from collections import defaultdict, deque
from collections.abc import Callable
from operator import gt

import numpy as np

from learners import graph
from learners.graph import WAITING, Array
from learners.kernels import njit
from learners.space import Expansion, Nodes, ProblemSpace, States, grown

Measures = tuple[float, ...]
_CELL_BYTES = 800  # beside its heap


class Cell:
    """The open states that were reached from this cell, as a heap like a problem space's own."""

    def __init__(self, measures: Measures) -> None:
        self.measures, self.queued, self.ranked = measures, False, False
        self.heap, self.sizes = np.empty(4, np.int64), np.zeros(WAITING + 1, np.int64)
        self.led = 0  # states that it has given as a leader

    @property
    def rank(self) -> tuple[float, Measures]:
        """The least leads. One more of any measure earns twice the states."""
        return math.log2(1 + self.led) - sum(self.measures), self.measures


class Spread:
    """Takes the cheapest open state of each cell in turn.

    A state opens a cell only if it is better, by some measure, than the one that it came from. So
    a step back, which may be needed, competes with the other ways on from there. States are
    measured when they are expanded or, if `eager`, as soon as they are met.
    """

    def __init__(
        self, space: ProblemSpace, progress: Callable[[States], Array], eager: bool
    ) -> None:
        self.space, self.progress, self.eager = space, progress, eager
        self.nbytes = 0
        self._cells: dict[Measures, Cell] = {}
        self._turns: deque[Cell] = deque()  # those that have states waiting
        self._leaders: list[tuple[float, Measures]] = []  # a heap of the same cells' ranks
        self._homes = np.full(1, None, object)  # for each node, the cell that it came from
        self._leading = False
        self.best, self.best_at = 0, 0  # the node with the greatest sum, and when it was met
        self._most = -math.inf

    def take(self, most: int) -> Nodes:
        """Give up to `most` open states."""
        nodes, homes = self.space.nodes, dict[int, Cell]()
        each = 1 + most // (4 * len(self._turns) + 1)
        while self._turns and len(homes) < most:
            self._leading = bool(self._leaders) and not self._leading
            if self._leading:
                cell = self._cells[heapq.heappop(self._leaders)[1]]
                cell.ranked, cell.led = False, cell.led + each
            else:
                cell = self._turns.popleft()
                cell.queued = False
            taken = graph.cheapest(nodes, cell.heap, cell.sizes, min(each, most - len(homes)))
            for node in taken.tolist():
                homes.setdefault(node, cell)
            if cell.sizes[WAITING]:
                self._enlist(cell, self._turns.append)
        self._homes[[*homes]] = [*homes.values()]
        return np.array([*homes], np.int64)

    def admit(self, parents: Nodes, expansion: Expansion, options: Array, targets: Nodes) -> None:
        """Let `targets` wait in their parents' cells."""
        cells = [*map(self._cell, self._measure(parents).tolist(), self._homes[parents])]
        self._move_in(parents, cells, np.diff(expansion.starts))
        edges, nodes = options.searchsorted(expansion.starts).tolist(), targets.tolist()
        measured = self._measure(targets).tolist() if self.eager and nodes else []
        waiting = defaultdict[Cell, list[int]](list)
        for cell, first, last in zip(cells, edges, edges[1:], strict=False):
            if not measured:
                waiting[cell] += nodes[first:last]
            for i in range(first, last if measured else first):
                waiting[self._cell(measured[i], cell)].append(nodes[i])
        for cell, mine in waiting.items():
            self._offer(cell, np.array(mine, np.int64))

    def _move_in(self, parents: Nodes, cells: list[Cell], counts: Array) -> None:
        """Give every successor a home, in case another frontier takes it."""
        space = self.space
        if len(self._homes) < len(space.nodes):
            more = np.full(len(space.nodes) * 5 // 4 - len(self._homes), None, object)
            self._homes, self.nbytes = np.append(self._homes, more), self.nbytes + more.nbytes
        targets = space.edges["target"][space.edges_from(parents)]
        self._homes[targets[targets >= 0]] = np.array(cells).repeat(counts)[targets >= 0]

    def _measure(self, nodes: Nodes) -> Array:
        measured = self.progress(self.space.states.take(nodes, axis=0))
        if (sums := measured.sum(axis=1)).max() > self._most:
            self._most, self.best = sums.max(), int(nodes[sums.argmax()])
            self.best_at = self.space.expanded
        return measured

    def _cell(self, measured: list[float], home: Cell | None) -> Cell:
        if home is not None and not any(map(gt, measured, home.measures)):
            return home
        if (measures := tuple(measured)) not in self._cells:
            self._cells[measures], self.nbytes = Cell(measures), self.nbytes + _CELL_BYTES
        return self._cells[measures]

    def _enlist(self, cell: Cell, queue: Callable[[Cell], None]) -> None:
        if not cell.queued:
            queue(cell)
        if not cell.ranked:
            heapq.heappush(self._leaders, cell.rank)
        cell.queued = cell.ranked = True

    def _offer(self, cell: Cell, waiting: Nodes) -> None:
        self._enlist(cell, self._turns.appendleft)  # so that a run of progress is not held up
        before, cell.heap = cell.heap, grown(cell.heap, cell.sizes[WAITING] + len(waiting))
        self.nbytes += cell.heap.nbytes - before.nbytes
        _push_all(self.space.nodes, waiting, cell.heap, cell.sizes)


@njit(cache=True)
def _push_all(nodes: Array, waiting: Array, heap: Array, sizes: Array) -> None:
    for node in waiting:
        graph.push(heap, sizes[WAITING], np.int64(nodes[node]["cost"]) << 32 | node)
        sizes[WAITING] += 1
