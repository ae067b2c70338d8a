"""Rules that are sure enough to say best or worst."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cogarch.learning.cases import BEST, UNKNOWN, WORST, Array, Cases
from cogarch.learning.coding import Coding
from cogarch.learning.compiler import borne_out
from cogarch.learning.rule_sets import RuleSet
from cogarch.learning.trees import Inducer
from cogarch.rules.learned import LearnedRule
from memories import productions
from memories.option_matcher import OptionMatcher
from memories.option_rules import OptionRule
from memories.percepts import Percepts


class Kind(NamedTuple):
    """A preference, its verdict, its number, and how many right cases a wrong one undoes."""

    preference: str
    verdict: int
    number: float
    penalty: float
    most_rules: int


KINDS = Kind(productions.WORST, WORST, -4.0, 5.0, 24), Kind(productions.BEST, BEST, 1.0, 50.0, 4)
LEAST_PROBLEMS = 3  # what holds in fewer may be their accident
MOST_MISLEADING = {productions.WORST: 0.03, productions.BEST: 0.01}  # of a rule's decisions
WIDE = 0.005  # a rule that settles this share of the cases is listed before any vote
KNOWN, TAKEN = 100_000, 50_000  # the most cases of each sort to induce from


def confident_rules(
    cases: Cases, percepts: Percepts, tree: Inducer, random: np.random.Generator
) -> Iterator[LearnedRule]:
    """Yield rules from winnable states whose every option is known, if all cases agree."""
    partly = cases.having(cases.verdicts == UNKNOWN)
    states = cases.having(cases.verdicts == BEST) & ~partly
    share = KNOWN / max(cases.counts[states].sum(), 1)
    known = cases.only(states & (random.random(len(states)) < share))
    if not len(known):
        return
    # Few problems are known in full. What was taken in all the others surely does not lose, and
    # guards against rules that fit only those few.
    taken = random.permutation(np.flatnonzero((cases.verdicts == BEST) & partly[cases.states]))[
        :TAKEN
    ]
    coding = Coding(np.concatenate([known.rows, cases.rows[taken]]), percepts)
    least = min(LEAST_PROBLEMS, len(np.unique(cases.problems)))
    for kind in KINDS:
        positive, rank = known.verdicts == kind.verdict, 0
        rule_set = RuleSet(coding, _worth(kind, positive, len(taken)))
        found = list(itertools.islice(rule_set.induce(tree, random), kind.most_rules))
        shapes = [
            OptionRule("", coding.conditions(r), (kind.preference,), kind.number) for r, _ in found
        ]
        for shape, (region, gain), matched in zip(
            shapes, found, _matched(shapes, cases, percepts), strict=True
        ):
            cover = rule_set.cover(region)[: len(known)]
            right = np.flatnonzero(cover & positive)
            _, mistakes, decisions = misleading(kind.preference, cases, matched)
            wide = len(np.unique(known.problems[known.states[right]])) >= least
            if wide and mistakes <= MOST_MISLEADING[kind.preference] * decisions:
                rank += 1
                named = shape._replace(name=f"{kind.preference}*{rank}")
                rule = borne_out(named, known, right, int(cover.sum()))
                use = gain / len(known)
                yield replace(rule, use=use + 1 if use > WIDE else use)


def _worth(kind: Kind, positive: Array, taken: int) -> Array:
    """Return the worth of the known cases, then of the `taken`, which share the penalty."""
    share = 0.5 * min(taken / max((~positive).sum(), 1), 1) if kind.verdict == WORST else 0.0
    each = share * (~positive).sum() / max(taken, 1)
    known = np.where(positive, 1.0, -kind.penalty * (1 - share))
    return np.concatenate([known, np.full(taken, -kind.penalty * each)])


def _matched(shapes: list[OptionRule], cases: Cases, percepts: Percepts) -> Iterator[Array]:
    starts, matches = OptionMatcher(shapes, percepts).matches(cases.rows)
    options = np.arange(len(cases)).repeat(np.diff(starts))
    for index in range(len(shapes)):
        matched = np.zeros(len(cases), np.bool_)
        matched[options[matches == index]] = True
        yield matched


def misleading(kind: str, cases: Cases, matched: Array) -> tuple[Array, int, int]:
    """Return where a best or worst rule misleads, in how many decisions, and out of how many."""
    best = cases.verdicts == BEST
    winnable = cases.having(best)
    if kind == productions.WORST:
        wrong = matched & best & cases.having(~matched)[cases.states]
    else:
        wrong = matched & (winnable & ~cases.having(matched & best))[cases.states]
    return wrong, int(cases.having(wrong).sum()), int((cases.having(matched) & winnable).sum())
