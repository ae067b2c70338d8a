"""A world on arrays, which is how the agent sees every world."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cogarch.world.plain import RULES
from learners.space import States
from learners.subgoals import Offer, Subgoal
from memories.percepts import Percepts, Rows


class Options(NamedTuple):
    """State i of a batch offers `actions[starts[i]:starts[i + 1]]`."""

    starts: NDArray[np.int32]
    actions: NDArray[np.int32]

    @classmethod
    def of(cls, actions: Sequence[int]) -> Options:
        """Return these actions, of one state."""
        return cls(np.array([0, len(actions)], np.int32), np.array(actions, np.int32))


class Successors(NamedTuple):
    """The state that each option leads to, and its kind: OPEN, GOAL or LOST."""

    states: States
    kinds: NDArray[np.uint8]


class Steps(ABC):
    """What a problem space asks of a world, for many states at a time."""

    percepts: Percepts
    searched = 0  # inner steps: those that were tried to find out where subgoals lead

    @abstractmethod
    def options(self, states: States) -> Options:
        """Return what can be done in each of `states`."""

    @abstractmethod
    def perceive(self, states: States, options: Options) -> Rows:
        """Return a row of `percepts` for each option."""

    @abstractmethod
    def successors(self, states: States, options: Options) -> Successors:
        """Return where each option leads."""

    def action(self, action: int) -> object:
        """Return an action as the world's users know it."""
        return action


class Unfit(Exception):
    """Subgoals do not suit this problem, so it is to be searched step by step."""


class Abstraction(Steps):
    """A world's states, where a whole subgoal is one step. The world's own options come first."""

    @abstractmethod
    def subgoal(self, action: int) -> Subgoal | None:
        """Return the subgoal that `action` stands for, or None if it is one of the world's own."""

    @abstractmethod
    def steps(self, state: States, action: int) -> list[int]:
        """Return the world's own actions that do `action` in `state`, which is one row."""


class BatchWorld(Steps):
    """A world that answers for many states at a time. The agent sees every world this way.

    A state is a row of words that holds all that percepts depend on. States whose first `key_size`
    words are equal are the same state, and must offer the same options in the same order.
    """

    key_size: int
    state: States  # one row: where the agent has really got to
    kind: int  # of that state
    rules = RULES
    horizon: int | None = None  # the steps within which the goal must be reached

    @abstractmethod
    def reset(self) -> None:
        """Set `state` and `kind` to those at the start."""

    def abstraction(self) -> Abstraction | None:
        """Return the world with its subgoals as steps, if it names any."""
        return None

    @property
    def has_progress(self) -> bool:
        """Whether it gives `progress_measures`."""
        return False

    def progress_measures(self, states: States) -> Rows:
        """As `World.progress_measures`, a row for each of `states`."""
        return np.empty((len(states), 0))

    def state_percepts(self, states: States, percepts: Percepts) -> Rows | None:
        """As `World.state_percepts`, a row for each state. `percepts` gain what they lack."""
        return None

    def easier_versions(self) -> Iterable[BatchWorld]:
        """As `World.easier_versions`. Each has this world's percepts, and has been reset."""
        return ()

    def backwards(self, attempt: int) -> BatchWorld | None:
        """Return the problem from its goal to its start, perhaps another for each `attempt`.

        It is searched without rules, by its measures of progress. A state that it has in common
        with this world must be the same row in both.
        """
        return None

    def came_back(self, way: States | None) -> bool:
        """Take the states of a way backwards, or None. Say whether percepts now differ."""
        return False

    @property
    def reveals_percepts(self) -> bool:
        """Whether any state may show a percept that rules are waiting for."""
        return not self.percepts.declared

    def through(self, percepts: Percepts) -> BatchWorld:
        """Return the same states as seen through other percepts, if an agent has invented those."""
        return self

    def offered(self, state: States) -> Options:
        """Return the options of one state that enter working memory. As a rule they all do."""
        return self.options(state)

    def pursue(self, goal: Subgoal | None, state: States) -> Offer | None:
        """As `World.pursue`, for a state given as one row."""
        return Offer(self.options(state).actions.tolist())

    def perceive_under(self, goal: Subgoal, state: States, options: Options) -> Rows:
        """Return the percepts of one state while `goal` is pursued. `SUBGOAL` should name it."""
        return self.perceive(state, options)

    @property
    def reward(self) -> float:
        """What the last real step earned, in a world with chance or rewards of its own."""
        return 0.0

    @property
    def nbytes(self) -> int:
        """The memory that it holds for the states that it has given, beside their rows."""
        return 0

    def ending(self, steps: int) -> str | None:
        """Say why the episode stops after so many real `steps`, if the world itself stops it."""
        if self.horizon and steps >= self.horizon:
            return f"the world cut the episode off after {steps} steps"
        return None

    def act(self, action: int) -> None:
        """Really do `action`."""
        self.state, kinds = self.successors(self.state, Options.of([action]))
        self.kind = kinds.item()

    def slip(self) -> str | None:
        """After a failure, name a slip in the world that would explain it."""
        return None

    def put_back(self) -> None:
        """Return to `self.state` after exploring, for a world that `successors` disturbs."""

    def snapshot(self, state: States) -> object:
        """Return a state, given as one row, as the world's users know it."""
        return state
