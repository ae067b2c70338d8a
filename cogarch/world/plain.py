"""A world in plain Python, and the productions by which an agent acts in any world."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from cogarch.errors import CogarchError
from learners.subgoals import Offer, Subgoal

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


class _UnseededError(WorldError, AttributeError):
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
    chance = False  # `successor` or `begin` draws from `self.np_random`
    reversible = True  # if not, `successor` is called only for real steps
    horizon: int | None = None  # the steps after which an episode stops
    discount: float | None = None  # of each step's reward, in place of the agent's
    symmetries: Sequence[Mapping[str, str]] = ()  # each swaps percepts or words, as a mirror does

    @cached_property
    def np_random(self) -> np.random.Generator:
        """A seeded generator, which the agent hands to a world that has `chance`."""
        name = type(self).__name__
        raise _UnseededError(f"{name} has no generator: an agent seeds one if it has chance = True")

    @property
    def dice(self) -> np.random.Generator:
        """Another name for `np_random`."""
        return self.np_random

    @dice.setter
    def dice(self, generator: np.random.Generator) -> None:
        self.np_random = generator

    @property
    def rewarded(self) -> bool:
        """Whether the world has rewards of its own."""
        return callable(self.reward) and getattr(self.reward, "__func__", None) is not World.reward

    @property
    def hides_chance(self) -> bool:
        """Whether a state holds chance that its `key` leaves out, so that trials start afresh."""
        return False

    def begin(self) -> Any:
        """Return the first state of an episode. By default it is always `start`."""
        if not hasattr(self, "start"):
            raise WorldError(f"{type(self).__name__} has no `start`: set it to the first state")
        return self.start

    @abstractmethod
    def options(self, state: Any) -> Any:
        """Return each action that is open in `state`, with its percepts by name.

        A percept is text, a number or a bool; None leaves it out. Unless one is called `name`,
        that is the action as text. A world that gives `facts` may return just a list of tuples
        `(operator, *objects)`, since the agent invents their percepts.
        """

    @abstractmethod
    def successor(self, state: Any, action: Any) -> Any:
        """Return the state that `action` leads to, leaving `state` as it is."""

    def solved(self, state: Any) -> bool:
        """Return whether `state` meets the goal. With `facts` and `goal`, this is given."""
        facts, goal = getattr(self, "facts", None), getattr(self, "goal", None)
        if not callable(facts) or goal is None:
            raise WorldError(f"{type(self).__name__} needs `solved`, or else `facts` and `goal`")
        return frozenset(goal).issubset(facts(state))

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

    def state_percepts(self, state: Any) -> Mapping[str, object] | None:
        """Return percepts of the state itself, from which to learn how far it is from the goal."""
        return None

    def progress_measures(self, state: Any) -> Sequence[float] | float | None:
        """Return a few coarse measures, the higher the better. A long search tries each mix."""
        return None

    def easier_versions(self) -> Iterable[World]:
        """Return easier versions of this problem, the easiest first, for when it proves hard."""
        return ()

    def pursue(self, goal: Subgoal | None, state: Any) -> Offer | None:
        """Name subgoals: return what may be done for `goal`, or None if it holds.

        `goal` is None for the task itself. By default that may take any action, and calls nothing.
        """
        return Offer(list(self.options(state)))

    def relate(self, goal: Subgoal, state: Any, action: Any) -> Mapping[str, object]:
        """Return further percepts, that say how `action` bears on `goal`."""
        return {}

    def put_back(self) -> None:  # noqa: B027
        """Return to `self.state` after exploring, for a world that `successor` disturbs."""
