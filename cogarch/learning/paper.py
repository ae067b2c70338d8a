"""The solver paper's rule compiler (section 2.6): a best, a worst and a better tree per operator."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cogarch.learning.cases import BEST, UNKNOWN, WORST, Array, Cases
from cogarch.learning.coding import Coding, Region
from cogarch.learning.rules import LearnedRule
from cogarch.learning.trees import C45, inducer
from memories import productions
from memories.option_rules import OPTION, STATE, OptionRule, PerceptTest, offered
from memories.percepts import Percepts
from memories.productions import BETTER, LEARNED, Make, Production, Variable

RIVAL = Variable("p")


@dataclass(frozen=True)
class PaperCompiler:
    """Operators are told apart by the percept `by`. A leaf needs `least` cases to become a rule."""

    by: str = "name"
    least: int = 2
    tree: Any = field(default_factory=lambda: C45(gain_ratio=True))

    def compile(
        self, cases: Cases, percepts: Percepts, random: np.random.Generator
    ) -> list[LearnedRule]:
        """Return the rules for the states that could be won. Elsewhere all options are alike."""
        cases = cases.only(cases.having(cases.verdicts == BEST))
        coding = Coding(cases.rows, percepts)
        if not len(cases) or self.by not in coding.names:
            return []
        by, verdicts = coding.names.index(self.by), cases.verdicts
        known = verdicts != UNKNOWN
        operators = {
            code: coding.codes[:, by] == code for code in np.unique(coding.codes[:, by]).tolist()
        }
        rules: list[LearnedRule] = []

        def generalise(
            among: Array, positive: Array, make: Callable[[int, Region], Production]
        ) -> None:
            rules.extend(self._rules(cases, coding, np.flatnonzero(among), positive, make))

        def named(code: int, region: Region) -> tuple[PerceptTest, ...]:
            return coding.conditions(coding.narrowed({}, by, "=", code) | region)

        def word(code: int) -> str:
            return str(percepts.decode(cases.rows[operators[code].argmax()])[self.by])

        for code, mine in operators.items():
            for kind, verdict, number in (
                (productions.WORST, WORST, -1.0),
                (productions.BEST, BEST, 1.0),
            ):
                generalise(
                    mine & known,
                    verdicts == verdict,
                    lambda rank, region, code=code, kind=kind, number=number: OptionRule(
                        f"{kind}*{word(code)}*{rank}", named(code, region), (kind,), number
                    ).production(),
                )
        for code, rival in itertools.permutations(operators, 2):
            other = np.full(len(cases.counts), UNKNOWN)
            other[cases.states[operators[rival]]] = verdicts[operators[rival]]
            other = other[cases.states]
            generalise(
                operators[code] & known & (other != UNKNOWN),
                verdicts < other,
                lambda rank, region, code=code, rival=rival: _better(
                    f"better*{word(code)}*{word(rival)}*{rank}",
                    named(code, region),
                    named(rival, {}),
                ),
            )
        return rules

    def _rules(
        self,
        cases: Cases,
        coding: Coding,
        among: Array,
        positive: Array,
        make: Callable[[int, Region], Production],
    ) -> Iterator[LearnedRule]:
        if not positive[among].any():
            return
        tree = inducer(self.tree)(coding, among, positive[among], np.ones(len(among)), None)
        leaf, rank = tree.leaves()[among], 0
        # "Not floor" reads better as "box" where this operator has met nothing else.
        met = [
            sum(1 << code for code in np.unique(codes).tolist()) for codes in coding.codes[among].T
        ]
        for node, path in tree.regions.items():
            region = {
                a: codes if coding.ordered[a] else codes & met[a] for a, codes in path.items()
            }
            covered = among[leaf == node]
            right = covered[positive[covered]]
            if len(right) >= self.least and 2 * len(right) > len(covered):
                rank += 1
                evidence = len(covered), len(right), len(right) / len(cases)
                example, origins = cases.rows[right[0]].copy(), cases.origins(right)
                yield LearnedRule(make(rank, region), *evidence, example, origins)


def _better(name: str, mine: tuple[PerceptTest, ...], rival: tuple[PerceptTest, ...]) -> Production:
    conditions = offered(OPTION, mine) + offered(RIVAL, rival)
    return Production(
        name, conditions, (Make(STATE, "operator", OPTION, BETTER, RIVAL),), origin=LEARNED
    )
