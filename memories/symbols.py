"""Symbols: what working memory and productions are made of."""

from __future__ import annotations

from numbers import Integral
from numbers import Real as RealNumber
from os import PathLike, fspath
from typing import TYPE_CHECKING, Final, TypeAlias

from memories.chains import members

if TYPE_CHECKING:
    from mypy_extensions import i64

    from memories.links import Link
    from memories.slots import OperatorSlot, Slot
    from memories.working import Element


class Identifier:
    """A node of working memory's graph, such as S1. It equals only itself.

    Each memory keeps its share of the node here, which saves a look-up at every change.
    """

    def __init__(self, letter: str, number: int, level: int = 1) -> None:
        self.letter: Final = letter
        self.number: Final[i64] = number
        self.lti = 0  # the number of the long-term memory that it is an instance of
        self.first_element: Element | None = None
        self.first_slot: Slot | None = None
        self.slot_count: i64 = 0
        self.slot_index: dict[tuple[Symbol, Symbol], Slot] | None = None  # if there are many
        self.changed_slot: Slot | None = None  # the last of its slots to open a run of changes
        self.operator_slot: OperatorSlot | None = None  # only a state has one
        self.level: i64 = level  # of the highest state that reaches it; the top state's is 1
        self.anchor: Link | None = None  # the link by which that state reaches it
        self.first_incoming: Link | None = None
        self.first_outgoing: Link | None = None
        self.awaited_by: i64 = 0  # the bits of the Rete's memories that have looked it up

    @property
    def elements(self) -> list[Element]:
        """Those that start here, oldest first."""
        return members(self.first_element)

    @property
    def slots(self) -> list[Slot]:
        return members(self.first_slot)

    @property
    def incoming(self) -> list[Link]:
        links, link = [], self.first_incoming
        while link is not None:
            links.append(link)
            link = link.next_incoming
        return links

    def __repr__(self) -> str:
        return f"{self.letter}{self.number}"

    def __reduce__(self) -> tuple[type[Identifier], tuple[str, int]]:
        return Identifier, (self.letter, self.number)


class Real:
    """A floating-point symbol. Soar tells 1 from 1.0, and Python's `float` does not."""

    def __init__(self, value: float) -> None:
        self.value: Final = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Real) and self.value == other.value

    def __hash__(self) -> int:
        return hash(self.value)

    def __repr__(self) -> str:
        return f"Real({self.value!r})"

    def __reduce__(self) -> tuple[type[Real], tuple[float]]:
        return Real, (self.value,)


Constant: TypeAlias = str | int | Real
Symbol: TypeAlias = Identifier | Constant


def same(first: object, second: object) -> bool:
    """Say whether two symbols are one. Compiled, this is quicker than `==`."""
    if first is second:
        return True
    if isinstance(first, str):
        return isinstance(second, str) and first == second
    return not isinstance(first, Identifier) and same_number(first, second)


def same_number(first: object, second: object) -> bool:
    if isinstance(first, int) and isinstance(second, int):
        return first == second  # compiled, this one makes no call
    return first == second


def compare(first: Symbol, second: Symbol) -> int:
    """Return -1, 0 or 1 as `first` is less than, level with or greater than `second`.

    Numbers, strings and identifiers each have their own order. Across those kinds Soar calls
    the first the lesser, whichever it is, and so do we.
    """
    if isinstance(first, int) and isinstance(second, int):
        return -1 if first < second else 1 if first > second else 0
    if isinstance(first, str) and isinstance(second, str):
        return -1 if first < second else 1 if first > second else 0
    if isinstance(first, Identifier) and isinstance(second, Identifier):
        return compare(first.letter, second.letter) or compare(first.number, second.number)
    if isinstance(first, (int, Real)) and isinstance(second, (int, Real)):
        left, right = as_float(first), as_float(second)
        return -1 if left < right else 1 if left > right else 0
    return -1


def as_float(number: int | Real) -> float:
    """Return a numeric symbol's value."""
    return number.value if isinstance(number, Real) else float(number)


def as_symbol(value: object) -> Symbol:
    """Return the symbol for a Python value, or raise TypeError.

    >>> as_symbol(0.5), as_symbol(True), as_symbol("red")
    (Real(0.5), 1, 'red')
    """
    if type(value) is str or type(value) is int or isinstance(value, (Identifier, Real)):
        return value
    if isinstance(value, str):
        return str(value)
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, RealNumber):
        return Real(float(value))
    if isinstance(value, PathLike):
        return str(fspath(value))
    raise TypeError(f"{value!r} cannot be a symbol: give a string, a number or an identifier")


def as_constant(value: object) -> Constant:
    """As `as_symbol`, but an identifier will not do."""
    symbol = as_symbol(value)
    if isinstance(symbol, Identifier):
        raise TypeError(f"{symbol} is an identifier, and not a constant")
    return symbol
