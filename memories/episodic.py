"""Episodic memory's store: one graph of all that working memory has held, and when it held it.

A node stands for one identifier at a time, and later for others. A fact is an edge, with the
times at which it began and ended. So an episode costs only what changed since the last.
"""

from __future__ import annotations

from bisect import bisect_right
from typing import Final, TypeAlias

from memories.symbols import Constant

ROOT: Final = 0
NO_CHILD: Final = -1
OPEN: Final = 0  # as the end of a span

FactRow: TypeAlias = tuple[int, Constant, Constant, int]  # parent, attribute, value, child
Span: TypeAlias = tuple[int, int, int, int]  # fact, first episode, the one after the last, LTI


class Lane:
    """Facts of one node that never held together, by the time at which each began."""

    def __init__(self) -> None:
        self.starts: list[int] = []
        self.ends: list[int] = []  # of all but a fact that still holds
        self.facts: list[Fact] = []

    def fact_at(self, episode: int) -> Fact | None:
        count = len(self.starts)
        index = count - 1 if self.starts[-1] <= episode else bisect_right(self.starts, episode) - 1
        if index < 0 or (index < len(self.ends) and self.ends[index] <= episode):
            return None
        return self.facts[index]


class Fact:
    """An edge to a constant `value` or, if it has one, to a `child` node."""

    def __init__(
        self, number: int, parent: int, attribute: Constant, value: Constant, child: int
    ) -> None:
        self.number: Final = number
        self.parent: Final = parent
        self.attribute: Final = attribute
        self.value: Final = value
        self.child: Final = child
        self.times: list[int] = []  # it begins at those of even index, and has ended at the odd
        self.ltis: dict[int, int] | None = None  # the child's long-term memory, by beginning
        self.lane: Lane | None = None  # while it holds

    def lti_at(self, episode: int) -> int:
        if self.ltis is None:
            return 0
        return self.ltis.get(self.times[bisect_right(self.times, episode) - 1], 0)


class GraphNode:
    """A node's facts, by what they say and by when they held."""

    def __init__(self) -> None:
        self.constants: dict[Constant, dict[Constant, Fact]] = {}
        self.children: dict[Constant, dict[int, Fact]] = {}
        self.lanes: list[Lane] = []
        self.idle: list[Lane] = []


class EpisodicStore:
    """Episodes 1 to `count`. Facts begin and end in the next, until it is counted.

    >>> store = EpisodicStore()
    >>> light = store.fact(ROOT, "light", "on", NO_CHILD)
    >>> store.begin(light, 1, 0); store.end(light, 3)
    >>> [len(store.episode(number)) for number in (1, 2, 3)]
    [1, 1, 0]
    """

    def __init__(self) -> None:
        self.nodes = [GraphNode()]
        self.facts: list[Fact] = []
        self.count = 0

    def new_node(self) -> int:
        self.nodes.append(GraphNode())
        return len(self.nodes) - 1

    def fact(self, parent: int, attribute: Constant, value: Constant, child: int) -> Fact:
        """Return the fact that says this, which may be new."""
        node = self.nodes[parent]
        if child == NO_CHILD:
            values = node.constants.get(attribute)
            if values is None:
                values = node.constants[attribute] = {}
            fact = values.get(value)
            if fact is None:
                fact = values[value] = self.new_fact(parent, attribute, value, child)
            return fact
        children = node.children.setdefault(attribute, {})
        if child not in children:
            children[child] = self.new_fact(parent, attribute, 0, child)
        return children[child]

    def new_fact(self, parent: int, attribute: Constant, value: Constant, child: int) -> Fact:
        fact = Fact(len(self.facts), parent, attribute, value, child)
        self.facts.append(fact)
        return fact

    def begin(self, fact: Fact, episode: int, lti: int) -> None:
        node = self.nodes[fact.parent]
        if not node.idle:
            node.lanes.append(Lane())
            node.idle.append(node.lanes[-1])
        lane = fact.lane = node.idle.pop()
        lane.starts.append(episode)
        lane.facts.append(fact)
        fact.times.append(episode)
        if lti:
            fact.ltis = fact.ltis or {}
            fact.ltis[episode] = lti

    def end(self, fact: Fact, episode: int) -> None:
        """The fact held up to this episode, and not in it."""
        assert fact.lane is not None
        self.nodes[fact.parent].idle.append(fact.lane)
        fact.lane.ends.append(episode)
        fact.lane = None
        fact.times.append(episode)

    def episode(self, number: int) -> list[Fact]:
        """Return the facts that the root led to then, each after one that leads to its parent."""
        found: list[Fact] = []
        reached, seen = [ROOT], {ROOT}
        for parent in reached:
            numbers = []
            for lane in self.nodes[parent].lanes:
                held = lane.fact_at(number)
                if held is not None:
                    numbers.append(held.number)
            numbers.sort()  # so that the order owes nothing to the lanes, which a copy deals anew
            for each in numbers:
                fact = self.facts[each]
                found.append(fact)
                if fact.child != NO_CHILD and fact.child not in seen:
                    seen.add(fact.child)
                    reached.append(fact.child)
        return found

    # As plain data, for a copy or a file

    def rows(self) -> list[FactRow]:
        return [(fact.parent, fact.attribute, fact.value, fact.child) for fact in self.facts]

    def spans(self) -> list[Span]:
        spans: list[Span] = []
        for fact in self.facts:
            times, ltis = fact.times, fact.ltis or {}
            for index in range(0, len(times), 2):
                end = times[index + 1] if index + 1 < len(times) else OPEN
                spans.append((fact.number, times[index], end, ltis.get(times[index], 0)))
        return spans

    def __reduce__(self) -> tuple[object, ...]:
        return restore, (self.rows(), self.spans(), self.count)

    def __deepcopy__(self, memo: object) -> EpisodicStore:
        return restore(self.rows(), self.spans(), self.count)


def restore(rows: list[FactRow], spans: list[Span], count: int) -> EpisodicStore:
    """Return the store that gave these."""
    store = EpisodicStore()
    store.count = count
    for parent, attribute, value, child in rows:
        while len(store.nodes) <= max(parent, child):
            store.new_node()
        store.fact(parent, attribute, value, child)
    beginning: dict[int, list[Span]] = {}
    ending: dict[int, list[int]] = {}
    for span in spans:
        beginning.setdefault(span[1], []).append(span)
        if span[2] != OPEN:
            ending.setdefault(span[2], []).append(span[0])
    for episode in sorted({*beginning, *ending}):
        for number in ending.get(episode, []):
            store.end(store.facts[number], episode)
        for span in beginning.get(episode, []):
            store.begin(store.facts[span[0]], episode, span[3])
    return store
