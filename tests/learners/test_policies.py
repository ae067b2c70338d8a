"""Growing a few weighted rules on the softmax loss."""

import itertools

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from learners.policies.growing import BitTable, Grower, Path, pack
from learners.policies.softmax import Choices, sums_of


@settings(max_examples=20)
@given(st.integers(0, 10**6))
def test_the_gradient_is_that_of_the_loss(seed):
    random = np.random.default_rng(seed)
    best = random.random(12) < 0.3
    best[[0, 5, 6]] = True
    choices = Choices(np.array([0, 5, 6, 12]), best, random.random(12), random.random(3))
    sums = random.normal(size=12)
    loss, descent, _ = choices.gradient(sums)
    numeric = [(loss - choices.gradient(sums + 1e-6 * step)[0]) / 1e-6 for step in np.eye(12)]
    assert np.allclose(descent, numeric, atol=1e-4)


@settings(max_examples=5)
@given(st.integers(0, 10**6))
def test_a_planted_rule_is_found_among_noise_in_its_simplest_form(seed):
    random = np.random.default_rng(seed)
    tests = (random.random((1500, 50)) < 0.5).astype(np.uint8)
    tests[:, 7] = tests[:, 30]  # the same test, but more intricate
    good = (tests[:, 30] == 1) & (tests[:, 41] == 0)
    best = good | ~good.reshape(-1, 5).any(axis=1).repeat(5)
    choices = Choices(np.arange(0, 1501, 5), best, np.zeros(1500), np.ones(300))
    sizes, rows = np.where(np.arange(50) == 7, 9.0, 2.0), np.arange(1500)
    grower = Grower(choices, [BitTable(rows, pack(tests, rows, 50), sizes, 0 * rows)], 0.04, random)
    [(path, numbers)] = itertools.islice(grower.grow(grower.matches([]), np.zeros(0)), 1)
    assert sorted(path.tests) == [(30, True), (41, False)]
    assert (sums_of(grower.matches([path]), numbers) > 2).tolist() == good.tolist()
    assert grower.simpler(Path(0, 0, ((7, False),)), 0)[0].tests == ((30, False),)
