"""What a Sokoban player would tell the agent about a push. It describes; rules choose."""

from typing import Any

import numpy as np
from numba import njit

from cogarch.world import Options, Percept, Rows, States
from scenarios.sokoban.kernel import (
    BOX,
    BOX_ON_GOAL,
    FLOOR,
    GOAL,
    PLAYER,
    WALL,
    Array,
    Int,
    is_free,
    shift,
    unpack,
    walk,
)
from scenarios.sokoban.maze import Maze
from scenarios.sokoban.percepts.distances import NEVER, assign, distances, sides, total
from scenarios.sokoban.percepts.obstacles import lift, pen, routes, sound, stranded, unserved
from scenarios.sokoban.percepts.sense import Sense

MOST_MATCHED = 48  # boxes; sharing out the goals takes cubic time, so beyond it use the nearest
TOP, SWING = 12, 6  # counts stop at TOP, and changes at SWING either way
_COUNT, _CHANGE = tuple(range(TOP + 1)), tuple(range(-SWING, SWING + 1))
_DEADLOCKS = ("none", "dead-cell", "too-few-goals", "stuck", "walled-in")
_ROUTES = ("shorter", "same", "longer", "opened", "closed", "none")
_PERCEPTS = (
    Percept("deadlock", _DEADLOCKS, "why the level could not be finished after the push"),
    Percept("matching-change", _CHANGE, "change in the pushes needed, were each box alone"),
    Percept("distance-change", _CHANGE, "change in this box's distance from a free goal"),
    Percept("distance", _COUNT, "this box's pushes from a free goal afterwards, were it alone"),
    Percept("route", _ROUTES, "what becomes of this box's way to a free goal past the others"),
    Percept("route-length", _COUNT, "this box's pushes to a free goal past the others, afterwards"),
    Percept("pen", ("none", "into", "elsewhere"), "whether it opens an area that cannot wait"),
    Percept("walk", _COUNT, "steps to get behind the box"),
    Percept("boxes-left", _COUNT, "boxes off goals after the push"),
    Percept("onward", ("closer", "aside", "none"), "this box's next push, at best"),
    Percept("undo", ("no", "yes"), "whether the player could get round and push it back"),
    Percept("reach-change", _CHANGE, "change in the cells that the player can walk to"),
    Percept("shut-off", _COUNT, "free cells out of reach after the push"),
    Percept("pushes", _COUNT, "pushes afterwards that are not plainly fatal"),
    Percept("progress", _COUNT, "pushes afterwards that take a box toward a goal"),
    Percept("tangle", _COUNT, "rounds of taking away boxes that can be pushed, until none can"),
    Percept("fixed", _COUNT, "boxes on goals that can never move again"),
    Percept("routeless", _COUNT, "boxes off goals with no way to one past the others"),
    Percept("routeless-change", _CHANGE, "change in the boxes with no way past the others"),
    Percept("cut-off", _COUNT, "boxes and free goals that the boxes on goals keep apart"),
    Percept("cut-off-change", _CHANGE, "change in what the boxes on goals keep apart"),
    Percept("pen-after", ("no", "yes"), "whether the push leaves an area that cannot wait"),
)
(
    DEADLOCK,
    MATCHING_CHANGE,
    DISTANCE_CHANGE,
    DISTANCE,
    ROUTE,
    ROUTE_LENGTH,
    PEN,
    WALK,
    BOXES_LEFT,
    ONWARD,
    UNDO,
    REACH_CHANGE,
    SHUT_OFF,
    PUSHES,
    PROGRESS,
    TANGLE,
    FIXED,
    ROUTELESS,
    ROUTELESS_CHANGE,
    CUT_OFF,
    CUT_OFF_CHANGE,
    PEN_AFTER,
) = range(len(_PERCEPTS))
_BLANK = np.array([SWING if p.values == _CHANGE else 0 for p in _PERCEPTS], np.uint8)
_GOALS_PER_CALL = 32  # so that Ctrl-C is heard on the largest boards


class Informed(Sense):
    """Distances, deadlocks and obstacles. After a walk or a deadlock, the rest are 0 or `none`."""

    percepts = _PERCEPTS

    def prepare(self, maze: Maze) -> tuple[Array, Array, Array]:
        """Return the goals, a lone box's distances from them, and the cells where it has any."""
        goals = np.flatnonzero(maze.ground == GOAL)
        groups = sides(maze.neighbours, maze.ground)
        distance = np.empty((maze.size + 1, 4, len(goals)), np.int16)
        for first in range(0, len(goals), _GOALS_PER_CALL):
            some = goals[first : first + _GOALS_PER_CALL]
            distances(maze.neighbours, groups, some, distance, first)
        return goals, distance, distance.min(axis=(1, 2), initial=NEVER) < NEVER

    def perceive(
        self, maze: Maze, tables: Any, states: States, options: Options, rows: Rows, column: int
    ) -> None:
        goals, distance, live = tables
        given = maze.neighbours, maze.ground, states, *options
        _distances(*given, goals, distance, live, rows, column)
        _obstacles(*given, live, rows, column)


