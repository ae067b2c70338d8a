"""The interface of a group of percepts. Background knowledge plugs in here."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from cogarch.errors import CogarchError
from cogarch.world import Options, Percept, Rows, States
from scenarios.sokoban.board import Board, Cell
from scenarios.sokoban.kernel import DIRECTIONS
from scenarios.sokoban.maze import Maze


class Sense(ABC):
    """Describes options by `percepts`, each of which declares its values (at most 255)."""

    percepts: tuple[Percept, ...]
    measures = 0  # of progress
    sees_subgoals = False  # if not, it is shown a subgoal's last push, in the state before that

    def prepare(self, maze: Maze) -> Any:
        """Return what is worth working out once per level. `perceive` gets it as `tables`."""
        return None

    @abstractmethod
    def perceive(
        self, maze: Maze, tables: Any, states: States, options: Options, rows: Rows, column: int
    ) -> None:
        """Write the index of each percept's value into `rows`, from `column` on."""

    def progress_measures(self, maze: Maze, states: States) -> Rows:
        """Return so many `measures` for each state, as `World.progress_measures` does for one."""
        return np.empty((len(states), 0))


class PlainSense(Sense):
    """One percept from a plain function of the board, the cell entered and the direction.

    >>> on_goal = PlainSense("from-goal", ("no", "yes"),
    ...     lambda board, cell, direction: "yes" if cell in board.goals else "no")
    """

    def __init__(
        self,
        name: str,
        values: tuple[str, ...] | tuple[int, ...],
        describe: Callable[[Board, Cell, str], object],
    ) -> None:
        self.percepts = (Percept(name, tuple(values)),)  # type: ignore[arg-type]
        self.describe = describe

    def perceive(
        self, maze: Maze, tables: Any, states: States, options: Options, rows: Rows, column: int
    ) -> None:
        name, values, *_ = self.percepts[0]
        for state in range(len(states)):
            board = maze.board_of(states[state : state + 1])
            for option in range(options.starts[state], options.starts[state + 1]):
                cell, direction = divmod(options.actions[option], 4)
                value = self.describe(board, maze.cell(cell), DIRECTIONS[direction])
                if value not in values:
                    raise CogarchError(f"percept {name} is {value!r}, not one of {values}")
                rows[option, column] = values.index(value)
