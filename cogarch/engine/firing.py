"""Firing a rule: its actions become preferences, and its functions are called."""

from __future__ import annotations

from random import Random
from typing import TYPE_CHECKING, Any, Final

from cogarch.engine.arithmetic import OddValue
from cogarch.engine.control import Control
from cogarch.engine.functions import BUILT_IN, NoValue, text_of
from cogarch.engine.gensym import Names
from cogarch.engine.session import Session
from cogarch.engine.states import Stack
from memories.productions import ACCEPTABLE, PARALLEL, PYTHON, REJECT, Make, Variable
from memories.rules import CONSTANT, MATCHED, NEW, Action, Expression
from memories.slots import OPERATOR, Preference
from memories.symbols import Identifier, Symbol, as_symbol, same
from memories.trace import FIRED, WAITING, Instantiation
from memories.working import Element

if TYPE_CHECKING:
    from mypy_extensions import i64


class Firer:
    """Carries out actions. It is also the context in which right-hand-side functions run."""

    def __init__(self, control: Control, stack: Stack) -> None:
        self.control: Final = control
        self.stack: Final = stack
        self.working: Final = stack.working
        self.functions = dict(BUILT_IN)
        self.engine: Any = None  # whose firer this is
        self.session = Session()
        self.names = Names()
        self.symbols_made = 0
        self.firings: i64 = 0
        # Of the firing in progress:
        self.new: list[Identifier | None] = []
        self.level: i64 = 1  # of the identifier that the action is on
        self.copies: list[Preference] = []
        self.caller: Instantiation | None = None  # of the function that is running
        self.called = ""  # its name

    def fire(self, instantiation: Instantiation) -> None:
        """Leave the preferences that it makes in `instantiation.preferences`."""
        if self.control.heard:
            self.control.announce("before_firing", instantiation)
        instantiation.status = FIRED
        rule = instantiation.rule
        rule.firings += 1
        self.firings += 1
        while len(self.new) < rule.new_identifiers:
            self.new.append(None)
        for index in range(rule.new_identifiers):
            self.new[index] = None
        self.level = instantiation.state.level
        for action in rule.actions:
            if action.make is None:
                self.evaluate(action.value, instantiation)
            else:
                self.make(action, instantiation)
        if self.copies:
            for copy in self.copies:
                adopt(copy, instantiation)
            self.copies = []

    def make(self, action: Action, instantiation: Instantiation) -> None:
        identifier = self.evaluate(action.identifier, instantiation)
        if not isinstance(identifier, Identifier):
            self.warn(instantiation, f"{identifier} is not an identifier, so it has no attributes")
            return
        self.level = identifier.level
        attribute = self.evaluate(action.attribute, instantiation)
        value = None if attribute is None else self.evaluate(action.value, instantiation)
        if attribute is None or value is None:
            return
        referent: Symbol | None = None
        if action.referent is not None:
            referent = self.evaluate(action.referent, instantiation)
            if referent is None:
                return
        kind = action.kind
        if not is_allowed(kind, identifier, attribute):
            self.warn(instantiation, f"only a state's operator can have a {kind} preference")
            return
        source = instantiation.rule.production
        preference = Preference(kind, value, referent, source, identifier, attribute)
        preference.action = action.make
        adopt(preference, instantiation)

    def evaluate(self, expression: Expression, instantiation: Instantiation) -> Symbol | None:
        kind = expression.kind
        if kind == MATCHED:
            return expression.find(instantiation.elements)
        if kind == CONSTANT:
            return expression.symbol
        if kind == NEW:
            identifier = self.new[expression.index]
            if identifier is None:
                identifier = self.new[expression.index] = self.new_identifier(expression.name)
            return identifier
        arguments = []
        for inner in expression.arguments:
            argument = self.evaluate(inner, instantiation)
            if argument is None:
                return None
            arguments.append(argument)
        return self.call(expression.name, arguments, instantiation)

    def call(
        self, name: str, arguments: list[Symbol], instantiation: Instantiation
    ) -> Symbol | None:
        try:
            function = self.functions[name]
            if self.control.muted and function.side_effect:
                return None
            self.caller, self.called = instantiation, name
            body = function.call  # called as a method, it would be looked up by its name
            result: object = body(self, arguments)
            return None if result is None else as_symbol(result)
        except NoValue as reason:
            self.warn(instantiation, f"({name}) has no value: {reason}")
        except OddValue as odd:
            value = as_symbol(odd.args[0])
            self.warn(instantiation, f"({name}) gives {text_of(value)} as in Soar: {odd.args[1]}")
            return value
        except BaseException as error:
            rule = instantiation.production.name
            place = f"in ({name}), called by {rule}"
            if name == f"{PYTHON}*{rule}":  # its whole action failed, so it has yet to fire
                place = f"in the rule {rule}"
                instantiation.status, instantiation.preferences = WAITING, []
            self.control.fail(error, place)
        finally:
            self.caller = None
        return None

    def warn(self, instantiation: Instantiation, text: str) -> None:
        self.control.announce("on_warning", f"{instantiation.production.name}: {text}")

    # What a function may ask for: see cogarch.engine.functions.Context.

    def write(self, text: str) -> None:
        self.session.emit(text)

    def caution(self, text: str) -> None:
        assert self.caller is not None
        self.warn(self.caller, f"({self.called}) {text}")

    def command(self, line: str) -> str:
        if self.session.obey is None:
            raise NoValue("commands need a program that was given to cogarch.language.load")
        return self.session.obey(self.engine, line)

    def halt(self, called: str | None = None) -> None:
        self.control.halt(called)

    def interrupt(self) -> None:
        self.control.interrupt()

    def force_learn(self, state: Identifier) -> None:
        found = self.stack.state_of(state)
        if found is not None:
            found.learning_forced = True

    def dont_learn(self, state: Identifier) -> None:
        found = self.stack.state_of(state)
        if found is not None:
            found.learning_barred = True

    def random(self) -> Random:
        return self.control.generator

    def decision_count(self) -> int:
        return self.control.decisions

    def gensym(self, prefix: str) -> str:
        rules, first = self.engine.recognition, self.symbols_made + 1
        self.symbols_made = self.names.next_free(prefix, first, self.working, rules)
        return f"{prefix}{self.symbols_made}"

    def has_zero(self) -> bool:
        return self.names.has_zero(self.working, self.engine.recognition)

    def new_identifier(self, letter: str) -> Identifier:
        return self.working.new_identifier(letter, self.level)

    def is_input(self, element: Element) -> bool:
        if element.preference is not None or element.acceptable:
            return False
        io, above = self.engine.io, element.identifier
        while above is not io and above.anchor is not None and above.anchor.source is not above:
            above = above.anchor.source
        return above is io or element.value is io

    def new_object(self, parent: Identifier, letter: str) -> Identifier:
        return self.working.new_identifier(letter, parent.level)

    def prefer(
        self, kind: str, subject: Identifier, attribute: Symbol, value: Symbol, other: Symbol | None
    ) -> None:
        caller = self.caller
        assert caller is not None
        preference = Preference(kind, value, other, caller.production, subject, attribute)
        variable = as_written(subject, caller)
        if isinstance(variable, Variable):
            referent = None if other is None else as_written(other, caller)
            preference.action = Make(variable, attribute, as_written(value, caller), kind, referent)
        adopt(preference, caller)

    def add_copy(self, identifier: Identifier, attribute: Symbol, value: Symbol) -> None:
        self.copies.append(Preference(ACCEPTABLE, value, None, None, identifier, attribute))


def as_written(symbol: Symbol, instantiation: Instantiation) -> Symbol | Variable:
    """Return the variable that matched an identifier, by which chunking follows it."""
    if isinstance(symbol, Identifier):
        for name, place in instantiation.rule.variables.items():
            if place.kind == MATCHED and place.find(instantiation.elements) is symbol:
                return Variable(name)
    return symbol


def is_allowed(kind: str, identifier: Identifier, attribute: Symbol) -> bool:
    if kind in (ACCEPTABLE, REJECT, PARALLEL):
        return True
    return identifier.operator_slot is not None and same(attribute, OPERATOR)


def adopt(preference: Preference, instantiation: Instantiation) -> None:
    """Make `instantiation` the reason for `preference`."""
    preference.instantiation = instantiation
    preference.level = instantiation.state.level
    preference.o_supported = instantiation.o_supported
    instantiation.preferences.append(preference)
