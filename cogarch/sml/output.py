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
    from cogarch.sml.agent import ClientAgent


class OutputPicture:
    """`changes` are those of the last output phase, each with whether it is an addition."""

    def __init__(self, agent: ClientAgent) -> None:
        self.agent = agent
        self.link: ClientIdentifier | None = None  # as in SML, until there has been output
        self.objects: dict[Identifier, list[Element]] = {}
        self.symbols: dict[Identifier, IdentifierSymbol] = {}
        self.handles: dict[Element, WMElement] = {}
        self.changes: list[tuple[WMElement, bool]] = []

    def restart(self) -> None:
        """After init-soar the link is empty, and handles on it still hold."""
        self.objects, self.symbols, self.handles, self.changes = {}, {}, {}, []
        link = self.agent.engine.output_link
        if self.link is None:
            self.link = ClientIdentifier(self.agent, None, "output-link", None)
        self.link.value = self.symbol(link)

    def clear_changes(self) -> None:
        for element, _ in self.changes:
            element.just_added = False
            if element.parent is not None:
                element.parent.modified = False
        self.changes = []

    def refresh(self) -> bool:
        """Take in what the agent has changed. Say whether there was anything."""
        root = self.agent.engine.output_link
        now = reachable(root)
        if now == self.objects or (not self.objects and not now[root]):
            return False
        if self.link is None:
            self.restart()
        before, self.objects, known = self.objects, now, len(self.changes)
        for identifier, elements in before.items():
            if elements != now.get(identifier):
                for element in elements:
                    if identifier not in now or not element.present:
                        self.remove(element)
        for identifier, elements in now.items():
            if elements != before.get(identifier):
                symbol = self.symbol(identifier)
                own = [each.entry.element for each in symbol.children if each.entry is not None]
                for element in elements:
                    if element not in self.handles and element not in own:
                        self.add(symbol, element)
        for identifier in before.keys() - now.keys():
            self.symbols.pop(identifier, None)
        return len(self.changes) > known

    def symbol(self, identifier: Identifier) -> IdentifierSymbol:
        found = self.symbols.get(identifier)
        if found is None:
            found = IdentifierSymbol(self.agent, InputObject("", identifier), True)
            if identifier.operator_slot is None:
                self.symbols[identifier] = found
        return found

    def add(self, parent: IdentifierSymbol, element: Element) -> None:
        agent, attribute, value = self.agent, text_of(element.attribute), element.value
        handle: WMElement
        if isinstance(value, Identifier):
            handle = ClientIdentifier(agent, parent, attribute, self.symbol(value))
        elif isinstance(value, Real):
            handle = FloatElement(agent, parent, attribute, self.as_sent(element, value.value))
        else:
            kind = IntElement if isinstance(value, int) else StringElement
            handle = kind(agent, parent, attribute, value)
        handle.timetag, parent.modified = element.timetag, True
        parent.children.append(handle)
        self.handles[element] = handle
        self.changes.append((handle, True))

    def as_sent(self, element: Element, number: float) -> float:
        """Soar sends a float to its client as text, with six places."""
        sent = round(number, 6)
        if abs(sent - number) > abs(number) / 1000:
            text = f"^{text_of(element.attribute)} loses digits: output has six places, as in Soar"
            self.agent.warn(text)
        return sent

    def remove(self, element: Element) -> None:
        handle = self.handles.pop(element, None)
        if handle is not None and handle.parent is not None:
            handle.parent.children.remove(handle)
            handle.parent.modified = True
            self.changes.append((handle, False))
