"""The solver paper's percepts (section 3): where things are, and what the nearby cells hold."""

from typing import Any

import numpy as np

from cogarch.world import Options, Percept, Rows, States
from scenarios.sokoban.board import MAX_SIDE
from scenarios.sokoban.kernel import BOX, CONTENTS, DIRECTIONS, PLAYER
from scenarios.sokoban.maze import Maze
from scenarios.sokoban.percepts.sense import Sense

DISTANCES = (1, 2, 3)
_PLACES = tuple(range(MAX_SIDE))


class Coordinates(Sense):
    """The player's place, the nearest box's, and the cells 1, 2 and 3 away in each direction."""

    percepts = (
        Percept("name", DIRECTIONS, "which way the player goes"),
        Percept("x", _PLACES, "the column that the player acts from"),
        Percept("y", _PLACES, "the row that the player acts from, from the top"),
        Percept("box-x", _PLACES, "the nearest box's column"),
        Percept("box-y", _PLACES, "the nearest box's row"),
        *(
            Percept(f"{d}{n}", CONTENTS, "what the cell holds")
            for n in DISTANCES
            for d in DIRECTIONS
        ),
    )

    def prepare(self, maze: Maze) -> Any:
        return np.outer(DISTANCES, maze.strides).ravel()

    def perceive(
        self, maze: Maze, tables: Any, states: States, options: Options, rows: Rows, column: int
    ) -> None:
        for state in range(len(states)):
            content = maze.content(states[state : state + 1])
            boxes = maze.cells[content[:-1] >= BOX]
            if not len(boxes):
                boxes = maze.cells[states[state, PLAYER], np.newaxis]
            mine = slice(options.starts[state], options.starts[state + 1])
            entered, direction = np.divmod(options.actions[mine], 4)
            stand = maze.neighbours[entered, direction ^ 2]
            places = maze.cells[stand]
            nearest = boxes[np.abs(places[:, np.newaxis] - boxes).sum(axis=2).argmin(axis=1)]
            around = content[maze.grid[maze.spots[stand, np.newaxis] + tables]]
            described = np.column_stack([direction, places, nearest, around])
            rows[mine, column : column + len(self.percepts)] = described
