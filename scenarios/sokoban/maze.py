"""A board's fixed part as the arrays that `scenarios.sokoban.kernel` describes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from cogarch.world import GOAL, LOST, OPEN, States
from scenarios.sokoban import kernel
from scenarios.sokoban.board import Board, Cell
from scenarios.sokoban.kernel import Array
from scenarios.sokoban.packing import Order, order_goals

MARGIN = 5  # of wall around the grid, so that percepts may look this far without a check
_LETTERS = bytes.maketrans(bytes(range(8)), b"urdlURDL")


class Maze:
    """Numbers the floor of `board`, and turns boards into states and back.

    cells  int32[cells, 2]  x and y of each
    grid   int32[]          the number of each position, row by row, MARGIN included
    spots  int32[cells]     where each cell lies in `grid`
    """

    def __init__(self, board: Board) -> None:
        self.board = board
        floor, goals = board.floor, board.goals
        self._floor: list[Cell] = sorted(floor, key=lambda cell: cell[::-1])
        self._numbers = {cell: number for number, cell in enumerate(self._floor)}
        self._decoration = board.boxes - floor
        self.size = len(floor)
        self.cells = np.array(self._floor, np.int32)
        self.stride = board.width + 2 * MARGIN
        self.spots = (self.cells[:, 1] + MARGIN) * self.stride + self.cells[:, 0] + MARGIN
        self.grid = np.full((board.height + 2 * MARGIN) * self.stride, self.size, np.int32)
        self.grid[self.spots] = np.arange(self.size)
        self.strides = np.array([x + y * self.stride for x, y in kernel.OFFSETS], np.int32)
        self.neighbours = np.full((self.size + 1, 4), self.size, np.uint32)
        self.neighbours[:-1] = self.grid[self.spots[:, np.newaxis] + self.strides]
        ground = [kernel.GOAL if cell in goals else kernel.FLOOR for cell in self._floor]
        self.ground = np.array([*ground, kernel.WALL], np.uint8)
        self.learned_order: Order | None = None  # from solving the level backwards
        self.words = (self.size + 31) // 32
        # A box or a goal that is walled off can never change, so it must be right already.
        hopeless = self._decoration != goals - floor
        self.kind = GOAL if board.solved else LOST if hopeless else OPEN

    def bits(self, marked: Array) -> Array:
        """Return the cells that are marked along the last axis, as a state holds its boxes."""
        padded = np.zeros((*marked.shape[:-1], 32 * self.words), np.bool_)
        padded[..., : self.size] = marked[..., : self.size]
        return np.packbits(padded, axis=-1, bitorder="little").view("<u4")

    @property
    def order(self) -> Order:
        """The order in which to fill the goals: see `scenarios.sokoban.packing`."""
        return self._layers if self.learned_order is None else self.learned_order

    @cached_property
    def _layers(self) -> Order:
        start = self.content(self.state(self.board))
        return Order.of(self.bits(order_goals(self.neighbours, self.ground, start)))

    def state(self, board: Board, moves: bool = True) -> States:
        """Return `board` as one row. Unless operators are single `moves`, walks make no odds."""
        bits = sum(1 << self._numbers[box] for box in board.boxes - self._decoration)
        boxes = (bits >> 32 * word & 0xFFFFFFFF for word in range(self.words))
        player = self._numbers[board.player]
        state = np.array([[*boxes, player, player, self.size]], np.uint32)
        if not moves:
            steps, reach = np.empty((2, self.size + 1), np.uint32)
            count = kernel.walk(self.neighbours, self.content(state), player, steps, reach)
            state[0, kernel.REGION] = reach[:count].min()
        return state

    def content(self, state: States) -> Array:
        """Return what each cell holds in `state`, given as one row."""
        content = np.empty(self.size + 1, np.uint8)
        kernel.unpack(self.ground, state, 0, content)
        return content

    def board_of(self, state: States) -> Board:
        """Return the board that `state`, given as one row, stands for."""
        boxes = [self._floor[cell] for cell in np.flatnonzero(self.content(state) >= kernel.BOX)]
        player = self._floor[state[0, kernel.PLAYER]]
        board = self.board
        return Board.from_cells(board.walls, board.goals, [*boxes, *self._decoration], player)

    def cell(self, number: int) -> Cell:
        """Return x and y of a floor cell."""
        return self._floor[number]

    def spell(self, start: States, actions: Sequence[int]) -> str:
        """Return `actions`, played from `start`, in LURD notation."""
        moves = kernel.spell(self.neighbours, self.ground, start, np.array(actions, np.int32))
        return moves.tobytes().translate(_LETTERS).decode()
