"""Entries hashed by identifier, for both sides of a join."""

from __future__ import annotations


class Entry:
    """Something in a bucket."""

    def __init__(self, key: object) -> None:
        self.key = key
        self.previous: Entry | None = None
        self.next: Entry | None = None


class Buckets:
    """A linked list of entries for each key. Most have one key, so one list needs no hashing."""

    def __init__(self) -> None:
        self.size = 0
        self.head: Entry | None = None
        self.other_heads: dict[object, Entry] | None = None

    def first(self, key: object) -> Entry | None:
        head = self.head
        if head is not None and head.key is key:
            return head
        return None if self.other_heads is None else self.other_heads.get(key)

    def insert(self, entry: Entry) -> None:
        self.size += 1
        head = self.head
        if head is None and (self.other_heads is None or entry.key not in self.other_heads):
            self.head = entry
            return
        if head is None or head.key is not entry.key:
            if self.other_heads is None:
                self.other_heads = {}
            head = self.other_heads.setdefault(entry.key, entry)
            if head is entry:
                return
        following = head.next
        entry.previous, entry.next, head.next = head, following, entry
        if following is not None:
            following.previous = entry

    def delete(self, entry: Entry) -> None:
        self.size -= 1
        previous, following = entry.previous, entry.next
        if following is not None:
            following.previous = previous
            entry.next = None
        if previous is not None:
            previous.next = following
            entry.previous = None
        elif entry is self.head or self.other_heads is None:
            self.head = following
        elif following is not None:
            self.other_heads[entry.key] = following
        else:
            del self.other_heads[entry.key]

    def entries(self) -> list[Entry]:
        found = []
        for head in [self.head, *(self.other_heads or {}).values()]:
            entry = head
            while entry is not None:
                found.append(entry)
                entry = entry.next
        return found
