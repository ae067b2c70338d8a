"""What a rule compiler is. The default one is in `boosting`, and the paper's in `paper`."""

from __future__ import annotations

from typing import Protocol

import numpy as np

from cogarch.learning.cases import Array, Cases
from cogarch.rules.learned import LearnedRule
from memories.option_rules import OptionRule
from memories.percepts import Percepts
from memories.productions import Production


class RuleCompiler(Protocol):
    """Generalises cases into rules."""

    def compile(
        self, cases: Cases, percepts: Percepts, random: np.random.Generator
    ) -> list[LearnedRule]:
        """Return rules to replace those that the last call gave."""


def borne_out(
    form: Production | OptionRule, cases: Cases, right: Array, covered: int
) -> LearnedRule:
    """Return a rule that matches `covered` of `cases`, and is right about those numbered so."""
    evidence = covered, len(right), len(right) / len(cases)
    example = cases.rows[right[0]].copy() if len(right) else None
    return LearnedRule(form, *evidence, example, cases.origins(right))
