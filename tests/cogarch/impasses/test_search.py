"""What a search costs, and where it stops."""

import itertools
import time
import tracemalloc

import pytest

from cogarch import Agent, Bound, LearningWarning, Sweep, World
from memories.option_matcher import OptionMatcher
from scenarios.sokoban import Sokoban, generate
from tests.worlds import Line, Roads, rule

pytestmark = pytest.mark.filterwarnings("ignore::cogarch.LearningWarning")


class Gripper(World):
    def __init__(self, balls):
        self.start = "A", ("A",) * balls

    def options(self, state):
        room, balls = state
        held = balls.count("held")
        seen = {"room": room, "held": held, "left": min(balls.count("A"), 1)}
        offered = {("move", 0): {"kind": "move", **seen}}
        for ball, place in enumerate(balls):
            if place == "held" or (place == room and held < 2):
                kind = "drop" if place == "held" else "pick"
                offered[kind, ball] = {"kind": kind, **seen}
        return offered

    def successor(self, state, action):
        (room, balls), (kind, ball) = state, action
        if kind == "move":
            return "B" if room == "A" else "A", balls
        return room, (*balls[:ball], "held" if kind == "pick" else room, *balls[ball + 1 :])

    def solved(self, state):
        return set(state[1]) == {"B"}


@pytest.mark.parametrize("rehearse", [True, False])
def test_equally_good_options_cost_one_state_a_step(rehearse):
    agent = Agent(bound=Bound(states=5_000), rehearse=rehearse)
    for balls in (2, 3, 4, 5):
        agent.solve(Gripper(balls))
    agent.learning.frozen = True
    episode = agent.solve(Gripper(30))
    assert (episode.solved, len(episode.steps)) == (True, 89)
    assert episode.expanded <= 2 * len(episode.steps)
    assert not episode.impasses


def test_if_the_first_of_the_equals_fails_the_others_are_searched():
    agent = Agent()
    agent.add_rules(rule("not-d", "^to d", "= -1"), advice=True)
    episode = agent.solve(Roads("ab ac ad bx cz"))
    assert (episode.actions, episode.impasses[0].withdrawn) == (("ac", "cz"), "dead-end")


def test_a_learner_that_delegates_to_the_sweep_gives_the_same_rules():
    class Delegate:
        def learn(self, space, random):
            return Sweep().learn(space, random)

    def rules(learner):
        agent = Agent(learner=learner, without=["subgoals", "progress"])
        for seed in range(3):
            agent.solve(Sokoban(generate(seed, boxes=2)))
        return [str(each) for each in agent.rules]

    assert rules(Delegate()) == rules(Sweep()) != []


@pytest.mark.parametrize(("horizon", "solved"), [(4, False), (5, True)])
@pytest.mark.parametrize("how", ["horizon", "cut_off"])
def test_solve_and_evaluate_agree_on_where_an_episode_stops(how, horizon, solved):
    agent, world = Agent(), Line(0, 5)
    agent.solve(world)
    setattr(world, how, horizon if how == "horizon" else lambda at: at >= horizon)
    assert agent.solve(world).solved == solved
    assert agent.evaluate(world, 3).mean_return == solved


def test_advice_that_is_too_slow_for_the_horizon_gives_way():
    agent, world = Agent(), Roads("ab bc cd dz ae ez")
    world.horizon = 3
    agent.add_rules(rule("scenic", "^to b", "= 9"), advice=True)
    assert agent.solve(world).actions == ("ae", "ez")


class Endless(World):
    start = 0

    def __init__(self, width, padding=0):
        self.width, self.padding = width, padding

    def options(self, state):
        return dict.fromkeys(range(self.width), {})  # noqa: RUF024

    def successor(self, state, action):
        return (state % 2**60 * self.width + action + 1) % 2**60 + (1 << 60 + 8 * self.padding)

    def solved(self, state):
        return False


@pytest.mark.parametrize("padding", [0, 5_000])
def test_the_states_of_a_plain_world_count_against_the_memory_bound(padding):
    Agent(bound=Bound(states=5)).solve(Endless(20))
    tracemalloc.start()
    try:
        episode = Agent(bound=Bound(memory=10**7)).solve(Endless(20, padding))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert episode.reason == "budget"
    assert 0.3e7 < peak < 1.1e7


@pytest.fixture
def clock(monkeypatch):
    """Each look at the clock takes a hundredth of a second."""
    ticks = itertools.count()
    monkeypatch.setattr(time, "perf_counter", lambda: next(ticks) / 100)


@pytest.mark.usefixtures("clock")
@pytest.mark.parametrize("learner", ["sweep", "q-learning", "rgoal"])
def test_a_search_stops_when_its_seconds_are_used_up(learner):
    agent, heard = Agent(learner=learner, bound=Bound(seconds=3)), []
    agent.listen("on_progress", heard.append)
    episode = agent.solve(Endless(2))
    assert (episode.reason, episode.note) == ("budget", "the time was used up")
    assert 3 < episode.seconds < 3.5
    assert 2 <= len(heard) <= 3


@pytest.mark.usefixtures("clock")
def test_written_rules_that_never_finish_are_stopped_in_time():
    agent = Agent(bound=Bound(seconds=1))
    agent.add_rules(rule("onward", "^name |0|", ">"))
    assert agent.solve(Endless(3)).note == "the time was used up"


def test_new_words_do_not_have_the_matcher_built_again(monkeypatch):
    class Towns(World):
        start = 1

        def __init__(self, last):
            self.last = last

        def options(self, at):
            return {f"town{n}": {"toll": n % 3} for n in (2 * at, 2 * at + 1) if n <= self.last}

        def successor(self, at, to):
            return int(to[4:])

        def solved(self, at):
            return at == self.last

    agent, build, builds = Agent(), OptionMatcher._build, []
    agent.solve(Towns(20))
    agent.learning.frozen = True
    monkeypatch.setattr(OptionMatcher, "_build", lambda self: builds.append(build(self)))
    assert agent.solve(Towns(500)).solved
    assert len(builds) <= 1


def test_rgoal_says_when_it_runs_flat():
    with pytest.warns(LearningWarning, match="RGoal ran flat"):
        episode = Agent(learner="rgoal").solve(Line(0, 5))
    assert "flat" in episode.impasses[0].note
    assert "flat" in episode.trace()


def test_rgoal_says_when_the_sweep_finishes_for_it():
    from learners import RGoalLearner

    with pytest.warns(LearningWarning, match="the sweep finished"):
        episode = Agent(learner=RGoalLearner(situations=2)).solve(Line(0, 5))
    assert episode.solved
    assert "sweep" in episode.impasses[0].note
