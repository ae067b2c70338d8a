"""Who is believed, on arrays: written preferences first, then the advice of learned rules.

This is Soar's procedure for unary preferences, for a batch of states at once. Each array has an
entry per option, and state i has those from `starts[i]` to `starts[i + 1]`.
"""

import math
from typing import Any, Final

import numpy as np
from numba import njit
from numpy.typing import NDArray

from learners.graph import CANDIDATE, CHOSEN, CUT, PASSED_OVER
from memories.option_matcher import FLAGS
from memories.productions import BEST, PROHIBIT, REJECT, REQUIRE, WORST

Array = NDArray[Any]

DOMINATED: Final = 1 << 7  # beside FLAGS: another option is better
_BEST, _WORST, _REQUIRE = FLAGS[BEST], FLAGS[WORST], FLAGS[REQUIRE]
_FORBIDDEN: Final = FLAGS[REJECT] | FLAGS[PROHIBIT]

EQUAL: Final = 1e-9  # sums this close are an equal top
STEP_COST: Final = 0.002  # of following the rules, so that shorter ways come first among equals
OVERRULED_COST: Final = 3.0  # of an option that a best, worst or better puts behind
MOST_COST: Final = 50.0  # however strong the advice, it only orders the exploration
DOUBT: Final = 0.5  # the weight of a state's looking hopeless


@njit(cache=True)
def _filter(flags: Array, standings: Array, first: Any, last: Any, dropped: Any) -> None:
    """Among the options still chosen: drop the dominated, keep the best, drop the worst."""
    for flag, wanted in ((DOMINATED, 0), (_BEST, _BEST), (_WORST, 0)):
        some = False
        for option in range(first, last):
            some |= standings[option] == CHOSEN and flags[option] & flag == wanted
        for option in range(first, last if some else first):
            if standings[option] == CHOSEN and flags[option] & flag != wanted:
                standings[option] = dropped


@njit(cache=True)
def stand(
    starts: Array, written: Array, order: Array, advice: Array, sums: Array
) -> tuple[Array, Array]:
    """Return each option's standing and cost, from written flags and numbers, then learned ones.

    The numbers are log odds, against giving the state up at 0. So the cost is the log of how many
    times likelier the rules think the best sibling, plus a share of their doubt in the state.
    """
    standings, costs = np.empty(len(sums), np.uint8), np.empty(len(sums))
    for state in range(len(starts) - 1):
        first, last, required = np.int64(starts[state]), np.int64(starts[state + 1]), False
        for option in range(first, last):
            required |= written[option] & _REQUIRE != 0
        for option in range(first, last):
            allowed = written[option] & _REQUIRE if required else not written[option] & _FORBIDDEN
            standings[option] = CHOSEN if allowed else CUT
        if not required:
            _filter(written, standings, first, last, np.int64(PASSED_OVER))
        _filter(advice, standings, first, last, np.int64(CANDIDATE))
        top, lead, equals = -np.inf, -np.inf, 0
        for option in range(first, last):
            if standings[option] == CHOSEN:
                top, lead = max(top, sums[option]), max(lead, sums[option] + order[option])
        for option in range(first, last):
            equals += standings[option] == CHOSEN and sums[option] >= top - EQUAL
        doubt = DOUBT * math.log1p(math.exp(min(-top, MOST_COST))) if top else 0.0
        for option in range(first, last):
            cost = max(lead - sums[option] - order[option], 0.0)
            if standings[option] != CHOSEN:
                cost = max(cost, OVERRULED_COST)
            elif equals > 1 or sums[option] < top - EQUAL:
                standings[option] = CANDIDATE
            costs[option] = min(cost + doubt, MOST_COST) + STEP_COST
    return standings, costs
