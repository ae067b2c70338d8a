import pickle

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learners.rgoal import Hierarchy, Outcome, RGoal, Routine, Settings, TabularWorld

CORRIDOR = TabularWorld(
    [[max(cell - 1, 0), min(cell + 1, 5)] for cell in range(6)], -1, [0], actions=["left", "right"]
)


def random_world(seed, states=12):
    """Action 0 goes round a ring, so every state can be reached."""
    random = np.random.default_rng(seed)
    next_state = random.integers(states, size=(states, 3))
    next_state[:, 0] = (np.arange(states) + 1) % states
    return TabularWorld(next_state, -random.integers(1, 4, (states, 3)), starts=range(states))


def nested(world):
    return Hierarchy(
        world,
        [
            Routine("task", [0], calls=["near", "far"]),
            Routine("far", [7], calls=["near", "far"], may_exit=True),
            Routine("near", [3, 4], may_exit=True),
        ],
    )


def replayed(episodes, method, alpha, decay):
    """Apply the updates to recorded episodes in the plainest way: a stack and dictionaries."""
    q, base = {None: 0.0}, {}
    for episode in episodes:
        steps, stack, open_calls, traces = episode.steps, ["start"], [], {}
        for step in steps:
            open_calls.append(stack)
            q.setdefault(step.rule, 0.0)
            stack = {"call": [*stack, step.rule], "primitive": stack}.get(step.kind, stack[:-1])
        rows = list(zip(steps, [step.rule for step in steps[1:]] + [None], open_calls, strict=True))
        total = 0.0
        for step, following, callers in rows if method == "sarsa" else rows[::-1]:
            total += step.reward
            caller_base = base.get(callers[-1], 0.0)
            error = step.reward + q[following] - q[step.rule]
            error += base.get(step.rule, 0.0) if step.kind == "call" else 0
            error -= caller_base if step.kind in ("return", "exit") else 0
            if step.kind == "return":
                base[callers[-1]] = caller_base + alpha * error
            elif method == "sarsa":
                traces[step.rule] = 1.0
            else:
                bases = sum(base.get(caller, 0.0) for caller in callers)
                q[step.rule] += alpha * (total - bases - q[step.rule])
            for traced, trace in traces.items():
                q[traced] += alpha * error * trace
            traces = {
                rule: trace * decay for rule, trace in traces.items() if trace * decay >= 1e-4
            }
    return q, base


@settings(max_examples=30, deadline=None)
@given(st.integers(0, 10**6), st.sampled_from(["sarsa", "monte-carlo"]), st.floats(0, 1))
def test_the_updates_agree_with_a_plain_version(seed, method, decay):
    chosen = Settings(method, 0.2, decay, temperature=1000, timeout=10_000)
    learner = RGoal(nested(random_world(seed)), chosen, seed)
    episodes = [learner.episode("task", learn=True) for _ in range(4)]
    assert {episode.outcome for episode in episodes} == {Outcome.REACHED}
    q, base = replayed(episodes, method, 0.2, decay)
    for rule in q.keys() - {None}:
        assert learner.value(rule).q == pytest.approx(q[rule])
        assert learner.value(rule).base == pytest.approx(base.get(rule, 0))


@settings(max_examples=20, deadline=None)
@given(st.integers(0, 10**6), st.sampled_from(["sarsa", "q-learning"]))
def test_a_flat_learner_finds_the_cheapest_paths(seed, method):
    world = random_world(seed)
    graph = nx.MultiDiGraph()
    for (state, action, _), following in np.ndenumerate(world.next_state):
        graph.add_edge(state, following, weight=-world.reward[state, action, 0])
    cheapest = nx.shortest_path_length(graph, target=0, weight="weight")
    learner = RGoal(Hierarchy(world, [Routine("task", [0])]), Settings(method, 1, 0), seed)
    learner.train("task", 1000)
    rewards = learner.test("task", world.states, world.starts).reward
    assert rewards.tolist() == [-cheapest[state] for state in range(world.states)]


def test_results_are_drawn_by_their_chances():
    transitions = {0: {0: [(0.75, 0, -1, False), (0.25, 1, -1, True)]}, 1: {0: [(1, 1, 0, True)]}}
    world = TabularWorld.from_transitions(transitions, starts=[0])
    training = RGoal(Hierarchy(world, [Routine("leave", [1])])).train("leave", 20_000)
    assert training.primitives.mean() == pytest.approx(4, abs=0.1)


def test_softmax_chooses_in_proportion():
    world = TabularWorld([[1, 1], [1, 1]], [[-1, -2], [0, 0]], [0])
    learner = RGoal(Hierarchy(world, [Routine("leave", [1])]), Settings(alpha=1, temperature=1))
    assert (learner.train("leave", 20_000).reward == -2).mean() == pytest.approx(0.269, abs=0.01)


def test_states_that_look_the_same_share_their_values():
    learner = RGoal(Hierarchy(CORRIDOR, [Routine("end", [5], view=[7, 7, 8, 8, 8, 8])]))
    learner.train("end", 10)
    first, second, third = (learner.value(("end", cell, "right")).q for cell in range(3))
    assert first == second != third


def test_a_routine_learns_to_exit_from_a_goal_that_it_cannot_reach():
    hopeless = Routine("hopeless", [5], actions=["left"], may_exit=True)
    hierarchy = Hierarchy(CORRIDOR, [Routine("end", [5], calls=["hopeless"]), hopeless])
    learner = RGoal(hierarchy)
    assert learner.train("end", 200).reached.all()
    assert [step.action for step in learner.episode("end").steps] == ["right"] * 5 + ["return"]


def test_a_seed_fixes_the_run_and_a_copy_goes_on_alike():
    first, second, other = (RGoal(nested(random_world(1)), seed=seed) for seed in (5, 5, 6))
    steps = [learner.train("task", 3000).steps.tolist() for learner in (first, second, other)]
    assert steps[0] == steps[1] != steps[2]
    copy = pickle.loads(pickle.dumps(first))
    assert copy.train("task", 50).steps.tolist() == first.train("task", 50).steps.tolist()


def test_a_test_changes_no_value():
    learner = RGoal(Hierarchy(CORRIDOR, [Routine("end", [5])]))
    learner.train("end", 1)
    before = learner.value(("end", 0, "right"))
    learner.test("end", 10)
    assert learner.value(("end", 0, "right")) == before


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: TabularWorld([[0, 2], [1, 1]], -1, [0]), "next_state must hold states"),
        (lambda: TabularWorld([[0]], np.nan, [0]), "finite"),
        (lambda: TabularWorld([[[0, 0]]], -1, [0], chance=0.3), "add up to 1"),
        (lambda: TabularWorld([[0]], -1, []), "at least one"),
        (lambda: Hierarchy(CORRIDOR, [Routine("end", [6])]), "the goal of end"),
        (lambda: Hierarchy(CORRIDOR, [Routine("end", [5], calls=["go"])]), "no routine named 'go'"),
        (lambda: Hierarchy(CORRIDOR, [Routine("end", [5], ["up"])]), "no action named 'up'"),
        (lambda: Hierarchy(CORRIDOR, [Routine("end", [5], view=[0])]), "for each state"),
        (lambda: Hierarchy(CORRIDOR, [Routine("left", [0])]), "different names"),
        (lambda: RGoal(Hierarchy(CORRIDOR, [Routine("end", [5])])).train("end", 1, 9), "start"),
        (lambda: Settings("td"), "method must be one of"),
        (lambda: Settings(timeout=10**9), "timeout must be from"),
        (lambda: Settings(temperature=np.nan), "temperature must be from"),
    ],
)
def test_bad_input_is_named(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()
