"""Run-length encoding, as Sokoban programs write rows and solutions."""

import re

from cogarch.errors import CogarchError

_TOKEN = re.compile(r"([0-9]*)(.|$)", re.DOTALL)
_ENCODED = re.compile(r"[0-9()]")


class RunLengthError(CogarchError):
    """The encoding is malformed, or it expands too far."""


def expand(text: str, limit: int) -> str:
    """Spell out counts and groups. Raise RunLengthError rather than pass `limit` characters.

    >>> expand("3#2(-$)", limit=100)
    '###-$-$'
    """
    if len(text) <= limit and not _ENCODED.search(text):
        return text
    pieces: list[str] = []
    length = 0
    groups: list[tuple[int, int]] = []  # for each open one, its count and its first piece
    for token in _TOKEN.finditer(text):
        digits, character = token.groups()
        count = _count(digits, character, limit)
        if character == "(":
            groups.append((count, len(pieces)))
            continue
        piece = character
        if character == ")":
            if not groups:
                raise RunLengthError("a ) closes no group")
            count, start = groups.pop()
            if count == 1:
                continue
            piece = "".join(pieces[start:])
            del pieces[start:]
            length -= len(piece)
        length += count * len(piece)
        if length > limit:
            raise RunLengthError(f"it expands to more than {limit:,} characters")
        pieces.append(piece * count)
    if groups:
        raise RunLengthError("a ( is never closed")
    return "".join(pieces)


def _count(digits: str, repeated: str, limit: int) -> int:
    if not digits:
        return 1
    if len(digits) > len(str(limit)):
        raise RunLengthError(f"it expands to more than {limit:,} characters")
    if repeated in ("", ")") or int(digits) == 0:
        raise RunLengthError(f"the count {digits} repeats nothing")
    return int(digits)
