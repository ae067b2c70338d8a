"""A player of the game."""

from dataclasses import dataclass, field

Cell = tuple[int, int]


@dataclass
class Eater:
    """A player. `trail` has the cells where it has stood."""

    name: str
    trail: list[Cell]
    direction: str = "north"
    score: int = 0
    plan: tuple[str, str] | None = field(default=None, repr=False)  # for this turn

    @property
    def cell(self) -> Cell:
        return self.trail[-1]
