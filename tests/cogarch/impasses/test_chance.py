import copy
import pickle

import pytest

from cogarch import Agent, Bound, LearningWarning, Sampling, World, WorldError
from tests.worlds import Bandit, Ledge, Roads, pair, rule

QUICK = Sampling(samples=6_000)


def test_the_better_coin_becomes_a_rule():
    agent, coins = Agent(sampling=QUICK), Bandit(dull=0.4, bright=0.6)
    heard = []
    agent.listen("after_rule_learned", heard.append)
    first, second = agent.solve(coins), agent.solve(coins)
    assert first.actions == second.actions == ("bright",)
    assert (len(first.impasses), len(second.impasses)) == (1, 0)
    assert second.steps[0].basis == "advice"
    assert {each.name for each in heard} == {each.name for each in agent.rules} != set()
    played = agent.evaluate(coins, 2_000)
    assert (played.mean_return, played.ties) == (pytest.approx(0.6, abs=0.04), 0)


@pytest.mark.parametrize("seed", range(5))
def test_equal_coins_give_no_rule(seed):
    agent = Agent(seed=seed, sampling=QUICK)
    assert len(agent.solve(Bandit(one=0.5, other=0.5)).actions) == 1
    assert agent.rules == []
    assert agent.evaluate(Bandit(one=0.5, other=0.5), 10).ties == 10


def test_with_only_a_goal_it_takes_the_way_most_likely_to_reach_it():
    agent = Agent(sampling=QUICK)
    episode = agent.solve(Ledge())
    assert episode.solved
    assert set(episode.actions) == {"crawl"}
    assert len(episode.actions) > 4  # to slip and stay in place is no circle
    assert len(episode.impasses) == 1


def test_a_goal_that_is_never_reached_is_given_up():
    class Endless(Ledge):
        def solved(self, place):
            return False

        def successor(self, place, action):
            return min(super().successor(place, action), 3)

    episode = Agent(sampling=QUICK).solve(Endless())
    assert (episode.reason, episode.actions) == ("deadlock", ())


class Tolls(Roads):
    def reward(self, place, road, after):
        return {"az": -10, "ab": -1, "bz": -7}.get(road, -2)


def test_rewards_without_chance_are_learned_exactly():
    episode = Agent().solve(Tolls("az ab bz bc cz ba"))
    assert (episode.actions, episode.reward) == (("ab", "bc", "cz"), -5)
    assert episode.impasses[0].ending == "converged"
    assert episode.expanded < 100


@pytest.mark.filterwarnings("ignore", category=LearningWarning)
@pytest.mark.parametrize(
    "text", [rule("shut", "^name cz", "-"), pair("keep-off", "^name bz", "^name bc", "> <p>")]
)
def test_written_rules_hold_in_the_trials(text):
    """With the cheap way shut, the direct road is best, which only trials under the rule show."""

    class Dearer(Tolls):
        def reward(self, place, road, after):
            return -30 if road in ("bz", "cy") else super().reward(place, road, after)

    agent = Agent()
    agent.add_rules(text)
    assert agent.solve(Dearer("az ab bz bc cz cy yz")).actions == ("az",)


@pytest.mark.filterwarnings("ignore", category=LearningWarning)
def test_what_written_rules_remember_is_part_of_the_state():
    class Orchard(World):
        start, horizon = "gate", 3

        def options(self, place):
            return {"pick": {}, "glean": {}}

        def successor(self, place, action):
            return place

        def reward(self, place, action, after):
            return 5 if action == "pick" else 1

        def solved(self, place):
            return False

    agent = Agent()
    agent.add_rules(
        "sp {note (state <s> ^operator.name pick) --> (<s> ^picked yes)}\n"
        "sp {once (state <s> ^picked yes ^operator <o> +) (<o> ^name pick)"
        " -(<s> ^operator <o>) --> (<s> ^operator <o> <)}"
    )
    episode = agent.solve(Orchard())
    assert (episode.actions, episode.reason) == (("pick", "glean", "glean"), "ended")


