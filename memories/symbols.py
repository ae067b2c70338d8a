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
