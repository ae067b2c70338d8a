"""From an explanation to a general rule: identities become variables."""

from __future__ import annotations

from typing import Final

from cogarch.engine.backtrace import Backtrace, Use, identity_made
from cogarch.engine.negations import Rewriter
from memories.productions import (
    Call,
    Condition,
    Field,
    Make,
    Negation,
    OneOf,
    Test,
    Value,
    Variable,
    equals,
    new_condition,
    new_make,
    new_variable,
)
from memories.rules import MATCHED, Expression, fields_of, is_comparison
from memories.slots import Preference
from memories.symbols import Identifier, Symbol
from memories.trace import Identity, Instantiation
from memories.working import Element

CONVERSE: Final = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}  # the others are their own


class Term:
    """One field of a condition in the making: a variable or a constant, and tests on it."""

    def __init__(self, operand: Symbol | Variable) -> None:
        self.operand: Final = operand
        self.tests: dict[Test | OneOf, None] = {}

    def field(self) -> Field:
        if not self.tests:
            return equals(self.operand)
        choices = [test.constants for test in self.tests if isinstance(test, OneOf)]
        tests: list[Test | OneOf] = [test for test in self.tests if not isinstance(test, OneOf)]
        if choices:
            shared = [each for each in choices[0] if all(each in other for other in choices)]
            tests.append(OneOf(tuple(shared)))
        return (*equals(self.operand), *tests)


class Line:
    """A positive condition in the making, with the element that it matches."""

    def __init__(self, element: Element, support: Preference | None, terms: list[Term]) -> None:
        self.element: Final = element
        self.support: Final = support
        self.terms: Final = terms

    def condition(self) -> Condition:
        identifier, attribute, value = [term.field() for term in self.terms]
        state = self.element.identifier.operator_slot is not None
        return new_condition(identifier, attribute, value, self.element.acceptable, False, state)