def test_advice_that_the_evidence_is_against_is_withdrawn_and_replaced():
    agent = Agent(sampling=QUICK)
    agent.solve(Bandit(left=0.8, right=0.2))
    episode = agent.solve(Bandit(left=0.2, right=0.8))
    assert (episode.actions, episode.impasses[0].withdrawn) == (("right",), "outdone")
    assert agent.evaluate(Bandit(left=0, right=1)).mean_return == 1


def test_a_frozen_agent_learns_no_rule_and_rolls_anew_each_episode():
    agent = Agent(frozen=True, sampling=Sampling(500))
    episodes = [agent.solve(Ledge()) for _ in range(6)]
    assert agent.rules == []
    assert len({len(episode.actions) for episode in episodes}) > 1


def test_the_cycle_and_evaluate_make_the_same_choices(tmp_path):
    agent = Agent(sampling=QUICK)
    agent.solve(Tolls("az ab bz bc cz ba"))
    agent.save(tmp_path / "tolls.zip")
    loaded = Agent.load(tmp_path / "tolls.zip", frozen=True, rehearse=False)
    episode = loaded.solve(Tolls("az ab bz bc cz ba"))
    assert not episode.impasses
    assert episode.reward == loaded.evaluate(Tolls("az ab bz bc cz ba"), 1).mean_return == -5


def test_a_copy_made_mid_episode_goes_on_the_same():
    agent = Agent(seed=3, sampling=QUICK)
    agent.attach(Ledge())
    agent.run(3)
    others = copy.deepcopy(agent), pickle.loads(pickle.dumps(agent))
    assert {other.run().actions for other in others} == {agent.run().actions}


def test_the_bound_on_states_counts_samples():
    episode = Agent(bound=Bound(states=300)).solve(Ledge())
    assert episode.expanded <= 300
    assert episode.impasses[0].ending == "bound"


def test_states_that_lean_the_same_way_pool_their_evidence():
    """No one day shows that late days want the other arm, but together they do."""

    class Days(Bandit):
        def begin(self):
            return int(self.dice.integers(60))

        def options(self, day):
            return {"early": {"day": day}, "late": {"day": day}}

        def successor(self, day, arm):
            odds = (0.9 if arm == "early" else 0.1) if day < 20 else 0.5 + 0.12 * (arm == "late")
            return "won" if self.dice.random() < odds else "lost"

        def solved(self, state):
            return isinstance(state, str)

    agent = Agent(sampling=QUICK)
    agent.solve(Days())
    assert agent.evaluate(Days(), 3_000).mean_return > 0.68  # 0.713 at best; 0.633 if always early


def test_measurements_get_rules_with_thresholds():
    class Offer(World):
        chance = True

        def begin(self):
            return self.dice.random()

        def options(self, price):
            return {"sell": {"price": price}, "keep": {"price": price}}

        def successor(self, price, action):
            return None

        def reward(self, price, action, after):
            return price if action == "sell" else 0.7

        def solved(self, price):
            return price is None

    agent = Agent(sampling=QUICK)
    agent.solve(Offer())
    assert agent.evaluate(Offer(), 2_000).mean_return == pytest.approx(0.745, abs=0.006)
    assert len(agent.rules) < 10


def test_measurements_that_make_no_difference_give_no_rule():
    class Drift(World):
        start, chance, horizon = 0.5, True, 50

        def options(self, level):
            return {"one": {"level": level}, "other": {"level": level}}

        def successor(self, level, action):
            return level + self.dice.normal(0, 0.1)

        def reward(self, level, action, after):
            return 1

        def solved(self, level):
            return not 0 < level < 1

    agent = Agent(sampling=Sampling(22_000))
    agent.solve(Drift())
    assert agent.rules == []


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"chance": False}, "chance = True"),
        ({"discount": 1}, "discount is 1"),
        ({"horizon": 0}, "horizon is 0"),
        ({"reward": lambda *_: float("nan")}, "not a finite number"),
        ({"reward": lambda *_: None}, "not a finite number"),
        ({"start": [0], "solved": lambda *_: False}, "not hashable"),
    ],
)
def test_a_faulty_world_is_told_why(changes, message):
    faulty = type("Faulty", (Bandit,), changes)
    with pytest.raises(WorldError, match=message):
        Agent().solve(faulty(one=0.1, other=0.9))
