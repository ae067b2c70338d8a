"""Program text, and the way back from any piece of it to a line and column."""

from __future__ import annotations

import warnings
from bisect import bisect_left
from typing import Final

from cogarch.errors import SourceError, SourceWarning
from memories.productions import Place

LONGEST_QUOTED_LINE: Final = 200
TYPED: Final = "<command>"  # in place of the name of a file


class Source:
    """The whole text of one file."""

    def __init__(self, file: str, text: str) -> None:
        self.file: Final = file
        self.text: Final = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        # Lines are counted on from the last place asked for, so that loading stays linear.
        self.offset = 0
        self.line = 1
        self.line_start = 0

    def place(self, offset: int) -> Place:
        if offset < self.offset:
            self.line -= self.text.count("\n", offset, self.offset)
            self.line_start = self.text.rfind("\n", 0, offset) + 1
        else:
            self.line += self.text.count("\n", self.offset, offset)
            self.line_start = max(self.line_start, self.text.rfind("\n", self.offset, offset) + 1)
        self.offset = offset
        return Place(self.file, self.line, offset - self.line_start + 1)

    def error(self, cause: str, offset: int, width: int = 1, hint: str = "") -> SourceError:
        file, line, column = self.place(offset)
        text = self.text[self.line_start : self.line_start + LONGEST_QUOTED_LINE]
        text = text.partition("\n")[0] if column <= LONGEST_QUOTED_LINE else ""
        text = "".join([letter if letter.isprintable() else " " for letter in text])
        width = max(1, min(width, len(text) - column + 1))
        return SourceError(cause, file, line, column, text, width, hint)


class Excerpt:
    """Text taken from a source: a word of a command, or the body of a rule.

    Escapes and `gp` piece it together. `seams` pairs the start of each piece here with its
    start in the source.
    """

    def __init__(self, source: Source, text: str, seams: list[tuple[int, int]]) -> None:
        self.source: Final = source
        self.text: Final = text
        self.seams: Final = seams

    def origin(self, offset: int) -> int:
        """The offset in the source of the letter at `offset` here."""
        here, there = self.seams[bisect_left(self.seams, (offset + 1, 0)) - 1]
        return min(there + offset - here, len(self.source.text))

    def error(self, cause: str, hint: str = "", offset: int = 0, width: int = 0) -> SourceError:
        return self.source.error(cause, self.origin(offset), width or len(self.text), hint)


def joined(source: Source, pieces: list[tuple[int, str]]) -> Excerpt:
    """Join pieces of text, each given with its offset in the source."""
    seams = []
    length = 0
    for origin, piece in pieces:
        seams.append((length, origin))
        length += len(piece)
    return Excerpt(source, "".join([piece for _, piece in pieces]), seams)


def warn(error: SourceError) -> None:
    """Report what Soar lets pass but the writer should know."""
    warnings.warn(str(error), SourceWarning, stacklevel=2)
