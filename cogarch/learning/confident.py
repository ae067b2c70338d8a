"""Rules that are sure enough to say best or worst."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from cogarch.learning.cases import BEST, UNKNOWN, WORST, Array, Cases
from cogarch.learning.coding import Coding
from cogarch.learning.rule_sets import RuleSet, Standard
from cogarch.learning.rules import LearnedRule
from cogarch.learning.trees import Inducer
from memories import productions
from memories.option_matcher import OptionMatcher
from memories.option_rules import OptionRule
from memories.percepts import Percepts

KINDS = (
    (productions.WORST, WORST, -4.0, Standard()),
    (productions.BEST, BEST, 1.0, Standard(most_rules=10, least_share=0.01)),
)
LEAST_PROBLEMS = 3  # what holds in fewer may be their accident


def confident_rules(
    cases: Cases, percepts: Percepts, tree: Inducer, random: np.random.Generator
) -> Iterator[LearnedRule]:
    """Yield rules from winnable states whose every option is known, if all cases agree."""
    known = cases.only(
        cases.having(cases.verdicts == BEST) & ~cases.having(cases.verdicts == UNKNOWN)
    )
    if not len(known):
        return
    coding, least = (
        Coding(known.rows, percepts),
        min(LEAST_PROBLEMS, len(np.unique(cases.problems))),
    )
    for kind, verdict, number, standard in KINDS:
        positive, rank = known.verdicts == verdict, 0
        found = RuleSet(coding, positive, ~positive, standard).induce(tree, random)
        shapes = [OptionRule("", coding.conditions(one.region), (kind,), number) for one in found]
        starts, matches = OptionMatcher(shapes, percepts).matches(cases.rows)
        options = np.arange(len(cases)).repeat(np.diff(starts))
        for index, (_, right, covered, share) in enumerate(found):
            matched = np.zeros(len(cases), np.bool_)
            matched[options[matches == index]] = True
            _, mistakes, decisions = misleading(kind, cases, matched)
            problems = len(np.unique(known.problems[known.states[right]]))
            if problems >= least and mistakes <= standard.most_error * decisions:
                rank += 1
                production = shapes[index]._replace(name=f"{kind}*{rank}").production()
                rule = LearnedRule.of(production, known, right, covered)
                yield replace(rule, use=1 + share * float(positive.mean()))  # above any vote


def misleading(kind: str, cases: Cases, matched: Array) -> tuple[Array, int, int]:
    """Return where a best or worst rule misleads, in how many decisions, and out of how many."""
    best = cases.verdicts == BEST
    winnable = cases.having(best)
    if kind == productions.WORST:
        wrong = matched & best & cases.having(~matched)[cases.states]
    else:
        wrong = matched & (winnable & ~cases.having(matched & best))[cases.states]
    return wrong, int(cases.having(wrong).sum()), int((cases.having(matched) & winnable).sum())
