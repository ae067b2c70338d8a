"""The knot: the boxes that are left when each that can be brought to a goal is taken away."""

from learners.kernels import njit
from scenarios.sokoban.kernel import BOX, BOX_ON_GOAL, BOXED, GOAL, WALL, Array, Int, is_free, walk
from scenarios.sokoban.packing import flood, has
from scenarios.sokoban.travel import ORDER, PLACES, PUSH_TO_GOAL, travel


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
    box = untried = len(bare)  # cells to look at, since a box last went
    while left and untried:
        box, untried = box + 1 if box + 1 < len(bare) else 0, untried - 1
        movable = False
        for side in range(4 if bare[box] >= BOX else 0):
            room = bare[box] == BOX_ON_GOAL or is_free(bare[neighbours[box, side ^ 2]])
            movable |= room and steps[neighbours[box, side]] > 0
        if not movable:
            continue
        bare[box] -= BOXED
        end = box
        if bare[box] != GOAL and _has_route(neighbours, bare, box, work):
            count = travel(neighbours, bare, box, steps, PUSH_TO_GOAL, work)
            end = work[PLACES, count - 1] >> 2
        if bare[end] == GOAL:
            left, untried = left - 1, len(bare)
            flood(neighbours, bare, box, steps, queue)
        else:
            bare[box] += BOXED
    return left


@njit(cache=True)
def _has_route(neighbours: Array, bare: Array, box: Int, work: Array) -> bool:
    """Whether `box` could reach a goal if the player got anywhere. That is quick to rule out."""
    marks, queue = work[ORDER], work[PLACES]
    for cell in range(len(bare)):
        marks[cell] = 0
    queue[0], marks[box], head, tail = box, 1, 0, 1
    while head < tail:
        cell, head = queue[head], head + 1
        for side in range(4):
            target, stand = neighbours[cell, side], neighbours[cell, side ^ 2]
            if not marks[target] and is_free(bare[target]) and is_free(bare[stand]):
                if bare[target] == GOAL:
                    return True
                queue[tail], marks[target], tail = target, 1, tail + 1
    return False
