"""Sokoban for a problem space, where bringing a box to a cell is one step, as a push is."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from cogarch.world import Abstraction, Options, Percept, Rows, States, Subgoal, Successors
from scenarios.sokoban import bringing, kernel
from scenarios.sokoban.maze import Maze
from scenarios.sokoban.percepts.informed.obstacles import routes
from scenarios.sokoban.percepts.sense import Sense

if TYPE_CHECKING:
    from scenarios.sokoban.world import Sokoban


class Brought(Sense):
    """Whether an option is a subgoal, and where its box came from."""

    sees_subgoals = True
    percepts = (
        Percept(
            "brought",
            ("no", "from-floor", "from-goal"),
            "whether the push is the last of a subgoal, and where the box stood before that",
        ),
    )

    def perceive(
        self, maze: Maze, tables: Any, states: States, options: Options, rows: Rows, column: int
    ) -> None:
        rows[:, column] = maze.ground[(options.actions >> 16) - 1]  # the last cell is a wall: 0


BROUGHT = Brought()


class Bringing(Abstraction):
    """A box may be brought to the nearest goals, and the nearest cells out of the way."""

    def __init__(self, world: Sokoban) -> None:
        self.world, self._maze, self.percepts = world, world.maze, world.percepts
        self._near, queue = np.empty((2, world.maze.size + 1), np.uint32)
        routes(world.maze.neighbours, world.maze.ground, np.int64(kernel.BOX), self._near, queue)

    def options(self, states: States) -> Options:
        maze = self._maze
        given = maze.neighbours, maze.ground, states, *self.world.options(states), *maze.order
        starts, actions, searched = bringing.with_subgoals(*given, self._near)
        self.searched += searched
        return Options(starts, actions)

    def perceive(self, states: States, options: Options) -> Rows:
        before, *last = bringing.last_pushes(self._maze.neighbours, states, *options)
        return self.world.sense(states, options, before, Options(*last))

    def successors(self, states: States, options: Options) -> Successors:
        return self.world.successors(states, options)

    def action(self, action: int) -> object:
        return self.subgoal(action) or self.world.action(action)

    def subgoal(self, action: int) -> Subgoal | None:
        if not action >> 16:
            return None
        maze = self._maze
        target = maze.neighbours[kernel.entered_by(action), action & 3]
        return Subgoal("bring", (maze.cell(int(kernel.box_of(action))), maze.cell(target)))

    def steps(self, state: States, action: int) -> list[int]:
        if not action >> 16:
            return [action]
        maze = self._maze
        pushes: list[int] = bringing.pushes_of(maze.neighbours, maze.ground, state, action).tolist()
        return pushes
