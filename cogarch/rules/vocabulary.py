"""What written rules say about a world: which percepts they name, and whether they steer."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator, Sequence

from cogarch.errors import SourceError, SourceWarning, nearest
from memories.option_rules import sole
from memories.percepts import Percept, Percepts
from memories.productions import (
    PYTHON,
    Call,
    Condition,
    Field,
    Make,
    Negation,
    OneOf,
    Production,
    Test,
    Variable,
)

# What the architecture puts on a state, and a world may happen to call a percept too.
_ON_STATES = {"type", "attribute", "choices", "impasse", "item", "operator"}


def steers(rule: Production) -> bool:
    """Return whether `rule` can affect a decision. One that only prints, say, cannot."""
    makes = (not isinstance(a, Call) or a.function == "halt" for a in rule.actions)
    return PYTHON in rule.flags or any(makes)


def functions_called(parts: Iterable[object]) -> Iterator[str]:
    """Yield the name of each function that a rule's actions call."""
    for part in parts:
        if isinstance(part, Call):
            yield part.function
        if isinstance(part, Call | Make):
            yield from functions_called(part.arguments if isinstance(part, Call) else part)


def attributes_tested(rules: Iterable[Production]) -> set[str]:
    """Return the words that `rules` test as attributes."""
    conditions = (condition for rule in rules for condition in _flat(rule.conditions))
    return {word for condition in conditions for word in _words(condition.attribute)}


def reads_selection(rule: Production) -> bool:
    """Return whether `rule` may give o-support, which makes working memory part of the state."""
    return "o-support" in rule.flags or any(
        not condition.acceptable and _may_be(condition.attribute, "operator")
        for condition in _flat(rule.conditions)
    )


def as_spelled(rule: Production, percepts: Percepts) -> Production:
    """Where a Python production allows two spellings of a percept, keep that of `percepts`."""

    def settled(condition: Condition | Negation) -> Condition | Negation:
        if isinstance(condition, Condition) and isinstance(either := condition.attribute[0], OneOf):
            known = [name for name in either.constants if name in percepts.columns]
            spellings = {str(name).replace("_", "-") for name in either.constants}
            if len(known) < 2 and len(spellings) < 2:
                return condition._replace(attribute=(Test("=", [*known, *either.constants][0]),))
        return condition

    if PYTHON not in rule.flags:
        return rule
    return rule._replace(conditions=tuple(map(settled, rule.conditions)))


def check_percepts(
    rules: Sequence[Production], others: Iterable[Production], percepts: Percepts
) -> None:
    """Raise SourceError if a rule tests an operator for what no option has and no rule makes."""
    every = [*rules, *others]
    made = {a.attribute for rule in every for a in rule.actions if isinstance(a, Make)}
    in_python = [rule for rule in every if PYTHON in rule.flags]
    if not all(isinstance(attribute, str) for attribute in made):
        return  # with a variable attribute, anything may be made
    for rule in rules:
        # Python may make anything too, but a rule cannot be waiting for what only it makes.
        unforeseen = any(other is not rule for other in in_python)
        for attribute, value in _operator_tests(as_spelled(rule, percepts)):
            if attribute in made:
                continue
            if attribute not in percepts.columns:
                cause = f"tests ^{attribute}, which is not a percept"
                error = _error(rule, cause, nearest(attribute, percepts.columns))
                if not unforeseen:
                    raise error
                warnings.warn(str(error), SourceWarning, stacklevel=1)
                continue
            if percepts.declared:
                _check_words(rule, percepts[percepts.columns[attribute]], value)
        for attribute in _state_tests(rule):
            if attribute in percepts.columns and attribute not in made | _ON_STATES:
                cause = f"tests ^{attribute} on the state, but percepts are on the options"
                hint = f"write (<s> ^operator <o> +) (<o> ^{attribute} ...)"
                warnings.warn(str(_error(rule, cause, hint)), SourceWarning, stacklevel=1)


def _check_words(rule: Production, percept: Percept, value: Field) -> None:
    for word in _words(value):
        if word not in percept.values:
            hint = "it is a number" if percept.ordered else nearest(word, map(str, percept.values))
            raise _error(rule, f"tests ^{percept.name} for {word}, which it never is", hint)


def _error(rule: Production, cause: str, hint: str) -> SourceError:
    return SourceError(f"{rule.name} {cause}", *(rule.place or ("<text>", 0, 0)), hint=hint)


def _flat(conditions: Iterable[Condition | Negation]) -> Iterator[Condition]:
    for condition in conditions:
        if isinstance(condition, Negation):
            yield from _flat(condition.conditions)
        else:
            yield condition


def _may_be(field: Field, word: str) -> bool:
    return all(
        word in test.constants
        if isinstance(test, OneOf)
        else test.relation != "=" or isinstance(test.operand, Variable) or test.operand == word
        for test in field
    )


def _variables(field: Field) -> set[Variable]:
    equal = (test.operand for test in field if isinstance(test, Test) and test.relation == "=")
    return {operand for operand in equal if isinstance(operand, Variable)}


def _words(field: Field) -> list[str]:
    operands = (o for t in field for o in (t.constants if isinstance(t, OneOf) else (t.operand,)))
    return [operand for operand in operands if isinstance(operand, str)]


def _operator_tests(rule: Production) -> Iterator[tuple[str, Field]]:
    conditions = list(_flat(rule.conditions))
    naming = (c for c in conditions if sole(c.attribute) in ("operator", "option"))
    operators = {variable for condition in naming for variable in _variables(condition.value)}
    for condition in conditions:
        attribute = sole(condition.attribute)
        if isinstance(attribute, str) and _variables(condition.identifier) & operators:
            yield attribute, condition.value


def _state_tests(rule: Production) -> Iterator[str]:
    conditions = list(_flat(rule.conditions))
    states = {variable for c in conditions if c.state for variable in _variables(c.identifier)}
    for condition in conditions:
        attribute = sole(condition.attribute)
        if isinstance(attribute, str) and _variables(condition.identifier) & states:
            yield attribute
