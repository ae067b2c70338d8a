"""Tokens: partial matches. Each adds at most one element to its parent's."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from memories.rete.buckets import NO_KEY, Entry
from memories.working import Element

if TYPE_CHECKING:
    from mypy_extensions import i64

    from memories.rete.nodes import Node
    from memories.trace import Instantiation

MOST_SPARES: Final = 200_000
NO_ELEMENT: Final = Element(NO_KEY, "", "")
BLANKS: Final = [[NO_ELEMENT] * count for count in range(32)]  # a copy is quicker than `*`


class Token(Entry):
    """A token is on three doubly linked lists, so that it leaves each in one step:
    its parent's children, its element's tokens, and a bucket of its node.
    """

    def __init__(self, node: Node, parent: Token | None, element: Element | None) -> None:
        super().__init__(NO_KEY)
        self.node = node
        self.parent = parent
        self.element = element
        self.alive = True
        self.stamp: i64 = 0  # which addition of an element it was made during
        self.blockers: i64 = 0  # at a negation: the matches of what must be absent
        self.instantiation: Instantiation | None = None  # at a terminal
        self.first_child: Token | None = None
        self.previous_sibling: Token | None = None
        self.next_sibling: Token | None = None
        self.previous_of_element: Token | None = None
        self.next_of_element: Token | None = None

    def ancestor(self, up: i64) -> Token:
        """Return the token that is `up` above this one, where `up` is at least 1."""
        token = self.parent
        while token is not None and up > 1:
            token = token.parent
            up -= 1
        assert token is not None
        return token

    def children_at(self, node: Node) -> list[Token]:
        found = []
        child = self.first_child
        while child is not None:
            if child.node is node:
                found.append(child)
            child = child.next_sibling
        return found

    def elements(self, count: i64) -> list[Element]:
        """Return the `count` elements matched so far, in the order of their conditions."""
        found = BLANKS[count].copy() if count < len(BLANKS) else [NO_ELEMENT] * count
        token = self
        while count > 0 and token.parent is not None:
            if token.element is not None:
                count -= 1
                found[count] = token.element
            token = token.parent
        return found


class Spares:
    """Discarded tokens. Using one again is much quicker than making one."""

    def __init__(self) -> None:
        self.first: Token | None = None
        self.count: i64 = 0

    def extend(self, node: Node, parent: Token, element: Element | None) -> Token:
        token = self.first
        if token is None:
            return extend(node, parent, element)
        self.first = token.parent
        self.count -= 1
        token.node = node
        token.parent = parent
        token.element = element
        token.alive = True
        return link(token, parent, element)

    def keep(self, token: Token) -> None:
        if self.count < MOST_SPARES:
            token.element = NO_ELEMENT
            token.key = NO_KEY
            token.parent = self.first
            self.first = token
            self.count += 1


def extend(node: Node, parent: Token, element: Element | None) -> Token:
    """Make the token that adds `element` to `parent`."""
    return link(Token(node, parent, element), parent, element)


def link(token: Token, parent: Token, element: Element | None) -> Token:
    if parent.first_child is not None:
        parent.first_child.previous_sibling = token
        token.next_sibling = parent.first_child
    parent.first_child = token
    if element is not None:
        if element.first_token is not None:
            element.first_token.previous_of_element = token
            token.next_of_element = element.first_token
        element.first_token = token
    return token


def discard(token: Token) -> None:
    """Remove a token and all that extend it."""
    token.alive = False
    while token.first_child is not None:
        discard(token.first_child)

    if token.next_sibling is not None:
        token.next_sibling.previous_sibling = token.previous_sibling
    if token.previous_sibling is not None:
        token.previous_sibling.next_sibling = token.next_sibling
        token.previous_sibling = None
    elif token.parent is not None:
        token.parent.first_child = token.next_sibling
    if token.next_sibling is not None:
        token.next_sibling = None

    if token.next_of_element is not None:
        token.next_of_element.previous_of_element = token.previous_of_element
    if token.previous_of_element is not None:
        token.previous_of_element.next_of_element = token.next_of_element
        token.previous_of_element = None
    elif token.element is not None:
        token.element.first_token = token.next_of_element
    if token.next_of_element is not None:
        token.next_of_element = None

    token.node.forget(token)
