"""What a text collection says between its boards: titles, solutions and remarks.

A gap lies between two boards, so a title in it may belong to either. One file keeps to one
habit, and `titles` works out which from the blank lines, and from the file's two ends.
"""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from scenarios.sokoban.levels.level import Game

_TITLE_KEY = re.compile(r"title\s*:\s*(.*)", re.IGNORECASE)
_OTHER_KEY = re.compile(r"[^\W\d][^\d:]{0,30}:(?:\s|$|//)")
_USUAL_KEY = re.compile(
    r"(?:author|by|collection|comment|copyright|date|description|difficulty|e-?mail|homepage"
    r"|https?|licen[cs]e|moves|note|pushes|remark|set|solution|source|url|web ?site)s?\b",
    re.IGNORECASE,
)
_MOVES_LABEL = re.compile(
    r"(?:(?P<unfinished>saved? ?game|snapshot)|(?:best )?solution)\b[^:]*+:?\s*", re.IGNORECASE
)
_MOVES = re.compile(r"(?=[^lurdLURD]*+[lurdLURD])[lurdLURD0-9()\[\]{}* \t]++")
_WORD_LIKE_MOVES = re.compile(r"[LURD][lurd]{1,6}|[lurdLURD ]{1,6}[0-9]+")  # "Dull", "L2"
_NUMBERED = re.compile(r"(?:[^\W\d]++ ?)?#?[0-9]++")  # "7", "Level 7"
_HAS_TEXT = re.compile(r"[^\W_]")


class Candidates(NamedTuple):
    """A gap's titles for the board above it and for the board below; often they are one line."""

    above: str = ""
    below: str = ""
    lean: int = 0  # what the blank lines suggest: 1 for the board above, -1 below, 0 nothing
    commented: bool = False  # SOK's titles are bare lines, and stand above their boards


class Notes(NamedTuple):
    """What one gap holds. Its `games` are those of the board above."""

    keyed: Candidates  # from `Title:` lines
    plain: Candidates  # from bare lines and comments
    games: tuple[Game, ...]

    @classmethod
    def read(cls, gap: str, *, after_board: bool, before_board: bool = True) -> "Notes":
        """Sort out the lines of a gap."""
        lines = [line.strip() for line in gap.split("\n")[:-1]]
        games = _take_games(lines) if after_board else ()
        keyed: list[tuple[int, str]] = []
        plain: list[tuple[int, str]] = []
        paragraph, commented = 0, False
        heading = _title_line(lines, after_board) if before_board else None
        for at, line in enumerate(lines):
            words = line.lstrip(";# \t")
            if not line:
                paragraph += 1
            elif line.startswith("::") or not _HAS_TEXT.search(words):
                continue
            elif title := _TITLE_KEY.match(words):
                keyed.append((paragraph, title[1]))
            elif not _OTHER_KEY.match(words) or (at == heading and not _USUAL_KEY.match(words)):
                plain.append((paragraph, words.rstrip("# ")))
                commented |= words != line
        return cls(_candidates(keyed, paragraph), _candidates(plain, paragraph, commented), games)


def titles(gaps: Sequence[Notes]) -> list[str]:
    """Give each board between `gaps` its title, or "". A `Title:` line wins over any other."""
    if len(gaps) < 2:
        return []
    keyed = _assign([gap.keyed for gap in gaps])
    plain = _assign([gap.plain for gap in gaps])
    return [first or second for first, second in zip(keyed, plain, strict=True)]


def _title_line(lines: list[str], after_board: bool) -> int | None:
    """In SOK it is the last line before a board, if that follows a blank one or stands alone."""
    last = next((at for at in reversed(range(len(lines))) if lines[at]), 0)
    alone = not lines[last - 1] if last else not after_board or len(lines) == 1
    return last if alone else None


def _candidates(
    found: list[tuple[int, str]], blank_lines: int, commented: bool = False
) -> Candidates:
    """Choose among lines, each given with the number of blank lines above it in the gap."""
    if not found:
        return Candidates()
    (top, first), (bottom, last) = found[0], found[-1]
    if len(found) > 1:  # a remark may follow a title
        numbered = [text for at, text in found if at == bottom and _NUMBERED.fullmatch(text)]
        last = numbered[-1] if numbered else last
    touches_above, touches_below = top == 0, bottom == blank_lines
    lean = -1 if top != bottom else touches_above - touches_below
    return Candidates(first, last, lean, commented)


def _assign(gaps: list[Candidates]) -> list[str]:
    head, *inner, tail = gaps
    if inner and not any(gap.above for gap in inner):
        head = Candidates()  # only the header has one, so it is the collection's
    if _titles_follow(head, inner, tail):
        return [gap.above for gap in (*inner, tail)]
    return [gap.below for gap in (head, *inner)]


def _titles_follow(head: Candidates, inner: list[Candidates], tail: Candidates) -> bool:
    if lean := sum(gap.lean for gap in inner):
        return lean > 0
    if not head.below or not tail.above:
        return not head.below
    if not inner:
        titular = (head.commented and tail.commented) or bool(_NUMBERED.fullmatch(tail.above))
        return titular and tail.lean > 0 and head.lean >= 0 and not _NUMBERED.fullmatch(head.below)
    return _likeness(tail.above, inner[-1].above) > _likeness(head.below, inner[0].below)


def _likeness(one: str, other: str) -> float:
    one, other = (re.sub(r"[0-9]+", "0", title[:100]) for title in (one, other))
    return SequenceMatcher(None, one, other).ratio()


def _take_games(lines: list[str]) -> tuple[Game, ...]:
    """Return the games in `lines`, leaving a comment mark in place of each line taken."""
    runs: list[tuple[list[str], bool]] = []
    run: list[str] = []
    label: re.Match[str] | None = None
    within = False
    for at, line in enumerate(lines):
        if found := _MOVES_LABEL.match(line.lstrip("; ")):
            label, within, line = found, False, found.string[found.end() :]
            lines[at] = "::"
        if _MOVES.fullmatch(line) and (within or label or not _may_be_title(lines, at)):
            if not within:
                run = []
                if not (label and label["unfinished"]):
                    runs.append((run, bool(label) or "solution" in _take_heading(lines, at)))
            run.append(line)
            label, within, lines[at] = None, True, "::"
        else:
            within = False
    games = (Game("".join("".join(run).split()).replace("*", ""), called) for run, called in runs)
    return tuple(game for game in games if "[" not in game.moves)  # a jump marks reverse play


def _take_heading(lines: list[str], at: int) -> str:
    """Return the line above some moves. If it is their own title, no board is to get it."""
    heading = lines[at - 1] if at else ""
    own = at > 1 and not lines[at - 2] and heading[:1].isalpha() and ":" not in heading
    if own and not _NUMBERED.fullmatch(heading):
        lines[at - 1] = "::"
    return heading.casefold()


def _may_be_title(lines: list[str], at: int) -> bool:
    heads_next_board = at == len(lines) - 1 and at > 0 and not lines[at - 1]
    return heads_next_board or bool(_WORD_LIKE_MOVES.fullmatch(lines[at]))
