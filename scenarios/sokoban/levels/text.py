"""Collections in plain text (XSB, SOK, Boxoban): boards, with notes in the gaps between them."""

import re
from collections.abc import Iterator

from scenarios.sokoban.levels.level import Level
from scenarios.sokoban.levels.notes import Notes, titles

_BLANK = r" \t\N{NO-BREAK SPACE}"
_FLOOR = rf"{_BLANK}_\-"
_SQUARE = rf"{_FLOOR}#@+$*.pPbBW"
_ENCODED = rf"{_SQUARE}0-9()|"
_WORD = r"(?![pPbBW]{3})[^\W\d_]{3}"

# A row with a slip in it must stay in its board, to be reported; `# Level 1` and `#1` must not.
_SLIP = rf"(?![^\n]*?{_WORD}) (?![#\ ]*+[0-9]++\n) [^\n]*+"
_ROW = rf"""(?:
    [#] [#@+$*.\ ]*+                                   # the commonest form, tried first
  | (?=[^\n;]*?[#*$] | [{_FLOOR}0-9(]*+W)              # any notation, perhaps with a comment
    [{_ENCODED}]++ (?<![0-9]) (?:;[^\n]*+)?
  | [{_FLOOR}]*+ [#] (?>(?:[^#\n]*+[#])+) [{_FLOOR}]*+ # anything between two walls
  | [{_FLOOR}]*+ (?=[#][^\n]*?[#$@]) {_SLIP}
)\n"""
_INNER_ROW = rf"""(?:                                  # these count only between two rows
    [{_BLANK}]*+ [{_SQUARE}]++                         # no wall
  | (?![;:]) (?=[^\n]*?[#]) (?: {_SLIP} | [^\n$]*+[$][^\n]*+ )
)\n"""
_BLOCK = re.compile(
    rf"^(?>{_ROW}) (?>(?: (?>{_INNER_ROW})*? (?>{_ROW}) )*)", re.MULTILINE | re.VERBOSE
)
_COMMENT_BLOCK = re.compile(
    r"^[ \t]*+comment:.*\n(?>(?:(?![ \t]*+comment(?::|[-_ ]?end)).*\n)*)"
    r"[ \t]*+comment[-_ ]?end.*\n",
    re.MULTILINE | re.IGNORECASE,
)
_ONE_LINE_BOARD = re.compile(r"^(?=.*[|])(?=.*[@+pP]).*\n", re.MULTILINE)
_TRAILING_COMMENT = re.compile(r";.*")
# A banner's row has a word that stands free. A few stray letters among the squares are no word.
_FREE_WORD = rf"(?<![^\s#*(\"])(?!(\w)\1\1){_WORD}[\w'-]*+[.,:!?)\"]?[\s#*]"
_ADDRESS = r"\w(?:://|@\w++\.|\.\w++\.)\w"
_WORDED_ROW = re.compile(rf"^.*?(?:{_FREE_WORD}|{_ADDRESS}).*", re.MULTILINE)
_ORNAMENT = re.compile(r"[\s#*=_\d-]*")
_PIECE = re.compile(r"[@+$.pPb]")


def parse_text(text: str, file: str) -> list[Level]:
    """Return the levels of a text collection, with their titles and solutions."""
    # Files that were joined end to end keep their byte-order marks, and DOS its end-of-file mark.
    text = text.replace("\N{ZERO WIDTH NO-BREAK SPACE}", "").removesuffix("\x1a") + "\n\n"
    text = _COMMENT_BLOCK.sub(_mute, text)
    drawings: list[tuple[str, int]] = []
    gaps: list[Notes] = []
    line, start, end = 1, 0, 0
    for block in _blocks(text):
        drawing = _TRAILING_COMMENT.sub("", block[0])
        if _is_board(drawing):
            gaps.append(Notes.read(text[end : block.start()], after_board=bool(drawings)))
            line += text.count("\n", start, block.start())
            drawings.append((drawing, line))
            start, end = block.span()
    gaps.append(Notes.read(text[end:], after_board=True, before_board=False))
    named = zip(drawings, titles(gaps), strict=True)
    return [
        Level.parse(drawing, file, line, number, title, gaps[number].games)
        for number, ((drawing, line), title) in enumerate(named, 1)
    ]


def _blocks(text: str) -> Iterator[re.Match[str]]:
    """Find the runs of rows. Boards that each fit on a line need nothing between them."""
    for block in _BLOCK.finditer(text):
        lines = list(_ONE_LINE_BOARD.finditer(text, *block.span())) if "|" in block[0] else []
        yield from lines if len(lines) == block[0].count("\n") else [block]


def _mute(comment: re.Match[str]) -> str:
    """Turn free text, which may hold boards, into as many empty comment lines."""
    return "::\n" * comment[0].count("\n")


def _is_board(rows: str) -> bool:
    """Tell a board, however malformed, from a rule or a banner drawn with `#` or `*`."""
    if "$" in rows and "#" in rows:
        return True
    wordless, worded = _WORDED_ROW.subn("", rows.replace("\n", " \n"))
    walled = "#" in wordless or "W" in wordless
    tall = rows.count("\n") >= 2 and not (worded and _ORNAMENT.fullmatch(wordless))
    return walled and (tall or bool(_PIECE.search(wordless)))
