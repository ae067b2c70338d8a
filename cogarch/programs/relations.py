"""Reading a program's graph as facts, whichever of Soar's usual styles it is written in.

(<s> ^clear <x>)                                  clear(x)
(<s> ^block <x>) (<x> ^on <y>)                    on(x, y)
(<x> ^name a ^on b)                               on(a, b): where names refer, they are the objects
(<s> ^ferry <f>) (<f> ^at <p>)                    at(p): nothing else refers to <f>, the only one
(<s> ^ontop <r>) (<r> ^top <x> ^bottom <y>)       ontop(y, x): nothing else refers to <r>
a constant that rules test, such as far           far("far")
an operator                                       its name(the values of its other attributes)

Each relation is a `Pattern`, so the saved rules test just what the learner saw.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

from cogarch.errors import CogarchError
from cogarch.language import show_symbol
from cogarch.programs.graphs import DICTIONARY, TOP, WORDS, Graph, Node, Pattern, Thing
from learners.relational.universe import Signature
from memories.symbols import Constant

NAMING = ("name", "id")
Fact = tuple[Node, ...]
Member = tuple[int, Node]  # in the graph of that number


class NotRelational(CogarchError):
    """A program whose choices cannot be told as facts and options."""


class Kind(NamedTuple):
    """The objects that a path from the top state leads to."""

    path: Pattern
    members: list[Member]


class Operator(NamedTuple):
    """What operators of one name have in common."""

    name: Node | None
    attributes: list[Constant]
    pattern: Pattern


class Relations:
    """The relations of some programs, and the `Spelling` of their saved rules.

    Each of `programs` has states of one program: first its start, and last its goal.
    """

    def __init__(self, programs: Sequence[Sequence[Graph]]) -> None:
        self.graphs = [graph for graphs in programs for graph in graphs]
        self._program = [number for number, graphs in enumerate(programs) for _ in graphs]
        self._uses = [
            Counter(v for slots in g.slots.values() for values in slots.values() for v in values)
            for g in self.graphs
        ]
        self.naming = next(filter(self._names_refer, NAMING), None)
        self.patterns: dict[Signature, Pattern] = {}
        self.operators: dict[str, Operator] = {}
        self._find_patterns()
        self.goals = dict(self._evident_goals([(each[0], each[-1]) for each in programs]))
        self.patterns = {r: p for r, p in self.patterns.items() if p not in self.goals.values()}

    def facts(self, graph: Graph, goal: bool = False) -> list[Fact]:
        """Return what is true in `graph`, or what its `goal` wants."""
        patterns = self.goals if goal else self.patterns
        return [(r.name, *row) for r, pattern in patterns.items() for row in pattern.matches(graph)]

    def action(self, graph: Graph, option: Node) -> Fact:
        """Return an operator as a tuple."""
        if not isinstance(option, Thing):
            raise NotRelational(f"the operator {show_symbol(option)} has no attributes")
        slots = graph.slots[option]
        name, attributes = slots.get("name", [None])[0], sorted(slots.keys() - {"name"}, key=repr)
        head = "operator" if name is None or isinstance(name, Thing) else show_symbol(name)
        if head not in self.operators:
            pattern = Pattern()
            for attribute in attributes:
                pattern = pattern.following(0, attribute)
                named = self.naming in graph.slots.get(slots[attribute][0], ())
                pattern = self._placed(pattern, pattern.last, named)
            self.operators[head] = Operator(name, attributes, pattern)
        known = self.operators[head]
        if known[:2] != (name, attributes):
            raise NotRelational(f"operators called {head} do not all have the same attributes")
        if len(rows := known.pattern.matches(graph, option)) != 1:
            raise NotRelational(f"an operator called {head} has several values for one attribute")
        return head, *next(iter(rows))

    def named(self, head: str) -> str:
        """Return the condition for <o> being an operator of that name."""
        return f"(<o> {'-^name' if self.operators[head].name is None else f'^name {head}'})"

    def option(self, operator: Signature, arguments: Sequence[str]) -> str:
        pattern = self.operators[operator.name].pattern
        return f"{self.named(operator.name)} {pattern.spelled('<o>', arguments, '<a>')}"

    def fact(self, relation: Signature, goal: bool, arguments: Sequence[str], fresh: str) -> str:
        pattern = (self.goals if goal else self.patterns).get(relation)
        return pattern.spelled("<s>", arguments, fresh) if pattern else ""

    def wishes(self) -> dict[Any, Any]:
        """Return the attributes that have another beside them, which says what they should be."""
        found: dict[Any, Any] = {}
        for relation, goal in self.goals.items():
            true = self.patterns[relation].conditions
            pairs = zip(true, goal.conditions, strict=False)
            differing = [(own[1], wished[1]) for own, wished in pairs if own != wished]
            if len(differing) == 1 and len(true) == goal.last:
                found.update(differing)
        return found

    def plural(self) -> list[Constant]:
        """Return the attributes that have several values, which a matcher should join late."""
        slots = (slots for graph in self.graphs for slots in graph.slots.values())
        return sorted({a for each in slots for a, values in each.items() if values[1:]}, key=repr)

    def dictionary(self) -> str:
        """Return the rule that lists the constants which the patterns look up."""
        patterns = [*self.patterns.values(), *self.goals.values()]
        steps = (zip(p.conditions, p.conditions[1:], strict=False) for p in patterns)
        words = {show_symbol(b[1]): 0 for pairs in steps for a, b in pairs if a[1] == WORDS}
        listed = " ".join(f"^{word} {word}" for word in words)
        made = f"(<s> ^{WORDS} <w>) (<w> {listed})"
        return f"sp {{search*words (state <s> ^superstate nil) --> {made}}}" if words else ""

    def _find_patterns(self) -> None:
        """Describe each object by way of one path: the steadiest, shortest and widest."""
        pending = [Kind(Pattern(), [(number, TOP) for number in range(len(self.graphs))])]
        described: set[Member] = set()
        while pending:
            pending.sort(key=lambda k: (self._changes(k.members), k.path.last, -len(k.members)))
            path, members = kind = pending.pop(0)
            if described.issuperset(members):
                continue
            described.update(members)
            owned = not self._is_part(members) and path.last > 0
            subject = self._placed(path, path.last, self._named(members)) if owned else path
            if fields := self._fields(members):
                self._add_record(kind, fields)
            for attribute in self._attributes(members):
                values = self._values(members, attribute)
                if things := [each for each in values if isinstance(each[1], Thing)]:
                    pending.append(Kind(path.following(path.last, attribute), things))
                implied = fields or self._is_part(values) or self._fields(values)
                if not (implied or self._is_label(attribute, members, values)):
                    pattern = subject.following(path.last, attribute)
                    self._add(attribute, self._placed(pattern, pattern.last, self._named(values)))

    def _add_record(self, kind: Kind, fields: list[Constant]) -> None:
        pattern = kind.path
        for field in fields:
            pattern = pattern.following(kind.path.last, field)
            named = self._named(self._values(kind.members, field))
            pattern = self._placed(pattern, pattern.last, named)
        self._add(kind.path.conditions[-1][1], pattern)

    def _add(self, attribute: Constant, pattern: Pattern) -> None:
        taken = {relation.name for relation in self.patterns}
        long = "-".join(str(each) for _, each, _ in pattern.conditions)
        name = str(attribute) if str(attribute) not in taken else long
        self.patterns[Signature(name, len(pattern.places))] = pattern

    def _placed(self, pattern: Pattern, variable: int, by_name: bool) -> Pattern:
        if by_name and self.naming is not None:
            pattern = pattern.following(variable, self.naming)
            variable = pattern.last
        return pattern._replace(places=(*pattern.places, variable))

    def _attributes(self, members: list[Member]) -> list[Constant]:
        found = {a for number, node in members for a in self.graphs[number].slots.get(node, ())}
        return sorted(found, key=repr)

    def _values(self, members: list[Member], attribute: Constant) -> list[Member]:
        slots = ((number, self.graphs[number].slots.get(node, {})) for number, node in members)
        return [(number, value) for number, each in slots for value in each.get(attribute, ())]

    def _changes(self, members: list[Member]) -> bool:
        sizes = Counter(self._program)
        times = Counter((self._program[number], node) for number, node in set(members))
        return any(count < sizes[program] for (program, _), count in times.items())

    def _is_private(self, members: list[Member]) -> bool:
        """Whether they are objects to which only their one link refers."""
        once = all(isinstance(x, Thing) and self._uses[number][x] == 1 for number, x in members)
        return once and not self._named(members)

    def _is_part(self, members: list[Member]) -> bool:
        """Whether it is a part of the state: private, and alone of its kind."""
        return self._is_private(members) and len(dict(members)) == len(members)

    def _fields(self, members: list[Member]) -> list[Constant]:
        """Return the two attributes that tell private objects apart, if that is all they have."""
        if not self._is_private(members) or self._is_part(members):
            return []
        values = {each: self._values(members, each) for each in self._attributes(members)}
        fields = [each for each in values if len({value for _, value in values[each]}) > 1]
        whole = all(len(each) == len(members) for each in values.values())
        return fields if whole and len(fields) == 2 else []

    def _named(self, members: list[Member]) -> bool:
        slots = (self.graphs[number].slots.get(node, ()) for number, node in members)
        return self.naming is not None and all(self.naming in each for each in slots)

    def _names_refer(self, naming: str) -> bool:
        for graph in self.graphs:
            objects = {n: s for n, s in graph.slots.items() if n not in (TOP, DICTIONARY)}
            for operator in (*graph.options, *graph.slots[TOP].get("operator", ())):
                objects.pop(operator, None)
            names = {name for slots in objects.values() for name in slots.get(naming, ())}
            for node, slots in graph.slots.items():
                values = (value for a, values in slots.items() if a != naming for value in values)
                if node != DICTIONARY and not names.isdisjoint(values):
                    return True
        return False

    def _is_label(self, attribute: Constant, members: list[Member], values: list[Member]) -> bool:
        """Whether the values say nothing: they are the objects' names, or nothing else has them."""
        if attribute == self.naming and self._named(members):
            return True
        if members[0][1] == DICTIONARY:
            options = (g.slots.get(o, {}).get("name", ()) for g in self.graphs for o in g.options)
            heads = sum(attribute in names for names in options)
            return sum(uses[attribute] - 1 for uses in self._uses if attribute in uses) <= heads
        lone = all(isinstance(v, str) and self._uses[number][v] == 1 for number, v in values)
        return lone and not self._changes(values)

    def _evident_goals(
        self, ends: Sequence[tuple[Graph, Graph]]
    ) -> Iterator[tuple[Signature, Pattern]]:
        """Yield each relation with the pattern that says what it should be, as ^wanted-on of ^on.

        That never changes, and between the first state and the last the relation has come to
        agree. Failing such, the wish may be that all of a kind stand in it to one object.
        """
        tables = {
            p: [(p.matches(a), p.matches(b)) for a, b in ends] for p in self.patterns.values()
        }
        steady = [p for p, table in tables.items() if all(a == b for a, b in table)]
        sets = [each for each in steady if len(each.places) == 1]
        ones = [each for each in sets if all(len(first) == 1 for first, _ in tables[each])]
        pairs = [p for x, y in product(sets, ones) for p in (x.beside(y), y.beside(x))]
        for wishes in (steady, pairs):
            found: dict[Signature, tuple[int, Pattern]] = {}
            for wish in wishes:
                wanted = [wish.matches(first) for first, _ in ends]
                for relation, pattern in self.patterns.items():
                    met = [
                        (w <= a, w <= b) for w, (a, b) in zip(wanted, tables[pattern], strict=True)
                    ]
                    came_true = all(b for _, b in met) and not all(a for a, _ in met)
                    if came_true and (size := max(map(len, wanted))) > found.get(relation, (1,))[0]:
                        found[relation] = size, wish
            if found:
                yield from ((relation, wish) for relation, (_, wish) in found.items())
                return
