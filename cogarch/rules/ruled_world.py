"""A world with the agent's rules laid over it: what a problem space explores."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np

from cogarch.rules.judge import Judge
from cogarch.rules.precedence import Array
from cogarch.rules.values import ValueRules
from cogarch.world import BatchWorld, Options, Rows, States, Steps
from learners.graph import TIED
from learners.space import Expansion


class RuledWorld:
    """If `items` is given, the first state may take only those options: they are the impasse's.

    `steps` stands in for the world's own options, and `values` estimate their successors.
    """

    def __init__(
        self,
        world: BatchWorld,
        judge: Judge,
        items: Sequence[int] | None = None,
        steps: Steps | None = None,
        values: ValueRules | None = None,
    ) -> None:
        self.world, self.judge, self._items = world, judge, items
        self.steps, self.values = steps or world, values
        self.key_size = world.key_size + judge.remembers
        self._steered = judge.steers

    def expand(self, states: States, advised: bool) -> Expansion:
        outer = self.judge.outer(states)
        options = self.steps.options(outer)
        successors, kinds = self.steps.successors(outer, options)[:2]
        rows = self._perceive(outer, options, advised)
        ranks, costs, memories = self._rank(states, options, rows, advised)
        estimate = None
        if self.values:
            estimate = partial(self.values.after, self.world, options.starts, rows, successors)
        if outer is not states:
            successors = np.column_stack([memories, successors])
        return Expansion(options.starts, successors, kinds, ranks, costs, estimate)

    def favourites(self, state: States) -> list[int]:
        """Return the options that the rules put first in `state`."""
        outer = self.judge.outer(state)
        options = self.steps.options(outer)
        ranks = self._rank(state, options, self._perceive(outer, options, True), True)[0].tolist()
        return [option for option, rank in enumerate(ranks) if rank >= TIED]

    def _perceive(self, outer: States, options: Options, advised: bool) -> Rows:
        if self._steered or self.values or (advised and self.judge.rulebook.learned):
            return self.steps.perceive(outer, options)
        return np.empty((len(options.actions), 0))  # no rule would look at them

    def _rank(
        self, states: States, options: Options, rows: Rows, advised: bool
    ) -> tuple[Array, Array, Array]:
        items, self._items = self._items, None
        return self.judge.rank(states, options.starts, rows, advised, items)
