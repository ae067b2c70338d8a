"""Soar-RL's templates: a match makes no preference, but a rule for the constants that it saw."""

from __future__ import annotations

from typing import Final

from cogarch.engine.control import Control
from cogarch.engine.negations import Rewriter
from memories.productions import (
    INDIFFERENT,
    Condition,
    Field,
    Make,
    Negation,
    Production,
    Test,
    Variable,
)
from memories.recognition import RecognitionMemory
from memories.rules import MATCHED, Expression, Rule, fields_of
from memories.slots import Preference
from memories.symbols import Identifier, Real, Symbol
from memories.trace import Instantiation


class Templates:
    """Makes the rules. `made` spares the Rete the matches that it has seen before."""

    def __init__(self, control: Control, recognition: RecognitionMemory) -> None:
        self.control: Final = control
        self.recognition: Final = recognition
        self.count = 0
        self.made: dict[Rule, dict[tuple[object, ...], Rule]] = {}

    def instantiate(self, match: Instantiation) -> None:
        preferences, match.preferences = match.preferences, []
        if not preferences or not isinstance(preferences[0].referent, (int, Real)):
            return
        made, key = self.made.setdefault(match.rule, {}), pattern_of(match)
        known = made.get(key)
        terminal = None if known is None else self.recognition.terminals.get(known.production.name)
        if terminal is not None and terminal.rule is known:
            return
        number = self.count + 1
        while f"rl*{match.production.name}*{number}" in self.recognition:
            number += 1
        production = Instance(match).rule(f"rl*{match.production.name}*{number}", preferences[0])
        rule = self.recognition.prepare(production, self.control.settings.multi_attributes)
        made[key] = self.recognition.admit(rule, True)
        if made[key] is rule:
            self.count = number


def pattern_of(match: Instantiation) -> tuple[object, ...]:
    """Return the constants that the variables hold, and which of them hold one identifier."""
    identifiers: list[Identifier] = []
    pattern: list[object] = []
    for place in match.rule.variables.values():
        symbol = place.find(match.elements) if place.kind == MATCHED else 0
        if isinstance(symbol, Identifier):
            identifiers.append(symbol)
            pattern.append((identifiers.index(symbol),))
        else:
            pattern.append(symbol)
    return tuple(pattern)


class Instance(Rewriter):
    """Rewrites a template with the constants of one match, and a variable for each identifier."""

    def __init__(self, match: Instantiation) -> None:
        super().__init__(match)
        self.variables: Final[dict[Symbol, Variable]] = {}

    def bound(self, place: Expression | None, symbol: Symbol) -> Symbol | Variable:
        if not isinstance(symbol, Identifier):
            return symbol
        if symbol not in self.variables:
            self.variables[symbol] = Variable(f"{symbol.letter.lower()}{len(self.variables) + 1}")
        return self.variables[symbol]

    def matched(self, field: Field, symbol: Symbol) -> Field:
        """Of a positive condition's comparisons, only those between identifiers still matter."""
        tests = [Test("=", self.bound(None, symbol))]
        for test in self.field(field) if isinstance(symbol, Identifier) else ():
            if isinstance(test, Test) and test.relation == "<>":
                tests += [test] if isinstance(test.operand, Variable) else []
        return tuple(tests)

    def rule(self, name: str, preference: Preference) -> Production:
        match = self.instantiation
        conditions: list[Condition | Negation] = []
        for condition, element in zip(match.rule.conditions, match.elements, strict=True):
            fields = fields_of(condition)
            tests = [self.matched(fields[number], element.field(number)) for number in range(3)]
            state = element.identifier.operator_slot is not None
            conditions.append(
                Condition(tests[0], tests[1], tests[2], element.acceptable, False, state)
            )
        for negation in match.rule.negations:
            self.own = {}
            conditions.append(self.rewrite(negation))
        subject, operator = self.bound(None, preference.identifier), preference.value
        assert isinstance(subject, Variable)
        action = Make(
            subject, "operator", self.bound(None, operator), INDIFFERENT, preference.referent
        )
        return Production(name, tuple(dict.fromkeys(conditions)), (action,))
