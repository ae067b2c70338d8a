"""Distilling: a few rules in place of many, fitted anew to the same cases."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from cogarch.engine.interrupts import interruptible
from cogarch.errors import CogarchError
from cogarch.learning.boosting import FEW
from cogarch.learning.cases import BEST, Cases
from cogarch.learning.invention import cases_of, with_evidence
from cogarch.learning.loop import Learning
from cogarch.learning.regrowing import choices_in, regrown
from cogarch.learning.subroutines import of_the_task
from cogarch.rules.learned import LearnedRule, ranked
from learners.policies.softmax import Choices
from memories.option_matcher import OptionMatcher
from memories.option_rules import OptionRule
from memories.percepts import Percepts

MOST_RULES = 200  # that may be asked for
FITTED, JUDGED = 150_000, 100_000  # cases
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

        before, chosen = right(old := _shapes(ranked(compiled))), None
        if percepts.definitions:  # play has kept only those that it misses
            policies = _shortened(old, choices_in(fitted, planted, percepts), fitted, percepts)
            if most is not None and most < len(compiled):
                chosen = next(policy for policy in policies if len(policy) <= most)
        elif most is None:
            grown = regrown(old, planted, None, fitted, percepts, random)
            shorter = itertools.takewhile(lambda policy: len(policy) < len(compiled), grown)
            tried = [(right(policy), policy) for policy in shorter]
            best = min(before, max((share for share, _ in tried), default=0))
            enough = before if judged is fitted else best - ABOUT_AS_WELL
            chosen = next((policy for share, policy in tried if share >= enough), None)
        elif most < len(compiled):
            *_, chosen = [], *regrown(old, planted, most, fitted, percepts, random)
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
        cases = of_the_task(experience.cases(percepts), percepts)
        if len(cases := cases.only(~cases.unsure)):
            return cases
    raise CogarchError("there is nothing to distil: no rules have been compiled from cases yet")


def _split(cases: Cases, random: np.random.Generator) -> tuple[Cases, Cases]:
    """Return cases to fit, and others to judge by. A few may be a whole world, and serve twice."""
    if len(cases) <= FEW:
        return cases, cases
    draws = random.random(len(cases.counts))
    fitted, judged = min(FITTED / len(cases), 0.8), min(JUDGED / len(cases), 0.2)
    return cases.only(draws < fitted), cases.only(draws >= 1 - judged)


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
