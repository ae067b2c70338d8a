"""The order in which a level's goals can be filled, and how far a state has got with it.

stages  uint32[stages, words]  the cells that hold boxes at each stage, as a state's bits. The first
                               is empty and the last is the goals. The cells that a stage adds are
                               `due` together, in any order
zones   uint32[stages, words]  where the player must be by then, since those boxes may shut it out
"""

from typing import NamedTuple

import numpy as np

from learners.kernels import njit
from scenarios.sokoban.kernel import BOX, BOX_ON_GOAL, GOAL, Array, Int, is_free
from scenarios.sokoban.travel import PLACES, PULL, WORK, travel

MOST_WORK = 20_000_000  # goals squared times cells; beyond it, all goals have one turn


class Order(NamedTuple):
    """A packing order."""

    stages: Array
    zones: Array

    @classmethod
    def of(cls, stages: Array, zones: Array | None = None) -> "Order":
        """Return it, beginning with an empty stage. With no `zones`, the player may be anywhere."""
        anywhere, missing = ~(0 * stages), int(stages[0].any())
        zones = anywhere if zones is None else zones
        return cls(
            np.vstack([0 * stages[:missing], stages]), np.vstack([anywhere[:missing], zones])
        )


def order_goals(neighbours: Array, ground: Array, start: Array) -> Array:
    """Return bool[stages, cells + 1], by emptying the goals. `start` is the first content.

    Each round takes away the boxes that can be pulled to where many boxes began. If there is none,
    some would have to be parked, and it takes those with most room.
    """
    goals, content = np.flatnonzero(ground == GOAL), ground.copy()
    content[goals] = BOX_ON_GOAL
    stages, left = [content == BOX_ON_GOAL], goals
    while len(left) and len(goals) ** 2 * len(ground) <= MOST_WORK:
        room = _room_to_leave(neighbours, content, start, left)
        going = 3 * room >= room.max()
        content[left[going]], left = GOAL, left[~going]
        stages.append(content == BOX_ON_GOAL)
    return np.array(stages[::-1])


@njit(cache=True)
def _room_to_leave(neighbours: Array, content: Array, start: Array, goals: Array) -> Array:
    cells = len(content)
    work, room = np.empty((WORK, 4 * cells), np.int32), np.zeros(len(goals), np.int64)
    outside, queue = np.zeros(cells, np.uint32), np.empty(cells, np.uint32)
    for cell in range(cells):
        if start[cell] == BOX and not outside[cell]:
            flood(neighbours, content, cell, outside, queue)
    for i in range(len(goals)):
        content[goals[i]] = GOAL
        for j in range(travel(neighbours, content, goals[i], outside, PULL, work)):
            cell = work[PLACES, j] >> 2
            room[i] += 4 * cells * (start[cell] == BOX) + (cell != goals[i])
        content[goals[i]] = BOX_ON_GOAL
    return room


@njit(cache=True)
def flood(neighbours: Array, content: Array, seed: int, marks: Array, queue: Array) -> None:
    """Mark the free cells that can be walked to from `seed`, keeping other marks."""
    queue[0], marks[seed], head, tail = seed, 1, 0, 1
    while head < tail:
        cell, head = queue[head], head + 1
        for direction in range(4):
            other = neighbours[cell, direction]
            if not marks[other] and is_free(content[other]):
                queue[tail], marks[other], tail = other, 1, tail + 1


@njit(cache=True)
def count_rooms(neighbours: Array, content: Array, marks: Array, queue: Array) -> int:
    """Count the parts into which the boxes divide the floor."""
    count = 0
    for cell in range(len(content)):
        marks[cell] = 0
    for cell in range(len(content)):
        if not marks[cell] and is_free(content[cell]):
            flood(neighbours, content, cell, marks, queue)
            count += 1
    return count


@njit(cache=True, forceinline=True)
def has(bits: Array, cell: Int) -> bool:
    """Whether `cell` is among `bits`."""
    return bool(bits[cell >> 5] >> (cell & 31) & 1)


@njit(cache=True, forceinline=True)
def _count(bits: Int) -> int:
    count = 0
    while bits:
        bits, count = bits & (bits - 1), count + 1
    return count


@njit(cache=True)
def packed(boxes: Array, player: Int, stages: Array, zones: Array) -> tuple[int, int, int]:
    """Return the steps of the order that are done, the boxes on goals early, and the next stage."""
    last = stage = len(stages) - 1
    word, shut_out = 0, -1
    while word < stages.shape[1]:
        stage, word = (stage - 1, 0) if stages[stage, word] & ~boxes[word] else (stage, word + 1)
        if word == stages.shape[1] and not has(zones[stage], player):
            stage, word, shut_out = stage - 1, 0, stage
    following, early = min(stage + 1, last), 0
    done = -int(following == shut_out)
    for word in range(stages.shape[1]):
        for each in range(1, following + 1):
            added = stages[each, word] & ~stages[each - 1, word]
            done += _count(np.int64(added & boxes[word] if each > stage else added))
        spare = boxes[word] & ~stages[stage, word] & ~stages[following, word]
        early += _count(np.int64(spare & stages[last, word]))
    return done, early, following
