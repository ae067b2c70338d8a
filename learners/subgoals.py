"""The subgoals that a world names, as a problem space sees them."""

from collections.abc import MutableMapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

Plain: TypeAlias = "str | int | float | tuple[Plain, ...] | None"


class Subgoal(NamedTuple):
    """A goal that a subroutine may be called for.

    >>> print(Subgoal("stand", (3, 4)))
    stand(3, 4)
    """

    name: str
    arguments: tuple[Plain, ...] = ()
    detail: Plain = None
    """Whatever else defines the goal, and is not worth showing in a trace."""

    def __str__(self) -> str:
        return f"{self.name}({', '.join(map(str, self.arguments))})"


class Offer(NamedTuple):
    """What a routine may do in a state, and what it sees there."""

    actions: Sequence[Any] = ()
    calls: Sequence[Subgoal] = ()
    view: Plain = None
    """All that the way to the subgoal depends on. Values are shared wherever the subgoal, the
    view and the offer are equal, in this problem or a later one. With None they are not."""


class Subroutines(Protocol):
    """What a hierarchical learner needs beside the problem space. A state is one row."""

    values: MutableMapping[bytes, bytes]
    """What earlier problem spaces learned: by a key of 12 bytes, Q and Base as float32 pairs."""

    def offer(self, goal: Subgoal | None, state: NDArray[np.uint32]) -> Offer | None:
        """Return the offer under `goal`, or under the task if it is None. Return None if it holds.

        Each action is a pair: its place among the state's options, and its name.
        """

    def costs(self, goal: Subgoal, state: NDArray[np.uint32]) -> NDArray[np.float64] | None:
        """Return how far the rules for `goal` advise against each option; None if it has none."""


class SubroutineChoice(NamedTuple):
    """A subroutine chose, and valued the options on the `worse` edges less."""

    goal: Subgoal
    worse: tuple[int, ...]


class Pursuit(NamedTuple):
    """A step of a hierarchical plan: an edge taken while `goals` are open, outermost first."""

    node: int
    edge: int
    goals: tuple[Subgoal, ...]
    decisions: tuple[SubroutineChoice, ...]
    """Those made at this node. A call counts as a choice of the step that it begins with."""
