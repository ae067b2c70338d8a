"""Recording episodes: follows the changes to working memory, and writes only those."""

from __future__ import annotations

from typing import Any, Final, TypeAlias

from memories.episodic import NO_CHILD, ROOT, EpisodicStore
from memories.symbols import Constant, Identifier
from memories.working import Element

PROPOSAL: Final = "operator*"  # the attribute of a proposed operator, in an episode

Place: TypeAlias = tuple[int, Constant]  # a parent and an attribute


class Recorder:
    """Knows which node stands for each identifier, and which fact for each element.

    A node that is free is used again in the place where it was first used. That keeps the graph,
    and so the work of a query, about as small as working memory.
    """

    def __init__(self, store: EpisodicStore) -> None:
        self.store: Final = store
        self.nodes: dict[Identifier, int] = {}
        self.references: dict[Identifier, int] = {}  # recorded elements that lead to it
        self.facts: dict[Element, int] = {}
        self.holders: dict[int, int] = {}  # how many elements each fact stands for
        self.added: dict[Element, None] = {}  # since the last episode, on identifiers with nodes
        self.removed: list[Element] = []
        self.touched: dict[int, int] = {}  # facts that may begin or end, each with its LTI
        self.homes: dict[int, Place] = {}
        self.spare: dict[Place, list[int]] = {}
        self.restart()

    def save(self) -> list[object]:
        changes = [self.added, self.removed, self.touched]
        return [self.nodes, self.references, self.facts, self.holders, self.spare, changes]

    def load(self, saved: Any) -> None:
        self.nodes, self.references, self.facts, self.holders, self.spare, changes = saved
        self.added, self.removed, self.touched = changes

    def restart(self) -> None:
        """Forget working memory, so that the next episode reads all of it."""
        self.nodes, self.references, self.facts, self.holders = {}, {}, {}, {}
        self.added, self.removed, self.touched, self.homes, self.spare = {}, [], {}, {}, {}
        for fact in self.store.facts:
            if fact.lane is not None:
                self.touched[fact.number] = 0
            if fact.child > ROOT and fact.child not in self.homes:
                home = self.homes[fact.child] = fact.parent, fact.attribute
                self.spare.setdefault(home, []).append(fact.child)

    def note(self, added: list[Element], removed: list[Element]) -> None:
        if not self.nodes:
            return
        for element in removed:
            if element in self.facts:
                self.removed.append(element)
            else:
                self.added.pop(element, None)
        for element in added:
            if element.present and element.identifier in self.nodes:
                self.added[element] = None

    def record(self, top: Identifier, exclusions: list[str]) -> None:
        """Add an episode with all that `top` leads to."""
        waiting, self.added = list(self.added), {}
        if top not in self.nodes:
            self.nodes[top], self.references[top] = ROOT, 1
            waiting = top.elements
        # An object that has only moved must be held in its new place before it leaves the old.
        for element in waiting:
            if isinstance(element.value, Identifier) and element.value in self.nodes:
                self.hold(element, exclusions, waiting)
        for element in self.removed:  # it grows as identifiers are let go
            self.let_go(element)
        self.removed = []
        for element in waiting:  # and this, as they are found
            self.hold(element, exclusions, waiting)
        self.write()

    def record_another(self, top: Identifier) -> None:
        """Add an episode whose objects are all new, in place of those of the last."""
        self.removed = list(reversed(self.facts))
        for former in [each for each, node in self.nodes.items() if node == ROOT]:
            del self.nodes[former]
        self.record(top, [])
        self.references = {each: self.references[each] for each in self.nodes}

    def hold(self, element: Element, exclusions: list[str], waiting: list[Element]) -> None:
        attribute, value = element.attribute, element.value
        parent = self.nodes.get(element.identifier)
        if parent is None or element in self.facts or isinstance(attribute, Identifier):
            return
        if (attribute if isinstance(attribute, str) else None) in exclusions:
            return
        if element.acceptable:
            attribute = PROPOSAL
        lti = 0
        if isinstance(value, Identifier):
            if value not in self.nodes:
                self.nodes[value], self.references[value] = self.free_node((parent, attribute)), 0
                waiting += value.elements
            self.references[value] += 1
            number, lti = self.store.fact(parent, attribute, 0, self.nodes[value]).number, value.lti
        else:
            number = self.store.fact(parent, attribute, value, NO_CHILD).number
        self.facts[element], self.touched[number] = number, lti
        self.holders[number] = self.holders.get(number, 0) + 1

    def free_node(self, place: Place) -> int:
        spare = self.spare.get(place)
        if spare:
            return spare.pop()
        node = self.store.new_node()
        self.homes[node] = place
        return node

    def let_go(self, element: Element) -> None:
        number = self.facts.pop(element, None)
        if number is None:
            return
        self.holders[number] -= 1
        if self.holders[number] == 0:
            del self.holders[number]
            self.touched[number] = 0
        value = element.value
        if isinstance(value, Identifier):
            self.references[value] -= 1
            if self.references[value] == 0:
                del self.references[value]
                node = self.nodes.pop(value)
                self.spare.setdefault(self.homes[node], []).append(node)
                self.removed += value.elements

    def write(self) -> None:
        store = self.store
        episode = store.count + 1
        beginning = []
        for number, lti in self.touched.items():
            fact, held = store.facts[number], number in self.holders
            if fact.lane is not None and not (held and lti == fact.lti_at(episode)):
                store.end(fact, episode)
            if held and fact.lane is None:
                beginning.append(fact)
        for fact in beginning:  # after the ends, whose lanes they take over
            store.begin(fact, episode, self.touched[fact.number])
        store.count, self.touched = episode, {}
