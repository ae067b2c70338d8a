import json

import numpy as np
import pytest

from cogarch import Agent, Sampling, WorldError
from cogarch.cli.main import main

gymnasium = pytest.importorskip("gymnasium")
spaces = gymnasium.spaces

from scenarios.gym import GymWorld  # noqa: E402


class Door(gymnasium.Env):
    """Say which side the light is on, and whether it is bright. It has no tables to read."""

    observation_space = spaces.Dict(
        name=spaces.Discrete(2), lamp=spaces.Tuple([spaces.MultiBinary(1)])
    )
    action_space = spaces.MultiDiscrete([2, 2], start=[1, 0])

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        side, bright = self.np_random.integers(2, size=2)
        self.seen = {"name": side, "lamp": (np.array([bright], np.int8),)}
        return self.seen, {}

    def step(self, action):
        assert self.action_space.contains(action)
        right = action.tolist() == [1 + self.seen["name"], self.seen["lamp"][0][0]]
        return self.seen, float(right), True, False, {"is_success": right}


def test_nested_observations_and_several_discrete_actions():
    agent, world = Agent(sampling=Sampling(1_000)), GymWorld(Door())
    assert agent.solve(world).solved
    assert agent.evaluate(world).mean_return == 1
    assert {percept.name for percept in agent.percepts} == {"name", "lamp-0-0", "obs-name"}


def test_a_slippery_lake_is_learned_through_reset_and_step():
    agent, lake = Agent(seed=7), GymWorld("FrozenLake-v1")
    agent.attach(lake)
    agent.run(3)
    assert (lake.env.unwrapped.s,) == lake.state.saved.seen
    assert lake.env._elapsed_steps == len(agent.episode.steps)
    played = agent.evaluate(lake, 1_000, seed=1)
    assert (played.mean_return > 0.69, played.ties) == (True, 0)


def test_taxi_is_played_at_its_best_by_rules_alone():
    agent, taxi = Agent(), GymWorld(max(n for n in gymnasium.registry if n.startswith("Taxi")))
    agent.solve(taxi)
    played = agent.evaluate(taxi, 500)
    assert played.returns.min() >= 3  # the longest best trip takes 18 steps


def test_going_back_rolls_the_dice_anew():
    lake = GymWorld("FrozenLake-v1")
    Agent().attach(lake)
    assert len({lake.key(lake.successor(lake.state, 1)) for _ in range(40)}) == 3


def test_an_environment_that_does_not_repeat_itself_must_be_learned_for_real():
    class Unseeded(Door):
        resets = 0

        def reset(self, *, seed=None, options=None):
            self.resets += 1
            return super().reset(seed=self.resets)

    with pytest.raises(WorldError, match="reversible=False"):
        Agent().solve(GymWorld(Unseeded()))
    agent, world = Agent(), GymWorld(Unseeded(), reversible=False)
    for _ in range(200):
        agent.solve(world)
    assert agent.evaluate(world).mean_return == 1


def test_the_command_learns_saves_and_evaluates(capsys, tmp_path):
    command = ["gym", "CliffWalking-v1", "--json", "--episodes", "5", "--seed", "2"]
    assert main([*command, "--samples", "8000", "--save", str(tmp_path / "k")]) == 0
    assert main([*command, "--load", str(tmp_path / "k"), "--frozen"]) == 0
    learned, played, again = map(json.loads, capsys.readouterr().out.splitlines())
    assert (learned["rules"] > 0, played["mean_return"]) == (True, -13)
    assert again == played
    assert main(["gym", "CartPole-v1", "--load", str(tmp_path / "k")]) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Pendulum-v1"], "only discrete"),
        (["CartPol-v1"], "Did you mean: `CartPole`"),
        (["FrozenLake-v1", "--setting", "slippery"], "NAME=VALUE"),
        (["FrozenLake-v1", "--setting", "wet=1"], "wet"),
    ],
)
def test_the_command_says_what_is_wrong(arguments, message, capsys):
    assert main(["gym", *arguments]) == 2
    assert message in capsys.readouterr().err
