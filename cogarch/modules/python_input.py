"""Python data as input: each reading changes only what differs from the one before.

A dict, a dataclass or a tuple is an object. A list or a set is several values of one attribute.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Collection, Mapping, Set
from enum import Enum
from typing import Any, Final

from cogarch.errors import CogarchError
from cogarch.modules.io import InputEntry, InputObject, InputOutput
from cogarch.modules.subjects import records_in, without_gaps
from memories.symbols import Identifier, Real, Symbol, as_symbol

LABELS: Final = ("id", "name")  # an object in a list is known by the first of these that it has


class Stamped:
    """A value that is removed and added anew whenever its `stamp` changes, even if it is equal.

    Soar's users call that blinking. The rules that matched the value retract, and fire again.
    """

    def __init__(self, value: object, stamp: object) -> None:
        self.value: Final = value
        self.stamp: Final = stamp

    def __repr__(self) -> str:
        return f"Stamped({self.value!r}, {self.stamp!r})"

    def __reduce__(self) -> tuple[type[Stamped], tuple[object, object]]:
        return Stamped, (self.value, self.stamp)


class Record:
    """The fields of a Python object. `source` is that object, if it is one that can change."""

    def __init__(self, fields: dict[Any, Any], source: object) -> None:
        self.fields: Final = fields
        self.source: Final = source


class InputReader:
    """Brings the picture in `io` into line with Python data."""

    def __init__(self, io: InputOutput) -> None:
        self.io: Final = io
        self.reading = 0
        # By id(): the Python objects of this reading and of the last, with what stands for each.
        self.known: dict[int, tuple[object, InputObject]] = {}
        self.former: dict[int, tuple[object, InputObject]] = {}
        self.pending: list[tuple[InputObject, dict[Any, Any]]] = []

    def read(self, data: object) -> None:
        """Make `data` the whole input."""
        record = convert(data, "the input")
        if not isinstance(record, Record):
            raise CogarchError(f"the input must be a dict, not {type(data).__name__}")
        self.reading += 1
        self.former, self.known, self.pending = self.known, {}, []
        self.claim(self.io.root, record)
        for thing, fields in self.pending:  # which grows as objects are met
            self.update(thing, fields)

    def update(self, thing: InputObject, fields: dict[Any, Any]) -> None:
        entries, count = thing.entries, 0
        for key, value in fields.items():
            attribute: Symbol = key if type(key) is str else attribute_for(key)
            old = entries.get(attribute)
            if old is not None and len(old) == 1 and (type(value) is int or type(value) is str):
                if differs(old[0].value, value):
                    self.io.change(old[0], value)
                count += 1
            elif self.replace(thing, attribute, old or [], value):
                count += 1
        if count != len(entries):
            present = {attribute_for(key) for key in fields}
            if len(present) < len(fields):
                raise CogarchError(f"two of the keys {list(fields)!r:.200} make the same attribute")
            for attribute in [each for each in entries if each not in present]:
                for entry in entries.pop(attribute):
                    self.io.withdraw(entry)

    def replace(
        self, thing: InputObject, attribute: Symbol, old: list[InputEntry], given: object
    ) -> bool:
        """Give the attribute these values. Say whether there are any."""
        if isinstance(given, Stamped) and thing.stamps.get(attribute) != [given.stamp]:
            thing.stamps[attribute] = [given.stamp]
            for entry in thing.entries.pop(attribute, []):
                self.io.withdraw(entry)
            old = []
        converted = convert(given, attribute)
        values: list[object] = converted if isinstance(converted, list) else [converted]
        if len(old) == 1 and len(values) == 1:
            value = self.resolve(values[0], old[0].value, attribute)
            if differs(old[0].value, value):
                self.io.change(old[0], value)
            return True
        if len(old) == len(values) and not any_differs(old, values):
            return bool(old)
        spare: dict[object, list[InputEntry]] = {}
        for entry in reversed(old):
            spare.setdefault(entry.value, []).append(entry)
        resolved = self.resolve_all(values, old, attribute)  # first, since it may refuse a value
        thing.entries[attribute] = []
        for value in resolved:
            alike = spare.get(value)
            if alike:
                thing.entries[attribute].append(alike.pop())
            else:
                self.io.add(thing, attribute, value)
        for entries in spare.values():
            for entry in entries:
                self.io.withdraw(entry)
        if not values:
            del thing.entries[attribute]
        return bool(values)

    def resolve_all(
        self, values: list[object], old: list[InputEntry], attribute: Symbol
    ) -> list[object]:
        """Pair a list's objects with the old ones: by identity, by likeness, and then in order."""
        found = [self.recognised(each) if isinstance(each, Record) else each for each in values]
        things = [each.value for each in reversed(old) if isinstance(each.value, InputObject)]
        by_likeness: dict[object, list[InputObject]] = {}
        for thing in things:
            if self.is_free(thing):
                by_likeness.setdefault(likeness(constants_of(thing)), []).append(thing)
        for index, value in enumerate(values):
            if isinstance(value, Record) and found[index] is None:
                alike = by_likeness.get(likeness(constants_in(value)))
                found[index] = self.resolve(value, alike.pop(), attribute) if alike else None
        things = [each for each in things if self.is_free(each) and not label(constants_of(each))]
        for index, value in enumerate(values):
            if isinstance(value, Record) and found[index] is None:
                nameless = things and not label(constants_in(value))
                found[index] = self.resolve(value, things.pop() if nameless else None, attribute)
        return found

    def resolve(self, value: object, old: object, attribute: Symbol) -> object:
        """Return a constant as it is, and for a record its object: `old`, if that will do."""
        if not isinstance(value, Record):
            return value
        found = self.recognised(value)
        if found is not None:
            return found
        if isinstance(old, InputObject) and self.is_free(old) and same_id(old, value):
            return self.claim(old, value)
        return self.claim(InputObject(str(attribute)), value)

    def recognised(self, record: Record) -> InputObject | None:
        """Return the object that stands for this very Python object, now or in the last reading."""
        key = id(record.source)
        if key in self.known:
            return self.known[key][1]
        if key in self.former:
            thing = self.former[key][1]
            if thing.visit != self.reading:
                thing.lasting = True
                return self.claim(thing, record)
        return None

    def is_free(self, thing: InputObject) -> bool:
        return thing.visit != self.reading and not thing.lasting

    def claim(self, thing: InputObject, record: Record) -> InputObject:
        thing.visit = self.reading
        if record.source is not None:
            self.known[id(record.source)] = record.source, thing
        self.pending.append((thing, record.fields))
        return thing


