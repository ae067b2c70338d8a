"""Rules that are sure enough to say best or worst."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cogarch.learning.cases import BEST, UNKNOWN, WORST, Array, Cases
from cogarch.learning.coding import Coding, Comparison
from cogarch.learning.compiler import borne_out
from cogarch.learning.rule_sets import RuleSet
from cogarch.learning.symmetry import images_of
from cogarch.learning.trees import Inducer
from cogarch.rules.learned import LearnedRule
from memories import productions
from memories.option_matcher import OptionMatcher
from memories.option_rules import OptionRule
from memories.percepts import Percepts, Rows


class Kind(NamedTuple):
    """A preference, its verdict, its number, and how many right cases a wrong one undoes."""

    name: str
    preference: str
    verdict: int
    number: float
    penalty: float
    most_rules: int


KINDS = (
    Kind("worst", productions.WORST, WORST, -4.0, 12, 24),
    Kind("best", productions.BEST, BEST, 1.0, 50, 4),
)
DEAD_END = Kind("dead-end", productions.WORST, WORST, -4.0, 4, 4)  # an open option may yet lose
LEAST_PROBLEMS = 3  # what holds in fewer may be their accident
MOST_WITNESSES = 4  # problems that must show the need of a condition; one in ten, if they are few
MOST_MISLEADING = {productions.WORST: 0.03, productions.BEST: 0.01}  # of a rule's decisions
WIDE = 0.005  # a rule that settles this share of the cases is listed before any vote
KNOWN, TAKEN = 100_000, 50_000  # the most cases of each sort to induce from


def confident_rules(
    cases: Cases,
    percepts: Percepts,
    tree: Inducer,
    random: np.random.Generator,
    comparisons: Sequence[Comparison] = (),
) -> Iterator[LearnedRule]:
    """Yield rules from winnable states whose every option is known, and then from dead ends."""
    whole = cases.having(cases.verdicts == BEST) & ~cases.having(cases.verdicts == UNKNOWN)
    for states, kinds in ((whole, KINDS), (cases.unsure, (DEAD_END,))):
        if states.any():
            yield from _induced(cases, states, kinds, percepts, tree, random, comparisons)


def _induced(
    cases: Cases,
    states: Array,
    kinds: Sequence[Kind],
    percepts: Percepts,
    tree: Inducer,
    random: np.random.Generator,
    comparisons: Sequence[Comparison],
) -> Iterator[LearnedRule]:
    """Yield rules from the marked `states`, if all cases agree."""
    share = KNOWN / max(cases.counts[states].sum(), 1)
    known = cases.only(states & (random.random(len(states)) < share))
    if not len(known):
        return
    # Few problems are known in full. What was taken in all the others surely does not lose, and
    # guards against rules that fit only those few.
    elsewhere = (cases.verdicts == BEST) & ~states[cases.states]
    taken = random.permutation(np.flatnonzero(elsewhere))[:TAKEN]
    rows = np.concatenate([known.rows, cases.rows[taken]])
    problems = np.concatenate([known.problems[known.states], cases.problems[cases.states[taken]]])
    coding, count = Coding(rows, percepts, comparisons), len(np.unique(cases.problems))
    least, witnesses = min(LEAST_PROBLEMS, count), min(1 + count // 10, MOST_WITNESSES)
    for kind in kinds:
        positive, rank = known.verdicts == kind.verdict, 0
        rule_set = RuleSet(coding, _worth(kind, positive, len(taken)), problems, witnesses)
        for region, gain in itertools.islice(rule_set.induce(tree, random), kind.most_rules):
            name, says = f"{kind.name}*{rank + 1}", ((kind.preference,), kind.number)
            images = images_of(OptionRule(name, coding.conditions(region), *says), percepts)
            covers = [_matched(image, rows, percepts) for image in images]
            rule_set.worth[np.any(covers, axis=0)] = 0
            rights = [np.flatnonzero(cover[: len(known)] & positive) for cover in covers]
            matched = np.any([_matched(image, cases.rows, percepts) for image in images], axis=0)
            _, mistakes, decisions = misleading(kind.preference, cases, matched)
            wide = len(np.unique(problems[np.concatenate(rights)])) >= least
            if wide and mistakes <= MOST_MISLEADING[kind.preference] * decisions:
                rank, use = rank + 1, gain / len(known)
                for image, cover, right in zip(images, covers, rights, strict=True):
                    rule = borne_out(image, known, right, int(cover[: len(known)].sum()))
                    yield replace(rule, use=use + 1 if use > WIDE else use)


def _worth(kind: Kind, positive: Array, taken: int) -> Array:
    """Return the worth of the known cases, then of the `taken`, which share the penalty."""
    share = 0.5 * min(taken / max((~positive).sum(), 1), 1) if kind.verdict == WORST else 0.0
    each = share * (~positive).sum() / max(taken, 1)
    known = np.where(positive, 1.0, -kind.penalty * (1 - share))
    return np.concatenate([known, np.full(taken, -kind.penalty * each)])


def _matched(shape: OptionRule, rows: Rows, percepts: Percepts) -> Array:
    matched: Array = OptionMatcher([shape], percepts).tally(rows)[0] != 0
    return matched


def misleading(kind: str, cases: Cases, matched: Array) -> tuple[Array, int, int]:
    """Return where a best or worst rule misleads, in how many decisions, and out of how many."""
    best = cases.verdicts == BEST
    winnable = cases.having(best)
    if kind == productions.WORST:
        wrong = matched & best & cases.having(~matched)[cases.states]
    else:
        wrong = matched & (winnable & ~cases.having(matched & best))[cases.states]
    return wrong, int(cases.having(wrong).sum()), int((cases.having(matched) & winnable).sum())
