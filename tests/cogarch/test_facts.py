"""Plain worlds that give facts, for which the agent invents the percepts."""

import copy
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from cogarch import Agent, KnowledgeError, LearningWarning, World, WorldError
from cogarch.world.plain_facts import PlainProblem
from learners.relational.circling import WholeSpaces
from tests.fact_worlds import Blocks, Delivery, Gripper
from tests.worlds import Roads

REJECT_LEFT = "sp {mine (state <s> ^operator <o> +) (<o> ^z left) --> (<s> ^operator <o> -)}"


@pytest.fixture(scope="module")
def trained():
    agent = Agent()
    for balls in (2, 3, 4):
        agent.solve(Gripper(balls, 0), f"{balls} balls")
    agent.settle()
    return agent


@pytest.fixture
def agent(trained):
    agent = copy.deepcopy(trained)
    agent.learning.frozen = True
    return agent


def replayed(world, actions):
    state = world.start
    for action in actions:
        assert action in world.options(state)
        state = world.successor(state, action)
    return world.solved(state)


def test_a_few_rules_solve_a_large_problem_through_the_cycle(agent):
    decided = []
    agent.listen("after_decision", lambda decision: decided.append(decision.operator))
    episode = agent.solve(world := Gripper(60, 1))
    assert (episode.impasses, replayed(world, episode.actions)) == ([], True)
    assert len(episode.actions) == len(decided) <= 3 * 60
    assert len(agent.rules) <= 6
    assert all(rule.right and rule.origins for rule in agent.rules)
    assert agent.evaluate(Gripper(9, 2), 2).mean_return == 1


@pytest.mark.slow
def test_rules_from_small_maps_do_not_go_round_on_a_large_one():
    agent = Agent(seed=3)
    for number, size in enumerate((3, 4, 4, 5, 5, 6, 6, 7, 7, 8, 8, 8)):
        agent.solve(Delivery(size, f"3/{number}"))
    agent.settle()
    agent.learning.frozen = True
    episode = agent.solve(world := Delivery(120, 0))
    assert (episode.impasses, replayed(world, episode.actions)) == ([], True)
    assert len(episode.actions) <= 3 * 120
    assert len(agent.rules) <= 8
    small, whole = Delivery(8, "unseen"), WholeSpaces()
    whole.add(PlainProblem(small, small.start), "")
    assert whole.unsafe([agent.learning.experience.trainer.policy]) == [0]


def test_why_gives_every_option_and_the_objects(agent):
    episode = agent.solve(Gripper(12, 1))
    number, (_, ball, room, _) = next(p for p in enumerate(episode.actions, 1) if p[1][0] == "drop")
    why, world = agent.why(number), episode.world
    state = world.snapshot(episode.steps[number - 1].state)
    assert {each.name for each in why.candidates} == set(map(str, world.world.options(state)))
    assert len(episode.steps[1].actions) < len(agent.why(2).candidates)
    said = " ".join(str(agent.why(step)) for step in range(1, number + 1))
    assert f"at({ball}, {room}) is wanted" in said
    assert "wanted" in str(agent.why(agent.rules[0].name)) + str(agent.policy)
    assert agent.why_not(agent.rules[0].name, number) is not None


def test_written_rules_see_the_arguments_and_are_believed_first(agent):
    agent.attach(world := Gripper(12, 1))
    before = len(agent.run(2).steps)
    agent.add_rules(REJECT_LEFT.replace("^z left", "^z left ^name pick"))
    actions = agent.run().actions
    assert replayed(world, actions)
    assert not [a for a in actions[before:] if (a[0], a[-1]) == ("pick", "left")]


@pytest.mark.slow
def test_misleading_advice_costs_no_solution_and_is_repaired(agent):
    agent.add_rules(
        "sp {idle (state <s> ^operator <o> +) (<o> ^name drop) --> (<s> ^operator <o> = -30)}",
        advice=True,
    )
    assert agent.solve(Gripper(3, 5)).solved
    agent.learning.frozen = False
    agent.solve(Gripper(4, 5))
    agent.settle()
    assert "idle" in dict(agent.learning.repairs)
    assert not agent.solve(Gripper(20, 6)).impasses


def test_the_file_holds_the_definitions_and_the_lessons(agent, tmp_path):
    agent.save(tmp_path / "k.zip")
    loaded = Agent.load(tmp_path / "k.zip", frozen=True)
    assert str(loaded.policy) == str(agent.policy)
    assert loaded.solve(Gripper(20, 3)).actions == agent.solve(Gripper(20, 3)).actions
    loaded.save(tmp_path / "again.zip")
    assert (tmp_path / "again.zip").read_bytes() == (tmp_path / "k.zip").read_bytes()


