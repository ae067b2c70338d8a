"""The 15-puzzle in plain Python."""

import random

from cogarch import World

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

    def describe(self, tiles):
        return {f"tile-{tile}": distance(tile, place) for place, tile in enumerate(tiles) if tile}
