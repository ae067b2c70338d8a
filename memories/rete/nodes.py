"""The Rete's nodes. Matches flow from an outlet to the nodes under it, which keep them as tokens.

Memory    a node that keeps tokens in buckets, by the symbol that its joins look up
Join      an outlet that extends a memory's tokens with an alpha memory's elements
Gate      a node for a negation: it lets a token pass while nothing inside it matches
Blocker   the node at the end of the conditions inside a gate
Terminal  the node at the end of a rule

A join with an empty side cannot match, so the other side stops telling it of arrivals. That
is called unlinking, and it is why rules that are far from matching cost nothing.

Most other joins have no token for a new element's identifier. So each memory has a bit, shared
with a few others, which it leaves on the identifiers that it looks up.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from memories.rete.alpha import AlphaMemory, Item
from memories.rete.buckets import NO_KEY, Buckets, key_for
from memories.rete.plan import Check, Source, chained
from memories.rete.tokens import Spares, Token, discard, extend
from memories.rules import Rule
from memories.working import IDENTIFIER, Element

if TYPE_CHECKING:
    from mypy_extensions import i64

    from memories.trace import Instantiation

UNKEYED: Final = 1  # the bit of a memory that looks nothing up
KEYED_BITS: Final = 60
ALL_BITS: Final = -1


class Changes:
    """What the network has found since it was last asked."""

    def __init__(self) -> None:
        self.matched: Token | None = None  # a chain of those at terminals; some may have died
        self.unmatched: Instantiation | None = None  # a chain, by `next_unmatched`
        self.earlier_arrivals: i64 = 0  # elements that came before the last update
        self.last_arrival: i64 = 0
        self.stamp: i64 = 0  # rises each time that an element enters an alpha memory
        self.spares: Final = Spares()
        self.memories_made = 0

    def next_bit(self) -> i64:
        self.memories_made += 1
        return 2 << self.memories_made % KEYED_BITS


class Node:
    """Keeps a token for each match that it is sent."""

    def __init__(self) -> None:
        # Its outlet's chain. Were it a `Member`, each step along that would check a type, slowly.
        self.previous: Node | None = None
        self.next: Node | None = None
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
        self.first_node: Node | None = None

    def add(self, node: Node) -> None:
        node.next, self.first_node = self.first_node, node
        if node.next is not None:
            node.next.previous = node

    def remove(self, node: Node) -> None:
        previous, following = node.previous, node.next
        node.previous = node.next = None
        if following is not None:
            following.previous = previous
        if previous is None:
            self.first_node = following
        else:
            previous.next = following

    def send(self, token: Token, element: Element | None) -> None:
        node = self.first_node
        while node is not None:
            node.activate(token, element)
            if node.next is None:
                return
            node = node.next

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
    """With no `key`, its joins have nothing to look up, and all tokens share a bucket."""

    def __init__(self, key: Source | None, changes: Changes) -> None:
        super().__init__()
        self.key: Final = key
        self.changes: Final = changes
        self.bit: Final[i64] = UNKEYED if key is None else changes.next_bit()
        self.buckets: Final = Buckets()
        self.joins = 0
        self.first_listener: Join | None = None  # of the joins that a new token could matter to

    def activate(self, parent: Token, element: Element | None) -> None:
        self.store(self.changes.spares.extend(self, parent, element))

    def store(self, token: Token) -> None:
        """Keep a token, and join it with the elements that wait for it."""
        token.stamp = self.changes.stamp
        if self.key is not None:
            token.key = key_for(self.key.in_token(token))
            token.key.awaited_by |= self.bit
        self.buckets.insert(token)
        if self.first_listener is None:
            return
        kept: Join | None = None
        join: Join | None = self.first_listener
        while join is not None:
            following = join.next_for_tokens
            if not join.hears_elements:
                join.listen_to_elements()
            if join.alpha.size > 0:
                join.token_added(token)
                kept = join
            else:
                join.ignore_tokens(kept)
            join = following

    def forget(self, token: Token) -> None:
        self.buckets.delete(token)
        self.changes.spares.keep(token)

    def tokens(self) -> list[Token]:
        return [entry for entry in self.buckets.entries() if isinstance(entry, Token)]


class Join(Outlet):
    """It always listens to at least one side, so that it can link itself again."""

    def __init__(
        self, memory: Memory, alpha: AlphaMemory, checks: list[Check], signature: object
    ) -> None:
        super().__init__()
        self.memory: Final = memory
        self.tokens_by_key: Final = memory.buckets
        self.alpha: Final = alpha
        self.first_check: Final = chained(checks)
        self.keyed: Final = memory.key is not None
        self.bit: Final = memory.bit
        self.signature: Final = signature
        self.hears_tokens = False
        self.hears_elements = False
        self.next_for_tokens: Join | None = None
        self.next_for_elements: Join | None = None

    def listen_to_tokens(self) -> None:
        self.hears_tokens = True
        self.next_for_tokens = self.memory.first_listener
        self.memory.first_listener = self

    def listen_to_elements(self) -> None:
        self.hears_elements = True
        self.next_for_elements = self.alpha.first_listener
        self.alpha.first_listener = self

    def ignore_tokens(self, earlier: Join | None) -> None:
        """Leave the memory's listeners. `earlier` is one that comes before, if any is known."""
        self.hears_tokens = False
        earlier = earlier or self.memory.first_listener
        if earlier is self:
            self.memory.first_listener = self.next_for_tokens
            return
        while earlier is not None and earlier.next_for_tokens is not self:
            earlier = earlier.next_for_tokens
        assert earlier is not None
        earlier.next_for_tokens = self.next_for_tokens

    def ignore_elements(self, earlier: Join | None) -> None:
        self.hears_elements = False
        earlier = earlier or self.alpha.first_listener
        if earlier is self:
            self.alpha.first_listener = self.next_for_elements
            return
        while earlier is not None and earlier.next_for_elements is not self:
            earlier = earlier.next_for_elements
        assert earlier is not None
        earlier.next_for_elements = self.next_for_elements

    def attempt(self, token: Token, element: Element) -> None:
        if self.first_check is None or self.first_check.all_pass(token, element):
            self.send(token, element)

    def token_added(self, token: Token) -> None:
        if not self.keyed:
            for other in self.alpha.items():
                self.attempt(token, other.element)
            return
        item = self.alpha.first(token.key)
        while isinstance(item, Item):
            if item.key is token.key:
                self.attempt(token, item.element)
            item = item.next

    def element_added(self, element: Element, stamp: i64) -> None:
        key = self.alpha.key_of(element) if self.keyed else NO_KEY
        token = self.tokens_by_key.first(key)
        while isinstance(token, Token):
            # One made since the element arrived has met it already.
            if token.key is key and token.stamp != stamp:
                self.attempt(token, element)
            token = token.next

    def tokens(self) -> list[Token]:
        return self.memory.tokens()

    def catch_up(self, node: Node) -> None:
        if self.tokens_by_key.size > 0:
            others, self.first_node = self.first_node, node
            for token in self.tokens():
                self.token_added(token)
            self.first_node = others


