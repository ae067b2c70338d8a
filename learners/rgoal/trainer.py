"""Drives the episode loop: it holds the values, and answers whatever the loop stops for."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learners.rgoal import episodes as loop
from learners.rgoal.results import Training
from learners.rgoal.settings import METHODS, Settings
from learners.rgoal.table import START_RULE, Records, RuleTable, with_room
from learners.rgoal.updates import STEP, VALUE

DRAWS_AT_A_TIME = 8192


class RuleSource(ABC):
    """Whatever fills a rule table: routines on a tabular world, a program or a problem space."""

    table: RuleTable

    @abstractmethod
    def goal_number(self, goal: Any) -> int:
        """Return the number of a goal."""

    @abstractmethod
    def begin(self, start: Any, most: int, random: np.random.Generator) -> NDArray[np.int64]:
        """Return the first states of the next episodes: at least one, at most `most`."""

    def match(self, state: int, goal: int) -> None:
        """Enter a new situation. A source that fills its table at the start is never asked."""
        raise NotImplementedError

    def perform(self, state: int, action: int) -> tuple[int, float]:
        """Perform an external primitive, if there are any; return the next state and the reward."""
        raise NotImplementedError


class Trainer:
    """The values of a source's rules, and the episodes that change them."""

    def __init__(self, rules: RuleSource, settings: Settings | None = None, seed: int = 0) -> None:
        self.rules = rules
        self.settings = settings or Settings()
        self.values: Records = np.zeros(rules.table.rule_count, VALUE)
        self._random = np.random.default_rng(seed)
        self._draws = self._random.random(DRAWS_AT_A_TIME)
        self._position: Records = np.zeros(1, loop.POSITION)
        self._history: Records = np.zeros(1, STEP)
        self._history["rule"] = START_RULE

    def train(self, goal: Any, episodes: int, start: Any = None, tolerance: float = 0) -> Training:
        """Learn from episodes that aim at `goal`. With no `start`, the rules supply one.

        Stop early once an episode reaches the goal with every error below `tolerance`.
        """
        return Training(self._run(goal, episodes, start, self.settings, tolerance))

    def last_steps(self, count: int) -> Records:
        """Return the records of the latest episode, which had `count` steps."""
        return self._history[1 : count + 1]

    def _run(
        self, goal: Any, count: int, start: Any, settings: Settings, tolerance: float = 0
    ) -> Records:
        if count < 0:
            raise ValueError(f"episodes must be at least 0, not {count}")
        fields = vars(settings) | {"method": METHODS.index(settings.method), "tolerance": tolerance}
        packed = np.zeros(1, loop.SETTINGS)
        for name, value in fields.items():
            packed[name] = value
        self._history = with_room(self._history, settings.timeout + 2)
        episodes = np.zeros(count, loop.EPISODE)
        episodes["goal"] = self.rules.goal_number(goal)
        done, end = 0, loop.FINISHED
        while done < count and end != loop.CONVERGED:
            starts = self.rules.begin(start, count - done, self._random)
            batch = episodes[done : done + len(starts)]
            batch["start"] = starts
            end = self._finish(batch, packed)
            done += int(self._position["episode"][0])
        return episodes[:done]

    def _finish(self, episodes: Records, settings: Records) -> int:
        """Run the loop over `episodes`, giving it whatever it stops for. Return how it ended."""
        table, history, position = self.rules.table, self._history, self._position
        current, steps_taken = position["episode"], episodes["steps"]
        states, goals = history["state"], history["goal"]
        current[0] = 0
        while True:
            self.values = with_room(self.values, table.rule_count)
            arrays = table.situations, table.choices, table.effects, self.values, history
            need = loop.run(*arrays, episodes, self._draws, position, settings)
            if need in (loop.FINISHED, loop.CONVERGED):
                return need
            if need == loop.PAUSED:
                continue
            last = steps_taken[current[0]]
            if need == loop.NEEDS_DRAWS:
                self._random.random(out=self._draws)
                position["draw"] = 0
            elif need == loop.NEEDS_RULES:
                self.rules.match(int(states[last + 1]), int(goals[last + 1]))
            else:
                action = int(history["argument"][last])
                effect = self.rules.perform(int(states[last]), action)
                states[last + 1], history["reward"][last] = effect
