"""The kernel and the percepts, against slow and obvious judges."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cogarch import Agent, CogarchError, Sweep
from scenarios.sokoban import LOCAL, Board, PlainSense, Sokoban, generate
from scenarios.sokoban.percepts.local import WINDOW, cell_name

STEPS = {"up": (0, -1), "right": (1, 0), "down": (0, 1), "left": (-1, 0)}
seeds = st.integers(0, 10_000)


def offered(world, state=None):
    state = world.state if state is None else state
    options = world.options(state)
    rows = world.perceive(state, options)
    return {
        world.action(a): world.percepts.decode(row)
        for a, row in zip(options.actions, rows, strict=True)
    }


def reach(board):
    free, found = board.floor - board.boxes, {board.player}
    while more := {(x + dx, y + dy) for x, y in found for dx, dy in STEPS.values()} & free - found:
        found |= more
    return found


def holds(board, cell):
    if cell not in board.floor:
        return "wall"
    return [["floor", "goal"], ["box", "box-on-goal"]][cell in board.boxes][cell in board.goals]


@settings(max_examples=15)
@given(seeds)
def test_options_are_the_legal_pushes_and_the_window_is_turned(seed):
    board = generate(seed, width=9, height=8, boxes=3)
    near, options = reach(board), offered(Sokoban(board, "local"))
    assert set(options) == {
        ((x, y), way)
        for (x, y), (way, (dx, dy)) in itertools.product(board.boxes & board.floor, STEPS.items())
        if (x - dx, y - dy) in near and (x + dx, y + dy) in board.floor - board.boxes
    }
    for ((x, y), way), percepts in options.items():
        dx, dy = STEPS[way]
        for ahead, right in WINDOW:
            cell = x + (ahead + 1) * dx - right * dy, y + (ahead + 1) * dy + right * dx
            assert percepts[cell_name(ahead, right)] == holds(board, cell)
            assert (percepts[f"reach-{cell_name(ahead, right)}"] == "yes") == (cell in near)


def converged(board, percepts="informed"):
    agent, world = Agent(frozen=True, learner=Sweep(converge=True)), Sokoban(board, percepts)
    agent.solve(world)
    return world, agent.arbiter.workspace


@settings(max_examples=25)
@given(seeds)
def test_what_is_called_a_deadlock_cannot_be_won(seed):
    world, workspace = converged(generate(seed, width=8, height=8, boxes=3))
    if workspace.space is not None:
        space = workspace.space
        expanded = np.flatnonzero(space.nodes["count"])
        states = space.states[expanded[np.argsort(space.nodes["first"][expanded])]]
        deadlock = world.perceive(states, world.options(states))[
            :, world.percepts.columns["deadlock"]
        ]
        assert not (workspace.values.q[deadlock > 0] > 0).any()


@pytest.mark.parametrize(
    ("board", "action", "expected"),
    [
        ("#####|#   #|#@$ #|# . #|#####", ((2, 2), "right"), {"deadlock": "dead-cell"}),
        ("######|#.   #|# $$ #|# @ .#|#    #|######", ((2, 2), "up"), {"deadlock": "none"}),
        ("######|#.$  #|#  $ #|#  @.#|######", ((3, 2), "up"), {"deadlock": "too-few-goals"}),
        ("#######|#. $ .#|#   $ #|#   @ #|#######", ((4, 2), "up"), {"deadlock": "stuck"}),
        (
            "#######|#     #|# @$ .#|#     #|#######",
            ((3, 2), "right"),
            {
                "distance": 1,
                "matching-change": -1,
                "route": "shorter",
                "onward": "closer",
                "undo": "yes",
            },
        ),
        (
            "#######|#@$  .#|#######",
            ((2, 1), "right"),
            {"shut-off": 2, "pen": "into", "undo": "no"},
        ),
    ],
)
def test_informed_percepts(board, action, expected):
    percepts = offered(Sokoban(board))[action]
    assert {name: percepts[name] for name in expected} == expected


@settings(max_examples=10)
@given(seeds)
def test_distance_is_the_fewest_pushes_for_a_lone_box(seed):
    board = generate(seed, width=8, height=8, boxes=1)
    for ((x, y), way), percepts in offered(Sokoban(board)).items():
        dx, dy = STEPS[way]
        after = Board.from_cells(board.walls, board.goals, [(x + dx, y + dy)], (x, y))
        episode = Agent(frozen=True).solve(Sokoban(after))
        assert (percepts["deadlock"] == "none") == episode.solved
        assert not episode.solved or percepts["distance"] == min(len(episode.steps), 12)


def test_coordinates():
    percepts = offered(Sokoban("######|# .  #|# $  #|# @  #|######", "coordinates", moves=True))
    up = percepts[(2, 2), "up"]
    assert [up[name] for name in ("name", "x", "y", "box-x", "box-y")] == ["up", 2, 3, 2, 2]
    assert [up[name] for name in ("up1", "up2", "up3", "left2")] == ["box", "goal", "wall", "wall"]


def test_a_plain_function_is_a_percept():
    low = PlainSense("low", ("no", "yes"), lambda board, cell, way: "yes" if cell[1] > 1 else way)
    assert (
        offered(Sokoban("#####|#####|#@$.#|#####", [*LOCAL, low]))[(2, 2), "right"]["low"] == "yes"
    )
    with pytest.raises(CogarchError, match="percept low is 'right'"):
        offered(Sokoban("#@$.#", [*LOCAL, low]))
