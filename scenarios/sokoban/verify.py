"""Playing a written solution by the kernel's rules."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from cogarch.errors import CogarchError
from cogarch.world import States
from scenarios.sokoban import kernel
from scenarios.sokoban.board import Board
from scenarios.sokoban.maze import Maze
from scenarios.sokoban.runlength import RunLengthError, expand

MAX_MOVES = 1_000_000
_DIRECTIONS = {name[0]: number for number, name in enumerate(kernel.DIRECTIONS)}


class SolutionError(CogarchError):
    """Moves that cannot be played, or that do not solve their level."""


def replay(board: Board, lurd: str) -> list[Board]:
    """Return `board` and the board after each move. Raise SolutionError at an illegal one.

    >>> [str(board) for board in replay(Board("#@ $.#"), "rR")]
    ['#@ $.#', '# @$.#', '#  @*#']
    """
    maze = Maze(board)
    return [maze.board_of(state) for state in _states(maze, _spelt_out(lurd))]


def verify(board: Board, lurd: str) -> str:
    """Return `lurd` without spaces or run lengths if it solves `board`, or raise SolutionError.

    >>> verify(Board("#@ $ .#"), "r 2R")
    'rRR'
    >>> verify(Board("#@ $ .#"), "rR")
    Traceback (most recent call last):
    scenarios.sokoban.verify.SolutionError: the moves end with 1 of 1 boxes off the goals
    """
    end = _end(board, moves := _spelt_out(lurd))
    if astray := end.boxes - end.goals:
        count = f"{len(astray)} of {len(end.boxes)}"
        raise SolutionError(f"the moves end with {count} boxes off the goals")
    return moves


def stops_short(board: Board, lurd: str) -> bool:
    """Return whether the moves can be played, but leave `board` unsolved, as a saved game's do."""
    try:
        return not _end(board, _spelt_out(lurd)).solved
    except SolutionError:
        return False


def _end(board: Board, moves: str) -> Board:
    maze = Maze(board)
    return maze.board_of(deque(_states(maze, moves), maxlen=1).pop())


def _spelt_out(lurd: str) -> str:
    try:
        return expand("".join(lurd.split()), MAX_MOVES)
    except RunLengthError as error:
        raise SolutionError(f"the moves cannot be read: {error}") from None


def _states(maze: Maze, moves: str) -> Iterator[States]:
    state = maze.state(maze.board)
    one_option = np.array([0, 1], np.int32)
    yield state
    for number, move in enumerate(moves, 1):
        if move.lower() not in _DIRECTIONS:
            raise SolutionError(f"move {number} ({move!r}) is none of l, u, r and d")
        _, legal = kernel.options(maze.neighbours, maze.ground, state, True)
        chosen = legal[legal & 3 == _DIRECTIONS[move.lower()]]
        if not len(chosen):
            raise SolutionError(f"move {number} ({move}) is blocked")
        after, _ = kernel.successors(maze.neighbours, maze.ground, state, one_option, chosen, True)
        pushed = after[0, : maze.words].tobytes() != state[0, : maze.words].tobytes()
        if pushed != move.isupper():
            does, case = ("pushes a box", "upper") if pushed else ("walks", "lower")
            raise SolutionError(f"move {number} ({move}) {does}, so it should be {case} case")
        state = after
        yield state
