"""The Rete's nodes. Matches flow from an outlet to the nodes under it, which keep them as tokens.

Memory    a node that keeps tokens in buckets, by the identifier that its joins look up
Join      an outlet that extends a memory's tokens with an alpha memory's elements
Gate      a node for a negation: it lets a token pass while nothing inside it matches
Blocker   the node at the end of the conditions inside a gate
Terminal  the node at the end of a rule

A join with an empty side cannot match, so the other side stops telling it of arrivals. That
is called unlinking, and it is why rules that are far from matching cost nothing.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from memories.rete.alpha import AlphaMemory
from memories.rete.plan import Check, Source
from memories.rete.tokens import Token, discard, extend
from memories.rules import Rule
from memories.working import Element

if TYPE_CHECKING:
    from memories.trace import Instantiation


class Changes:
    """What the network has found since it was last asked."""

    def __init__(self) -> None:
        self.matched: list[Token] = []  # at terminals; some may have died since
        self.unmatched: list[Instantiation] = []
        self.earlier_arrivals = 0  # elements that came before the last update
        self.last_arrival = 0
        self.stamp = 0  # rises each time that an element enters an alpha memory


class Node:
    """Keeps a token for each match that it is sent."""

    def __init__(self) -> None:
        self.outlet: Outlet | None = None
        self.signature: object = None

    def activate(self, parent: Token, element: Element | None) -> None:
        extend(self, parent, element)

    def forget(self, token: Token) -> None:
        """Hear that one of its tokens has gone."""

    def tokens(self) -> list[Token]:
        parents = [] if self.outlet is None else self.outlet.tokens()
        return [child for parent in parents for child in parent.children_at(self)]


class Outlet:
    """Sends each match to the nodes under it."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.by_signature: dict[object, Node] = {}

    def send(self, token: Token, element: Element | None) -> None:
        for node in self.nodes:
            node.activate(token, element)

    def tokens(self) -> list[Token]:
        """Return the tokens that its matches extend."""
        raise NotImplementedError

    def catch_up(self, node: Node) -> None:
        """Send a new node the matches that there are already."""
        for token in self.tokens():
            node.activate(token, None)


class Seed(Outlet):
    """The top of a network: one match, of nothing."""

    def __init__(self) -> None:
        super().__init__()
        self.token: Final = Token(Node(), None, None)

    def tokens(self) -> list[Token]:
        return [self.token] if self.token.alive else []


class Memory(Node):
    """With no `key`, its joins cannot know the identifier, and all tokens share a bucket."""

    def __init__(self, key: Source | None, changes: Changes) -> None:
        super().__init__()
        self.key: Final = key
        self.changes: Final = changes
        self.buckets: dict[object, Token] = {}
        self.size = 0
        self.joins: dict[object, Join] = {}
        self.listeners: list[Join] = []  # the joins that a new token could matter to

    def activate(self, parent: Token, element: Element | None) -> None:
        self.store(extend(self, parent, element))

    def store(self, token: Token) -> None:
        token.stamp = self.changes.stamp
        if self.key is not None:
            token.key = self.key.in_token(token)
        self.size += 1
        head = self.buckets.setdefault(token.key, token)
        if head is not token:
            following = head.next_in_bucket
            token.previous_in_bucket, token.next_in_bucket = head, following
            head.next_in_bucket = token
            if following is not None:
                following.previous_in_bucket = token
        self.announce(token)

    def announce(self, token: Token) -> None:
        listeners = self.listeners
        index = len(listeners)
        while index > 0:
            index -= 1
            join = listeners[index]
            if not join.hears_elements:
                join.hears_elements = True
                join.alpha.listeners.append(join)
            if join.alpha.size > 0:
                join.token_added(token)
            else:
                join.hears_tokens = False
                listeners[index] = listeners[-1]
                listeners.pop()

    def forget(self, token: Token) -> None:
        self.size -= 1
        previous, following = token.previous_in_bucket, token.next_in_bucket
        if following is not None:
            following.previous_in_bucket = previous
        if previous is not None:
            previous.next_in_bucket = following
        elif following is not None:
            self.buckets[token.key] = following
        else:
            del self.buckets[token.key]

    def tokens(self) -> list[Token]:
        found = []
        for head in self.buckets.values():
            token: Token | None = head
            while token is not None:
                found.append(token)
                token = token.next_in_bucket
        return found


