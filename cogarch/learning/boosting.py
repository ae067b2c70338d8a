"""The default rule compiler: a few confident rules, then trees whose leaves vote with numbers."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from cogarch.learning.cases import BEST, UNKNOWN, WORST, Array, Cases
from cogarch.learning.coding import Coding
from cogarch.learning.odds import pull
from cogarch.learning.rule_sets import RuleSet, Standard
from cogarch.learning.rules import LearnedRule
from cogarch.learning.trees import C45, Partition, inducer
from memories import productions
from memories.option_matcher import OptionMatcher
from memories.option_rules import OptionRule
from memories.percepts import Percepts

SAMPLE = 120_000  # cases that one tree is grown on, drawn where the rules so far are most wrong
FEW = 6_000  # up to so many cases may be a whole small world, so they are fitted exactly
PRIOR = 3.0  # curvature added to each leaf, which draws the numbers of small ones toward 0
LARGEST_NUMBER = 2.0
PATIENCE = 6
CONFIDENT = {
    productions.WORST: (-4.0, Standard()),
    productions.BEST: (1.0, Standard(most_rules=10, least_share=0.01)),
}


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

    def compile(
        self, cases: Cases, percepts: Percepts, random: np.random.Generator
    ) -> list[LearnedRule]:
        """Return the rules for `cases`."""
        if not any(percept.general for percept in percepts):
            return []
        rules = list(self._confident(cases, percepts, random))
        shapes = [rule.shape for rule in rules]
        sums, _ = OptionMatcher([shape for shape in shapes if shape], percepts).tally(cases.rows)
        return rules + _merged(self._votes(cases, Coding(cases.rows, percepts), sums, random))

    def _confident(
        self, cases: Cases, percepts: Percepts, random: np.random.Generator
    ) -> Iterator[LearnedRule]:
        """Yield best and worst rules, from the winnable states whose every option is known."""
        known = cases.only(
            cases.having(cases.verdicts == BEST) & ~cases.having(cases.verdicts == UNKNOWN)
        )
        if not len(known):
            return
        coding, problems = Coding(known.rows, percepts), min(3, len(np.unique(cases.problems)))
        for kind, verdict in ((productions.WORST, WORST), (productions.BEST, BEST)):
            number, standard = CONFIDENT[kind]
            rule_set = RuleSet(
                coding, known.verdicts == verdict, known.verdicts != verdict, standard
            )
            found = rule_set.induce(inducer(self.tree), random)
            # What holds in just one problem may be that problem's accident.
            wide = (
                f
                for f in found
                if len(np.unique(known.problems[known.states[f.right]])) >= problems
            )
            for rank, (region, right, covered, share) in enumerate(wide, 1):
                rule = OptionRule(f"{kind}*{rank}", coding.conditions(region), (kind,), number)
                use = 1 + share * np.mean(known.verdicts == verdict)
                yield replace(
                    LearnedRule.of(rule.production(), known, right, covered), use=float(use)
                )

    def _votes(
        self, cases: Cases, coding: Coding, sums: Array, random: np.random.Generator
    ) -> list[LearnedRule]:
        few, best = len(cases) <= FEW, cases.verdicts == BEST
        scale = math.sqrt(len(cases) / 1e6)
        trees = self.trees if few else min(self.trees, 8 + round(self.trees * scale))
        leaves = min(self.leaves, 24 + round(self.leaves * scale))
        grown: list[list[LearnedRule]] = []
        fewest, needed = _sharpened(cases, best, sums)[1] if few else 0, 0
        while len(grown) < (min(trees, needed + PATIENCE) if few else trees):
            force, curvature = pull(cases, best, sums)
            chance = np.minimum(np.abs(force) * (SAMPLE / np.abs(force).sum()), 1)
            drawn = np.flatnonzero(random.random(len(cases)) < chance)
            weights = np.abs(force[drawn]) / chance[drawn]
            tree = inducer(self.tree)(coding, drawn, force[drawn] > 0, weights, leaves)
            leaf = tree.leaves()
            size = max(tree.regions) + 1
            pulls = np.bincount(leaf, force, size)
            steps = pulls / (np.bincount(leaf, curvature, size) + (PRIOR / 10 if few else PRIOR))
            numbers = np.clip(self.rate * steps, -LARGEST_NUMBER, LARGEST_NUMBER).round(3)
            numbers *= len(tree.regions) > 1  # a lone leaf says the same of every option
            sums += numbers[leaf]
            gains = pulls * numbers / len(cases)
            grown.append(
                list(
                    _leaves(
                        f"vote*{len(grown) + 1}", cases, coding, tree, leaf, numbers, gains, drawn
                    )
                )
            )
            if few:
                best, mistakes = _sharpened(cases, best, sums)
                fewest, needed = (mistakes, len(grown)) if mistakes < fewest else (fewest, needed)
                if not mistakes:
                    break
        return [rule for tree_rules in (grown[:needed] if few else grown) for rule in tree_rules]


def _merged(rules: list[LearnedRule]) -> list[LearnedRule]:
    """Add up the numbers of rules with the same conditions. Soar would drop an exact repeat."""
    merged: dict[frozenset[object], LearnedRule] = {}
    for rule in rules:
        conditions = frozenset(rule.production.conditions)
        first = merged.setdefault(conditions, rule)
        if first is not rule and (one := first.shape) and (other := rule.shape):
            number = round((one.number or 0) + (other.number or 0), 3)
            right = first.right if number * (one.number or 0) >= 0 else first.covered - first.right
            production = one._replace(number=number).production()
            merged[conditions] = replace(
                first, production=production, right=right, use=min(first.use + rule.use, 1)
            )
    return list(merged.values())


def _sharpened(cases: Cases, best: Array, sums: Array) -> tuple[Array, float]:
    """Weigh the states where the sums do not pick one best option, and say what to aim for next.

    An equal top would be an impasse, so of best options that share it, aim for the first alone.
    """
    top = sums >= np.maximum.reduceat(sums, cases.starts)[cases.states] - 1e-9
    wrong = cases.having(top & (cases.verdicts != BEST)) & cases.having(best)
    level = (np.add.reduceat(top, cases.starts, dtype=int) > 1) & cases.having(top & best) & ~wrong
    firsts = np.minimum.reduceat(np.where(top & best, np.arange(len(top)), len(top)), cases.starts)
    best = best & ~level[cases.states]
    best[firsts[level]] = True
    return best, float((cases.weights * (2 * wrong + level)).sum(dtype=float))


def _leaves(
    prefix: str,
    cases: Cases,
    coding: Coding,
    tree: Partition,
    leaf: Array,
    numbers: Array,
    gains: Array,
    drawn: Array,
) -> Iterator[LearnedRule]:
    """Yield a rule for each leaf. It is right if it favours a best option, or opposes another."""
    best = cases.verdicts == BEST
    covered, favoured = (
        np.bincount(leaf, minlength=len(numbers)),
        np.bincount(leaf, best, len(numbers)),
    )
    borne = drawn[best[drawn] == (numbers[leaf[drawn]] > 0)]
    borne = borne[np.argsort(leaf[borne], kind="stable")]
    edges = np.searchsorted(leaf[borne], np.arange(len(numbers) + 1))
    for rank, (node, region) in enumerate(tree.regions.items(), 1):
        number, cover = float(numbers[node]), int(covered[node])
        if number:
            rule = OptionRule(f"{prefix}*{rank}", coding.conditions(region), (), number)
            right = int(favoured[node] if number > 0 else cover - favoured[node])
            some = borne[edges[node] : edges[node + 1]][:64]
            example = cases.rows[some[0]].copy() if len(some) else None
            use = float(min(gains[node], 1))
            yield LearnedRule(rule.production(), cover, right, use, example, cases.origins(some))
