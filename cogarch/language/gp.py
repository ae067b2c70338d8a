"""`gp`: one rule for each way to choose among the alternatives in [brackets]."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Iterator
from typing import Final, TypeAlias

from cogarch.language.lexer import BARRED
from cogarch.language.source import Excerpt, joined

Piece: TypeAlias = tuple[int, str]  # an offset in the source, and the text there

MOST_RULES: Final = 20_000  # Soar's default
MOST_LETTERS: Final = 20_000_000
NAME: Final = re.compile(r"(?>(?:\s|#[^\n]*+)*)[^\s\[(]*+")
PLAIN: Final = re.compile(rf"(?>(?:[^\[\]|#\\]++|{BARRED}\|?|#[^\n]*+|\\.?)*)", re.DOTALL)
ALTERNATIVE: Final = re.compile(
    rf"(?>(?:\s|#[^\n]*+)*)((?>(?:[^\s\[\]|#\\]++|\\.)*)(?:{BARRED}\|)?)", re.DOTALL
)


def expand(body: Excerpt, most: int = MOST_RULES) -> Iterator[Excerpt]:
    """Give the rules, named NAME*1 and so on. As in Soar, the first bracket varies fastest."""
    name = _matched(NAME, body, 0).group()
    parts = _split(body, len(name))
    count = math.prod([len(alternatives) for alternatives in parts])
    if count > most or count * len(body.text) > MOST_LETTERS:
        limit = f"{most:,} rules (max-gp)" if count > most else f"{MOST_LETTERS:,} characters"
        hint = "a disjunction, << a b >>, needs only one rule"
        raise body.error(f"this gp would make more than {limit}", hint, 0, len(name))
    for number, choice in enumerate(itertools.product(*reversed(parts)), 1):
        yield joined(body.source, [(body.origin(0), f"{name}*{number}"), *reversed(choice)])


def _split(body: Excerpt, offset: int) -> list[list[Piece]]:
    """Cut the text into parts. Plain text is a part with one alternative."""
    parts = []
    while True:
        plain = _matched(PLAIN, body, offset)
        parts.append([(body.origin(offset), plain.group())])
        if plain.end() == len(body.text):
            return parts
        alternatives, offset = _parse_alternatives(body, plain.end())
        parts.append(alternatives)


def _parse_alternatives(body: Excerpt, bracket: int) -> tuple[list[Piece], int]:
    """`[ alternative+ ]`, and where it ends. An escaped space keeps two words together."""
    alternatives = []
    found = _matched(ALTERNATIVE, body, bracket + 1)
    while found.group(1):
        alternatives.append((body.origin(found.start(1)), found.group(1).replace("\\ ", " ")))
        found = _matched(ALTERNATIVE, body, found.end())
    if body.text[bracket] != "[" or not body.text.startswith("]", found.end()):
        raise body.error("this bracket has no partner", "brackets do not nest", bracket, 1)
    if not alternatives:
        raise body.error("these brackets hold no alternative", "", bracket, 1)
    return alternatives, found.end() + 1


def _matched(pattern: re.Pattern[str], body: Excerpt, offset: int) -> re.Match[str]:
    found = pattern.match(body.text, offset)
    assert found, "each pattern here matches the empty string"
    return found
