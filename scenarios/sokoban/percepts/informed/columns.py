"""The informed percepts: what each means, its values, and its column in a row."""

import numpy as np

from cogarch.world import Percept
from learners.kernels import njit

TOP, SWING = 12, 6  # counts stop at TOP, and changes at SWING either way
COUNTS, CHANGES = tuple(range(TOP + 1)), tuple(range(-SWING, SWING + 1))
_DEADLOCKS = ("none", "dead-cell", "too-few-goals", "stuck", "walled-in")
_ROUTES = ("shorter", "same", "longer", "opened", "closed", "none")
DEAD_CELL, TOO_FEW_GOALS, STUCK, WALLED_IN = range(1, len(_DEADLOCKS))
SHORTER, SAME, LONGER, OPENED, CLOSED, NO_ROUTE = range(len(_ROUTES))

PERCEPTS = (
    Percept("deadlock", _DEADLOCKS, "why the level could not be finished after the push"),
    Percept("matching-change", CHANGES, "change in the pushes needed, were each box alone"),
    Percept("distance-change", CHANGES, "change in this box's distance from a free goal"),
    Percept("distance", COUNTS, "this box's pushes from a free goal afterwards, were it alone"),
    Percept("route", _ROUTES, "what becomes of this box's way to a free goal past the others"),
    Percept("route-length", COUNTS, "this box's pushes to a free goal past the others, afterwards"),
    Percept("pen", ("none", "into", "elsewhere"), "whether it opens an area that cannot wait"),
    Percept("walk", COUNTS, "steps to get behind the box"),
    Percept("boxes-left", COUNTS, "boxes off goals after the push"),
    Percept("onward", ("closer", "aside", "none"), "this box's next push, at best"),
    Percept("undo", ("no", "yes"), "whether the player could get round and push it back"),
    Percept("reach-change", CHANGES, "change in the cells that the player can walk to"),
    Percept("shut-off", COUNTS, "free cells out of reach after the push"),
    Percept("pushes", COUNTS, "pushes afterwards that are not plainly fatal"),
    Percept("progress", COUNTS, "pushes afterwards that take a box toward a goal"),
    Percept("tangle", COUNTS, "rounds of taking away boxes that can be pushed, until none can"),
    Percept("fixed", COUNTS, "boxes on goals that can never move again"),
    Percept("routeless", COUNTS, "boxes off goals with no way to one past the others"),
    Percept("routeless-change", CHANGES, "change in the boxes with no way past the others"),
    Percept("cut-off", COUNTS, "boxes and free goals that the boxes on goals keep apart"),
    Percept("cut-off-change", CHANGES, "change in what the boxes on goals keep apart"),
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
) = range(len(PERCEPTS))
BLANK = np.array([SWING if p.values == CHANGES else 0 for p in PERCEPTS], np.uint8)


@njit(cache=True)
def change(difference: int | np.int64) -> int:
    """Return the index of `difference` among the values of a change."""
    return min(max(int(difference), -SWING), SWING) + SWING
