"""A level backwards: boxes are pulled off the goals, to the cells where boxes began.

That shows an order in which the goals can be filled, and where boxes must wait meanwhile. A state
is a row as in `scenarios.sokoban.kernel`, with a second set of bits after the boxes': the first
cells that have had their box. An action is the box's cell << 16, plus the place (as in
`scenarios.sokoban.travel`) that it is pulled to.
"""

from __future__ import annotations

import numpy as np

from cogarch.world import GOAL as SOLVED
from cogarch.world import OPEN, BatchWorld, Options, Percepts, Rows, States, Successors
from learners.kernels import njit
from scenarios.sokoban.kernel import (
    BOX,
    BOXED,
    GOAL,
    PLAYER,
    REGION,
    Array,
    Int,
    is_free,
    unpack,
    walk,
)
from scenarios.sokoban.maze import Maze
from scenarios.sokoban.packing import count_rooms, from_nothing, has
from scenarios.sokoban.travel import PLACES, SOURCE, START, WORK, divides, is_first, travel

MARGINS = (2, 0, 2, 5)  # that the tries take in turn
FARTHEST, NEAREST, ASIDE = 2, 1, 4  # the homes, and the cells out of the way, that a box is offered
MOST_NAMED = 4 + FARTHEST + NEAREST + ASIDE


class Backwards(BatchWorld):
    """A box that is home leaves the board, unless that is within `margin` steps of a goal."""

    has_progress = True
    percepts = Percepts(name="sokoban/pulls", declared=True)

    def __init__(self, maze: Maze, start: States, margin: int) -> None:
        self.maze, self._start = maze, start
        near = maze.ground == GOAL
        for _ in range(margin):
            near[:-1] |= near[maze.neighbours[:-1]].any(axis=1)
        self._far = ~near
        self.key_size = 2 * maze.words + 1
        self._homes = maze.content(start)
        self._useful = _within_reach(maze.neighbours, self._homes)
        self.reset()

    def reset(self) -> None:
        maze = self.maze
        full = maze.bits(maze.ground == GOAL)
        anywhere = [maze.size] * 3
        self.state, self.kind = np.array([[*full, *0 * full, *anywhere]], np.uint32), OPEN

    def options(self, states: States) -> Options:
        maze = self.maze
        return Options(*_pulls(maze.neighbours, maze.ground, states, self._homes, self._useful))

    def perceive(self, states: States, options: Options) -> Rows:
        return np.empty((len(options.actions), 0), np.uint8)

    def successors(self, states: States, options: Options) -> Successors:
        given = self.maze.neighbours, self.maze.ground, states, *options
        return Successors(*_pulled(*given, self._homes, self._start, self._far))

    def progress_measures(self, states: States) -> Rows:
        found: Rows = _progress(self.maze.neighbours, self.maze.ground, states, self._homes)
        return found


def stages_along(maze: Maze, start: States, way: States) -> Array:
    """Return the packing order along a `way` back to `start`: the boxes that have left home."""
    boxes = way[::-1, : maze.words]
    waiting = np.bitwise_and.accumulate(boxes & start[0, : maze.words])
    return from_nothing(boxes & ~(waiting & ~boxes[-1]))


@njit(cache=True)
def _within_reach(neighbours: Array, homes: Array) -> Array:
    """Return for each cell whether a lone box could be pushed there from where boxes began."""
    marks, queue, head, tail = homes >= BOX, np.empty(len(homes), np.uint32), 0, 0
    for cell in range(len(homes)):
        queue[tail], tail = cell, tail + marks[cell]
    while head < tail:
        cell, head = queue[head], head + 1
        for direction in range(4):
            target = neighbours[cell, direction]
            if homes[target] and homes[neighbours[cell, direction ^ 2]] and not marks[target]:
                queue[tail], marks[target], tail = target, True, tail + 1
    return marks


