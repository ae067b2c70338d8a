import json

import numpy as np
import pytest

from cogarch.cli.main import main
from learners.rgoal import Outcome, RGoal, Settings
from scenarios.rooms import experiments
from scenarios.rooms.planning import GOAL, MAIN_LOOP, PLANNER, R1, R2, planning_program
from scenarios.rooms.taxi import ACTIONS, TASK, large_taxi, small_taxi
from scenarios.rooms.two_tasks import TASKS, two_tasks_program

either_method = pytest.mark.parametrize("method", experiments.METHODS)

THROUGH_R2 = (
    "7.2 7.3 4.3 5.6 return 4.4 4.5 5.7 return 4.6 4.7 return 7.4 7.2 5.1 return 5.2 return"
)
THROUGH_R3 = (
    "7.2 7.3 4.3 5.8 return 4.4 4.5 5.9 return 4.6 4.7 return 7.4 7.2 5.3 return 5.4 return"
)


def fired(episode):
    return " ".join(step.rule or "return" for step in episode.steps)


@either_method
def test_a_shared_subroutine_has_one_base_in_both_tasks(method):
    learner = RGoal(two_tasks_program(), Settings.paper(method))
    bases = [
        (learner.train(goal, 1, start).steps[0], learner.value("U1 for T1").base)
        for _ in range(200)
        for start, goal in TASKS
    ]
    assert bases[-2:] == [(14, pytest.approx(-2, abs=1e-3)), (12, pytest.approx(-2, abs=1e-3))]
    assert learner.value("S1 for G1").base == pytest.approx(-4, abs=1e-3)
    assert learner.value("S1 for G2").base == pytest.approx(-2, abs=1e-3)
    assert learner.start_base == pytest.approx(-1, abs=1e-3)
    expected = {"P1 for G1": -13, "P2 for G2": -11, "S1 for T1": -7, "U1 for T1": -6}
    expected |= {"U1 for U4": -3, "U2 for U4": -2, "U3 for U4": -1}
    assert {name: learner.value(name).q for name in expected} == pytest.approx(expected, abs=1e-3)


def test_the_old_base_depends_on_the_task():
    rows = experiments.shared_subroutine()
    assert [row["old Base(call U4)"] for row in rows] == [-7, -5, -7, -5]
    assert [row["Base(call U4)"] for row in rows] == [-2] * 4


def test_the_specificity_of_the_papers_rules():
    assert [rule.specificity for rule in PLANNER] == [4, 2, 5, 5, 4, 8]
    assert [rule.specificity for rule in MAIN_LOOP] == [1, 2, 4]


@either_method
def test_on_the_open_map_each_way_takes_18_steps_about_half_the_time(method):
    program = planning_program()
    learners = [RGoal(program, Settings.paper(method), seed) for seed in range(100)]
    ways = [fired(each.episode(GOAL, learn=True)) for each in learners for _ in range(10)]
    assert set(ways) == {THROUGH_R2, THROUGH_R3}
    assert 400 < ways.count(THROUGH_R2) < 600


def test_one_blocked_monte_carlo_episode_leaves_exact_values():
    program = planning_program(blocked=[(R1, R2)], without=["5.8"])
    learner = RGoal(program, Settings.paper("monte-carlo"))
    assert learner.episode(GOAL, learn=True).outcome == Outcome.TIMEOUT
    values = [learner.value(name).q for name in ("5.1", "5.6", "5.7")]
    assert values == pytest.approx([-77.001, -9.498, -9.102], abs=1e-3)


def test_rules_1_6_and_7_lose_value_when_the_way_is_blocked():
    monte_carlo, sarsa = experiments.blocked_door()
    assert -77.5 <= monte_carlo["Q(5.1)"] <= -74
    assert monte_carlo["Q(5.6)"] == pytest.approx(-9.5, abs=0.2)
    assert monte_carlo["Q(5.7)"] == pytest.approx(-9.1, abs=0.2)
    assert sarsa["Q(5.1)"] == pytest.approx(-52, abs=3)
    assert sarsa["Q(5.6)"] == pytest.approx(-8.1, abs=0.5)
    assert sarsa["Q(5.7)"] == pytest.approx(-9.7, abs=0.5)
    assert (monte_carlo["timeouts"], sarsa["timeouts"]) == (1, 6)
    for row in monte_carlo, sarsa:
        assert (row["Q(5.8)"], row["R3 in last 100"]) == (-1, 100)


