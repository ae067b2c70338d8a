"""A second engine for imagined states, and the part of a state that must be carried to it.

Rules rebuild all that is i-supported. What they cannot rebuild is what operators did: the values
that they made and the i-supported values that they erased. An operator may also have changed
an object that an elaboration made; that object is found again by the match that made it.
"""

from __future__ import annotations

from copy import deepcopy
from typing import Final, TypeAlias

from cogarch.engine.canonical import canonical_numbers
from cogarch.engine.decider import name_of
from cogarch.engine.engine import Engine
from memories.productions import ACCEPTABLE, REJECT, Variable
from memories.rules import NEW, Rule
from memories.slots import Preference, Slot, find_slot
from memories.symbols import Constant, Identifier, Symbol
from memories.trace import FIRED, Instantiation

MADE: Final = "made"
ERASED: Final = "erased"

Node: TypeAlias = Constant | tuple[int]  # an identifier is its number, in a tuple
Fact: TypeAlias = tuple[int, Node, Node, str]  # the last is MADE, ERASED or the match that made it
Persistent: TypeAlias = tuple[Fact, ...]
Edge: TypeAlias = tuple[Identifier, Symbol, Symbol, str]


def scratch(engine: Engine) -> Engine:
    """Return an engine with the same rules, but with no writing, side effects or chunking."""
    for name in ("smem", "epmem", "wma"):
        if engine.control.attached.get(name):
            engine.control.announce("on_warning", f"{name} has no effect in a problem space")
    settings = deepcopy(engine.settings)
    settings.chunking, settings.trace_bound = "never", 0
    choice = "portable" if engine.decider.portable else "soar"
    other = Engine(choice=choice, decide=engine.decide, settings=settings)
    other.control.muted = True
    other.recognition.rete.chunk_stop = False
    other.functions.update(engine.functions)
    for terminal in engine.recognition.terminals.values():
        rule = terminal.rule
        twin = Rule(rule.current(), rule.ordered, rule.number)
        twin.precedence = rule.precedence
        other.recognition.install(twin)
    other.recognition.version = engine.recognition.version
    return other


def roots_of(engine: Engine) -> list[Identifier]:
    return [engine.top_state, engine.io, engine.input_link, engine.output_link]


def birth_of(preference: Preference) -> str:
    """Describe the elaboration that made the preference's value, if that is a new object."""
    maker, action = preference.instantiation, preference.action
    if maker is None or action is None or preference.kind != ACCEPTABLE:
        return ""
    written = action.value
    if not isinstance(written, Variable) or maker.rule.variables[written.name].kind != NEW:
        return ""
    values = [element.value for element in maker.elements]
    marks = [name_of(each) if isinstance(each, Identifier) else each for each in values]
    constants = [each for each in marks if not isinstance(each, Identifier)]
    return f"{maker.production.name} {written.name} {constants!r}"


def origin_of(slot: Slot) -> str:
    """Return MADE, or the birth of the slot's object, or nothing."""
    if slot.persists_at_top():
        return MADE
    return max([birth_of(preference) for preference in slot.preferences], default="")


def is_foreign(symbol: Symbol, roots: list[Identifier]) -> bool:
    """Say whether this is a substate, or an object that input or the architecture made."""
    if not isinstance(symbol, Identifier) or symbol in roots:
        return False
    return symbol.operator_slot is not None or any(link.given for link in symbol.incoming)


def edges_of(engine: Engine) -> list[Edge]:
    roots = roots_of(engine)
    reached, seen = roots.copy(), set(roots)
    lost: dict[Identifier, list[Preference]] = {}
    for preference in engine.preferences.erased:
        lost.setdefault(preference.identifier, []).append(preference)
    edges: list[Edge] = []
    for identifier in reached:
        found = [(slot.attribute, slot.value, origin_of(slot)) for slot in identifier.slots]
        for each in lost.get(identifier, []):
            found += [(each.attribute, each.value, origin) for origin in (birth_of(each), ERASED)]
        for attribute, value, origin in found:
            if not origin or is_foreign(value, roots):
                continue
            edges.append((identifier, attribute, value, origin))
            for symbol in (attribute, value):
                if isinstance(symbol, Identifier) and symbol not in seen:
                    seen.add(symbol)
                    reached.append(symbol)
    return needed(list(dict.fromkeys(edges)))


def needed(edges: list[Edge]) -> list[Edge]:
    """Drop the edges to objects that an elaboration made and no operator has touched."""
    kept = [edge for edge in edges if edge[3] in (MADE, ERASED)]
    if len(kept) == len(edges):
        return edges
    touched: set[Symbol] = {symbol for edge in kept for symbol in (edge[0], edge[1], edge[2])}
    found: dict[Symbol, list[Edge]] = {}
    for edge in edges:
        if edge[3] not in (MADE, ERASED):
            found.setdefault(edge[2], []).append(edge)
    pending = [symbol for symbol in found if symbol in touched]
    for symbol in pending:
        for edge in found.pop(symbol, []):
            kept.append(edge)
            pending.append(edge[0])
    return kept


