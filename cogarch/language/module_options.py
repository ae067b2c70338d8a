"""`--set`, `--get` and the like, which `rl`, `smem`, `epmem` and `wma` have in common."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import Field, fields
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from cogarch.errors import CogarchError, nearest

if TYPE_CHECKING:
    from cogarch.engine import Engine
    from cogarch.language.commands import Command, Effect

    Reader = Callable[[Command], Effect]

LACKING_OPTIONS = ("--history", "--precalculate", "--timers", "--trace", "--viz", "-P", "-t", "-v")


class Configurable(Protocol):
    """A module, which is told when its settings have changed."""

    settings: Any

    def configure(self) -> None: ...


class Options(NamedTuple):
    """Reads one module's command.

    `tuning` are Soar's settings for its insides, which change no result. `lacking` are those
    that we do not have, each with Soar's default, which is the one value allowed.
    """

    settings: type[Any]
    module: Callable[[Engine], Configurable]
    tuning: Mapping[str, str]
    lacking: Mapping[str, str]
    others: Mapping[str, Reader]  # by the option's long name
    short: Mapping[str, str]

    def read(self, command: Command) -> Effect:
        if not command.words or command.words == ["?"]:
            return self.summary
        readers = {"--set": self.read_set, "--get": self.read_get, **self.others}
        short = {"-s": "--set", "-g": "--get", **self.short}
        if command.words[0] in LACKING_OPTIONS and command.words[0] not in {**readers, **short}:
            raise command.error(f"cogarch does not have {command.name} {command.words[0]}", "", 0)
        word = command.choice(0, [*readers, *short])
        return readers[short.get(word, word)](command)

    def fields(self) -> dict[str, Field[Any]]:
        return {field.name.replace("_", "-"): field for field in fields(self.settings)}

    def summary(self, engine: Engine) -> str:
        return "\n".join(f"{name}: {self.shown(engine, name)}" for name in self.fields())

    def shown(self, engine: Engine, name: str) -> str:
        fixed = {**self.tuning, **self.lacking}
        if name in fixed:
            return fixed[name]
        return text_of(getattr(self.module(engine).settings, name.replace("-", "_")))

    def name(self, command: Command) -> str:
        name, known = command.words[1], [*self.fields(), *self.tuning, *self.lacking]
        if name not in known:
            cause = f"{command.name} has no setting {name[:40]!r}"
            raise command.error(cause, nearest(name[:40], known), 1)
        return name

    def read_get(self, command: Command) -> Effect:
        command.expect_count(2, "--get and the name of a setting")
        name = self.name(command)
        return lambda engine: self.shown(engine, name)

    def read_set(self, command: Command) -> Effect:
        command.expect_count(3, "--set, a name and a value")
        name = self.name(command)
        if name in self.lacking and command.words[2] != self.lacking[name]:
            raise command.error(f"cogarch does not have {command.name}'s setting {name}", "", 1)
        if name in self.lacking or name in self.tuning:
            return lambda engine: None
        field = self.fields()[name]
        return self.setter(field.name, value_for(field, command))

    def setter(self, name: str, value: object) -> Effect:
        def apply(engine: Engine) -> None:
            module = self.module(engine)
            old = getattr(module.settings, name)
            new = value
            if isinstance(old, list):  # as in Soar, naming a member again takes it out
                new = [each for each in old if each != value] if value in old else [*old, value]
            setattr(module.settings, name, new)
            try:
                module.configure()
            except CogarchError:
                setattr(module.settings, name, old)
                raise

        return apply


def value_for(field: Field[Any], command: Command) -> object:
    if field.type == "bool":
        return command.choice(2, ["on", "off"]) == "on"
    if "choices" in field.metadata:
        return command.choice(2, field.metadata["choices"])
    if field.type == "list[str]":
        return command.words[2]
    least, most = field.metadata.get("range", (1, 1e18))
    number = command.number(2, least, most)
    return number if field.type == "float" else command.whole_number(2, least)


def text_of(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(text_of, value))
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def statistics(gather: Callable[[Engine], Mapping[str, object]], names: list[str]) -> Reader:
    """Return the reader of `--stats`, which shows all of them or the one that is named."""

    def read(command: Command) -> Effect:
        if len(command.words) == 1:
            return lambda engine: "\n".join(
                f"{name}: {text_of(value)}" for name, value in gather(engine).items()
            )
        command.expect_count(2, "--stats and at most one name")
        name = command.choice(1, names)
        return lambda engine: text_of(gather(engine)[name])

    return read
