"""What semantic and episodic memory share: reading a state's command, and showing the result."""

from __future__ import annotations

from typing import Final, TypeAlias

from cogarch.engine.engine import Engine
from cogarch.engine.explanations import explain
from cogarch.engine.firing import adopt
from cogarch.engine.states import State, target_of
from cogarch.engine.waves import APPLICATION
from memories.productions import (
    ACCEPTABLE,
    RETRIEVAL,
    Production,
    Variable,
    equals,
    new_condition,
    new_make,
    new_variable,
)
from memories.rules import Rule
from memories.slots import Preference
from memories.symbols import Identifier, Symbol
from memories.trace import OVER, Instantiation
from memories.working import Element

Triple: TypeAlias = tuple[Identifier, Symbol, Symbol]

UNEXPLAINED: Final = Rule(Production(RETRIEVAL, (), (), origin=RETRIEVAL), [])


class Exchange:
    """What a memory remembers of one state's link, to tell when its command is new."""

    def __init__(self) -> None:
        self.seen = [(0, 0), (0, 0)]  # the newest timetag and the count, for each kind of command
        self.shown: list[Preference] = []  # on the result link
        self.episode = 0  # the last that was retrieved

    def is_new(self, kind: int, elements: list[Element]) -> bool:
        newest, count = self.seen[kind]
        latest = newest
        for element in elements:
            latest = max(latest, element.timetag)
        self.seen[kind] = latest, len(elements)
        return latest != newest or len(elements) != count

    def withdraw(self, engine: Engine) -> None:
        """Empty the result link. What was retrieved stays for as long as anything leads to it."""
        for preference in self.shown:
            engine.preferences.remove(preference)
        self.shown = []


def saved_exchanges(exchanges: dict[State, Exchange]) -> list[object]:
    return [[state, each.seen, each.shown, each.episode] for state, each in exchanges.items()]


def loaded_exchanges(saved: list[list[object]]) -> dict[State, Exchange]:
    exchanges = {}
    for state, seen, shown, episode in saved:
        assert isinstance(state, State)
        exchange = exchanges[state] = Exchange()
        for name, value in (("seen", seen), ("shown", shown), ("episode", episode)):
            setattr(exchange, name, value)
    return exchanges


class Answer:
    """The result of one command, and its `grounds`: the elements that it rests on."""

    def __init__(self, engine: Engine, state: State, memory: str, commands: list[Element]) -> None:
        self.engine: Final = engine
        self.state: Final = state
        links = state.links[memory]
        self.result: Final = target_of(links[2])
        self.grounds: list[Element] = links[:3] + commands
        self.about: list[Triple] = []  # withdrawn when the command changes
        self.content: list[Triple] = []

    def say(self, attribute: str, value: Symbol) -> None:
        self.about.append((self.result, attribute, value))

    def new_identifier(self, name: str) -> Identifier:
        return self.engine.working.new_identifier(name, self.result.level)

    def show(self, exchange: Exchange) -> None:
        exchange.shown = self.prefer(self.about)
        self.prefer(self.content)

    def prefer(self, triples: list[Triple]) -> list[Preference]:
        """Make the preferences as a rule would, so that chunking can explain them."""
        if not triples:
            return []
        engine, state, grounds = self.engine, self.state, self.grounds
        general = state.level > 1 and engine.control.settings.chunking != "never"
        rule = rule_for(grounds, triples) if general else UNEXPLAINED
        reason = Instantiation(rule, grounds, state.identifier)
        reason.status = OVER  # it is never retracted
        reason.o_supported = engine.waves.kind == APPLICATION  # as in Soar: like the last wave
        if state.level > 1:
            explanation = explain(reason, [each.preference for each in grounds], state, general)
            explanation.unlearnable = not engine.control.settings.allow_opaque
        for index, (identifier, attribute, value) in enumerate(triples):
            preference = Preference(ACCEPTABLE, value, None, rule.production, identifier, attribute)
            if general:
                preference.action = rule.actions[index].make
            adopt(preference, reason)
        made, reason.preferences = reason.preferences, []
        for preference in reversed(made):
            engine.preferences.add(preference)
        if "assertion" in engine.control.hooks:
            engine.control.tell_modules("assertion", (made,))
        return made


def rule_for(grounds: list[Element], triples: list[Triple]) -> Rule:
    """Return a rule from the command to the result, with a variable for each identifier."""
    conditions = [
        new_condition(
            equals(operand(each.identifier)),
            equals(operand(each.attribute)),
            equals(operand(each.value)),
            each.acceptable,
        )
        for each in grounds
    ]
    actions = [
        new_make(
            new_variable(repr(identifier)), operand(attribute), operand(value), ACCEPTABLE, None
        )
        for identifier, attribute, value in triples
    ]
    production = Production(RETRIEVAL, tuple(conditions), tuple(actions), origin=RETRIEVAL)
    return Rule(production, list(conditions))


def operand(symbol: Symbol) -> Symbol | Variable:
    return new_variable(repr(symbol)) if isinstance(symbol, Identifier) else symbol


def augmentations(symbol: Symbol) -> list[Element]:
    """Return the elements of an identifier, newest first as Soar takes them, but no proposals."""
    found = []
    element = symbol.first_element if isinstance(symbol, Identifier) else None
    while element is not None:
        if not element.acceptable:
            found.append(element)
        element = element.next
    return found


def by_attribute(commands: list[Element]) -> dict[Symbol, list[Symbol]]:
    words: dict[Symbol, list[Symbol]] = {}
    for element in commands:
        words.setdefault(element.attribute, []).append(element.value)
    return words


def identifiers_in(symbols: list[Symbol]) -> list[Identifier]:
    return [symbol for symbol in symbols if isinstance(symbol, Identifier)]
