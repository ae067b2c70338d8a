"""New levels, made as Boxoban's were: carve a room, then play backward.

Boxes start on their goals and are pulled about at random. Each pull undoes a push, so every
position on the way can be solved, and the most tangled one is kept.
"""

from math import isqrt
from random import Random

import numpy as np

from cogarch.errors import CogarchError
from learners.kernels import njit
from scenarios.sokoban.board import MAX_SIDE, Board, Cell
from scenarios.sokoban.kernel import BOX, BOX_ON_GOAL, OFFSETS, Array, is_free, shift, walk
from scenarios.sokoban.maze import Maze

MIN_SIDE = 5
MAX_GENERATED_BOXES = 100
CELLS_PER_BOX = 8  # inside the outer wall; with fewer, boxes cannot be pulled past each other

_BRUSHES = (
    ((-1, 0), (0, 0), (1, 0)),
    ((0, -1), (0, 0), (0, 1)),
    ((-1, 0), (0, 0), (0, 1)),
    ((0, 0), (1, 0), (0, 1)),
    ((-1, 0), (0, 0), (-1, 1), (0, 1)),
)
_TURN_CHANCE = 0.35
_PULLS_PER_BOX = 12  # at least; more in a large room
_GAMES = 20  # played backward in each room, at most
_WORK = 20_000_000  # pulls times cells in one kernel call, so that Ctrl-C is heard
_ROOMS = 5  # tried in search of one where every box leaves the goals


def generate(seed: int | str, *, width: int = 10, height: int = 10, boxes: int = 4) -> Board:
    """Return an unsolved board that can be solved. The same arguments give the same board.

    `width` and `height` include the outer wall. Raise CogarchError if the sizes are out of range.

    >>> print(generate(1, width=7, height=6, boxes=2))
    #######
    #     #
    #@$  .#
    # $ . #
    #  ####
    #######
    """
    _check(width, height, boxes)
    random = Random(str(seed))
    found: list[Board] = []
    while len(found) < _ROOMS and (not found or "*" in found[-1].text):
        board = _scrambled(_room(random, width, height, boxes), random, boxes)
        if not board.solved:
            found.append(board)
    return min(found, key=lambda board: board.text.count("*"))


def _check(width: int, height: int, boxes: int) -> None:
    if not MIN_SIDE <= min(width, height) <= max(width, height) <= MAX_SIDE:
        raise CogarchError(f"width and height must be from {MIN_SIDE} to {MAX_SIDE}")
    most = min(MAX_GENERATED_BOXES, (width - 2) * (height - 2) // CELLS_PER_BOX)
    if not 1 <= boxes <= most:
        raise CogarchError(f"boxes must be from 1 to {most} in a room of {width} by {height}")


def _room(random: Random, width: int, height: int, boxes: int) -> Board:
    """Carve floor out of solid wall along a random walk, and stand the player on it."""
    inside = (width - 2) * (height - 2)
    wanted = min(inside - 1, max(inside * random.uniform(0.4, 0.6), 5 * boxes + 6))
    x, y = random.randint(1, width - 2), random.randint(1, height - 2)
    dx, dy = random.choice(OFFSETS)
    floor: set[Cell] = set()
    while len(floor) < wanted:
        if random.random() < _TURN_CHANCE:
            dx, dy = random.choice(OFFSETS)
        x, y = min(max(x + dx, 1), width - 2), min(max(y + dy, 1), height - 2)
        brush = ((x + right, y + down) for right, down in random.choice(_BRUSHES))
        floor.update((x, y) for x, y in brush if 0 < x < width - 1 and 0 < y < height - 1)
    walls = [(x, y) for x in range(width) for y in range(height) if (x, y) not in floor]
    return Board.from_cells(walls, (), (), (x, y))


def _scrambled(room: Board, random: Random, boxes: int) -> Board:
    maze = Maze(room)
    pulls = min(boxes * max(_PULLS_PER_BOX, 2 * isqrt(maze.size)), _WORK // maze.size)
    games = min(_WORK // (pulls * maze.size), _GAMES)
    starts = np.array([random.sample(range(maze.size), boxes + 1) for _ in range(games)])
    dice = np.frombuffer(random.randbytes(2 * games * pulls), "<u2").reshape(games, pulls)
    best = np.zeros((2, boxes + 1), np.int64)
    _play_backward(maze.neighbours, maze.ground, maze.cells, starts, dice.astype(np.int64), best)
    start, end = ([maze.cell(number) for number in row] for row in best.tolist())
    return Board.from_cells(room.walls, start[:-1], end[:-1], end[-1])


@njit(cache=True)
def _play_backward(
    neighbours: Array, ground: Array, cells: Array, starts: Array, dice: Array, best: Array
) -> None:
    """Fill `best` with the start of one game and the best position that any game reached.

    starts  int64[games, boxes + 1]  the cells of the goals, then the player's
    dice    int64[games, pulls]      a random number for each pull
    best    int64[2, boxes + 1]      rows like those of `starts`

    A position is better if fewer boxes are on goals, and then by Boxoban's score: how far the
    boxes have come, times how often the player turned to another box.
    """
    boxes, record = starts.shape[1] - 1, (0, 0)
    content, now = np.empty(len(ground), np.uint8), np.empty(boxes + 1, np.int64)
    steps, reach = np.empty(len(ground), np.uint32), np.empty(len(ground), np.uint32)
    for game in range(len(starts)):
        goals, last, turns = starts[game], -1, 0
        for cell in range(len(ground)):
            content[cell] = ground[cell]
        for piece in range(boxes + 1):
            now[piece] = goals[piece]
            if piece < boxes:
                content[goals[piece]] = BOX_ON_GOAL
        for die in dice[game]:
            walk(neighbours, content, now[boxes], steps, reach)
            box = _pull(neighbours, content, steps, now, die)
            if box < 0:
                break
            last, turns, astray, distance = box, turns + (box != last), 0, 0
            for box in range(boxes):
                astray += content[now[box]] == BOX
                distance += abs(cells[now[box], 0] - cells[goals[box], 0])
                distance += abs(cells[now[box], 1] - cells[goals[box], 1])
            if (astray, distance * turns) > record:
                record = (astray, distance * turns)
                for piece in range(boxes + 1):
                    best[0, piece], best[1, piece] = goals[piece], now[piece]


@njit(cache=True)
def _pull(neighbours: Array, content: Array, steps: Array, now: Array, die: int) -> int:
    """Make the first possible pull from the one that `die` names. Return its box, or -1."""
    boxes = len(now) - 1
    for offset in range(4 * boxes):
        box, direction = divmod((die + offset) % (4 * boxes), 4)
        stand = int(neighbours[now[box], direction])
        behind = neighbours[stand, direction]
        if steps[stand] > 0 and is_free(content[behind]):
            shift(content, now[box], stand)
            now[box], now[boxes] = stand, behind
            return box
    return -1
