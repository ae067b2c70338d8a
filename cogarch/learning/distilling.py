"""Distilling: a few rules in place of many, fitted anew to the same cases."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cogarch.engine.interrupts import interruptible
from cogarch.errors import CogarchError
from cogarch.learning.boosting import FEW
from cogarch.learning.cases import BEST, Array, Cases
from cogarch.learning.coding import Coding, Region
from cogarch.learning.invention import cases_of, with_evidence
from cogarch.learning.loop import Learning
from cogarch.learning.subroutines import of_the_task
from cogarch.learning.symmetry import images_of
from cogarch.rules.learned import LearnedRule, ranked
from learners.policies.growing import BitTable, Grower, Path, pack
from learners.policies.softmax import Choices
from memories.option_matcher import OptionMatcher
from memories.option_rules import OptionRule
from memories.percepts import Percepts

MOST_RULES, MOST_TRIED = 200, 100  # that may be asked for; that are grown when none are
FITTED, JUDGED = 150_000, 100_000  # cases
MOST_CONDITIONS, THRIFT = 5, 0.02
CUTS, PAIRED = 24, 8  # tests of one percept; the most words of one that are also tested in pairs
SPARE, EXCHANGES = 0.25, 2  # the share of rules grown beyond those wanted, and how often
ABOUT_AS_WELL = 0.01  # of the decisions


@dataclass(frozen=True)
class Distillation:
    """The `rules` that took the place of `replaced` others, and what that gives up.

    right, right_before  how often the first choice is a best option, in so many `decisions`
    """

    rules: list[LearnedRule]
    replaced: int
    decisions: int
    right: float
    right_before: float

    def __repr__(self) -> str:
        return (
            f"{len(self.rules):,} rules in place of {self.replaced:,}. In {self.decisions:,} "
            f"decisions that were kept as cases, they put a best option first in {self.right:.1%}, "
            f"against {self.right_before:.1%} before."
        )


def distil(learning: Learning, most: int | None, random: np.random.Generator) -> Distillation:
    """Replace the compiled rules by `most` at most, or by the fewest that choose about as well."""
    if most is not None and not 1 <= most <= MOST_RULES:
        raise CogarchError(f"a distilled policy has 1 to {MOST_RULES} rules, not {most}")
    rulebook, percepts = learning.rulebook, learning.rulebook.percepts
    compiled = [rule for rule in rulebook.learned.values() if not rule.planted]
    planted = _shapes([rule for rule in rulebook.learned.values() if rule.planted])
    with interruptible(rulebook.engine.control):
        fitted, judged = _split(_cases(learning, bool(compiled)), random)

        def right(shapes: Sequence[OptionRule]) -> float:
            return _share_right([*planted, *shapes], judged, percepts)

        before, choices = right(_shapes(compiled)), _choices(fitted, planted, percepts)
        chosen: list[OptionRule] | None = None
        if percepts.definitions:  # play has kept only those that it misses
            policies = _shortened(_shapes(compiled), choices, fitted, percepts)
            if most is not None and most < len(compiled):
                chosen = next(policy for policy in policies if len(policy) <= most)
        elif most is None:
            grown = _grown(None, _Grower(choices, fitted, percepts, random))
            shorter = itertools.takewhile(lambda policy: len(policy) < len(compiled), grown)
            tried = [(right(policy), policy) for policy in shorter]
            best = min(before, max((share for share, _ in tried), default=0))
            enough = before if judged is fitted else best - ABOUT_AS_WELL
            chosen = next((policy for share, policy in tried if share >= enough), None)
        elif most < len(compiled):
            *_, chosen = [], *_grown(most, _Grower(choices, fitted, percepts, random))
        rules = compiled if chosen is None else with_evidence(chosen, percepts, fitted)
    if chosen is not None:
        rules = learning.install(rules)
    decisions = int(judged.having(judged.verdicts == BEST).sum())
    return Distillation(ranked(rules), len(compiled), decisions, right(_shapes(rules)), before)


def _shapes(rules: Sequence[LearnedRule]) -> list[OptionRule]:
    return [rule.shape for rule in rules if rule.shape]


def _cases(learning: Learning, some_rules: bool) -> Cases:
    experience, percepts = learning.experience, learning.rulebook.percepts
    if some_rules and percepts.definitions and experience.trainer.lessons:
        return cases_of(experience.trainer.lessons, percepts)
    if some_rules and experience.titles:
        return of_the_task(experience.cases(percepts), percepts)
    raise CogarchError("there is nothing to distil: no rules have been compiled from cases yet")


def _split(cases: Cases, random: np.random.Generator) -> tuple[Cases, Cases]:
    """Return cases to fit, and others to judge by. A few may be a whole world, and serve twice."""
    if len(cases) <= FEW:
        return cases, cases
    draws = random.random(len(cases.counts))
    fitted, judged = min(FITTED / len(cases), 0.8), min(JUDGED / len(cases), 0.2)
    return cases.only(draws < fitted), cases.only(draws >= 1 - judged)


def _choices(cases: Cases, planted: Sequence[OptionRule], percepts: Percepts) -> Choices:
    sums, _ = OptionMatcher(planted, percepts).tally(cases.rows)
    choices = cases.choices(cases.verdicts == BEST)
    weights = choices.weights * max(FEW / len(cases), 1)  # a few are exact
    return replace(choices, margins=sums, weights=weights, abstain=not percepts.definitions)


def _share_right(shapes: Sequence[OptionRule], cases: Cases, percepts: Percepts) -> float:
    """Return how often a best option comes first, where there is one. Equal tops share a state."""
    sums, _ = OptionMatcher(shapes, percepts).tally(cases.rows)
    top = sums >= np.maximum.reduceat(sums, cases.starts)[cases.states] - 1e-9
    best = cases.verdicts == BEST
    tops, right = (np.add.reduceat(each, cases.starts, dtype=int) for each in (top, top & best))
    return float((right / tops).sum() / max(cases.having(best).sum(), 1))


def _shortened(
    shapes: list[OptionRule], choices: Choices, cases: Cases, percepts: Percepts
) -> Iterator[list[OptionRule]]:
    """Yield `shapes` refitted, each time without the one that is least missed."""
    starts, matched = OptionMatcher(shapes, percepts).matches(cases.rows)
    matches = np.zeros((len(shapes), len(cases)), np.uint8)
    matches[matched, np.arange(len(cases)).repeat(np.diff(starts))] = 1
    numbers = choices.fit(matches, np.array([shape.number or 0.0 for shape in shapes]))[0]
    while len(shapes) > 1:
        gone, matches, numbers = choices.without_one(matches, numbers)
        shapes = shapes[:gone] + shapes[gone + 1 :]
        yield [
            s._replace(number=round(n, 1)) for s, n in zip(shapes, numbers.tolist(), strict=True)
        ]


class _Grower(Grower):
    """Grows rules on `cases`. A rule and its mirror images have one number, and each counts."""

    def __init__(
        self, choices: Choices, cases: Cases, percepts: Percepts, random: np.random.Generator
    ) -> None:
        self.cases, self.percepts, self.coding = cases, percepts, Coding(cases.rows, percepts)
        self.tests, rows = [*_tests(self.coding)], np.arange(len(cases))
        passing = np.zeros((len(cases), len(self.tests)), np.uint8)
        for column, (attribute, allowed) in enumerate(self.tests):
            passing[:, column] = self.coding.passing(attribute, allowed)
        sizes = np.zeros(len(self.tests))
        table = BitTable(rows, pack(passing, rows, len(self.tests)), sizes, 0 * rows)
        super().__init__(choices, [table], THRIFT, random, MOST_CONDITIONS)

    def rules(self, path: Path, name: str = "", number: float = 1.0) -> list[OptionRule]:
        conditions = self.coding.conditions(_region(path, self.tests, self.coding))
        return images_of(OptionRule(name, conditions, (), number), self.percepts)

    def matches(self, paths: Sequence[Path]) -> Array:
        matches = super().matches(paths)
        for row, path in zip(matches, paths, strict=True):
            if len(rules := self.rules(path)) > 1:
                row[:] = OptionMatcher(rules, self.percepts).tally(self.cases.rows)[0]
        return matches

    def merit(self, path: Path) -> float:
        return super().merit(path) / len(self.rules(path))


def _grown(most: int | None, grower: _Grower) -> Iterator[list[OptionRule]]:
    """Yield ever longer policies. Given `most`, go beyond it, and then come back to it."""

    def policy() -> list[OptionRule]:
        pairs = sorted(zip(numbers.round(2).tolist(), paths, strict=True), key=lambda p: -p[0])
        said = enumerate((pair for pair in pairs if pair[0]), 1)
        return [rule for rank, (n, path) in said for rule in grower.rules(path, f"vote*{rank}", n)]

    def costs() -> Array:
        return np.array([len(grower.rules(path)) for path in paths])

    paths = [Path(0, None)]  # with no constant, the first rules would be bent to stand in for one
    numbers: Array = np.zeros(1)
    longest = MOST_TRIED if most is None else most + 3 + int(SPARE * most)
    for _ in range(1 if most is None else EXCHANGES):
        for path, numbers in grower.grow(grower.matches(paths), numbers):  # noqa: B020, B007
            paths.append(path)
            yield policy()
            if costs().sum() >= longest:
                break
        matches = grower.matches(paths)
        while most is not None and costs().sum() > most:
            gone, matches, numbers = grower.choices.without_one(matches, numbers, costs())
            del paths[gone]
            yield policy()


def _tests(coding: Coding) -> Iterator[tuple[int, int]]:
    """Yield each attribute with the codes that a test of it allows, as bits."""
    for attribute, codes in enumerate(coding.codes.T):
        counts = np.bincount(codes)
        met = np.flatnonzero(counts)
        if coding.ordered[attribute]:
            shares = np.linspace(0, len(codes), CUTS, endpoint=False)
            cuts = met if len(met) <= CUTS else np.searchsorted(counts.cumsum(), shares, "right")
            allowed = [(2 << cut) - 1 for cut in np.unique(cuts[cuts < met[-1]]).tolist()]
        else:
            allowed = [1 << code for code in met[np.argsort(-counts[met])].tolist()]
            pairs = itertools.combinations(allowed, 2) if 3 < len(met) <= PAIRED else ()
            allowed = [*allowed[: 10 * CUTS], *map(sum, pairs)]
        yield from ((attribute, bits) for bits in allowed)


def _region(path: Path, tests: Sequence[tuple[int, int]], coding: Coding) -> Region:
    region: Region = {}
    for test, passes in path.tests:
        attribute, allowed = tests[test]
        every = (1 << coding.size(attribute)) - 1
        region[attribute] = region.get(attribute, every) & (allowed if passes else ~allowed)
    return region
