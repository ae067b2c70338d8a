"""Semantic memory's store: a graph of long-term memories, indexed for queries.

Each attribute, and each value of it, has a posting: the memories that have it, kept in the order
of their activation. A query walks its shortest posting, and stops at the first memory that fits.
"""

from __future__ import annotations

from bisect import bisect_left, insort
from collections.abc import Collection, Iterator
from itertools import chain, filterfalse
from operator import itemgetter
from typing import Any, Final, TypeAlias

from memories.symbols import Constant

FEW_VALUES: Final = 8  # up to this many are a tuple, which is smaller than a dict
NUMBER_IN: Final = itemgetter(2)  # a rank

Rank: TypeAlias = tuple[float, int, int]  # activation, stamp, number
Record: TypeAlias = tuple[int, int, float | None, int, int, int, list[int], int]
# Memory, attribute, constant or else the linked memory's number, weight, stamp.
Row: TypeAlias = tuple[int, Constant, Constant | None, int, float | None, int]


class LongTerm:
    """One long-term memory, such as @7."""

    def __init__(self, number: int) -> None:
        self.number: Final = number
        self.slots: dict[Constant, Collection[Content]] = {}
        self.weights: dict[LongTerm, float] | None = None  # of its links, unless all are equal
        self.stamp = 0  # when it was written; of equally active memories, the later wins
        self.activation: float | None = None  # None until it is used, and then it beats those
        self.accesses = 0
        self.first_access = 0
        self.last_access = 0
        self.history: list[int] | None = None  # the latest accesses, newest last
        self.prohibited = 0  # 1 since the last access, and 2 once that access is discounted

    def has(self, attribute: Constant, value: Content | None) -> bool:
        """With no `value`, say whether it has any."""
        values = self.slots.get(attribute)
        return values is not None and (value is None or value in values)

    def elements(self) -> list[tuple[Constant, Content]]:
        return [(name, value) for name, values in self.slots.items() for value in values]

    def links(self) -> list[tuple[LongTerm, float]]:
        """Return the memories that it leads to, each with the weight of its link."""
        linked = [value for _, value in self.elements() if isinstance(value, LongTerm)]
        weights = self.weights or {}
        return [(each, weights.get(each, 1 / len(linked))) for each in linked]

    def rank(self) -> Rank:
        return self.activation or 0.0, self.stamp, self.number

    def __repr__(self) -> str:
        return f"@{self.number}"


Content: TypeAlias = Constant | LongTerm


class Posting:
    """The memories that have something in common, the most active last."""

    def __init__(self) -> None:
        self.unused: dict[LongTerm, None] = {}
        self.used: list[Rank] = []

    def size(self) -> int:
        return len(self.unused) + len(self.used)

    def add(self, memory: LongTerm) -> None:
        if memory.activation is None:
            self.unused[memory] = None
        else:
            self.place(memory.rank())

    def place(self, rank: Rank) -> None:
        if self.used and rank[0] <= self.used[-1][0]:
            insort(self.used, rank)
        else:
            self.used.append(rank)

    def remove(self, memory: LongTerm) -> None:
        if memory.activation is None:
            del self.unused[memory]
        elif self.used[-1][2] == memory.number:
            self.used.pop()
        else:
            del self.used[bisect_left(self.used, memory.rank())]


