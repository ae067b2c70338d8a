"""From ordered conditions to steps. Equal steps have equal signatures, and so share nodes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Final

from memories.productions import Condition, Negation, OneOf, Test, Variable, holds
from memories.rete.tokens import Token
from memories.rules import bound_by, constant_of, fields_of
from memories.symbols import Identifier, Symbol, same
from memories.working import ATTRIBUTE, IDENTIFIER, VALUE, Element

if TYPE_CHECKING:
    from mypy_extensions import i64

CANDIDATE: Final = -1  # as `up`: the element that is being joined
FIXED: Final = -2  # as `up`: a constant

# Relations beyond Soar's comparisons.
ONE_OF: Final = "<<"
IS_STATE: Final = "state"


class Source:
    """Where a symbol is found: field `field` of the element `up` tokens above the present one."""

    def __init__(self, up: int, field: int, constant: Symbol = 0) -> None:
        self.up: Final[i64] = up
        self.field: Final[i64] = field
        self.constant: Final = constant

    def in_token(self, token: Token) -> Symbol:
        if self.up == FIXED:
            return self.constant
        element = token.element if self.up == 0 else token.ancestor(self.up).element
        assert element is not None
        return element.field(self.field)

    def find(self, token: Token, element: Element) -> Symbol:
        return element.field(self.field) if self.up == CANDIDATE else self.in_token(token)

    def signature(self) -> object:
        return self.up, self.field, self.constant


class Check:
    """A test that a join makes: `left relation right`."""

    def __init__(
        self, left: Source, relation: str, right: Source, choices: tuple[Symbol, ...] = ()
    ) -> None:
        self.left: Final = left
        self.relation: Final = relation
        self.right: Final = right
        self.choices: Final = choices
        self.is_equality: Final = relation == "="
        self.is_inequality: Final = relation == "<>"
        self.next: Check | None = None  # of its join

    def all_pass(self, token: Token, element: Element) -> bool:
        """Make this check, and those that follow it."""
        check = self
        while check.passes(token, element):
            if check.next is None:
                return True
            check = check.next
        return False

    def passes(self, token: Token, element: Element) -> bool:
        symbol = self.left.find(token, element)
        if self.is_equality or self.is_inequality:
            return same(symbol, self.right.find(token, element)) == self.is_equality
        if self.relation == IS_STATE:
            return isinstance(symbol, Identifier) and symbol.operator_slot is not None
        if self.relation == ONE_OF:
            return symbol in self.choices
        return holds(self.relation, symbol, self.right.find(token, element))

    def signature(self) -> object:
        return self.left.signature(), self.relation, self.right.signature(), self.choices


def chained(checks: list[Check]) -> Check | None:
    """Link each check to the next, and return the first."""
    first: Check | None = None
    for check in reversed(checks):
        check.next, first = first, check
    return first


class Step:
    """A join with the elements of one alpha memory or, if it has `inner` steps, their negation."""

    def __init__(self) -> None:
        self.key: Source | None = None  # what the elements are looked up by, if anything is known
        self.field: int = IDENTIFIER  # where they have it
        self.attribute: Symbol | None = None
        self.value: Symbol | None = None
        self.acceptable = False
        self.checks: list[Check] = []
        self.inner: list[Step] = []

    def key_on_check(self) -> None:
        """Look up by an earlier element's symbol. The check stays, since constants share keys."""
        for check in self.checks:
            if check.is_equality and check.right.up >= 0:
                self.key, self.field = check.right, check.left.field

    def key_signature(self) -> object:
        return None if self.key is None else self.key.signature()

    def signature(self) -> object:
        if self.inner:
            return "not", *[(step.key_signature(), step.signature()) for step in self.inner]
        checks = [check.signature() for check in self.checks]
        return self.attribute, self.value, self.acceptable, self.field, *checks


class Planner:
    """Plans one list of conditions. `places` has the step and field that bind each variable."""

    def __init__(self, depth: int, places: dict[str, tuple[int, int]]) -> None:
        self.depth = depth
        self.places = places
        self.states: set[str] = set()
        self.postponed: list[tuple[tuple[int, int], str, str]] = []  # until the operand is bound

    def plan(self, conditions: Sequence[Condition | Negation]) -> list[Step]:
        self.states = state_variables(conditions)
        steps = []
        for condition in conditions:
            if isinstance(condition, Negation):
                steps.append(self.negation(condition.conditions))
            elif condition.negated:
                steps.append(self.negation([positive(condition)]))
            else:
                steps.append(self.join(condition))
            self.depth += 1
        return steps

    def negation(self, conditions: Sequence[Condition | Negation]) -> Step:
        # A gate does the first join inside it. If a negation comes first, that adds a token.
        first = conditions[0]
        nested = isinstance(first, Negation) or first.negated
        step = Step()
        step.inner = Planner(self.depth + int(nested), dict(self.places)).plan(conditions)
        return step

    def join(self, condition: Condition) -> Step:
        step = Step()
        step.acceptable = condition.acceptable
        step.attribute = constant_of(condition.attribute)
        step.value = constant_of(condition.value)
        for number, field in enumerate(fields_of(condition)):
            for test in field:
                if isinstance(test, OneOf):
                    here = Source(CANDIDATE, number)
                    step.checks.append(Check(here, ONE_OF, here, test.constants))
                else:
                    self.add_test(step, number, test)
        for place, relation, name in self.postponed:
            if name in self.places:
                operand = self.source(self.places[name])
                step.checks.append(Check(self.source(place), relation, operand))
        self.postponed = [entry for entry in self.postponed if entry[2] not in self.places]
        if step.key is None and step.value is None:
            step.key_on_check()
        return step

    def add_test(self, step: Step, field: int, test: Test) -> None:
        relation, operand = test.relation, test.operand
        if not isinstance(operand, Variable):
            sorted_by = step.attribute if field == ATTRIBUTE else step.value
            if relation != "=" or field == IDENTIFIER or not same(operand, sorted_by):
                self.compare(step, field, relation, Source(FIXED, VALUE, operand))
            return
        name = operand.name
        if name in self.places:
            self.compare(step, field, relation, self.source(self.places[name]))
        elif relation == "=":
            self.places[name] = self.depth, field
        else:
            self.postponed.append(((self.depth, field), relation, name))
        if relation == "=" and name in self.states:
            self.states.remove(name)
            here = Source(CANDIDATE, field)
            step.checks.append(Check(here, IS_STATE, here))

    def compare(self, step: Step, field: int, relation: str, source: Source) -> None:
        if field == IDENTIFIER and relation == "=" and step.key is None and source.up != CANDIDATE:
            step.key = source
        else:
            step.checks.append(Check(Source(CANDIDATE, field), relation, source))

    def source(self, place: tuple[int, int]) -> Source:
        return Source(self.depth - 1 - place[0], place[1])


def positive(condition: Condition) -> Condition:
    identifier, attribute, value, acceptable, _, state = condition
    return Condition(identifier, attribute, value, acceptable, False, state)


def state_variables(conditions: Sequence[Condition | Negation]) -> set[str]:
    """Return the variables that must be states. Soar asks this only of those that are no value."""
    states, values = set(), set()
    for condition in conditions:
        if not isinstance(condition, Negation) and not condition.negated:
            values.update(bound_by(condition.value))
            if condition.state:
                states.update(bound_by(condition.identifier))
    return states - values or states


def plan(conditions: Sequence[Condition | Negation]) -> list[Step]:
    """Return the steps that match `conditions`, which are in matching order."""
    return Planner(0, {}).plan(conditions)
