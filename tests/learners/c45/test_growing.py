import subprocess
import sys
from itertools import pairwise
from operator import eq, gt, le, ne

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import entropy

from learners.c45 import MISSING, grow, prune

RELATIONS = {"=": eq, "<>": ne, "<=": le, ">": gt}
examples = settings(max_examples=60, deadline=None, derandomize=True)
seeds = st.integers(0, 2**32)


def random_cases(seed, missing=0.0, n_cases=120):
    """Few and many codes, nominal and ordered, so that both counting and sorting are used."""
    random = np.random.default_rng(seed)
    codes = random.integers([2, 5, 6, 250, 9], size=(n_cases, 5))
    codes[:, 4] *= 30
    labels = (codes[:, 1] + (codes[:, 3] > 99) + (random.random(n_cases) < 0.3)) % 3
    codes[random.random(codes.shape) < missing] = MISSING
    ordered = np.array([False, False, True, True, False])
    return codes.astype(np.int32), ordered, labels, random.uniform(0.5, 2, n_cases)


def shape_of(tree):
    return {path.tests: tree.class_weights[path.node].round(6).tolist() for path in tree.paths()}


def gain_of(branches, total):
    """Quinlan's definition, from the class weights of each branch."""
    known = np.sum(branches, axis=0)
    left = sum(branch.sum() * entropy(branch, base=2) for branch in branches if branch.any())
    return (known.sum() * entropy(known, base=2) - left) / total


def all_tests(column, is_ordered, binary):
    """Yield each possible test as a mask for each branch."""
    known = column != MISSING
    values = np.unique(column[known])
    if is_ordered or binary:
        for value in values:
            inside = known & (column <= value if is_ordered else column == value)
            yield inside, known & ~inside
    else:
        yield [column == value for value in values]


@examples
@given(seeds, st.booleans(), st.sampled_from([0, 0.2]), st.sampled_from([1, 10]))
def test_the_root_has_the_best_gain_of_all_tests(seed, binary, missing, min_leaf):
    codes, ordered, labels, weights = cases = random_cases(seed, missing)
    tree = grow(*cases, binary_splits=binary, min_leaf=min_leaf, gain_ratio=False, max_depth=1)
    gains = {}
    for attribute, column in enumerate(codes.T):
        for masks in all_tests(column, ordered[attribute], binary):
            branches = [np.bincount(labels[mask], weights[mask], 3) for mask in masks]
            if sum(branch.sum() >= min_leaf for branch in branches) >= 2:
                gains[attribute, masks[0].tobytes()] = gain_of(branches, weights.sum())
    attribute, relation, code = tree.test_into(1)
    column = codes[:, attribute]
    first = (column != MISSING) & RELATIONS[relation](column, code)
    if tree.n_nodes > 3:
        first = column == column[column != MISSING].min()
    assert gains[attribute, first.tobytes()] == pytest.approx(max(gains.values()), abs=1e-5)


@examples
@given(seeds, st.booleans())
def test_each_case_passes_the_tests_of_its_own_leaf_only(seed, binary):
    codes, _, labels, weights = cases = random_cases(seed)
    grown = grow(*cases, binary_splits=binary)
    for tree in grown, prune(grown, codes, labels, weights):
        leaves = tree.leaves_of(codes)
        for path in tree.paths():
            passes = np.ones(len(codes), bool)
            for attribute, relation, code in path.tests:
                passes &= RELATIONS[relation](codes[:, attribute], code)
            expected = np.bincount(labels[passes], weights[passes], 3)
            assert tree.class_weights[path.node] == pytest.approx(expected)
            assert path.node == 0 or path.node in tree.children(path.parent)
            assert not path.is_leaf or (passes == (leaves == path.node)).all()