class SemanticStore:
    """The long-term memories, by number.

    >>> store = SemanticStore()
    >>> store.add(store.create(), [("name", "key"), ("opens", store.create())])
    >>> store.memories[1].elements()
    [('name', 'key'), ('opens', @2)]
    """

    def __init__(self) -> None:
        self.memories: dict[int, LongTerm] = {}
        self.aliases: dict[str, int] = {}
        self.by_attribute: dict[Constant, Posting] = {}
        # Most values have one holder, who then stands for the posting.
        self.by_value: dict[Constant, dict[Content, Posting | LongTerm]] = {}
        self.late: dict[tuple[int, Constant, Content], int] = {}  # stamps after their memory's
        self.additions: dict[str, int] = {}  # how often each `smem --add` is in it, by digest
        self.clock = 1  # counts accesses
        self.last_number = 0
        self.last_stamp = 0
        self.size = 0  # in elements
        self.link_changes = 0

    def create(self) -> LongTerm:
        """Return a new memory, with the lowest free number after the last that was given."""
        self.last_number += 1
        while self.last_number in self.memories:
            self.last_number += 1
        return self.numbered(self.last_number)

    def numbered(self, number: int) -> LongTerm:
        memory = self.memories.get(number)
        if memory is None:
            memory = self.memories[number] = LongTerm(number)
        return memory

    def named(self, alias: str) -> LongTerm:
        if alias not in self.aliases:
            self.aliases[alias] = self.create().number
        return self.memories[self.aliases[alias]]

    def add(self, memory: LongTerm, elements: list[tuple[Constant, Content]]) -> None:
        """Give the memory those of these elements that it lacks."""
        self.last_stamp += 1
        if not memory.slots:
            memory.stamp = self.last_stamp
        for attribute, value in elements:
            self.add_element(memory, attribute, value, self.last_stamp)

    def add_element(
        self, memory: LongTerm, attribute: Constant, value: Content, stamp: int
    ) -> None:
        values = memory.slots.get(attribute)
        if values is None:
            memory.slots[attribute] = (value,)
            if attribute not in self.by_attribute:
                self.by_attribute[attribute], self.by_value[attribute] = Posting(), {}
            self.by_attribute[attribute].add(memory)
        elif value in values:
            return
        elif isinstance(values, dict):
            values[value] = None
        else:
            more = (*values, value)
            memory.slots[attribute] = more if len(more) <= FEW_VALUES else dict.fromkeys(more)
        holders = self.by_value[attribute]
        holder = holders.setdefault(value, memory)
        if isinstance(holder, Posting):
            holder.add(memory)
        elif holder is not memory:
            posting = holders[value] = Posting()
            posting.add(holder)
            posting.add(memory)
        if stamp != memory.stamp:
            self.late[memory.number, attribute, value] = stamp
        self.size += 1
        self.link_changes += int(isinstance(value, LongTerm))

    def empty(self, memory: LongTerm) -> None:
        """Take away all of its elements."""
        for attribute, values in memory.slots.items():
            self.by_attribute[attribute].remove(memory)
            holders = self.by_value[attribute]
            for value in values:
                holder = holders[value]
                if isinstance(holder, Posting):
                    holder.remove(memory)
                if not isinstance(holder, Posting) or holder.size() == 0:
                    del holders[value]
                if self.late:
                    self.late.pop((memory.number, attribute, value), 0)
                self.size -= 1
                self.link_changes += int(isinstance(value, LongTerm))
        memory.slots, memory.weights = {}, None

    def activate(self, memory: LongTerm, activation: float) -> None:
        if activation == memory.activation:
            return
        postings = []
        for attribute, values in memory.slots.items():
            postings.append(self.by_attribute[attribute])
            holders = self.by_value[attribute]
            for value in values:
                holder = holders[value]
                if isinstance(holder, Posting):
                    postings.append(holder)
        for posting in postings:
            posting.remove(memory)
        memory.activation = activation
        rank = memory.rank()
        for posting in postings:
            posting.place(rank)

    def holders(self, attribute: Constant, value: Content | None) -> Posting | LongTerm | None:
        if value is None or attribute not in self.by_value:
            return self.by_attribute.get(attribute)
        return self.by_value[attribute].get(value)

    def ranked(
        self, holders: Posting | LongTerm, among: list[Posting], outside: list[Posting]
    ) -> Iterator[LongTerm]:
        """Return the memories, the most active first. It may leave out those that are not
        `among` each of some postings and `outside` others, which is quicker than looking at them.
        """
        if isinstance(holders, LongTerm):
            return iter((holders,))
        unused: Iterator[LongTerm] = reversed(holders.unused)
        for posting in among:
            unused = filter(posting.unused.__contains__, unused)
        for posting in outside:
            unused = filterfalse(posting.unused.__contains__, unused)
        if not holders.used:
            return unused
        return chain(map(self.memories.__getitem__, map(NUMBER_IN, reversed(holders.used))), unused)

    # As plain data, for a copy or a file

    def records(self) -> list[Record]:
        return [
            (
                each.number,
                each.stamp,
                each.activation,
                each.accesses,
                each.first_access,
                each.last_access,
                list(each.history or ()),
                each.prohibited,
            )
            for each in self.memories.values()
        ]

    def rows(self) -> list[Row]:
        """Return the elements in the order in which they came."""
        rows: list[Row] = []
        for memory in self.memories.values():
            number, stamp = memory.number, memory.stamp
            for attribute, value in memory.elements():
                when = self.late.get((number, attribute, value), stamp) if self.late else stamp
                if isinstance(value, LongTerm):
                    weight = None if memory.weights is None else memory.weights.get(value)
                    rows.append((number, attribute, None, value.number, weight, when))
                else:
                    rows.append((number, attribute, value, 0, None, when))
        rows.sort(key=lambda row: row[5])
        return rows

    def facts(self) -> dict[str, Any]:
        """Return all that is not in the records and the rows."""
        named = {"aliases": dict(self.aliases), "additions": dict(self.additions)}
        return {**named, "clock": self.clock, "last_number": self.last_number}

    def __reduce__(self) -> tuple[object, ...]:
        return restore, (self.records(), self.rows(), self.facts())

    def __deepcopy__(self, memo: object) -> SemanticStore:
        return restore(self.records(), self.rows(), self.facts())


def restore(records: list[Record], rows: list[Row], facts: dict[str, Any]) -> SemanticStore:
    """Return the store that gave these."""
    store = SemanticStore()
    store.aliases, store.additions = facts["aliases"], facts["additions"]
    store.clock, store.last_number = facts["clock"], facts["last_number"]
    used: list[Rank] = []
    for number, stamp, activation, accesses, first, last, history, prohibited in records:
        memory = store.numbered(number)
        memory.stamp, memory.accesses, memory.prohibited = stamp, accesses, prohibited
        memory.first_access, memory.last_access, memory.history = first, last, history or None
        store.last_stamp = max(store.last_stamp, stamp)
        if activation is not None:
            used.append((activation, stamp, number))
    for number, attribute, constant, linked, weight, stamp in rows:
        memory = store.memories[number]
        value: Content = store.memories[linked] if constant is None else constant
        store.add_element(memory, attribute, value, stamp)
        store.last_stamp = max(store.last_stamp, stamp)
        if weight is not None:
            memory.weights = memory.weights or {}
            memory.weights[store.memories[linked]] = weight
    for level, _, number in sorted(used):  # in this order, each goes to the end of its postings
        store.activate(store.memories[number], level)
    return store