def test_an_easy_problem_does_not_wear_down_loaded_knowledge(agent, tmp_path):
    agent.save(tmp_path / "k.zip")
    loaded = Agent.load(tmp_path / "k.zip")
    loaded.solve(Gripper(1, 0))
    loaded.settle()
    assert str(loaded.policy) == str(agent.policy)


@pytest.mark.parametrize(
    ("member", "key"), [("definitions.json", "percepts"), ("lessons.json", "lessons")]
)
def test_numbers_that_a_kernel_would_trip_over_are_refused(agent, tmp_path, member, key):
    agent.save(tmp_path / "k.zip")
    with (
        zipfile.ZipFile(tmp_path / "k.zip") as old,
        zipfile.ZipFile(tmp_path / "bad.zip", "w") as new,
    ):
        value = json.loads(old.read(member))
        value[key] = json.loads(json.dumps(value[key]).replace('"at", 2]', '"at", 1]'))
        for name in old.namelist():
            new.writestr(name, json.dumps(value) if name == member else old.read(name))
    with pytest.raises(KnowledgeError, match="malformed"):
        Agent.load(tmp_path / "bad.zip")


def test_facts_and_plain_percepts_do_not_mix(agent):
    with pytest.raises(KnowledgeError, match="about the percepts facts"):
        agent.solve(Roads("az"))


class Lift(World):
    """It gives percepts too, and only comparing two of them says where to go."""

    def __init__(self, start, floor):
        self.start, self.floor, self.goal = start, floor, {("arrived",)}

    def facts(self, state):
        return [("arrived",)] * (state == self.floor)

    def options(self, state):
        ways = ["up"] * (state < 999) + ["down"] * (state > 0)
        return {(way,): {"here": state, "floor": self.floor} for way in ways}

    def successor(self, state, action):
        return state + (1 if action == ("up",) else -1)


@pytest.mark.slow
def test_given_percepts_are_compared():
    agent = Agent()
    for trip in [(1, 7), (9, 3), (14, 19), (18, 12), (5, 1)]:
        agent.solve(Lift(*trip))
    agent.settle()
    assert "floor" in str(agent.policy)
    for trip in [(500, 520), (700, 680)]:
        episode = agent.solve(Lift(*trip))
        assert (len(episode.steps), episode.impasses) == (20, [])


@pytest.mark.parametrize(
    ("method", "value", "message"),
    [
        ("facts", ["clear a"], r"Blocks.facts has 'clear a', not a tuple \(relation"),
        ("facts", None, "Blocks.facts must give tuples, not None"),
        ("facts", [("on", ["a"])], "Blocks.facts must give tuples of hashable"),
        ("options", ["stack"], r"Blocks.options has 'stack', not a tuple \(operator"),
        ("options", [("go", 1), ("go", 1, 2)], "go with different numbers of objects"),
    ],
)
def test_slips_are_named(method, value, message):
    world = Blocks(3, 1)
    setattr(world, method, lambda _: value)
    with pytest.raises(WorldError, match=message):
        Agent().solve(world)


def test_a_misspelt_relation_in_the_goal_is_named():
    world = Blocks(3, 1)
    world.goal = {("ontable", "b0")}
    with pytest.warns(LearningWarning, match="ontable/1, .* did you mean on-table/1"):
        assert Agent(frozen=True).solve(world).reason == "unsolvable"


@pytest.mark.slow
def test_the_same_seed_gives_the_same_run_whatever_the_order_of_sets():
    program = "from cogarch import Agent; from tests.fact_worlds import Blocks; a = Agent()\n"
    program += "print(a.solve(Blocks(4, 1)).actions, a.policy, a.solve(Blocks(6, 1)).actions)"
    program = f"import sys; sys.path.append({str(Path(__file__).parents[2])!r})\n{program}"
    outputs = {
        subprocess.check_output(
            [sys.executable, "-Pc", program], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert len(outputs) == 1


def test_distilling_drops_the_least_missed_rule(agent):
    words = agent.policy["if"]
    assert agent.distil(len(words)).right == agent.distil(50).right_before
    found = agent.distil(len(words) - 1)
    assert set(agent.policy["if"]) <= set(words)
    assert len(found.rules) == len(words) - 1
    assert agent.solve(Gripper(3, 1)).solved
