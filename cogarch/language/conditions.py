"""The left-hand side of a rule: a function for each form of Soar's grammar."""

from __future__ import annotations

from typing import Final, TypeAlias

from cogarch.language.lexer import END, RELATIONS, Tokens
from cogarch.language.source import warn
from memories.productions import (
    UNARY_LINK_TESTS,
    Condition,
    Field,
    Negation,
    OneOf,
    Test,
    Variable,
    equals,
    new_condition,
    new_test,
)
from memories.symbols import Constant

Conditions: TypeAlias = list[Condition | Negation]

NEVER: Final = OneOf(())


class Subject:
    """The identifier that a parenthesis is about. Its tests are made once, by one condition."""

    def __init__(self, tests: Field, state: bool = False) -> None:
        self.tests: Final = tests
        self.state: Final = state
        self.name: Final = tests if len(tests) == 1 else _equality_in(tests)


def parse_conditions(tokens: Tokens) -> Conditions:
    """`condition+`"""
    conditions = _parse_condition(tokens)
    while tokens.token == "(" or tokens.token == "-" or tokens.token == "{":
        conditions += _parse_condition(tokens)
    return conditions


def _parse_condition(tokens: Tokens) -> Conditions:
    """`[-] ( subject attributes )` or `[-] { condition+ }`"""
    negated = tokens.skip("-")
    tokens.descend()
    if tokens.skip("{"):
        conditions = parse_conditions(tokens)
        tokens.expect("}", "} or another condition")
    else:
        tokens.expect("(", "( to begin a condition")
        subject = _parse_subject(tokens)
        conditions = _with_tests_of(subject, _parse_attributes(tokens, subject))
    tokens.ascend()
    return _negate(conditions) if negated else conditions


def _parse_subject(tokens: Tokens) -> Subject:
    """`[state] [test]`"""
    obsolete = tokens.token == "impasse"
    if obsolete:
        warn(tokens.error("an impasse condition never matches in Soar 9", "write state"))
    state = tokens.skip("state") or tokens.skip("impasse")
    start = tokens.index
    tests = () if _ends_values(tokens.token) else _parse_test(tokens)
    subject = Subject(_named(tokens, (*tests, NEVER) if obsolete else tests), state)
    first = subject.name[0]
    if isinstance(first, Test) and not isinstance(first.operand, Variable):
        raise tokens.error("a constant cannot have attributes", "write a <variable>", start)
    return subject


def _parse_attributes(tokens: Tokens, subject: Subject) -> Conditions:
    """`attribute* )`"""
    if tokens.token == ")" and subject.state:
        raise tokens.expected("an attribute of the state", "^type state holds for every state")
    if tokens.skip(")"):
        return [new_condition(subject.name, _blank(tokens), _blank(tokens))]
    conditions = _parse_attribute(tokens, subject.name)
    while not tokens.skip(")"):
        conditions += _parse_attribute(tokens, subject.name)
    return conditions


def _parse_attribute(tokens: Tokens, identifier: Field) -> Conditions:
    """`[-] ^ test [. test]* value*`"""
    negated = tokens.skip("-")
    tokens.expect("^", "^attribute or )")
    conditions: Conditions = []
    attribute = _parse_test(tokens)
    while tokens.skip("."):
        middle = _blank(tokens)
        conditions.append(new_condition(identifier, attribute, middle))
        identifier, attribute = middle, _parse_test(tokens)
    if _ends_values(tokens.token):
        conditions.append(new_condition(identifier, attribute, _blank(tokens)))
    while not _ends_values(tokens.token):
        value, details = _parse_value(tokens)
        acceptable = tokens.skip("+")
        if not _ends_values(tokens.token):
            attribute = _named(tokens, attribute)  # all the values belong to one attribute
        conditions.append(new_condition(identifier, attribute, value, acceptable))
        conditions += details
        if len(attribute) > 1:
            attribute = _equality_in(attribute)
    return _negate(conditions) if negated else conditions