def announce_element(alpha: AlphaMemory, element: Element, changes: Changes) -> None:
    """Put an element in an alpha memory, and join it with the tokens that wait for it."""
    alpha.add(element)
    changes.stamp += 1
    if alpha.first_listener is None:
        return
    join: Join | None = alpha.first_listener
    while join is not None and alpha.size == 1:
        if not join.hears_tokens:
            join.listen_to_tokens()
        join = join.next_for_elements
    awaiting: i64 = ALL_BITS
    if alpha.field == IDENTIFIER:
        awaiting = element.identifier.awaited_by | UNKEYED
    kept: Join | None = None
    join = alpha.first_listener
    while join is not None:
        following = join.next_for_elements
        if join.tokens_by_key.size > 0:
            if join.bit & awaiting:
                join.element_added(element, changes.stamp)
            kept = join
        else:
            join.ignore_elements(kept)
        join = following


class Gate(Memory):
    """Also the memory for the first join inside it, if that is not another negation."""

    def __init__(self, key: Source | None, changes: Changes) -> None:
        super().__init__(key, changes)
        self.inside: Final = Passage(self, False)
        self.onward: Final = Passage(self, True)
        self.blocker: Final = Blocker(self)

    def activate(self, parent: Token, element: Element | None) -> None:
        token = self.changes.spares.extend(self, parent, element)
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
        self.gate.block(self.owner(self.gate.changes.spares.extend(self, parent, element)))

    def forget(self, token: Token) -> None:
        owner = self.owner(token)
        self.gate.changes.spares.keep(token)
        self.gate.unblock(owner)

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
        token = self.changes.spares.extend(self, parent, element)
        if self.changes.matched is not None:
            token.next = self.changes.matched  # it is in no bucket, so the link is free
        self.changes.matched = token

    def forget(self, token: Token) -> None:
        instantiation = token.instantiation
        if instantiation is not None:  # so the token is off the chain of new matches
            if self.changes.unmatched is not None:
                instantiation.next_unmatched = self.changes.unmatched
            self.changes.unmatched = instantiation
            token.instantiation = None
            self.changes.spares.keep(token)


class Watcher(Node):
    """Ends a justification's match when one of its elements goes."""

    def forget(self, token: Token) -> None:
        parent = token.parent
        if parent is not None and parent.alive:
            discard(parent)
