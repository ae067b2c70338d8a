"""What a Sokoban player would tell the agent about a push. It describes; rules choose."""

from typing import Any

import numpy as np

from cogarch.world import Options, Rows, States
from scenarios.sokoban.kernel import GOAL, Array
from scenarios.sokoban.maze import Maze
from scenarios.sokoban.percepts.informed.alone import perceive_alone
from scenarios.sokoban.percepts.informed.columns import PERCEPTS
from scenarios.sokoban.percepts.informed.corrals import KNOWN
from scenarios.sokoban.percepts.informed.distances import NEVER, fill_distances, sides
from scenarios.sokoban.percepts.informed.together import perceive_together
from scenarios.sokoban.percepts.sense import Sense

_GOALS_PER_CALL = 32  # so that Ctrl-C is heard on the largest boards


class Informed(Sense):
    """Distances, deadlocks and obstacles. After a walk or a deadlock, the rest are 0 or `none`."""

    percepts = PERCEPTS
    sees_subgoals = True

    def prepare(self, maze: Maze) -> tuple[Array, Array, Array, Array]:
        """Return the goals, a lone box's distances, the cells where it has any, and corrals."""
        goals = np.flatnonzero(maze.ground == GOAL)
        groups = sides(maze.neighbours, maze.ground)
        distance = np.empty((maze.size + 1, 4, len(goals)), np.int16)
        for first in range(0, len(goals), _GOALS_PER_CALL):
            some = goals[first : first + _GOALS_PER_CALL]
            fill_distances(maze.neighbours, groups, some, distance, first)
        live = distance.min(axis=(1, 2), initial=NEVER) < NEVER
        return goals, distance, live, np.zeros(KNOWN, np.uint64)

    def perceive(
        self, maze: Maze, tables: Any, states: States, options: Options, rows: Rows, column: int
    ) -> None:
        goals, distance, live, known = tables
        given = maze.neighbours, maze.ground, states, *options
        perceive_alone(*given, goals, distance, live, rows, column)
        perceive_together(*given, live, known, rows, column)
