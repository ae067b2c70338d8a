"""A command as it was typed, and what comes of reading it.

A command is carried out in two steps. Its reader checks the words and changes nothing, so that a
file can be refused whole. The reader returns an effect, which is later applied to an engine.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Final, TypeAlias

from cogarch.errors import SourceError, nearest
from cogarch.language.source import Excerpt, warn

if TYPE_CHECKING:
    from cogarch.engine import Engine

# What a command does once its words are found right. It returns the text to show, if any.
Effect: TypeAlias = Callable[["Engine"], str | None]

# Typesetting turns hyphens into dashes, in Soar's own tutorial too.
OPTION: Final = re.compile(r"([-\N{EN DASH}\N{EM DASH}]+)([A-Za-z][-\w]*)")


class Confirmation(str):
    """Text that only confirms a change. A prompt shows it, and a file that is loading does not."""


def letters(listing: str) -> dict[str, str]:
    """Return the options of a command, from a list such as `depth d, exact e`."""
    return dict(pair.split() for pair in listing.split(", "))


class Command:
    """A command's full name, such as `soar max-goal-depth`, and the words that follow it.

    It is `trusted` if the user gave it, and not a file or a rule. Only then may it write a file.
    """

    def __init__(
        self, name: str, head: Excerpt, arguments: list[Excerpt], trusted: bool = False
    ) -> None:
        self.trusted: Final = trusted
        self.name: Final = name
        self.head: Final = head
        self.arguments: Final = arguments
        self.words: Final = [argument.text for argument in arguments]

    def error(self, cause: str, hint: str = "", index: int = -1) -> SourceError:
        """An error at the argument with this index, or else at the command's first word."""
        word = self.arguments[index] if 0 <= index < len(self.arguments) else self.head
        return word.error(cause, hint)

    def caution(self, cause: str, hint: str = "", index: int = -1) -> None:
        warn(self.error(cause, hint, index))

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

    def option_names(self, index: int, known: Mapping[str, str]) -> list[str]:
        """The options in a word: `--depth`, `--dep`, or letters such as `-du`; else none.

        `known` gives each option's letter, or the empty string, by its long name.
        """
        found = OPTION.fullmatch(self.words[index])
        if not found:
            return []
        dashes, word = found.groups()
        if word in known:
            return [word]
        if len(dashes) == 1:
            names = {letter: name for name, letter in known.items()}
            if all(letter in names for letter in word):
                return [names[letter] for letter in word]
        elif len(fitting := [name for name in known if name.startswith(word)]) == 1:
            return fitting
        hint = nearest(f"--{word[:40]}", [f"--{name}" for name in known]) if known else ""
        raise self.error(f"{self.name} has no option {self.words[index][:40]}", hint, index)

    def options(
        self, known: Mapping[str, str], valued: Sequence[str] = ()
    ) -> tuple[dict[str, int], list[int]]:
        """Return the options, each with its index or that of its value, and the other indices."""
        given: dict[str, int] = {}
        others: list[int] = []
        indices = iter(range(len(self.words)))
        for index in indices:
            names = self.option_names(index, known)
            others += [] if names else [index]
            for name in names:
                given[name] = next(indices, -1) if name in valued else index
                if given[name] < 0:
                    raise self.error(f"--{name} needs a value", "", index)
        return given, others

    def at_most(self, count: int, others: list[int], usage: str) -> None:
        if len(others) > count:
            raise self.error(f"{self.name} takes {usage}", "", others[count])


@dataclass(frozen=True)
class Order:
    """A command that has been read. One that only `shows` cannot make a file fail to load."""

    words: tuple[str, ...]
    effect: Effect = field(compare=False, repr=False)
    command: Command = field(compare=False, repr=False)
    shows: bool = field(default=False, compare=False, repr=False)

    def __reduce__(self) -> tuple[type[tuple[str, ...]], tuple[tuple[str, ...]]]:
        return tuple, (self.words,)  # for a fingerprint of the program
