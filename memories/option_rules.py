"""Productions that test one option's percepts and nothing else.

    sp {name (state <s> ^operator <o> +) (<o> ^ahead1 wall) --> (<s> ^operator <o> < = -2.0)}

That shape needs no Rete: `memories.option_matcher` matches it on arrays. It may also compare two
percepts, as (<o> ^capacity <c> ^load < <c>) does, or deny that, with -{...} around just those two.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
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
RIVAL: Final = Variable("p")
CONVERSES: Final = {"=": "=", "<>": "<>", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


class PerceptTest(NamedTuple):
    """Constant tests on one percept. If `negated`, they must not all hold.

    Or it is a comparison: one test, whose operand is a variable with another percept's name.
    """

    percept: str
    tests: Field
    negated: bool = False

    @classmethod
    def comparing(
        cls, percept: str, relation: str, other: str, negated: bool = False
    ) -> PerceptTest:
        """Return a comparison. It holds only of an option that has both percepts.

        >>> PerceptTest.comparing("load", "<", "capacity").passes(2, 3)
        True
        """
        return cls(percept, (Test(relation, Variable(other)),), negated)

    @property
    def comparison(self) -> tuple[str, str] | None:
        """The relation and the other percept, if it compares two."""
        test = self.tests[0] if self.tests else None
        if isinstance(test, Test) and isinstance(test.operand, Variable):
            return test.relation, test.operand.name
        return None

    @property
    def percepts(self) -> tuple[str, ...]:
        """The one or two percepts that it reads."""
        return (self.percept, compared[1]) if (compared := self.comparison) else (self.percept,)

    def passes(self, value: Constant | None, other: Constant | None = None) -> bool:
        """Whether an option meets the condition, given the value of each of `percepts`, or None."""
        met = value is not None and all(
            value in test.constants
            if isinstance(test, OneOf)
            else other is not None and holds(test.relation, value, other)
            if isinstance(test.operand, Variable)
            else holds(test.relation, value, test.operand)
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

    @property
    def percepts(self) -> list[str]:
        """The percepts that it reads, each once."""
        return [*dict.fromkeys(name for test in self.conditions for name in test.percepts)]

    def production(self, origin: str = LEARNED) -> Production:
        """Return the rule as a production."""
        actions = [Make(STATE, "operator", OPTION, kind) for kind in self.preferences]
        if self.number is not None:
            actions.append(Make(STATE, "operator", OPTION, INDIFFERENT, Real(self.number)))
        return Production(
            self.name, offered(OPTION, self.conditions), tuple(actions), origin=origin
        )


def offered(option: Variable, tests: Iterable[PerceptTest]) -> tuple[Condition | Negation, ...]:
    """Return conditions for "`option` is proposed, and its percepts pass `tests`"."""
    named = (Test("=", option),)
    proposal = Condition(
        (Test("=", STATE),), (Test("=", "operator"),), named, acceptable=True, state=True
    )
    return (proposal, *_conditions(option, tests))


def _conditions(option: Variable, tests: Iterable[PerceptTest]) -> Iterator[Condition | Negation]:
    def on(percept: str, field: Field, negated: bool = False) -> Condition:
        return Condition((Test("=", option),), (Test("=", percept),), field, False, negated)

    taken = {STATE, OPTION, RIVAL}
    for test in tests:
        if (compared := test.comparison) is None:
            yield on(*test)
            continue
        relation, other = compared
        taken.add(variable := _variable_for(other, taken))
        both = on(other, (Test("=", variable),)), on(test.percept, (Test(relation, variable),))
        yield from [Negation(both)] if test.negated else both


def _variable_for(percept: str, taken: Container[Variable]) -> Variable:
    stem = "-".join(re.findall(r"[A-Za-z0-9_]+", percept)) or "value"
    variable, number = Variable(stem), 1
    while variable in taken:
        variable = Variable(f"{stem}-{(number := number + 1)}")
    return variable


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
    conditions = _percept_tests(others, option, {state, option})
    if conditions is None:
        return None
    if percepts is not None and any(n not in percepts for t in conditions for n in t.percepts):
        return None
    return _with_actions(OptionRule(production.name, tuple(conditions)), production, state, option)


def sole(field: Field) -> Symbol | Variable | None:
    """Return what `field` must equal, if that is all that it tests."""
    if len(field) == 1 and isinstance(field[0], Test) and field[0].relation == "=":
        return field[0].operand
    return None


def _percept_tests(
    conditions: Sequence[Condition | Negation], option: Variable, outer: set[Variable]
) -> list[PerceptTest] | None:
    """Return what `conditions` ask of `option`, unless they ask more, or use `outer` variables."""
    plain = [condition for condition in conditions if isinstance(condition, Condition)]
    if not all(_about(option, condition) for condition in plain):
        return None
    uses = Counter(variable for condition in plain for _, variable in _variables(condition))
    if not uses and len(plain) == len(conditions):  # as nearly all are, in a file of thousands
        return [PerceptTest(str(sole(c.attribute)), c.value, c.negated) for c in plain]
    binders: dict[Variable, Condition] = {}
    for condition in plain:
        for relation, variable in _variables(condition):
            if relation == "=" and (not condition.negated or uses[variable] == 1):
                binders.setdefault(variable, condition)
    if uses.keys() - binders.keys() or uses.keys() & outer:
        return None
    found: list[PerceptTest] = []
    for each in conditions:
        if isinstance(each, Negation):
            inner = _percept_tests(each.conditions, option, outer | uses.keys())
            if not inner or len(inner) > 1 or inner[0].negated or not inner[0].comparison:
                return None
            found.append(inner[0]._replace(negated=True))
        elif (tests := _tests_in(each, binders, plain)) is None:
            return None
        else:
            found += tests
    return found


def _tests_in(
    condition: Condition, binders: Mapping[Variable, Condition], every: Sequence[Condition]
) -> list[PerceptTest] | None:
    percept, negated = str(sole(condition.attribute)), condition.negated
    constant = tuple(
        test
        for test in condition.value
        if isinstance(test, OneOf) or not isinstance(test.operand, Variable)
    )
    tests, bound = [], set()
    for relation, variable in _variables(condition):
        if relation not in CONVERSES:
            return None
        if relation == "=" and binders[variable] is condition:
            bound.add(variable)
        else:
            other = str(sole(binders[variable].attribute))
            tests.append(PerceptTest.comparing(percept, relation, other, negated))
    # A variable only says that the percept is there, which a comparison with it says too.
    users = (each for each in every if each is not condition and not each.negated)
    implied = bool(tests) or any(v in bound for each in users for _, v in _variables(each))
    if constant or not implied:
        tests.insert(0, PerceptTest(percept, constant, negated))
    return None if negated and len(tests) > 1 else tests


def _about(option: Variable, condition: Condition) -> bool:
    ordinary = not (condition.acceptable or condition.state)
    named = isinstance(sole(condition.attribute), str)
    return ordinary and named and sole(condition.identifier) == option


def _variables(condition: Condition) -> list[tuple[str, Variable]]:
    tests = (test for test in condition.value if isinstance(test, Test))
    return [(test.relation, test.operand) for test in tests if isinstance(test.operand, Variable)]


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
