"""How far the searches of one problem got before they were given up."""

from __future__ import annotations

from collections import deque

import numpy as np

from cogarch.world import OPEN, States
from learners.graph import FAR
from learners.guide import Guide
from learners.space import ProblemSpace

KEPT = 6  # ways


class FarthestWays:
    """A search that begins afresh goes along these first, so a hard opening is found only once."""

    def __init__(self) -> None:
        self._ways: deque[States] = deque(maxlen=KEPT)

    def note(self, space: ProblemSpace) -> None:
        """Keep the way to the state with the most progress, if `space` measures that."""
        spread = space.guide.spread if isinstance(space.guide, Guide) else None
        if spread and (way := space.way_to(np.array([spread.best]))) is not None:
            self._ways.append(way)

    def retrace(self, space: ProblemSpace) -> None:
        """Expand the states on each way, for as far as the options of `space` lead along it."""
        for depth in range(max(map(len, self._ways), default=0)):
            states = np.array([way[depth] for way in self._ways if depth < len(way)])
            nodes = np.setdiff1d(space.find(states), [-1])
            met = space.nodes[nodes]
            nodes = nodes[(met["kind"] == OPEN) & (met["cost"] < FAR)][: space.allowance]
            if len(nodes):
                space.expand(nodes)
