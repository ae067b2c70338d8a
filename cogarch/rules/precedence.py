"""Who is believed, on arrays: written preferences first, then the advice of learned rules.

This applies the decision procedure's `FILTERS` to a batch of states at once. Each array has an
entry per option, and state i has those from `starts[i]` to `starts[i + 1]`.
"""

import math
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from cogarch.engine.decision import FILTERS
from learners.graph import CANDIDATE, CHOSEN, CUT, PASSED_OVER, TIED
from learners.guide import HOPELESS
from learners.kernels import njit
from memories.option_matcher import FLAGS
from memories.productions import BETTER, REQUIRE, WORST

Array = NDArray[Any]

DOMINATED: Final = 1 << 7  # beside FLAGS: another option is better
# These cut a problem space. The others only order it, and they alone count as advice.
CUTTING: Final = [REQUIRE, *(step.kind for step in FILTERS if step.strict and step.kind != BETTER)]
ORDERING: Final = [step for step in FILTERS if step.kind not in CUTTING]
# For each filter: its flag, whether it keeps those that have it, and whether it cuts.
_STEPS: Final = np.array(
    [(FLAGS.get(step.kind, DOMINATED), step.keeps, step.kind in CUTTING) for step in FILTERS]
)
_REQUIRE, _WORST = FLAGS[REQUIRE], FLAGS[WORST]

EQUAL: Final = 1e-9  # sums this close are an equal top
STEP_COST: Final = 0.002  # of following the rules, so that shorter ways come first among equals
OVERRULED_COST: Final = 3.0  # of an option that a best, worst or better puts behind
MOST_COST: Final = 50.0  # however strong the advice, it only orders the exploration
DEAD_END_WEIGHT: Final = 0.5  # of the rules' belief that a state leads nowhere


def rank_options(
    starts: Array, written: Array, order: Array, advice: Array, sums: Array
) -> tuple[Array, Array]:
    """Return each option's rank and cost, from written flags and numbers, then learned ones.

    The numbers are log odds, against giving the state up at 0. So the cost is the log of how many
    times likelier the rules think the best sibling, plus a share of the state's own log loss.

    Of equal tops, the first is chosen and the others cost more, if the advice has said anything.
    Otherwise a search would try every order of steps that are equally good.
    """
    return _rank(_STEPS, starts, written, order, advice, sums)


@njit(cache=True)
def _narrow(steps: Array, flags: Array, ranks: Array, first: Any, last: Any, loser: Any) -> None:
    """Apply each filter to the options still chosen. Advice, whose losers stay in, never cuts."""
    for step in range(len(steps)):
        flag, keeps, cuts = steps[step, 0], steps[step, 1] != 0, steps[step, 2] != 0
        applies = cuts and loser != CANDIDATE
        for option in range(first, first if cuts else last):
            applies |= ranks[option] == CHOSEN and (flags[option] & flag != 0) == keeps
        for option in range(first, last if applies else first):
            if ranks[option] == CHOSEN and (flags[option] & flag != 0) != keeps:
                ranks[option] = CUT if cuts else loser


@njit(cache=True)
def _rank(
    steps: Array, starts: Array, written: Array, order: Array, advice: Array, sums: Array
) -> tuple[Array, Array]:
    ranks, costs = np.empty(len(sums), np.uint8), np.empty(len(sums))
    for state in range(len(starts) - 1):
        first, last, said = np.int64(starts[state]), np.int64(starts[state + 1]), 0
        for option in range(first, last):
            said |= written[option]
        for option in range(first, last):
            ranks[option] = CUT if said & ~written[option] & _REQUIRE else CHOSEN
        if said and not said & _REQUIRE:
            _narrow(steps, written, ranks, first, last, np.int64(PASSED_OVER))
        _narrow(steps, advice, ranks, first, last, np.int64(CANDIDATE))
        top, lead, equals, advised = -np.inf, -np.inf, 0, False
        for option in range(first, last):
            advised |= ranks[option] >= CANDIDATE and (sums[option] != 0 or advice[option] != 0)
            if ranks[option] == CHOSEN:
                top, lead = max(top, sums[option]), max(lead, sums[option] + order[option])
        for option in range(first, last):
            equals += ranks[option] == CHOSEN and sums[option] >= top - EQUAL
        log_loss = DEAD_END_WEIGHT * math.log1p(math.exp(min(-top, MOST_COST))) if top else 0.0
        unchosen = advised or equals == 1
        for option in range(first, last):
            cost = max(lead - sums[option] - order[option], 0.0)
            if ranks[option] != CHOSEN:
                cost = max(cost, OVERRULED_COST)
            elif sums[option] < top - EQUAL:
                ranks[option] = CANDIDATE
            elif unchosen:
                unchosen = False
            else:
                ranks[option], cost = TIED, cost + advised * math.log(equals)
            cost = max(cost + log_loss, HOPELESS if advice[option] & _WORST else 0.0)
            costs[option] = min(cost, MOST_COST) + STEP_COST
    return ranks, costs
