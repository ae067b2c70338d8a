"""Time reading level files and generating levels, and compare how hard the two kinds are."""

import argparse
from statistics import median
from time import process_time

from benchmarks.commands import table
from scenarios.sokoban import kernel
from scenarios.sokoban.board import Board
from scenarios.sokoban.generator import generate
from scenarios.sokoban.levels import read_levels
from scenarios.sokoban.maze import Maze

SAMPLE = 100


def fewest_pushes(board: Board) -> tuple[int, int]:
    """Search breadth first. Return the shortest solution's pushes, and the states expanded."""
    maze = Maze(board)
    states, seen, pushes, expanded = maze.state(board, moves=False), set(), 0, 0
    while len(states):
        pushes, expanded = pushes + 1, expanded + len(states)
        options = kernel.options(maze.neighbours, maze.ground, states, False)
        after, kinds = kernel.successors(maze.neighbours, maze.ground, states, *options, False)
        if kernel.SOLVED in kinds:
            return pushes, expanded
        keys = {row[: kernel.PLAYER].tobytes(): at for at, row in enumerate(after)}
        states = after[[at for key, at in keys.items() if key not in seen]]
        seen.update(keys)
    raise ValueError(f"this level has no solution:\n{board}")


def row(name: str, boards: list[Board], seconds: float) -> list[str]:
    pushes, states = map(median, zip(*map(fewest_pushes, boards[:SAMPLE]), strict=True))
    each = 1e6 * seconds / len(boards)
    return [f"{len(boards):,} {name}", f"{each:.0f} µs", f"{pushes:g}", f"{states:,.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("boxoban", help="a Boxoban file or folder")
    path = parser.parse_args().boxoban
    generate("compile the kernels")
    start = process_time()
    read = [level.board for level in read_levels(path) if level.board]
    middle = process_time()
    generated = [generate(seed) for seed in range(1000)]
    end = process_time()
    table(
        ["Levels", "Time for each", f"Median of {SAMPLE}: fewest pushes", "States, breadth first"],
        [row("read", read, middle - start), row("generated", generated, end - middle)],
    )


if __name__ == "__main__":
    main()
