"""Kernels for the subgoal "bring this box to that cell", as one step of a problem space.

Its action is that of its last push, with the box's first cell in the high bits: see
`kernel.box_of`. `near` is uint32[cells + 1]: one more than a lone box's pushes to a goal, or 0.
"""

import numpy as np

from learners.kernels import njit
from scenarios.sokoban import kernel
from scenarios.sokoban.kernel import BOXED, GOAL, LAST, PLAYER, Array, Int, unpack, walk
from scenarios.sokoban.packing import has, packed
from scenarios.sokoban.percepts.informed.obstacles import sound
from scenarios.sokoban.travel import PLACES, PUSH, SOURCE, START, WORK, divides, is_first, travel

# For each box, the nearest of these cells are named: goals whose turn it is, other goals, and cells
# that are out of the way. If no goal is due, so is the last such cell that brings it closer to one.
DUE, EARLY, ASIDE = range(3)
NAMED = np.array([3, 1, 2])
MOST_NAMED = int(NAMED.sum()) + 1


@njit(cache=True)
def with_subgoals(
    neighbours: Array,
    ground: Array,
    states: Array,
    starts: Array,
    pushes: Array,
    stages: Array,
    zones: Array,
    near: Array,
) -> tuple[Array, Array, int]:
    """Return `starts` and `actions` with the subgoals after the pushes, and the places searched."""
    cells = len(ground)
    content, work = np.empty(cells, np.uint8), np.empty((WORK, 4 * cells), np.int32)
    steps, queue = np.empty(cells, np.uint32), np.empty(cells, np.uint32)
    actions = np.empty(len(pushes) * (1 + MOST_NAMED), np.int32)
    ends, count, searched = np.zeros(len(starts), np.int32), 0, 0
    for state in range(len(states)):
        unpack(ground, states, state, content)
        player = np.int64(states[state, PLAYER])
        walk(neighbours, content, player, steps, queue)
        due = stages[packed(states[state], player, stages, zones)[2]]
        mine = pushes[starts[state] : starts[state + 1]]
        for push in mine:  # assigning to a slice takes seconds to compile
            actions[count] = push
            count += 1
        last = np.int64(-1)
        for push in mine:
            box = np.int64(push >> 2)
            if box == last or not near[neighbours[box, push & 3]]:
                continue
            last = box
            content[box] -= BOXED
            places = work[PLACES, : travel(neighbours, content, box, steps, PUSH, work)]
            searched += len(places)
            count += _name(neighbours, content, box, places, work, due, near, actions[count:])
            content[box] += BOXED
        ends[state + 1] = count
    return ends, actions[:count], searched


@njit(cache=True)
def _name(
    neighbours: Array,
    content: Array,
    box: Int,
    places: Array,
    work: Array,
    due: Array,
    near: Array,
    named: Array,
) -> int:
    """Name the nearest goals whose turn it is, other goals, and cells that are out of the way."""
    count = 0
    left = NAMED.copy()
    toward, least = np.int64(-1), near[box] - 1
    for place in places:
        cell, side = np.int64(place >> 2), np.int64(place & 3)
        if cell == box or not near[cell]:
            continue
        kind = DUE if has(due, cell) else EARLY if content[cell] == GOAL else ASIDE
        closer = kind == ASIDE and near[cell] < least
        if not (left[kind] or closer) or not is_first(neighbours, work, places, place):
            continue
        entered = np.int64(neighbours[cell, side])
        if work[SOURCE, work[SOURCE, place]] == START:
            continue  # a single push, which is an option already
        if not sound(neighbours, content, near, entered, side ^ 2):
            continue
        if kind == ASIDE and divides(neighbours, work, cell, side):
            continue
        action = (box + 1) << 16 | 4 * entered + (side ^ 2)
        if left[kind]:
            named[count], count = action, count + 1
            left[kind] -= 1
        else:
            toward, least = action, near[cell]
    if toward >= 0 and left[DUE] == NAMED[DUE]:
        named[count], count = toward, count + 1
    return count


@njit(cache=True)
def pushes_of(neighbours: Array, ground: Array, state: Array, action: int) -> Array:
    """Return the fewest pushes that do `action` in `state`, which is one row."""
    cells, box = len(ground), kernel.box_of(action)
    content, work = np.empty(cells, np.uint8), np.empty((WORK, 4 * cells), np.int32)
    steps, queue = np.empty(cells, np.uint32), np.empty(cells, np.uint32)
    unpack(ground, state, 0, content)
    walk(neighbours, content, np.int64(state[0, PLAYER]), steps, queue)
    content[box] -= BOXED
    count = travel(neighbours, content, box, steps, PUSH, work)
    pushes, direction = np.empty(count, np.int32), action & 3
    place = 4 * np.int64(neighbours[kernel.entered_by(action), direction]) + (direction ^ 2)
    while work[SOURCE, place] != START:
        count -= 1
        pushes[count] = work[SOURCE, place] & ~3 | (place & 3) ^ 2
        place = work[SOURCE, place]
    return pushes[count:]


@njit(cache=True)
def last_pushes(
    neighbours: Array, states: Array, starts: Array, actions: Array
) -> tuple[Array, Array, Array]:
    """Return the same options as plain pushes: a subgoal's last, in the state just before it."""
    before = np.empty((len(states) + len(actions), states.shape[1]), np.uint32)
    firsts, count = np.empty(len(before) + 1, np.int32), 0
    for state in range(len(states)):
        before[count], firsts[count], count = states[state], starts[state], count + 1
        for option in range(starts[state], starts[state + 1]):
            if actions[option] >> 16:
                box, entered = kernel.box_of(actions[option]), kernel.entered_by(actions[option])
                row = before[count]
                for word in range(len(row)):
                    row[word] = states[state, word]
                row[box >> 5] ^= 1 << (box & 31)
                row[entered >> 5] ^= 1 << (entered & 31)
                row[PLAYER], row[LAST] = neighbours[entered, actions[option] & 3 ^ 2], entered
                firsts[count], count = option, count + 1
    firsts[count] = len(actions)
    return before[:count], firsts[: count + 1], actions & np.int32(0xFFFF)
