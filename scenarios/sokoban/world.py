"""Sokoban as a world."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from cogarch.plugins import Plugin
from cogarch.world import BatchWorld, Offer, Options, Rows, States, Subgoal, Successors
from scenarios.sokoban import kernel
from scenarios.sokoban.backwards import Backwards, order_along
from scenarios.sokoban.board import Board, Cell, parse_level
from scenarios.sokoban.brought import BROUGHT, Bringing
from scenarios.sokoban.easier import with_fewer_boxes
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
        self.senses += (PURSUED,) if moves else (BROUGHT,)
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
        self.maze.learned_order = None

    def options(self, states: States) -> Options:
        return Options(*kernel.options(self.maze.neighbours, self.maze.ground, states, self.moves))

    def successors(self, states: States, options: Options) -> Successors:
        maze = self.maze
        after = kernel.successors(maze.neighbours, maze.ground, states, *options, self.moves)
        return Successors(*after)

    def perceive(self, states: States, options: Options) -> Rows:
        return self.sense(states, options, states, options)

    def sense(self, states: States, options: Options, before: States, pushes: Options) -> Rows:
        """Perceive options that may be subgoals. Their last `pushes` are from `before`."""
        if self._tables is None:
            self._tables = [sense.prepare(self.maze) for sense in self.senses]
        rows, column = np.empty((len(options.actions), len(self.percepts)), np.uint8), 0
        for sense, tables in zip(self.senses, self._tables, strict=True):
            seen = (states, options) if sense.sees_subgoals else (before, pushes)
            sense.perceive(self.maze, tables, *seen, rows, column)
            column += len(sense.percepts)
        return rows

    def abstraction(self) -> Bringing | None:
        return None if self.moves else Bringing(self)

    @property
    def has_progress(self) -> bool:
        return not self.moves and any(sense.measures for sense in self.senses)

    def progress_measures(self, states: States) -> Rows:
        return np.hstack(
            [each.progress_measures(self.maze, states) for each in self.senses if each.measures]
        )

    def easier_versions(self) -> Iterator[Sokoban]:
        for board in with_fewer_boxes(self.maze):
            version = Sokoban(board, self.senses[:-1], self.moves)
            version.percepts = self.percepts
            yield version

    def backwards(self, attempt: int) -> Backwards | None:
        return Backwards(self.maze, self._start, attempt) if self.has_progress else None

    def came_back(self, way: States | None) -> bool:
        maze, before = self.maze, self.maze.order
        maze.learned_order = None if way is None else order_along(maze, way)
        return not np.array_equal(before, maze.order)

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
