"""A sampled world with the agent's rules laid over it: what trials explore."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from cogarch.rules.judge import Judge
from cogarch.rules.precedence import Array
from cogarch.world import Rows, States
from cogarch.world.batched import checked_offer
from cogarch.world.sampled import Sampled
from learners.graph import CANDIDATE, CHOSEN
from learners.sampling import Transition

# The world's state, and the number of the o-supported structure that written rules keep.
Situation: TypeAlias = tuple[Any, int]

MOST_KEPT = 20_000  # states whose choices are remembered


class Choices(NamedTuple):
    """The options that written rules leave in a state, by their `numbers` among all `offered`."""

    numbers: Sequence[int]
    actions: Sequence[Any]
    rows: Rows
    memories: Sequence[int]
    offered: Rows


class RuledSimulation:
    """Its options are those that survive the written preferences, as in a real decision."""

    def __init__(self, sampled: Sampled, judge: Judge) -> None:
        self.sampled, self.world, self.judge = sampled, sampled.world, judge
        self._choices: dict[Hashable, Choices] = {}
        self._advice: dict[Hashable, int | None] = {}

    def forget_advice(self) -> None:
        """Ask the learned rules again, because they have changed."""
        self._advice = {}

    def situation(self, here: States) -> Situation:
        """Return a real state, which is given as a problem space has it."""
        judge = self.judge
        return self.sampled.snapshot(judge.outer(here)), here.item(0) if judge.remembers else 0

    def start(self) -> Situation:
        return self._reached(self.world.begin()), 0

    def key(self, state: Situation) -> Hashable:
        key = self.world.key(state[0]), state[1]
        try:
            hash(key)
        except TypeError:
            raise self.sampled.unhashable(state[0]) from None
        return key

    def rows(self, state: Situation) -> Rows:
        return self.choices(state).rows

    def step(self, state: Situation, option: int) -> Transition:
        choices = self.choices(state)
        after, reward, ended, cut_off = self.sampled.sample(state[0], choices.actions[option])
        return Transition((self._reached(after), choices.memories[option]), reward, ended, cut_off)

    def choices(self, state: Situation) -> Choices:
        """Return what may be done in `state`."""
        if not self.world.reversible:  # such a world need not say which states are the same
            return self._choices_in(state)
        key = self.key(state)
        choices = self._choices.get(key)
        if choices is None:
            if len(self._choices) >= MOST_KEPT:
                self._choices, self._advice = {}, {}
            choices = self._choices[key] = self._choices_in(state)
        return choices

    def advice(self, state: Situation) -> int | None:
        """Return the one of its choices that the rules favour in `state`; None if they tie."""
        if not self.world.reversible:
            return self._advice_in(state)
        key = self.key(state)
        if key not in self._advice:
            advice = self._advice_in(state)
            self._advice[key] = advice
        return self._advice[key]

    def _reached(self, state: Any) -> Any:
        if not self.world.reversible:  # there, every step is real
            self.world.state = state
        return state

    def _advice_in(self, state: Situation) -> int | None:
        choices = self.choices(state)
        ranks = self._rank(state, choices.offered, advised=True)[0].tolist()
        return choices.numbers.index(ranks.index(CHOSEN)) if CHOSEN in ranks else None

    def _choices_in(self, state: Situation) -> Choices:
        world, seen = self.world, state[0]
        offer = {} if world.solved(seen) or world.lost(seen) else world.options(seen)
        checked_offer(offer, f"{type(world).__name__}.options")
        actions, rows = list(offer), self.sampled.encode([(offer, action) for action in offer])
        if not (self.judge.steers and actions):
            return Choices(range(len(actions)), actions, rows, [0] * len(actions), rows)
        ranks, _, memories = self._rank(state, rows, advised=False)
        left = np.flatnonzero(ranks >= CANDIDATE).tolist()
        return Choices(left, [actions[i] for i in left], rows[left], memories[left].tolist(), rows)

    def _rank(self, state: Situation, rows: Rows, advised: bool) -> tuple[Array, Array, Array]:
        memory, starts = np.array([[state[1]]], np.uint32), np.array([0, len(rows)], np.int32)
        return self.judge.rank(memory, starts, self.sampled.percepts.widen(rows), advised)
