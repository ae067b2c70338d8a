"""A level of a collection, and choosing among levels."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cogarch.errors import CogarchError, nearest
from scenarios.sokoban.board import Board, LevelError, parse_level

_RANGE = re.compile(r"\s*([0-9]{1,9})\s*(?:(-)\s*([0-9]{1,9})?\s*)?")


class Game(NamedTuple):
    """Moves that a file gives for a level. SOK writes saved games and solutions alike."""

    moves: str
    called_solution: bool


@dataclass(frozen=True, slots=True)
class Level:
    """One level of a file. It has either a `board` or the `error` that says why not.

    `number` is its place in the file, from 1, and stands in for a missing `title`.

    >>> Level.parse("#@$#", "mine.txt", line=7, number=2).error.cause
    'the level has 1 box and 0 goals'
    """

    title: str
    number: int
    file: str
    line: int
    board: Board | None
    error: LevelError | None = None
    games: tuple[Game, ...] = ()
    titled: bool = True

    @classmethod
    def parse(
        cls,
        drawing: str,
        file: str,
        line: int,
        number: int,
        title: str = "",
        games: tuple[Game, ...] = (),
    ) -> "Level":
        """Make a level from its rows, keeping any error rather than raising it."""
        board = mistake = None
        try:
            board = parse_level(drawing, file, line)
        except LevelError as error:
            mistake = error.with_traceback(None)
        return cls(title or str(number), number, file, line, board, mistake, games, bool(title))

    @property
    def solutions(self) -> tuple[str, ...]:
        """The file's solutions, right or wrong, as written but for line breaks.

        Legal moves that stop short of the goal are a saved game, unless they are called a solution.
        """
        return tuple(moves for moves, called in self.games if called or not self._stop_short(moves))

    def _stop_short(self, moves: str) -> bool:
        from scenarios.sokoban.verify import stops_short

        return self.board is not None and stops_short(self.board, moves)


def pick(levels: Sequence[Level], choices: Iterable[str | int]) -> list[Level]:
    """Return the chosen levels, each once, in the order asked for; with no choices, all of them.

    A choice is a title, or numbers and ranges such as `3`, `2-5,9` or `150-`. A number is a
    place in the file, from 1; write `title:7` for a title that looks like one.
    Raise CogarchError if a choice matches nothing.

    >>> levels = [Level.parse("#@$.#", "mine.txt", 1, n, title) for n, title in enumerate("ABC", 1)]
    >>> [level.title for level in pick(levels, ["c", "1-2"])]
    ['C', 'A', 'B']
    """
    if isinstance(choices, str):
        choices = [choices]
    places = [place for choice in choices for place in _places(levels, str(choice))]
    return [levels[place] for place in dict.fromkeys(places)] if places else list(levels)


def _places(levels: Sequence[Level], choice: str) -> list[int]:
    ranges = [_RANGE.fullmatch(part) for part in choice.split(",")]
    numbered = [_numbered(levels, found) if found else [] for found in ranges]
    if all(numbered):
        return [place for places in numbered for place in places]
    title = choice.removeprefix("title:").strip()
    titled = [at for at, level in enumerate(levels) if level.title.casefold() == title.casefold()]
    if titled:
        return titled
    if all(ranges):
        last = max((level.number for level in levels), default=0)
        raise CogarchError(f"there is no level {choice}; the numbers run from 1 to {last}")
    hint = nearest(title, {level.title for level in levels})
    raise CogarchError(f"no level is called {title!r}; {hint}")


def _numbered(levels: Sequence[Level], found: re.Match[str]) -> list[int]:
    first, dash, last = found.groups()
    low, high = int(first), float(last or "inf") if dash else int(first)
    return [at for at, level in enumerate(levels) if low <= level.number <= high]
