"""Levels and solutions in the SOK format, which most Sokoban programs read."""

import re
from collections.abc import Iterable

from cogarch.files import AnyPath, write_atomically
from scenarios.sokoban.board import Board
from scenarios.sokoban.levels.level import Level
from scenarios.sokoban.levels.reading import parse_levels

LINE_LENGTH = 70

# A title line cannot be quoted, so it must not look like a row, moves, a key or a label.
_SAFE_TITLE = re.compile(
    r"[0-9]+|(?!best|save|snapshot|solution|comment)(?=.*[^\W\d_lurdpbw])\w[^:;]*", re.IGNORECASE
)


def format_level(title: str, board: Board, solution: str | None = None) -> str:
    """Return a level's entry in a SOK file, ending in a line break.

    >>> print(format_level("Easy", Board("#@$.#"), "R"), end="")
    Easy
    <BLANKLINE>
    #@$.#
    Title: Easy
    <BLANKLINE>
    Solution
    R
    """
    title = " ".join(title.split())
    heading = title if _SAFE_TITLE.fullmatch(title) else "Level"
    lines = [heading, "", *(row or "-" for row in board.rows), f"Title: {title}"]
    if solution:
        starts = range(0, len(solution), LINE_LENGTH)
        lines += ["", "Solution", *(solution[at : at + LINE_LENGTH] for at in starts)]
    return "\n".join(lines) + "\n"


def write_solutions(path: AnyPath, solved: Iterable[tuple[Level, str | None]]) -> None:
    """Write each level with its LURD solution, or with None alone. Malformed ones are left out.

    >>> from scenarios.sokoban.levels import read_levels
    >>> write_solutions("solved.sok", [(Level.parse("#@$.#", "mine.txt", 1, 1), "R")])
    >>> read_levels("solved.sok")[0].solutions
    ('R',)
    """
    with write_atomically(path) as file:
        for level, solution in solved:
            if level.board:
                entry = format_level(level.title, level.board, solution)
                file.write(f"{entry}\n".encode(errors="replace"))


def is_solutions(text: str) -> bool:
    """Return whether `text` is just as `write_solutions` would leave it, with nothing added."""
    entries = (
        level.board and format_level(level.title, level.board, *level.solutions[:1])
        for level in parse_levels(text)
    )
    return text == "".join(f"{entry}\n" for entry in entries)


def numbered_entry(number: int, board: Board | None) -> str:
    """Return a level's entry in a file of generated ones."""
    return f"; {number}\n{board}\n\n"


def is_generated(text: str) -> bool:
    """Return whether `text` is just a run of `numbered_entry`, and its boards all of one size."""
    levels = parse_levels(text)
    sizes = {level.board and (level.board.width, level.board.height) for level in levels}
    entries = (numbered_entry(level.number, level.board) for level in levels)
    return len(sizes) == 1 and text == "".join(entries)
