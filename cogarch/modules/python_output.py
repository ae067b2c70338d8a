"""What an agent puts on its output link, as plain Python values."""

from __future__ import annotations

from typing import Any, Final

from cogarch.errors import nearest
from cogarch.modules.io import InputObject, InputOutput, reachable
from memories.symbols import Identifier, Real, Symbol
from memories.working import Element


class OutputCommand:
    """A new element of the output link, such as `^move.direction north`.

    `name` is its attribute. `value` is a constant, or else a dict in which an attribute with
    several values has a list. `command["direction"]` looks into that dict.
    """

    def __init__(self, io: InputOutput, element: Element) -> None:
        self.name: Final[Any] = constant(element.attribute)
        self.value: Final[Any] = plain(element.value)
        self.status: str | None = None
        self._io: Final = io
        self._symbol: Final = element.value

    def __getitem__(self, attribute: object) -> Any:
        fields = self.value if isinstance(self.value, dict) else {}
        if attribute not in fields:
            hint = nearest(str(attribute), [str(each) for each in fields])
            raise KeyError(f"{self.name} has no ^{attribute}; {hint}")
        return fields[attribute]

    def __contains__(self, attribute: object) -> bool:
        return isinstance(self.value, dict) and attribute in self.value

    def get(self, attribute: object, default: object = None) -> Any:
        return self[attribute] if attribute in self else default  # noqa: SIM401

    def complete(self) -> None:
        """Add `^status complete` at the next input phase. A constant has no place for it."""
        self._mark("complete")

    def error(self) -> None:
        """Add `^status error` at the next input phase."""
        self._mark("error")

    def _mark(self, status: str) -> None:
        if self.status is None:
            self.status = status
            if isinstance(self._symbol, Identifier):
                self._io.add(InputObject("", self._symbol), "status", status)

    def __repr__(self) -> str:
        return f"OutputCommand({self.name!r}, {self.value!r})"


def new_commands(io: InputOutput) -> list[OutputCommand]:
    """Take the commands that have come since the last call, oldest first."""
    commands = [OutputCommand(io, element) for element in io.commands if element.present]
    io.commands = []
    return commands


def run_until_output(io: InputOutput, most: int) -> list[OutputCommand]:
    """Run whole cycles, at most so many, until the output link has had something new."""
    engine, commands = io.engine, new_commands(io)
    for _ in range(0 if commands else most):
        last = io.last_command
        io.cycle()
        if io.last_command != last or engine.control.stop is not None:
            break
    if engine.control.stop == "goal-depth":
        engine.control.announce(
            "on_warning", "the run stops: there are more states than max-goal-depth"
        )
    return commands or new_commands(io)


def constant(symbol: Symbol) -> object:
    """Return a symbol as Python has it, and an identifier by its name."""
    if isinstance(symbol, Real):
        return symbol.value
    return str(symbol) if isinstance(symbol, Identifier) else symbol


def plain(symbol: Symbol) -> object:
    """Return a constant, or a dict for an object. Shared objects stay shared. A state is a name."""
    if not isinstance(symbol, Identifier) or symbol.operator_slot is not None:
        return constant(symbol)
    objects = reachable(symbol)
    dicts: dict[Symbol, dict[object, Any]] = {identifier: {} for identifier in objects}
    for identifier, elements in objects.items():
        fields = dicts[identifier]
        for element in elements:
            key = constant(element.attribute)
            value = dicts[element.value] if element.value in dicts else constant(element.value)
            if key not in fields:
                fields[key] = value
            elif isinstance(fields[key], list):
                fields[key].append(value)
            else:
                fields[key] = [fields[key], value]
    return dicts[symbol]
