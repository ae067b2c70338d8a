"""What a player sees of a large level: the order in which its goals fill, and its rooms."""

from typing import Any

import numpy as np

from cogarch.world import Options, Percept, Rows, States
from learners.kernels import njit
from scenarios.sokoban.kernel import (
    BOX,
    PLAYER,
    WALL,
    Array,
    box_of,
    entered_by,
    is_free,
    shift,
    unpack,
)
from scenarios.sokoban.maze import Maze
from scenarios.sokoban.packing import count_rooms, has, packed
from scenarios.sokoban.percepts.informed.columns import CHANGES, COUNTS, TOP, change
from scenarios.sokoban.percepts.knot import knot
from scenarios.sokoban.percepts.sense import Sense
from scenarios.sokoban.travel import WORK


class Layout(Sense):
    """The packing order, and how the boxes divide the floor."""

    sees_subgoals, measures = True, 3
    percepts = (
        Percept("packed-change", CHANGES, "change in the boxes that are on goals in their turn"),
        Percept("early-change", CHANGES, "change in the boxes that are on goals before their turn"),
        Percept("rooms-change", CHANGES, "change in the parts into which boxes divide the floor"),
        Percept("rooms", COUNTS, "those parts afterwards"),
        Percept("doorway-change", CHANGES, "change in the boxes that stand in narrow places"),
        Percept(
            "blockers-change", CHANGES, "change in the boxes between any box and a goal that is due"
        ),
        Percept("blockers", COUNTS, "those boxes afterwards"),
    )

    def prepare(self, maze: Maze) -> Array:
        """Return for each cell whether a box there stops the player going straight round it."""
        ring = maze.strides[:, np.newaxis] + [[0, step] for step in np.roll(maze.strides, -1)]
        floor = maze.grid[maze.spots[:, np.newaxis] + ring.ravel()] < maze.size
        sides, corners = floor[:, ::2], floor[:, 1::2]
        joined = sides & corners & np.roll(sides, -1, axis=1)
        return np.append(sides.sum(axis=1) - joined.sum(axis=1) > 1, False)

    def perceive(
        self, maze: Maze, tables: Any, states: States, options: Options, rows: Rows, column: int
    ) -> None:
        _survey(maze.neighbours, maze.ground, states, *options, *maze.order, tables, rows, column)

    def progress_measures(self, maze: Maze, states: States) -> Array:
        """Return the boxes that are packed, minus the parts of the floor, and minus the knot."""
        found: Array = _progress(maze.neighbours, maze.ground, states, *maze.order)
        return found


@njit(cache=True)
def _blockers(neighbours: Array, content: Array, due: Array, marks: Array, queue: Array) -> int:
    """Return the fewest boxes that some box must pass, or its pusher, to a goal that is due."""
    tail = later = 0
    half = len(queue) // 2
    for cell in range(len(content)):
        marks[cell] = 0
        if is_free(content[cell]) and has(due, cell):
            queue[tail], marks[cell], tail = cell, 1, tail + 1
    for count in range(TOP):
        head = 0
        while head < tail:
            cell, head = queue[head], head + 1
            for direction in range(4):
                box = neighbours[cell, direction]
                stand = neighbours[box, direction]
                solid, blocked = content[box] >= BOX, content[stand] >= BOX
                done = (solid and has(due, box)) or (blocked and has(due, stand))
                if done or marks[box] == 1 or WALL in (content[box], content[stand]):
                    continue
                # A box is not in its own way, if the player has room behind it.
                own = blocked and is_free(content[neighbours[stand, direction]])
                if (not blocked) if solid else own:
                    return count
                if not (solid or blocked):
                    queue[tail], marks[box], tail = box, 1, tail + 1
                elif not marks[box]:
                    queue[half + later], marks[box], later = box, 2, later + 1
        tail = 0
        for i in range(later):
            box = queue[half + i]
            if marks[box] == 2:
                if content[box] >= BOX:
                    return count + 1
                queue[tail], marks[box], tail = box, 1, tail + 1
        later = 0
        if not tail:
            return TOP if count else 0
    return TOP


@njit(cache=True)
def _survey(
    neighbours: Array,
    ground: Array,
    states: Array,
    starts: Array,
    actions: Array,
    stages: Array,
    zones: Array,
    narrow: Array,
    rows: Array,
    column: int,
) -> None:
    cells = len(ground)
    content = np.empty(cells, np.uint8)
    marks, queue = np.empty(cells, np.uint32), np.empty(2 * cells, np.uint32)
    for state in range(len(states)):
        unpack(ground, states, state, content)
        boxes = states[state].copy()
        done, early, due = packed(boxes, np.int64(boxes[PLAYER]), stages, zones)
        rooms = count_rooms(neighbours, content, marks, queue)
        blockers = _blockers(neighbours, content, stages[due], marks, queue)
        for option in range(starts[state], starts[state + 1]):
            row, box = rows[option, column:], box_of(actions[option])
            target = box
            if content[box] >= BOX:
                target = np.int64(neighbours[entered_by(actions[option]), actions[option] & 3])
            shift(content, box, target)
            boxes[box >> 5] ^= 1 << (box & 31)
            boxes[target >> 5] ^= 1 << (target & 31)
            now, soon, turn = packed(boxes, entered_by(actions[option]), stages, zones)
            boxes[box >> 5] ^= 1 << (box & 31)
            boxes[target >> 5] ^= 1 << (target & 31)
            parts = count_rooms(neighbours, content, marks, queue)
            between = _blockers(neighbours, content, stages[turn], marks, queue)
            shift(content, target, box)
            row[0], row[1] = change(now - done), change(soon - early)
            row[2], row[3] = change(parts - rooms), min(parts, TOP)
            row[4] = change(np.int64(narrow[target]) - np.int64(narrow[box]))
            row[5], row[6] = change(between - blockers), between


@njit(cache=True)
def _progress(
    neighbours: Array, ground: Array, states: Array, stages: Array, zones: Array
) -> Array:
    cells, found = len(ground), np.empty((len(states), 3), np.int64)
    content, work = np.empty(cells, np.uint8), np.empty((WORK, 4 * cells), np.int32)
    marks, queue = np.empty(cells, np.uint32), np.empty(cells, np.uint32)
    for state in range(len(states)):
        unpack(ground, states, state, content)
        player = np.int64(states[state, PLAYER])
        found[state, 0], _, due = packed(states[state], player, stages, zones)
        found[state, 1] = -count_rooms(neighbours, content, marks, queue)
        found[state, 2] = -knot(neighbours, content, player, stages[due], marks, queue, work)
    return found