def _parse_value(tokens: Tokens) -> tuple[Field, Conditions]:
    """`test` or `( subject attributes )`"""
    if tokens.token == "-->" or tokens.token == END:
        raise tokens.expected(") to end the condition")
    if not tokens.skip("("):
        return _parse_test(tokens), []
    tokens.descend()
    subject = _parse_subject(tokens)
    details = _parse_attributes(tokens, subject)
    tokens.ascend()
    return subject.tests, _with_tests_of(Subject(subject.name, subject.state), details)


def _parse_test(tokens: Tokens) -> Field:
    """`simple-test` or `{ simple-test+ }`"""
    if tokens.token in RELATIONS or tokens.token == "<<":
        return (_parse_simple_test(tokens),)
    if not tokens.skip("{"):
        return tokens.equality()
    start = tokens.index
    tests = [_parse_simple_test(tokens)]
    while not tokens.skip("}"):
        tests.append(_parse_simple_test(tokens))
    equalities = [test for test in tests if _is_equality(test)]
    if len(equalities) > 1:
        constants = [test for test in equalities if not _is_variable(test)]
        kept = (constants or equalities)[0]
        cause = "of several equality tests in braces, only one is kept, as in Soar"
        warn(tokens.error(cause, "test the attribute twice instead", start))
        return (kept, *[test for test in tests if not _is_equality(test)])
    return tuple(tests)


def _parse_simple_test(tokens: Tokens) -> Test | OneOf:
    """`[relation] term` or `<< constant* >>`"""
    if not tokens.skip("<<"):
        relation = tokens.take() if tokens.token in RELATIONS else "="
        return new_test(relation, 0 if relation in UNARY_LINK_TESTS else tokens.term())
    constants: list[Constant] = []
    while not tokens.skip(">>"):
        if tokens.token == ")":
            raise tokens.expected(">>", "leave a space before >>")
        term = tokens.term()
        if isinstance(term, Variable):
            raise tokens.error("a disjunction holds only constants", "", tokens.index - 1)
        constants.append(term)
    return OneOf(tuple(constants))


def _ends_values(token: str) -> bool:
    return token == "^" or token == ")" or token == "-"


def _is_equality(test: Test | OneOf) -> bool:
    return isinstance(test, Test) and test.relation == "="


def _is_variable(test: Test | OneOf) -> bool:
    return isinstance(test, Test) and isinstance(test.operand, Variable)


def _equality_in(field: Field) -> Field:
    return tuple([test for test in field if _is_equality(test)])


def _blank(tokens: Tokens) -> Field:
    return equals(tokens.placeholder())


def _named(tokens: Tokens, field: Field) -> Field:
    """The field with an equality test, by which other conditions can refer to its symbol."""
    for test in field:
        if _is_equality(test):
            return field
    return field + _blank(tokens)


def _with_tests_of(subject: Subject, conditions: Conditions) -> Conditions:
    """Give the subject's tests to its first positive condition, or failing that to all."""
    if not subject.state and len(subject.tests) == 1:
        return conditions
    for index, condition in enumerate(conditions):
        if isinstance(condition, Condition) and not condition.negated:
            conditions[index] = _with_identifier(subject, condition)
            return conditions
    return [
        _with_identifier(subject, condition)
        if isinstance(condition, Condition)
        else Negation(tuple(_with_tests_of(subject, list(condition.conditions))))
        for condition in conditions
    ]


def _with_identifier(subject: Subject, condition: Condition) -> Condition:
    _, attribute, value, acceptable, negated, _ = condition
    return new_condition(subject.tests, attribute, value, acceptable, negated, subject.state)


def _negate(conditions: Conditions) -> Conditions:
    only = conditions[0]
    if len(conditions) > 1:
        return [Negation(tuple(conditions))]
    if isinstance(only, Negation):
        return list(only.conditions)
    return [only._replace(negated=not only.negated)]