def test_each_failed_plan_exits_twice_and_adds_nine_steps():
    learner = RGoal(planning_program(without=["5.7"]), Settings.paper())
    episodes = [learner.episode(GOAL, learn=True) for _ in range(20)]
    tries = [fired(episode).count("5.6 return 4.4 4.5 5.5 4.2") for episode in episodes]
    assert max(tries) > 0
    assert [len(episode.steps) for episode in episodes] == [18 + 9 * count for count in tries]


def test_a_plan_that_exits_is_given_up():
    for row in experiments.missing_rule():
        assert row["no exit, of the first 10"] < 10
        assert row["no exit, of the last 100"] == 100
        # Softmax never quite stops trying: about 1 seed in 75 would fall to 97.
        assert row["the same, worst seed"] >= 98


@pytest.mark.parametrize("flaw", [{"blocked": [(R1, R2)]}, {"without": ["5.7"]}])
def test_the_default_settings_also_learn_to_avoid_r2(flaw):
    for seed in range(10):
        training = RGoal(planning_program(**flaw), seed=seed).train(GOAL, 200)
        assert (training.steps[-100:] == 18).all()


def test_the_small_taxi_is_gymnasiums():
    theirs = pytest.importorskip("gymnasium.envs.toy_text").TaxiEnv()
    ours = small_taxi().world
    assert ours.starts.tolist() == np.flatnonzero(theirs.initial_state_distrib).tolist()
    for state in np.flatnonzero(~ours.terminal):
        for action in range(len(ACTIONS)):
            ((_, following, reward, ended),) = theirs.P[state][action]
            assert (ours.next_state[state, action], ours.reward[state, action]) == (
                following,
                reward,
            )
            assert ours.terminal[following] == ended


def test_sarsa_learns_the_small_taxi_and_monte_carlo_does_not():
    early, late, sarsa_early, sarsa_late = experiments.small_taxi_deliveries()
    assert early["delivered, of 300"] == late["delivered, of 300"] == 0
    assert 257 <= sarsa_early["delivered, of 300"] <= 279
    assert sarsa_late["delivered, of 300"] == 300
    assert 1.2 <= sarsa_late["mean reward"] <= 6.2


def test_the_fewest_primitives_give_the_known_optimum():
    taxi = small_taxi()
    assert 21 - taxi.fewest_primitives()[taxi.world.starts].mean() == pytest.approx(7.93, abs=0.01)


def test_on_the_large_taxi_rgoal_needs_under_half_the_steps_of_flat_learners():
    taxi = large_taxi()
    assert len(taxi.roads) == 200
    ours = experiments.steps_to_learn(taxi, taxi.hierarchy(restricted=True), Settings(), seeds=10)
    for best_of_the_grid in Settings("sarsa", 1, 0.9), Settings("q-learning", 1):
        assert 2 * ours < experiments.steps_to_learn(taxi, taxi.flat(), best_of_the_grid, seeds=10)


def test_drives_learned_for_deliveries_serve_as_tasks_of_their_own():
    taxi = small_taxi()
    learner = RGoal(taxi.hierarchy())
    assert learner.test("blue", 300, taxi.world.starts).primitives.mean() > 20
    learner.train(TASK, 2000)
    assert learner.test("blue", 300, taxi.world.starts).primitives.mean() < 6


def test_the_command_prints_the_experiments_named(capsys):
    assert main(["rgoal", "shared", "planning", "--json"]) == 0
    shared, planning = map(json.loads, capsys.readouterr().out.splitlines())
    assert shared["rows"][0]["Base(call U4)"] == -2
    assert len(planning["rows"]) == 18
    assert main(["rgoal", "planning"]) == 0
    assert "call(a(F(R1,+,R4)))" in capsys.readouterr().out
    assert main(["rgoal", "figure-9"]) == 2
