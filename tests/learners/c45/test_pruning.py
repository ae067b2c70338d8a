from math import sqrt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learners.c45 import MISSING, grow, prune
from learners.c45.pruning import collapse


def added_errors(n, errors, z=0.67448975):
    if n == 0:
        return 0
    if errors < 1:
        none = n * (1 - 0.25 ** (1 / n))
        return none + errors * (added_errors(n, 1) - none)
    if errors + 0.5 >= n:
        return max(n - errors, 0)
    f = (errors + 0.5) / n
    deviation = sqrt(f / n - f * f / n + z * z / (4 * n * n))
    return n * (f + z * z / (2 * n) + z * deviation) / (1 + z * z / n) - errors


def nested(tree, node=0):
    """A leaf is None, and a nominal test is (attribute, subtrees)."""
    subtrees = [nested(tree, child) for child in tree.children(node)]
    return (tree.attribute[node], subtrees) if subtrees else None


class SlowPruner:
    """The textbook recursion. A node's cases are a weight for every training case."""

    def __init__(self, codes, labels, raising):
        self.codes, self.labels, self.raising = codes, labels, raising

    def branches(self, tree, weights):
        column = self.codes[:, tree[0]]
        parts = [weights * (column == code) for code in range(len(tree[1]))]
        unknown = weights * (column == MISSING)
        return [part + unknown * part.sum() / (np.sum(parts) or 1) for part in parts]

    def estimate(self, tree, weights):
        if tree is not None:
            return sum(map(self.estimate, tree[1], self.branches(tree, weights)))
        errors = weights.sum() - np.bincount(self.labels, weights).max()
        return errors + added_errors(weights.sum(), errors)

    def prune(self, tree, weights):
        if tree is None:
            return None
        branches = self.branches(tree, weights)
        tree = tree[0], list(map(self.prune, tree[1], branches))
        _, heaviest = max((round(branch.sum(), 6), i) for i, branch in enumerate(branches))
        as_branch = self.estimate(tree[1][heaviest], weights) if self.raising else np.inf
        as_tree = self.estimate(tree, weights)
        if self.estimate(None, weights) <= min(as_tree, as_branch) + 0.1:
            return None
        return self.prune(tree[1][heaviest], weights) if as_branch <= as_tree + 0.1 else tree


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.booleans(), st.sampled_from([0, 0.1]))
def test_pruning_agrees_with_the_textbook_recursion(seed, raising, missing):
    random = np.random.default_rng(seed)
    codes = random.integers([2, 2, 2, 2, 3, 3], size=(150, 6), dtype=np.int32)
    labels = (codes[:, 0] ^ codes[:, 1] & codes[:, 2]) ^ (random.random(150) < 0.2)
    codes[random.random(codes.shape) < missing] = MISSING
    weights = np.ones(150)
    tree = grow(codes, np.zeros(6), labels, weights, guarded=True)
    before = nested(tree)
    expected = SlowPruner(codes, labels, raising).prune(nested(collapse(tree)), weights)
    assert nested(prune(tree, codes, labels, weights, subtree_raising=raising)) == expected
    assert nested(tree) == before


def test_a_test_that_saves_no_training_error_collapses():
    codes = np.array([[0]] * 5 + [[1]] * 5, np.uint8)
    tree = grow(codes, [False], [0] * 8 + [1] * 2, np.ones(10))
    assert (tree.n_leaves, collapse(tree).n_leaves) == (2, 1)


def test_cases_of_another_tree_are_refused():
    codes = np.array([[0], [1]], np.uint8)
    tree = grow(codes, [False], [0, 1], [2, 2])
    with pytest.raises(ValueError, match="attributes and classes"):
        prune(tree, codes, [0, 2], [2, 2])
