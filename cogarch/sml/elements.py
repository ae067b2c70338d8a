"""SML's handles on the elements of the input and output links."""

# ruff: noqa: N802

from __future__ import annotations

import operator
from numbers import Real as Number
from typing import TYPE_CHECKING, TypeVar

from cogarch.modules.io import InputEntry, InputObject
from cogarch.sml.base import lacking
from memories.symbols import Real

if TYPE_CHECKING:
    from cogarch.sml.hosted import HostedAgent
    from memories.working import Element

Made = TypeVar("Made", bound="WMElement")


class IdentifierSymbol:
    """An object, which all the elements that lead to it share. `own` are the client's on it."""

    def __init__(self, agent: HostedAgent, thing: InputObject) -> None:
        self.agent, self.thing = agent, thing
        self.own: list[WMElement] = []

    def GetIdentifierSymbol(self) -> str:
        return str(self.agent.io.name(self.thing))

    def children(self) -> list[WMElement]:
        return self.own

    def find(self, attribute: str) -> WMElement | None:
        """Return the first child with just this attribute, if there is a quick way to it."""
        return None

    def is_new(self, element: Element | None) -> bool:
        return True

    def is_modified(self) -> bool:
        return False


@lacking("WMElement", "DebugString")
class WMElement:
    """An element. It has an `entry` if the client made it, and else an `element`."""

    kind = ""

    def __init__(
        self, agent: HostedAgent, parent: IdentifierSymbol | None, attribute: str, value: object
    ) -> None:
        self.agent, self.parent, self.attribute, self.value = agent, parent, attribute, value
        self.entry: InputEntry | None = None
        self.element: Element | None = None
        self.timetag = 0

    def GetAttribute(self) -> str:
        return self.attribute

    def GetValueType(self) -> str:
        return self.kind

    def GetValueAsString(self) -> str:
        return str(self.value)

    def GetTimeTag(self) -> int:
        return self.timetag

    def GetParent(self) -> IdentifierSymbol | None:
        return self.parent

    GetIdentifier = GetParent

    def GetIdentifierName(self) -> str:
        return "" if self.parent is None else self.parent.GetIdentifierSymbol()

    def GetAgent(self) -> HostedAgent:
        return self.agent

    def IsJustAdded(self) -> bool:
        return self.parent is not None and self.parent.is_new(self.element)

    def IsIdentifier(self) -> bool:
        return isinstance(self, ClientIdentifier)

    def ConvertToIdentifier(self) -> ClientIdentifier | None:
        return self if isinstance(self, ClientIdentifier) else None

    def ConvertToIntElement(self) -> IntElement | None:
        return self if isinstance(self, IntElement) else None

    def ConvertToFloatElement(self) -> FloatElement | None:
        return self if isinstance(self, FloatElement) else None

    def ConvertToStringElement(self) -> StringElement | None:
        return self if isinstance(self, StringElement) else None

    def DestroyWME(self) -> bool:
        if self.entry is None or self.parent is None or not self.entry.wanted:
            return False
        self.agent.io.remove(self.entry)
        self.parent.own.remove(self)
        return True

    def __repr__(self) -> str:
        return f"({self.GetIdentifierName()} ^{self.attribute} {self.GetValueAsString()})"


class ConstantElement(WMElement):
    """An element whose value is a number or a string."""

    def GetValue(self) -> object:
        return self.value

    def set(self, value: object, symbol: object) -> None:
        if self.entry is None:
            raise ValueError(f"{self} is the agent's output, and cannot be updated")
        self.value = value
        self.agent.io.change(self.entry, symbol)


class IntElement(ConstantElement):
    """An integer."""

    kind = "int"

    def Update(self, value: int) -> None:
        if type(value) is not int:
            value = int(operator.index(value))
        if value != self.value or self.agent.blinks:
            self.set(value, value)


