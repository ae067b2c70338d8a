"""Growing a few rules on given percepts, with all their numbers fitted together."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from cogarch.learning.boosting import FEW
from cogarch.learning.cases import BEST, Array, Cases
from cogarch.learning.coding import Coding, Region
from cogarch.learning.comparing import worth_comparing
from cogarch.learning.symmetry import images_of
from learners.policies.growing import BitTable, Grower, Path, pack
from learners.policies.softmax import Choices
from memories.option_matcher import OptionMatcher
from memories.option_rules import OptionRule
from memories.percepts import Percepts
from memories.productions import WORST

MOST_TRIED = 100  # rules that are grown, if no number is asked for
MOST_CONDITIONS, THRIFT = 5, 0.1
CUTS, PAIRED = 24, 8  # tests of one percept; the most words of one that are also tested in pairs
SPARE, EXCHANGES = 0.25, 2  # the share of rules grown beyond those wanted, and how often
STRONGLY, SURELY_NOT, MANY = -3.0, -25.0, 300  # numbers, and options
MARGIN, NEAR, FAR = 1.5, 3.0, 15.0  # for each unit of an option's old gap, between these two
SURE = 0.25  # of the rules, that may be old ones which say worst


def choices_in(cases: Cases, planted: Sequence[OptionRule], percepts: Percepts) -> Choices:
    """Return the loss for new rules, beside the `planted` ones that stay."""
    sums, _ = OptionMatcher(planted, percepts).tally(cases.rows)
    choices = cases.choices(cases.verdicts == BEST)
    weights = choices.weights * max(FEW / len(cases), 1)  # a few are exact
    return replace(choices, margins=sums, weights=weights, abstain=not percepts.definitions)


def regrown(
    compiled: list[OptionRule],
    planted: list[OptionRule],
    most: int | None,
    cases: Cases,
    percepts: Percepts,
    random: np.random.Generator,
) -> Iterator[list[OptionRule]]:
    """Yield policies in place of `compiled`, whose most useful rules come first.

    A search suffers most from a hopeless option that looks only a little worse. So in a large
    world the first rules that say worst are kept, and what was far behind must stay far behind.
    """
    sure: list[OptionRule] = []
    sampled = len(cases) > FEW
    for shape in compiled if sampled else ():
        images = [each._replace(number=SURELY_NOT) for each in images_of(shape, percepts)]
        fresh = WORST in shape.preferences and all(images[0].name != s.name for s in sure)
        if fresh and len(sure) + len(images) <= SURE * (most or MOST_TRIED):
            sure += images
    choices = choices_in(cases, [*planted, *sure], percepts)
    if sampled:
        sums, _ = OptionMatcher(compiled, percepts).tally(cases.rows)
        gaps = np.maximum.reduceat(sums, cases.starts)[cases.states] - sums
        margins = MARGIN * (gaps.clip(NEAR, FAR) - NEAR) * ~choices.best
        choices = replace(choices, margins=choices.margins + margins)
    grown = _grown(most and most - len(sure), _Grower(choices, cases, percepts, random))
    return ([*sure, *policy] for policy in grown)


class _Grower(Grower):
    """Grows rules on `cases`. A rule and its mirror images have one number, and each counts."""

    def __init__(
        self, choices: Choices, cases: Cases, percepts: Percepts, random: np.random.Generator
    ) -> None:
        self.cases, self.percepts = cases, percepts
        self.coding = Coding(cases.rows, percepts, worth_comparing(cases, percepts))
        self.tests, rows = [*_tests(self.coding)], np.arange(len(cases))
        met = (np.unique(codes).tolist() for codes in self.coding.codes.T)
        self.met = [sum(1 << code for code in codes) for codes in met]
        passing = np.zeros((len(cases), len(self.tests)), np.uint8)
        for column, (attribute, allowed) in enumerate(self.tests):
            passing[:, column] = self.coding.passing(attribute, allowed)
        sizes = np.zeros(len(self.tests))
        table = BitTable(rows, pack(passing, rows, len(self.tests)), sizes, 0 * rows)
        super().__init__(choices, [table], THRIFT, random, MOST_CONDITIONS)

    def rules(self, path: Path, name: str = "", number: float = 1.0) -> list[OptionRule]:
        region = _region(path, self.tests, self.coding)
        for attribute in region if self.percepts.declared else ():
            if not self.coding.ordered[attribute]:  # a word that never occurs need not be said
                region[attribute] &= self.met[attribute]
        conditions = self.coding.conditions(region)
        return images_of(OptionRule(name, conditions, (), number), self.percepts)

    def matches(self, paths: Sequence[Path]) -> Array:
        matches = super().matches(paths)
        for row, path in zip(matches, paths, strict=True):
            if len(rules := self.rules(path)) > 1:
                row[:] = OptionMatcher(rules, self.percepts).tally(self.cases.rows)[0]
        return matches

    def is_sure(self, path: Path, number: float) -> bool:
        """Say whether it speaks strongly against many options, none of which was best.

        The loss is then content with a modest number, which a long search would come to outweigh.
        """
        matched = self.matches([path])[0] > 0 if number < STRONGLY else np.zeros(0, np.bool_)
        return bool(matched.sum() >= MANY and not self.choices.best[matched].any())

    def merit(self, path: Path) -> float:
        return super().merit(path) / len(self.rules(path))


def _grown(most: int | None, grower: _Grower) -> Iterator[list[OptionRule]]:
    """Yield ever longer policies. Given `most`, go beyond it, and then come back to it."""

    def policy() -> list[OptionRule]:
        fitted = zip(paths, numbers.round(2).tolist(), strict=True)
        final = [SURELY_NOT if grower.is_sure(path, number) else number for path, number in fitted]
        pairs = sorted(zip(final, paths, strict=True), key=lambda pair: -pair[0])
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
