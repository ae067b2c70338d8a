"""Doubly linked lists whose links are in their members. Compiled, they beat `list` and `dict`.

Whoever owns a chain holds its first member, which is the newest.

Here and in the Rete, a link is tested where it stands, and is cleared only if it is set. Before
Python 3.12, each copy of None changes its count of references, and must wait for the last one.
"""

from __future__ import annotations

from typing import Self, TypeVar


class Member:
    """Something that is on at most one chain."""

    def __init__(self) -> None:
        self.previous: Self | None = None
        self.next: Self | None = None


AnyMember = TypeVar("AnyMember", bound=Member)


def push(member: AnyMember, first: AnyMember | None) -> AnyMember:
    """Put `member` before `first`, and return it."""
    if first is not None:
        member.next = first
        first.previous = member
    return member


def unlink(member: AnyMember, first: AnyMember | None) -> AnyMember | None:
    """Take `member` off the chain that starts with `first`, and return the new first."""
    if member.next is not None:
        member.next.previous = member.previous
    if member.previous is None:
        first = member.next
    else:
        member.previous.next = member.next
        member.previous = None
    if member.next is not None:
        member.next = None
    return first


def members(first: AnyMember | None) -> list[AnyMember]:
    """Return a chain as a list, oldest first."""
    found = []
    while first is not None:
        found.append(first)
        first = first.next
    found.reverse()
    return found