def persistent(engine: Engine) -> Persistent:
    """Return what operators have done to the top state, whatever its identifiers are called.

    >>> from cogarch.language import parse
    >>> engine = Engine()
    >>> added = engine.add(*parse("sp {a :o-support (state <s> ^io) --> (<s> ^count 1)}"))
    >>> engine.cycle()
    >>> persistent(engine)
    ((0, 'count', 1, 'made'),)
    """
    edges, roots = edges_of(engine), roots_of(engine)
    nodes = {root: index for index, root in enumerate(roots)}
    shape: list[tuple[int, str, int]] = []
    for subject, attribute, value, origin in edges:
        source = nodes.setdefault(subject, len(nodes))
        label = f"{origin} {text_of(attribute)} {text_of(value)}"
        shape.append((source, label, source))
        for role, symbol in ((" ^", attribute), (" =", value)):
            if isinstance(symbol, Identifier):
                shape.append((source, label + role, nodes.setdefault(symbol, len(nodes))))
    numbers = canonical_numbers(len(nodes), len(roots), shape)
    names = {identifier: numbers[node] for identifier, node in nodes.items()}
    facts = [
        (names[subject], node_for(attribute, names), node_for(value, names), origin)
        for subject, attribute, value, origin in edges
    ]
    return tuple(sorted(facts, key=repr))


def text_of(symbol: Symbol) -> str:
    return "*" if isinstance(symbol, Identifier) else repr(symbol)


def node_for(symbol: Symbol, names: dict[Identifier, int]) -> Node:
    return (names[symbol],) if isinstance(symbol, Identifier) else symbol


class Restorer:
    """Puts facts back. One about an object that an elaboration makes must wait for that."""

    def __init__(self, engine: Engine, facts: Persistent) -> None:
        self.engine: Final = engine
        self.identifiers: dict[int, Identifier] = dict(enumerate(roots_of(engine)))
        self.halts: list[tuple[Instantiation, str | None]] = []
        self.elaborated: set[Node] = {fact[2] for fact in facts if fact[3] not in (MADE, ERASED)}

    def symbol(self, node: Node, hint: Symbol | None) -> Symbol | None:
        if not isinstance(node, tuple):
            return node
        if node[0] not in self.identifiers and node not in self.elaborated:
            self.identifiers[node[0]] = self.engine.new_identifier(str(hint))
        return self.identifiers.get(node[0])

    def put_all_back(self, facts: list[Fact]) -> list[Fact]:
        """Return those that have to wait. Nothing is erased while what it holds may be wanted."""
        while True:
            waiting = [fact for fact in facts if fact[3] == ERASED or not self.put_back(fact)]
            if len(waiting) == len(facts):
                return [fact for fact in facts if not self.put_back(fact)]
            facts = waiting

    def put_back(self, fact: Fact) -> bool:
        """Return False if the fact has to wait."""
        number, attribute_node, value_node, origin = fact
        subject, attribute = self.symbol((number,), "I"), self.symbol(attribute_node, "I")
        if not isinstance(subject, Identifier) or attribute is None:
            return False
        value = self.symbol(value_node, attribute)
        if origin == ERASED:
            return value is not None and self.erase(subject, attribute, value)
        if origin != MADE:
            return value is not None or self.find(subject, attribute, value_node, origin)
        if value is not None:
            preference = Preference(ACCEPTABLE, value, None, None, subject, attribute)
            preference.o_supported = True
            self.engine.preferences.add(preference)
        return value is not None

    def erase(self, subject: Identifier, attribute: Symbol, value: Symbol) -> bool:
        slot = find_slot(subject, attribute, value)
        preferences = [] if slot is None else slot.preferences
        kept = [preference for preference in preferences if preference.o_supported]
        if len(kept) == len(preferences):
            return False  # the elaboration has not fired yet
        self.engine.preferences.erase(Preference(REJECT, value, None, None, subject, attribute))
        for preference in kept:
            self.engine.preferences.add(preference)
        return True

    def find(self, subject: Identifier, attribute: Symbol, node: Node, origin: str) -> bool:
        for slot in subject.slots:
            value = slot.value
            if isinstance(value, Identifier) and isinstance(node, tuple):
                births = [birth_of(preference) for preference in slot.preferences]
                alike = slot.attribute == attribute and origin in births
                if alike and not self.has_placed(value):
                    self.identifiers[node[0]] = value
                    return True
        return False

    def has_placed(self, identifier: Identifier) -> bool:
        return identifier in self.identifiers.values()

    def elaborate(self) -> None:
        """A half-built state may look like a goal, so a halt waits for the finished one."""
        engine = self.engine
        engine.memories.settle()
        engine.waves.begin(False)
        engine.listen("after_firing", self.hold_halt)
        try:
            engine.waves.run()
        finally:
            engine.unlisten("after_firing", self.hold_halt)

    def hold_halt(self, instantiation: Instantiation) -> None:
        if self.engine.halted:
            self.halts.append((instantiation, self.engine.called))
            self.engine.control.restart()


def restore(engine: Engine, facts: Persistent) -> None:
    """Reset a scratch engine, and put back what `persistent` returned."""
    engine.reset()
    restorer = Restorer(engine, facts)
    waiting = restorer.put_all_back(list(facts))
    while waiting:
        restorer.elaborate()
        before, waiting = waiting, restorer.put_all_back(waiting)
        if len(waiting) == len(before):
            break  # the rest hung from input
    engine.memories.settle()
    if restorer.halts:
        restorer.elaborate()
    for instantiation, called in restorer.halts:
        if instantiation.status == FIRED:
            engine.control.halt(called)
