"""The default rule compiler: a few confident rules, then trees whose leaves vote with numbers."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from cogarch.learning.cases import Array, Cases
from cogarch.learning.coding import Coding
from cogarch.learning.comparing import worth_comparing
from cogarch.learning.confident import confident_rules
from cogarch.learning.trees import C45, Inducer, Partition, inducer
from cogarch.rules.learned import LearnedRule
from memories.option_matcher import OptionMatcher
from memories.option_rules import OptionRule
from memories.percepts import Percepts

SAMPLE = 120_000  # cases that one tree is grown on, drawn where the rules so far are most wrong
FEW = 6_000  # up to so many cases may be a whole small world, so they are fitted exactly
PRIOR, EXACT_PRIOR = 20.0, 0.3  # curvature added to a leaf, which draws a small one's number to 0
LARGEST_NUMBER = 2.0
PATIENCE = 6  # trees that may mend nothing, before exact fitting gives up
MARGIN = 0.1  # by which an exception puts its option ahead
FIRST_LEAVES = 6  # the first trees carry most weight, so they are kept small enough to read


@dataclass(frozen=True)
class Boosted:
    """Up to `trees` trees of up to `leaves` leaves; fewer and smaller while cases are few.

    Each is grown on what the rules before it get wrong, and moves the sums by `rate` of what its
    leaves call for. `tree` is C4.5 or a scikit-learn tree.
    """

    trees: int = 60
    leaves: int = 96
    rate: float = 0.4
    tree: Any = field(default_factory=C45)

    def __post_init__(self) -> None:
        if self.trees < 0 or self.leaves < 1 or self.rate <= 0:
            raise ValueError(f"{self}: need trees >= 0, leaves >= 1 and rate > 0")
        inducer(self.tree)

    def compile(
        self, cases: Cases, percepts: Percepts, random: np.random.Generator
    ) -> list[LearnedRule]:
        """Return the rules for `cases`."""
        if not any(percept.general for percept in percepts):
            return []
        tree, everything, cases = inducer(self.tree), cases, cases.decided()
        compared = worth_comparing(cases, percepts) if len(cases) else []
        rules = list(confident_rules(everything, percepts, tree, random, compared))
        if not len(cases):
            return rules
        shapes = [shape for rule in rules if (shape := rule.shape)]
        sums, _ = OptionMatcher(shapes, percepts).tally(cases.rows)
        votes = Votes(cases, Coding(cases.rows, percepts, compared), sums, tree, self.rate, random)
        scale = math.sqrt(len(cases) / 1e6)
        leaves = min(self.leaves, 24 + round(self.leaves * scale))
        if len(cases) <= FEW:
            votes.fit_exactly(self.trees, leaves)
            if not percepts.declared:  # a plain world's percepts may do no more than name a state
                votes.add_exceptions()
        else:
            for done in range(min(self.trees, 8 + round(self.trees * scale))):
                votes.add_tree(min(leaves, FIRST_LEAVES << done), PRIOR * min(scale, 1))
            if not percepts.declared:  # a few plain percepts leave many best options level
                votes.fit_exactly(len(votes.trees) + PATIENCE, leaves)
        return rules + votes.rules()


class Votes:
    """The trees so far, and the `sums` that they give the cases."""

    def __init__(
        self,
        cases: Cases,
        coding: Coding,
        sums: Array,
        tree: Inducer,
        rate: float,
        random: np.random.Generator,
    ) -> None:
        self.cases, self.coding, self.sums = cases, coding, sums
        self.tree, self.rate, self.random = tree, rate, random
        self.best = self.aim = cases.verdicts == cases.BEST
        self.trees: list[list[tuple[OptionRule, LearnedRule]]] = []

    def add_tree(self, leaves: int, prior: float) -> None:
        """Grow a tree on the sign of the gradient, and give each leaf a Newton step."""
        _, gradient, chances = self.cases.choices(self.aim).gradient(self.sums)
        curvature = self.cases.weights[self.cases.states] * chances * (1 - chances)
        strength = np.abs(gradient)
        chance = np.minimum(strength * (SAMPLE / strength.sum()), 1)
        drawn = np.flatnonzero(self.random.random(len(gradient)) < chance)
        tree = self.tree(
            self.coding, drawn, gradient[drawn] > 0, strength[drawn] / chance[drawn], leaves
        )
        leaf, size = tree.leaves(), max(tree.regions) + 1
        gradients = np.bincount(leaf, gradient, size)
        steps = self.rate * gradients / (np.bincount(leaf, curvature, size) + prior)
        numbers = np.clip(steps, -LARGEST_NUMBER, LARGEST_NUMBER).round(3)
        numbers *= len(tree.regions) > 1  # a lone leaf says the same of every option
        self._add(tree, leaf, numbers, gradients, drawn)

    def add_exceptions(self) -> None:
        """Where the sums still pick a poorer option, raise the best, by a tree grown until pure."""
        cases, sums = self.cases, self.sums
        lags = np.maximum.reduceat(sums, cases.starts)[cases.states] - sums
        wrong = cases.having((lags < 1e-9) & ~self.best)[cases.states]
        leaders = np.lexsort((lags, ~self.best, cases.states))[cases.starts]
        raised = leaders[(wrong & self.best)[leaders]]
        if not len(raised):
            return
        poorer = np.flatnonzero(~self.best)
        among = np.concatenate([raised, poorer])
        tree = self.tree(self.coding, among, self.best[among], np.ones(len(among)), None)
        leaf, numbers = tree.leaves(), np.zeros(max(tree.regions) + 1)
        np.maximum.at(numbers, leaf[raised], (lags[raised] + MARGIN).round(3))
        numbers[leaf[poorer]] = 0  # the percepts cannot tell these apart
        self._add(tree, leaf, numbers, np.bincount(leaf[raised], minlength=len(numbers)), among)

    def _add(
        self, tree: Partition, leaf: Array, numbers: Array, gradients: Array, drawn: Array
    ) -> None:
        self.sums += numbers[leaf]
        shapes = {
            node: OptionRule(
                f"vote*{len(self.trees) + 1}*{rank}",
                self.coding.conditions(region),
                (),
                float(numbers[node]),
            )
            for rank, (node, region) in enumerate(tree.regions.items(), 1)
            if numbers[node]
        }
        self.trees.append(list(self._with_evidence(shapes, leaf, numbers, gradients, drawn)))

    def fit_exactly(self, most: int, leaves: int) -> None:
        """Add trees until each state has one top option, a best one. Keep those that helped."""
        fewest, needed, sums = self._mistakes()[0], len(self.trees), self.sums.copy()
        while fewest and len(self.trees) < min(most, needed + PATIENCE):
            self.add_tree(leaves, EXACT_PRIOR)
            mistakes, self.aim = self._mistakes()
            if mistakes < fewest:
                fewest, needed, sums = mistakes, len(self.trees), self.sums.copy()
        self.trees, self.sums = self.trees[:needed], sums

    def rules(self) -> list[LearnedRule]:
        """Return a rule a leaf. Those with the same conditions are one: Soar drops a repeat."""
        merged: dict[frozenset[object], tuple[OptionRule, LearnedRule]] = {}
        for shape, rule in itertools.chain(*self.trees):
            one, first = merged.setdefault(frozenset(shape.conditions), (shape, rule))
            if first is not rule:
                both = one._replace(number=round((one.number or 0) + (shape.number or 0), 3))
                lead = first if abs(one.number or 0) >= abs(shape.number or 0) else rule
                joined = replace(lead, form=both, use=min(first.use + rule.use, 1))
                merged[frozenset(shape.conditions)] = both, joined
        return [rule for _, rule in merged.values()]

    def _mistakes(self) -> tuple[float, Array]:
        """Weigh the states where the sums do not pick one best option, and say what to aim for.

        An equal top would be an impasse, so of best options that share it, aim for the first.
        """
        cases, aim = self.cases, self.aim
        top = self.sums >= np.maximum.reduceat(self.sums, cases.starts)[cases.states] - 1e-9
        wrong = cases.having(top & ~self.best) & cases.having(aim)
        shared = np.add.reduceat(top, cases.starts, dtype=int) > 1
        level = shared & cases.having(top & aim) & ~wrong
        places = np.where(top & aim, np.arange(len(top)), len(top))
        firsts = np.minimum.reduceat(places, cases.starts)
        aim = aim & ~level[cases.states]
        aim[firsts[level]] = True
        return float((cases.weights * (2 * wrong + level)).sum(dtype=float)), aim

    def _with_evidence(
        self,
        shapes: dict[int, OptionRule],
        leaf: Array,
        numbers: Array,
        gradients: Array,
        drawn: Array,
    ) -> Iterator[tuple[OptionRule, LearnedRule]]:
        """A vote is right if it favours a best option, or opposes another."""
        by_verdict = np.bincount(2 * leaf + self.best, minlength=2 * len(numbers))
        counts = by_verdict.reshape(-1, 2).tolist()
        borne = drawn[self.best[drawn] == (numbers[leaf[drawn]] > 0)]
        leaves = leaf[borne].astype(np.min_scalar_type(len(numbers)))  # small types sort faster
        borne = borne[np.argsort(leaves, kind="stable")]
        edges = np.searchsorted(leaf[borne], np.arange(len(numbers) + 1))
        for node, shape in shapes.items():
            some = borne[edges[node] : edges[node + 1]][:64]
            example = self.cases.rows[some[0]].copy() if len(some) else None
            # Of two rules that help alike, the shorter is the better lesson.
            use = min(float(gradients[node] * numbers[node]) / len(leaf) / len(shape.conditions), 1)
            evidence = sum(counts[node]), counts[node][int(numbers[node] > 0)], use, example
            yield shape, LearnedRule(shape, *evidence, self.cases.origins(some))
