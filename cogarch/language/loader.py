"""The one interpreter: for a file, a prompt, a host program and a rule's `(cmd ...)`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from cogarch.engine.collecting import RareCollections
from cogarch.engine.functions import NoValue
from cogarch.errors import CogarchError, SourceError
from cogarch.language.collector import collector_paused
from cogarch.language.commands import Confirmation, Order
from cogarch.language.program import Excision, Program, Reader, Step
from cogarch.language.rule_groups import members
from cogarch.language.source import TYPED, Source, warn
from memories.productions import Production

if TYPE_CHECKING:
    from cogarch.engine import Engine


def load(engine: Engine, program: Program) -> None:
    """Apply the program's steps in order. If one would fail, raise before anything changes."""

    def show(text: str) -> None:
        if not isinstance(text, Confirmation):
            engine.session.say(text)

    with RareCollections(engine.control.patience):  # between a program's runs too
        _apply(engine, program.steps, show, strict=False)


def execute(engine: Engine, line: str, trusted: bool = True) -> str:
    """Carry out commands as at Soar's prompt, and return what they show; or raise CogarchError.

    >>> from cogarch.engine import Engine
    >>> engine = Engine()
    >>> execute(engine, "sp {see (state <s> ^io <io>) --> (<io> ^seen yes)}")
    '*'
    >>> _ = execute(engine, "run 1")
    >>> execute(engine, "print i1")
    '(I1 ^input-link I2 ^output-link I3 ^seen yes)'
    """
    session = engine.session
    shown: list[str] = []
    reader = Reader(engine.functions, session, trusted)
    with _file_trouble():
        reader.read(Source(TYPED, line))
    if trusted and session.echo_commands:
        session.say(line)
    added, removed = _apply(engine, reader.steps, shown.append, strict=True)
    if trusted:
        session.folders = [str(folder) for folder in reader.folders]
    excised = f"{removed} production{'s' * (removed != 1)} excised."
    if reader.files_read:
        total = f"Total: {added} production{'s' * (added != 1)} sourced."
        shown += ["*" * added, f"{total} {excised}" if removed else total]
    elif added:
        shown.append("#" * removed + "*" * added)
    elif any(isinstance(step, Excision) for step in reader.steps):
        shown.append(excised)
    text = "\n".join(filter(None, shown))
    if text and trusted and session.log_file:
        session.log(f"{text}\n")
    return text


def _obey_rule(engine: Engine, line: str) -> str:
    try:
        text = execute(engine, line, trusted=False)
    except CogarchError as error:
        raise NoValue(error.cause if isinstance(error, SourceError) else str(error)) from None
    return with_line_end(line, text)


def with_line_end(line: str, text: str) -> str:
    """Return what `line` showed as a program gets it from Soar: a bare value has no line end."""
    is_value = " " not in text and "\n" not in text and line.split()[:1] != ["echo"]
    return text if is_value else f"{text}\n"


def _apply(
    engine: Engine, steps: list[Step], show: Callable[[str], object], strict: bool
) -> tuple[int, int]:
    """Return how many rules came, and how many went."""
    _check(engine, steps, strict)
    engine.session.obey = _obey_rule
    added = removed = start = 0
    for end, order in enumerate([*steps, None]):
        if order is None or isinstance(order, Order):
            more, fewer = _change_rules(engine, steps[start:end]) if start < end else (0, 0)
            added, removed, start = added + more, removed + fewer, end + 1
            if order is not None and (text := _carry_out(engine, order)):
                show(text)
    return added, removed


@collector_paused()
def _change_rules(engine: Engine, steps: list[Step]) -> tuple[int, int]:
    added, before = 0, len(engine.recognition)
    for step in steps:
        if isinstance(step, Excision):
            for name in _excised(engine, step, engine.recognition):
                if name in engine.recognition:  # or it was dropped as a duplicate
                    engine.excise(name)
        elif isinstance(step, Production) and engine.add(step):
            added += 1
        elif isinstance(step, Production):
            cause = f"{step.name} is the same as an earlier rule, and is dropped as in Soar"
            warn(SourceError(cause, *(step.place or ("<text>", 0, 0))))
    return added, before + added - len(engine.recognition)


@contextmanager
def _file_trouble() -> Iterator[None]:
    """A file that cannot be read or written makes a command fail like any other mistake."""
    try:
        yield
    except OSError as error:
        if error.filename is None:
            raise
        raise CogarchError(f"{error.filename}: {error.strerror}") from error


def _carry_out(engine: Engine, order: Order) -> str | None:
    try:
        if order.command.name == "run":  # an error of the user's own handlers stays as it is
            return order.effect(engine)
        with _file_trouble():
            return order.effect(engine)
    except CogarchError as error:
        in_a_file = order.command.head.source.file != TYPED
        if isinstance(error, SourceError) or not in_a_file or order.command.name == "run":
            raise
        if not order.shows:
            raise order.command.error(str(error)) from None
        warn(order.command.error(str(error)))
        return None


def _check(engine: Engine, steps: list[Step], strict: bool) -> None:
    """Find what only the engine can tell to be wrong."""
    if not strict and engine.session.host is None:
        for step in steps:
            if isinstance(step, Order) and step.command.name == "run":
                raise step.command.error("run cannot stand in this file: its caller runs the agent")
    if not any(isinstance(step, Excision) for step in steps):
        return
    rules = {rule.name: rule for rule in engine.recognition}
    for step in steps:
        if isinstance(step, Production):
            rules[step.name] = step
        elif isinstance(step, Excision):
            if not step.group and step.name not in rules:
                raise step.if_absent
            for name in _excised(engine, step, rules.values()):
                del rules[name]


def _excised(engine: Engine, excision: Excision, rules: Iterable[Production]) -> list[str]:
    return members(engine, [excision.name], rules) if excision.group else [excision.name]
