"""Scenarios in Python, on a plain world."""

import io
from dataclasses import replace
from itertools import pairwise
from random import Random

import numpy as np
import pytest
from scipy import stats

from cogarch import Agent, CogarchError, Generated, Scenario, Stage, Sweep, production
from tests.worlds import Roads, rule

pytestmark = pytest.mark.filterwarnings("ignore::cogarch.errors.LearningWarning")
MAPS = ["ab ac bz cd", "ab ac cz bd", "ab bc bd cz", "ac ad cb bz"]
SHORT_OR_LONG = "az ab bc cz"


def random_map(seed):
    random = Random(seed)
    way = ["a", *random.sample("bcdefg", random.randint(1, 5)), "z"]
    return " ".join([*map("".join, pairwise(way)), "ax", f"{way[1]}y"])


def timeless(table):
    return [{**row, "seconds": None} for row in table]


@pytest.fixture(scope="module")
def results():
    stages = [
        Stage("learn", Generated(random_map, 6)),
        Stage("test", Generated(random_map, 4), frozen=True, checkpoints=[0, 2]),
    ]
    variants = {"learning": {}, "$_^$ <b>": {"compiler": None}}
    return Scenario(stages, world=Roads, variants=variants, seeds=4).run()


def test_the_tables_say_what_an_agent_does_by_itself():
    results = Scenario([Stage("all", [Roads(roads) for roads in MAPS])], seeds=[7]).run()
    agent = Agent(seed=7)
    episodes = [agent.solve(Roads(roads)) for roads in MAPS]
    assert results.levels["expanded"] == [episode.expanded for episode in episodes]
    assert results.decisions["action"] == [action for each in episodes for action in each.actions]
    assert len(results.decisions.where(impasse="tie")) == sum(results.levels["impasses"]) > 0
    assert results.rules["production"] == [str(learned) for learned in agent.rules]


def test_checkpoints_leave_no_mark_on_learning(results):
    learn, test = results.scenario.stages
    plain = replace(results.scenario, stages=[learn, replace(test, checkpoints=[])]).run()
    assert plain.summary() == results.summary()
    assert plain.rules == results.rules


def test_a_checkpoint_is_the_agent_after_so_many_problems(results):
    stages = [Stage("learn", Generated(random_map, 2)), results.scenario.stages[1]]
    shorter = replace(results.scenario, stages=stages).run()
    rows = [timeless(each.levels.where(stage="test", learned=2)) for each in (results, shorter)]
    assert rows[0] == rows[1]
    assert len(rows[0]) == 2 * 4 * 4


def test_intervals_are_students_over_the_seeds(results):
    frame = results.levels.to_pandas().query("stage == 'test' and learned == 6")
    means = frame.groupby(["variant", "seed"], sort=False)["expanded"].mean().unstack()
    first, second = (means.loc[name] for name in results.scenario.variants)
    row = list(results.summary("expanded").where(stage="test"))[1]
    logs = stats.t.interval(0.95, 3, np.log(second.mean()), stats.sem(second) / second.mean())
    paired = stats.ttest_rel(second, first).confidence_interval()
    assert (row["low"], row["high"]) == pytest.approx(np.exp(logs))
    assert (row["difference_low"], row["difference_high"]) == pytest.approx(paired)
    assert row["low"] < row["high"]


def test_variants_share_their_problems_and_seeds_do_not(results):
    steps = [
        [results.levels.where(variant=name, seed=seed)["steps"] for seed in (0, 1)]
        for name in results.scenario.variants
    ]
    assert steps[0] == steps[1]
    assert steps[0][0] != steps[0][1]


def test_the_plot_has_a_curve_and_a_band_for_each_variant(results):
    figure = results.plot("expanded")
    figure.savefig(io.BytesIO())  # a name that is no formula would fail here
    test = figure.axes[1]
    curve = results.curves("expanded").where(stage="test", variant="learning")
    assert list(test.lines[0].get_xdata()) == [0, 2, 6]
    assert list(test.lines[0].get_ydata()) == curve["mean"]
    assert len(test.lines) == len(test.collections) == 2
    assert "<b>" not in results._repr_html_()


