"""Entries hashed by identifier, for both sides of a join."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from memories.symbols import Identifier, Symbol

if TYPE_CHECKING:
    from mypy_extensions import i64

NO_KEY: Final = Identifier("S", 0)  # no element starts at it
FEW_ENTRIES: Final = 3  # up to this many share one bucket, and need no table
MOST_ROOM_KEPT: Final = 4096  # a table that empties will probably fill again
STAND_INS: Final = [Identifier("S", number) for number in range(256)]


def key_for(symbol: Symbol) -> Identifier:
    """Return an identifier itself. A constant gets a stand-in, which it may share with others."""
    return symbol if isinstance(symbol, Identifier) else STAND_INS[hash(symbol) % len(STAND_INS)]


class Entry:
    """Something in a bucket."""

    def __init__(self, key: Identifier) -> None:
        self.key = key
        self.previous: Entry | None = None
        self.next: Entry | None = None


class Head(Entry):
    """Comes before a bucket's entries, so that each can leave without looking the bucket up."""


UNUSED: Final = Head(NO_KEY)  # of every bucket that has never had an entry
NO_TABLE: Final[list[Head]] = []  # shared, so it is replaced and never added to


class Buckets:
    """A hash table whose buckets are linked lists. Compiled, it is much quicker than a `dict`.

    Keys may share a bucket, so whoever walks one must look at each entry's key.
    """

    def __init__(self) -> None:
        self.size: i64 = 0
        self.room: i64 = FEW_ENTRIES  # the table grows at this size
        self.mask: i64 = 0  # one less than the number of buckets
        self.head: Final = Head(NO_KEY)  # of the only bucket, while the mask is 0
        self.heads = NO_TABLE

    def first(self, key: Identifier) -> Entry | None:
        """Return the start of the bucket that has all entries with this key."""
        if self.mask == 0:
            return self.head.next
        return self.heads[key.number & self.mask].next

    def insert(self, entry: Entry) -> None:
        if self.size == self.room:
            self.rehash()
        self.size += 1
        head = self.head
        if self.mask != 0:
            head = self.heads[entry.key.number & self.mask]
            if head is UNUSED:
                head = self.heads[entry.key.number & self.mask] = Head(NO_KEY)
        if head.next is not None:
            head.next.previous = entry
            entry.next = head.next
        head.next = entry
        entry.previous = head

    def delete(self, entry: Entry) -> None:
        self.size -= 1
        assert entry.previous is not None
        entry.previous.next = entry.next
        if entry.next is not None:
            entry.next.previous = entry.previous
            entry.next = None
        entry.previous = UNUSED
        if self.size == 0 and self.room > MOST_ROOM_KEPT:
            self.rehash()

    def rehash(self) -> None:
        """Move the entries to a table with room for at least as many again."""
        entries = self.entries()
        count = 16
        while count < 2 * self.size:
            count *= 2
        self.head.next, self.heads = None, [UNUSED] * count
        self.size, self.room, self.mask = 0, count, count - 1
        for entry in reversed(entries):
            entry.next = None
            self.insert(entry)

    def entries(self) -> list[Entry]:
        found: list[Entry] = []
        for head in (self.heads or [self.head]) if self.size else NO_TABLE:
            entry = head.next
            while entry is not None:
                found.append(entry)
                entry = entry.next
        return found
