import json
from pathlib import Path

import pytest

from cogarch import Agent
from cogarch.cli.main import main
from scenarios.sokoban import Sokoban, generator
from scenarios.sokoban.levels import read_levels
from tests.scenarios.sokoban.checker import solves

MICROBAN = Path(__file__).parents[4] / "shared" / "levels" / "collections" / "Microban.txt"
ROOM = "########|#      #|# $ #  #|#   #@ #|#    . #|#      #|########"


def solved_by_rgoal(agent, board):
    world = Sokoban(board, "local", moves=True)
    episode = agent.solve(world)
    assert solves(world.maze.board, world.solution)
    assert [impasse.ending for impasse in episode.impasses] in ([], ["converged"])
    return episode


def test_stand_never_pushes_and_bring_ends_with_the_box_on_its_cell():
    episode = solved_by_rgoal(Agent(learner="rgoal"), ROOM)
    for step, move in zip(episode.steps, episode.world.solution, strict=True):
        assert str(step.goals[0]) == "bring(5, 4)"
        assert step.goals[-1].name == ("bring" if move.isupper() else "stand")


@pytest.mark.parametrize("boxes", [1, 2])
def test_generated_levels_are_solved(boxes):
    agent = Agent(learner="rgoal")
    for seed in range(4):
        solved_by_rgoal(agent, generator.generate(f"{seed}", width=7, height=7, boxes=boxes))


def test_walking_is_learned_once_for_a_floor():
    agent, again = Agent(learner="rgoal", compiler=None), ROOM.replace(" . ", ".  ")
    solved_by_rgoal(agent, ROOM)
    reused = solved_by_rgoal(agent, again).impasses[0].steps
    afresh = solved_by_rgoal(Agent(learner="rgoal", compiler=None), again).impasses[0].steps
    assert reused < afresh / 2


def test_values_do_not_carry_over_to_another_floor():
    agent = Agent(learner="rgoal", compiler=None)
    solved_by_rgoal(agent, ROOM)
    opened = ROOM.replace("# $ #  #", "# $    #").replace("#   #@ #", "#    @ #")
    first = solved_by_rgoal(Agent(learner="rgoal", compiler=None), opened)
    assert len(solved_by_rgoal(agent, opened).steps) == len(first.steps)


def test_stand_learns_to_walk_towards_its_cell():
    agent = Agent(learner="rgoal")
    solved_by_rgoal(agent, ROOM)
    best = next(rule for rule in agent.rules if rule.name.startswith("for*stand*"))
    assert "^subgoal stand ^subgoal-ahead" in str(best)


def test_a_box_stuck_along_a_wall_is_unsolvable():
    world = Sokoban("#######|#  $  #|# @ . #|#######", moves=True)
    assert Agent(learner="rgoal").solve(world).reason == "unsolvable"


def test_the_command_traces_calls_and_returns(tmp_path, capsys):
    (tmp_path / "room.xsb").write_text(ROOM.replace("|", "\n"))
    command = ["sokoban", "solve", str(tmp_path / "room.xsb"), "--learner", "rgoal", "--trace"]
    assert main(command) == 0
    assert "call bring(5, 4)\n  call stand(" in capsys.readouterr().out
    assert main([*command, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["solved"]


@pytest.mark.skipif(not MICROBAN.exists(), reason="needs the Microban levels")
def test_microbans_first_levels_with_one_or_two_boxes():
    agent = Agent(learner="rgoal", compiler=None)
    for level in read_levels(MICROBAN)[:30]:
        if len(level.board.boxes) <= 2:
            assert "call" in solved_by_rgoal(agent, level.board).trace()
