"""Easier versions of a level, to practise on."""

from collections.abc import Iterator

import numpy as np

from scenarios.sokoban import kernel
from scenarios.sokoban.board import Board
from scenarios.sokoban.maze import Maze
from scenarios.sokoban.percepts.informed import Informed
from scenarios.sokoban.percepts.informed.distances import NEVER

GROWTH = 1.4


def with_fewer_boxes(maze: Maze) -> Iterator[Board]:
    """Yield the level with one box, two, and ever more. Each is near a goal that fills early."""
    board, content = maze.board, maze.content(maze.state(maze.board))
    goals, distance, *_ = Informed().prepare(maze)
    boxes = np.flatnonzero(content >= kernel.BOX)
    costs = distance[boxes].min(axis=1).astype(int)
    costs[costs == 0] = NEVER - 1  # a box that is there already teaches nothing
    filled = np.unpackbits(maze.order.stages.view(np.uint8), axis=1, bitorder="little")[:, goals]
    chosen: dict[int, int] = {}
    wanted = 1
    for goal in np.argsort(-filled.sum(axis=0, dtype=int), kind="stable").tolist():
        if len(chosen) + 1 >= len(boxes) or costs[box := costs[:, goal].argmin(), goal] >= NEVER:
            continue
        chosen[goals[goal]], costs[box] = boxes[box], NEVER
        if len(chosen) == wanted:
            targets, firsts = (map(maze.cell, each) for each in (chosen.keys(), chosen.values()))
            yield Board.from_cells(board.walls, targets, firsts, board.player)
            wanted = int(np.ceil(wanted * GROWTH))
