"""Sokoban's subgoals, for single moves: stand on this cell, and bring this box to that cell.

A routine sees the floor and the boxes, since both may bar its way. So its values hold, and are
used again, on any level with the same floor wherever the boxes stand as they did.
"""

from __future__ import annotations

from hashlib import blake2b
from typing import Any

import numpy as np

from cogarch.world import NO_SUBGOAL, SUBGOAL, Offer, Options, Percept, Rows, States, Subgoal
from scenarios.sokoban import kernel
from scenarios.sokoban.maze import Maze
from scenarios.sokoban.percepts.sense import Sense

NAMES = (NO_SUBGOAL, "stand", "bring")
FARTHEST = 3
Boxes = tuple[int, ...]


class Pursued(Sense):
    """The open subgoal, and where its cell lies from the player or the box that must get there."""

    percepts = (
        Percept(SUBGOAL, NAMES, "the subgoal that is being pursued"),
        Percept("subgoal-ahead", tuple(range(-FARTHEST, FARTHEST + 1)), "cells to go this way"),
        Percept("subgoal-aside", tuple(range(FARTHEST + 1)), "cells to go to the left or right"),
    )

    def perceive(
        self, maze: Maze, tables: Any, states: States, options: Options, rows: Rows, column: int
    ) -> None:
        rows[:, column : column + len(self.percepts)] = 0, FARTHEST, 0


PURSUED = Pursued()


class Subgoals:
    """`stand` walks and never pushes. `bring` pushes one box, and calls `stand` to get behind it.

    The task calls `bring` for each box and free goal. Where boxes may block each other, it can
    also do for each box what `bring` does. A `bring` knows its box by the others, which stay put.
    """

    def __init__(self, maze: Maze) -> None:
        self._maze = maze
        self._neighbours: list[list[int]] = maze.neighbours.tolist()
        self._floor = blake2b(maze.cells.tobytes(), digest_size=8).hexdigest()
        self._goals: list[int] = np.flatnonzero(maze.ground == kernel.GOAL).tolist()

    def offer(self, goal: Subgoal | None, state: States) -> Offer | None:
        """Return what the routine for `goal` may do in `state`, or None if `goal` holds."""
        content, player = self._maze.content(state), state.item(kernel.PLAYER)
        cell = self._maze.cell
        boxes = _boxes(content)
        if goal is None:
            brings = [
                Subgoal("bring", cell(target), tuple(other for other in boxes if other != box))
                for box in boxes
                for target in self._goals
                if target not in boxes
            ]
            pushes, stands = self._pushing(boxes if len(boxes) > 1 else (), player, content)
            return Offer(pushes, [*brings, *stands])
        mover, view = _mover(goal, player, boxes), (self._floor, boxes, player)
        if cell(mover) == goal.arguments:
            return None
        if goal.name == "bring":
            return Offer(*self._pushing((mover,), player, content), view)
        around = enumerate(self._neighbours[player])
        return Offer([4 * to + way for way, to in around if kernel.is_free(content[to])], (), view)

    def relate(self, goal: Subgoal, state: States, options: Options, rows: Rows) -> None:
        """Write the percepts of `Pursued`, which are the last in `rows`."""
        mover = _mover(goal, state.item(kernel.PLAYER), _boxes(self._maze.content(state)))
        right, down = np.subtract(np.array(goal.arguments), self._maze.cell(mover)).tolist()
        for row, action in zip(rows, options.actions.tolist(), strict=True):
            x, y = kernel.OFFSETS[action & 3]
            ahead = min(max(right * x + down * y, -FARTHEST), FARTHEST)
            aside = min(abs(right * y + down * x), FARTHEST)
            row[-len(PURSUED.percepts) :] = NAMES.index(goal.name), FARTHEST + ahead, aside

    def _pushing(
        self, boxes: Boxes, player: int, content: kernel.Array
    ) -> tuple[list[int], list[Subgoal]]:
        """Return the pushes of `boxes` open to the player here, and where to stand for the rest."""
        steps, reach = np.empty((2, len(content)), np.uint32)
        kernel.walk(self._maze.neighbours, content, player, steps, reach)
        pushes, places = [], {}
        for box in boxes:
            for way, ahead in enumerate(self._neighbours[box]):
                behind = self._neighbours[box][way ^ 2]
                if not (steps[behind] and kernel.is_free(content[ahead])):
                    continue
                if behind == player:
                    pushes.append(4 * box + way)
                else:
                    places[behind] = Subgoal("stand", self._maze.cell(behind))
        return pushes, list(places.values())


def _boxes(content: kernel.Array) -> Boxes:
    return tuple((content >= kernel.BOX).nonzero()[0].tolist())


def _mover(goal: Subgoal, player: int, boxes: Boxes) -> int:
    """Return the cell of what `goal` is about: the player, or the box to be brought."""
    if not isinstance(goal.detail, tuple):
        return player
    return next(box for box in boxes if box not in goal.detail)