@njit(cache=True, forceinline=True)
def _wants(homes: Array, states: Array, state: Int, cell: Int) -> bool:
    """Whether a box began on `cell`, off the goals, and none has come home to it."""
    return homes[cell] == BOX and not has(states[state, (states.shape[1] - 3) // 2 :], cell)


@njit(cache=True)
def _pulls(
    neighbours: Array, ground: Array, states: Array, homes: Array, useful: Array
) -> tuple[Array, Array]:
    """Name each box's single pulls, its farthest and nearest homes, and cells out of the way."""
    cells = len(ground)
    content, work = np.empty(cells, np.uint8), np.empty((WORK, 4 * cells), np.int32)
    steps, queue = np.empty(cells, np.uint32), np.empty(cells, np.uint32)
    starts, count = np.zeros(len(states) + 1, np.int32), 0
    actions = np.empty(len(states) * MOST_NAMED * (homes >= BOX).sum(), np.int32)
    for state in range(len(states)):
        unpack(ground, states, state, content)
        if states[state, PLAYER] == cells - 1:  # a level may end with the player anywhere
            for each in range(cells):
                steps[each] = is_free(content[each])
        else:
            walk(neighbours, content, np.int64(states[state, PLAYER]), steps, queue)
        for box in range(cells):
            room = False
            for side in range(4 if content[box] >= BOX else 0):
                stand = neighbours[box, side]
                room |= steps[stand] > 0 and is_free(content[neighbours[stand, side]])
            if not room:
                continue
            content[box] -= BOXED
            places = work[PLACES, : travel(neighbours, content, box, steps, np.bool_(True), work)]
            far, near, aside = FARTHEST, NEAREST, ASIDE
            for place in places[::-1]:
                home = far > 0 and place >> 2 != box and _wants(homes, states, state, place >> 2)
                if home and is_first(neighbours, work, places, place):
                    actions[count], count, far = box << 16 | place, count + 1, far - 1
            for place in places:
                cell = np.int64(place >> 2)
                if cell == box or not useful[cell]:
                    continue
                single = work[SOURCE, work[SOURCE, place]] == START
                home = near > 0 and (_wants(homes, states, state, cell) or homes[cell] > BOX)
                clear = aside > 0 and not single and not divides(neighbours, work, cell, place & 3)
                if (single or home or clear) and is_first(neighbours, work, places, place):
                    actions[count], count = box << 16 | place, count + 1
                    near, aside = near - home, aside - clear
            content[box] += BOXED
        starts[state + 1] = count
    return starts, actions[:count]


@njit(cache=True)
def _pulled(
    neighbours: Array,
    ground: Array,
    states: Array,
    starts: Array,
    actions: Array,
    homes: Array,
    start: Array,
    far: Array,
) -> tuple[Array, Array]:
    cells, words = len(ground), (states.shape[1] - 3) // 2
    content, steps = np.empty(cells, np.uint8), np.empty(cells, np.uint32)
    reach, kinds = np.empty(cells, np.uint32), np.empty(len(actions), np.uint8)
    after = np.empty((len(actions), states.shape[1]), np.uint32)
    for state in range(len(states)):
        for option in range(starts[state], starts[state + 1]):
            box, cell = actions[option] >> 16, np.int64(actions[option] & 0xFFFF) >> 2
            row = after[option]
            for word in range(len(row)):
                row[word] = states[state, word]
            gone = far[cell] and _wants(homes, states, state, cell)
            row[box >> 5] ^= 1 << (box & 31)
            row[words * gone + (cell >> 5)] ^= 1 << (cell & 31)
            row[REGION] = row[PLAYER] = neighbours[cell, actions[option] & 3]
            unpack(ground, after, option, content)
            for i in range(walk(neighbours, content, np.int64(row[PLAYER]), steps, reach)):
                row[REGION] = min(row[REGION], reach[i])
            done = steps[start[0, PLAYER]] > 0
            for word in range(words):
                done &= row[word] | row[words + word] == start[0, word]
            kinds[option] = SOLVED if done else OPEN
    return after, kinds


@njit(cache=True)
def _progress(neighbours: Array, ground: Array, states: Array, homes: Array) -> Array:
    content, found = np.empty(len(ground), np.uint8), np.zeros((len(states), 2), np.int64)
    marks, queue = np.empty(len(ground), np.uint32), np.empty(len(ground), np.uint32)
    for state in range(len(states)):
        unpack(ground, states, state, content)
        for cell in range(len(ground)):
            found[state, 0] -= content[cell] >= BOX and homes[cell] < BOX
        found[state, 1] = -count_rooms(neighbours, content, marks, queue)
    return found
