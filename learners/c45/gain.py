"""The best test of one attribute at one node, with its gain and split information.

Information is kept in bits times weight. With f(x) = x log2 x, cases whose classes weigh
w1, w2, ... hold f(w1 + w2 + ...) - f(w1) - f(w2) - ... of it.
"""

from math import log, log2
from typing import TypeAlias

import numpy as np

from learners.c45.arrays import TOLERANCE, Floats, Indices
from learners.c45.criterion import GAIN, HIGH, LOW, NO_TEST, SPLIT_INFORMATION, Criterion, Domains
from learners.c45.tallies import UNKNOWN, Tallies
from learners.c45.tree import CUT, EACH_VALUE
from learners.kernels import njit

# Most weights are whole numbers, and looking those up is much faster than taking logarithms.
_N_LOOKED_UP = 1 << 12
_X_LOG_X = np.arange(_N_LOOKED_UP) * np.log2(np.arange(_N_LOOKED_UP).clip(1))


_Entries: TypeAlias = tuple[Indices, Indices, Floats]  # codes, classes and weights; see `Tallies`
# Of a node: class weights and total of the known cases, unknown weight, least weight of a branch.
_Node: TypeAlias = tuple[Floats, float, float, float]
# Of an attribute's best test: admissible tests, gain, f summed over the branches, LOW and HIGH.
_Test: TypeAlias = tuple[int, float, float, int, int]


@njit(cache=True, error_model="numpy")
def score_tests(
    tallies: Tallies, domains: Domains, criterion: Criterion, room: Floats, scores: Floats
) -> None:
    """Fill scores[layers, tallies, 4] with each tally's best test. With none, GAIN is NO_TEST.

    room  float64[2, classes] to work in
    """
    codes, labels = tallies.codes, tallies.labels
    known, branch = room[0], room[1]  # class weights of the cases with a value, and of a branch
    for layer in range(len(scores)):
        weights = tallies.weights[layer]
        entries = codes, labels, weights
        for tally in range(len(tallies.attributes)):
            attribute = tallies.attributes[tally]
            form = domains.forms[attribute]
            start, end = tallies.bounds[tally], tallies.bounds[tally + 1]
            unknown_weight = 0.0
            while end > start and codes[end - 1] == UNKNOWN:
                end -= 1
                unknown_weight += weights[end]
            _clear(known)
            known_weight = 0.0
            for entry in range(np.uint64(start), np.uint64(end)):
                known[labels[entry]] += weights[entry]
            for label in range(len(known)):
                known_weight += known[label]
            total = known_weight + unknown_weight

            least = criterion.min_leaf
            if criterion.guarded and form == CUT:
                least = max(least, min(0.1 * known_weight / len(known), 25.0))
            least = max(least - TOLERANCE, least / 2)
            node = known, known_weight, unknown_weight, least
            if form == EACH_VALUE:
                test = _each_value(entries, start, end, node, branch)
            elif form == CUT:
                spacing = (
                    domains.values,
                    domains.first_values[attribute],
                    domains.least_gaps[attribute],
                )
                test = _best_cut(entries, start, end, node, branch, spacing)
            else:
                test = _best_value(entries, start, end, node, branch, criterion.gain_ratio)
            n_tests, gained, spread, low, high = test

            gain = max(gained, 0.0) / total if n_tests else NO_TEST
            if n_tests and criterion.guarded and form == CUT:
                gain -= log2(n_tests) / total
                gain = gain if gain >= TOLERANCE else NO_TEST
            split_information = _x_log_x(total) - spread - _x_log_x(unknown_weight)
            scores[layer, tally, GAIN] = gain
            scores[layer, tally, SPLIT_INFORMATION] = split_information / total
            scores[layer, tally, LOW] = low
            scores[layer, tally, HIGH] = high


@njit(cache=True, error_model="numpy", forceinline=True)
def _each_value(entries: _Entries, start: int, end: int, node: _Node, branch: Floats) -> _Test:
    known, known_weight, _, least = node
    gained, spread, n_heavy = _information(known, known_weight), 0.0, 0
    _clear(branch)
    while start < end:
        start, inside = _add_code(entries, start, end, branch)
        for label in range(len(branch)):
            gained += _x_log_x(branch[label])
            branch[label] = 0.0
        spread += _x_log_x(inside)
        n_heavy += inside >= least
    return 1 if n_heavy >= 2 else 0, gained - spread, spread, 0, 0


