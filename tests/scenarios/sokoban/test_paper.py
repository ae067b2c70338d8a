"""Section 3 of the solver paper."""

import pytest

from learners.graph import SETTLED
from scenarios.sokoban import PAPER_BOARDS, Setup


@pytest.fixture(scope="module")
def runs():
    agent, setup = Setup(preset="paper").start()
    runs = []
    for board in PAPER_BOARDS:
        assert agent.solve(setup.world(board)).solved
        worst_up = [rule for rule in agent.rules if rule.name.startswith("worst*up")]
        runs.append((worst_up, agent.arbiter.workspace.space, agent.rules))
    return runs


def demands(rule):
    return {test.percept: test for test in rule.shape.conditions}


def test_the_first_board_gives_a_worst_rule_on_coordinates(runs):
    tested = [demands(rule).keys() for rule in runs[0][0]]
    assert any(names & {"x", "y", "box-x", "box-y"} and "up3" not in names for names in tested)


def test_after_both_pushing_the_box_up_against_a_wall_is_worst(runs):
    rule = runs[1][0][0]
    tests = demands(rule)
    assert tests.keys() == {"name", "up1", "up3"}
    assert [word for word in ("wall", "floor", "box") if tests["up1"].passes(word)] == ["box"]
    assert [word for word in ("wall", "floor") if tests["up3"].passes(word)] == ["wall"]
    assert rule.right == rule.covered > 2


def test_in_the_second_run_a_settled_state_is_terminal(runs):
    assert not (runs[0][1].nodes["kind"] == SETTLED).any()
    assert (runs[1][1].nodes["kind"] == SETTLED).any()


def test_best_worst_and_better_rules_are_all_learned(runs):
    assert {rule.name.split("*")[0] for rule in runs[1][2]} == {"best", "worst", "better"}


def test_the_values_converge_and_then_the_new_rules_decide():
    agent, setup = Setup(preset="paper").start()
    for board in PAPER_BOARDS:
        episode = agent.solve(setup.world(board))
        assert [impasse.ending for impasse in episode.impasses] == ["converged"]
        assert {step.basis for step in episode.steps} == {"advice"}
    agent.learning.frozen = True
    assert [agent.solve(setup.world(board)).impasses for board in PAPER_BOARDS] == [[], []]
