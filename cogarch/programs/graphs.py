"""A program's working memory as a graph that outlasts the state, and patterns to match in it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from cogarch.engine import Engine
from cogarch.engine.scratch import persistent
from cogarch.language import show_symbol
from cogarch.programs.choices import Choice
from cogarch.programs.world import LONGEST_OPERATOR, Move, ProgramWorld, Unsolved
from learners.graph import GOAL, OPEN
from memories.productions import ACCEPTABLE, Condition, Negation
from memories.slots import Preference
from memories.symbols import Constant, Identifier, Symbol

ARCHITECTURE = {"superstate", "type", "io", "reward-link", "smem", "epmem", "svs"}
TAG = "search-tag"  # on the silent copy's objects, so that each is known from state to state
WORDS = "search-words"  # leads to the constants that rules test, each its own attribute


class Thing(NamedTuple):
    """An identifier: by its tag or, if it was made later, by its place in one state."""

    number: int


TOP, DICTIONARY = Thing(-1), Thing(-2)
Node: TypeAlias = Thing | Constant
Slots: TypeAlias = dict[Constant, list[Node]]


class Graph(NamedTuple):
    """The top state and all that it reaches, and the operators that are open, in any state."""

    slots: dict[Node, Slots]
    options: list[Node]
    kind: int  # OPEN, GOAL or LOST


class Pattern(NamedTuple):
    """Conditions (subject, attribute, value) on numbered variables, of which 0 is given."""

    conditions: tuple[tuple[int, Constant, int], ...] = ()
    places: tuple[int, ...] = ()  # the variables that are a fact's arguments

    def following(self, subject: int, attribute: Constant) -> Pattern:
        """Return it with one more condition, whose value is the variable `last`."""
        return self._replace(conditions=(*self.conditions, (subject, attribute, self.last + 1)))

    def beside(self, other: Pattern) -> Pattern:
        """Return the pattern that pairs each match of this with each of `other`."""
        moved = ((s and s + self.last, a, v + self.last) for s, a, v in other.conditions)
        places = (place + self.last for place in other.places)
        return Pattern((*self.conditions, *moved), (*self.places, *places))

    @property
    def last(self) -> int:
        return len(self.conditions)

    def matches(self, graph: Graph, given: Node = TOP) -> frozenset[tuple[Node, ...]]:
        rows: list[tuple[Node, ...]] = [(given,)]
        for subject, attribute, _ in self.conditions:
            rows = [
                (*row, value)
                for row in rows
                for value in graph.slots.get(row[subject], {}).get(attribute, ())
            ]
        return frozenset(tuple(row[place] for place in self.places) for row in rows)

    def spelled(self, given: str, arguments: Sequence[str], fresh: str) -> str:
        """Return it in Soar's language. Its other variables are named after `fresh`."""
        names = {0: given, **dict(zip(self.places, arguments, strict=True))}
        names = {n: names.get(n, f"{fresh[:-1]}-{n}>") for n in range(self.last + 1)}
        return " ".join(f"({names[s]} ^{show_symbol(a)} {names[v]})" for s, a, v in self.conditions)


