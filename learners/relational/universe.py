"""Objects, facts and options as numbers: what every world that gives facts comes down to."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, Final, NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from learners.kernels import njit

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

END: Final = -1  # pads a row whose relation has fewer arguments than the widest


class Signature(NamedTuple):
    """A relation or an operator."""

    name: str
    arity: int


class Ragged(NamedTuple):
    """State i has `items[starts[i]:starts[i + 1]]`."""

    starts: Array
    items: Array

    def take(self, states: Array) -> Ragged:
        """Return the part of these states."""
        counts = np.diff(self.starts)[states]
        starts = np.concatenate([[0], counts.cumsum()]).astype(np.int32)
        places = (self.starts[states] - starts[:-1]).repeat(counts) + np.arange(starts[-1])
        return Ragged(starts, self.items[places])


class AtomTable:
    """Ground atoms, or ground actions, numbered as they come.

    rows   int32[room, 1 + arguments]  the number of a signature, then those of the objects
    slots  int32[2 * room]             open addressing, from a row's hash to its number; -1 is empty
    size   int64[1]                    rows in use
    """

    def __init__(self, arguments: int = 0, room: int = 64) -> None:
        self.rows = np.full((room, 1 + arguments), END, np.int32)
        self.slots = np.full(2 * room, -1, np.int32)
        self.size = np.zeros(1, np.int64)

    def __len__(self) -> int:
        return int(self.size[0])

    @classmethod
    def of(cls, rows: Array) -> AtomTable:
        """Return a table in which distinct `rows` keep their numbers."""
        table = cls(rows.shape[1] - 1)
        table.number(rows)
        return table

    def number(self, rows: Array) -> Array:
        """Return the number of each of `rows`, which are added if they are new."""
        self.reserve(len(rows), rows.shape[1] - 1)
        numbers = np.empty(len(rows), np.int32)
        _number_all(self.rows, self.slots, self.size, np.ascontiguousarray(rows, np.int32), numbers)
        return numbers

    def reserve(self, more: int, arguments: int = 0) -> None:
        """Make room for so many more rows, of so many arguments."""
        room, width = self.rows.shape
        if len(self) + more > room or arguments >= width:
            old = self.rows[: len(self)]
            larger = AtomTable(max(arguments, width - 1), 1 << (len(old) + more).bit_length())
            larger.number(old)
            self.rows, self.slots = larger.rows, larger.slots


@dataclass
class Universe:
    """What all states of a problem share. Its lists and tables may grow as states are met.

    static  the atoms that hold in every state, and that a state's facts therefore leave out
    goal    the atoms that must hold in the end
    avoid   those that must not
    """

    objects: list[Hashable]
    relations: list[Signature]
    operators: list[Signature]
    atoms: AtomTable = field(default_factory=AtomTable)
    actions: AtomTable = field(default_factory=AtomTable)
    static: Array = field(default_factory=lambda: np.zeros(0, np.int32))
    goal: Array = field(default_factory=lambda: np.zeros(0, np.int32))
    avoid: Array = field(default_factory=lambda: np.zeros(0, np.int32))

    def fact(self, atom: int) -> tuple[Hashable, ...]:
        """Return an atom as `(relation, *objects)`."""
        return self._spelled(self.atoms.rows[atom], self.relations)

    def action(self, action: int) -> tuple[Hashable, ...]:
        """Return an action as `(operator, *objects)`."""
        return self._spelled(self.actions.rows[action], self.operators)

    def _spelled(self, row: Array, signatures: list[Signature]) -> tuple[Hashable, ...]:
        head, *arguments = row.tolist()
        return signatures[head].name, *(self.objects[each] for each in arguments if each != END)


def kernel(function: Function) -> Function:
    """Compile a function that allocates nothing, and so need not count references to arrays.

    With many arrays about, that counting would take most of its time.
    """
    return cast(Function, njit(cache=True, _nrt=False)(function))  # type: ignore[call-overload]


def inlined(function: Function) -> Function:
    """As `kernel`, for a part of other kernels."""
    return cast(Function, njit(inline="always", _nrt=False)(function))  # type: ignore[call-overload]


@inlined
def wide(number: Any) -> Any:
    """Return an int64, so that a kernel is not compiled again for each type of integer."""
    return np.int64(number)


@inlined
def mix(digest: Any, word: Any) -> Any:
    """Return a hash of a hash and one more word."""
    mixed = (np.uint64(digest) + np.uint64(word) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    return mixed ^ (mixed >> np.uint64(32))


@inlined
def slot_for(rows: Array, slots: Array, keys: Array, key: int) -> int:
    """Return the slot of the row `keys[key]`, or the empty one where it belongs."""
    digest, width = np.uint64(0), 0
    while width < keys.shape[1] and keys[key, width] != END:
        digest = (digest + np.uint64(keys[key, width] + 1)) * np.uint64(0x9E3779B97F4A7C15)
        width += 1
    slot = np.int64(digest >> np.uint64(33)) & (len(slots) - 1)
    while slots[slot] >= 0:
        place = 0
        while place < width and rows[slots[slot], place] == keys[key, place]:
            place += 1
        if place == width:
            break
        slot = (slot + 1) & (len(slots) - 1)
    return int(slot)


@inlined
def number_of(rows: Array, slots: Array, size: Array, keys: Array, key: int) -> int:
    """Return the number of the row `keys[key]`, adding it if need be. There must be room."""
    slot = slot_for(rows, slots, keys, key)
    if slots[slot] < 0:
        for place in range(keys.shape[1]):
            rows[size[0], place] = keys[key, place]
        slots[slot] = size[0]
        size[0] += 1
    return int(slots[slot])


@kernel
def _number_all(rows: Array, slots: Array, size: Array, keys: Array, numbers: Array) -> None:
    for key in range(len(keys)):
        numbers[key] = number_of(rows, slots, size, keys, key)
