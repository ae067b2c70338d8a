"""Entries hashed by identifier, for both sides of a join."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from memories.symbols import Identifier

if TYPE_CHECKING:
    from mypy_extensions import i64

NO_KEY: Final = Identifier("S", 0)  # no element starts at it
FEW_ENTRIES: Final = 3  # up to this many share one bucket, and need no table


class Entry:
    """Something in a bucket."""

    def __init__(self, key: Identifier) -> None:
        self.key = key
        self.previous: Entry | None = None
        self.next: Entry | None = None


NO_TABLE: Final[list[Entry | None]] = []  # shared, so it is replaced and never added to


class Buckets:
    """A hash table whose buckets are linked lists. Compiled, it is much quicker than a `dict`.

    Keys may share a bucket, so whoever walks one must look at each entry's key.
    """

    def __init__(self) -> None:
        self.size: i64 = 0
        self.mask: i64 = 0  # one less than the number of buckets
        self.head: Entry | None = None  # of the only bucket, while the mask is 0
        self.heads = NO_TABLE

    def first(self, key: Identifier) -> Entry | None:
        """Return the head of the bucket that has all entries with this key."""
        return self.head if self.mask == 0 else self.heads[key.code & self.mask]

    def start_with(self, entry: Entry | None, key: Identifier) -> None:
        if self.mask == 0:
            self.head = entry
        else:
            self.heads[key.code & self.mask] = entry

    def insert(self, entry: Entry) -> None:
        if self.size >= FEW_ENTRIES and self.size > self.mask >> 1:
            self.rehash()
        self.size += 1
        self.push(entry)

    def push(self, entry: Entry) -> None:
        following = self.first(entry.key)
        self.start_with(entry, entry.key)
        if following is not None:
            entry.next = following
            following.previous = entry

    def delete(self, entry: Entry) -> None:
        self.size -= 1
        previous, following = entry.previous, entry.next
        if following is not None:
            following.previous = previous
            entry.next = None
        if previous is None:
            self.start_with(following, entry.key)
        else:
            previous.next = following
            entry.previous = None
        if self.size < self.mask >> 7:  # or listing a few entries would walk a large table
            self.rehash()

    def rehash(self) -> None:
        """Spread the entries over about four times as many buckets."""
        entries = self.entries()
        count = 16
        while count < 4 * self.size:
            count *= 2
        self.head, self.heads, self.mask = None, [None] * count, count - 1
        for entry in reversed(entries):
            entry.previous = entry.next = None
            self.push(entry)

    def entries(self) -> list[Entry]:
        found = []
        for head in self.heads or [self.head]:
            entry = head
            while entry is not None:
                found.append(entry)
                entry = entry.next
        return found