class Join(Outlet):
    """It is always heard by at least one side, so that it can link itself again."""

    def __init__(
        self, memory: Memory, alpha: AlphaMemory, checks: list[Check], signature: object
    ) -> None:
        super().__init__()
        self.memory: Final = memory
        self.alpha: Final = alpha
        self.checks: Final = checks
        self.signature: Final = signature
        self.keyed: Final = memory.key is not None
        self.hears_tokens = True
        self.hears_elements = True

    def passes(self, token: Token, element: Element) -> bool:
        return all(check.passes(token, element) for check in self.checks)

    def token_added(self, token: Token) -> None:
        if not self.keyed:
            for other in self.alpha.items():
                if self.passes(token, other.element):
                    self.send(token, other.element)
            return
        item = self.alpha.buckets.get(token.key)
        while item is not None:
            if self.passes(token, item.element):
                self.send(token, item.element)
            item = item.next

    def element_added(self, element: Element, stamp: int) -> None:
        token = self.memory.buckets.get(element.identifier if self.keyed else None)
        while token is not None:
            # A token made since the element arrived has met it already.
            if token.stamp != stamp and self.passes(token, element):
                self.send(token, element)
            token = token.next_in_bucket

    def tokens(self) -> list[Token]:
        return self.memory.tokens()

    def catch_up(self, node: Node) -> None:
        others, self.nodes = self.nodes, [node]
        for token in self.tokens():
            self.token_added(token)
        self.nodes = others


def announce_element(alpha: AlphaMemory, element: Element, changes: Changes) -> None:
    """Put an element in an alpha memory, and join it with the tokens that wait for it."""
    alpha.insert(element)
    changes.stamp += 1
    listeners = alpha.listeners
    if alpha.size == 1:
        for join in listeners:
            if not join.hears_tokens:
                join.hears_tokens = True
                join.memory.listeners.append(join)
    index = len(listeners)
    while index > 0:
        index -= 1
        join = listeners[index]
        if join.memory.size > 0:
            join.element_added(element, changes.stamp)
        else:
            join.hears_elements = False
            listeners[index] = listeners[-1]
            listeners.pop()


class Gate(Memory):
    """Also the memory for the first join inside it, if that is not another negation."""

    def __init__(self, key: Source | None, changes: Changes) -> None:
        super().__init__(key, changes)
        self.inside: Final = Passage(self, False)
        self.onward: Final = Passage(self, True)
        self.blocker: Final = Blocker(self)

    def activate(self, parent: Token, element: Element | None) -> None:
        token = extend(self, parent, element)
        token.blockers = 1  # shut until all inside have seen the token
        self.store(token)
        self.inside.send(token, None)
        self.unblock(token)

    def block(self, token: Token) -> None:
        token.blockers += 1
        child = token.first_child if token.blockers == 1 else None
        while child is not None:
            following = child.next_sibling
            if child.node.outlet is self.onward:
                discard(child)
            child = following

    def unblock(self, token: Token) -> None:
        token.blockers -= 1
        if token.blockers == 0 and token.alive:
            self.onward.send(token, None)


class Passage(Outlet):
    """A gate's tokens: all of them, or those that are not blocked."""

    def __init__(self, gate: Gate, unblocked_only: bool) -> None:
        super().__init__()
        self.gate: Final = gate
        self.unblocked_only: Final = unblocked_only

    def tokens(self) -> list[Token]:
        tokens = self.gate.tokens()
        return [token for token in tokens if not (self.unblocked_only and token.blockers)]


class Blocker(Node):
    """Each of its tokens holds shut the gate token that it descends from."""

    def __init__(self, gate: Gate) -> None:
        super().__init__()
        self.gate: Final = gate

    def activate(self, parent: Token, element: Element | None) -> None:
        self.gate.block(self.owner(extend(self, parent, element)))

    def forget(self, token: Token) -> None:
        self.gate.unblock(self.owner(token))

    def owner(self, token: Token) -> Token:
        while token.node is not self.gate:
            parent = token.parent
            assert parent is not None
            token = parent
        return token


class Terminal(Node):
    """A justification's terminal has its one instantiation in `justified`."""

    def __init__(self, rule: Rule, changes: Changes) -> None:
        super().__init__()
        self.rule: Final = rule
        self.changes: Final = changes
        self.justified: Instantiation | None = None

    def activate(self, parent: Token, element: Element | None) -> None:
        self.changes.matched.append(extend(self, parent, element))

    def forget(self, token: Token) -> None:
        if token.instantiation is not None:
            self.changes.unmatched.append(token.instantiation)


class Watcher(Node):
    """Ends a justification's match when one of its elements goes."""

    def forget(self, token: Token) -> None:
        parent = token.parent
        if parent is not None and parent.alive:
            discard(parent)
