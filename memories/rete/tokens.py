"""Tokens: partial matches. Each adds at most one element to its parent's."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from memories.working import Element

if TYPE_CHECKING:
    from memories.rete.nodes import Node
    from memories.trace import Instantiation


class Token:
    """A token is on three doubly linked lists, so that it leaves each in one step:
    its parent's children, its element's tokens, and a bucket of its node.
    """

    def __init__(self, node: Node, parent: Token | None, element: Element | None) -> None:
        self.node: Final = node
        self.parent: Final = parent
        self.element: Final = element
        self.alive = True
        self.stamp = 0  # which addition of an element it was made during
        self.key: object = None  # of its bucket
        self.blockers = 0  # at a negation: the matches of what must be absent
        self.instantiation: Instantiation | None = None  # at a terminal
        self.first_child: Token | None = None
        self.previous_sibling: Token | None = None
        self.next_sibling: Token | None = None
        self.previous_of_element: Token | None = None
        self.next_of_element: Token | None = None
        self.previous_in_bucket: Token | None = None
        self.next_in_bucket: Token | None = None

    def children_at(self, node: Node) -> list[Token]:
        found = []
        child = self.first_child
        while child is not None:
            if child.node is node:
                found.append(child)
            child = child.next_sibling
        return found

    def elements(self) -> list[Element]:
        """Return the elements matched so far, in the order of their conditions."""
        found = []
        token: Token | None = self
        while token is not None:
            element = token.element
            if element is not None:
                found.append(element)
            token = token.parent
        found.reverse()
        return found


def extend(node: Node, parent: Token, element: Element | None) -> Token:
    """Make the token that adds `element` to `parent`."""
    token = Token(node, parent, element)
    following = parent.first_child
    parent.first_child = token
    if following is not None:
        token.next_sibling = following
        following.previous_sibling = token
    if element is not None:
        following = element.first_token
        element.first_token = token
        if following is not None:
            token.next_of_element = following
            following.previous_of_element = token
    return token


def discard(token: Token) -> None:
    """Remove a token and all that extend it."""
    token.alive = False
    child = token.first_child
    while child is not None:
        discard(child)
        child = token.first_child

    previous, following = token.previous_sibling, token.next_sibling
    if previous is not None:
        previous.next_sibling = following
    elif token.parent is not None:
        token.parent.first_child = following
    if following is not None:
        following.previous_sibling = previous

    previous, following = token.previous_of_element, token.next_of_element
    if previous is not None:
        previous.next_of_element = following
    elif token.element is not None:
        token.element.first_token = following
    if following is not None:
        following.previous_of_element = previous

    token.node.forget(token)
