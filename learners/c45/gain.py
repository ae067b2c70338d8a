"""The gain ratio criterion: the best test of each attribute, then the best attribute.

Information is kept in bits times weight. With f(x) = x log2 x, cases whose classes weigh
w1, w2, ... hold f(w1 + w2 + ...) - f(w1) - f(w2) - ... of it.
"""

from math import log2

import numpy as np
from numba import njit

from learners.c45.arrays import TOLERANCE, Flags, Floats, Indices, Integers
from learners.c45.tallies import UNKNOWN
from learners.c45.tree import CUT, EACH_VALUE, LEAF

# The columns of an array of scores. A test lies between the codes LOW and HIGH, or is of LOW.
GAIN, SPLIT_INFORMATION, LOW, HIGH = range(4)
NO_TEST = -1.0

# Most weights are whole numbers, and looking those up is much faster than taking logarithms.
_N_LOOKED_UP = 4096
_X_LOG_X = np.arange(_N_LOOKED_UP) * np.log2(np.arange(_N_LOOKED_UP).clip(1))


@njit(cache=True)
def _x_log_x(x: float) -> float:
    if x < TOLERANCE * TOLERANCE:
        return 0.0
    if x < _N_LOOKED_UP and x == int(x):
        return _X_LOG_X[np.uint32(x)]  # type: ignore[no-any-return]
    return x * log2(x)


@njit(cache=True, error_model="numpy")
def score_tests(
    tallies: tuple[Integers, Integers, Indices, Indices, Floats],
    forms: Integers,
    spacing: tuple[Integers, Floats, Floats],
    min_leaf: float,
    guarded: bool,
    known: Floats,
    branch: Floats,
    scores: Floats,
) -> None:
    """Fill scores[layers, tallies, 4] with each tally's best test. With none, GAIN is NO_TEST.

    spacing        where each attribute's values start, all those values, and the least gap
                   between two of them that may be cut
    known, branch  float64[classes] of zeros: room for the class weights of the cases with a
                   known value, and of those in the branch at hand
    """
    attributes, bounds, codes, labels, weights = tallies
    first_values, values, least_gaps = spacing
    n_classes = len(known)
    for layer in range(len(weights)):
        for tally in range(len(attributes)):
            attribute, start, end = attributes[tally], bounds[tally], bounds[tally + 1]
            form, first_value = forms[attribute], first_values[attribute]

            unknown_weight = known_weight = 0.0
            while end > start and codes[end - 1] == UNKNOWN:
                end -= 1
                unknown_weight += weights[layer, end]
            for entry in range(start, end):
                known[labels[entry]] += weights[layer, entry]
            before = 0.0
            for label in range(n_classes):
                known_weight += known[label]
                before -= _x_log_x(known[label])
            before += _x_log_x(known_weight)
            total = known_weight + unknown_weight

            least = min_leaf
            if guarded and form == CUT:
                least = max(min_leaf, min(0.1 * known_weight / n_classes, 25.0))
            least = max(least - TOLERANCE, least / 2)

            after = 0.0 if form == EACH_VALUE else np.inf  # information left by the best test
            spread = inside = 0.0  # f summed over that test's branches; weight of `branch`
            n_admissible = low = high = 0
            code = -1
            for entry in range(start, end + 1):
                if entry < end and weights[layer, entry] <= 0:
                    continue
                next_code = np.int64(codes[entry]) if entry < end else UNKNOWN
                if next_code != code and code >= 0:
                    outside = known_weight - inside
                    if form == EACH_VALUE:
                        n_admissible += inside >= least
                        spread += _x_log_x(inside)
                        after += _x_log_x(inside)
                        for label in range(n_classes):
                            after -= _x_log_x(branch[label])
                    elif (
                        inside >= least
                        and outside >= least
                        and (
                            form != CUT
                            or entry < end
                            and values[first_value + code] + least_gaps[attribute]
                            < values[first_value + next_code]
                        )
                    ):
                        n_admissible += 1
                        left = sides = _x_log_x(inside) + _x_log_x(outside)
                        for label in range(n_classes):
                            left -= _x_log_x(branch[label]) + _x_log_x(known[label] - branch[label])
                        if left < after - TOLERANCE * total:
                            after, spread, low, high = left, sides, code, next_code
                    if form != CUT or entry == end:
                        inside = 0.0
                        for label in range(n_classes):
                            branch[label] = 0.0
                if entry < end:
                    code = next_code
                    inside += weights[layer, entry]
                    branch[labels[entry]] += weights[layer, entry]
            for label in range(n_classes):
                known[label] = 0.0

            gain = max(before - after, 0.0) / total
            if n_admissible < (2 if form == EACH_VALUE else 1):
                gain = NO_TEST
            elif guarded and form == CUT:
                gain -= log2(n_admissible) / total
                if gain < TOLERANCE:
                    gain = NO_TEST
            scores[layer, tally, GAIN] = gain
            scores[layer, tally, SPLIT_INFORMATION] = (
                _x_log_x(total) - spread - _x_log_x(unknown_weight)
            ) / total
            scores[layer, tally, LOW] = low
            scores[layer, tally, HIGH] = high


@njit(cache=True, error_model="numpy")
def choose_tests(
    scores: Floats,
    averaged: Flags,
    forms: Integers,
    spacing: tuple[Integers, Floats, Floats],
    gain_ratio: bool,
    guarded: bool,
    chosen: tuple[Integers, Integers, Floats],
) -> None:
    """Fill in each node's attribute (or LEAF), code and gain from scores[nodes, attributes, 4].

    averaged  bool[attributes]  whose gain counts towards the average that a test must reach
    """
    attributes, codes, gains = chosen
    first_values, values, _ = spacing
    for node in range(len(scores)):
        gain_sum, n_averaged = 0.0, 0
        for attribute in range(len(averaged)):
            if averaged[attribute] and scores[node, attribute, GAIN] != NO_TEST:
                gain_sum += scores[node, attribute, GAIN]
                n_averaged += 1
        best, best_merit = LEAF, 0.0 if guarded else NO_TEST
        for attribute in range(len(averaged) if n_averaged else 0):
            gain = scores[node, attribute, GAIN]
            if gain != NO_TEST and gain >= gain_sum / n_averaged - 0.001:
                merit = gain / scores[node, attribute, SPLIT_INFORMATION] if gain_ratio else gain
                if merit > best_merit + TOLERANCE:
                    best, best_merit = attribute, merit
        attributes[node] = best
        if best == LEAF:
            continue
        low, high = int(scores[node, best, LOW]), int(scores[node, best, HIGH])
        if forms[best] == CUT:
            # The threshold is the last value of the whole training set up to the midpoint.
            first = first_values[best]
            midpoint = values[first + low] / 2 + values[first + high] / 2
            while high - low > 1:
                middle = (low + high) // 2
                if values[first + middle] <= midpoint + spacing[2][best] / 10:
                    low = middle
                else:
                    high = middle
        codes[node], gains[node] = low, scores[node, best, GAIN]