@njit(cache=True)
def _change(difference: int) -> int:
    return min(max(difference, -SWING), SWING) + SWING


@njit(cache=True)
def _distances(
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
            for percept in range(len(_BLANK)):
                row[percept] = _BLANK[percept]
            box, behind = actions[option] >> 2, (actions[option] & 3) ^ 2
            target = neighbours[box, behind ^ 2]
            if content[box] < BOX or not live[target]:
                row[DEADLOCK] = content[box] >= BOX
                continue
            here = there = NEVER
            for goal in range(count):
                if content[goals[goal]] == GOAL or goals[goal] == box:
                    here = min(here, distance[box, behind, goal])
                    there = min(there, distance[target, behind, goal])
            row[DISTANCE], row[DISTANCE_CHANGE] = min(there, TOP), _change(there - here)
            row[MATCHING_CHANGE] = row[DISTANCE_CHANGE]
            row[WALK] = min(steps[neighbours[box, behind]] - 1, TOP)
            if matched:
                moved = np.int64(number[box])
                for goal in range(matched):
                    kept[goal] = costs[moved, goal]
                    costs[moved, goal] = distance[target, behind, goal]
                    trial[goal] = -1 if owner[goal] == moved else owner[goal]
                    prices[2, goal], prices[3, goal] = prices[0, goal], prices[1, goal]
                assign(costs, moved, trial, prices[2:], work)
                after = total(costs, trial)
                row[MATCHING_CHANGE], row[DEADLOCK] = _change(after - before), 2 * (after >= NEVER)
                for goal in range(matched):
                    costs[moved, goal] = kept[goal]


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


@njit(cache=True)
def _cut_off(neighbours: Array, content: Array, boxes: Array, marks: Array, queue: Array) -> int:
    routes(neighbours, content, np.int64(BOX_ON_GOAL), marks, queue)
    return stranded(boxes, content, marks) + unserved(neighbours, content, marks, queue)


@njit(cache=True)
def _obstacles(
    neighbours: Array,
    ground: Array,
    states: Array,
    starts: Array,
    actions: Array,
    live: Array,
    rows: Array,
    column: int,
) -> None:
    """Fill in how the boxes stand in one another's way, for pushes not yet known to be fatal."""
    cells = len(ground)
    content, bare = np.empty(cells, np.uint8), np.empty(cells, np.uint8)
    room = np.empty((8, cells), np.uint32)
    steps, queue, marks, route, fence, spare = room[0], room[1], room[2], room[3], room[4], room[5]
    number = room[6]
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
            row, box = rows[option, column:], np.int64(actions[option] >> 2)
            if content[box] < BOX or row[DEADLOCK]:
                continue
            direction = actions[option] & 3
            target = np.int64(neighbours[box, direction])
            shift(content, box, target)
            boxes[number[box]] = target

            reached = walk(neighbours, content, box, steps, queue)
            shut_off = cells - 1 - count - reached
            row[REACH_CHANGE], row[SHUT_OFF] = _change(reached - reach), min(shut_off, TOP)
            row[UNDO] = steps[neighbours[target, direction]] > 0
            row[PEN] = 0 if not penned else 1 if fence[box] else 2
            row[PEN_AFTER] = shut_off and pen(neighbours, content, live, steps, spare, marks, queue)
            left = astray + (ground[target] == FLOOR) - (ground[box] == FLOOR)
            row[BOXES_LEFT] = min(left, TOP)

            routes(neighbours, content, np.int64(BOX), marks, queue)
            was = 1 if ground[box] == GOAL else route[box]
            now = 1 if ground[target] == GOAL else marks[target]
            if was and now:
                row[ROUTE] = 0 if now < was else 1 if now == was else 2
            else:
                row[ROUTE] = 3 if now else 4 if was else 5
            row[ROUTE_LENGTH] = min(now - 1, TOP) if now else TOP
            without = stranded(boxes, content, marks)
            row[ROUTELESS], row[ROUTELESS_CHANGE] = min(without, TOP), _change(without - routeless)
            _next_pushes(neighbours, content, live, boxes, steps, marks, target, row)

            apart = cut_off
            if GOAL in (ground[box], ground[target]):
                apart = _cut_off(neighbours, content, boxes, marks, queue)
            row[CUT_OFF], row[CUT_OFF_CHANGE] = min(apart, TOP), _change(apart - cut_off)

            for cell in range(cells):
                bare[cell] = content[cell]
            row[TANGLE] = min(lift(neighbours, bare, live, boxes, steps, queue), TOP)
            fixed = 0
            for other in boxes:
                fixed += bare[other] == BOX_ON_GOAL
                row[DEADLOCK] = 3 if bare[other] == BOX else row[DEADLOCK]
            row[FIXED] = min(fixed, TOP)
            if fixed and not row[DEADLOCK]:
                row[DEADLOCK] = 4 * _walled_in(neighbours, content, bare, boxes, marks, queue)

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
