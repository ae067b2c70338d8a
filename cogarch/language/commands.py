"""Soar's commands other than rules and files: those that set, display, or are refused."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Final, NamedTuple, TypeAlias

from cogarch.errors import SourceError, nearest
from cogarch.language.command_words import (
    ALIASES,
    BOTTOM_ONLY,
    CHUNKING,
    COUNTS,
    DECAY,
    DISPLAYS,
    MODULES,
    NUMERIC_MODES,
    OFF,
    ON,
    POLICIES,
    REFUSED,
    SINGLETON_TYPES,
    SWITCHES,
)
from cogarch.language.source import Excerpt

if TYPE_CHECKING:
    from cogarch.engine import Engine

# What a command does once its words are found right. It returns the text to show, if any.
Effect: TypeAlias = Callable[["Engine"], str | None]


class Setting(NamedTuple):
    """A new value for a field of the engine's settings."""

    name: str
    value: object


class Singleton(NamedTuple):
    """A pattern of elements that have one value, for chunking."""

    pattern: tuple[str, str, str]
    removed: bool


class MultiAttribute(NamedTuple):
    """About how many values an attribute has."""

    attribute: str
    values: int


class Seed(NamedTuple):
    """The seed of the agent's random choices."""

    seed: int


class Activation(NamedTuple):
    """A new value for a field of `cogarch.modules.forgetting.Decay`."""

    name: str
    value: float


Change: TypeAlias = Activation | Setting | Singleton | MultiAttribute | Seed


class Command:
    """A command's full name, such as `soar max-goal-depth`, and the words that follow it."""

    def __init__(self, name: str, head: Excerpt, arguments: list[Excerpt]) -> None:
        self.name: Final = name
        self.head: Final = head
        self.arguments: Final = arguments
        self.words: Final = [argument.text for argument in arguments]

    def error(self, cause: str, hint: str = "", index: int = -1) -> SourceError:
        """An error at the argument with this index, or else at the command's first word."""
        word = self.arguments[index] if 0 <= index < len(self.arguments) else self.head
        return word.error(cause, hint)

    def expect_count(self, count: int, usage: str) -> None:
        if len(self.words) != count:
            raise self.error(f"{self.name} takes {usage}", "", count)

    def choice(self, index: int, choices: list[str]) -> str:
        word = self.words[index]
        if word not in choices:
            cause = f"{self.name} does not take {word[:40]!r}"
            raise self.error(cause, nearest(word[:40], choices), index)
        return word

    def whole_number(self, index: int, least: int = 1) -> int:
        word = self.words[index]
        if not (word.isascii() and word.isdigit() and len(word) < 19 and int(word) >= least):
            raise self.error(f"expected a whole number of at least {least}", "", index)
        return int(word)

    def number(self, index: int, least: float, most: float) -> float:
        try:
            number = float(self.words[index])
        except ValueError:
            number = math.nan
        if not least <= number <= most:
            raise self.error(f"expected a number from {least:g} to {most:g}", "", index)
        return number


def only_displays(words: list[str]) -> bool:
    """Whether the command with these words changes nothing."""
    if words:
        words = ALIASES.get(words[0], words[0]).split() + words[1:]
    return " ".join(words[:1]) in DISPLAYS or " ".join(words[:2]) in DISPLAYS


def settings_of(command: Command) -> list[Change]:
    """What the command sets. Without arguments, one of these only shows the present value."""
    name = command.name
    if name in REFUSED:
        raise command.error(f"{name} {REFUSED[name]}")
    if name in DISPLAYS or not command.words:
        return []
    if name in MODULES:
        _check_module_is_off(command)
        return []
    if name in COUNTS:
        command.expect_count(1, "one number")
        return [Setting(COUNTS[name], command.whole_number(0))]
    if name in SWITCHES:
        command.expect_count(1, "on or off")
        return [Setting(SWITCHES[name], command.choice(0, [*ON, *OFF]) in ON)]
    return [READERS[name](command)]


def _check_module_is_off(command: Command) -> None:
    """A module that stays off may be tuned, since that changes nothing."""
    option, *rest = command.words
    switched_on = rest[:1] == ["learning"] and rest[1:] != ["off"]
    tuned = option in ("-s", "--set") and not switched_on
    idle = (*OFF, "-g", "--get", "-S", "--stats", "-i", "--init", "-c", "--clear", "--timers")
    if not tuned and option not in idle:
        cause = f"this program uses {MODULES[command.name]}, which cogarch does not have"
        raise command.error(cause)


def _read_chunking(command: Command) -> Setting:
    """`chunk always`, or the older `learn --on`."""
    subcommands = [name.split()[1] for name in KNOWN if name.startswith("chunk ")]
    word = command.choice(0, [*CHUNKING, *BOTTOM_ONLY, *subcommands])
    command.expect_count(1, "one setting at a time")
    if word in BOTTOM_ONLY:
        return Setting("bottom_only", BOTTOM_ONLY[word])
    return Setting("chunking", CHUNKING[command.choice(0, list(CHUNKING))])


def _read_singleton(command: Command) -> Singleton:
    first = 1 if command.words[0] in ("-r", "--remove") else 0
    command.expect_count(first + 3, "a type, an attribute and a type")
    identifier, value = (command.choice(first + n, list(SINGLETON_TYPES)) for n in (0, 2))
    return Singleton((identifier, command.words[first + 1], value), removed=first == 1)


def _read_selection(command: Command) -> Setting:
    option = command.choice(0, [*POLICIES, "-e", "--epsilon", "-t", "--temperature"])
    if option in POLICIES:
        command.expect_count(1, "one policy")
        return Setting("policy", POLICIES[option])
    command.expect_count(2, f"a number after {option}")
    if option in ("-e", "--epsilon"):
        return Setting("epsilon", command.number(1, 0.0, 1.0))
    return Setting("temperature", command.number(1, 1e-100, 1e100))


def _read_numeric_mode(command: Command) -> Setting:
    command.expect_count(1, "--sum or --avg")
    return Setting("numeric_mode", NUMERIC_MODES[command.choice(0, list(NUMERIC_MODES))])


def _read_seed(command: Command) -> Seed:
    command.expect_count(1, "one number")
    return Seed(command.whole_number(0, least=0))


def _read_multi_attribute(command: Command) -> MultiAttribute:
    if len(command.words) == 1:
        return MultiAttribute(command.words[0], 10)
    command.expect_count(2, "an attribute and a number")
    return MultiAttribute(command.words[0], command.whole_number(1))


def _read_activation(command: Command) -> Activation:
    command.choice(0, ["-s", "--set"])
    command.expect_count(3, "--set, a name and a value")
    name = command.choice(1, list(DECAY))
    if name == "decay-rate":
        return Activation(DECAY[name], command.number(2, 0.01, 0.99))
    if name == "decay-thresh":
        return Activation(DECAY[name], command.number(2, 0.01, 100.0))
    return Activation(DECAY[name], command.choice(2, ["on", "off", "naive", "bsearch"]) != "off")


READERS: Final[dict[str, Callable[[Command], Change]]] = {
    "chunk": _read_chunking,
    "learn": _read_chunking,
    "chunk singleton": _read_singleton,
    "decide indifferent-selection": _read_selection,
    "decide numeric-indifferent-mode": _read_numeric_mode,
    "decide set-random-seed": _read_seed,
    "decide srand": _read_seed,
    "production optimize-attribute": _read_multi_attribute,
    "wm activation": _read_activation,
}
KNOWN: Final = sorted([*DISPLAYS, *REFUSED, *MODULES, *COUNTS, *SWITCHES, *READERS])
