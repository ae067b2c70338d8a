"""The solver paper's rule compiler (section 2.6): best, worst and better trees per operator."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cogarch.learning.cases import BEST, UNKNOWN, WORST, Array, Cases
from cogarch.learning.coding import Coding, Region
from cogarch.learning.compiler import borne_out
from cogarch.learning.trees import C45, inducer
from cogarch.rules.learned import LearnedRule
from memories import productions
from memories.option_rules import OPTION, RIVAL, STATE, OptionRule, PerceptTest, offered
from memories.percepts import Percepts
from memories.productions import BETTER, LEARNED, Make, Production

UNARY = ((productions.WORST, WORST, -1.0), (productions.BEST, BEST, 1.0))


@dataclass(frozen=True)
class PaperCompiler:
    """Operators are told apart by the percept `by`. A leaf needs `least` cases to become a rule."""

    by: str = "name"
    least: int = 2
    tree: Any = field(default_factory=lambda: C45(gain_ratio=True))

    def __post_init__(self) -> None:
        inducer(self.tree)

    def compile(
        self, cases: Cases, percepts: Percepts, random: np.random.Generator
    ) -> list[LearnedRule]:
        """Return the rules for the states that could be won. Elsewhere all options are alike."""
        cases = cases.only(cases.having(cases.verdicts == BEST))
        coding = Coding(cases.rows, percepts)
        if not len(cases) or not coding.names:
            return []
        verdicts, known = cases.verdicts, cases.verdicts != UNKNOWN
        operators = list(self._operators(cases, percepts, coding))
        rules = []
        for (word, mine, named), (kind, verdict, number) in itertools.product(operators, UNARY):
            for rank, region, right, covered in self._leaves(
                coding, mine & known, verdicts == verdict
            ):
                conditions = named + coding.conditions(region)
                rule = OptionRule(f"{kind}*{word}*{rank}", conditions, (kind,), number)
                rules.append(borne_out(rule, cases, right, covered))
        for (word, mine, named), (rival, theirs, other) in itertools.permutations(operators, 2):
            against = np.full(len(cases.counts), UNKNOWN)
            against[cases.states[theirs]] = verdicts[theirs]
            against = against[cases.states]
            among = mine & known & (against != UNKNOWN)
            for rank, region, right, covered in self._leaves(coding, among, verdicts < against):
                both = offered(OPTION, named + coding.conditions(region)) + offered(RIVAL, other)
                better = Make(STATE, "operator", OPTION, BETTER, RIVAL)
                production = Production(
                    f"better*{word}*{rival}*{rank}", both, (better,), origin=LEARNED
                )
                rules.append(borne_out(production, cases, right, covered))
        return rules

    def _operators(
        self, cases: Cases, percepts: Percepts, coding: Coding
    ) -> Iterator[tuple[object, Array, tuple[PerceptTest, ...]]]:
        """Yield each operator's word, which cases are its own, and the tests that pick it out."""
        if self.by not in coding.names:  # as when actions are tuples: then they are all one
            yield "option", np.ones(len(cases), np.bool_), ()
            return
        by = coding.names.index(self.by)
        for code in np.unique(coding.codes[:, by]).tolist():
            mine = coding.codes[:, by] == code
            word = percepts.decode(cases.rows[mine.argmax()]).get(self.by)
            yield word, mine, coding.conditions(coding.narrowed({}, by, "=", code))

    def _leaves(
        self, coding: Coding, marked: Array, positive: Array
    ) -> Iterator[tuple[int, Region, Array, int]]:
        """Yield each positive leaf: its rank, its region, its positive cases and its size."""
        among, rank = np.flatnonzero(marked), 0
        if not positive[among].any():
            return
        tree = inducer(self.tree)(coding, among, positive[among], np.ones(len(among)), None)
        leaf = tree.leaves()[among]
        # "Not floor" reads better as "box" where this operator has met nothing else.
        met = [sum(1 << code for code in np.unique(c).tolist()) for c in coding.codes[among].T]
        for node, path in tree.regions.items():
            covered = among[leaf == node]
            right = covered[positive[covered]]
            if len(right) >= self.least and 2 * len(right) > len(covered):
                rank += 1
                region = {a: c if coding.ordered[a] else c & met[a] for a, c in path.items()}
                yield rank, region, right, len(covered)
