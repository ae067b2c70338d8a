"""What a world must offer: in plain Python (`World`), or on arrays for speed (`BatchWorld`)."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cogarch.errors import CogarchError
from learners.graph import GOAL, LOST, OPEN
from learners.space import States
from learners.subgoals import Offer, Subgoal
from memories.percepts import Percept, Percepts, Rows

__all__ = [
    "GOAL",
    "LOST",
    "NO_SUBGOAL",
    "OPEN",
    "SUBGOAL",
    "BatchWorld",
    "Offer",
    "Options",
    "Percept",
    "Percepts",
    "Rows",
    "States",
    "Subgoal",
    "Successors",
    "World",
    "WorldError",
]

SUBGOAL, NO_SUBGOAL = "subgoal", "none"  # the percept that names the subgoal being pursued

RULES = """
sp {world*propose
    "Each option that the world offers is an operator."
    (state <s> ^superstate nil ^io.input-link.option <o>)
-->
    (<s> ^operator <o> +)}

sp {world*apply
    :i-support
    (state <s> ^operator <o> ^io <io>)
    (<io> ^input-link.option <o> ^output-link <out>)
-->
    (<out> ^do <o>)}

sp {world*solved
    (state <s> ^superstate nil ^io.input-link.status solved)
-->
    (halt)}
"""


class WorldError(CogarchError):
    """A world that does not keep to the protocol."""


class _NoDiceError(WorldError, AttributeError):
    """An AttributeError too, so that looking through a world's attributes passes it by."""


class World(ABC):
    """A world in plain Python. States are hashable values, so it needs no saving or restoring.

    >>> class Stairs(World):
    ...     start = 0
    ...     def options(self, step):
    ...         return {"up": {"step": step}, "down": {"step": step}}
    ...     def successor(self, step, action):
    ...         return step + 1 if action == "up" else max(step - 1, 0)
    ...     def solved(self, step):
    ...         return step == 3
    >>> from cogarch import Agent
    >>> Agent().solve(Stairs()).actions
    ('up', 'up', 'up')
    """

    start: Any
    state: Any  # where the agent has really got to
    rules = RULES
    chance = False  # `successor` or `begin` rolls `self.dice`
    reversible = True  # if not, `successor` is called only for real steps
    horizon: int | None = None  # with chance or rewards: the steps after which an episode stops
    discount: float | None = None  # likewise: of each step's reward, in place of the agent's

    @cached_property
    def dice(self) -> np.random.Generator:
        """A seeded generator, which the agent hands to a world that has `chance`."""
        name = type(self).__name__
        raise _NoDiceError(f"{name} has no dice: an agent hands them over if it has chance = True")

    @property
    def rewarded(self) -> bool:
        """Whether the world has rewards of its own."""
        return callable(self.reward) and getattr(self.reward, "__func__", None) is not World.reward

    def begin(self) -> Any:
        """Return the first state of an episode. By default it is always `start`."""
        if not hasattr(self, "start"):
            raise WorldError(f"{type(self).__name__} has no `start`: set it to the first state")
        return self.start

    @abstractmethod
    def options(self, state: Any) -> Mapping[Any, Mapping[str, object]]:
        """Return each action that is open in `state`, with its percepts by name.

        A percept is text, a number or a bool; None leaves it out. Unless one is called `name`,
        that is the action as text.
        """

    @abstractmethod
    def successor(self, state: Any, action: Any) -> Any:
        """Return the state that `action` leads to, leaving `state` as it is."""

    @abstractmethod
    def solved(self, state: Any) -> bool:
        """Return whether `state` meets the goal."""

    def lost(self, state: Any) -> bool:
        """Return whether the problem ends in failure at `state`."""
        return False

    def reward(self, state: Any, action: Any, after: Any) -> float:
        """Return what a step earns. Define this, and the agent seeks rewards, not just the goal."""
        return 0.0

    def cut_off(self, state: Any) -> bool:
        """Return whether the episode stops at `state`, though more could have been earned."""
        return False

    def key(self, state: Any) -> Hashable:
        """Return what makes two states the same, if a state also holds what only percepts use."""
        key: Hashable = state
        return key

    def pursue(self, goal: Subgoal | None, state: Any) -> Offer | None:
        """Name subgoals, for RGoal: return what may be done for `goal`, or None if it holds.

        `goal` is None for the task itself. By default that may take any action, and calls nothing.
        """
        return Offer(list(self.options(state)))

    def relate(self, goal: Subgoal, state: Any, action: Any) -> Mapping[str, object]:
        """Return further percepts, that say how `action` bears on `goal`."""
        return {}

    def put_back(self) -> None:  # noqa: B027
        """Return to `self.state` after exploring, for a world that `successor` disturbs."""


class Options(NamedTuple):
    """State i of a batch offers `actions[starts[i]:starts[i + 1]]`."""

    starts: NDArray[np.int32]
    actions: NDArray[np.int32]


class Successors(NamedTuple):
    """The state that each option leads to, and its kind: OPEN, GOAL or LOST."""

    states: States
    kinds: NDArray[np.uint8]


class BatchWorld(ABC):
    """A world that answers for many states at a time. The agent sees every world this way.

    A state is a row of words that holds all that percepts depend on. States whose first `key_size`
    words are equal are the same state, and must offer the same options in the same order.
    """

    percepts: Percepts
    key_size: int
    state: States  # one row: where the agent has really got to
    kind: int  # of that state
    rules = RULES

    @abstractmethod
    def reset(self) -> None:
        """Set `state` and `kind` to those at the start."""

    @abstractmethod
    def options(self, states: States) -> Options:
        """Return what can be done in each of `states`."""

    @abstractmethod
    def perceive(self, states: States, options: Options) -> Rows:
        """Return a row of `percepts` for each option."""

    @abstractmethod
    def successors(self, states: States, options: Options) -> Successors:
        """Return where each option leads."""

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

    def act(self, action: int) -> None:
        """Really do `action`."""
        one = Options(np.array([0, 1], np.int32), np.array([action], np.int32))
        self.state, kinds = self.successors(self.state, one)
        self.kind = kinds.item()

    def put_back(self) -> None:  # noqa: B027
        """Return to `self.state` after exploring, for a world that `successors` disturbs."""

    def action(self, action: int) -> object:
        """Return an action as the world's users know it."""
        return action

    def snapshot(self, state: States) -> object:
        """Return a state, given as one row, as the world's users know it."""
        return state
