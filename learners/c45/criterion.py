"""The gain ratio criterion: which attribute a node tests, given the best test of each."""

from typing import NamedTuple

from learners.c45.arrays import TOLERANCE, Flags, Floats, Integers
from learners.c45.tree import CUT, LEAF
from learners.kernels import njit

# The columns of an array of scores. A test lies between the codes LOW and HIGH, or is of LOW.
GAIN, SPLIT_INFORMATION, LOW, HIGH = range(4)
NO_TEST = -1.0


class Criterion(NamedTuple):
    """How tests are judged; see `grow`."""

    min_leaf: float
    gain_ratio: bool
    guarded: bool


class ChosenTests(NamedTuple):
    """The test chosen for each node of a batch. Where there is none, the attribute is LEAF."""

    attribute: Integers
    code: Integers
    gain: Floats

    def only(self, chosen: Flags | slice) -> "ChosenTests":
        """Return the tests of the chosen nodes."""
        return ChosenTests(self.attribute[chosen], self.code[chosen], self.gain[chosen])


class Domains(NamedTuple):
    """What is known of the attributes before growing.

    forms         int64[attributes]    the form of each attribute's tests
    averaged      bool[attributes]     whose gain counts towards the average that a test must reach
    values        float64[all codes]   the numbers that codes stand for, attribute after attribute
    first_values  int64[attributes]    where in `values` each attribute begins
    least_gaps    float64[attributes]  neighbouring values that are no further apart are not cut
    """

    forms: Integers
    averaged: Flags
    values: Floats
    first_values: Integers
    least_gaps: Floats


@njit(cache=True, error_model="numpy")
def choose_tests(
    scores: Floats, domains: Domains, criterion: Criterion, choice: ChosenTests
) -> None:
    """Fill in `choice` from scores[nodes, attributes, 4]."""
    n_attributes = scores.shape[1]
    for node in range(len(scores)):
        gain_sum, n_averaged = 0.0, 0
        for attribute in range(n_attributes):
            if domains.averaged[attribute] and scores[node, attribute, GAIN] != NO_TEST:
                gain_sum += scores[node, attribute, GAIN]
                n_averaged += 1
        best, best_merit = LEAF, 0.0 if criterion.guarded else NO_TEST
        for attribute in range(n_attributes if n_averaged else 0):
            merit = gain = scores[node, attribute, GAIN]
            if gain != NO_TEST and gain >= gain_sum / n_averaged - 0.001:
                if criterion.gain_ratio:
                    merit /= scores[node, attribute, SPLIT_INFORMATION]
                if merit > best_merit + TOLERANCE:
                    best, best_merit = attribute, merit
        choice.attribute[node] = best
        if best != LEAF:
            code = int(scores[node, best, LOW])
            if domains.forms[best] == CUT:
                code = _threshold(domains, best, code, int(scores[node, best, HIGH]))
            choice.code[node], choice.gain[node] = code, scores[node, best, GAIN]


@njit(cache=True)
def _threshold(domains: Domains, attribute: int, low: int, high: int) -> int:
    """Return the code of the last value, in the whole training set, up to the cut's midpoint."""
    values, first = domains.values, domains.first_values[attribute]
    rounding = domains.least_gaps[attribute] / 10
    midpoint = values[first + low] / 2 + values[first + high] / 2 + rounding
    while high - low > 1:
        middle = (low + high) // 2
        if values[first + middle] <= midpoint:
            low = middle
        else:
            high = middle
    return low
