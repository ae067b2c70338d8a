"""The knot: the boxes that are left when each that can be brought to a goal is taken away."""

import numpy as np

from learners.kernels import njit
from scenarios.sokoban.kernel import BOX, BOX_ON_GOAL, BOXED, GOAL, WALL, Array, Int, is_free, walk
from scenarios.sokoban.packing import has
from scenarios.sokoban.travel import PLACES, travel


@njit(cache=True)
def knot(
    neighbours: Array,
    bare: Array,
    player: Int,
    kept: Array,
    steps: Array,
    queue: Array,
    work: Array,
) -> int:
    """Count those boxes, and leave only them in the content `bare`. Any on `kept` are walls."""
    left = 0
    for cell in range(len(bare)):
        if bare[cell] >= BOX and has(kept, cell):
            bare[cell] = WALL
        left += bare[cell] >= BOX
    walk(neighbours, bare, player, steps, queue)
    before = left + 1
    while 0 < left < before:
        before = left
        for box in range(len(bare)):
            movable = False
            for side in range(4 if bare[box] >= BOX else 0):
                room = bare[box] == BOX_ON_GOAL or is_free(bare[neighbours[box, side ^ 2]])
                movable |= room and steps[neighbours[box, side]] > 0
            if not movable:
                continue
            bare[box] -= BOXED
            found = False
            for place in work[
                PLACES, : travel(neighbours, bare, box, steps, np.bool_(False), work)
            ]:
                found |= bare[place >> 2] == GOAL
            if found:
                left -= 1
                walk(neighbours, bare, player, steps, queue)
            else:
                bare[box] += BOXED
    return left
