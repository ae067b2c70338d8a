from itertools import pairwise

from cogarch import Agent, Sampling
from tests.worlds import Bandit, Ledge, Roads, rule


class Once:
    """Fails if it is ever asked about a state that it is not in."""

    reversible = False

    def successor(self, state, action):
        assert state == self.state
        self.steps = getattr(self, "steps", 0) + 1
        return super().successor(state, action)


class RealRoads(Once, Roads):
    pass


class RealBandit(Once, Bandit):
    pass


class RealLedge(Once, Ledge):
    pass


def test_a_far_goal_is_found_and_then_reached_by_rules():
    chain = "abcdefghijklz"
    roads = " ".join(f"{a}{b} {a}x {a}a" for a, b in pairwise(chain))
    agent = Agent()
    for _ in range(40):
        world = RealRoads(roads, pits="x")
        episode = agent.solve(world)
        assert world.steps == len(episode.steps)
    assert (episode.solved, len(episode.steps), episode.impasses) == (True, 12, [])
    assert {step.basis for step in episode.steps} == {"advice"}


def test_it_learns_under_chance():
    agent = Agent()
    for _ in range(150):
        agent.solve(RealLedge())
    assert agent.evaluate(RealLedge(), 200).mean_return > 0.9


def test_a_frozen_agent_acts_on_advice_unchecked():
    agent = Agent(frozen=True)
    agent.add_rules(rule("wrong", "^to x", ">"), advice=True)
    episode = agent.solve(RealRoads("ax az", pits="x"))
    assert (episode.actions, episode.reason) == (("ax",), "ended")


def test_wrong_advice_is_followed_first_and_then_repaired():
    roads = "ab ac bd cd be ce df ef dg eg fz gz fx gx bx cx dx ex ax"
    agent, repairs = Agent(), []
    agent.listen("after_repair", repairs.append)
    agent.add_rules(rule("wrong", "^to x", ">"), advice=True)
    episodes = [agent.solve(RealRoads(roads, pits="x")) for _ in range(30)]
    assert episodes[0].actions == ("ax",)
    assert "wrong" in {repair.name for repair in repairs}
    assert agent.evaluate(RealRoads(roads, pits="x"), 10).mean_return == 1


def test_rules_follow_a_world_that_changes():
    agent = Agent(sampling=Sampling(samples=400))
    for odds in (0.9, 0.1):
        for _ in range(500):
            agent.solve(RealBandit(left=odds, right=1 - odds))
        assert agent.evaluate(Bandit(left=1, right=0), 5).mean_return == round(odds)


def test_the_steps_so_far_are_saved_with_the_knowledge(tmp_path):
    Agent().save(tmp_path / "real.zip")
    for _ in range(12):
        agent = Agent.load(tmp_path / "real.zip")
        episode = agent.solve(RealRoads("ab ax bc bx cz cx", pits="x"))
        agent.save(tmp_path / "real.zip")
    assert (episode.solved, episode.impasses) == (True, [])
