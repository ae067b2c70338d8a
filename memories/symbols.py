"""Symbols: what working memory and productions are made of."""

from __future__ import annotations

from typing import Final, TypeAlias


class Identifier:
    """A node of working memory's graph, such as S1. It equals only itself."""

    def __init__(self, letter: str, number: int) -> None:
        self.letter: Final = letter
        self.number: Final = number

    def __repr__(self) -> str:
        return f"{self.letter}{self.number}"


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

UNORDERED: Final = 2


def same(first: object, second: object) -> bool:
    """Say whether two symbols are one. Quicker than `==` where identifiers are common."""
    return first is second or (not isinstance(first, Identifier) and first == second)


def compare(first: Symbol, second: Symbol) -> int:
    """Return -1, 0 or 1 as `first` is before, level with or after `second`; or UNORDERED."""
    if isinstance(first, int) and isinstance(second, int):
        return -1 if first < second else 1 if first > second else 0
    if isinstance(first, str) and isinstance(second, str):
        return -1 if first < second else 1 if first > second else 0
    if isinstance(first, Identifier) and isinstance(second, Identifier):
        return compare(first.letter, second.letter) or compare(first.number, second.number)
    if isinstance(first, (int, Real)) and isinstance(second, (int, Real)):
        left, right = as_float(first), as_float(second)
        return -1 if left < right else 1 if left > right else 0 if left == right else UNORDERED
    return UNORDERED


def as_float(number: int | Real) -> float:
    """Return a numeric symbol's value."""
    return number.value if isinstance(number, Real) else float(number)
