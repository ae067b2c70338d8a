"""Productions that test one option's percepts and nothing else.

    sp {name (state <s> ^operator <o> +) (<o> ^ahead1 wall) --> (<s> ^operator <o> < = -2.0)}

That shape needs no Rete: `memories.option_matcher` matches it on arrays.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping
from typing import Final, NamedTuple

from memories.productions import (
    BEST,
    INDIFFERENT,
    LEARNED,
    PROHIBIT,
    REJECT,
    REQUIRE,
    WORST,
    Condition,
    Field,
    Make,
    Negation,
    OneOf,
    Production,
    Test,
    Variable,
    holds,
)
from memories.symbols import Constant, Real, Symbol, as_symbol

UNARY: Final = (BEST, WORST, REJECT, PROHIBIT, REQUIRE, INDIFFERENT)
STATE: Final = Variable("s")
OPTION: Final = Variable("o")


class PerceptTest(NamedTuple):
    """Constant tests on one percept. If `negated`, they must not all hold."""

    percept: str
    tests: Field
    negated: bool = False

    def passes(self, value: Constant | None) -> bool:
        """Whether an option with this value, or with none, meets the condition."""
        met = value is not None and all(
            value in test.constants
            if isinstance(test, OneOf)
            else not isinstance(test.operand, Variable)
            and holds(test.relation, value, test.operand)
            for test in self.tests
        )
        return met != self.negated


class OptionRule(NamedTuple):
    """What such a production tests, its unary preferences, and its number if it gives one."""

    name: str
    conditions: tuple[PerceptTest, ...]
    preferences: tuple[str, ...] = ()
    number: float | None = None

    @classmethod
    def of(cls, name: str, values: Mapping[str, object], preference: str | float) -> OptionRule:
        """Return a rule that gives a word or a number to options whose percepts have `values`.

        >>> OptionRule.of("go", {"light": "green"}, "best").preferences
        ('best',)
        """
        tests = tuple(PerceptTest(p, (Test("=", as_symbol(v)),)) for p, v in values.items())
        if isinstance(preference, str):
            return cls(name, tests, (preference,))
        return cls(name, tests, (), float(preference))

    def production(self, origin: str = LEARNED) -> Production:
        """Return the rule as a production."""
        actions = [Make(STATE, "operator", OPTION, kind) for kind in self.preferences]
        if self.number is not None:
            actions.append(Make(STATE, "operator", OPTION, INDIFFERENT, Real(self.number)))
        return Production(
            self.name, offered(OPTION, self.conditions), tuple(actions), origin=origin
        )


def offered(option: Variable, tests: Iterable[PerceptTest]) -> tuple[Condition, ...]:
    """Return conditions for "`option` is proposed, and its percepts pass `tests`"."""
    named = (Test("=", option),)
    proposal = Condition(
        (Test("=", STATE),), (Test("=", "operator"),), named, acceptable=True, state=True
    )
    percepts = (Condition(named, (Test("=", t.percept),), t.tests, False, t.negated) for t in tests)
    return (proposal, *percepts)


def option_rule(
    production: Production, percepts: Container[str] | None = None
) -> OptionRule | None:
    """Return `production` as an option rule over `percepts`, or None if it has another shape."""
    proposal, *others = production.conditions
    if production.flags or isinstance(proposal, Negation) or proposal.negated:
        return None
    state, option = sole(proposal.identifier), sole(proposal.value)
    if not (isinstance(state, Variable) and isinstance(option, Variable)) or state == option:
        return None
    if not proposal.acceptable or sole(proposal.attribute) != "operator":
        return None
    bound = {state, option}
    conditions = []
    for condition in others:
        test = _percept_test(condition, option, bound)
        if test is None or (percepts is not None and test.percept not in percepts):
            return None
        conditions.append(test)
    return _with_actions(OptionRule(production.name, tuple(conditions)), production, state, option)


def sole(field: Field) -> Symbol | Variable | None:
    """Return what `field` must equal, if that is all that it tests."""
    if len(field) == 1 and isinstance(field[0], Test) and field[0].relation == "=":
        return field[0].operand
    return None


def _percept_test(
    condition: Condition | Negation, option: Variable, bound: set[Variable]
) -> PerceptTest | None:
    if isinstance(condition, Negation) or condition.acceptable or condition.state:
        return None
    attribute = sole(condition.attribute)
    if sole(condition.identifier) != option or not isinstance(attribute, str):
        return None
    tests: list[Test | OneOf] = []
    for test in condition.value:
        if isinstance(test, OneOf) or not isinstance(test.operand, Variable):
            tests.append(test)
        elif test.relation == "=" and test.operand not in bound:
            bound.add(test.operand)  # used once, a variable only says that the percept is there
        else:
            return None
    return PerceptTest(attribute, tuple(tests), condition.negated)


def _with_actions(
    rule: OptionRule, production: Production, state: Variable, option: Variable
) -> OptionRule | None:
    kinds, number = [], None
    for action in production.actions:
        if not isinstance(action, Make) or action.preference not in UNARY:
            return None
        if (action.identifier, action.attribute, action.value) != (state, "operator", option):
            return None
        referent = action.referent
        if referent is None:
            kinds.append(action.preference)
        elif isinstance(referent, int | Real) and number is None:
            number = referent.value if isinstance(referent, Real) else float(referent)
        else:
            return None
    return rule._replace(preferences=tuple(kinds), number=number)