def differs(old: object, new: object) -> bool:
    if old is new:
        return False
    if isinstance(old, Real) and isinstance(new, Real):
        return old.value != new.value and (old.value == old.value or new.value == new.value)
    return old != new


def any_differs(old: list[InputEntry], values: list[object]) -> bool:
    for index, entry in enumerate(old):  # noqa: SIM110 (compiled, a loop is quicker)
        if differs(entry.value, values[index]):
            return True
    return False


def convert(value: Any, attribute: object, inside: bool = False) -> object:
    """Return a symbol, a record, or a list of those. A list `inside` another is a record."""
    if type(value) is str or type(value) is int:
        return value
    if type(value) is float:
        return Real(value)
    if isinstance(value, dict):
        return Record(value, value)
    if isinstance(value, Stamped):
        if inside:
            raise CogarchError(f"one value of {attribute} cannot blink alone: stamp the whole list")
        return convert(value.value, attribute, inside)
    if value is None:
        return []
    if isinstance(value, list) and not inside:
        return [convert(each, attribute, True) for each in value if each is not None]
    if isinstance(value, Enum):
        return str(value.name) if not isinstance(value, str) else str(value.value)
    if isinstance(value, (list, tuple)):
        names = getattr(value, "_fields", None) or range(len(value))
        named = hasattr(value, "_fields")  # or it is a grid, which keeps its order at every level
        items = [tuple(each) if isinstance(each, list) and not named else each for each in value]
        return Record(dict(zip(names, items, strict=True)), None)
    return convert_other(value, attribute, inside)


def convert_other(value: Any, attribute: object, inside: bool) -> object:
    """The rarer kinds of value, which are known by what they can do."""
    if hasattr(value, "iloc"):  # pandas': a data frame is a list of its rows, and a series is one
        given = records_in(value) if hasattr(value, "columns") else without_gaps(value).to_dict()
        return convert(given, attribute, inside)
    if hasattr(value, "tolist"):  # numpy's
        return convert(value.tolist(), attribute, True)
    if isinstance(value, Mapping):
        return Record(dict(value), value)
    if dataclasses.is_dataclass(value):
        return Record(
            {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}, value
        )
    if isinstance(value, Collection) and not isinstance(value, (str, bytes)):
        listed = sorted(value, key=repr) if isinstance(value, Set) else list(value)
        return convert(listed, attribute, inside)
    try:
        if not isinstance(value, Identifier):
            return as_symbol(value)
    except TypeError:
        pass
    kinds = "a string, a number, a dict, a list, a tuple or a dataclass"
    raise CogarchError(f"{attribute} cannot be {value!r:.80}: give {kinds}")


def attribute_for(key: object) -> Symbol:
    symbol = convert(key, "a key")
    if isinstance(symbol, (str, int, Real)):
        return symbol
    raise CogarchError(f"a key cannot be {key!r:.80}: give a string or a number")


def constants_of(thing: InputObject) -> dict[Symbol, object]:
    single = {key: entries[0].value for key, entries in thing.entries.items() if len(entries) == 1}
    return {key: value for key, value in single.items() if not isinstance(value, InputObject)}


def constants_in(record: Record) -> dict[Symbol, object]:
    found: dict[Symbol, object] = {}
    for key, given in record.fields.items():
        value = convert(given, key)
        value = value[0] if isinstance(value, list) and len(value) == 1 else value
        if not isinstance(value, (list, Record)):
            found[attribute_for(key)] = value
    return found


def label(constants: dict[Symbol, object]) -> tuple[str, object] | None:
    for key in LABELS:
        if key in constants:
            return key, constants[key]
    return None


def likeness(constants: dict[Symbol, object]) -> object:
    return label(constants) or frozenset(constants.items())


def same_id(thing: InputObject, record: Record) -> bool:
    """An object whose `id` changes is another object."""
    if "id" not in thing.entries:
        return True
    return not differs(thing.entries["id"][0].value, convert(record.fields.get("id"), "id"))
