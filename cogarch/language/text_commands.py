"""The commands that show text or keep it: `echo`, `help`, `output log` and their like."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Final

from cogarch import files
from cogarch.errors import CogarchError
from cogarch.language.command_words import ALIASES, USAGE, WRITES
from cogarch.language.commands import Command, Confirmation, Effect

if TYPE_CHECKING:
    from cogarch.engine import Engine

SOAR_VERSION: Final = "9.6.5"


def _read_echo(command: Command) -> Effect:
    words = [word for word in command.words if word not in ("-n", "--nonewline")]
    return lambda _: " ".join(words) or " "


def _read_help(command: Command) -> Effect:
    name = " ".join(command.words)
    meant = ALIASES.get(name, name)
    lines = [
        usage
        for key, usage in USAGE.items()
        if key.startswith(meant) or name in usage.partition(":")[0].replace(",", " ").split()
    ]
    return lambda _: "\n".join(lines or USAGE.values())


def _read_version(command: Command) -> Effect:
    command.expect_count(0, "no arguments")
    return lambda _: f"{SOAR_VERSION}, as cogarch follows it"


def file_named(command: Command, index: int, folder: Path) -> Path:
    """The file that the user wants written."""
    if not command.trusted:
        raise command.error(f"{command.name} {WRITES}")
    if index >= len(command.words):
        raise command.error(f"{command.name} takes the name of a file")
    path = folder / command.words[index]
    files.check_writable(path)
    return path


def keep(path: Path, text: str, append: bool) -> None:
    if append:
        with path.open("a", encoding="utf-8") as file:
            file.write(text)
    else:
        with files.write_atomically(path) as new:
            new.write(text.encode())


def read_log(command: Command, folder: Path) -> Effect:
    if not command.trusted:
        raise command.error(f"{command.name} {WRITES}")
    if command.words[:1] in (["-a"], ["--add"]):
        return lambda engine: _add_to_log(engine, " ".join(command.words[1:]))
    given, others = command.options({"append": "A", "close": "c"})
    command.at_most(1, others, "one file")
    if not command.words:
        return lambda engine: engine.session.log_file or "No log is open."
    path = None if "close" in given else file_named(command, others[0] if others else 2, folder)

    def change(engine: Engine) -> str:
        if path is not None:
            keep(path, "", "append" in given)
        engine.session.log_file = "" if path is None else str(path.absolute())
        return Confirmation("The log is closed." if path is None else f"Logging to {path}.")

    return change


def _add_to_log(engine: Engine, line: str) -> None:
    if not engine.session.log_file:
        raise CogarchError("no log is open")
    engine.session.log(f"{line}\n")


READERS: Final[dict[str, Callable[[Command], Effect]]] = {
    "echo": _read_echo,
    "help": _read_help,
    "soar version": _read_version,
}
