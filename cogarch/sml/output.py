"""SML's picture of the output link, which is brought up to date in each output phase."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cogarch.engine.functions import text_of
from cogarch.modules.io import InputObject, reachable
from cogarch.sml.elements import (
    ClientIdentifier,
    FloatElement,
    IdentifierSymbol,
    IntElement,
    StringElement,
    WMElement,
)
from memories.symbols import Identifier, Real
from memories.working import Element

if TYPE_CHECKING:
    from cogarch.sml.hosted import HostedAgent

Objects = dict[Identifier, list[Element]]


class OutputSymbol(IdentifierSymbol):
    """An object that the agent made. Its handles are made only when the client asks for them."""

    def __init__(self, picture: OutputPicture, identifier: Identifier) -> None:
        self.agent, self.thing, self.own = picture.agent, InputObject("", identifier), []
        self.picture, self.identifier = picture, identifier
        self.elements = picture.now.get(identifier, [])
        self.handles: dict[Element, WMElement] = {}

    def GetIdentifierSymbol(self) -> str:  # noqa: N802
        return str(self.identifier)

    def children(self) -> list[WMElement]:
        given = [each.entry.element for each in self.own if each.entry is not None]
        return [self.handle(each) for each in self.elements if each not in given] + self.own

    def find(self, attribute: str) -> WMElement | None:
        for element in self.elements:
            if element.attribute == attribute and element.preference is not None:
                return self.handle(element)
        return None

    def is_new(self, element: Element | None) -> bool:
        before = self.picture.before
        return before is not None and element not in before.get(self.identifier, ())

    def is_modified(self) -> bool:
        before = self.picture.before
        return before is not None and self.elements != before.get(self.identifier, [])

    def handle(self, element: Element) -> WMElement:
        handle = self.handles.get(element)
        if handle is None:
            agent, attribute, value = self.agent, text_of(element.attribute), element.value
            if isinstance(value, Identifier):
                handle = ClientIdentifier(agent, self, attribute, self.picture.symbol(value))
            elif isinstance(value, Real):
                handle = FloatElement(agent, self, attribute, self.as_sent(attribute, value.value))
            else:
                kind = IntElement if isinstance(value, int) else StringElement
                handle = kind(agent, self, attribute, value)
            handle.timetag, handle.element, self.handles[element] = element.timetag, element, handle
        return handle

    def as_sent(self, attribute: str, number: float) -> float:
        """Soar sends a float to its client as text, with six places."""
        sent = round(number, 6)
        if abs(sent - number) > abs(number) / 1000:
            self.agent.warn(f"^{attribute} loses digits: output has six places, as in Soar")
        return sent


class OutputPicture:
    """What is under the output link `now`, and `before` the changes, until those are cleared."""

    def __init__(self, agent: HostedAgent) -> None:
        self.agent = agent
        self.link: ClientIdentifier | None = None  # as in SML, until there has been output
        self.now: Objects = {}
        self.before: Objects | None = None
        self.symbols: dict[Identifier, OutputSymbol] = {}
        self.fresh: list[Element] = []  # on the link itself
        self.listed: list[tuple[WMElement, bool]] | None = None

    def restart(self) -> None:
        """After init-soar the link is empty, and a handle on it still holds."""
        self.now, self.symbols = {}, {}
        self.clear_changes()
        self.link = self.link or ClientIdentifier(self.agent, None, "output-link", None)
        self.link.value = self.symbol(self.agent.engine.output_link)

    def clear_changes(self) -> None:
        self.before, self.fresh, self.listed = None, [], None

    def refresh(self, root: Identifier, fresh: list[Element]) -> None:
        """Take in what the agent has changed."""
        if self.link is None:
            if root.first_element is None:
                return
            self.restart()
        now = reachable(root)
        self.before, self.now, self.fresh, self.listed = self.now, now, fresh, None
        symbols, self.symbols = self.symbols, {}
        for identifier, symbol in symbols.items():
            if identifier in now:
                self.symbols[identifier], symbol.elements = symbol, now[identifier]
                if len(symbol.handles) > 2 * len(symbol.elements) + 16:
                    symbol.handles = {e: kept for e, kept in symbol.handles.items() if e.present}

    def symbol(self, identifier: Identifier) -> OutputSymbol:
        found = self.symbols.get(identifier)
        if found is None:
            found = self.symbols[identifier] = OutputSymbol(self, identifier)
        return found

    def news(self) -> list[WMElement]:
        """The elements that have just been added to the link itself."""
        return [self.symbols[each.identifier].handle(each) for each in self.fresh]

    def changes(self) -> list[tuple[WMElement, bool]]:
        """Each removal and addition by the agent, with whether it is an addition."""
        if self.listed is None and self.before is not None:
            old, new = (
                dict.fromkeys(each for elements in objects.values() for each in elements)
                for objects in (self.before, self.now)
            )
            changed = [(each, False) for each in old if each not in new]
            changed += [(each, True) for each in new if each not in old and each.preference]
            self.listed = [(self.symbol(e.identifier).handle(e), added) for e, added in changed]
        return self.listed or []
