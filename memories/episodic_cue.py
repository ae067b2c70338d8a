"""A cue for episodic memory, and the facts of a store that could ever match each part of it."""

from __future__ import annotations

from typing import Final

from memories.episodic import ROOT, EpisodicStore, Fact
from memories.symbols import Constant


class Literal:
    """One element of a cue. Its value is a constant or, if `target` is set, an identifier."""

    def __init__(self, source: CueNode, attribute: Constant, value: Constant) -> None:
        self.source: Final = source
        self.attribute: Final = attribute
        self.value: Final = value
        self.target: CueNode | None = None
        self.weight = 1.0  # if it is a leaf; below 0 in a neg-query, as a rule
        self.negated = False
        self.facts: list[Fact] = []

    def is_leaf(self) -> bool:
        return self.target is None or not self.target.literals


class CueNode:
    """An identifier of a cue. `owner` tells which, to whoever made it."""

    def __init__(self, owner: object) -> None:
        self.owner: Final = owner
        self.literals: list[Literal] = []
        self.incoming: list[Literal] = []


class EpisodicCue:
    """A graph without cycles. Its first node stands for the top state."""

    def __init__(self, nodes: list[CueNode]) -> None:
        self.nodes: Final = nodes  # each after all that lead to it
        self.literals: Final = [literal for node in nodes for literal in node.literals]
        self.leaves: Final = [literal for literal in self.literals if literal.is_leaf()]
        self.after = 0
        self.before: int | None = None
        self.prohibited: list[int] = []

    def find_facts(self, store: EpisodicStore) -> None:
        """Give each literal the facts that lie on a path from the root to a leaf's fact."""
        places: dict[CueNode, set[int]] = {}
        for node in self.nodes:
            arrivals = [{fact.child for fact in each.facts} for each in node.incoming] or [{ROOT}]
            places[node] = arrivals[0].intersection(*arrivals[1:])
            for literal in node.literals:
                literal.facts = facts_for(literal, sorted(places[node]), store)
        for node in reversed(self.nodes):
            if node.literals:
                useful = {fact.parent for literal in node.literals for fact in literal.facts}
                for literal in node.incoming:
                    literal.facts = [fact for fact in literal.facts if fact.child in useful]


def facts_for(literal: Literal, parents: list[int], store: EpisodicStore) -> list[Fact]:
    facts: list[Fact] = []
    for parent in parents:
        node = store.nodes[parent]
        if literal.target is not None:
            children = node.children.get(literal.attribute)
            if children is not None:
                facts += children.values()
            continue
        values = node.constants.get(literal.attribute)
        fact = None if values is None else values.get(literal.value)
        if fact is not None:
            facts.append(fact)
    return facts
