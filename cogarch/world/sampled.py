"""A world whose steps are samples, as the decision cycle sees it."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from cogarch.world import GOAL, LOST, OPEN, Percepts, World, WorldError
from cogarch.world.batched import Batched
from cogarch.world.checks import check_definition
from learners.sampling import Task, Transition
from learners.space import Rewards


def is_sampled(world: World) -> bool:
    """Return whether `world` needs values from samples, rather than a search for its goal."""
    return world.chance or world.rewarded or not world.reversible


class Sampled(Batched):
    """A state's row is the number of its step, since to come back to a state is no circle here."""

    def __init__(self, world: World, percepts: Percepts, rewards: Rewards) -> None:
        super().__init__(world, percepts)
        self._earned = 0.0  # by the last real step
        self._goal_reward = None if world.rewarded else rewards.goal
        discount = rewards.discount if world.discount is None else world.discount
        if not 0 <= discount < 1:
            raise WorldError(f"{self._name}.discount is {discount}: it must be from 0 to below 1")
        self.task = Task(discount, world.chance, world.horizon or Task().horizon)

    def reset(self) -> None:
        self._snapshots, self._offers, self._options_of_key = [], {}, {}
        start = self.world.begin()
        check_definition(self.world)
        self._enter(start)

    def act(self, action: int) -> None:
        outcome = self.sample(self._snapshots[-1], self._actions[action])
        self._enter(outcome.state)
        self._earned = outcome.reward

    @property
    def reward(self) -> float:
        return self._earned

    def ending(self, steps: int) -> str | None:
        if self.kind != OPEN or not self._offer(self.state.item(1)):
            return "the world ended the episode"
        return super().ending(steps)

    def sample(self, state: Any, action: Any) -> Transition:
        """Take `action` in `state`, once."""
        world = self.world
        after = world.successor(state, action)
        solved = world.solved(after)
        if self._goal_reward is not None:
            reward = self._goal_reward if solved else 0.0
        else:
            reward = self._number(world.reward(state, action, after))
        return Transition(after, reward, solved or world.lost(after), world.cut_off(after))

    def _number(self, reward: Any) -> float:
        if not hasattr(reward, "__float__") or not math.isfinite(reward):
            raise WorldError(f"{self._name} gave the reward {reward!r:.80}, not a finite number")
        return float(reward)

    def _enter(self, state: Any) -> None:
        world = self.world
        self.kind = GOAL if world.solved(state) else LOST if world.lost(state) else OPEN
        self.state, world.state = np.full((1, 2), len(self._snapshots), np.uint32), state
        self._snapshots.append(state)
