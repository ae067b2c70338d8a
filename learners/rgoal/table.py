"""The arrays that tell the episode loop which rules apply to a state and a goal.

States, goals and rules are numbers here. A tabular world fills the whole table at once;
a rule program or a problem space fills it as episodes reach new situations.

situations  a hash table from (state, goal) to a run of choices
choices     a rule as it applies there: its kind, whose value it uses, and its argument
effects     what a primitive may lead to; a run of them ends at threshold 1
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from learners.kernels import njit

Records = NDArray[Any]

# The kinds of choice, each with the meaning of its argument.
PRIMITIVE = 0  # its first effect
EXTERNAL = 1  # a primitive that Python performs
CALL = 2  # the new goal
RETURN = 3
EXIT = 4  # the state to leave with

# Figure 3's two constant rules. Both always have the value 0.
RETURN_RULE = 0
START_RULE = 1

VACANT = -1

Kernel = TypeVar("Kernel", bound=Callable[..., object])


def kernel(function: Kernel) -> Kernel:
    """Compile a function that allocates nothing. Counting references would halve its speed."""
    options: dict[str, Any] = {
        "cache": True,
        "_nrt": False,
        "error_model": "numpy",
        "forceinline": True,
    }
    return cast(Kernel, njit(**options)(function))


def record(**fields: type) -> np.dtype[Any]:
    """Return the type of a record with these fields, readable as attributes."""
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


SITUATION = record(state=np.int32, goal=np.int32, first=np.int32, count=np.int32)
CHOICE = record(kind=np.int32, rule=np.int32, argument=np.int32)
EFFECT = record(threshold=np.float64, state=np.int32, reward=np.float64)


def with_room(array: Records, size: int) -> Records:
    """Return `array`, or a copy padded with zeros if it is shorter than `size`."""
    if size <= len(array):
        return array
    longer = np.zeros(max(size, 2 * len(array)), array.dtype)
    longer[: len(array)] = array
    return longer


@kernel
def find(situations: Records, state: int, goal: int) -> int:
    """Return where a situation is, or the vacant place where it belongs."""
    mask = len(situations) - 1
    place = ((state * 2654435761 + goal * 2246822519) >> 15) & mask
    while situations[place].state != VACANT:
        if situations[place].state == state and situations[place].goal == goal:
            break
        place = (place + 1) & mask
    return place


@kernel
def insert(situations: Records, new: Records) -> None:
    """Put each new situation in its place."""
    for situation in new:
        situations[find(situations, situation.state, situation.goal)] = situation


class RuleTable:
    """The situations, choices and effects known so far."""

    AT_GOAL = (0, 1)
    """The run of choices where the state is in the goal: return is forced."""

    def __init__(self) -> None:
        self.situations: Records = np.full(64, VACANT, SITUATION)
        self.choices: Records = np.array([(RETURN, RETURN_RULE, 0)], CHOICE)
        self.effects: Records = np.zeros(0, EFFECT)
        self.situation_count, self.choice_count, self.effect_count = 0, 1, 0
        self.rule_count = 2

    def add_rules(self, count: int) -> int:
        """Make room for the values of `count` more rules; return the number of the first."""
        self.rule_count += count
        return self.rule_count - count

    def add_effects(self, effects: Records | Sequence[tuple[float, int, float]]) -> int:
        """Append effects and return the place of the first."""
        first, self.effect_count = self.effect_count, self.effect_count + len(effects)
        self.effects = with_room(self.effects, self.effect_count)
        self.effects[first : self.effect_count] = effects
        return first

    def add_choices(self, choices: Records | Sequence[tuple[int, int, int]]) -> int:
        """Append choices and return the place of the first."""
        first, self.choice_count = self.choice_count, self.choice_count + len(choices)
        self.choices = with_room(self.choices, self.choice_count)
        self.choices[first : self.choice_count] = choices
        return first

    def add_situations(self, new: Records | Sequence[tuple[int, int, int, int]]) -> None:
        """Enter new situations, keeping the hash table at most half full."""
        self.situation_count += len(new)
        if 2 * self.situation_count > len(self.situations):
            old = self.situations[self.situations["state"] != VACANT]
            self.situations = np.full(2 << self.situation_count.bit_length(), VACANT, SITUATION)
            insert(self.situations, old)
        insert(self.situations, np.asarray(new, SITUATION))

    def choices_at(self, state: int, goal: int) -> Records:
        """Return the choices of a situation; none if it has not been entered."""
        situation = self.situations[find(self.situations, state, goal)]
        return self.choices[situation["first"] : situation["first"] + situation["count"]]
