"""Backtracing: from a result, through the substate's firings, to what it tested above.

Each variable of a firing has an identity, which it shares with the variable whose value it
took up. Identities that the explanation ties together become one variable of the chunk. One
that the explanation ties to a constant stays that constant.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cogarch.engine.settings import Settings
from cogarch.engine.states import State
from memories.productions import Call, Condition, Make, Negation, Value
from memories.rules import Expression
from memories.slots import OPERATOR, Preference
from memories.symbols import Identifier, Symbol, same
from memories.trace import Explanation, Identity, Instantiation
from memories.working import ATTRIBUTE, IDENTIFIER, VALUE, Element

if TYPE_CHECKING:
    from mypy_extensions import i64

# If a rule tests what another function gave, a chunk must keep that function's arguments too.
OPAQUE_FUNCTIONS: Final = (
    "capitalize-symbol",
    "deep-copy",
    "ifeq",
    "make-constant-symbol",
    "strlen",
    "trim",
)
ARCHITECTURAL_SINGLETONS: Final = ("superstate", "type", "impasse", "attribute", OPERATOR, "io")
UNASSIGNED: Final = Identity()


class Use:
    """The element that one condition of one firing matched."""

    def __init__(self, instantiation: Instantiation, index: i64) -> None:
        self.instantiation: Final = instantiation
        self.index: Final = index
        self.element: Final = instantiation.elements[index]
        self.support: Final = explanation_of(instantiation).supports[index]


def explanation_of(instantiation: Instantiation) -> Explanation:
    """A firing in the top state keeps none, since all that it tested is at the top too."""
    if instantiation.explanation is not None:
        return instantiation.explanation
    return Explanation([None] * len(instantiation.elements))


def part_of(action: Make, field: i64) -> Value:
    if field == VALUE:
        return action.value
    return action.identifier if field == IDENTIFIER else action.attribute


def identity_made(preference: Preference, value: Value | None) -> Identity | None:
    """Return the identity of one part of the action that made `preference`."""
    maker = preference.instantiation
    if maker is None or maker.explanation is None or not isinstance(value, tuple):
        return None  # the only tuple among values is a Variable, and this test is the quicker
    identities, variable = maker.explanation.identities, maker.rule.variables.get(value.name)
    return None if identities is None or variable is None else identities[variable.number]


def assign_identities(instantiation: Instantiation, state: State) -> list[Identity]:
    """Give each variable the identity of the first action in this state that it reads."""
    explanation, rule = explanation_of(instantiation), instantiation.rule
    identities = [UNASSIGNED] * len(rule.variables)
    for index in range(len(rule.conditions)):
        support = explanation.supports[index]
        action = None if support is None or support.level != state.level else support.action
        is_superstate = instantiation.elements[index] is state.superstate
        for field in range(3):
            variables = rule.bound[3 * index + field]
            if not variables:
                continue
            identity = identities[variables[0].number]
            if is_superstate and field != ATTRIBUTE:
                identity = state.superstate_identity if field == VALUE else state.identity
            elif identity is UNASSIGNED:
                if support is not None and action is not None:
                    identity = identity_made(support, part_of(action, field)) or Identity()
                else:
                    identity = Identity()
            for variable in variables:
                identities[variable.number] = identity
    for index in range(len(identities) - rule.new_identifiers, len(identities)):
        identities[index] = Identity()
    explanation.identities = identities
    return identities


class Unifier:
    """Sets of identities that must stand for one value, and which of them must be a constant."""

    def __init__(self) -> None:
        self.parents: dict[Identity, Identity] = {}
        self.literal: set[Identity] = set()

    def find(self, identity: Identity) -> Identity:
        root = identity
        while root in self.parents:
            root = self.parents[root]
        while identity is not root:
            following = self.parents[identity]
            self.parents[identity] = root
            identity = following
        return root

    def join(self, first: Identity | None, second: Identity | None) -> None:
        """Tie two identities together. None stands for a constant."""
        if first is second:
            return
        if first is None or second is None:
            other = first or second
            if other is not None:
                self.literal.add(self.find(other))
            return
        first, second = self.find(first), self.find(second)
        if first is not second:
            self.parents[first] = second
            if first in self.literal:
                self.literal.add(second)


class Backtrace:
    """The explanation of results made in `state`. Identities are followed only if `general`.

    It stops being general once it proves unlearnable: no chunk will rest on it, at any level.
    """

    def __init__(self, state: State, settings: Settings, unifier: Unifier, general: bool) -> None:
        self.state: Final = state
        self.settings: Final = settings
        self.unifier: Final = unifier
        self.general = general
        self.grounds: list[Use] = []  # of elements above the state
        self.locals: list[Use] = []  # of those in it, by conditions that compare
        self.negations: list[tuple[Instantiation, Condition | Negation]] = []  # the grounded ones
        self.unlearnable = False
        self.tested_local_negation = False
        self.first_uses: dict[Element, Use] = {}
        self.visited: list[Instantiation] = []
        self.mark: Final = Identity()  # left on each firing that it visits; a set is much slower
        self.pending: list[Instantiation] = []

    def explain(self, results: list[Preference]) -> None:
        for result in results:
            self.follow(result)
        while self.pending:
            maker = self.pending.pop()
            if maker.visitor is not self.mark:
                maker.visitor = self.mark
                self.visited.append(maker)
                self.visit(maker)

    def follow(self, preference: Preference) -> None:
        maker = preference.instantiation
        if maker is not None and maker.visitor is not self.mark:
            self.pending.append(maker)

    def visit(self, instantiation: Instantiation) -> None:
        explanation = explanation_of(instantiation)
        if explanation.unlearnable:
            self.rule_out_learning()
        if explanation.tested_local_negation:
            self.tested_local_negation = True
        for reason in explanation.selection:
            self.follow(reason)
        for reason in explanation.winning:
            self.follow(reason)
        if self.general and instantiation.rule.computed:
            # A chunk cannot say what Python did with a value, so it holds for that value alone.
            for place in instantiation.rule.variables.values():
                if place in instantiation.rule.subjects:
                    self.unifier.join(self.identity_of(instantiation, place), None)
        for index, element in enumerate(instantiation.elements):
            if element.identifier.level >= self.state.level:
                support = self.follow_local(element, explanation.supports[index])
                if self.general:
                    self.add_local(instantiation, index, support)
            elif self.general or element not in self.first_uses:
                self.add_ground(Use(instantiation, index))

    def rule_out_learning(self) -> None:
        self.unlearnable, self.general = True, False

    def add_ground(self, use: Use) -> None:
        self.grounds.append(use)
        first = self.first_uses.setdefault(use.element, use)
        if first is not use and is_singleton(use.element, self.settings):
            self.unifier.join(self.identity(first, VALUE), self.identity(use, VALUE))

    def follow_local(self, element: Element, support: Preference | None) -> Preference | None:
        """Go on to what made an element of the substate, and return its preference there."""
        support = None if support is None else support.at_level(self.state.level)
        if support is not None:
            self.follow(support)
        elif element.identifier.operator_slot is not None and same(element.attribute, "quiescence"):
            self.rule_out_learning()
        return support

    def add_local(
        self, instantiation: Instantiation, index: i64, support: Preference | None
    ) -> None:
        if instantiation.rule.compares(index):
            self.locals.append(Use(instantiation, index))
        if support is not None:
            self.connect(instantiation, index, support)

    def connect(self, instantiation: Instantiation, index: i64, support: Preference) -> None:
        """Tie a condition to the action that made the element that it matched."""
        maker = support.instantiation
        if maker is not None and explanation_of(maker).identities is None:
            assign_identities(maker, self.state)
        for field in range(3):
            part = None if support.action is None else part_of(support.action, field)
            tested = self.identity_at(instantiation, index, field)
            self.unifier.join(tested, identity_made(support, part))
            if isinstance(part, Call):
                self.fix_arguments(support, part)
        if support.action is not None:
            self.fix_arguments(support, support.action.referent)

    def fix_arguments(self, support: Preference, value: Value | None) -> None:
        if isinstance(value, Call) and value.function not in OPAQUE_FUNCTIONS:
            for argument in value.arguments:
                self.fix_arguments(support, argument)
                self.unifier.join(identity_made(support, argument), None)

    def identity(self, use: Use, field: i64) -> Identity | None:
        return self.identity_at(use.instantiation, use.index, field)

    def identity_at(self, instantiation: Instantiation, index: i64, field: i64) -> Identity | None:
        bound, position = instantiation.rule.bound, 3 * index + field
        if position >= len(bound) or not bound[position]:
            return None
        return self.identity_of(instantiation, bound[position][0])

    def identity_of(self, instantiation: Instantiation, variable: Expression) -> Identity | None:
        explanation = instantiation.explanation
        if explanation is None:
            return None
        if explanation.identities is None:
            return assign_identities(instantiation, self.state)[variable.number]
        return explanation.identities[variable.number]


def is_singleton(element: Element, settings: Settings) -> bool:
    """Say whether two conditions that match this element must be about one value."""
    attribute = element.attribute
    if element.identifier.operator_slot is not None and attribute in ARCHITECTURAL_SINGLETONS:
        return settings.automatic_singletons or not element.acceptable
    for left, name, right in reversed(settings.singletons):  # an attribute has one pattern
        if same(name, attribute):
            return has_type(element.identifier, left) and has_type(element.value, right)
    return settings.automatic_singletons and isinstance(attribute, str)


def has_type(symbol: Symbol, kind: str) -> bool:
    if kind == "any":
        return True
    if not isinstance(symbol, Identifier):
        return kind == "constant"
    if symbol.operator_slot is not None:
        return kind == "state"
    slots = [link.source.operator_slot for link in symbol.incoming]
    proposed = any(
        preference.value is symbol for slot in slots if slot for preference in slot.preferences
    )
    return kind == ("operator" if proposed else "identifier")
