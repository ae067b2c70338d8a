"""A level backwards: boxes are pulled off the goals, to the cells where boxes began.

That shows an order in which the goals can be filled, and where boxes must wait meanwhile. A state
is a row as in `scenarios.sokoban.kernel`. An action is the box's cell << 16, plus the place (as in
`scenarios.sokoban.travel`) that it is pulled to. `homes` is the level's first content.
"""

from __future__ import annotations

import numpy as np

from cogarch.world import GOAL as SOLVED
from cogarch.world import LOST, OPEN, BatchWorld, Options, Percepts, Rows, States, Successors
from learners.kernels import njit
from scenarios.sokoban.kernel import (
    BOX,
    BOX_ON_GOAL,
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
from scenarios.sokoban.packing import Order, count_rooms
from scenarios.sokoban.percepts.informed.obstacles import lift
from scenarios.sokoban.travel import PLACES, PULL, SOURCE, START, WORK, divides, is_first, travel

MARGINS = (5, 0, 2, 9, 1)  # that the tries take in turn
FARTHEST, NEAREST, ASIDE = 2, 1, 4  # the homes, and the cells out of the way, that a box is offered
MOST_NAMED = 4 + FARTHEST + NEAREST + ASIDE


class Backwards(BatchWorld):
    """A home that is over some margin from every goal is a sink, where any box leaves the board.

    No one margin suits all levels, nor one set of measures, nor haste to leave: `attempt` chooses.
    """

    has_progress = True
    percepts = Percepts(name="sokoban/pulls", declared=True)

    def __init__(self, maze: Maze, start: States, attempt: int) -> None:
        self.maze, self.key_size = maze, maze.words + 1
        self._homes, self._player = maze.content(start), int(start[0, PLAYER])
        near = maze.ground == GOAL
        for _ in range(MARGINS[attempt % len(MARGINS)]):
            near[:-1] |= near[maze.neighbours[:-1]].any(axis=1)
        self._sinks = (self._homes == BOX) & ~near
        self._urgent = self._sinks & (attempt % 3 < 2)
        self._useful = _within_reach(maze.neighbours, self._homes)
        self._measures = 3 + attempt % 2
        self.reset()

    def reset(self) -> None:
        maze = self.maze
        anywhere = [maze.size] * 3
        self.state = np.array([[*maze.bits(maze.ground == GOAL), *anywhere]], np.uint32)
        self.kind = OPEN

    def options(self, states: States) -> Options:
        return Options(*_pulls(*self._given(states), self._urgent))

    def perceive(self, states: States, options: Options) -> Rows:
        return np.empty((len(options.actions), 0), np.uint8)

    def successors(self, states: States, options: Options) -> Successors:
        return Successors(*_pulled(*self._given(states), *options, self._sinks, self._player))

    def progress_measures(self, states: States) -> Rows:
        """Fewer boxes away from home, rooms, rounds of tangle, and boxes still on goals."""
        found: Rows = _progress(*self._given(states))[:, : self._measures]
        return found

    def _given(self, states: States) -> tuple[Array, Array, Array, Array, Array]:
        return self.maze.neighbours, self.maze.ground, states, self._homes, self._useful


def order_along(maze: Maze, way: States) -> Order:
    """Return the packing order that a `way` backwards shows."""
    steps = np.empty((len(way), maze.size + 1), np.uint32)
    for state, reached in zip(way, steps, strict=True):
        content, player = maze.content(state[np.newaxis]), int(state[PLAYER])
        _reach(maze.neighbours, content, player, reached, np.empty_like(reached))
    return Order.of(way[::-1, : maze.words], maze.bits(steps[::-1] > 0))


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


@njit(cache=True)
def _reach(neighbours: Array, content: Array, player: Int, steps: Array, queue: Array) -> None:
    if player < len(content) - 1:
        walk(neighbours, content, player, steps, queue)
    else:  # a level may end with the player anywhere
        for cell in range(len(content)):
            steps[cell] = is_free(content[cell])


@njit(cache=True)
def _pulls(
    neighbours: Array, ground: Array, states: Array, homes: Array, useful: Array, urgent: Array
) -> tuple[Array, Array]:
    """Name each box's single pulls, its farthest and nearest homes, and cells out of the way.

    While a box can leave at an `urgent` sink, none is parked, which would look like a needed stage.
    """
    cells = len(ground)
    content, work = np.empty(cells, np.uint8), np.empty((WORK, 4 * cells), np.int32)
    steps, queue = np.empty(cells, np.uint32), np.empty(cells, np.uint32)
    starts, count = np.zeros(len(states) + 1, np.int32), 0
    actions = np.empty(len(states) * MOST_NAMED * (homes >= BOX).sum(), np.int32)
    for state in range(len(states)):
        unpack(ground, states, state, content)
        _reach(neighbours, content, np.int64(states[state, PLAYER]), steps, queue)
        for box in range(cells):
            room = False
            for side in range(4 if content[box] >= BOX else 0):
                stand = neighbours[box, side]
                room |= steps[stand] > 0 and is_free(content[neighbours[stand, side]])
            if not room:
                continue
            content[box] -= BOXED
            places = work[PLACES, : travel(neighbours, content, box, steps, PULL, work)]
            far, near, aside = FARTHEST, NEAREST, ASIDE
            for place in places[::-1]:
                home = far > 0 and place >> 2 != box and homes[place >> 2] == BOX
                if home and is_first(neighbours, work, places, place):
                    actions[count], count, far = box << 16 | place, count + 1, far - 1
            for place in places:
                cell = np.int64(place >> 2)
                if cell == box or not useful[cell]:
                    continue
                single = work[SOURCE, work[SOURCE, place]] == START
                home = near > 0 and homes[cell] >= BOX
                clear = aside > 0 and not single and not divides(neighbours, work, cell, place & 3)
                if (single or home or clear) and is_first(neighbours, work, places, place):
                    actions[count], count = box << 16 | place, count + 1
                    near, aside = near - home, aside - clear
            content[box] += BOXED
        leaving = int(starts[state])
        for action in actions[starts[state] : count]:
            if urgent[(action & 0xFFFF) >> 2]:
                actions[leaving], leaving = action, leaving + 1
        starts[state + 1] = count = leaving if leaving > starts[state] else count
    return starts, actions[:count]


@njit(cache=True)
def _pulled(
    neighbours: Array,
    ground: Array,
    states: Array,
    homes: Array,
    useful: Array,
    starts: Array,
    actions: Array,
    sinks: Array,
    player: int,
) -> tuple[Array, Array]:
    """A state is lost if boxes that can never be pulled are astray, or keep `player`'s cell off."""
    content, work = np.empty(len(ground), np.uint8), np.empty((3, len(ground)), np.uint32)
    steps, reach, kinds = work[0], work[1], np.empty(len(actions), np.uint8)
    after = np.empty((len(actions), states.shape[1]), np.uint32)
    for state in range(len(states)):
        for option in range(starts[state], starts[state + 1]):
            box, cell = actions[option] >> 16, np.int64(actions[option] & 0xFFFF) >> 2
            row = after[option]
            for word in range(len(row)):
                row[word] = states[state, word]
            row[box >> 5] ^= 1 << (box & 31)
            row[cell >> 5] ^= (not sinks[cell]) << (cell & 31)
            row[REGION] = row[PLAYER] = neighbours[cell, actions[option] & 3]
            unpack(ground, after, option, content)
            for i in range(walk(neighbours, content, np.int64(row[PLAYER]), steps, reach)):
                row[REGION] = min(row[REGION], reach[i])
            boxes = _listed(content, work[2])
            if steps[player] and not _astray(boxes, content, homes):
                kinds[option] = SOLVED
                continue
            lift(neighbours, content, useful, boxes, np.bool_(True), steps, reach)
            kinds[option] = OPEN if steps[player] and not _astray(boxes, content, homes) else LOST
    return after, kinds


@njit(cache=True)
def _progress(
    neighbours: Array, ground: Array, states: Array, homes: Array, useful: Array
) -> Array:
    content, work = np.empty(len(ground), np.uint8), np.empty((3, len(ground)), np.uint32)
    steps, queue, found = work[0], work[1], np.zeros((len(states), 4), np.int64)
    for state in range(len(states)):
        unpack(ground, states, state, content)
        boxes = _listed(content, work[2])
        found[state, 0] = -_astray(boxes, content, homes)
        found[state, 1] = -count_rooms(neighbours, content, steps, queue)
        for box in boxes:
            found[state, 3] -= content[box] == BOX_ON_GOAL and homes[box] < BOX
        _reach(neighbours, content, np.int64(states[state, PLAYER]), steps, queue)
        found[state, 2] = -lift(neighbours, content, useful, boxes, np.bool_(True), steps, queue)
    return found


@njit(cache=True, forceinline=True)
def _listed(content: Array, room: Array) -> Array:
    count = 0
    for cell in range(len(content)):
        room[count], count = cell, count + (content[cell] >= BOX)
    return room[:count]


@njit(cache=True, forceinline=True)
def _astray(boxes: Array, content: Array, homes: Array) -> int:
    count = 0
    for box in boxes:
        count += content[box] >= BOX > homes[box]
    return count
