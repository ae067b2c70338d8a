"""What episodes report."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from learners.rgoal import episodes as loop
from learners.rgoal.table import Records

StepKind = Literal["primitive", "call", "return", "exit"]


class Outcome(IntEnum):
    """How an episode ended. Every episode ends in one of these."""

    REACHED = loop.REACHED
    EXITED = loop.EXITED
    TIMEOUT = loop.TIMEOUT
    TOO_DEEP = loop.TOO_DEEP
    NO_RULE = loop.NO_RULE


ENDINGS = {
    Outcome.REACHED: "reached the goal",
    Outcome.EXITED: "exited from the top routine",
    Outcome.TIMEOUT: "timed out",
    Outcome.TOO_DEEP: "called past the greatest depth",
    Outcome.NO_RULE: "found no matching rule",
}


@dataclass(frozen=True)
class RGoalStep:
    """A rule fired in a state, under a goal, `depth` calls below the task."""

    depth: int
    state: Any
    goal: Any
    rule: Any
    """What `RGoal.value` takes to name the rule; None for a return."""
    kind: StepKind
    action: str
    reward: float

    def __str__(self) -> str:
        name = f"{self.rule}: " if isinstance(self.rule, str) else ""
        return f"{'  ' * self.depth}{name}{self.action}"


@dataclass(frozen=True)
class RGoalEpisode:
    """One episode, step by step. Printed, it shows calls and returns by indentation."""

    outcome: Outcome
    steps: tuple[RGoalStep, ...]

    def __str__(self) -> str:
        ending = f"{ENDINGS[self.outcome]} after {len(self.steps)} steps"
        return "\n".join((*map(str, self.steps), ending))


class Training:
    """A run of episodes. Each attribute is an array with one entry an episode."""

    def __init__(self, episodes: Records) -> None:
        self.start: NDArray[np.int32] = episodes["start"]
        self.outcome: NDArray[np.int32] = episodes["outcome"]
        self.reached: NDArray[np.bool_] = self.outcome == Outcome.REACHED
        self.steps: NDArray[np.int64] = episodes["steps"]
        """All steps: primitives, calls, returns and exits."""
        self.primitives: NDArray[np.int64] = episodes["primitives"]
        self.reward: NDArray[np.float64] = episodes["reward"]
        """The reward of the primitives alone, which is the world's own."""
        self.largest_error: NDArray[np.float64] = episodes["largest_error"]
        """The largest gap between a value and what the episode showed it to be."""

    def __repr__(self) -> str:
        reached, steps = self.reached.sum(), self.steps.sum()
        return (
            f"<Training: {reached} of {len(self.steps)} episodes reached the goal, {steps} steps>"
        )
