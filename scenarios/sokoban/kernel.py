"""Sokoban's rules of play, written once.

Floor cells are numbered in reading order, and one more number stands for every wall. The numbers
are unsigned, which spares numba a test for a negative index at each step.

    neighbours  uint32[cells + 1, 4]    the cell up, right, down and left of each
    ground      uint8[cells + 1]        WALL, FLOOR or GOAL
    content     uint8[cells + 1]        the same, or BOX or BOX_ON_GOAL
    states      uint32[states, words]   a bit per cell for the boxes, then REGION, PLAYER and LAST
    starts      int32[states + 1]       state i has the options from starts[i] to starts[i + 1]
    actions     int32[options]          4 * the cell that the player enters + the direction; if that
                                        push ends a subgoal, + (the box's first cell + 1) << 16

REGION is the player's cell if operators are single moves. If they are pushes it is the lowest
cell within reach, so that states which differ only by a walk have the same key. LAST is the cell
of the box that was pushed last.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cogarch.world import GOAL as SOLVED
from cogarch.world import OPEN
from learners.kernels import njit

Array = NDArray[Any]
Int = int | np.int64  # numba compiles a kernel again for each width, so callers widen to this

WALL, FLOOR, GOAL, BOX, BOX_ON_GOAL = range(5)
CONTENTS = ("wall", "floor", "goal", "box", "box-on-goal")
DIRECTIONS = ("up", "right", "down", "left")
OFFSETS = ((0, -1), (1, 0), (0, 1), (-1, 0))
REGION, PLAYER, LAST = -3, -2, -1
BOXED = BOX - FLOOR  # what a box adds to a cell's content


@njit(cache=True, forceinline=True)
def is_free(content: int) -> bool:
    """Whether the player or a box may enter a cell that holds `content`."""
    return FLOOR <= content <= GOAL


@njit(cache=True, forceinline=True)
def entered_by(action: Int) -> np.int64:
    """Return the cell on which `action` leaves the player."""
    return np.int64((action & 0xFFFF) >> 2)


@njit(cache=True, forceinline=True)
def box_of(action: Int) -> np.int64:
    """Return the cell from which `action` takes a box, if it moves one."""
    return np.int64((action >> 16) - 1) if action >> 16 else entered_by(action)


@njit(cache=True)
def unpack(ground: Array, states: Array, state: int, content: Array) -> None:
    """Fill `content` from one of `states`."""
    for cell in range(len(ground) - 1):
        content[cell] = ground[cell] + BOXED * (states[state, cell >> 5] >> (cell & 31) & 1)
    content[len(ground) - 1] = WALL


@njit(cache=True)
def walk(neighbours: Array, content: Array, player: Int, steps: Array, reach: Array) -> int:
    """List in `reach` the cells that the player can walk to, and return how many there are.

    `steps` gets one more than the length of the walk to each, and 0 for the others.
    """
    for cell in range(len(steps)):
        steps[cell] = 0
    reach[0], steps[player], head, tail = player, 1, 0, 1
    while head < tail:
        cell, head = reach[head], head + 1
        for direction in range(4):
            other = neighbours[cell, direction]
            if steps[other] == 0 and is_free(content[other]):
                steps[other], reach[tail], tail = steps[cell] + 1, other, tail + 1
    return tail


@njit(cache=True)
def options(neighbours: Array, ground: Array, states: Array, moves: bool) -> tuple[Array, Array]:
    """Return `starts` and `actions`: the legal single moves, or else the pushes within reach."""
    cells = len(ground)
    content, steps = np.empty(cells, np.uint8), np.empty(cells, np.uint32)
    reach, starts = np.empty(cells, np.uint32), np.zeros(len(states) + 1, np.int32)
    actions, count = np.empty(len(states) * 4 * (1 if moves else cells), np.int32), 0
    for state in range(len(states)):
        unpack(ground, states, state, content)
        player = np.int64(states[state, PLAYER])
        if not moves:
            walk(neighbours, content, player, steps, reach)
        for cell in range(player, player + 1) if moves else range(cells - 1):
            if not moves and content[cell] < BOX:
                continue
            for direction in range(4):
                entered = neighbours[cell, direction] if moves else cell
                if content[entered] >= BOX:
                    legal = is_free(content[neighbours[entered, direction]])
                else:
                    legal = is_free(content[entered])
                if legal and (moves or steps[neighbours[cell, direction ^ 2]] > 0):
                    actions[count], count = 4 * entered + direction, count + 1
        starts[state + 1] = count
    return starts, actions[:count]


@njit(cache=True)
def successors(
    neighbours: Array, ground: Array, states: Array, starts: Array, actions: Array, moves: bool
) -> tuple[Array, Array]:
    """Return the state after each of the legal `actions`, and whether it is solved, as a kind."""
    cells = len(ground)
    content, steps = np.empty(cells, np.uint8), np.empty(cells, np.uint32)
    reach, kinds = np.empty(cells, np.uint32), np.empty(len(actions), np.uint8)
    after = np.empty((len(actions), states.shape[1]), np.uint32)
    for state in range(len(states)):
        unpack(ground, states, state, content)
        astray = 0
        for cell in range(cells):
            astray += content[cell] == BOX
        for option in range(starts[state], starts[state + 1]):
            for word in range(states.shape[1]):
                after[option, word] = states[state, word]
            entered, box, left = entered_by(actions[option]), box_of(actions[option]), astray
            after[option, REGION] = after[option, PLAYER] = entered
            if content[box] >= BOX:
                target = after[option, LAST] = neighbours[entered, actions[option] & 3]
                after[option, box >> 5] ^= 1 << (box & 31)
                after[option, target >> 5] ^= 1 << (target & 31)
                left += (ground[target] == FLOOR) - (ground[box] == FLOOR)
                if not moves:
                    shift(content, box, target)
                    for i in range(walk(neighbours, content, entered, steps, reach)):
                        after[option, REGION] = min(after[option, REGION], reach[i])
                    shift(content, target, box)
            kinds[option] = OPEN if left else SOLVED
    return after, kinds


@njit(cache=True, forceinline=True)
def shift(content: Array, source: Int, target: Int) -> None:
    """Move a box within `content`."""
    content[source] -= BOXED
    content[target] += BOXED


@njit(cache=True)
def spell(neighbours: Array, ground: Array, start: Array, actions: Array) -> Array:
    """Return the moves that play `actions`, walks filled in: a direction, plus 4 for a push."""
    cells = len(ground)
    content, steps = np.empty(cells, np.uint8), np.empty(cells, np.uint32)
    reach, moves = np.empty(cells, np.uint32), np.empty(len(actions) * cells, np.uint8)
    unpack(ground, start, 0, content)
    player, count = np.int64(start[0, PLAYER]), 0
    for action in actions:
        entered, direction = np.int64(action >> 2), action & 3
        stand = np.int64(neighbours[entered, direction ^ 2])
        if player != stand:
            walk(neighbours, content, stand, steps, reach)
        while player != stand:
            way = 0
            while steps[neighbours[player, way]] != steps[player] - 1:
                way += 1
            moves[count], player, count = way, np.int64(neighbours[player, way]), count + 1
        pushing = content[entered] >= BOX
        if pushing:
            shift(content, entered, neighbours[entered, direction])
        moves[count], player, count = direction + 4 * pushing, entered, count + 1
    return moves[:count]
