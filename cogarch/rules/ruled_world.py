"""A world with the agent's rules laid over it: what a problem space explores."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from cogarch.rules.judge import Judge
from cogarch.rules.precedence import Array
from cogarch.world import BatchWorld, Options, States
from learners.graph import TIED
from learners.space import Expansion


class RuledWorld:
    """If `items` is given, the first state may take only those options: they are the impasse's."""

    def __init__(self, world: BatchWorld, judge: Judge, items: Sequence[int] | None = None) -> None:
        self.world, self.judge, self._items = world, judge, items
        self.key_size = world.key_size + judge.remembers
        self._steered = judge.steers

    def expand(self, states: States, advised: bool) -> Expansion:
        outer = self.judge.outer(states)
        options = self.world.options(outer)
        successors, kinds = self.world.successors(outer, options)[:2]
        ranks, costs, memories = self._rank(states, outer, options, advised)
        if outer is not states:
            successors = np.column_stack([memories, successors])
        return Expansion(options.starts, successors, kinds, ranks, costs)

    def favourites(self, state: States) -> list[int]:
        """Return the options that the rules put first in `state`."""
        outer = self.judge.outer(state)
        ranks = self._rank(state, outer, self.world.options(outer), True)[0].tolist()
        return [option for option, rank in enumerate(ranks) if rank >= TIED]

    def _rank(
        self, states: States, outer: States, options: Options, advised: bool
    ) -> tuple[Array, Array, Array]:
        if self._steered or (advised and self.judge.rulebook.learned):
            rows = self.world.perceive(outer, options)
        else:  # no rule would look at them
            rows = np.empty((len(options.actions), 0))
        items, self._items = self._items, None
        return self.judge.rank(states, options.starts, rows, advised, items)