@njit(cache=True, error_model="numpy", forceinline=True)
def _best_value(
    entries: _Entries, start: int, end: int, node: _Node, branch: Floats, by_ratio: bool
) -> _Test:
    known, known_weight, unknown_weight, least = node
    total = known_weight + unknown_weight
    before = _information(known, known_weight)
    unsplit = _x_log_x(total) - _x_log_x(unknown_weight)
    n_tests, best_merit, best_gained, best_spread, best_code = 0, -np.inf, 0.0, 0.0, 0
    while start < end:
        code = int(entries[0][start])
        _clear(branch)
        start, inside = _add_code(entries, start, end, branch)
        if min(inside, known_weight - inside) >= least:
            n_tests += 1
            left, spread = _two_way(known, known_weight, branch, inside)
            merit = (before - left) / (unsplit - spread if by_ratio else total)
            if merit > best_merit + TOLERANCE:
                best_merit, best_gained, best_spread, best_code = merit, before - left, spread, code
    return n_tests, best_gained, best_spread, best_code, 0


@njit(cache=True, error_model="numpy", forceinline=True)
def _best_cut(
    entries: _Entries,
    start: int,
    end: int,
    node: _Node,
    below: Floats,
    spacing: tuple[Floats, int, float],
) -> _Test:
    known, known_weight, unknown_weight, least = node
    values, first, least_gap = spacing
    codes, labels, weights = entries
    before, margin = _information(known, known_weight), TOLERANCE * (known_weight + unknown_weight)
    n_tests, best_gained, best_spread, best_low, best_high = 0, -np.inf, 0.0, 0, 0
    _clear(below)
    inside, low = 0.0, 0
    for entry in range(np.uint64(start), np.uint64(end)):
        if weights[entry] <= 0:
            continue
        high = int(codes[entry])
        heavy = min(inside, known_weight - inside) >= least
        if heavy and values[first + low] + least_gap < values[first + high]:
            n_tests += 1
            if _most_gained(known, known_weight, below, inside) > best_gained:
                left, spread = _two_way(known, known_weight, below, inside)
                if before - left > best_gained + margin:
                    best_gained, best_spread, best_low, best_high = before - left, spread, low, high
        low = high
        inside += weights[entry]
        below[labels[entry]] += weights[entry]
    return n_tests, best_gained, best_spread, best_low, best_high


@njit(cache=True, forceinline=True)
def _add_code(entries: _Entries, start: int, end: int, branch: Floats) -> tuple[int, float]:
    """Add the run of entries with one code to `branch`. Return where it ends, and its weight."""
    codes, labels, weights = entries
    code, weight = codes[start], 0.0
    while start < end and codes[np.uint64(start)] == code:
        entry = np.uint64(start)
        branch[labels[entry]] += weights[entry]
        weight += weights[entry]
        start += 1
    return start, weight


@njit(cache=True, forceinline=True)
def _two_way(known: Floats, total: float, branch: Floats, inside: float) -> tuple[float, float]:
    """Return the information left in `branch` and in the rest, and f summed over the two."""
    left = spread = _x_log_x(inside) + _x_log_x(total - inside)
    for label in range(len(known)):
        left -= _x_log_x(branch[label]) + _x_log_x(known[label] - branch[label])
    return left, spread


@njit(cache=True, error_model="numpy", forceinline=True)
def _most_gained(known: Floats, total: float, branch: Floats, inside: float) -> float:
    """Bound a two-way test's gain by its chi-square, which spares most cuts their logarithms."""
    squares = 0.0
    for label in range(len(known)):
        excess = branch[label] * total - known[label] * inside
        squares += excess * excess / (known[label] + 1e-300)
    return squares / (inside * (total - inside) * log(2))


@njit(cache=True, forceinline=True)
def _information(class_weights: Floats, total: float) -> float:
    information = _x_log_x(total)
    for label in range(len(class_weights)):
        information -= _x_log_x(class_weights[label])
    return information


@njit(cache=True, forceinline=True)
def _clear(class_weights: Floats) -> None:
    for label in range(len(class_weights)):
        class_weights[label] = 0.0


@njit(cache=True, forceinline=True)
def _x_log_x(x: float) -> float:
    whole = int(x) & (_N_LOOKED_UP - 1)
    if x == whole:
        return _X_LOG_X[whole]  # type: ignore[no-any-return]
    return x * log2(x) if x > 0 else 0.0
