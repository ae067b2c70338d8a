import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenarios.sokoban.board import parse_level
from scenarios.sokoban.verify import SolutionError, replay, verify
from tests.scenarios.sokoban.checker import solves

ROOM = parse_level("######|#    #|#@$. #|# *  #|######")


def test_replay_gives_each_board():
    boards = replay(ROOM, "Ru")
    assert [(board.player, board.solved) for board in boards] == [
        ((1, 2), False),
        ((2, 2), True),
        ((2, 1), True),
    ]
    assert boards[0] == ROOM


@pytest.mark.parametrize(
    ("lurd", "cause"),
    [
        ("", "1 of 2 boxes off"),
        ("RR", "1 of 2 boxes off"),
        ("l", r"move 1 \(l\) is blocked"),
        ("urD", r"move 3 \(D\) is blocked"),
        ("r", "upper case"),
        ("U", "lower case"),
        ("Rx", "move 2 .* none of"),
        ("9999(9999(ud))", "expands to more"),
    ],
)
def test_wrong_solutions_say_why(lurd, cause):
    with pytest.raises(SolutionError, match=cause):
        verify(ROOM, lurd)


def test_a_box_walled_off_from_the_goals_is_not_solved():
    with pytest.raises(SolutionError):
        verify(parse_level("#@$.#$#.#"), "R")


@given(st.sampled_from(["", "R", "udR", "Rur"]), st.text("lurdlurdLURD", max_size=4))
def test_agrees_with_the_independent_judge(opening, ending):
    lurd = opening + ending
    if solves(ROOM, lurd):
        assert verify(ROOM, lurd) == lurd
    else:
        with pytest.raises(SolutionError):
            verify(ROOM, lurd)
