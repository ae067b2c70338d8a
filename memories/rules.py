"""A production made ready to fire: each variable is a place in the matched elements."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from memories.estimates import Estimate
from memories.productions import (
    ACCEPTABLE,
    CHUNK,
    INDIFFERENT,
    PYTHON,
    WRITTEN,
    Call,
    Condition,
    Field,
    Make,
    Negation,
    OneOf,
    Production,
    Test,
    Value,
    Variable,
)
from memories.slots import OPERATOR
from memories.symbols import Real, Symbol, as_float, same
from memories.working import Element

if TYPE_CHECKING:
    from mypy_extensions import i64

    from memories.trace import Instantiation

# Kinds of expression.
CONSTANT: Final = 0
MATCHED: Final = 1  # field `field` of element `index`
NEW: Final = 2  # the firing's new identifier number `index`, named after `name`
CALL: Final = 3  # function `name`, with `arguments`

SPECIFICITIES: Final = 4  # a condition fixes nothing, its attribute, its value, or both
NO_EXPRESSIONS: Final[list[Expression]] = []  # shared, so it is replaced and never added to


class Expression:
    """How an action gets one symbol."""

    def __init__(self, kind: int, symbol: Symbol = 0, index: int = 0, field: int = 0) -> None:
        self.kind: Final[i64] = kind
        self.symbol = symbol  # only an RL rule's number ever changes
        self.index: Final[i64] = index
        self.field: Final[i64] = field
        self.number: i64 = 0  # of a variable, among its rule's
        self.name = ""
        self.arguments = NO_EXPRESSIONS

    def find(self, elements: list[Element]) -> Symbol:
        """Return the value of a MATCHED expression."""
        return elements[self.index].field(self.field)


class Action:
    """Makes one preference or, with no `make`, calls `value` for its effect."""

    def __init__(
        self,
        make: Make | None,
        identifier: Expression,
        attribute: Expression,
        value: Expression,
        referent: Expression | None,
    ) -> None:
        self.make: Final = make
        self.kind: Final = "" if make is None else make.preference
        self.identifier: Final = identifier
        self.attribute: Final = attribute
        self.value: Final = value
        self.referent: Final = referent


def fields_of(condition: Condition) -> list[Field]:
    return [condition.identifier, condition.attribute, condition.value]


def bound_by(field: Field) -> list[str]:
    """Return the variables that the field must equal."""
    return [
        test.operand.name
        for test in field
        if isinstance(test, Test) and test.relation == "=" and isinstance(test.operand, Variable)
    ]


def is_comparison(test: Test | OneOf) -> bool:
    return not isinstance(test, Test) or test.relation != "="


def constant_of(field: Field) -> Symbol | None:
    """Return the symbol that the field must equal, if it names one."""
    for test in field:
        if isinstance(test, Test) and test.relation == "=":
            operand = test.operand
            if not isinstance(operand, Variable):
                return operand
    return None


def number_given(production: Production) -> Value | None:
    """Return what follows the `=`, if the rule's one action is a binary indifference."""
    if len(production.actions) != 1:
        return None
    action = production.actions[0]
    return (
        action.referent if isinstance(action, Make) and action.preference == INDIFFERENT else None
    )


def is_rl_rule(production: Production) -> bool:
    """Say whether Soar-RL may tune the rule: its one action is a constant numeric preference."""
    return (
        isinstance(number_given(production), (int, Real))
        and (production.origin == WRITTEN or production.origin == CHUNK)
        and "template" not in production.flags
    )


