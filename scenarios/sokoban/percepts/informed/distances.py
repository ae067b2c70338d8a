"""How far boxes are from goals, were each alone, and the cheapest way to share the goals out.

distance  int16[cells + 1, 4, goals]  pushes to each goal, with the player on a given side
costs     int32[boxes, goals]         the same for the boxes of one state
owner     int32[goals + 1]            the box that each goal is given to, or -1
prices    int64[2, goals + 1]         the Hungarian method's duals: of boxes, then of goals
"""

import numpy as np

from learners.kernels import njit
from scenarios.sokoban.kernel import WALL, Array, Int

NEVER = 30_000


@njit(cache=True)
def sides(neighbours: Array, ground: Array) -> Array:
    """Return int8[cells, 4]: equal for the sides of a box that the player can walk between."""
    cells = len(ground) - 1
    groups = np.empty((cells + 1, 4), np.int8)
    seen, queue = np.zeros(cells + 1, np.int32), np.empty(cells + 1, np.int32)
    for box in range(cells + 1):
        left = 0
        for side in range(4):
            groups[box, side] = -1
            left += ground[neighbours[box, side]] != WALL
        seen[box] = seen[cells] = box + 1
        for first in range(4):
            if seen[neighbours[box, first]] == box + 1:
                continue
            queue[0], seen[neighbours[box, first]] = neighbours[box, first], box + 1
            head, tail = 0, 1
            while head < tail and left:
                cell, head = queue[head], head + 1
                for side in range(4):
                    other = neighbours[cell, side]
                    if other == box:
                        groups[box, side ^ 2], left = first, left - 1
                    elif seen[other] != box + 1:
                        queue[tail], seen[other], tail = other, box + 1, tail + 1
    return groups


@njit(cache=True)
def fill_distances(
    neighbours: Array, groups: Array, goals: Array, distance: Array, first: int
) -> None:
    """Fill `distance` for `goals`, from column `first` on, by pulling a lone box from each."""
    queue, pulls = np.empty(4 * len(groups), np.int32), np.empty(4 * len(groups), np.int32)
    for i in range(len(goals)):
        for place in range(len(pulls)):
            pulls[place] = NEVER
        head, tail = 0, 4
        for side in range(4):
            queue[side], pulls[4 * goals[i] + side] = 4 * goals[i] + side, 0
        while head < tail:
            place, head = queue[head], head + 1
            box, side = neighbours[place >> 2, place & 3], place & 3
            for other in range(4):
                joined = groups[box, side] >= 0 and groups[box, other] == groups[box, side]
                if joined and pulls[4 * box + other] == NEVER:
                    pulls[4 * box + other] = pulls[place] + 1
                    queue[tail], tail = 4 * box + other, tail + 1
        for place in range(len(pulls)):
            distance[place >> 2, place & 3, first + i] = pulls[place]


@njit(cache=True)
def assign(costs: Array, box: Int, owner: Array, prices: Array, work: Array) -> None:
    """Give `box` a goal along the cheapest augmenting path. `work` is int64[3, goals + 1]."""
    goals = goal = len(costs)
    owner[goals] = box
    for other in range(goals + 1):
        work[0, other], work[1, other] = 1 << 60, 0  # slack, and whether it is in the tree
    while owner[goal] >= 0:
        work[1, goal], holder, least, closest = 1, owner[goal], 1 << 60, 0
        for other in range(goals):
            if not work[1, other]:
                slack = costs[holder, other] - prices[0, holder] - prices[1, other]
                if slack < work[0, other]:
                    work[0, other], work[2, other] = slack, goal
                if work[0, other] < least or (work[0, other] == least and owner[other] < 0):
                    least, closest = work[0, other], other
        for other in range(goals + 1):
            if work[1, other]:
                prices[0, owner[other]] += least
                prices[1, other] -= least
            else:
                work[0, other] -= least
        goal = closest
    while goal != goals:
        owner[goal] = owner[work[2, goal]]
        goal = work[2, goal]


@njit(cache=True)
def total(costs: Array, owner: Array) -> int:
    """Return the pushes that the sharing-out `owner` needs."""
    pushes = 0
    for goal in range(len(costs)):
        pushes += costs[owner[goal], goal]
    return pushes
