"""The subgoals that a world names, as a problem space sees them."""

from collections.abc import Callable, MutableMapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Plain: TypeAlias = "str | int | float | tuple[Plain, ...] | None"


class Subgoal(NamedTuple):
    """A goal that a subroutine may be called for, such as `Subgoal("stand", (3, 4))`."""

    name: str
    arguments: tuple[Plain, ...] = ()

    def __str__(self) -> str:
        return " ".join((self.name, *map(str, self.arguments)))


class Offer(NamedTuple):
    """What a routine may do in a state, and what it sees there."""

    actions: Sequence[Any] = ()
    calls: Sequence[Subgoal] = ()
    view: Plain = None
    """All that the way to the subgoal depends on. Values are shared wherever the subgoal and
    the view are equal, in this problem or a later one. With None they are not shared."""


class Subroutines(NamedTuple):
    """What a hierarchical learner needs beside the problem space."""

    offer: Callable[[Subgoal | None, NDArray[np.uint32]], Offer | None]
    """Takes a subgoal, or None for the task, and a state as one row. Gives None if the subgoal
    holds. Each action that it offers is (the option's place in the state, its name)."""
    values: MutableMapping[bytes, bytes]
    """What earlier problem spaces learned. Only the learner reads inside keys and values."""


class Pursuit(NamedTuple):
    """A step of a hierarchical plan: an edge taken while `goals` are open, outermost first."""

    node: int
    edge: int
    goals: tuple[Subgoal, ...]
    worse: tuple[int, ...]
    """The edges that the innermost routine could have taken, and values less."""