def test_one_seed_gives_no_interval():
    results = Scenario([Stage("all", MAPS)], world=Roads, seeds=1).run()
    assert set(results.summary()["low"]) == {None}
    assert "[" not in str(results)
    assert results.plot()._repr_png_().startswith(b"\x89PNG")


def test_stages_load_and_excise_rules_and_plugins():
    @production("^name az")
    def no_shortcut():
        return "reject"

    changes = [
        {},
        {"rules": [rule("detour*az", "^name az", "-")]},
        {},
        {"excise": ["detour*"]},
        {"plugins": [no_shortcut]},
        {"unplug": [no_shortcut]},
    ]
    stages = [Stage(str(n), [SHORT_OR_LONG], frozen=True, **c) for n, c in enumerate(changes)]
    assert Scenario(stages, world=Roads, seeds=1).run().levels["steps"] == [1, 3, 3, 1, 3, 1]


def test_a_setting_that_is_not_the_agents_goes_to_the_world():
    variants = {"safe": {}, "pit": {"pits": "b"}}
    scenario = Scenario([Stage("one", ["ab bz"])], world=Roads, variants=variants, seeds=1)
    assert scenario.run().levels["solved"] == [True, False]
    with pytest.raises(CogarchError, match=r"variants.pit.pist: unknown key; did you mean pits\?"):
        replace(scenario, variants={"pit": {"pist": "b"}}).run()


def test_each_seed_shuffles_in_its_own_way():
    levels = Scenario([Stage("all", MAPS, shuffle=True)], world=Roads).run().levels
    orders = {tuple(levels.where(seed=seed)["level"]) for seed in range(3)}
    assert len(orders) > 1
    assert all(sorted(order) == ["1", "2", "3", "4"] for order in orders)


def test_a_replay_gives_the_agent_of_a_run(results):
    agent = results.scenario.replay("learning", 2)
    assert [str(each) for each in agent.rules] == results.rules.where(seed=2)["production"] != []


def test_parts_that_no_worker_could_import_give_the_same_in_two_jobs():
    class Moody:
        """Has state, so it would show if two runs shared it."""

        calls = 0

        def learn(self, space, random):
            self.calls += 1
            return Sweep(converge=self.calls % 3 == 1).learn(space, random)

    stages = [Stage("all", ["az ab bc cd de"])]
    scenario = Scenario(stages, world=Roads, settings={"learner": Moody()}, seeds=3)
    alone = scenario.run()
    assert timeless(scenario.run(jobs=2).levels) == timeless(alone.levels)
    assert len(set(alone.levels["expanded"])) == 1


def test_every_seed_does_without_the_same_parts():
    stages = [Stage("all", ["########|#      #|# $    #|#@    .#|########"], frozen=True)]
    variants = {"all": {}, "pushes": {"without": ["subgoals"]}}
    levels = Scenario(stages, world="sokoban", variants=variants, seeds=2).run().levels
    assert levels["expanded"][0] == levels["expanded"][1] < min(levels["expanded"][2:])
    assert levels["expanded"][2] == levels["expanded"][3]


def test_a_world_with_chance_gives_its_rewards():
    pytest.importorskip("gymnasium")
    stages = [
        Stage("learn", ["CartPole-v1"]),
        Stage("test", ["CartPole-v1"] * 4, frozen=True),
    ]
    settings = {"sampling": {"samples": 500}}
    scenario = Scenario(stages, world="gym", settings=settings, seeds=1)
    levels = scenario.run().levels
    assert levels["reward"] == levels["steps"]  # the pole earns 1 a step
    assert len(set(levels["steps"])) > 2
    assert timeless(scenario.run().levels) == timeless(levels)
