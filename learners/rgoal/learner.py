"""RGoal: reinforcement learning with recursive subgoals (Ichisugi et al.)."""

from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from learners.rgoal import episodes as loop
from learners.rgoal.results import Episode, Outcome, Step, StepKind, Training
from learners.rgoal.settings import METHODS, Settings
from learners.rgoal.table import START_RULE, Records, RuleTable, with_room
from learners.rgoal.updates import STEP, VALUE

DRAWS_AT_A_TIME = 8192
KINDS: tuple[StepKind, ...] = ("primitive", "primitive", "call", "return", "exit")


class Rules(Protocol):
    """What RGoal learns over: a `Hierarchy` on a tabular world, or a rule `Program`."""

    table: RuleTable

    def goal_number(self, goal: Any) -> int:
        """Return the number of a goal."""

    def rule_number(self, rule: Any) -> int:
        """Return the number of a rule."""

    def begin(self, start: Any, most: int, random: np.random.Generator) -> NDArray[np.int64]:
        """Return the first states of the next episodes: at least one, at most `most`."""

    def match(self, state: int, goal: int) -> None:
        """Enter a new situation in the table."""

    def perform(self, state: int, action: int) -> tuple[int, float]:
        """Perform an external primitive; return the next state and the reward."""

    def describe(self, step: Any) -> tuple[Any, Any, Any, str]:
        """Return the state, goal and rule of a step in the user's terms, and its action."""


@dataclass(frozen=True)
class Value:
    """What has been learned about a rule. `base` is 0 unless the rule is a call."""

    q: float
    base: float


class RGoal:
    """Learns the values of rules that act, call subgoals and exit from them.

    Values are relative to the return from their own routine, so a subroutine that was
    learned under one task serves every other.

    >>> from learners.rgoal import Program, a, call, rule, set_, w
    >>> program = Program([
    ...     rule(w(a("home")), w(a("work")), call(a("station")), name="commute"),
    ...     rule(w(a("home")), w(a("station")), set_(a("station")), name="walk"),
    ...     rule(w(a("station")), w(a("work")), set_(a("work")), name="ride"),
    ... ])
    >>> learner = RGoal(program)
    >>> training = learner.train(a("work"), episodes=50, start=a("home"))
    >>> round(learner.value("commute").q), round(learner.value("commute").base)
    (-4, -2)
    >>> print(learner.episode(a("work"), start=a("home")))
    commute: call(a(station))
      walk: set(a(station))
      return
    ride: set(a(work))
    return
    reached the goal after 5 steps
    """

    def __init__(self, rules: Rules, settings: Settings | None = None, seed: int = 0) -> None:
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

    def test(self, goal: Any, episodes: int, start: Any = None) -> Training:
        """Run greedy episodes and learn nothing from them."""
        return Training(self._run(goal, episodes, start, self._greedy()))

    def episode(self, goal: Any, start: Any = None, *, learn: bool = False) -> Episode:
        """Run one episode and return its steps. It is greedy unless it is to `learn`."""
        (summary,) = self._run(goal, 1, start, self.settings if learn else self._greedy())
        steps = []
        for step in self.last_steps(summary.steps):
            state, subgoal, rule, action = self.rules.describe(step)
            kind, reward = KINDS[step.kind], float(step.reward)
            steps.append(Step(int(step.depth) - 1, state, subgoal, rule, kind, action, reward))
        return Episode(Outcome(summary.outcome), tuple(steps))

    def value(self, rule: Any) -> Value:
        """Return Q and Base of a rule."""
        number = self.rules.rule_number(rule)
        self.values = with_room(self.values, self.rules.table.rule_count)
        return Value(float(self.values[number].q), float(self.values[number].baseline))

    def last_steps(self, count: int) -> Records:
        """Return the records of the latest episode, which had `count` steps."""
        return self._history[1 : count + 1]

    @property
    def start_base(self) -> float:
        """Base of the dummy call that opens every episode."""
        return float(self.values[START_RULE].baseline)

    def _greedy(self) -> Settings:
        return replace(self.settings, alpha=0.0, temperature=0.0)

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
