"""`evaluate` decides as `solve` does, and sampling keeps its promises."""

import itertools
import time

import pytest

from cogarch import Agent, Bound, LearnedRule, LearningWarning, OptionRule, Sampling, World
from tests.worlds import Bandit, Ledge, Roads, rule

pytestmark = pytest.mark.filterwarnings("ignore::cogarch.LearningWarning")


class Doors(World):
    start = "hall"

    def options(self, state):
        return {("door", n): {"safe": n < 2} for n in range(10)}

    def successor(self, state, door):
        return "out" if door[1] < 2 else "dead"

    def solved(self, state):
        return state == "out"

    def lost(self, state):
        return state == "dead"


@pytest.mark.parametrize("compiler", ["boosted", "paper"])  # the actions are tuples
def test_a_tie_is_drawn_among_the_equal_tops(compiler):
    agent, taken = Agent(compiler=compiler), set()
    agent.solve(Doors())
    agent.listen("after_step", lambda step: taken.add(step.chosen))
    played = agent.evaluate(Doors(), episodes=40)
    assert (played.mean_return, played.ties, taken) == (1, 40, {0, 1})


def test_written_rules_and_listeners_see_each_step():
    said, steps = [], []
    agent = Agent(write=said.append)
    agent.add_rules(
        """sp {tell (state <s> ^operator.to <to>) --> (write <to>)}
        sp {think (state <s> ^impasse tie ^superstate <t> ^item <o>) (<o> ^to c)
            --> (<t> ^operator <o> >)}"""
    )
    agent.listen("after_step", steps.append)
    played = agent.evaluate(Roads("ab ac bx cz"), episodes=3)
    assert (played.mean_return, played.ties, len(steps), "".join(said)) == (1, 0, 6, "cz" * 3)
    assert (agent.rules, agent.learning.experience.tally.problems) == ([], 0)


class Drift(World):
    """A measurement that should be kept low."""

    chance, horizon = True, 20

    def begin(self):
        return self.np_random.random()

    def options(self, level):
        return {"lower": {"level": level}, "raise": {"level": level}}

    def successor(self, level, action):
        return (level + (0.1 if action == "raise" else -0.1) + self.np_random.random() / 10) % 1

    def reward(self, level, action, after):
        return -abs(after - 0.5)

    def solved(self, level):
        return False


def test_trying_out_rules_counts_against_the_samples():
    class Counted(Drift):
        steps = 0

        def successor(self, level, action):
            self.steps += 1
            return super().successor(level, action)

    agent, world = Agent(sampling=Sampling(samples=18_000)), Counted()
    episode = agent.solve(world)
    assert 15_000 < world.steps - len(episode.steps) == episode.expanded <= 18_000
    assert agent.evaluate(world, 20).mean_return > Agent().evaluate(world, 20).mean_return


def test_rules_that_do_no_better_than_none_are_not_kept():
    class Backwards:
        def compile(self, cases, percepts, random):
            return [LearnedRule(OptionRule.of("wrong", {"name": "poor"}, 1.0))]

    agent = Agent(compiler=Backwards(), sampling=Sampling(samples=2_000))
    with pytest.warns(LearningWarning, match="nothing was learned"):
        agent.solve(Bandit(good=0.9, poor=0.1))
    assert agent.rules == []


class Lever(World):
    start, reversible = 0, False

    def __init__(self, good):
        self.good = good

    def options(self, state):
        return {"left": {}, "right": {}}

    def successor(self, state, side):
        return 1

    def reward(self, state, side, after):
        return side == self.good

    def solved(self, state):
        return state == 1


def test_a_world_that_has_changed_is_learned_anew():
    agent = Agent()
    assert sum(agent.solve(Lever("left")).reward for _ in range(100)) >= 98
    assert sum(agent.solve(Lever("right")).reward for _ in range(40)) >= 25
    assert agent.evaluate(Lever("right"), 5).mean_return == 1


def test_chance_alone_is_not_taken_for_a_change():
    agent, world = Agent(), Bandit(good=0.7, poor=0.3)
    world.reversible = False
    for _ in range(300):
        agent.solve(world)
    assert len(agent.learning.experience.history.record) == 300


def test_sampling_leaves_time_to_act(monkeypatch):
    ticks = itertools.count()
    monkeypatch.setattr(time, "perf_counter", lambda: next(ticks) / 1_000)
    agent = Agent(bound=Bound(seconds=2))
    agent.add_rules(rule("careful", "^name run ^place 3", "-"))
    episode = agent.solve(Ledge())
    assert episode.reason != "budget"
    assert episode.expanded < 1_500


def test_a_learner_that_a_sampled_world_cannot_use_is_pointed_out():
    with pytest.warns(LearningWarning, match="QLearning is not used"):
        Agent(learner="q-learning").attach(Ledge())
