"""The loss of a policy: minus the log of the softmax's share on all of a state's best options.

An option's sum is the log of its odds of being the one to take. Any of a state's best options will
do, so equally good ones need not be told apart.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learners.kernels import njit

Array = NDArray[Any]

RIDGE = 0.3  # curvature that draws each number to 0
LARGEST_STEP, TOLERANCE = 2.0, 0.01


@dataclass(frozen=True)
class Choices:
    """Options, by state.

    starts   int64[states + 1]  state i has the options from `starts[i]` to `starts[i + 1]`
    best     bool[options]
    margins  float64[options]   added to an option's sum, so that a costly mistake is kept far off
    weights  float64[states]
    abstain  whether giving a state up competes with its options, with a sum of 0
    """

    starts: Array
    best: Array
    margins: Array
    weights: Array
    abstain: bool = False

    def gradient(self, sums: Array) -> tuple[float, Array, Array]:
        """Return the loss, minus its gradient in each option's sum, and each one's probability."""
        found: tuple[float, Array, Array] = _gradient(
            self.starts, self.best, self.weights, sums + self.margins, self.abstain
        )
        return found

    def curvature(self, matches: Array, chances: Array) -> Array:
        """Return the Fisher information of the numbers. `matches` is uint8[rules, options]."""
        found: Array = _curvature(self.starts, self.weights, matches, chances)
        return found

    def fit(self, matches: Array, numbers: Array, rounds: int = 12) -> tuple[Array, float]:
        """Return the numbers of least loss, by Newton's method from `numbers`, and that loss."""
        step: Array = np.zeros(len(numbers))
        before = np.inf
        for _ in range(rounds):
            loss, descent, chances = self.gradient(sums_of(matches, numbers + step))
            loss += RIDGE * float(((numbers + step) ** 2).sum()) / 2
            if loss > before:
                step /= 4
                continue
            numbers, before = numbers + step, loss
            information = self.curvature(matches, chances) + RIDGE * np.eye(len(numbers))
            step = np.linalg.solve(information, totals(matches, descent) - RIDGE * numbers)
            if (largest := np.abs(step).max(initial=0)) < TOLERANCE:
                break
            step *= min(1, LARGEST_STEP / largest)
        return numbers, before

    def without_one(
        self, matches: Array, numbers: Array, costs: Array | float = 1.0
    ) -> tuple[int, Array, Array]:
        """Return the rule that is missed least for its cost, and the rest, refitted.

        `numbers` must be fitted. The estimate is that of Optimal Brain Surgeon.
        """
        chances = self.gradient(sums_of(matches, numbers))[2]
        inverse = np.linalg.inv(self.curvature(matches, chances) + RIDGE * np.eye(len(numbers)))
        gone = int((numbers**2 / inverse.diagonal() / costs).argmin())
        numbers = np.delete(numbers - numbers[gone] / inverse[gone, gone] * inverse[gone], gone)
        matches = np.delete(matches, gone, axis=0)
        return gone, matches, self.fit(matches, numbers)[0]


@njit(cache=True)
def sums_of(matches: Array, numbers: Array) -> Array:
    """Return each option's sum of the numbers of the rules that match it."""
    sums = np.zeros(matches.shape[1])
    for rule in range(len(matches)):
        for option in range(len(sums)):
            sums[option] += numbers[rule] * matches[rule, option]
    return sums


@njit(cache=True)
def totals(matches: Array, values: Array) -> Array:
    """Return each rule's sum of the values of the options that it matches."""
    sums = np.zeros(len(matches))
    for option in range(len(values)):
        for rule in range(len(matches)):
            sums[rule] += values[option] * matches[rule, option]
    return sums


@njit(cache=True)
def _gradient(starts: Array, best: Array, weights: Array, sums: Array, abstain: bool) -> Any:
    loss, descent, chances = 0.0, np.empty(len(sums)), np.empty(len(sums))
    for state in range(len(weights)):
        top, solvable = 0.0 if abstain else -np.inf, False
        for option in range(starts[state], starts[state + 1]):
            top, solvable = max(top, sums[option]), solvable or best[option]
        total = np.exp(-top) if abstain else 0.0
        right = 1e-300 if solvable else total
        for option in range(starts[state], starts[state + 1]):
            chances[option] = np.exp(sums[option] - top)
            total += chances[option]
            right += chances[option] * best[option]
        loss += weights[state] * np.log(total / right)
        for option in range(starts[state], starts[state + 1]):
            descent[option] = weights[state] * chances[option] * (best[option] / right - 1 / total)
            chances[option] /= total
    return loss, descent, chances


@njit(cache=True)
def _curvature(starts: Array, weights: Array, matches: Array, chances: Array) -> Array:
    rules = len(matches)
    information, means, live = np.zeros((rules, rules)), np.zeros(rules), np.empty(rules, np.int64)
    for state in range(len(weights)):
        for option in range(starts[state], starts[state + 1]):
            count = 0
            for rule in range(rules if chances[option] > 1e-6 else 0):
                live[count] = rule
                count += matches[rule, option] > 0
            for i in range(count):
                share = chances[option] * matches[live[i], option]
                means[live[i]] += share
                for other in live[:count]:
                    information[live[i], other] += weights[state] * share * matches[other, option]
        for i in range(rules):
            for j in range(rules if means[i] else 0):
                information[i, j] -= weights[state] * means[i] * means[j]
        for rule in range(rules):
            means[rule] = 0.0
    return information
