"""What SML's objects have in common: their handlers, their last error, and what they lack."""

# ruff: noqa: N802

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Any, NoReturn, TypeVar

from cogarch.errors import CogarchError

Handler = Callable[..., Any]
Kind = TypeVar("Kind")


class Unsupported(CogarchError, AttributeError):
    """A part of SML that cogarch does not have."""


def lacking(title: str, names: str) -> Callable[[type[Kind]], type[Kind]]:
    """Have each of these methods of SML's class raise. A `__getattr__` would slow all the rest."""

    def refuse(name: str, *_: object) -> NoReturn:
        raise Unsupported(f"cogarch.sml lacks {title}.{name}")

    def mark(kind: type[Kind]) -> type[Kind]:
        for name in names.split():
            setattr(kind, name, partial(refuse, name))
        return kind

    return mark


class Handlers:
    """Callbacks with their data, by an event's number or by an output command's name."""

    def __init__(self, numbers: Iterator[int]) -> None:
        self.numbers = numbers
        self.by_event: dict[object, list[tuple[int, Handler, object]]] = {}

    def add(self, event: object, handler: Handler, data: object, to_back: bool) -> int:
        if not callable(handler):
            raise TypeError(f"a handler must be callable, not {handler!r:.80}")
        new, old = (next(self.numbers), handler, data), self.by_event.get(event, [])
        self.by_event[event] = [*old, new] if to_back else [new, *old]
        return new[0]

    def remove(self, number: int) -> bool:
        for event, handlers in self.by_event.items():
            others = [each for each in handlers if each[0] != number]
            if len(others) < len(handlers):
                self.by_event[event] = others
                if not others:
                    del self.by_event[event]
                return True
        return False

    def fire(self, event: int, *subject: object) -> None:
        for _, handler, data in self.by_event.get(event, ()):
            handler(event, data, *subject)


class EventSource:
    """A kernel or an agent."""

    def __init__(self, numbers: Iterator[int]) -> None:
        self.handlers = Handlers(numbers)
        self.error = ""
        self.succeeded = True

    def register(
        self, known: Collection[int], event: int, handler: Handler, data: object, to_back: bool
    ) -> int:
        if event not in known:
            raise Unsupported(f"cogarch.sml has no event {event} of this kind")
        return self.handlers.add(event, handler, data, to_back)

    def GetLastCommandLineResult(self) -> bool:
        return self.succeeded

    def HadError(self) -> bool:
        return bool(self.error)

    def GetLastErrorDescription(self) -> str:
        return self.error or "No Error"
