"""The frontiers that take turns with the advice, once a search has become long."""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol

import numpy as np

from learners.graph import CANDIDATE, OPEN, Array
from learners.nearest import Nearest
from learners.space import Expansion, Nodes, ProblemSpace, States
from learners.spreading import Spread

PATIENCE = 100  # states, for which the advice has the search to itself
HOPELESS = 7.0  # an option that costs so much, in log odds, is left to the advice's own frontier
TRIAL = 20_000  # states after which the values are given up, times the odds that they are trusted
ADVICE_SHARE = 1 / 8  # of the turns, against those of the measures of progress


class Frontier(Protocol):
    """Some of a problem space's open states, in an order of its own."""

    @property
    def nbytes(self) -> int:
        """The memory that it holds."""

    def admit(self, parents: Nodes, expansion: Expansion, options: Array, targets: Nodes) -> None:
        """Take in the `targets` of these `options` of an expansion."""

    def take(self, most: int) -> Nodes:
        """Give up to `most` open states."""


class Guide:
    """Shares a space's expansions among the advice, the values, and the measures of progress.

    The advice's frontier holds every open state, so the search stays complete. `trust` is the
    values' share. The measures are `eager` if no advice points toward progress.
    """

    def __init__(
        self,
        space: ProblemSpace,
        trust: float = 0.0,
        progress: Callable[[States], Array] | None = None,
        eager: bool = False,
    ) -> None:
        self.space = space
        self.nearest = Nearest(space) if trust else None
        self._shares: dict[Frontier | None, float] = {None: 1 - trust}
        if self.nearest is not None:
            self._shares[self.nearest] = trust
        self.spread = progress and Spread(space, progress, eager)
        if self.spread is not None:
            self._shares[None] *= ADVICE_SHARE
            self._shares[self.spread] = (1 - trust) * (1 - ADVICE_SHARE)
        self._values_until = TRIAL * trust / (1 - trust)
        self._used = dict.fromkeys(self._shares, 0.0)
        self._backlog: list[tuple[Nodes, Expansion, int]] = []

    @property
    def nbytes(self) -> int:
        """The memory that its frontiers hold."""
        return sum(frontier.nbytes for frontier in self._shares if frontier)

    def admit(self, parents: Nodes, expansion: Expansion) -> None:
        """Note the latest expansion. Most searches are short, so the work is put off at first."""
        space = self.space
        self._backlog.append((parents, expansion, len(space.edges) - len(expansion.kinds)))
        while self._backlog and space.expanded >= PATIENCE:
            parents, expansion, first = self._backlog.pop(0)
            options = np.flatnonzero((expansion.costs < HOPELESS) & (expansion.ranks >= CANDIDATE))
            targets = space.edges["target"][first + options].astype(np.int64)
            waiting = space.nodes["kind"][targets] == OPEN
            for frontier in filter(None, self._used):
                frontier.admit(parents, expansion, options[waiting], targets[waiting])

    def take(self, most: int) -> Nodes | None:
        """Return open states from the frontier whose turn it is, or None for the advice's."""
        if self.space.expanded < PATIENCE:
            return None
        if self.nearest and self.space.expanded > self._values_until:
            self._used.pop(self.nearest, None)
        while True:
            frontier = min(self._used, key=self._used.__getitem__)
            nodes = frontier.take(most) if frontier else None
            taken = most if nodes is None else len(nodes) or most
            self._used[frontier] += taken / self._shares[frontier]
            if nodes is None or len(nodes):
                return nodes

    def credit(self, way: Nodes) -> float | None:
        """Return the share of `way` that the values led to, of what was expanded by turns."""
        if self.nearest is None or self.space.expanded < 2 * PATIENCE:
            return None
        late = way[self.space.nodes["first"][way] >= self.nearest.first_edge]
        return float(np.isin(late, self.nearest.taken).mean()) if len(late) else None