class Explorer:
    """Walks a program's states on a silent copy. Each step is taken once, and then looked up."""

    def __init__(
        self, engine: Engine, failures: Collection[str], tick: Callable[[], object]
    ) -> None:
        self.copy = ProgramWorld(engine, failures, tick)
        self.graphs: dict[int, Graph] = {}
        self.nested = False  # some choice is in a substate
        self._steps: dict[Move, int] = {}
        self.words: Slots = {w: [w] for r in engine.recognition for w in _words(r.conditions)}
        reached = self._set_up()
        self.first = persistent(self.copy.engine)
        self._tag()
        self.start = self._meet(reached, None)

    def successor(self, move: Move) -> int:
        if move not in self._steps:
            self._steps[move] = self._meet(self.copy.take(move), move)
        return self._steps[move]

    def shortest_way(self, budget: int) -> list[int]:
        """Return the states from the start to the goal. Raise Unsolved if none is in `budget`."""
        ways = {self.start: [self.start]}
        for state in (queue := [self.start]):
            if self.graphs[state].kind == GOAL:
                return ways[state]
            for option in range(len(self.graphs[state].options) if len(queue) <= budget else 0):
                if (after := self.successor(Move(state, option))) not in ways:
                    ways[after] = [*ways[state], after]
                    queue.append(after)
                    if self.graphs[after].kind == GOAL:
                        return ways[after]
        raise Unsolved(f"no way to a halt was found in {len(queue):,} states")

    def _set_up(self) -> Choice | int:
        """Pass the first operators that have no rival, and stop in the top state if that can be."""
        copy, reached = self.copy, self.copy.begin()
        for steps in range(LONGEST_OPERATOR):
            if not isinstance(reached, Choice) or len(reached.operators) > 1:
                break
            reached = copy.play(1)
            if isinstance(reached, Choice) and reached.state is not copy.engine.top_state:
                return copy.begin(steps)
        return reached

    def _tag(self) -> None:
        engine = self.copy.engine
        for number, identifier in enumerate(self._reached([engine.top_state])[1:]):
            tag = Preference(ACCEPTABLE, number, None, None, identifier, TAG)
            tag.o_supported = True
            engine.preferences.add(tag)
        engine.memories.settle()

    def _meet(self, reached: Choice | int, move: Move | None) -> int:
        if not isinstance(reached, Choice):
            state = -1 - len(self.graphs)
            self.graphs[state] = self._graph([], reached)
            return state
        state, choice = self.copy.meet(self.copy.engine, reached, move)
        if state not in self.graphs:
            self.graphs[state] = self._graph(choice.operators, OPEN)
            self.nested |= choice.state is not self.copy.engine.top_state
        return state

    def _graph(self, operators: list[Symbol], kind: int) -> Graph:
        roots = [self.copy.engine.top_state, *(o for o in operators if isinstance(o, Identifier))]
        reached = self._reached(roots)
        nodes: dict[Symbol, Node] = {}
        for place, identifier in enumerate(reached):
            tags = [each.value for each in identifier.elements if each.attribute == TAG]
            nodes[identifier] = Thing(int(str(tags[0])) if tags else -3 - place) if place else TOP

        def node(symbol: Symbol) -> Node:
            return nodes[symbol] if isinstance(symbol, Identifier) else symbol

        slots: dict[Node, Slots] = {nodes[each]: {} for each in reached}
        for identifier in reached:
            for attribute, value in self._elements(identifier):
                if attribute != "operator" or kind == OPEN:
                    slots[nodes[identifier]].setdefault(attribute, []).append(node(value))
        slots[TOP][WORDS], slots[DICTIONARY] = [DICTIONARY], self.words
        return Graph(slots, [*map(node, operators)], kind)

    def _reached(self, roots: list[Identifier]) -> list[Identifier]:
        reached, seen = [*roots], {*roots}
        for identifier in reached:
            for _, value in self._elements(identifier):
                if isinstance(value, Identifier) and value not in seen:
                    seen.add(value)
                    reached.append(value)
        return reached

    def _elements(self, identifier: Identifier) -> Iterator[tuple[Constant, Symbol]]:
        hidden = {TAG, *ARCHITECTURE} if identifier.operator_slot is not None else {TAG}
        for element in identifier.elements:
            attribute = element.attribute
            if not (isinstance(attribute, Identifier) or element.acceptable or attribute in hidden):
                yield attribute, element.value


def _words(conditions: Sequence[Condition | Negation]) -> Iterator[Constant]:
    for condition in conditions:
        if isinstance(condition, Negation):
            yield from _words(condition.conditions)
        else:
            operands = (getattr(test, "operand", None) for test in condition.value)
            yield from (each for each in operands if isinstance(each, str | int))
