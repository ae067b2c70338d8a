import warnings

import pytest

from cogarch import Agent, Sampling
from scenarios.sokoban import LevelError

gymnasium = pytest.importorskip("gymnasium")

from gymnasium.utils.env_checker import check_env  # noqa: E402

from scenarios.gym import GymWorld  # noqa: E402

NAME = "scenarios.gym.environment:cogarch/Sokoban-v0"
LEVELS = "; Hall\n######\n#@$ .#\n######\n\n; Room\n#####\n#+  #\n#$* #\n#   #\n#   #\n#####\n"


@pytest.fixture
def file(tmp_path):
    (tmp_path / "two.xsb").write_text(LEVELS)
    return tmp_path / "two.xsb"


@pytest.mark.parametrize("from_file", [True, False])
def test_it_passes_check_env_without_a_warning(file, from_file):
    env = gymnasium.make(NAME, levels=file if from_file else ())
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(env.unwrapped)


def test_moves_rewards_and_the_end(file):
    env = gymnasium.make(NAME, levels=file, render_mode="ansi")
    grid, info = env.reset(options={"level": "Hall"})
    assert (grid.shape, grid[1].tolist(), info["level"]) == ((6, 6), [0, 5, 3, 1, 2, 0], "Hall")
    steps = [env.step(action) for action in (0, 1, 1)]
    assert (steps[0][0] == grid).all()
    assert [step[1:3] for step in steps] == [(-0.1, False), (-0.1, False), (10.9, True)]
    assert env.render() == "######\n#  @*#\n######\n"


def test_the_observation_is_the_board_after_any_moves():
    env = gymnasium.make(NAME)
    env.reset(seed=4)
    env.action_space.seed(4)
    for _ in range(150):
        grid = env.step(env.action_space.sample())[0]
        drawn = ["".join("# .$*@+"[tile] for tile in row) for row in grid]
        assert drawn == env.unwrapped.board.rows


def test_the_agent_learns_it_like_any_other(file):
    agent, world = Agent(sampling=Sampling(2_000)), GymWorld(NAME, levels=file, level="Hall")
    assert agent.solve(world).actions == (1, 1)


def test_a_malformed_level_is_refused_at_once(tmp_path):
    (tmp_path / "bad.xsb").write_text("#####\n#@$ #\n#####\n")
    with pytest.raises(LevelError, match=r"bad\.xsb:1"):
        gymnasium.make(NAME, levels=tmp_path / "bad.xsb")
