"""The 15-puzzle in plain Python: train on ever harder instances, then solve random ones.

Run `python -m benchmarks.puzzle`.
"""

import heapq
import random
import time
from statistics import fmean

from benchmarks.commands import table
from cogarch import Agent, Bound, World

SIDE = 4
GOAL = (*range(1, SIDE * SIDE), 0)
MOVES = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


def distance(tile: int, place: int) -> int:
    (row, column), (home_row, home_column) = divmod(place, SIDE), divmod(tile - 1, SIDE)
    return abs(row - home_row) + abs(column - home_column)


def slides(tiles: tuple[int, ...]) -> dict[str, int]:
    """Return each way that the gap can go, with the place of the tile there."""
    row, column = divmod(tiles.index(0), SIDE)
    beside = {move: (row + down, column + right) for move, (down, right) in MOVES.items()}
    return {m: SIDE * r + c for m, (r, c) in beside.items() if 0 <= r < SIDE and 0 <= c < SIDE}


class Puzzle(World):
    """An option's percepts are the distances of the tile that it moves, before and after."""

    def __init__(self, shuffles: int, seed: int) -> None:
        self.start, dice = GOAL, random.Random(seed)
        for _ in range(shuffles):
            self.start = self.successor(self.start, dice.choice([*slides(self.start)]))

    def options(self, tiles):
        gap = tiles.index(0)
        return {
            move: {"before": distance(tiles[place], place), "after": distance(tiles[place], gap)}
            for move, place in slides(tiles).items()
        }

    def successor(self, tiles, move):
        after, place = list(tiles), slides(tiles)[move]
        after[tiles.index(0)], after[place] = tiles[place], 0
        return tuple(after)

    def solved(self, tiles):
        return tiles == GOAL


class Described(Puzzle):
    """A state has percepts too: the distance of each tile."""

    def state_percepts(self, tiles):
        return {f"tile-{tile}": distance(tile, place) for place, tile in enumerate(tiles) if tile}


def instances() -> list[tuple[int, ...]]:
    """Return 100 solvable orders of the tiles, each as likely as any other."""
    dice, found = random.Random("instances"), []
    while len(found) < 100:
        tiles = dice.sample(GOAL, len(GOAL))
        order = [tile for tile in tiles if tile]
        inversions = sum(a > b for i, a in enumerate(order) for b in order[i + 1 :])
        if (inversions + tiles.index(0) // SIDE) % 2:
            found.append(tuple(tiles))
    return found


def greedy(start: tuple[int, ...]) -> tuple[int, int]:
    """Return the states that greedy search on the sum of distances expands, and its moves."""
    world, moves, waiting, expanded = Puzzle(0, 0), {start: 0}, [(0, 0, start)], 0
    while GOAL not in moves:
        tiles, expanded = heapq.heappop(waiting)[2], expanded + 1
        for after in (world.successor(tiles, move) for move in slides(tiles)):
            if after not in moves:
                moves[after] = moves[tiles] + 1
                away = sum(distance(tile, place) for place, tile in enumerate(after) if tile)
                heapq.heappush(waiting, (away, len(moves), after))
    return expanded, moves[GOAL]


def learned(kind: type[Puzzle], without: tuple[str, ...], states: int) -> list[object]:
    """Train for 100 problems, or two minutes. Return the figures for the random instances."""
    agent, began = Agent(bound=Bound(states=states), without=without), time.process_time()
    for seed in range(100):
        if time.process_time() - began < 110:
            agent.solve(kind(10 + 3 * seed, seed))
    trained, agent.learning.frozen, figures = time.process_time(), True, []
    for start in instances():
        world = kind(0, 0)
        world.start = start
        episode = agent.solve(world)
        figures.append((episode.solved, episode.expanded, len(episode.steps)))
    solved = [each for each in figures if each[0]]
    moves = f"{fmean(each[2] for each in solved):,.0f}" if solved else ""
    effort = f"{fmean(each[1] for each in figures):,.0f}", moves
    return [
        f"{trained - began:.0f} s",
        len(solved),
        *effort,
        f"{time.process_time() - trained:.0f} s",
    ]


def main() -> None:
    """Print a row for each kind of percept, and for the baselines."""
    began = time.process_time()
    means = [f"{fmean(column):,.0f}" for column in zip(*map(greedy, instances()), strict=True)]
    rows = [
        ["greedy search, written by hand", "", 100, *means, f"{time.process_time() - began:.0f} s"],
        ["the moved tile's distances", *learned(Puzzle, (), 50_000)],
        ["every tile's distance", *learned(Described, (), 50_000)],
        ["the moved tile's, without values", *learned(Puzzle, ("values",), 10_000)],
    ]
    table(["Percepts", "Training", "Solved", "Mean expanded", "Moves", "CPU"], rows)


if __name__ == "__main__":
    main()
