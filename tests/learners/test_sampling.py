import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learners.sampling import Estimate, History, Samples, Sampling, Task, Transition, Trials
from learners.sampling.record import END
from learners.space import Bound


class Table:
    """`outcomes[state][option]` lists equally likely (next state or None, reward)."""

    def __init__(self, outcomes, random):
        self.outcomes, self.random = outcomes, random

    def start(self):
        return 0

    def key(self, state):
        return state

    def rows(self, state):
        return np.full((len(self.outcomes[state]), 1), state, float)

    def step(self, state, option):
        outcomes = self.outcomes[state][option]
        after, reward = outcomes[int(self.random.random() * len(outcomes))]
        return Transition(after, reward, ended=after is None)


def true_values(outcomes, discount):
    values = {None: 0.0} | dict.fromkeys(range(len(outcomes)), 0.0)
    for _ in range(120):
        q = [
            [sum(r + discount * values[s] for s, r in option) / len(option) for option in state]
            for state in outcomes
        ]
        values |= dict(enumerate(map(max, q)))
    return q


def tables(most_outcomes):
    outcome = st.tuples(st.none() | st.integers(0, 4), st.integers(-3, 3))
    option = st.lists(outcome, min_size=1, max_size=most_outcomes)
    return st.lists(st.lists(option, min_size=1, max_size=3), min_size=5, max_size=5)


def learned(outcomes, task, sampling, seed=0):
    random = np.random.default_rng(seed)
    trials = Trials(Table(outcomes, random), task, random)
    *_, estimate = sampling.rounds(trials)
    return trials, estimate


@given(tables(1))
@settings(max_examples=40, deadline=None, derandomize=True)
def test_without_chance_the_values_are_exact(outcomes):
    trials, estimate = learned(outcomes, Task(0.8, chance=False, horizon=20), Sampling())
    assert Sampling().converged(trials)
    truth = true_values(outcomes, 0.8)
    for state, cell in trials.record.numbers.items():
        q, options = np.array(truth[state]), estimate.options(cell)
        assert estimate.q[options] == pytest.approx(q, abs=1e-6)
        assert estimate.behind[options].tolist() == (q < q.max() - 1e-6).tolist()


@given(tables(3))
@settings(max_examples=15, deadline=None, derandomize=True)
def test_a_best_option_is_never_called_worse(outcomes):
    trials, estimate = learned(outcomes, Task(0.8, horizon=20), Sampling(4_000))
    truth = true_values(outcomes, 0.8)
    for state, cell in trials.record.numbers.items():
        q = np.array(truth[state])
        assert not estimate.behind[estimate.options(cell)][q > q.max() - 1e-9].any()


def test_the_error_counts_chance_that_comes_later():
    """Both first steps are certain, and lead to fair coins."""
    gaps, errors = [], []
    for seed in range(150):
        random, record = np.random.default_rng(seed), Samples()
        for state, options in enumerate((2, 1, 1)):
            record.enter(state, np.zeros((options, 0)))
        for step in range(200):
            record.add(0, step % 2, 0.0, 1 + step % 2)
            record.add(1 + step % 2, 0, float(random.random() < 0.5), END)
        estimate = Estimate(record, Task(0.99), 3.5, random)
        gaps.append(estimate.q[0] - estimate.q[1])
        errors.append(estimate.errors[:2].max())
    assert np.mean(errors) == pytest.approx(np.std(gaps), rel=0.2)


def test_a_rare_prize_is_found():
    lottery = [[[(None, 1.0)], [(None, 0.0)] * 49 + [(None, 100.0)]]]
    _, estimate = learned(lottery, Task(), Sampling())
    assert estimate.behind.tolist() == [True, False]


def test_the_bound_holds_and_the_unexplored_is_not_judged():
    chain = [[[(state + 1, -1.0)], [(None, -50.0)]] for state in range(500)]
    random = np.random.default_rng(0)
    trials = Trials(Table(chain, random), Task(chance=False), random)
    *_, estimate = Sampling().rounds(trials, Bound(states=30))
    assert len(trials.record) == 30
    assert not Sampling().converged(trials)
    assert not estimate.behind[np.isinf(estimate.q)].any()


def test_a_history_keeps_only_its_latest_steps():
    history, rows = History(), np.array([[0.0], [1.0]])
    for step in range(1_000):
        history.add(rows, step % 2, float(step % 2 == (step > 700)), rows[:0])
        history.revise(Task(), Sampling(100))
    assert len(history.record) <= 110
    assert history.estimate.behind.tolist() == [True, False]


@pytest.mark.parametrize("name", ["sources", "options", "targets", "starts"])
def test_a_damaged_history_is_refused(name):
    history = History()
    history.add(np.zeros((2, 1)), 1, 1.0, np.ones((1, 1)))
    arrays = history.arrays()
    assert History.from_arrays(arrays).record.steps() == history.record.steps()
    with pytest.raises(ValueError, match="do not fit"):
        History.from_arrays(arrays | {name: arrays[name] + 5})
