"""Learned rules, and what a rule compiler is."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Protocol

from cogarch.language import show
from memories.option_rules import OptionRule, option_rule

if TYPE_CHECKING:
    import numpy as np

    from cogarch.learning.cases import Array, Cases
    from memories.percepts import Percepts, Rows
    from memories.productions import Production


@dataclass(frozen=True, eq=False)
class LearnedRule:
    """A production whose preferences are advice, with its evidence.

    covered  the cases that it matched
    right    those of them that bore it out
    use      how much it helps, as a rank among the rules: higher comes first
    example  the percepts of one case that bore it out
    origins  the first few problems whose impasses gave such cases
    repairs  what has been done to it since, and why
    planted  given by the user, so compiling again does not replace it
    percepts those of the agent that holds it, which say how to read the example
    """

    production: Production
    covered: int = 0
    right: int = 0
    use: float = 0.0
    example: Rows | None = None
    origins: tuple[str, ...] = ()
    repairs: tuple[str, ...] = ()
    planted: bool = False
    percepts: Percepts | None = None

    @classmethod
    def of(cls, production: Production, cases: Cases, right: Array, covered: int) -> LearnedRule:
        """Return a rule that matches `covered` of `cases`, and is right about those numbered so."""
        evidence = covered, len(right), len(right) / len(cases)
        return cls(production, *evidence, cases.rows[right[0]].copy(), cases.origins(right))

    @property
    def name(self) -> str:
        """The production's name."""
        return self.production.name

    @property
    def shape(self) -> OptionRule | None:
        """Its conditions and preferences, if it tests just one option's percepts."""
        return option_rule(self.production)

    def repaired(self, production: Production, why: str) -> LearnedRule:
        """Return this rule with another production, and `why` on its record."""
        return replace(self, production=production, repairs=(*self.repairs[-9:], why))

    def __str__(self) -> str:
        return show(self.production)

    def __repr__(self) -> str:
        return f"<LearnedRule {self.name!r}: right in {self.right:,} of {self.covered:,} cases>"

    def _repr_html_(self) -> str:
        from cogarch.workbench import rule_picture

        return rule_picture(self)._repr_html_()


class Rules(list[LearnedRule]):
    """A list of learned rules, which is summed up when it is shown."""

    def __repr__(self) -> str:
        more = f", ... {len(self) - 3:,} more]" if len(self) > 3 else "]"
        return repr(self[:3]).removesuffix("]") + more

    def _repr_html_(self) -> str:
        from cogarch.workbench import rules_view

        return rules_view(self)._repr_html_()


def ranked(rules: Iterable[LearnedRule]) -> list[LearnedRule]:
    """Return `rules` with the planted ones first, then the most useful."""
    return Rules(sorted(rules, key=lambda rule: (not rule.planted, -rule.use)))


class RuleCompiler(Protocol):
    """Generalises cases into rules (solver paper, section 2.6)."""

    def compile(
        self, cases: Cases, percepts: Percepts, random: np.random.Generator
    ) -> list[LearnedRule]:
        """Return rules to replace those that the last call gave."""
