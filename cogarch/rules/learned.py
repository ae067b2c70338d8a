"""A learned rule: a production, with its evidence."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from cogarch.common.views import html_of
from cogarch.language import show
from memories.option_rules import OptionRule, option_rule
from memories.percepts import Percepts, Rows
from memories.productions import Production


@dataclass(frozen=True, eq=False)
class LearnedRule:
    """A production whose preferences are advice, with its evidence.

    form     the production or, from a compiler, just its tests and preferences
    covered  the cases that it matched
    right    those of them that bore it out
    use      how much it helps, as a rank among the rules: higher comes first
    example  the percepts of one case that bore it out
    origins  the first few problems whose impasses gave such cases
    repairs  what has been done to it since, and why
    planted  given by the user, so compiling again does not replace it
    percepts those of the agent that holds it, which say how to read the example
    """

    form: Production | OptionRule
    covered: int = 0
    right: int = 0
    use: float = 0.0
    example: Rows | None = None
    origins: tuple[str, ...] = ()
    repairs: tuple[str, ...] = ()
    planted: bool = False
    percepts: Percepts | None = None

    @property
    def name(self) -> str:
        """The production's name."""
        return self.form.name

    @cached_property
    def production(self) -> Production:
        """The rule as Soar has it."""
        return self.form.production() if isinstance(self.form, OptionRule) else self.form

    @cached_property
    def shape(self) -> OptionRule | None:
        """Its conditions and preferences, if it tests just one option's percepts."""
        return self.form if isinstance(self.form, OptionRule) else option_rule(self.form)

    def repaired(self, production: Production, why: str) -> LearnedRule:
        """Return this rule with another production, and `why` on its record."""
        return replace(self, form=production, repairs=(*self.repairs[-9:], why))

    def __str__(self) -> str:
        return show(self.production)

    def __repr__(self) -> str:
        return f"<LearnedRule {self.name!r}: right in {self.right:,} of {self.covered:,} cases>"

    def _repr_html_(self) -> str:
        return html_of("rule", self)


class Rules(list[LearnedRule]):
    """A list of learned rules, which is summed up when it is shown."""

    def __repr__(self) -> str:
        more = f", ... {len(self) - 3:,} more]" if len(self) > 3 else "]"
        return repr(self[:3]).removesuffix("]") + more

    def _repr_html_(self) -> str:
        return html_of("rules", self)


def ranked(rules: Iterable[LearnedRule]) -> list[LearnedRule]:
    """Return `rules` with the planted ones first, then the most useful."""
    return Rules(sorted(rules, key=lambda rule: (not rule.planted, -rule.use)))
