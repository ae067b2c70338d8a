"""How boxes stand in one another's way. No box but the one in question is ever moved.

`live` is bool[cells + 1]: a lone box could get from there to a goal. The other arrays are as in
`scenarios.sokoban.kernel`; `queue` and `marks` are room to work in.
"""

import numpy as np

from learners.kernels import njit
from scenarios.sokoban.kernel import BOX, BOX_ON_GOAL, BOXED, GOAL, WALL, Array, Int, is_free


@njit(cache=True)
def routes(neighbours: Array, content: Array, solid: Int, marks: Array, queue: Array) -> None:
    """Mark each cell with one more than the pushes from it to a free goal; 0 if there is no route.

    Boxes whose content is at least `solid` are in the way. The player is taken to get anywhere.
    """
    head = tail = 0
    for cell in range(len(content)):
        marks[cell] = content[cell] == GOAL
        if content[cell] == GOAL:
            queue[tail], tail = cell, tail + 1
    while head < tail:
        cell, head = queue[head], head + 1
        for direction in range(4):
            box, pushes = neighbours[cell, direction], marks[cell] + 1
            stand = neighbours[box, direction]
            if content[stand] >= solid > content[box] > WALL:
                # A box is not in its own way: it can go two cells on, from where it stands.
                box, stand, pushes = stand, neighbours[stand, direction], pushes + 1
            room = content[box] != WALL and WALL < content[stand] < solid
            if room and not 0 < marks[box] <= pushes:
                marks[box] = pushes
                if content[box] < solid:
                    queue[tail], tail = box, tail + 1


@njit(cache=True)
def stranded(boxes: Array, content: Array, marks: Array) -> int:
    """Count the boxes off goals for which `routes` marked none."""
    count = 0
    for box in boxes:
        count += content[box] == BOX and marks[box] == 0
    return count


@njit(cache=True)
def unserved(neighbours: Array, content: Array, marks: Array, queue: Array) -> int:
    """Count the free goals that no box could be brought to, were the boxes on goals to stay."""
    head = tail = count = 0
    for cell in range(len(content)):
        marks[cell] = content[cell] == BOX
        count += content[cell] == GOAL
        if content[cell] == BOX:
            queue[tail], tail = cell, tail + 1
    while head < tail:
        box, head = queue[head], head + 1
        count -= content[box] == GOAL
        for direction in range(4):
            cell, stand = neighbours[box, direction], neighbours[box, direction ^ 2]
            if marks[cell] == 0 and is_free(content[cell]) and WALL < content[stand] < BOX_ON_GOAL:
                queue[tail], marks[cell], tail = cell, 1, tail + 1
    return count


@njit(cache=True, forceinline=True)
def sound(neighbours: Array, content: Array, live: Array, box: Int, direction: Int) -> bool:
    """Whether a push has room, and neither strands the box nor packs it into a square off goals."""
    target = neighbours[box, direction]
    if not (live[target] and is_free(content[target])):
        return False
    ahead = neighbours[target, direction]
    if is_free(content[ahead]):
        return True
    for turn in ((direction + 1) & 3, (direction + 3) & 3):
        side = neighbours[target, turn]
        if side == ahead:  # two walls: a live corner is a goal
            continue
        corner = neighbours[ahead, turn] if content[ahead] != WALL else neighbours[side, direction]
        packed = not (is_free(content[side]) or is_free(content[corner]))
        astray = BOX in (content[ahead], content[side], content[corner])
        if packed and (astray or content[target] != GOAL):
            return False
    return True


@njit(cache=True)
def lift(
    neighbours: Array,
    content: Array,
    live: Array,
    boxes: Array,
    pulling: np.bool_,
    steps: Array,
    reach: Array,
) -> int:
    """Take away each box that has a sound push, or pull, round after round. Return the rounds.

    The player's reach, in `steps`, grows as boxes go. What is left in `content` can never move.
    """
    rounds = 0
    while True:
        head = tail = 0
        for box in boxes:
            for direction in range(4 if content[box] >= BOX else 0):
                stand = neighbours[box, direction ^ 2]
                if steps[stand] and (
                    live[stand] and is_free(content[neighbours[stand, direction ^ 2]])
                    if pulling
                    else sound(neighbours, content, live, np.int64(box), direction)
                ):
                    reach[tail], tail = box, tail + 1
                    break
        if tail == 0:
            return rounds
        rounds += 1
        for i in range(tail):
            content[reach[i]] -= BOXED
            steps[reach[i]] = 1
        while head < tail:
            cell, head = reach[head], head + 1
            for direction in range(4):
                other = neighbours[cell, direction]
                if steps[other] == 0 and is_free(content[other]):
                    steps[other], reach[tail], tail = 1, other, tail + 1


@njit(cache=True)
def pen(
    neighbours: Array,
    content: Array,
    live: Array,
    steps: Array,
    fence: Array,
    marks: Array,
    queue: Array,
) -> bool:
    """Find an unfinished area out of reach whose fence can only be pushed inwards, and now.

    Players call it a PI-corral: it must be dealt with some time, and waiting gains nothing. Mark
    in `fence` the boxes of the one with the fewest pushes, and return whether there is one.
    """
    for cell in range(len(content)):
        marks[cell] = fence[cell] = 0
    fewest = 1 << 30
    for seed in range(len(content) - 1):
        if steps[seed] or marks[seed] or not is_free(content[seed]):
            continue
        queue[0], marks[seed], head, tail = seed, seed + 1, 0, 1
        unfinished = False
        while head < tail:
            cell, head = queue[head], head + 1
            unfinished |= GOAL <= content[cell] <= BOX
            edge = False
            for direction in range(4):
                edge |= steps[neighbours[cell, direction]] > 0
            for direction in range(0 if edge else 4):  # the area goes on through boxes inside it
                other = neighbours[cell, direction]
                if marks[other] != seed + 1 and content[other] != WALL:
                    queue[tail], marks[other], tail = other, seed + 1, tail + 1
        pushes = 0
        for i in range(tail if unfinished else 0):
            box = queue[i]
            for direction in range(4 if content[box] >= BOX else 0):
                stand, target = neighbours[box, direction ^ 2], neighbours[box, direction]
                if content[stand] == WALL or marks[stand] == seed + 1 or not live[target]:
                    continue
                if marks[target] != seed + 1:
                    unfinished = False
                elif is_free(content[target]):
                    unfinished &= steps[stand] > 0
                    pushes += 1
        if unfinished and pushes < fewest:
            fewest = pushes
            for cell in range(len(content)):
                fence[cell] = marks[cell] == seed + 1
    return fewest < 1 << 30
