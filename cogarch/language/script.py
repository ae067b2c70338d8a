"""A file as a series of commands, each a list of words, in the manner of Tcl."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Final

from cogarch.errors import SourceError
from cogarch.language.lexer import BARRED, QUOTED
from cogarch.language.source import Excerpt, Source, joined

# The blanks and comment before a word, then the word, or the letter that begins or ends one.
WORD: Final = re.compile(r'(?>(?:[^\S\n]|\\\n|\x1a)*)(?:#[^\n]*+)?([{"\n;]|[^\s;]++)?')
BRACE: Final = re.compile(
    rf'(?>(?:[^{{}}|"#\\]++|{BARRED}\||{QUOTED}"|#[^\n]*+|\\.)*)([{{}}|"]?)', re.DOTALL
)
IN_QUOTES: Final = re.compile(rf'{QUOTED}"', re.DOTALL)
ESCAPED: Final = re.compile(r"\\(\n\s*|.)", re.DOTALL)
CONTROLS: Final = {"n": "\n", "t": "\t", "r": "\r"}


def commands_in(source: Source) -> Iterator[list[Excerpt]]:
    """A line or a semicolon ends a command. Braces and quotes make one word of many lines."""
    words: list[Excerpt] = []
    offset = 0
    while offset < len(source.text):
        found = WORD.match(source.text, offset)
        assert found, "the pattern matches the empty string"
        text, offset = found.group(1), found.end()
        if text == "{":
            word, offset = _braced(source, offset)
            words.append(word)
        elif text == '"':
            word, offset = _quoted(source, offset)
            words.append(word)
        elif text and text != "\n" and text != ";":
            words.append(Excerpt(source, text, [(0, found.start(1))]))
        elif words:
            yield words
            words = []
    if words:
        yield words


def is_complete(text: str) -> bool:
    """Say whether a prompt may take `text` as it is, or must wait for a closing brace."""
    if text.rstrip("\r\n").endswith("\\"):
        return False
    try:
        list(commands_in(Source("", text)))
    except SourceError as error:
        return error.cause != "this { is never closed"
    return True


def _braced(source: Source, start: int) -> tuple[Excerpt, int]:
    """The text up to the matching brace, and where the word ends."""
    depth = 1
    for found in BRACE.finditer(source.text, start):
        letter = found.group(1)
        if letter == "|" or letter == '"':
            hint = f"look for an odd {letter} from line {source.place(start).line} on"
            raise source.error(f"this {letter} is never closed", found.start(1), 1, hint)
        if not letter:
            break
        depth += 1 if letter == "{" else -1
        if depth == 0:
            return Excerpt(source, source.text[start : found.start(1)], [(0, start)]), found.end()
    raise source.error("this { is never closed", start - 1, 1, "a } after # is part of the comment")


def _quoted(source: Source, start: int) -> tuple[Excerpt, int]:
    """The text up to the next quote, with its escapes replaced, and where the word ends."""
    whole = IN_QUOTES.match(source.text, start - 1)
    if not whole:
        raise source.error('this " is never closed', start - 1)
    pieces = []
    for escape in ESCAPED.finditer(source.text, start, whole.end() - 1):
        letter = " " if escape.group(1).startswith("\n") else escape.group(1)
        pieces.append((start, source.text[start : escape.start()] + CONTROLS.get(letter, letter)))
        start = escape.end()
    pieces.append((start, source.text[start : whole.end() - 1]))
    return joined(source, pieces), whole.end()
