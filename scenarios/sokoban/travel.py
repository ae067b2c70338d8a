"""Where one box can be pushed or pulled while the others stay put.

A place is 4 * the box's cell + the side of it on which the player stands. `content` is as in
`scenarios.sokoban.kernel`, without the box that travels. `work` is int32[WORK, 4 * (cells + 1)].
"""

import numpy as np

from learners.kernels import njit
from scenarios.sokoban.kernel import GOAL, Array, Int, is_free

ORDER, LOW, BLOCK, ABOVE, NEXT, VISITS, PLACES, SOURCE, WORK = range(9)
UNSEEN, START = -2, -1  # as a place's SOURCE, which is otherwise the place before it
# These are numpy's, since numba would compile `travel` anew for each plain number.
PUSH, PULL, PUSH_TO_GOAL = map(np.int64, range(3))


@njit(cache=True)
def find_blocks(neighbours: Array, content: Array, root: Int, work: Array) -> None:
    """Label the biconnected blocks of the floor around `root` (Hopcroft and Tarjan)."""
    order, low, block, above = work[ORDER], work[LOW], work[BLOCK], work[ABOVE]
    turn, visits = work[NEXT], work[VISITS]
    for each in range(len(content)):
        order[each] = 0
    cell, count = np.int64(root), 1
    order[cell], low[cell], above[cell], turn[cell], visits[0] = 1, 1, -1, 0, cell
    while cell >= 0:
        if turn[cell] == 4:
            below, cell = cell, np.int64(above[cell])
            if cell >= 0:
                low[cell] = min(low[cell], low[below])
            continue
        other = np.int64(neighbours[cell, turn[cell]])
        turn[cell] += 1
        if order[other]:
            low[cell] = min(low[cell], order[other])
        elif is_free(content[other]):
            visits[count], count = other, count + 1
            order[other], low[other], above[other], turn[other] = count, count, cell, 0
            cell = other
    for i in range(1, count):
        cell = np.int64(visits[i])
        block[cell] = cell if low[cell] >= order[above[cell]] else block[above[cell]]


@njit(cache=True, forceinline=True)
def side_of(neighbours: Array, work: Array, cell: Int, side: Int) -> int:
    """Return a label that sides of a box on `cell` share if the player can walk between them."""
    other = np.int64(neighbours[cell, side])
    if not work[ORDER, other]:
        return -1
    label: int = work[BLOCK, other if work[ORDER, other] > work[ORDER, cell] else cell]
    return label


@njit(cache=True)
def divides(neighbours: Array, work: Array, cell: Int, side: Int) -> bool:
    """Whether a box on `cell` keeps a player on this `side` of it from another side."""
    mine = side_of(neighbours, work, cell, side)
    for other in range(4):
        if side_of(neighbours, work, cell, other) not in (np.int32(mine), np.int32(-1)):
            return True
    return False


@njit(cache=True)
def travel(neighbours: Array, content: Array, box: Int, steps: Array, how: Int, work: Array) -> int:
    """List the places that `box` can be brought to, nearest first, and return how many there are.

    They begin with its own, on the sides where `steps` is not 0. Each other one is as the box
    arrives, and has the place before it as its SOURCE. PUSH_TO_GOAL ends the list at a free goal.
    """
    find_blocks(neighbours, content, box, work)
    places, source, pulling = work[PLACES], work[SOURCE], how == PULL
    for each in range(4 * len(content)):
        source[each] = UNSEEN
    head = tail = 0
    for side in range(4):
        if steps[neighbours[box, side]]:
            places[tail], source[4 * box + side], tail = 4 * box + side, START, tail + 1
    while head < tail:
        place, head = np.int64(places[head]), head + 1
        cell, mine = place >> 2, side_of(neighbours, work, place >> 2, place & 3)
        for side in range(4):
            target = np.int64(neighbours[cell, side if pulling else side ^ 2])
            needed = neighbours[target, side] if pulling else target
            fresh = source[4 * target + side] == UNSEEN and is_free(content[needed])
            if fresh and side_of(neighbours, work, cell, side) == mine:
                places[tail], source[4 * target + side], tail = 4 * target + side, place, tail + 1
                if how == PUSH_TO_GOAL and content[target] == GOAL:
                    return tail
    return tail


@njit(cache=True)
def is_first(neighbours: Array, work: Array, places: Array, place: Int) -> bool:
    """Whether no nearer place leaves the box and the player as this one does."""
    cell, mine = place >> 2, side_of(neighbours, work, place >> 2, place & 3)
    for other in places:
        if other >> 2 == cell and side_of(neighbours, work, cell, other & 3) == mine:
            return bool(other == place)
    return True
