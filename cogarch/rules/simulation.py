"""A sampled world with the agent's rules laid over it: what trials explore."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from cogarch.rules.judge import Judge
from cogarch.rules.precedence import Array
from cogarch.world import Rows, States
from cogarch.world.checks import checked_offer, unequal_options, unhashable
from cogarch.world.sampled import Sampled
from learners.graph import CANDIDATE, CHOSEN, TIED
from learners.sampling import Transition

# The world's state, and the number of the o-supported structure that written rules keep.
Situation: TypeAlias = tuple[Any, int]

MOST_KEPT = 20_000  # states whose choices are remembered


class OpenOptions(NamedTuple):
    """The options that written rules leave in a state, by their `numbers` among all `offered`."""

    numbers: Sequence[int]
    actions: Sequence[Any]
    rows: Rows
    memories: Sequence[int]
    offered: Rows


class Favourites(NamedTuple):
    """The equal tops among a state's choices, and whether any rule has put them there."""

    among: list[int]
    advised: bool


class RuledSimulation:
    """Its options are those that survive the written preferences, as in a real decision."""

    def __init__(self, sampled: Sampled, judge: Judge) -> None:
        self.sampled, self.world, self.judge = sampled, sampled.world, judge
        self._choices: dict[Hashable, OpenOptions] = {}
        self._advice: dict[Hashable, Favourites] = {}
        self._real: object = self  # the latest real state

    def forget_advice(self) -> None:
        """Ask the learned rules again, because they have changed."""
        self._advice = {}

    def situation(self, here: States) -> Situation:
        """Return a real state, which is given as a problem space has it."""
        judge = self.judge
        state = self.sampled.snapshot(judge.outer(here)), here.item(0) if judge.remembers else 0
        if self.world.reversible and state[0] is not self._real:
            # Its percepts may depend on more than its key, so it is asked for its own.
            self._real, key = state[0], self.key(state)
            known, self._choices[key] = self._choices.get(key), self._choices_in(state)
            if (
                known is not None
                and known.actions != self._choices[key].actions
                and not judge.steers
            ):
                raise unequal_options(self.world, state[0])
            self._advice.pop(key, None)
        return state

    def start(self) -> Situation:
        return self._reached(self.world.begin()), 0

    def key(self, state: Situation) -> Hashable:
        key = self.world.key(state[0]), state[1]
        try:
            hash(key)
        except TypeError:
            raise unhashable(self.world, "state" if key[0] is state[0] else "key", key[0]) from None
        return key

    def rows(self, state: Situation) -> Rows:
        return self.choices(state).rows

    def step(self, state: Situation, option: int) -> Transition:
        choices = self.choices(state)
        after, reward, ended, cut_off = self.sampled.sample(state[0], choices.actions[option])
        return Transition((self._reached(after), choices.memories[option]), reward, ended, cut_off)

    def choices(self, state: Situation) -> OpenOptions:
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

    def favourites(self, state: Situation) -> Favourites:
        """Return those of its choices that the rules put first in `state`."""
        if not self.world.reversible:
            return self._favourites_in(state)
        key = self.key(state)
        if key not in self._advice:
            favourites = self._favourites_in(state)  # first, as it may empty the cache
            self._advice[key] = favourites
        return self._advice[key]

    def draw(self, state: Situation, random: np.random.Generator) -> int:
        """Return the rules' choice in `state`, by lot among equals."""
        among = self.favourites(state).among
        return among[int(random.integers(len(among))) if len(among) > 1 else 0]

    def advice(self, state: Situation, random: np.random.Generator) -> int | None:
        """Return what `draw` does; or None if the rules have nothing to say."""
        return self.draw(state, random) if self.favourites(state).advised else None

    def _reached(self, state: Any) -> Any:
        if not self.world.reversible:  # there, every step is real
            self.world.state = state
        return state

    def _favourites_in(self, state: Situation) -> Favourites:
        choices = self.choices(state)
        ranks = self._rank(state, choices.offered, advised=True)[0].tolist()
        among = [place for place, option in enumerate(choices.numbers) if ranks[option] >= TIED]
        return Favourites(among, CHOSEN in ranks)

    def _choices_in(self, state: Situation) -> OpenOptions:
        world, seen = self.world, state[0]
        offer = {} if world.solved(seen) or world.lost(seen) else world.options(seen)
        checked_offer(offer, f"{type(world).__name__}.options")
        actions = self.sampled.in_order(offer)
        rows = self.sampled.encode([(offer, action) for action in actions])
        left, memories = np.arange(len(rows)), np.zeros(len(rows), np.uint8)
        if self.judge.steers and actions:
            ranks, _, memories = self._rank(state, rows, advised=False)
            left = left[ranks >= CANDIDATE]
        elif world.reversible:
            return OpenOptions(range(len(actions)), actions, rows, [0] * len(actions), rows)
        if not world.reversible and rows.size:  # such states are known by their rows alone
            left = left[np.lexsort(rows[left].T[::-1])]
        numbers = left.tolist()
        return OpenOptions(
            numbers, [actions[i] for i in numbers], rows[left], memories[left].tolist(), rows
        )

    def _rank(self, state: Situation, rows: Rows, advised: bool) -> tuple[Array, Array, Array]:
        memory, starts = np.array([[state[1]]], np.uint32), np.array([0, len(rows)], np.int32)
        return self.judge.rank(memory, starts, self.sampled.percepts.widen(rows), advised)