class Draft:
    """The conditions and actions of a chunk, or of a justification that a chunk may rest on."""

    def __init__(self, trace: Backtrace) -> None:
        self.trace: Final = trace
        self.unifier: Final = trace.unifier
        self.variables: dict[object, Variable] = {}  # by identity; by identifier if it has none
        self.symbols: dict[Variable, Symbol] = {}
        self.first_variables: dict[Identifier, Variable] = {}
        self.first_terms: dict[Variable, Term] = {}
        self.lines: dict[object, Line] = {}
        placed = [(use, self.place(use)) for use in trace.grounds]
        for use, line in placed:
            self.constrain(use, line.terms)
        for use in trace.locals:
            self.constrain(use, None)
        rewritten = [Generaliser(source, self).rewrite(each) for source, each in trace.negations]
        self.negations: Final[list[Condition | Negation]] = list(dict.fromkeys(rewritten))

    def look_up(self, identity: Identity | None, symbol: Symbol) -> Symbol | Variable:
        """Return the variable that a condition has given this identity, or else the symbol."""
        key = symbol if identity is None else self.unifier.find(identity)
        return self.variables.get(key, symbol)

    def variable(self, identity: Identity | None, symbol: Symbol) -> Symbol | Variable:
        """Return the identity's variable, new if need be, unless it must stay a constant."""
        root = None if identity is None else self.unifier.find(identity)
        if not isinstance(symbol, Identifier) and (root is None or root in self.unifier.literal):
            return symbol
        key = symbol if root is None else root
        found = self.variables.get(key)
        if found is None:
            letter = symbol.letter.lower() if isinstance(symbol, Identifier) else "c"
            found = self.variables[key] = new_variable(f"{letter}{len(self.variables) + 1}")
            self.symbols[found] = symbol
            if isinstance(symbol, Identifier):
                self.first_variables.setdefault(symbol, found)
        return found

    def place(self, use: Use) -> Line:
        operands = [
            self.variable(self.trace.identity(use, field), use.element.field(field))
            for field in range(3)
        ]
        return self.add_line(use.element, use.support, operands)

    def add_line(
        self, element: Element, support: Preference | None, operands: list[Symbol | Variable]
    ) -> Line:
        """Add a condition, or return the one that says the same already."""
        key = element.acceptable, operands[0], operands[1], operands[2]
        line = self.lines.get(key)
        if line is None:
            line = self.lines[key] = Line(element, support, [Term(each) for each in operands])
            for term in line.terms:
                if isinstance(term.operand, Variable):
                    self.first_terms.setdefault(term.operand, term)
        return line

    def constrain(self, use: Use, terms: list[Term] | None) -> None:
        """Carry over a condition's comparisons. One in the substate has no `terms` of its own."""
        conditions = use.instantiation.rule.conditions
        if not use.instantiation.rule.compares(use.index):
            return
        for number, field in enumerate(fields_of(conditions[use.index])):
            for test in field:
                if is_comparison(test):
                    identity = self.trace.identity(use, number)
                    subject = self.look_up(identity, use.element.field(number))
                    self.add_test(use, subject, test, None if terms is None else terms[number])

    def add_test(
        self, use: Use, subject: Symbol | Variable, test: Test | OneOf, term: Term | None
    ) -> None:
        if isinstance(subject, Variable):
            term = term or self.first_terms[subject]
        if isinstance(test, OneOf):
            if term is not None and isinstance(subject, Variable):
                term.tests[test] = None
            return
        operand = self.operand(use.instantiation, test.operand)
        if isinstance(subject, Identifier) or isinstance(operand, Identifier):
            return  # the chunk does not test that identifier, so it cannot compare with it
        if term is not None and isinstance(subject, Variable):
            term.tests[Test(test.relation, operand)] = None
        elif isinstance(operand, Variable) and not isinstance(subject, Variable):
            converse = CONVERSE.get(test.relation, test.relation)
            self.first_terms[operand].tests[Test(converse, subject)] = None

    def operand(self, source: Instantiation, operand: Symbol | Variable) -> Symbol | Variable:
        if not isinstance(operand, Variable):
            return operand
        place = source.rule.variables.get(operand.name)
        if place is None or place.kind != MATCHED:
            return source.state  # never bound, so the test is dropped
        identity = self.trace.identity_of(source, place)
        return self.look_up(identity, place.find(source.elements))

    def action(self, result: Preference) -> Make:
        made = result.action
        subject = self.value(result, None if made is None else made.identifier, result.identifier)
        assert isinstance(subject, Variable)
        attribute = self.value(result, None if made is None else made.attribute, result.attribute)
        value = self.value(result, None if made is None else made.value, result.value)
        referent: Value | None = None
        if result.referent is not None:
            referent = self.value(result, None if made is None else made.referent, result.referent)
        return new_make(subject, attribute, value, result.kind, referent)

    def links(self, actions: list[Make], level: int) -> list[Call]:
        """Return calls that link the identifiers made at `level` to their long-term memories."""
        parts = [part for each in actions for part in (each.identifier, each.attribute, each.value)]
        calls = []
        for variable in dict.fromkeys([part for part in parts if isinstance(part, Variable)]):
            symbol = self.symbols[variable]
            if isinstance(symbol, Identifier) and symbol.lti and symbol.level == level:
                calls.append(Call("link-stm-to-ltm", (variable, symbol.lti)))
        return calls

    def value(self, result: Preference, written: Value | None, symbol: Symbol) -> Value:
        """Generalise one part of a result. An identifier that no condition binds will be new."""
        if isinstance(written, Call) and not isinstance(symbol, Identifier):
            return self.call(result, written)
        identity = identity_made(result, written)
        if isinstance(symbol, Identifier):
            return self.variable(identity, symbol)
        return self.look_up(identity, symbol)

    def call(self, result: Preference, call: Call) -> Call:
        maker = result.instantiation
        assert maker is not None
        arguments: list[Value] = []
        for argument in call.arguments:
            if isinstance(argument, Call):
                arguments.append(self.call(result, argument))
            elif isinstance(argument, Variable):
                place = maker.rule.variables[argument.name]
                symbol = place.find(maker.elements) if place.kind == MATCHED else maker.state
                arguments.append(self.value(result, argument, symbol))
            else:
                arguments.append(argument)
        return Call(call.function, tuple(arguments))


class Generaliser(Rewriter):
    """Rewrites a negation in the draft's variables."""

    def __init__(self, instantiation: Instantiation, draft: Draft) -> None:
        super().__init__(instantiation)
        self.draft: Final = draft

    def field(self, field: Field) -> Field:
        """Drop comparisons with identifiers that the chunk does not test."""
        tests = super().field(field)
        kept = [
            test
            for test in tests
            if isinstance(test, OneOf)
            or test.relation == "="
            or not isinstance(test.operand, Identifier)
        ]
        return tuple(kept) or (Test("=", self.operand(Variable(f"#any{len(self.own)}"))),)

    def bound(self, place: Expression | None, symbol: Symbol) -> Symbol | Variable:
        trace = self.draft.trace
        identity = None if place is None else trace.identity_of(self.instantiation, place)
        operand = self.draft.look_up(identity, symbol)
        if isinstance(operand, Identifier):
            return self.draft.first_variables.get(operand, operand)
        return operand
