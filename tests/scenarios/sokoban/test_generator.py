from statistics import median

import pytest

from cogarch.errors import CogarchError
from scenarios.sokoban.board import parse_level
from scenarios.sokoban.generator import generate
from tests.scenarios.sokoban.checker import STEPS, solves


def shortest_solution(board):
    """Breadth-first search over single moves, sharing no code with the product."""
    floor, goals = board.floor, board.goals
    paths = {(board.player, board.boxes): ""}
    for (x, y), boxes in (queue := list(paths)):
        path = paths[(x, y), boxes]
        if boxes == goals:
            return path
        for move, (dx, dy) in STEPS.items():
            entered, beyond = (x + dx, y + dy), (x + 2 * dx, y + 2 * dy)
            pushing = entered in boxes
            if entered not in floor or (pushing and (beyond not in floor or beyond in boxes)):
                continue
            state = (entered, boxes ^ {entered, beyond} if pushing else boxes)
            if state not in paths:
                paths[state] = path + (move.upper() if pushing else move)
                queue.append(state)
    return None


@pytest.mark.parametrize(("width", "height", "boxes"), [(5, 5, 1), (12, 5, 2), (7, 7, 3)])
def test_boards_are_well_formed_unsolved_and_solvable(width, height, boxes):
    for seed in range(40):
        board = generate(seed, width=width, height=height, boxes=boxes)
        assert parse_level(str(board)) == board
        assert (board.width, board.height, len(board.boxes)) == (width, height, boxes)
        assert not board.solved
        assert solves(board, shortest_solution(board))


def test_boards_are_not_trivial():
    solutions = [
        shortest_solution(generate(seed, width=8, height=8, boxes=2)) for seed in range(20)
    ]
    assert median(sum(map(str.isupper, lurd)) for lurd in solutions) >= 5


def test_the_seed_alone_decides():
    boards = [generate(seed) for seed in range(-100, 100)]
    assert boards == [generate(seed) for seed in range(-100, 100)]
    assert len({board.walls for board in boards}) == 200
    assert not any(board.boxes & board.goals for board in boards)


@pytest.mark.parametrize("sizes", [{"width": 4}, {"height": 129}, {"boxes": 0}, {"boxes": 9}])
def test_impossible_sizes_are_refused(sizes):
    with pytest.raises(CogarchError, match="must be from"):
        generate(0, **sizes)
