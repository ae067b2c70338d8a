"""Working memory: the present situation, as a graph of elements (solver paper, section 2.1)."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Final

from memories.chains import Member, push, unlink
from memories.links import Link, Links
from memories.symbols import Identifier, Symbol

if TYPE_CHECKING:
    from mypy_extensions import i64

    from memories.rete.alpha import Item
    from memories.rete.tokens import Token
    from memories.slots import Preference

# The fields of an element, by number.
IDENTIFIER: Final = 0
ATTRIBUTE: Final = 1
VALUE: Final = 2

LETTERS: Final = list("ABCDEFGHIJKLMNOPQRSTUVWXYZ")


class Element(Member):
    """`(identifier ^attribute value)`. An `acceptable` one shows that an operator is proposed."""

    def __init__(
        self,
        identifier: Identifier,
        attribute: Symbol,
        value: Symbol,
        acceptable: bool = False,
        timetag: int = 0,
    ) -> None:
        super().__init__()  # on its identifier's chain
        self.identifier: Final = identifier
        self.attribute: Final = attribute
        self.value: Final = value
        self.acceptable: Final = acceptable
        self.timetag: Final[i64] = timetag
        self.present = True
        self.preference: Preference | None = None  # the one that supports it, if a rule made it
        self.dependent: Identifier | None = None  # the substate that must go when it goes
        self.link: Link | None = None
        self.older: Element | None = None  # among all elements
        self.newer: Element | None = None
        self.removed_before: Element | None = None  # until the Rete hears that it has gone
        self.arrival: i64 = 0  # its place in the order in which the Rete took elements in
        self.first_item: Item | None = None
        self.first_token: Token | None = None

    def field(self, number: i64) -> Symbol:
        """Return the identifier, attribute or value."""
        if number == VALUE:
            return self.value
        return self.identifier if number == IDENTIFIER else self.attribute

    def __repr__(self) -> str:
        mark = " +" if self.acceptable else ""
        return f"({self.identifier} ^{self.attribute} {self.value}{mark})"

    def __reduce__(self) -> tuple[type[Element], tuple[object, ...]]:
        return Element, (self.identifier, self.attribute, self.value, self.acceptable, self.timetag)


class WorkingMemory:
    """The elements, and the changes to them that the matcher has yet to see.

    >>> memory = WorkingMemory()
    >>> block = memory.new_identifier("b")
    >>> element = memory.add(block, "colour", "red")
    >>> list(memory)
    [(B1 ^colour red)]
    """

    def __init__(self) -> None:
        self.links = Links()
        self.newest: Element | None = None
        self.last_removed: Element | None = None
        self.changed = False
        self.last_timetag: i64 = 0
        self.last_numbers: list[int] = [0] * 26

    def __iter__(self) -> Iterator[Element]:
        return iter(self.elements())

    def __len__(self) -> int:
        return len(self.elements())

    def elements(self) -> list[Element]:
        """Return all elements, oldest first."""
        found, element = [], self.newest
        while element is not None:
            found.append(element)
            element = element.older
        found.reverse()
        return found

    def added(self) -> list[Element]:
        """Return the elements that the matcher has yet to see, oldest first."""
        found, element = [], self.newest
        while element is not None and element.arrival == 0:
            found.append(element)
            element = element.older
        found.reverse()
        return found

    def removed(self) -> list[Element]:
        """Return those that have gone since the matcher last looked, in that order."""
        found, element = [], self.last_removed
        while element is not None:
            found.append(element)
            element = element.removed_before
        found.reverse()
        return found

    def elements_of(self, identifier: Identifier) -> list[Element]:
        """Return the elements that start at `identifier`, oldest first."""
        return identifier.elements

    def graph(self) -> Any:
        """Return a `networkx.MultiDiGraph` whose nodes are symbols, with an edge per element.

        An edge's key is the timetag. Its data are `attribute` and `acceptable`.
        """
        import networkx

        graph: Any = networkx.MultiDiGraph()
        for element in self:
            data = {"attribute": element.attribute, "acceptable": element.acceptable}
            graph.add_edge(element.identifier, element.value, element.timetag, **data)
        return graph

    def new_identifier(self, name: str, level: int = 1) -> Identifier:
        """Return the next identifier with the initial of `name`, or I if that is no letter."""
        code = ord(name[0]) if name else 0
        index = code - 97 if 97 <= code <= 122 else code - 65 if 65 <= code <= 90 else 8
        number = self.last_numbers[index] = self.last_numbers[index] + 1
        return Identifier(LETTERS[index], number, level)

    def add(self, identifier: Identifier, attribute: Symbol, value: Symbol) -> Element:
        """Add an element that no preference supports: input, or a state's own structure."""
        element = self.show(identifier, attribute, value, False)
        link = element.link = self.links.add(identifier, value)
        if link is not None:
            link.given = True
        return element

    def show(
        self, identifier: Identifier, attribute: Symbol, value: Symbol, acceptable: bool
    ) -> Element:
        """Add an element that stands for preferences. They hold the link to its value."""
        self.last_timetag += 1
        element = Element(identifier, attribute, value, acceptable, self.last_timetag)
        identifier.first_element = push(element, identifier.first_element)
        if self.newest is not None:
            self.newest.newer = element
            element.older = self.newest
        self.newest = element
        self.changed = True
        return element

    def remove(self, element: Element) -> None:
        """Remove the element, unless it has gone already."""
        if not element.present:
            return
        element.present = False
        element.preference = None  # or each element would keep its whole history alive
        element.identifier.first_element = unlink(element, element.identifier.first_element)
        if element.older is not None:
            element.older.newer = element.newer
        if element.newer is None:
            self.newest = element.older
        else:
            element.newer.older = element.older
            element.newer = None
        element.older = None
        if element.link is not None:
            self.links.remove(element.link)
        if self.last_removed is not None:
            element.removed_before = self.last_removed
        self.last_removed = element
        self.changed = True

    def restart_numbering(self) -> None:
        """Name identifiers and elements as a new memory would."""
        self.last_timetag = 0
        self.last_numbers = [0] * 26
