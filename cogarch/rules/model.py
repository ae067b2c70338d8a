"""A world with the agent's rules laid over it: what a problem space explores."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from cogarch.rules.precedence import Array, stand
from cogarch.rules.rulebook import Rulebook
from cogarch.rules.scratch import Scratch
from cogarch.world import BatchWorld, Options, Rows, States
from learners.space import Expansion
from memories.option_matcher import FLAGS
from memories.productions import REJECT

_UNSEEN: Rows = np.empty((0, 0))  # in place of percepts that the world has not yet been asked for


class RuledWorld:
    """Written rules cut and order the options, and learned ones order what is left.

    If written rules keep o-supported structure, a state's first word stands for it. If `items` is
    given, the first state expanded may take only those options: they are the impasse's.
    """

    def __init__(
        self,
        world: BatchWorld,
        rulebook: Rulebook,
        scratch: Scratch | None,
        involved: set[str],
        items: Sequence[int] | None = None,
    ) -> None:
        self.world, self.rulebook, self.scratch = world, rulebook, scratch
        self.offset = int(rulebook.routes().remembers)
        self.key_size = world.key_size + self.offset
        self.involved = involved  # gets the written rules that give a preference
        self._items = items
        self.steered = bool(scratch or rulebook.routes().written)

    def outer(self, states: States) -> States:
        """Return the world's part of `states`."""
        return np.ascontiguousarray(states[:, 1:]) if self.offset else states

    def expand(self, states: States, advised: bool) -> Expansion:
        outer = self.outer(states)
        options = self.world.options(outer)
        successors, kinds = self.world.successors(outer, options)[:2]
        standings, costs, memories = self.judge(states, options, advised)
        if self.offset:
            successors = np.column_stack([memories, successors])
        return Expansion(options.starts, successors, kinds, standings, costs)

    def judge(
        self, states: States, options: Options, advised: bool, rows: Rows = _UNSEEN
    ) -> tuple[Array, Array, Array]:
        """Return each option's standing and cost, and the o-supported structure after it."""
        rulebook, count = self.rulebook, len(options.actions)
        advised = advised and bool(rulebook.learned)
        order = sums = np.zeros(count)
        written = advice = memories = np.zeros(count, np.uint8)
        if rows is _UNSEEN and (advised or self.steered):
            rows = self.world.perceive(self.outer(states), options)  # first: it may add percepts
        if advised:
            sums, advice = rulebook.advisers().matcher.tally(rows)
        if self.steered and (matcher := rulebook.routes().written):
            order, written = matcher.judge(rows, self.involved)
        if self.scratch:
            said = self.scratch.consult(states, options, rows, self.involved)
            written, order = written | said.written, order + said.order
            advice, sums, memories = advice | said.advice, sums + said.sums, said.memories
        if self._items is not None:
            written, self._items = _only(written, self._items), None
        return *stand(options.starts, written, order, advice, sums), memories


def _only(written: Array, items: Sequence[int]) -> Array:
    narrowed = np.full_like(written, FLAGS[REJECT])
    narrowed[list(items)] = 0
    return narrowed
