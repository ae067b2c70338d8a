"""Whether an area that boxes shut off could be opened again, were those its only boxes.

Players call such an area a corral. `known` is uint64[a power of two]: the hash of a corral that has
been tried, with 1 in its last bit if it stays shut. `work` is uint32[WORK, cells + 1].
"""

import numpy as np

from learners.kernels import njit
from scenarios.sokoban.kernel import BOX, BOXED, WALL, Array, Int, is_free, walk
from scenarios.sokoban.percepts.informed.obstacles import sound

MARKS, AREA, STEPS, QUEUE, WORK = range(5)
MOST_BOXES, MOST_TRIED = 12, 100  # in a corral, and positions of them; beyond either, it may open
KNOWN = 1 << 15


@njit(cache=True)
def stays_shut(
    neighbours: Array,
    ground: Array,
    content: Array,
    live: Array,
    steps: Array,
    player: Int,
    box: Int,
    known: Array,
    work: Array,
) -> bool:
    """Whether a corral beside `box` can be neither opened nor finished. `steps` is the reach."""
    marks, area = work[MARKS], work[AREA]
    for side in range(8):
        seed = np.int64(neighbours[box, side & 3])
        if side > 3 and content[seed] >= BOX:
            seed = np.int64(neighbours[seed, side & 3])
        if steps[seed] or not is_free(content[seed]):
            continue
        for each in range(len(content)):
            marks[each] = 0
        area[0], marks[seed], head, tail, key = seed, 1, 0, 1, np.uint64(0)
        while head < tail:
            cell, head = np.int64(area[head]), head + 1
            key += _hash(2 * cell + (content[cell] >= BOX))
            for direction in range(4):
                other = neighbours[cell, direction]
                if not (marks[other] or steps[other]) and content[other] != WALL:
                    area[tail], marks[other], tail = other, 1, tail + 1
        key = (key + _hash(-1 - _corner(steps))) & ~np.uint64(1)
        slot = np.int64(key >> np.uint64(32)) & (len(known) - 1)
        if known[slot] & ~np.uint64(1) != key:
            shut = _try(neighbours, ground, content, live, player, area[:tail], work)
            known[slot] = key | np.uint64(shut)
        return bool(known[slot] & np.uint64(1))
    return False


@njit(cache=True, forceinline=True)
def _hash(number: Int) -> np.uint64:
    mixed = np.uint64(number + 1) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(31)) * np.uint64(0xBF58476D1CE4E5B9)
    return mixed ^ mixed >> np.uint64(29)


@njit(cache=True, forceinline=True)
def _corner(steps: Array) -> int:
    """Return the first cell within reach, which stands for them all."""
    cell = 0
    while not steps[cell]:
        cell += 1
    return cell


@njit(cache=True, forceinline=True)
def _opened(area: Array, content: Array, steps: Array) -> bool:
    opened = True
    for cell in area:
        opened &= steps[cell] > 0 or content[cell] >= BOX
    return opened


@njit(cache=True)
def _try(
    neighbours: Array,
    ground: Array,
    content: Array,
    live: Array,
    player: Int,
    area: Array,
    work: Array,
) -> bool:
    """Try the pushes of the area's boxes, depth first. One that is pushed out of it is gone."""
    marks, steps, nowhere = work[MARKS], work[STEPS], len(ground) - 1
    waiting, count = np.empty((2 * MOST_BOXES * MOST_TRIED, MOST_BOXES + 1), np.int32), 0
    for cell in area:
        if content[cell] >= BOX:
            if count == MOST_BOXES:
                return False
            waiting[0, count], count = cell, count + 1
    waiting[0, count], top = player, 1
    bare, seen, tried = ground.copy(), np.empty(MOST_TRIED, np.uint64), 0
    boxes = np.empty(count + 1, np.int32)
    while top:
        top, astray, key = top - 1, False, np.uint64(0)
        for i in range(count + 1):
            boxes[i] = waiting[top, i]
        for box in boxes[:count]:
            bare[box] += BOXED * (box != nowhere)
            astray, key = astray or bare[box] == BOX, key + _hash(box)
        if not astray or tried == MOST_TRIED or top + 4 * count > len(waiting):
            return False
        walk(neighbours, bare, np.int64(boxes[count]), steps, work[QUEUE])
        key += _hash(-1 - _corner(steps))
        if _opened(area, bare, steps):
            return False
        fresh = True
        for other in seen[:tried]:
            fresh &= other != key
        seen[tried], tried = key, tried + fresh
        for push in range(8 * count * fresh):  # twice round, so that those out of it come first
            i, direction = (push >> 2) % count, push & 3
            box, target = np.int64(boxes[i]), neighbours[boxes[i], direction]
            if box == nowhere or (not marks[target]) != (push >= 4 * count):
                continue
            if steps[neighbours[box, direction ^ 2]] and sound(
                neighbours, bare, live, box, direction
            ):
                for j in range(count):
                    waiting[top, j] = boxes[j]
                waiting[top, i], waiting[top, count] = target if marks[target] else nowhere, box
                top += 1
        for box in boxes[:count]:
            bare[box] = ground[box]
    return True