class Rule:
    """A production with its conditions in the order `ordered`, in which they are matched."""

    def __init__(
        self, production: Production, ordered: list[Condition | Negation], number: int = 0
    ) -> None:
        self.production: Final = production
        self.ordered: Final = ordered
        self.number: Final = number  # rules fire in an order that follows from this
        self.conditions: list[Condition] = []  # the positive ones
        self.negations: list[Condition | Negation] = []
        self.negated_at: list[Expression | None] = []  # the identifier of each, if it is simple
        self.variables: dict[str, Expression] = {}
        self.bound: list[list[Expression]] = []  # the variables in each field of each condition
        self.specificity: list[int] = []  # of each condition
        self.comparing: list[bool] = []  # whether each condition tests more than equality
        self.new_identifiers: i64 = 0
        self.actions: list[Action] = []
        self.always_o_supported: Final = "o-support" in production.flags
        self.always_i_supported: Final = "i-support" in production.flags
        self.interrupts: Final = "interrupt" in production.flags
        self.computed: Final = PYTHON in production.flags
        self.template: Final = "template" in production.flags
        self.estimate: Estimate | None = None  # an RL rule has one
        self.firings: i64 = 0  # since init-soar
        self.selections: list[int] = []  # the conditions that might match a selected operator
        self.subjects: list[Expression] = []  # the identifiers that it makes preferences on
        self.proposes_at: list[Expression] = []  # those given an acceptable ^operator
        # Instantiations that have fired, and that would carry on if they matched again now.
        self.suspended: dict[tuple[Element, ...], Instantiation] = {}
        self.lapsed: Instantiation | None = None  # a chain of those that may yet be put there
        for condition in ordered:
            self.add_condition(condition)
        for negation in self.negations:
            self.negated_at.append(self.subject_of(negation))
        for action in production.actions:
            self.add_action(action)
        self.precedence = list(range(len(self.conditions)))  # by which its matches are sorted
        given = number_given(production)
        if isinstance(given, (int, Real)) and is_rl_rule(production):
            self.estimate = Estimate(as_float(given), production.documentation)

    def revalue(self, value: float) -> None:
        """Have an RL rule give this number from now on."""
        referent = self.actions[0].referent
        assert referent is not None
        referent.symbol = Real(value)

    def number_now(self) -> int | Real:
        """Return the number that an RL rule gives."""
        referent = self.actions[0].referent
        assert referent is not None
        assert isinstance(referent.symbol, (int, Real))
        return referent.symbol

    def current(self) -> Production:
        """Return the production, with the number that it has learned if it is an RL rule."""
        production = self.production
        action = production.actions[0] if self.estimate is not None else None
        if not isinstance(action, Make) or action.referent is self.number_now():
            return production
        return production._replace(actions=(action._replace(referent=self.number_now()),))

    def add_condition(self, condition: Condition | Negation) -> None:
        if isinstance(condition, Negation) or condition.negated:
            self.negations.append(condition)
            return
        index = len(self.conditions)
        self.conditions.append(condition)
        self.comparing.append(False)
        for number, field in enumerate(fields_of(condition)):
            names = bound_by(field)
            if len(field) > len(names) and any(is_comparison(test) for test in field):
                self.comparing[index] = True
            if not names and constant_of(field) is None:
                names = [f"#{index}.{number}"]
            for name in names:
                if name not in self.variables:
                    self.declare(name, Expression(MATCHED, 0, index, number))
            self.bound.append([self.variables[name] for name in names] or NO_EXPRESSIONS)
        attribute = constant_of(condition.attribute)
        fixed_value = constant_of(condition.value) is not None
        self.specificity.append(2 * int(fixed_value) + int(attribute is not None))
        if not condition.acceptable and (attribute is None or same(attribute, OPERATOR)):
            self.selections.append(index)

    def compares(self, index: i64) -> bool:
        """Say whether the element at `index` has a condition that tests more than equality."""
        return index < len(self.comparing) and self.comparing[index]

    def declare(self, name: str, variable: Expression) -> None:
        variable.number = len(self.variables)
        self.variables[name] = variable

    def subject_of(self, negation: Condition | Negation) -> Expression | None:
        names = [] if isinstance(negation, Negation) else bound_by(negation.identifier)
        return self.variables.get(names[0]) if names else None

    def add_action(self, action: Make | Call) -> None:
        if isinstance(action, Call):
            call = self.expression(action, "")
            self.actions.append(Action(None, call, call, call, None))
            if self.computed:
                self.subjects += call.arguments
            return
        hint = action.attribute if isinstance(action.attribute, str) else ""
        subject = self.expression(action.identifier, "")
        attribute = self.expression(action.attribute, "")
        value = self.expression(action.value, hint)
        referent = None if action.referent is None else self.expression(action.referent, hint)
        self.actions.append(Action(action, subject, attribute, value, referent))
        if subject not in self.subjects:
            self.subjects.append(subject)
        if hint == OPERATOR and action.preference == ACCEPTABLE and subject.kind == MATCHED:
            self.proposes_at.append(subject)

    def expression(self, value: Value, hint: str) -> Expression:
        """Translate a value. `hint` names a new identifier whose variable has no name."""
        if isinstance(value, Call):
            call = Expression(CALL)
            call.name = value.function
            call.arguments = [self.expression(argument, hint) for argument in value.arguments]
            return call
        if not isinstance(value, Variable):
            return Expression(CONSTANT, value)
        if value.name not in self.variables:
            new = Expression(NEW, 0, self.new_identifiers)
            new.name = hint if value.name.startswith("#") else value.name
            self.declare(value.name, new)
            self.new_identifiers += 1
        return self.variables[value.name]

    def __reduce__(self) -> tuple[type[Rule], tuple[object, ...]]:
        return Rule, (self.current(), self.ordered, self.number)
