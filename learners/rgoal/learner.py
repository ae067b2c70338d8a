"""RGoal: reinforcement learning with recursive subgoals (Ichisugi et al.)."""

from dataclasses import dataclass, replace
from typing import Any

from learners.rgoal.program import Program
from learners.rgoal.results import Outcome, RGoalEpisode, RGoalStep, StepKind, Training
from learners.rgoal.settings import Settings
from learners.rgoal.table import START_RULE, with_room
from learners.rgoal.tabular import Hierarchy
from learners.rgoal.trainer import Trainer

KINDS: tuple[StepKind, ...] = ("primitive", "primitive", "call", "return", "exit")


@dataclass(frozen=True)
class Value:
    """What has been learned about a rule. `base` is 0 unless the rule is a call."""

    q: float
    base: float


class RGoal(Trainer):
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

    rules: Hierarchy | Program

    def test(self, goal: Any, episodes: int, start: Any = None) -> Training:
        """Run greedy episodes and learn nothing from them."""
        return Training(self._run(goal, episodes, start, self._greedy()))

    def episode(self, goal: Any, start: Any = None, *, learn: bool = False) -> RGoalEpisode:
        """Run one episode and return its steps. It is greedy unless it is to `learn`."""
        (summary,) = self._run(goal, 1, start, self.settings if learn else self._greedy())
        steps = []
        for step in self.last_steps(summary.steps):
            state, subgoal, rule, action = self.rules.describe(step)
            kind, reward = KINDS[step.kind], float(step.reward)
            steps.append(RGoalStep(int(step.depth) - 1, state, subgoal, rule, kind, action, reward))
        return RGoalEpisode(Outcome(summary.outcome), tuple(steps))

    def value(self, rule: Any) -> Value:
        """Return Q and Base of a rule."""
        number = self.rules.rule_number(rule)
        self.values = with_room(self.values, self.rules.table.rule_count)
        return Value(float(self.values[number].q), float(self.values[number].baseline))

    @property
    def start_base(self) -> float:
        """Base of the dummy call that opens every episode."""
        return float(self.values[START_RULE].baseline)

    def _greedy(self) -> Settings:
        return replace(self.settings, alpha=0.0, temperature=0.0)
