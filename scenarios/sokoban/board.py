"""A Sokoban position as a value. How it changes is the kernel's business."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from cogarch.errors import SourceError
from scenarios.sokoban.runlength import RunLengthError, expand

Cell = tuple[int, int]
"""(x, y): x grows to the right and y downward, both from 0."""

MAX_SIDE = 128
MAX_BOXES = 1000
TAB_WIDTH = 8

_SYNONYMS = str.maketrans("-_\N{NO-BREAK SPACE}pPbBW", "   @+$*#")
_FOREIGN = re.compile(r"[^# .$*@+\n]")
LEGEND = "# wall, @ player, $ box, . goal, * box on a goal, + player on a goal, space floor"


class LevelError(SourceError):
    """A level that cannot be played, or a file that holds none."""


@dataclass(frozen=True, slots=True)
class Board:
    """Walls, goals, boxes and the player. Make one with `parse_level` or `Board.from_cells`.

    Only the standard text is kept, so a board is small, and quick to hash and to pickle.
    The sets of cells are made each time that they are asked for.

    >>> board = parse_level("#####|#@$.#|#####")
    >>> board.player, set(board.boxes), board.solved
    ((1, 1), {(2, 1)}, False)
    """

    text: str

    @classmethod
    def from_cells(
        cls, walls: Iterable[Cell], goals: Iterable[Cell], boxes: Iterable[Cell], player: Cell
    ) -> "Board":
        """Draw a board, without checking that it can be played.

        >>> print(Board.from_cells([(0, 0), (4, 0)], [(3, 0)], [(2, 0)], (1, 0)))
        #@$.#
        """
        drawn = dict.fromkeys(walls, "#") | dict.fromkeys(goals, ".")
        drawn |= {box: "*" if drawn.get(box) == "." else "$" for box in boxes}
        drawn[player] = "+" if drawn.get(player) == "." else "@"
        width, height = (max(axis) + 1 for axis in zip(*drawn, strict=True))
        rows = ("".join(drawn.get((x, y), " ") for x in range(width)) for y in range(height))
        return cls("\n".join(row.rstrip() for row in rows))

    def __str__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        from scenarios.sokoban.pictures import board_picture

        return board_picture(self)._repr_html_()

    @property
    def rows(self) -> list[str]:
        """The lines of the standard text, without trailing spaces."""
        return self.text.split("\n")

    @property
    def width(self) -> int:
        """The length of the longest row."""
        return max(map(len, self.rows))

    @property
    def height(self) -> int:
        """The number of rows."""
        return self.text.count("\n") + 1

    @property
    def walls(self) -> frozenset[Cell]:
        """The cells that hold a wall."""
        return self._cells("#")

    @property
    def goals(self) -> frozenset[Cell]:
        """The goals, covered or not."""
        return self._cells(".*+")

    @property
    def boxes(self) -> frozenset[Cell]:
        """The boxes, decorative ones outside `floor` included."""
        return self._cells("$*")

    @property
    def player(self) -> Cell:
        """Where the player stands."""
        at = max(self.text.rfind("@"), self.text.rfind("+"))
        return at - self.text.rfind("\n", 0, at) - 1, self.text.count("\n", 0, at)

    @property
    def floor(self) -> frozenset[Cell]:
        """The cells that the player could reach were there no boxes.

        The edge of the `width` by `height` rectangle stops the player as a wall does.
        """
        width = self.width
        unseen = {
            (x, y)
            for y, row in enumerate(self.rows)
            for x, character in enumerate(row.ljust(width))
            if character not in "#@+"
        }
        reached = [self.player]
        for x, y in reached:
            for neighbour in (x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1):
                if neighbour in unseen:
                    unseen.remove(neighbour)
                    reached.append(neighbour)
        return frozenset(reached)

    @property
    def solved(self) -> bool:
        """Whether every box is on a goal."""
        return "$" not in self.text

    def _cells(self, characters: str) -> frozenset[Cell]:
        return frozenset(
            (x, y)
            for y, row in enumerate(self.rows)
            for x, character in enumerate(row)
            if character in characters
        )


def parse_level(text: str, file: str = "<text>", line: int = 1) -> Board:
    """Return the board drawn in `text`, which starts at `line` of `file`.

    Rows may use any of the usual notations. Raise LevelError if the level is malformed.

    >>> print(parse_level("5#|#pb.#|5#"))
    #####
    #@$.#
    #####
    >>> parse_level("#@$$.#")
    Traceback (most recent call last):
    scenarios.sokoban.board.LevelError: <text>:1: the level has 2 boxes and 1 goal
    """
    drawn = text.translate(_SYNONYMS)
    lines = drawn.split("\n")
    numbers: Sequence[int] = range(line, line + len(lines))
    if _FOREIGN.search(drawn):
        lines, numbers = _decode_rows(lines, file, line)
    drawn = "\n".join([row.rstrip() for row in lines]).rstrip()
    blank = len(drawn) - len(drawn := drawn.lstrip("\n"))
    board = Board(textwrap.dedent(drawn) if drawn.startswith(" ") else drawn)
    if fault := _miscount(board) or _gap(board):
        cause, y = fault
        raise LevelError(cause, file, numbers[blank + y])
    return board


def _decode_rows(lines: list[str], file: str, first: int) -> tuple[list[str], list[int]]:
    """Expand runs, tabs and `|`, giving the rows and the line of the file that each is on."""
    rows: list[str] = []
    numbers: list[int] = []
    for number, written in enumerate(lines, first):
        try:
            spelt = expand(written.rstrip(), limit=MAX_SIDE * (MAX_SIDE + 1))
        except RunLengthError as error:
            raise LevelError(f"bad run-length row: {error}", file, number) from None
        for row in spelt.removesuffix("|").split("|"):
            rows.append(row.expandtabs(TAB_WIDTH))
            numbers.append(number)
            if foreign := _FOREIGN.search(rows[-1]):
                cause = f"{foreign[0]!r} is not a Sokoban character"
                shown = rows[-1][: 2 * MAX_SIDE]
                raise LevelError(cause, file, number, foreign.end(), shown, hint=LEGEND)
        if len(rows) > 2 * MAX_SIDE:
            raise LevelError(f"the level has more than {MAX_SIDE} rows", file, first)
    return rows, numbers


def _miscount(board: Board) -> tuple[str, int] | None:
    """Find a wrong number of cells, players, boxes or goals, and the row to blame."""
    count = board.text.count
    players, boxes = count("@") + count("+"), count("$") + count("*")
    goals = count(".") + count("*") + count("+")
    if len(board.text) > MAX_SIDE and max(board.width, board.height) > MAX_SIDE:
        size = f"{board.width} by {board.height} cells"
        return f"the level is {size}; the limit is {MAX_SIDE} by {MAX_SIDE}", 0
    if players == 0:
        return "the level has no player", 0
    if players > 1:
        return f"the level has {players} players", board.player[1]
    if boxes != goals:
        boxes_said = f"{boxes} box{'es' * (boxes != 1)}"
        return f"the level has {boxes_said} and {goals} goal{'s' * (goals != 1)}", 0
    if boxes == 0:
        return "the level has no box", 0
    if boxes > MAX_BOXES:
        return f"the level has {boxes:,} boxes; the limit is {MAX_BOXES:,}", 0
    return None


def _gap(board: Board) -> tuple[str, int] | None:
    """Find where the player could walk off the board: the mark of a lost row or lost indent."""
    rows = board.rows
    if len(rows) == 1:  # a corridor, as in examples, needs no walls along it
        return None
    width = len(rows[0])
    rim = rows[0] + rows[-1] + board.text[:: width + 1] + board.text[width - 1 :: width + 1]
    if not rim.strip("#") and set(map(len, rows)) == {width}:
        return None  # a walled rectangle, as generated levels are, needs no search
    right, bottom = board.width - 1, len(rows) - 1
    outside = [(y, x) for x, y in board.floor if x in (0, right) or y in (0, bottom)]
    if not outside:
        return None
    # Once out, the player gets all around, so the way out that is nearest is the one to name.
    x, y = board.player
    row, _ = min(outside, key=lambda cell: (abs(cell[0] - y) + abs(cell[1] - x), cell))
    return "the walls do not shut the player in", row
