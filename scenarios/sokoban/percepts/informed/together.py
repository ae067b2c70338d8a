"""The percepts of how the boxes stand in one another's way."""

import numpy as np

from learners.kernels import njit
from scenarios.sokoban.kernel import (
    BOX,
    BOX_ON_GOAL,
    FLOOR,
    GOAL,
    PLAYER,
    WALL,
    Array,
    Int,
    box_of,
    entered_by,
    is_free,
    shift,
    unpack,
    walk,
)
from scenarios.sokoban.percepts.informed.columns import (
    BOXES_LEFT,
    CLOSED,
    CUT_OFF,
    CUT_OFF_CHANGE,
    DEADLOCK,
    FIXED,
    LONGER,
    NO_ROUTE,
    ONWARD,
    OPENED,
    PEN,
    PEN_AFTER,
    PROGRESS,
    PUSHES,
    REACH_CHANGE,
    ROUTE,
    ROUTE_LENGTH,
    ROUTELESS,
    ROUTELESS_CHANGE,
    SAME,
    SHORTER,
    SHUT_OFF,
    STUCK,
    TANGLE,
    TOP,
    UNDO,
    WALLED_IN,
    change,
)
from scenarios.sokoban.percepts.informed.corrals import WORK, stays_shut
from scenarios.sokoban.percepts.informed.obstacles import (
    lift,
    pen,
    routes,
    sound,
    stranded,
    unserved,
)


@njit(cache=True)
def _cut_off(neighbours: Array, content: Array, boxes: Array, marks: Array, queue: Array) -> int:
    routes(neighbours, content, np.int64(BOX_ON_GOAL), marks, queue)
    return stranded(boxes, content, marks) + unserved(neighbours, content, marks, queue)


@njit(cache=True)
def perceive_together(
    neighbours: Array,
    ground: Array,
    states: Array,
    starts: Array,
    actions: Array,
    live: Array,
    known: Array,
    rows: Array,
    column: int,
) -> None:
    """Fill in how the boxes stand in one another's way, for pushes not yet known to be fatal."""
    cells = len(ground)
    content, bare = np.empty(cells, np.uint8), np.empty(cells, np.uint8)
    room = np.empty((8, cells), np.uint32)
    steps, queue, marks, route, fence, spare = room[0], room[1], room[2], room[3], room[4], room[5]
    number, work = room[6], np.empty((WORK, cells), np.uint32)
    for state in range(len(states)):
        unpack(ground, states, state, content)
        count = astray = 0
        for cell in range(cells):
            if content[cell] >= BOX:
                room[7, count], number[cell], count = cell, count, count + 1
                astray += content[cell] == BOX
        boxes = room[7, :count]
        reach = walk(neighbours, content, np.int64(states[state, PLAYER]), steps, queue)
        penned = pen(neighbours, content, live, steps, fence, marks, queue)
        routes(neighbours, content, np.int64(BOX), route, queue)
        routeless = stranded(boxes, content, route)
        cut_off = _cut_off(neighbours, content, boxes, marks, queue)
        for option in range(starts[state], starts[state + 1]):
            row, box = rows[option, column:], box_of(actions[option])
            if content[box] < BOX or row[DEADLOCK]:
                continue
            direction, entered = actions[option] & 3, entered_by(actions[option])
            target = np.int64(neighbours[entered, direction])
            shift(content, box, target)
            boxes[number[box]] = target

            reached = walk(neighbours, content, entered, steps, queue)
            shut_off = cells - 1 - count - reached
            row[REACH_CHANGE], row[SHUT_OFF] = change(reached - reach), min(shut_off, TOP)
            row[UNDO] = steps[neighbours[target, direction]] > 0
            row[PEN] = 0 if not penned else 1 if fence[box] else 2
            row[PEN_AFTER] = shut_off and pen(neighbours, content, live, steps, spare, marks, queue)
            left = astray + (ground[target] == FLOOR) - (ground[box] == FLOOR)
            row[BOXES_LEFT] = min(left, TOP)

            routes(neighbours, content, np.int64(BOX), marks, queue)
            was = 1 if ground[box] == GOAL else route[box]
            now = 1 if ground[target] == GOAL else marks[target]
            if was and now:
                row[ROUTE] = SHORTER if now < was else SAME if now == was else LONGER
            else:
                row[ROUTE] = OPENED if now else CLOSED if was else NO_ROUTE
            row[ROUTE_LENGTH] = min(now - 1, TOP) if now else TOP
            without = stranded(boxes, content, marks)
            row[ROUTELESS], row[ROUTELESS_CHANGE] = min(without, TOP), change(without - routeless)
            _next_pushes(neighbours, content, live, boxes, steps, marks, target, row)

            apart = cut_off
            if GOAL in (ground[box], ground[target]):
                apart = _cut_off(neighbours, content, boxes, marks, queue)
            row[CUT_OFF], row[CUT_OFF_CHANGE] = min(apart, TOP), change(apart - cut_off)

            place = live, steps, entered, target
            if shut_off and stays_shut(neighbours, ground, content, *place, known, work):
                row[DEADLOCK] = STUCK
            for cell in range(cells):
                bare[cell] = content[cell]
            tangle = lift(neighbours, bare, live, boxes, np.bool_(False), steps, queue)
            row[TANGLE] = min(tangle, TOP)
            fixed = 0
            for other in boxes:
                fixed += bare[other] == BOX_ON_GOAL
                row[DEADLOCK] = STUCK if bare[other] == BOX else row[DEADLOCK]
            row[FIXED] = min(fixed, TOP)
            if fixed and not row[DEADLOCK]:
                walled_in = _walled_in(neighbours, content, bare, boxes, marks, queue)
                row[DEADLOCK] = WALLED_IN * walled_in

            shift(content, target, box)
            boxes[number[box]] = box


@njit(cache=True)
def _next_pushes(
    neighbours: Array,
    content: Array,
    live: Array,
    boxes: Array,
    steps: Array,
    route: Array,
    pushed: Int,
    row: Array,
) -> None:
    pushes, progress, onward = 0, 0, 2
    for box in boxes:
        for direction in range(4):
            within = steps[neighbours[box, direction ^ 2]] > 0
            if within and sound(neighbours, content, live, np.int64(box), direction):
                closer = content[box] == BOX and 0 < route[neighbours[box, direction]] < route[box]
                pushes, progress = pushes + 1, progress + closer
                onward = min(onward, 1 - closer) if box == pushed else onward
    row[PUSHES], row[PROGRESS], row[ONWARD] = min(pushes, TOP), min(progress, TOP), onward


@njit(cache=True)
def _walled_in(
    neighbours: Array, content: Array, bare: Array, boxes: Array, marks: Array, queue: Array
) -> bool:
    """Whether the boxes left in `bare`, which never move, cut off a box or a goal."""
    for box in boxes:
        bare[box] = WALL if bare[box] == BOX_ON_GOAL else bare[box]
    routes(neighbours, bare, np.int64(BOX), marks, queue)
    if stranded(boxes, content, marks):
        return True
    for box in boxes:
        bare[box] = BOX if is_free(bare[box]) else bare[box]
    return unserved(neighbours, bare, marks, queue) > 0
