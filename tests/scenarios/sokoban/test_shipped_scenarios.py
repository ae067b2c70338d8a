"""The scenarios that `cogarch experiment` knows by name."""

from dataclasses import replace

import pytest

from cogarch import read_scenario
from cogarch.experiments import shipped_scenarios
from scenarios.sokoban import PAPER_BOARDS, Setup


@pytest.mark.parametrize("name", shipped_scenarios())
def test_each_one_passes_its_checks(name):
    assert read_scenario(name).check()


def test_the_papers_scenario_is_the_preset_on_its_boards():
    agent, setup = Setup(preset="paper").start()
    for board in PAPER_BOARDS:
        agent.solve(setup.world(board))
    assert list(map(str, read_scenario("paper").replay().rules)) == list(map(str, agent.rules))


def test_rules_transfer_to_unseen_boards():
    scenario = read_scenario("transfer")
    learn, unseen, _ = scenario.stages
    stages = [
        replace(learn, problems=replace(learn.problems, count=16)),
        replace(unseen, problems=replace(unseen.problems, count=10), checkpoints=[0]),
    ]
    curves = replace(scenario, stages=stages, seeds=1).run().curves("expanded")
    before, after = curves.where(stage="unseen", variant=next(iter(scenario.variants)))["mean"]
    assert after < before / 3
