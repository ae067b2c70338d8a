"""Which of a plain world's percepts are worth comparing, as in `load < capacity`.

A comparison is worth having if it shortens the description of the cases: a tree that may test it
must be smaller, or fit better, by more than it costs to pick it out of all that were tried.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np

from cogarch.learning.cases import Array, Cases
from cogarch.learning.coding import Coding, Comparison
from cogarch.world.sight import NAME, TRUTHS
from learners.c45 import grow
from learners.c45.tree import Tree
from learners.kernels import njit
from memories.percepts import Percepts, Rows

Pair: TypeAlias = tuple[str, str]

MOST_PAIRED = 100  # percepts of words, and of numbers: the first that vary
SAMPLE, SCREENED = 4_000, 1_000  # cases that a tree is grown on, and that every pair is tried on
SHORTLIST, LEAVES = 8, 16
GROUPING_DEPTH, MOST_NAMES = 2, 12
RELATIONS = "<>="  # `=` is last: where `<` fits as well, it is the safer guess
SPLIT = 1.0  # nats that a test of a tree costs, beside naming its percept and its constant
SLIGHT = 0.03  # of the description. Among very many cases, almost anything would save a little


def worth_comparing(cases: Cases, percepts: Percepts) -> list[Comparison]:
    """Return the comparisons that rules for `cases` should be able to test.

    >>> percepts = Percepts()
    >>> pairs = [(load, most) for load in range(6) for most in range(6)]
    >>> rows = percepts.encode([{"load": load, "capacity": most} for load, most in pairs])
    >>> fits = np.array([1.0 + (load < most) for load, most in pairs])
    >>> worth_comparing(Cases.of(rows, np.array([36]), fits), percepts)
    [Comparison(percept='load', relation='<', other='capacity'), ...]
    """
    if percepts.declared or percepts.definitions or len(percepts.general()) < 2:
        return []
    rows, best, weights = _sample(cases, percepts)
    kinds = [kind for kind in _comparable(rows, percepts) if len(kind) > 1]
    if not kinds or best.all() or not best.any():
        return []
    plain = _Description(rows, best, weights, percepts)
    shortlist, tried = _shortlist(kinds, plain.groupings(SCREENED), best, weights, percepts)

    def described(pairs: list[Pair]) -> _Description:
        comparisons = _comparisons(pairs, percepts)
        return _Description(rows, best, weights, percepts, comparisons) if pairs else plain

    found = described(shortlist)
    kept, length = found.tested, found.length
    for doubted in kept[::-1]:
        others = [pair for pair in kept if pair != doubted]
        without = described(others).length
        if without <= length + math.log(tried) + SLIGHT * length:
            kept, length = others, min(length, without)
    return _comparisons(kept, percepts)


def _comparisons(pairs: Sequence[Pair], percepts: Percepts) -> list[Comparison]:
    return [
        Comparison(percept, relation, other)
        for percept, other in pairs
        for relation in (RELATIONS if percepts[percepts.columns[percept]].ordered else "=")
    ]


def _sample(cases: Cases, percepts: Percepts) -> tuple[Rows, Array, Array]:
    """Return some options in any order, 1 for each that is best, and how much each matters."""
    best = cases.verdicts == cases.BEST
    stakes = np.abs(cases.choices(best).gradient(np.zeros(len(cases)))[1])
    among = np.flatnonzero((cases.having(best) & cases.having(~best))[cases.states] & (stakes > 0))
    # Not the agent's generator, so that a world with nothing to compare is learned just the same.
    drawn = np.random.default_rng(0).choice(among, min(len(among), SAMPLE), replace=False)
    weights = stakes[drawn] / (stakes[drawn].mean() if len(drawn) else 1)
    return percepts.widen(cases.rows[drawn]), best[drawn].astype(np.int64), weights


def _comparable(rows: Rows, percepts: Percepts) -> Iterator[dict[str, Array]]:
    """Yield the percepts of numbers, and then of words, where a word has one number in all.

    Yes or no is left out: it has no other values for a rule to carry over to.
    """
    numbers: dict[str, Array] = {}
    words: dict[str, Array] = {}
    shared: dict[object, int] = {}
    for column in percepts.general():
        percept, entries = percepts[column], rows[:, column].copy()
        present = ~np.isnan(entries)
        met, places = np.unique(entries[present], return_inverse=True)
        if percept.ordered and len(met):
            numbers[percept.name] = entries
        elif len(met) and not {*percept.values} <= {*TRUTHS}:
            numbered = [shared.setdefault(percept.symbol(each), len(shared)) for each in met]
            entries[present] = np.array(numbered)[places]
            words[percept.name] = entries
    for kind in (numbers, words):
        steady = {name: np.nanmin(each) == np.nanmax(each) for name, each in kind.items()}
        paired = set(sorted(kind, key=steady.__getitem__)[:MOST_PAIRED])
        yield {name: entries for name, entries in kind.items() if name in paired}


def _shortlist(
    kinds: Sequence[dict[str, Array]],
    groupings: Sequence[Array],
    best: Array,
    weights: Array,
    percepts: Percepts,
) -> tuple[list[Pair], int]:
    """Return the pairs that best split the groups of cases, and how many comparisons vary at all.

    One may say nothing of options in general, as when a full load is for going and against loading.
    """
    found, tried = [], 0
    for kind in kinds:
        names, entries = [*kind], np.array([each[:SCREENED] for each in kind.values()])
        gains = np.max([_gains(entries, groups, best, weights) for groups in groupings], axis=0)
        if percepts[percepts.columns[names[0]]].ordered:
            flags = (np.isnan(entries) | (entries == 0) | (entries == 1)).all(axis=1)
            gains[np.outer(flags, flags)] = -1
        else:
            gains[:, :, : RELATIONS.index("=")] = -1
        tried += int((gains >= 0).sum())
        gains = gains.max(axis=2)
        for leader in np.argsort(-gains, axis=None, kind="stable")[:SHORTLIST].tolist():
            first, second = divmod(leader, len(names))
            found.append((gains[first, second], (names[first], names[second])))
    found.sort(key=lambda each: -each[0])
    return [pair for gain, pair in found[:SHORTLIST] if gain > 0], tried


@njit(cache=True)
def _gains(entries: Array, groups: Array, best: Array, weights: Array) -> Array:
    """Return float64[percepts, later percepts, RELATIONS]: how much of `best` each explains.

    It is -1 for a comparison that is always true, or never.

    entries  float64[percepts, cases]  NaN where a percept is absent
    groups   int64[cases]              from 0 up. A comparison splits each group by itself
    """
    gains = np.full((len(entries), len(entries), 3), -1.0)
    sums = np.zeros((groups.max() + 1, 4, 2))  # of each relation, or none: poorer and best cases
    for first in range(len(entries)):
        for second in range(first + 1, len(entries)):
            sums[:] = 0
            for case in range(len(groups)):
                a, b = entries[first, case], entries[second, case]
                sums[groups[case], 3 - 3 * (a < b) - 2 * (a > b) - (a == b), best[case]] += weights[
                    case
                ]
            for relation in range(3):
                gain = true = false = 0.0
                for group in range(len(sums)):
                    total, good = sums[group].sum(), sums[group, :, 1].sum()
                    inside = sums[group, relation, 0] + sums[group, relation, 1]
                    surprise = sums[group, relation, 1] * total - good * inside
                    gain += surprise**2 / (total * (inside * (total - inside) + total) + 1e-9)
                    true, false = true + inside, false + total - inside
                if true > 1e-9 and false > 1e-9:
                    gains[first, second, relation] = round(gain * 1e6) / 1e6
    return gains


class _Description:
    """A small tree for which options are best.

    length  the nats that it takes to give the tree, at its best size, and then the cases
    tested  the pairs that the tree of that size compares
    """

    def __init__(
        self,
        rows: Rows,
        best: Array,
        weights: Array,
        percepts: Percepts,
        comparisons: Sequence[Comparison] = (),
    ) -> None:
        self.coding = coding = Coding(rows, percepts, comparisons)
        self.tree = grow(
            coding.codes,
            coding.ordered,
            best,
            weights,
            binary_splits=True,
            min_leaf=weights.min(),
            max_leaves=LEAVES,
            gain_ratio=False,
            n_classes=2,
        )
        self._test = SPLIT + math.log(len(percepts.general()))
        self.length, attributes = self._pruned(self.tree, 0)
        tested = (each for place, each in enumerate(comparisons) if place in attributes)
        self.tested = [*dict.fromkeys((each.percept, each.other) for each in tested)]

    def _pruned(self, tree: Tree, node: int) -> tuple[float, set[int]]:
        classes = tree.class_weights[node].tolist()
        as_leaf = sum(weight * math.log(sum(classes) / weight) for weight in classes if weight > 0)
        below = [self._pruned(tree, child) for child in tree.children(node)]
        if below:
            attribute = int(tree.attribute[node])
            constant = math.log(max(self.coding.size(attribute) - 1, 1))
            length = self._test + constant + sum(length for length, _ in below)
            if length < as_leaf:
                return length, {attribute}.union(*(attributes for _, attributes in below))
        return as_leaf, set()

    def groupings(self, count: int) -> list[Array]:
        """Group the first cases by the tree's first tests, and by the options' names if it can."""
        codes, tree = self.coding.codes[:count], self.tree
        groups = np.arange(tree.n_nodes)
        for level in tree.levels()[GROUPING_DEPTH + 1 :]:
            groups[level] = groups[tree.parent[level]]
        named = (
            codes[:, self.coding.names.index(NAME)]
            if NAME in self.coding.names
            else 0 * codes[:, 0]
        )
        ways = groups[tree.leaves_of(codes)], np.minimum(named, MOST_NAMES)
        return [np.unique(each, return_inverse=True)[1] for each in ways]
