"""What an option is, and the 7 x 7 cells around the cell that the box would enter.

The window is turned so that the push points ahead. Nothing here knows of deadlocks or distances.
"""

from typing import Any

import numpy as np

from cogarch.world import Options, Percept, Rows, States
from learners.kernels import njit
from scenarios.sokoban.board import MAX_SIDE
from scenarios.sokoban.kernel import BOX, CONTENTS, DIRECTIONS, LAST, PLAYER, Array, unpack, walk
from scenarios.sokoban.maze import Maze
from scenarios.sokoban.percepts.sense import Sense

RADIUS = 3
NO_YES = ("no", "yes")


def cell_name(ahead: int, right: int) -> str:
    """Return the percept for a cell of the window.

    >>> cell_name(0, 0), cell_name(1, 0), cell_name(-2, -1)
    ('target', 'ahead1', 'behind2-left1')
    """
    along = f"{'ahead' if ahead > 0 else 'behind'}{abs(ahead)}" if ahead else ""
    across = f"{'right' if right > 0 else 'left'}{abs(right)}" if right else ""
    return "-".join(part for part in (along, across) if part) or "target"


def _meaning(ahead: int, right: int) -> str:
    steps = [(ahead, "ahead of", "behind"), (right, "right of", "left of")]
    where = " and ".join(f"{abs(n)} {more if n > 0 else less}" for n, more, less in steps if n)
    return f"what is {where or 'in'} the cell that the box would enter, as the player faces"


# Nearest first: of two equally good tests, C4.5 takes the first.
_SPAN = range(-RADIUS, RADIUS + 1)
WINDOW = sorted(((a, r) for a in _SPAN for r in _SPAN), key=lambda at: abs(at[0]) + abs(at[1]))
_MIRRORED = {cell_name(ahead, right): cell_name(ahead, -right) for ahead, right in WINDOW if right}
SYMMETRIES = [  # a mirror, and a quarter turn, of which the window shows nothing
    {f"{kind}{a}": f"{kind}{b}" for a, b in _MIRRORED.items() for kind in ("", "reach-")}
    | {"left": "right", "right": "left"},
    dict(zip(DIRECTIONS, (*DIRECTIONS[1:], DIRECTIONS[0]), strict=True)),
]
_CELLS = len(WINDOW)
_AHEAD, _RIGHT = np.array(WINDOW).T
_PLACES = tuple(range(MAX_SIDE))


class Local(Sense):
    """The window, and whether this box was the last one pushed."""

    percepts = (
        Percept("name", ("push", "walk"), "whether a box moves"),
        Percept("direction", DIRECTIONS, "which way the player goes"),
        Percept("x", _PLACES, "column of the cell that the player enters", general=False),
        Percept("y", _PLACES, "row of that cell, from the top", general=False),
        Percept("same-box", NO_YES, "whether this box was pushed last"),
        *(Percept(cell_name(*at), CONTENTS, _meaning(*at)) for at in WINDOW),
        *(
            Percept(f"reach-{cell_name(*at)}", NO_YES, "whether the player can walk there")
            for at in WINDOW
        ),
    )

    def prepare(self, maze: Maze) -> Array:
        """Return for each direction where the window's cells lie, from the cell entered."""
        ahead, right = maze.strides[:, np.newaxis], maze.strides[[1, 2, 3, 0], np.newaxis]
        offsets: Array = (_AHEAD + 1) * ahead + _RIGHT * right
        return offsets

    def perceive(
        self, maze: Maze, tables: Any, states: States, options: Options, rows: Rows, column: int
    ) -> None:
        layout = maze.neighbours, maze.ground, maze.cells, maze.grid, maze.spots
        _look(*layout, tables, states, *options, rows, column)


@njit(cache=True)
def _look(
    neighbours: Array,
    ground: Array,
    cells: Array,
    grid: Array,
    spots: Array,
    offsets: Array,
    states: Array,
    starts: Array,
    actions: Array,
    rows: Array,
    column: int,
) -> None:
    content = np.empty(len(ground), np.uint8)
    steps, reach = np.empty(len(ground), np.uint32), np.empty(len(ground), np.uint32)
    for state in range(len(states)):
        unpack(ground, states, state, content)
        walk(neighbours, content, np.int64(states[state, PLAYER]), steps, reach)
        for option in range(starts[state], starts[state + 1]):
            entered, direction = actions[option] >> 2, actions[option] & 3
            row = rows[option, column:]
            row[0], row[1] = content[entered] < BOX, direction
            row[2], row[3] = cells[entered, 0], cells[entered, 1]
            row[4] = states[state, LAST] == entered
            for i in range(_CELLS):
                cell = np.uint32(grid[np.uint32(spots[entered] + offsets[direction, i])])
                row[5 + i], row[5 + _CELLS + i] = content[cell], steps[cell] > 0