@examples
@given(seeds, st.booleans(), st.sampled_from([0, 0.2]))
def test_best_first_with_room_to_spare_grows_the_whole_tree(seed, binary, missing):
    cases = random_cases(seed, missing)
    whole = grow(*cases, binary_splits=binary)
    assert shape_of(grow(*cases, binary_splits=binary, max_leaves=10**6)) == shape_of(whole)
    leaves = [path.node for path in whole.paths() if path.is_leaf]
    assert whole.class_weights[leaves].sum(axis=0) == pytest.approx(whole.class_weights[0])


def test_best_first_adds_the_test_that_removes_most_information():
    cases = random_cases(0, n_cases=400)
    whole = grow(*cases, binary_splits=True)
    removed = {
        path.tests: gain_of(whole.class_weights[whole.children(path.node)], 1)
        for path in whole.paths()
        if not path.is_leaf
    }
    trees = [grow(*cases, binary_splits=True, max_leaves=n) for n in range(1, 20)]
    for smaller, larger in pairwise(trees):
        leaves = [path.tests for path in smaller.paths() if path.is_leaf]
        (split,) = {tests[:-1] for tests in shape_of(larger).keys() - shape_of(smaller).keys()}
        assert split == max(leaves, key=lambda tests: removed.get(tests, -1))
    assert [tree.n_leaves for tree in trees] == list(range(1, 20))


@pytest.mark.parametrize("max_leaves", [None, 7, 1000])
def test_limits_hold(max_leaves):
    tree = grow(*random_cases(1), max_depth=2, max_leaves=max_leaves)
    assert max(len(path.tests) for path in tree.paths()) == 2
    assert tree.n_leaves <= (max_leaves or np.inf)


@examples
@given(seeds, st.booleans())
def test_leaves_of_one_case_fit_any_labels_exactly(seed, binary):
    random = np.random.default_rng(seed)
    codes = np.unique(random.integers(3, size=(200, 4), dtype=np.uint8), axis=0)
    labels = random.integers(6, size=len(codes))
    tree = grow(codes, [1, 0, 1, 0], labels, np.ones(len(codes)), min_leaf=1, binary_splits=binary)
    assert (tree.distributions()[tree.leaves_of(codes)].argmax(axis=1) == labels).all()


@examples
@given(seeds)
def test_rows_and_the_width_of_codes_change_nothing(seed):
    codes, ordered, labels, weights = random_cases(seed, missing=0.1)
    rows = np.random.default_rng(seed).integers(len(codes), size=80)
    narrow = grow(codes.astype(np.uint8), ordered, labels, weights, rows=rows)
    assert shape_of(narrow) == shape_of(grow(codes[rows], ordered, labels[rows], weights[rows]))


def test_a_missing_or_unseen_code_takes_the_heaviest_branch():
    codes = np.array([[0]] * 2 + [[1]] * 5 + [[2]] * 3, np.uint8)
    tree = grow(codes, [False], codes[:, 0], np.ones(10))
    assert tree.leaves_of(np.array([[255], [7], [2]], np.uint8)).tolist() == [2, 2, 3]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"codes": np.zeros((2, 1))}, "uint8 or int32"),
        ({"codes": np.array([[-2], [0]], np.int32)}, "negative"),
        ({"ordered": [True, True]}, "each of the 1 attributes"),
        ({"labels": [0]}, "one label and one weight"),
        ({"labels": [0, -1]}, "integers from 0"),
        ({"weights": [1, np.nan]}, "finite"),
        ({"weights": [0, 0]}, "no case"),
        ({"rows": []}, "no case"),
        ({"min_leaf": 0}, "min_leaf"),
        ({"values": [np.zeros(0)]}, "every code"),
    ],
)
def test_bad_arrays_are_refused(change, message):
    good = {
        "codes": np.zeros((2, 1), np.uint8),
        "ordered": [0],
        "labels": [0, 1],
        "weights": [1, 1],
    }
    with pytest.raises(ValueError, match=message):
        grow(**good | change)


def test_imports_load_only_what_they_need():
    program = (
        "import sys, learners; assert 'numba' not in sys.modules;"
        "import learners.c45; assert 'sklearn' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
