"""Whether a cue's identifiers can be mapped, one to one, to the nodes of an episode.

It is a constraint problem: each identifier has a domain of nodes. The search takes the smallest
domain first, and narrows those of its neighbours.
"""

from __future__ import annotations

from typing import Final, TypeAlias

from memories.episodic import ROOT, Fact
from memories.episodic_cue import CueNode, EpisodicCue, Literal

Domains: TypeAlias = dict[CueNode, set[int]]


class GraphMatch:
    """`masks` has, for each fact, the episodes of one window in which it holds, as bits."""

    def __init__(self, cue: EpisodicCue, masks: dict[Fact, int]) -> None:
        self.cue: Final = cue
        self.masks: Final = masks
        self.fitting: dict[CueNode, dict[int, int]] = {}  # when each node has all that it must
        self.edges: dict[CueNode, list[tuple[CueNode, dict[int, set[int]]]]] = {}

    def possible(self, whole: int) -> int:
        """Return the episodes that match if nodes may be shared. Call this before `match`."""
        for node in reversed(self.cue.nodes):
            fitting: dict[int, int] | None = None
            for literal in node.literals:
                if not literal.negated:
                    here = self.satisfying(literal)
                    if fitting is not None:
                        here = {at: mask & fitting.get(at, 0) for at, mask in here.items()}
                    fitting = here
            if fitting is not None:
                self.fitting[node] = fitting
        root = self.fitting.get(self.cue.nodes[0])
        return whole if root is None else root.get(ROOT, 0)

    def satisfying(self, literal: Literal) -> dict[int, int]:
        found: dict[int, int] = {}
        for fact in literal.facts:
            found[fact.parent] = found.get(fact.parent, 0) | self.usable(literal, fact)
        return found

    def usable(self, literal: Literal, fact: Fact) -> int:
        mask = self.masks.get(fact, 0)
        below = None if literal.target is None else self.fitting.get(literal.target)
        return mask if below is None else mask & below.get(fact.child, 0)

    def match(self, episode: int) -> dict[CueNode, int] | None:
        """Return a node for each identifier but the root, in the episode with this bit."""
        root = self.cue.nodes[0]
        domains: Domains = {root: {ROOT}}
        self.edges = {node: [] for node in self.cue.nodes}
        for literal in self.cue.literals:
            target = literal.target
            if target is None or literal.negated:
                continue
            down: dict[int, set[int]] = {}
            up: dict[int, set[int]] = {}
            for fact in literal.facts:
                if fact.parent in domains[literal.source] and self.usable(literal, fact) & episode:
                    down.setdefault(fact.parent, set()).add(fact.child)
                    up.setdefault(fact.child, set()).add(fact.parent)
            domains[target] = domains[target] & set(up) if target in domains else set(up)
            self.edges[literal.source].append((target, down))
            self.edges[target].append((literal.source, up))
        del domains[root]
        return self.assign(domains)

    def assign(self, first: Domains) -> dict[CueNode, int] | None:
        """Search depth first. A step is an identifier, its untried nodes, and the domains."""
        mapping: dict[CueNode, int] = {}
        steps: list[tuple[CueNode, list[int], Domains]] = []
        domains: Domains | None = first
        while True:
            if domains is not None:
                if not domains:
                    return mapping
                if has_room(domains):
                    node = smallest(domains)
                    steps.append((node, sorted(domains[node], reverse=True), domains))
            while steps and not steps[-1][1]:
                steps.pop()
            if not steps:
                return None
            node, untried, before = steps[-1]
            mapping[node] = untried.pop()
            domains = self.narrowed(before, node, mapping[node])

    def narrowed(self, domains: Domains, node: CueNode, choice: int) -> Domains | None:
        left: Domains = {}
        for other, domain in domains.items():
            if other is not node:
                taken = choice in domain and other.owner is not node.owner
                left[other] = domain - {choice} if taken else domain
        for other, neighbours in self.edges[node]:
            if other in left:
                left[other] = left[other] & neighbours.get(choice, set())
        return left if all(left.values()) else None


def smallest(domains: Domains) -> CueNode:
    return min(domains, key=lambda node: len(domains[node]))


def has_room(domains: Domains) -> bool:
    """Say whether the identifiers that share one domain are no more than its nodes."""
    claims: dict[frozenset[int], set[int]] = {}
    for node, domain in domains.items():
        claims.setdefault(frozenset(domain), set()).add(id(node.owner))
    return all(len(owners) <= len(domain) for domain, owners in claims.items())