class FloatElement(ConstantElement):
    """A float."""

    kind = "double"

    def Update(self, value: float) -> None:
        if type(value) is not float:
            value = _as_float(value)
        if value != self.value or self.agent.blinks:
            self.set(value, Real(value))

    def GetValueAsString(self) -> str:
        return f"{self.value:.16g}"


class StringElement(ConstantElement):
    """A string."""

    kind = "string"

    def Update(self, value: str) -> None:
        if type(value) is not str:
            value = _as_string(value)
        if value != self.value or self.agent.blinks:
            self.set(value, value)


@lacking("Identifier", "GetChildrenBegin GetChildrenEnd")
class ClientIdentifier(WMElement):
    """An element whose value is an object. SML calls it `Identifier`."""

    kind = "id"
    value: IdentifierSymbol

    def GetValueAsString(self) -> str:
        return self.value.GetIdentifierSymbol()

    GetIdentifierSymbol = GetValueAsString

    def GetCommandName(self) -> str:
        return self.attribute

    def GetNumberChildren(self) -> int:
        return len(self.value.children())

    def GetChild(self, index: int) -> WMElement | None:
        children = self.value.children()
        return children[index] if 0 <= index < len(children) else None

    def AreChildrenModified(self) -> bool:
        return self.value.is_modified()

    def FindByAttribute(self, attribute: str, index: int = 0) -> WMElement | None:
        for child in self.value.children():
            if child.attribute == attribute or child.attribute.lower() == attribute.lower():
                if index == 0:
                    return child
                index -= 1
        return None

    def FindFromTimeTag(self, timetag: int) -> WMElement | None:
        found: list[WMElement] = [self]
        seen = set()
        for element in found:
            if element.timetag == timetag:
                return element
            if isinstance(element, ClientIdentifier) and element.value not in seen:
                seen.add(element.value)
                found += element.value.children()
        return None

    def GetParameterValue(self, attribute: str) -> str | None:
        child = self.value.find(attribute) or self.FindByAttribute(attribute)
        return None if child is None else child.GetValueAsString()

    def AddStatusComplete(self) -> None:
        self.CreateStringWME("status", "complete")

    def AddStatusError(self) -> None:
        self.CreateStringWME("status", "error")

    def AddErrorCode(self, code: int) -> None:
        self.CreateIntWME("error-code", code)

    def CreateIntWME(self, attribute: str, value: int) -> IntElement:
        value = int(operator.index(value))
        return self.create(IntElement, attribute, value, value)

    def CreateFloatWME(self, attribute: str, value: float) -> FloatElement:
        value = _as_float(value)
        return self.create(FloatElement, attribute, value, Real(value))

    def CreateStringWME(self, attribute: str, value: str) -> StringElement:
        value = _as_string(value)
        return self.create(StringElement, attribute, value, value)

    def CreateIdWME(self, attribute: str) -> ClientIdentifier:
        symbol = IdentifierSymbol(self.agent, InputObject(_as_string(attribute)))
        return self.create(ClientIdentifier, attribute, symbol, symbol.thing)

    def CreateSharedIdWME(
        self, attribute: str, shared: ClientIdentifier
    ) -> ClientIdentifier | None:
        if shared.agent is not self.agent:
            raise ValueError("two agents cannot share an identifier")
        twins = (each for each in self.value.own if each.value is shared.value)
        if any(each.attribute == attribute for each in twins):
            return None
        return self.create(ClientIdentifier, attribute, shared.value, shared.value.thing)

    def create(self, kind: type[Made], attribute: str, value: object, symbol: object) -> Made:
        agent, attribute = self.agent, _as_string(attribute)
        element = kind(agent, self.value, attribute, value)
        element.entry = agent.io.add(self.value.thing, attribute, symbol)
        element.timetag = agent.last_timetag = agent.last_timetag - 1
        self.value.own.append(element)
        return element


def _as_float(value: object) -> float:
    if not isinstance(value, Number):
        raise TypeError(f"expected a number, not {value!r:.80}")
    return float(value)


def _as_string(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"expected a string, not {value!r:.80}")
    return str(value)
