"""Distilling: a few rules in place of many, fitted anew to the same cases."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from cogarch.engine.interrupts import interruptible
from cogarch.errors import CogarchError
from cogarch.learning.boosting import FEW, Boosted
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
FOLDS, HELD_OUT = 5, 40_000  # parts of the problems; and cases, after which no more parts are tried
# Of the decisions: what a policy may give up to be shorter, and the most it may give up in all.
ABOUT_AS_WELL, NEARLY_AS_WELL = 0.01, 0.05
LEFT_OUT = "Short and long rules alike were judged on problems left out of their fit."
NONE_AS_GOOD = "They stay, as no short policy is right in over {:.1%}; name a number to get one."

Shapes: TypeAlias = list[OptionRule]


@dataclass(frozen=True)
class Distillation:
    """The `rules` that took the place of `replaced` others, and what that gives up.

    right, right_before  how often the first choice is a best option, in so many `decisions`
    note                 what else a reader needs, to make sense of those figures
    """

    rules: list[LearnedRule]
    replaced: int
    decisions: int
    right: float
    right_before: float
    note: str = ""

    def __repr__(self) -> str:
        count = f"{len(self.rules):,} rules in place of {self.replaced:,}."
        figures = (
            f"In {self.decisions:,} decisions that were kept as cases, they put a best option "
            f"first in {self.right:.1%}, against {self.right_before:.1%} before."
        )
        return " ".join(filter(None, [count, self.note, figures]))


class _Trial(NamedTuple):
    """Rules that are `fitted` to some cases in place of the `long` ones, and `judged` on others."""

    long: Shapes
    fitted: Cases
    judged: Cases


def distil(learning: Learning, most: int | None, random: np.random.Generator) -> Distillation:
    """Replace the compiled rules by `most` at most, or by the fewest that choose about as well.

    With no `most`, they stay as they are if every short policy chooses clearly worse.
    """
    if most is not None and not 1 <= most <= MOST_RULES:
        raise CogarchError(f"a distilled policy has 1 to {MOST_RULES} rules, not {most}")
    rulebook, percepts = learning.rulebook, learning.rulebook.percepts
    compiled = [rule for rule in rulebook.learned.values() if not rule.planted]
    planted = _shapes([rule for rule in rulebook.learned.values() if rule.planted])

    def shorter(trial: _Trial) -> list[Shapes]:
        """Return the policy of `most` rules, or else ever longer ones."""
        long, fitted, _ = trial
        if percepts.definitions and most:
            policies = _shortened(long, choices_in(fitted, planted, percepts), fitted, percepts)
            return [next(policy for policy in policies if len(policy) <= most)]
        grown = regrown(long, planted, most, fitted, percepts, random)
        if most:
            return [[], *grown][-1:]
        return [*itertools.takewhile(lambda policy: len(policy) < len(compiled), grown)]

    def right(policy: Shapes, trial: _Trial) -> float:
        return _times_right([*planted, *policy], trial.judged, percepts)

    with interruptible(rulebook.engine.control):
        cases, old = _cases(learning, bool(compiled)), _shapes(ranked(compiled))
        # Of rules on invented percepts, play has kept only those that it misses.
        wanted = most < len(compiled) if most else not percepts.definitions
        folds = [*_folds(learning, cases, random)] if wanted else []
        trials = folds or [_Trial(old, *_split(cases, random))]
        decisions = sum(int(t.judged.having(t.judged.verdicts == BEST).sum()) for t in trials)
        before = sum(right(trial.long, trial) for trial in trials) / max(decisions, 1)
        tried = [shorter(trial) if wanted else [] for trial in trials]
        curves = [{len(p): right(p, t) for p in ps} for ps, t in zip(tried, trials, strict=True)]
        shares = {length: times / max(decisions, 1) for length, times in _pooled(curves)}
        exact, notes = trials[0].judged is cases, [LEFT_OUT] * bool(folds)
        length = max(shares, default=None) if most else _fewest(shares, before, exact)
        last = _Trial(old, cases, cases) if folds else trials[0]
        if length is None or not (policies := shorter(last) if folds else tried[0]):
            notes += [NONE_AS_GOOD.format(max(shares.values()))] if shares else []
            kept = ranked(compiled)
            return Distillation(kept, len(kept), decisions, before, before, " ".join(notes))
        chosen = min(reversed(policies), key=lambda policy: abs(len(policy) - length))
        rules = with_evidence(chosen, percepts, last.fitted)
    rules = ranked(learning.install(rules))
    return Distillation(rules, len(compiled), decisions, shares[length], before, " ".join(notes))


def _pooled(curves: Sequence[Mapping[int, float]]) -> Iterator[tuple[int, float]]:
    """Yield each length of policy, with the sum over the trials of their longest within it."""
    for length in sorted({length for curve in curves for length in curve}):
        within = [[n for n in curve if n <= length] for curve in curves]
        if all(within):
            yield length, sum(curve[max(ns)] for curve, ns in zip(curves, within, strict=True))


def _fewest(shares: Mapping[int, float], before: float, exact: bool) -> int | None:
    """Return the least length that chooses about as well, or just as well if `exact`."""
    best = min(before, max(shares.values(), default=0))
    enough = before if exact else max(best - ABOUT_AS_WELL, before - NEARLY_AS_WELL)
    return next((length for length, share in shares.items() if share >= enough), None)


def _shapes(rules: Sequence[LearnedRule]) -> list[OptionRule]:
    return [rule.shape for rule in rules if rule.shape]


def _cases(learning: Learning, some_rules: bool) -> Cases:
    experience, percepts = learning.experience, learning.rulebook.percepts
    if some_rules and percepts.definitions and experience.trainer.lessons:
        return cases_of(experience.trainer.lessons, percepts)
    if some_rules and experience.titles:
        cases = of_the_task(experience.cases(percepts), percepts)
        if len(cases := cases.decided()):
            return cases
    raise CogarchError("there is nothing to distil: no rules have been compiled from cases yet")


def _folds(learning: Learning, cases: Cases, random: np.random.Generator) -> Iterator[_Trial]:
    """Yield a cross-validation by problems, if there are several and the cases are not too many.

    Long rules know a modest number of cases by heart, which says nothing of how they will play.
    """
    percepts = learning.rulebook.percepts
    problems, places = np.unique(cases.problems, return_inverse=True)
    if percepts.definitions or not FEW < len(cases) <= FITTED or len(problems) < 2 * FOLDS:
        return
    compiler, parts = learning.compiler or Boosted(), random.permutation(len(problems)) % FOLDS
    for part in range(min(FOLDS, math.ceil(FOLDS * HELD_OUT / len(cases)))):
        fitted, judged = cases.only(parts[places] != part), cases.only(parts[places] == part)
        yield _Trial(_shapes(ranked(compiler.compile(fitted, percepts, random))), fitted, judged)


def _split(cases: Cases, random: np.random.Generator) -> tuple[Cases, Cases]:
    """Return cases to fit, and others to judge by. A few may be a whole world, and serve twice."""
    if len(cases) <= FEW:
        return cases, cases
    draws = random.random(len(cases.counts))
    fitted, judged = min(FITTED / len(cases), 0.8), min(JUDGED / len(cases), 0.2)
    return cases.only(draws < fitted), cases.only(draws >= 1 - judged)


def _times_right(shapes: Sequence[OptionRule], cases: Cases, percepts: Percepts) -> float:
    """Return in how many states a best option comes first. Equal tops share a state."""
    sums, _ = OptionMatcher(shapes, percepts).tally(cases.rows)
    top = sums >= np.maximum.reduceat(sums, cases.starts)[cases.states] - 1e-9
    best = cases.verdicts == BEST
    tops, right = (np.add.reduceat(each, cases.starts, dtype=int) for each in (top, top & best))
    return float((right / tops).sum())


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
