"""Reading the command on an `^epmem` link: which it is, and the cue of a query."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from memories.episodic_cue import CueNode, EpisodicCue, Literal
from memories.symbols import Identifier, Symbol
from memories.working import Element

BOUNDS: Final = ["before", "after", "prohibit"]


def command_of(words: dict[Symbol, list[Symbol]]) -> str:
    """Return the command that these attributes and values make up, or else bad-cmd."""
    for word, values in words.items():
        numbered = word in BOUNDS or word == "retrieve"
        for value in values:
            if not (isinstance(value, int) if numbered else isinstance(value, Identifier)):
                return "bad-cmd"
        if len(values) > 1 and word not in BOUNDS:
            return "bad-cmd"
        known = word == "query" or word == "neg-query" or word in BOUNDS
        if "query" in words and not known:
            return "bad-cmd"
    if "query" in words:
        before, after = min(numbers(words, "before") or [0]), max([0, *numbers(words, "after")])
        return "bad-cmd" if before and after and before <= after else "query"
    for command in ("retrieve", "next", "previous"):
        if command in words and len(words) == 1 and min(numbers(words, command) or [1]) > 0:
            return command
    return "bad-cmd"


def numbers(words: dict[Symbol, list[Symbol]], word: str) -> list[int]:
    return [value for value in words.get(word, []) if isinstance(value, int)]


def reachable(link: Identifier) -> list[Element]:
    """Return the elements of the link, and of all that it leads to."""
    found, seen = link.elements, {link}
    for element in found:
        value = element.value
        if isinstance(value, Identifier) and value not in seen:
            seen.add(value)
            found += value.elements
    return found


class CueReader:
    """Turns a query and a neg-query into one cue. An element that closes a cycle is left out."""

    def __init__(self, weigh: Callable[[Element], float] | None) -> None:
        self.weigh: Final = weigh
        self.root: Final = CueNode(None)
        self.finished: list[CueNode] = []  # each before all that lead to it
        self.elements: list[Element] = []

    def read(self, words: dict[Symbol, list[Symbol]]) -> EpisodicCue:
        tops = words["query"] + words.get("neg-query", [])
        nodes: dict[Symbol, CueNode] = {}
        for index, top in enumerate(tops):
            assert isinstance(top, Identifier)
            self.walk(top, index > 0, set(tops), nodes)
        cue = EpisodicCue([self.root, *reversed(self.finished)])
        cue.after, cue.prohibited = max([0, *numbers(words, "after")]), numbers(words, "prohibit")
        cue.before = min([each for each in numbers(words, "before") if each > 0], default=None)
        return cue

    def walk(
        self, top: Identifier, negated: bool, above: set[Symbol], nodes: dict[Symbol, CueNode]
    ) -> None:
        """Go depth first. `above` has the identifiers on the path, and `nodes` those met before."""
        path: list[tuple[CueNode, list[Element], Element | None]] = [
            (self.root, top.elements, None)
        ]
        while path:
            node, waiting, entry = path[-1]
            if not waiting:
                path.pop()
                if entry is not None:
                    above.remove(entry.value)
                    if node.literals:
                        self.finished.append(node)
                        self.add(path[-1][0], entry, node, negated)
                continue
            element = waiting.pop()
            value = element.value
            if value in above or isinstance(element.attribute, Identifier):
                continue
            if not isinstance(value, Identifier):
                self.add(node, element, None, negated)
            elif value.first_element is None:  # as in Soar, each mention of it is a leaf of its own
                self.finished.append(CueNode(value))
                self.add(node, element, self.finished[-1], negated)
            elif value not in nodes:
                above.add(value)
                nodes[value] = CueNode(value)
                path.append((nodes[value], value.elements, element))
            elif nodes[value].literals:
                self.add(node, element, nodes[value], negated)

    def add(self, source: CueNode, element: Element, target: CueNode | None, negated: bool) -> None:
        attribute, value = element.attribute, element.value
        assert not isinstance(attribute, Identifier)
        literal = Literal(source, attribute, 0 if isinstance(value, Identifier) else value)
        literal.target, literal.negated = target, negated
        weight = 1.0 if self.weigh is None else self.weigh(element)
        literal.weight = -weight if negated else weight
        source.literals.append(literal)
        if target is not None:
            target.incoming.append(literal)
        self.elements.append(element)
