"""Value rules from cases of distance: slopes for numeric percepts, and the leaves of small trees.

Their numbers are fitted to what one step changes. That is what orders a search, and it is far
less noisy than the length of a whole way that happened to be found.
"""

from __future__ import annotations

import numpy as np

from cogarch.learning.cases import Array
from cogarch.learning.coding import Coding
from cogarch.learning.trees import C45
from cogarch.rules.values import ValueRule, amounts
from cogarch.world import Percepts, Rows

FEWEST = 50  # cases
TREES, LEAVES = 6, 4
MOST_RULES, MOST_SLOPES = 32, 200
LEAST_SHARE = 0.003  # of what the rules explain, that each must account for
EVIDENCE = 200  # cases' worth of error that a leaf must remove; unlike a slope, it holds only here
RIDGE = 1e-6
# A search leaves alone what its values weigh most, which makes each change of that look weightier
# still. So the slopes of a state's percepts are damped, and follow what whole ways did to them.
DAMPING = 1.0


def regress(rows: Rows, steps: Array, percepts: Percepts, of_states: bool) -> list[ValueRule]:
    """Return rules whose sums fit `steps`, which are as in `Distances`."""
    if len(steps) < FEWEST or not steps.std() or not percepts.general():
        return []
    numeric = [column for column in percepts.general() if percepts[column].ordered][:MOST_SLOPES]
    rules = [ValueRule(0, per=percepts[column].name) for column in numeric]
    features = [amounts(rows, percepts, numeric)]
    coding, left = Coding(rows, percepts), steps - steps.mean()
    for _ in range(TREES):
        if not len(grown := np.flatnonzero(np.abs(left) > RIDGE)):
            break
        tree = C45()(coding, grown, left[grown] > 0, np.abs(left[grown]), LEAVES)
        leaf = tree.leaves()
        left -= (np.bincount(leaf, left) / np.bincount(leaf).clip(1))[leaf]
        rules += (ValueRule(0, coding.conditions(region)) for region in tree.regions.values())
        features.append(leaf[:, np.newaxis] == [*tree.regions])
    table = np.hstack(features)
    if of_states:
        changes = table[1::2] - table[::2], steps[1::2] - steps[::2]
        kept, numbers = _least_squares(*changes, len(numeric), DAMPING)
    else:  # about the average option, so that a long way is neither favoured nor held against
        steps = steps - steps.mean()
        kept, numbers = _least_squares(table - table.mean(axis=0), steps, len(numeric), RIDGE)
    if not (sums := table[:, kept] @ numbers).std():
        return []
    if of_states:  # so that the sum is a number of steps
        numbers *= steps.std() / sums.std()
    fitted = [rules[k]._replace(steps=_rounded(n)) for k, n in zip(kept, numbers, strict=True)]
    mean = table[:, kept].mean(axis=0) @ [rule.steps for rule in fitted]
    return [*fitted, ValueRule(_rounded(steps.mean() - mean))]


def _least_squares(
    table: Array, targets: Array, slopes: int, ridge: float
) -> tuple[list[int], Array]:
    """Return the columns that are needed, by backward elimination, and their numbers."""
    scales = np.sqrt((table**2).sum(axis=0) / np.count_nonzero(table, axis=0).clip(1))
    total = (targets**2).mean()
    kept = np.flatnonzero(scales).tolist()
    standard = table / np.where(scales, scales, 1)
    gram = standard.T @ standard / len(targets) + ridge * np.eye(len(scales))
    leaning = standard.T @ targets / len(targets)
    while kept:
        inverse = np.linalg.inv(gram[np.ix_(kept, kept)])
        numbers = inverse @ leaning[kept]
        explained = numbers @ leaning[kept]
        chance = EVIDENCE * (total - explained) / len(targets) * (np.array(kept) >= slopes)
        gains = numbers**2 / inverse.diagonal() - chance
        if len(kept) <= MOST_RULES and gains.min() > LEAST_SHARE * explained:
            return kept, numbers / scales[kept]
        del kept[gains.argmin()]
    return [], np.empty(0)


def _rounded(number: float) -> float:
    return float(f"{number:.3g}")
