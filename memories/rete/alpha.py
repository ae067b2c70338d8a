"""The alpha network: elements sorted by the constant attribute and value that rules ask for."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from memories.rete.buckets import NO_KEY, Buckets, Entry, key_for
from memories.rete.tokens import NO_ELEMENT
from memories.symbols import Identifier, Symbol, same
from memories.working import IDENTIFIER, Element, WorkingMemory

if TYPE_CHECKING:
    from mypy_extensions import i64

    from memories.rete.nodes import Join

MOST_SPARES: Final = 100  # in one memory


class Item(Entry):
    """An element's place in one alpha memory."""

    def __init__(self, memory: AlphaMemory, element: Element, earlier: Item | None) -> None:
        super().__init__(memory.key_of(element))
        self.memory: Final = memory
        self.element = element
        self.next_of_element = earlier


class AlphaMemory(Buckets):
    """The elements with one attribute and value (None: any), in buckets by their `field`."""

    def __init__(
        self, attribute: Symbol | None, value: Symbol | None, acceptable: bool, field: i64
    ) -> None:
        super().__init__()
        self.attribute: Final = attribute
        self.value: Final = value
        self.acceptable: Final = acceptable
        self.field: Final = field
        self.users = 0
        self.spare: Item | None = None  # using one again is much quicker than making one
        self.spare_count: i64 = 0
        self.first_listener: Join | None = None  # of the users that a new element could matter to

    def accepts(self, element: Element) -> bool:
        return (
            element.acceptable == self.acceptable
            and (self.attribute is None or same(self.attribute, element.attribute))
            and (self.value is None or same(self.value, element.value))
        )

    def key_of(self, element: Element) -> Identifier:
        if self.field == IDENTIFIER:
            return element.identifier
        return key_for(element.field(self.field))

    def add(self, element: Element) -> None:
        item = self.spare
        if item is None:
            item = Item(self, element, element.first_item)
        else:
            self.spare = item.next_of_element
            self.spare_count -= 1
            item.key = self.key_of(element)
            item.element = element
            item.next_of_element = element.first_item
        element.first_item = item
        self.insert(item)

    def remove(self, item: Item) -> None:
        """Take out the item of an element that has gone."""
        self.delete(item)
        if self.spare_count == MOST_SPARES:
            item.next_of_element = None
            return
        self.spare_count += 1
        item.key = NO_KEY
        item.element = NO_ELEMENT
        item.next_of_element = self.spare
        self.spare = item

    def items(self) -> list[Item]:
        return [entry for entry in self.entries() if isinstance(entry, Item)]


class Branch:
    """The alpha memories for one attribute."""

    def __init__(self) -> None:
        self.any_value: AlphaMemory | None = None
        self.by_value: dict[object, AlphaMemory] = {}
        self.by_field: dict[int, AlphaMemory] = {}  # as `any_value`, but in other buckets

    def find(self, value: Symbol | None, field: int) -> AlphaMemory | None:
        if field != IDENTIFIER:
            return self.by_field.get(field)
        return self.any_value if value is None else self.by_value.get(value)


class AlphaNetwork:
    """The alpha memories for ordinary elements, or those for acceptable ones."""

    def __init__(self, acceptable: bool) -> None:
        self.acceptable: Final = acceptable
        self.branches: dict[object, Branch] = {}
        self.any_attribute: Branch | None = None

    def acquire(
        self, attribute: Symbol | None, value: Symbol | None, field: int, working: WorkingMemory
    ) -> AlphaMemory:
        """Return the memory for one more user. A new one is filled from `working`."""
        branch = self.branches.get(attribute)
        if branch is None:
            branch = self.branches[attribute] = Branch()
            self.any_attribute = self.branches.get(None)
        memory = branch.find(value, field)
        if memory is None:
            memory = AlphaMemory(attribute, value, self.acceptable, field)
            wider = branch.any_value
            elements = working.elements() if wider is None else [i.element for i in wider.items()]
            for element in elements:
                if element.arrival and memory.accepts(element):
                    memory.add(element)
            if field != IDENTIFIER:
                branch.by_field[field] = memory
            elif value is None:
                branch.any_value = memory
            else:
                branch.by_value[value] = memory
        memory.users += 1
        return memory

    def release(self, memory: AlphaMemory) -> None:
        """Drop the memory when its last user goes."""
        memory.users -= 1
        if memory.users:
            return
        for item in memory.items():
            detach(item)
        branch = self.branches[memory.attribute]
        if memory.field != IDENTIFIER:
            del branch.by_field[memory.field]
        elif memory.value is None:
            branch.any_value = None
        else:
            del branch.by_value[memory.value]
        if branch.any_value is None and not branch.by_value and not branch.by_field:
            del self.branches[memory.attribute]
            self.any_attribute = self.branches.get(None)


def detach(item: Item) -> None:
    """Take an item out of its memory and off its element's list."""
    item.memory.delete(item)
    earlier = item.element.first_item
    if earlier is item:
        item.element.first_item = item.next_of_element
        return
    while earlier is not None:
        if earlier.next_of_element is item:
            earlier.next_of_element = item.next_of_element
        earlier = earlier.next_of_element
