"""The percepts that would hold were each box alone on the board."""

import numpy as np

from learners.kernels import njit
from scenarios.sokoban.kernel import (
    BOX,
    GOAL,
    PLAYER,
    Array,
    Int,
    box_of,
    entered_by,
    unpack,
    walk,
)
from scenarios.sokoban.percepts.informed.columns import (
    BLANK,
    DEAD_CELL,
    DEADLOCK,
    DISTANCE,
    DISTANCE_CHANGE,
    MATCHING_CHANGE,
    TOO_FEW_GOALS,
    TOP,
    WALK,
    change,
)
from scenarios.sokoban.percepts.informed.distances import NEVER, assign, total

MOST_MATCHED = 48  # boxes; sharing out the goals takes cubic time, so beyond it use the nearest


@njit(cache=True)
def perceive_alone(
    neighbours: Array,
    ground: Array,
    states: Array,
    starts: Array,
    actions: Array,
    goals: Array,
    distance: Array,
    live: Array,
    rows: Array,
    column: int,
) -> None:
    """Fill in what would hold were each box alone."""
    cells, count = len(ground), len(goals)
    matched = count if count <= MOST_MATCHED else 0
    content, number = np.empty(cells, np.uint8), np.empty(cells, np.int32)
    steps, reach = np.empty(cells, np.uint32), np.empty(cells, np.uint32)
    costs, kept = np.empty((matched, matched), np.int32), np.empty(matched, np.int32)
    owner, trial = np.empty(matched + 1, np.int32), np.empty(matched + 1, np.int32)
    prices, work = np.empty((4, matched + 1), np.int64), np.empty((3, matched + 1), np.int64)
    for state in range(len(states)):
        unpack(ground, states, state, content)
        walk(neighbours, content, np.int64(states[state, PLAYER]), steps, reach)
        for goal in range(matched + 1):
            owner[goal], prices[0, goal], prices[1, goal] = -1, 0, 0
        boxes = 0
        for cell in range(cells if matched else 0):
            if content[cell] >= BOX:
                number[cell] = boxes
                _cost_row(neighbours, distance, steps, cell, costs[boxes])
                assign(costs, boxes, owner, prices, work)
                boxes += 1
        before = total(costs, owner)
        for option in range(starts[state], starts[state + 1]):
            row = rows[option, column:]
            for percept in range(len(BLANK)):
                row[percept] = BLANK[percept]
            box, behind = box_of(actions[option]), (actions[option] & 3) ^ 2
            target = neighbours[entered_by(actions[option]), behind ^ 2]
            if content[box] < BOX or not live[target]:
                row[DEADLOCK] = DEAD_CELL * (content[box] >= BOX)
                continue
            here = there = NEVER
            side = _nearest_side(neighbours, steps, box) if actions[option] >> 16 else behind
            for goal in range(count):
                if content[goals[goal]] == GOAL or goals[goal] == box:
                    here = min(here, distance[box, side, goal])
                    there = min(there, distance[target, behind, goal])
            row[DISTANCE], row[DISTANCE_CHANGE] = min(there, TOP), change(there - here)
            row[MATCHING_CHANGE] = row[DISTANCE_CHANGE]
            row[WALK] = min(steps[neighbours[box, side]] - 1, TOP)
            if matched:
                moved = np.int64(number[box])
                for goal in range(matched):
                    kept[goal] = costs[moved, goal]
                    costs[moved, goal] = distance[target, behind, goal]
                    trial[goal] = -1 if owner[goal] == moved else owner[goal]
                    prices[2, goal], prices[3, goal] = prices[0, goal], prices[1, goal]
                assign(costs, moved, trial, prices[2:], work)
                after = total(costs, trial)
                row[MATCHING_CHANGE] = change(after - before)
                row[DEADLOCK] = TOO_FEW_GOALS * (after >= NEVER)
                for goal in range(matched):
                    costs[moved, goal] = kept[goal]


@njit(cache=True)
def _nearest_side(neighbours: Array, steps: Array, box: Int) -> int:
    nearest, least = 0, NEVER
    for side in range(4):
        if 0 < steps[neighbours[box, side]] < least:
            nearest, least = side, steps[neighbours[box, side]]
    return nearest


@njit(cache=True)
def _cost_row(neighbours: Array, distance: Array, steps: Array, box: int, costs: Array) -> None:
    """Fill in a box's distances from the sides within reach, or from any side if none is."""
    near = False
    for side in range(4):
        near |= steps[neighbours[box, side]] > 0
    for goal in range(len(costs)):
        costs[goal] = NEVER
        for side in range(4):
            if steps[neighbours[box, side]] > 0 or not near:
                costs[goal] = min(costs[goal], distance[box, side, goal])
