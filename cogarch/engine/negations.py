"""The negated conditions of an explanation, rewritten for a justification or a chunk."""

from __future__ import annotations

from cogarch.engine.backtrace import Backtrace
from memories.productions import (
    Condition,
    Field,
    Negation,
    OneOf,
    Test,
    Variable,
    new_condition,
    new_test,
    new_variable,
)
from memories.rules import MATCHED, Expression, bound_by, constant_of
from memories.symbols import Identifier, Symbol
from memories.trace import Instantiation


class Rewriter:
    """Puts the values that a firing bound in place of its variables.

    Variables that only the negation binds are renamed in order, so that equal negations from
    different rules come out equal.
    """

    def __init__(self, instantiation: Instantiation) -> None:
        self.instantiation = instantiation
        self.own: dict[str, Variable] = {}

    def bound(self, place: Expression | None, symbol: Symbol) -> Symbol | Variable:
        """Return what stands for `symbol`, which was a constant or the variable at `place`."""
        return symbol

    def operand(self, operand: Symbol | Variable) -> Symbol | Variable:
        if not isinstance(operand, Variable):
            return self.bound(None, operand)
        name = operand.name
        place = self.instantiation.rule.variables.get(name)
        if place is not None and place.kind == MATCHED:
            return self.bound(place, place.find(self.instantiation.elements))
        if name not in self.own:
            self.own[name] = new_variable(f"n*{len(self.own) + 1}")
        return self.own[name]

    def field(self, field: Field) -> Field:
        tests: list[Test | OneOf] = []
        for test in field:
            if isinstance(test, OneOf):
                tests.append(test)
            else:
                operand = self.operand(test.operand)
                tests.append(test if operand is test.operand else new_test(test.relation, operand))
        return tuple(tests)

    def rewrite(self, condition: Condition | Negation) -> Condition | Negation:
        if isinstance(condition, Negation):
            return Negation(tuple([self.rewrite(inner) for inner in condition.conditions]))
        identifier, attribute, value, acceptable, negated, state = condition
        fields = self.field(identifier), self.field(attribute), self.field(value)
        return new_condition(fields[0], fields[1], fields[2], acceptable, negated, state)


def subject_of(condition: Condition, instantiation: Instantiation) -> object:
    """Return the symbol that a condition is on, or the name of the negation's own variable."""
    for name in bound_by(condition.identifier):
        place = instantiation.rule.variables.get(name)
        if place is None or place.kind != MATCHED:
            return (name,)
        return place.find(instantiation.elements)
    return constant_of(condition.identifier)


def is_reached(
    condition: Condition | Negation,
    instantiation: Instantiation,
    known: set[Identifier],
    inside: list[object],
) -> bool:
    """Say whether a condition tests only `known` identifiers, and what hangs from them."""
    if not isinstance(condition, Negation):
        subject = subject_of(condition, instantiation)
        return subject in known or subject in inside
    inside = inside.copy()
    for inner in condition.conditions:  # they are in matching order
        if not is_reached(inner, instantiation, known, inside):
            return False
        if not isinstance(inner, Negation) and not inner.negated:
            inside.append(subject_of(Condition(inner.value, (), ()), instantiation))
    return True


def keep_grounded_negations(trace: Backtrace) -> None:
    """Collect the negations, but of those about the substate's own structure only note that."""
    known: set[Identifier] = set()
    for element in trace.first_uses:
        known.add(element.identifier)
        if isinstance(element.value, Identifier):
            known.add(element.value)
    for source in trace.visited:
        for index, place in enumerate(source.rule.negated_at):
            negation = source.rule.negations[index]
            if place is None:
                grounded = is_reached(negation, source, known, [])
            else:
                grounded = place.find(source.elements) in known
            if grounded:
                trace.negations.append((source, negation))
            else:
                trace.tested_local_negation = True


def specific_negations(trace: Backtrace) -> list[Condition | Negation]:
    """Return the explanation's negations as they stood, with values for variables."""
    rewritten = [Rewriter(source).rewrite(negation) for source, negation in trace.negations]
    return list(dict.fromkeys(rewritten))
