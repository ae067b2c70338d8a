"""Sokoban as a world."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from cogarch.plugins import Plugin
from cogarch.world import BatchWorld, Offer, Options, Rows, States, Subgoal, Successors
from scenarios.sokoban import kernel
from scenarios.sokoban.board import Board, Cell, parse_level
from scenarios.sokoban.maze import Maze
from scenarios.sokoban.percepts import Sense, percepts_of, senses_named
from scenarios.sokoban.subgoals import PURSUED, Subgoals

if TYPE_CHECKING:
    from cogarch.workbench import Picture


class Action(NamedTuple):
    """The player enters `cell`, going in `direction`, and pushes the box that is there, if any."""

    cell: Cell
    direction: str

    def __str__(self) -> str:
        return f"{self.direction} at {self.cell[0]},{self.cell[1]}"


class Sokoban(BatchWorld):
    """One level. Operators are pushes, with the walks filled in, or else single `moves`.

    `percepts` is a name (`informed`, `local`, `coordinates`, or a plug-in's), or a list of senses.

    >>> from cogarch import Agent
    >>> world = Sokoban("#@ $ .#")
    >>> Agent().solve(world).solved, world.solution
    (True, 'rRR')
    """

    def __init__(
        self,
        board: Board | str,
        percepts: str | Sequence[Sense] = "informed",
        moves: bool = False,
        plugins: Sequence[Plugin] = (),
    ) -> None:
        self.maze = Maze(parse_level(board) if isinstance(board, str) else board)
        self.moves = moves
        self.senses = (
            senses_named(percepts, *plugins) if isinstance(percepts, str) else tuple(percepts)
        )
        self.senses += (PURSUED,) if moves else ()
        self.percepts = percepts_of(
            self.senses, percepts if isinstance(percepts, str) else "", moves
        )
        self.key_size = self.maze.words + 1
        self._start = self.maze.state(self.maze.board, moves)
        self._tables: list[object] | None = None
        self.reset()

    @property
    def board(self) -> Board:
        """The board as it stands now."""
        return self.maze.board_of(self.state)

    @property
    def solution(self) -> str:
        """The moves made so far, in LURD notation."""
        return self.maze.spell(self._start, self._done)

    def reset(self) -> None:
        self.state, self.kind = self._start, self.maze.kind
        self._done: list[int] = []

    def options(self, states: States) -> Options:
        return Options(*kernel.options(self.maze.neighbours, self.maze.ground, states, self.moves))

    def successors(self, states: States, options: Options) -> Successors:
        maze = self.maze
        after = kernel.successors(maze.neighbours, maze.ground, states, *options, self.moves)
        return Successors(*after)

    def perceive(self, states: States, options: Options) -> Rows:
        if self._tables is None:
            self._tables = [sense.prepare(self.maze) for sense in self.senses]
        rows, column = np.empty((len(options.actions), len(self.percepts)), np.uint8), 0
        for sense, tables in zip(self.senses, self._tables, strict=True):
            sense.perceive(self.maze, tables, states, options, rows, column)
            column += len(sense.percepts)
        return rows

    def pursue(self, goal: Subgoal | None, state: States) -> Offer | None:
        return self._subgoals.offer(goal, state) if self.moves else super().pursue(goal, state)

    def perceive_under(self, goal: Subgoal, state: States, options: Options) -> Rows:
        rows = self.perceive(state, options)
        self._subgoals.relate(goal, state, options, rows)
        return rows

    @cached_property
    def _subgoals(self) -> Subgoals:
        return Subgoals(self.maze)

    def act(self, action: int) -> None:
        super().act(action)
        self._done.append(action)

    def action(self, action: int) -> Action:
        return Action(self.maze.cell(action >> 2), kernel.DIRECTIONS[action & 3])

    def snapshot(self, state: States) -> Board:
        return self.maze.board_of(state)

    def picture(self, state: States, actions: Sequence[int] = (), chosen: int = -1) -> Picture:
        """Draw `state` with an arrow for each of `actions`. That of `actions[chosen]` is green."""
        from scenarios.sokoban.pictures import board_picture

        return board_picture(self.snapshot(state), [*map(self.action, actions)], chosen)

    def _repr_html_(self) -> str:
        return self.picture(self.state)._repr_html_()
