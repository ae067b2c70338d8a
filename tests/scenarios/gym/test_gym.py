import json
import random

import numpy as np
import pytest

from cogarch import Agent, Sampling, WorldError
from cogarch.cli.main import main
from tests.worlds import rule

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
    played = agent.evaluate(lake, 100, seed=1)
    assert (played.mean_return > 0.6, played.ties) == (True, 0)


def test_taxi_is_played_at_its_best_by_rules_alone():
    agent, taxi = Agent(), GymWorld(max(n for n in gymnasium.registry if n.startswith("Taxi")))
    agent.solve(taxi)
    played = agent.evaluate(taxi, 100)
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


class Bet(gymnasium.Env):
    """Betting pays 1 with chance 0.3, and passing 0.5. The table says nothing of the card."""

    observation_space, action_space = spaces.Discrete(200), spaces.Discrete(2)

    def __init__(self, dealt):
        self.dealt = dealt

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.card, self.table = self.np_random.random(), int(self.np_random.integers(200))
        self.own = random.Random(seed)
        return self.table, {}

    def step(self, action):
        cards = {
            "in step": self.np_random.random(),
            "at reset": self.card,
            "own": self.own.random(),
        }
        return self.table, float(cards[self.dealt] < 0.3) if action else 0.5, True, False, {}


@pytest.mark.parametrize("dealt", ["at reset", "own"])
def test_chance_that_is_hidden_is_not_exploited(dealt):
    world = GymWorld(Bet(dealt))
    assert (world.hides_chance, GymWorld(Bet("in step")).hides_chance) == (True, False)
    agents = (Agent(seed=seed, sampling=Sampling(samples=3_000)) for seed in range(4))
    assert [agent.solve(world).reward for agent in agents] == [0.5] * 4


class Locks(gymnasium.Env):
    """One of three doors is locked, and only the mask says which."""

    observation_space, action_space = spaces.Discrete(1), spaces.Discrete(3)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.locked = int(self.np_random.integers(3))
        return 0, {"action_mask": (np.arange(3) != self.locked).astype(np.int8)}

    def step(self, door):
        assert door != self.locked
        return 0, float(door), True, False, {}


@pytest.mark.parametrize("reversible", [True, False])
def test_a_masked_action_is_never_taken(reversible):
    agent, world = Agent(sampling=Sampling(500)), GymWorld(Locks(), reversible=reversible)
    for _ in range(1 if reversible else 80):
        agent.solve(world)
    assert set(agent.evaluate(world, 40).returns) == {1, 2}


@pytest.mark.filterwarnings("ignore::cogarch.LearningWarning")
def test_an_end_with_the_same_observation_is_no_deadlock():
    agent = Agent(sampling=Sampling(samples=300), rehearse=False)
    table = GymWorld("Blackjack-v1", names=["hand", "dealer", "ace"])
    agent.add_rules(rule("stick", "^name |0| ^hand >= 12", ">"))
    assert {agent.solve(table).reason for _ in range(6)} == {"ended"}
    assert agent.suspects() == {}


class Oven(gymnasium.Env):
    """Cool, hold or heat for 20 steps: +1 within a degree of 180, else -1. Lots earn about -4."""

    action_space, observation_space = spaces.Discrete(3), spaces.Box(0, 300, (1,), np.float32)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.degrees, self.left = 180 + int(self.np_random.integers(-2, 3)), 20
        return np.float32([self.degrees]), {}

    def step(self, action):
        self.degrees, self.left = self.degrees + action - 1, self.left - 1
        reward = 1 if abs(self.degrees - 180) <= 1 else -1
        return np.float32([self.degrees]), reward, not self.left, False, {}


@pytest.mark.filterwarnings("ignore::cogarch.LearningWarning")
def test_rules_from_slight_evidence_are_never_worse_than_none():
    agent, oven = Agent(seed=8), GymWorld(Oven(), reversible=False)
    for _ in range(300):
        agent.solve(oven)
    assert agent.evaluate(oven, 30).mean_return > 0


class OldReset(Door):
    def reset(self):
        return 0


class OldStep(Door):
    def step(self, action):
        return super().step(action)[:4]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("OldReset-v0", "needs Gymnasium's reset("),
        ("OldStep-v0", "needs Gymnasium's step("),
        ("FrozenLake-v0", "deprecated"),
    ],
)
def test_an_outdated_environment_gets_one_plain_line(name, message, capsys, monkeypatch):
    for kind in (OldReset, OldStep):
        spec = gymnasium.envs.registration.EnvSpec(f"{kind.__name__}-v0", kind)
        monkeypatch.setitem(gymnasium.registry, spec.id, spec)
    assert main(["gym", name]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
    assert "[33m" not in line
