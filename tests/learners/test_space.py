"""Both learners against value iteration, on random graphs and on small boards."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learners.graph import CANDIDATE, CHOSEN, GOAL, LOST, OPEN, SETTLED
from learners.q_learning import QLearning
from learners.space import Bound, Expansion, ProblemSpace, Rewards
from learners.sweep import Sweep
from scenarios.sokoban import PAPER_BOARDS, Sokoban

REWARDS = Rewards(goal=2.0, visited=-3.0, discount=0.9)
LEARNERS = pytest.mark.parametrize(
    "learner", [Sweep(converge=True), QLearning()], ids=["sweep", "q"]
)


class Graph:
    """State 0 is the start, 1 the goal and 2 is lost. `chosen` are the rules' first choices."""

    key_size = 1

    def __init__(self, successors, chosen=()):
        self.successors, self.chosen = successors, chosen

    def expand(self, states, advised):
        lists = [self.successors[state] for state in states[:, 0]]
        pairs = [(state, t) for state, some in zip(states[:, 0], lists, strict=True) for t in some]
        return Expansion(
            np.cumsum([0, *map(len, lists)], dtype=np.int32),
            np.array([target for _, target in pairs], np.uint32).reshape(-1, 1),
            np.array([{1: GOAL, 2: LOST}.get(target, OPEN) for _, target in pairs], np.uint8),
            np.array([CHOSEN if pair in self.chosen else CANDIDATE for pair in pairs], np.uint8),
            np.ones(len(pairs)),
        )


class Unadvised:
    def __init__(self, world):
        self.world, self.key_size = world, world.key_size

    def expand(self, states, advised):
        options = self.world.options(states)
        successors, kinds = self.world.successors(states, options)[:2]
        ranks = np.full(len(kinds), CANDIDATE, np.uint8)
        return Expansion(options.starts, successors, kinds, ranks, np.ones(len(kinds)))


def state(number):
    return np.array([[number]], np.uint32)


def learn(learner, model, visited=(), start=None, **limits):
    first = state(0) if start is None else start
    space = ProblemSpace(model, first, [*map(state, visited)], REWARDS, Bound(**limits))
    return space, learner.learn(space, np.random.default_rng(0))


def value_iteration(model, start):
    """Return {key: [Q of each option]}, by the textbook."""
    graph, waiting = {}, [start[0]]
    while waiting:
        row = waiting.pop()
        if (key := row[: model.key_size].tobytes()) not in graph:
            _, successors, kinds, *_ = model.expand(row[np.newaxis], False)
            graph[key] = [
                (s[: model.key_size].tobytes(), k) for s, k in zip(successors, kinds, strict=True)
            ]
            waiting += [s for s, kind in zip(successors, kinds, strict=True) if kind == OPEN]
    q, before = {key: [0.0] * len(options) for key, options in graph.items()}, None
    while q != before:
        before = q
        q = {
            key: [
                2.0 if kind == GOAL else 0.0 if kind == LOST else 0.9 * max(before[to], default=0)
                for to, kind in options
            ]
            for key, options in graph.items()
        }
    return q


def assert_optimal(learner, model, start):
    space, values = learn(learner, model, start=start)
    expected = value_iteration(model, start)
    assert values.ending == "converged"
    for node, row in enumerate(space.states):
        options = expected.pop(row[: model.key_size].tobytes(), [])
        assert values.q[space.edges_of(node)] == pytest.approx(options)
    assert not expected


@LEARNERS
@settings(max_examples=40)
@given(st.lists(st.lists(st.integers(0, 7), max_size=3), min_size=8, max_size=8))
def test_random_graphs(learner, successors):
    assert_optimal(learner, Graph(successors), state(0))


@pytest.mark.parametrize(
    "learner", [Sweep(converge=True), QLearning(converge=True)], ids=["sweep", "q"]
)
@pytest.mark.parametrize("moves", [True, False], ids=["moves", "pushes"])
@pytest.mark.parametrize(
    "board", [PAPER_BOARDS[0], "######|#.  .#|# $$ #|#  @ #|######"], ids=["one", "two"]
)
def test_small_boards(learner, board, moves):
    world = Sokoban(board, "local", moves)
    assert_optimal(learner, Unadvised(world), world.state)


@LEARNERS
def test_a_visited_state_costs_its_reward(learner):
    space, values = learn(learner, Graph({0: [3, 4], 3: [1], 4: [5], 5: [1]}), visited=[3])
    assert values.q[space.edges_of(0)] == pytest.approx([-3.0, 2.0 * 0.9**2])


@LEARNERS
def test_the_only_way_may_lead_back_through_a_visited_state(learner):
    space, values = learn(learner, Graph({0: [3, 4], 3: [1], 4: []}), visited=[3])
    assert [space.states[node, 0] for node, _ in space.plan(values.q)] == [0, 3]


def test_a_state_that_the_rules_settle_earns_the_reward():
    model = Graph({0: [3, 2], 3: [4, 2], 4: [1, 2]}, chosen=[(3, 4), (4, 1)])
    space, values = learn(QLearning(), model)
    assert space.nodes["kind"][1] == SETTLED
    assert values.q[space.edges_of(0)].tolist() == [2.0, 0.0]
    assert len(space.plan(values.q)) == 3


def test_what_was_not_expanded_is_unknown_and_never_losing():
    space, values = learn(Sweep(), Graph({0: [1, 3, 2], 3: []}))
    assert values.ending == "first-solution"
    np.testing.assert_equal(values.q[space.edges_of(0)], [2.0, np.nan, 0.0])


def test_rehearsal_says_how_it_ends():
    def end(successors, chosen, **limits):
        return ProblemSpace(Graph(successors, chosen), state(0), bound=Bound(**limits)).follow()[1]

    assert end({0: [3], 3: [1]}, [(0, 3), (3, 1)]) == "goal"
    assert end({0: [3], 3: [1]}, [(0, 3), (3, 1)], steps=1) == "limit"
    assert end({0: [3], 3: [1, 0]}, [(0, 3), (3, 0)]) == "repeat"
    assert end({0: [3], 3: [1, 0]}, [(0, 3)]) == "tie"
    assert end({0: [3, 1], 3: []}, [(0, 3)]) == "dead-end"


def test_the_memory_bound_stops_growth():
    class Endless(dict):
        def __missing__(self, number):
            return [3 + 2 * number, 4 + 2 * number]

    space, values = learn(Sweep(), Graph(Endless()), memory=500_000)
    assert values.ending == "bound"
    assert 500 < space.expanded < 10_000
