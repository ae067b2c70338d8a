import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenarios.sokoban.board import MAX_SIDE, Board, LevelError, parse_level
from scenarios.sokoban.runlength import RunLengthError, expand
from tests.scenarios.sokoban.checker import solves

ROOM = """\
  ####
###  #
#+$$ #
# *.##
#####"""


def room(width, height, boxes=1):
    inside = ("@" + "$." * boxes).ljust((width - 2) * (height - 2))
    rows = (inside[at : at + width - 2] for at in range(0, len(inside), width - 2))
    return "\n".join(["#" * width, *(f"#{row}#" for row in rows), "#" * width])


def test_cells():
    board = parse_level(ROOM)
    assert (board.width, board.height, board.player) == (6, 5, (1, 2))
    assert board.boxes == {(2, 2), (3, 2), (2, 3)}
    assert board.goals == {(1, 2), (2, 3), (3, 3)}
    assert board.floor == {(3, 1), (4, 1), (1, 2), (2, 2), (3, 2), (4, 2), (1, 3), (2, 3), (3, 3)}
    assert len(board.walls) == ROOM.count("#")
    assert not board.solved
    assert str(board) == ROOM


def test_a_board_is_a_value():
    board = parse_level(ROOM)
    redrawn = Board.from_cells(board.walls, board.goals, board.boxes, board.player)
    assert len({board, redrawn, pickle.loads(pickle.dumps(board))}) == 1
    with pytest.raises(AttributeError):
        board.text = ""


@pytest.mark.parametrize(
    "text",
    [
        ROOM.replace(" ", "-"),
        ROOM.replace(" ", "_"),
        ROOM.replace(" ", "\N{NO-BREAK SPACE}"),
        ROOM.translate(str.maketrans("+$*#", "PbBW")),
        ROOM.replace("\n", "  \r\n"),
        "\n" + "\n".join(f"    {row}" for row in ROOM.split("\n")) + "\n    ",
        "\n".join(f"\t{row}" for row in ROOM.split("\n")),
        "2-4#|3#2-#|#+2$-#|#-*.2#|2(2(#))#|",
    ],
)
def test_other_notations_give_the_same_board(text):
    assert parse_level(text) == parse_level(ROOM)


def test_decorative_boxes_and_solved_boards_are_legitimate():
    board = parse_level("#######\n#@*#*##\n#######")
    assert board.solved
    assert board.boxes - board.floor == {(4, 1)}


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("", 1, "no player"),
        ("#####\n# $.#\n#####", 1, "no player"),
        ("#####\n#@$.#\n#@  #\n#####", 3, "2 players"),
        ("#####\n#@  #\n#####", 1, "no box"),
        ("#####\n#@$ #\n#####", 1, "1 box and 0 goals"),
        ("#####\n#@$.#\n#x  #\n#####", 3, "'x' is not"),
        ("#####\n#@$.#\n#    \n#####", 3, "do not shut"),
        ("#####\n#@$.#", 2, "do not shut"),
        ("5#\n#@$.2(#\n5#", 2, "never closed"),
        ("99(99(99(99(99(#)))))", 1, "expands to more"),
        (room(MAX_SIDE + 1, 3), 1, "limit is 128"),
        (room(5, MAX_SIDE + 1), 1, "limit is 128"),
        (room(60, 60, boxes=1001), 1, "limit is 1,000"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_malformed_level_names_line_and_cause(text, line, cause):
    with pytest.raises(LevelError, match=cause) as caught:
        parse_level(text)
    assert caught.value.line == line


def test_the_largest_board_is_accepted():
    assert len(parse_level(room(MAX_SIDE, MAX_SIDE, boxes=1000)).boxes) == 1000


ENCODED_AND_PLAIN = st.recursive(
    st.builds(lambda n, c: (f"{n}{c}", n * c), st.integers(1, 12), st.sampled_from("#-$")),
    lambda parts: st.builds(
        lambda n, inner: (
            f"{n}({''.join(encoded for encoded, _ in inner)})",
            n * "".join(plain for _, plain in inner),
        ),
        st.integers(1, 3),
        st.lists(parts, min_size=1, max_size=3),
    ),
    max_leaves=6,
)


@given(ENCODED_AND_PLAIN)
def test_runs_expand_up_to_the_limit_and_no_further(pair):
    encoded, plain = pair
    assert expand(encoded, limit=len(plain)) == plain
    with pytest.raises(RunLengthError):
        expand(encoded, limit=len(plain) - 1)


@pytest.mark.parametrize("text", ["3", "#)", "(#", "0#", "(#2)", "9" * 5000 + "#"], ids=len)
def test_malformed_runs(text):
    with pytest.raises(RunLengthError):
        expand(text, limit=100)


@pytest.mark.parametrize(
    ("lurd", "verdict"),
    [("rR", True), ("r", False), ("rr", False), ("RR", False), ("rRR", False), ("lrrR", False)],
)
def test_the_judge_itself(lurd, verdict):
    assert solves("#@ $.#", lurd) == verdict
