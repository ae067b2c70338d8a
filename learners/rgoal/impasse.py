"""RGoal as the learner behind an impasse."""

from dataclasses import dataclass, replace

import numpy as np

from learners.rgoal.exploration import TASK, Exploration, OutOfRoom
from learners.rgoal.settings import LONGEST_TIMEOUT, Settings
from learners.rgoal.table import PRIMITIVE, RETURN, Records
from learners.space import ProblemSpace, Values
from learners.subgoals import Pursuit, Subgoal, SubroutineChoice
from learners.sweep import Sweep

# A problem space has no chance in it, so one sample of a step is the truth. Values start at 0,
# above any true value, so greedy choice explores, and an episode with no error is the best.
EXACT = Settings("q-learning", alpha=1.0, timeout=50, failure_value=-1e6)
TOLERANCE = 1e-3
MOST_EPISODES_IN_A_ROUND = 64
PATIENCE = 100  # steps for each rule, without meeting anything new, before giving up
BYTES_A_SITUATION = 1_000
FLAT = "RGoal ran flat, as plain Q-learning, because the world named no subgoal"
TAKEN_OVER = "RGoal found no way within its limits, so the sweep finished for it"


@dataclass(frozen=True)
class RGoalLearner:
    """Learns over the subgoals that a world names; with none, it is a flat learner.

    If it reaches one of its own limits, or the subgoals give no way to the goal, `Sweep` takes
    over the same problem space. So a solvable problem is never called unsolvable.
    """

    settings: Settings = EXACT
    """Its timeout is counted from the step at which the values expect the goal."""
    situations: int = 400_000
    """The most pairs of a state and a goal to meet."""
    steps: int = 200_000_000
    """The most steps to take, calls and returns included."""

    def learn(self, space: ProblemSpace, random: np.random.Generator) -> Values:
        """Run episodes from the impasse until one reaches the goal and changes no value."""
        situations = min(self.situations, space.bound.memory // BYTES_A_SITUATION)
        exploration = Exploration(space, self.settings, situations, int(random.integers(2**63)))
        try:
            steps = self._converge(exploration)
        except OutOfRoom:
            steps = None
        exploration.keep_values()
        if steps is None:
            return Sweep().learn(space, random)._replace(note=TAKEN_OVER)
        values = _values(space, _pursuits(exploration, steps))
        return values if len(exploration.goals.items) > 1 else values._replace(note=FLAT)

    def _converge(self, exploration: Exploration) -> Records | None:
        """Return the steps of an episode with no error, or None on giving up."""
        trainer, table, space = exploration.trainer, exploration.table, exploration.space
        longest = min(space.bound.steps, LONGEST_TIMEOUT)
        total = idle = rounds = 0
        while total < self.steps and idle <= PATIENCE * (table.rule_count + self.settings.timeout):
            expected = _expected_steps(exploration)
            if -expected <= self.settings.failure_value or space.spent:
                break
            timeout = min(self.settings.timeout + int(expected), longest)
            trainer.settings = replace(self.settings, timeout=timeout)
            known = table.situation_count
            rounds += 1
            episodes = min(1 + rounds // 8, MOST_EPISODES_IN_A_ROUND)
            training = trainer.train(None, episodes, tolerance=TOLERANCE)
            space.steps += int(training.primitives.sum())
            if training.reached[-1] and training.largest_error[-1] < TOLERANCE:
                return trainer.last_steps(training.steps[-1])
            work = int(training.steps.sum()) + len(training.steps)
            total += work
            idle = idle + work if table.situation_count == known else 0
        return None


def _expected_steps(exploration: Exploration) -> float:
    """Return the length that the values now give to the best way from the impasse."""
    rules = exploration.table.choices_at(0, TASK)["rule"]
    return -float(max(exploration.trainer.values["q"][rules], default=0))


def _pursuits(exploration: Exploration, steps: Records) -> list[Pursuit]:
    """Return the primitive steps of an episode, each with the subgoals that were open."""
    q = exploration.trainer.values["q"]
    goals: list[Subgoal] = []
    decisions: list[SubroutineChoice] = []
    pursuits = []
    for step in steps[steps["kind"] != RETURN]:
        if (goal := exploration.goals.items[step.goal]) is None:
            goals = []
        else:
            goals = [*goals[: step.depth - 2], goal]
            rivals = exploration.table.choices_at(step.state, step.goal)
            worse = (rivals["kind"] == PRIMITIVE) & (q[rivals["rule"]] < q[step.rule] - TOLERANCE)
            decisions.append(SubroutineChoice(goal, tuple(rivals["argument"][worse].tolist())))
        if step.kind == PRIMITIVE:
            pursuits.append(Pursuit(int(step.state), int(step.argument), (*goals,), (*decisions,)))
            decisions = []
    return pursuits


def _values(space: ProblemSpace, pursuits: list[Pursuit]) -> Values:
    """Put the way found on the problem space's scale: the goal's reward, discounted."""
    q = np.full(len(space.edges), np.nan)
    for steps_left, pursuit in zip(range(len(pursuits))[::-1], pursuits, strict=True):
        q[pursuit.edge] = space.rewards.goal * space.rewards.discount**steps_left
    return Values(q, "converged", pursuits)
