"""Error-based pruning with subtree raising (Quinlan 1993, chapter 4)."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from learners.c45.arrays import TOLERANCE, Codes, Floats, Integers, missing_code
from learners.c45.batches import CASES_PER_DIVISION, Batch, TrainingSet, descend
from learners.c45.tree import LEAF, Tree

_MARGIN = 0.1 + TOLERANCE  # the smaller tree wins unless it is worse by this many errors
_NODES_PER_BATCH = 1 << 14
_CASES_PER_BATCH = 1 << 18


def prune(
    tree: Tree,
    codes: Codes,
    labels: ArrayLike,
    weights: ArrayLike,
    *,
    confidence: float = 0.25,
    subtree_raising: bool = True,
    rows: ArrayLike | None = None,
) -> Tree:
    """Return `tree` without the tests that are not expected to help on unseen cases.

    The cases are those that it grew from. A lower `confidence` (above 0, at most 0.5) prunes
    more. With `subtree_raising`, a test may also give way to its heaviest branch.

    >>> from learners.c45 import grow
    >>> codes = np.array([[0]] * 6 + [[1]] * 3, np.uint8)
    >>> labels, weights = [0, 0, 0, 0, 0, 1, 0, 1, 1], np.ones(9)
    >>> tree = grow(codes, [False], labels, weights)
    >>> tree.n_leaves, prune(tree, codes, labels, weights, confidence=0.001).n_leaves
    (2, 1)
    """
    if not 0 < confidence <= 0.5:
        raise ValueError(f"confidence must be above 0 and at most 0.5, not {confidence}")
    cases = TrainingSet.checked(codes, labels, weights, rows, tree.class_weights.shape[1])
    if (cases.codes.shape[1], cases.root.class_weights.shape[1]) != (
        len(tree.form),
        tree.class_weights.shape[1],
    ):
        raise ValueError("the cases must have the attributes and classes of the tree")
    pruner = _Pruner(collapse(tree), cases, confidence, subtree_raising)
    descend(pruner.prune, cases.root)
    return _reachable(pruner.tree)


def collapse(tree: Tree) -> Tree:
    """Return `tree` without the subtrees that make no fewer training errors than a leaf."""
    as_leaf = _errors(tree.class_weights)
    as_tree = np.where(tree.attribute == LEAF, as_leaf, 0.0)
    for level in reversed(tree.levels()[1:]):
        np.add.at(as_tree, tree.parent[level], as_tree[level])
    attribute = np.where(as_tree >= as_leaf - 0.001, LEAF, tree.attribute)
    return _reachable(replace(tree, attribute=attribute))


def estimated_errors(class_weights: Floats, confidence: float) -> Floats:
    """Return the upper confidence limit on the errors of leaves with these class weights.

    >>> estimated_errors(np.array([[6.0, 0], [15, 1], [9, 5]]), 0.25).round(4).tolist()
    [1.2378, 2.4757, 6.7611]
    """
    total, errors = class_weights.sum(axis=1), _errors(class_weights)
    n = np.maximum(total, TOLERANCE)
    z = -NormalDist().inv_cdf(confidence)
    # The normal approximation fails below one error: interpolate from the exact limit for none.
    whole = np.maximum(errors, 1)
    rate = np.minimum((whole + 0.5) / n, 1)
    deviation = np.sqrt(rate * (1 - rate) / n + z * z / (4 * n * n))
    limit = n * (rate + z * z / (2 * n) + z * deviation) / (1 + z * z / n)
    added = np.where(rate < 1, limit - whole, np.maximum(n - whole, 0))
    added_to_none = total * (1 - confidence ** (1 / n))
    estimate: Floats = errors + added_to_none + np.minimum(errors, 1) * (added - added_to_none)
    return estimate


class _Pruner:
    """Prunes a tree in place. Nodes that drop out stay in its arrays, and parents go stale."""

    def __init__(
        self, tree: Tree, cases: TrainingSet, confidence: float, subtree_raising: bool
    ) -> None:
        self.tree, self._cases = tree, cases
        self._confidence, self._subtree_raising = confidence, subtree_raising
        # Without missing values, a subtree's own cases stay where they are when it is raised, so
        # only the others need sending down. Also, a test's children then come in one batch.
        self._complete = cases.codes.max(initial=0) != missing_code(cases.codes)
        self._estimates = np.zeros(tree.n_nodes)
        self._subtrees = np.zeros(tree.n_nodes, np.int64)  # which total a node adds to

    def prune(self, batch: Batch) -> Iterator[Batch]:
        """Prune the batch's subtrees. This is a visit in the sense of `descend`."""
        tree, estimates = self.tree, self._estimates
        tree.class_weights[batch.nodes] = batch.class_weights
        estimates[batch.nodes] = estimated_errors(batch.class_weights, self._confidence)
        tests = batch.only(tree.attribute[batch.nodes] != LEAF)
        for piece in tests.pieces(_NODES_PER_BATCH, _CASES_PER_BATCH):
            for branches in self._children(piece):
                yield branches
            nodes = piece.nodes
            children, firsts = tree.children_of_all(nodes)
            as_leaf, as_tree = estimates[nodes], np.add.reduceat(estimates[children], firsts)
            heaviest = self._heaviest(children, firsts)
            as_branch = np.full(len(nodes), np.inf)
            if self._subtree_raising:
                sent = _others(branches, heaviest, firsts) if self._complete else piece
                as_branch = self._estimate(sent._replace(nodes=heaviest))

            cut = as_leaf <= np.minimum(as_tree, as_branch) + _MARGIN
            tree.attribute[nodes[cut]] = LEAF
            estimates[nodes] = np.where(cut, as_leaf, as_tree)
            raised = ~cut & (as_branch <= as_tree + _MARGIN)
            if raised.any():
                for array in tree.attribute, tree.code, tree.first_child:
                    array[nodes[raised]] = array[heaviest[raised]]
                yield piece.only(raised)

    def _children(self, batch: Batch) -> Iterator[Batch]:
        tree, attribute = self.tree, self.tree.attribute[batch.nodes]
        tests = attribute, tree.code[batch.nodes], tree.form[attribute], tree.n_branches[attribute]
        nodes, _ = tree.children_of_all(batch.nodes)
        for children in self._cases.divide(batch, tests, CASES_PER_DIVISION):
            yield children._replace(nodes=nodes[children.nodes])

    def _heaviest(self, children: Integers, firsts: Integers) -> Integers:
        """Return the heaviest of each run of siblings. As in J48, the last wins a tie."""
        weight = self.tree.class_weights[children].sum(axis=1)
        most = np.maximum.reduceat(weight, firsts).repeat(np.diff(firsts, append=len(children)))
        return np.maximum.reduceat(np.where(weight >= most - TOLERANCE, children, 0), firsts)

    def _estimate(self, batch: Batch) -> Floats:
        """Return the estimated errors of the batch's subtrees, were they sent its cases."""
        tree, totals = self.tree, np.zeros(len(batch.nodes))
        self._subtrees[batch.nodes] = np.arange(len(batch.nodes))

        def visit(batch: Batch) -> Iterator[Batch]:
            leaf, subtree = tree.attribute[batch.nodes] == LEAF, self._subtrees[batch.nodes]
            class_weights, settled = batch.class_weights[leaf], leaf
            if self._complete:
                class_weights += tree.class_weights[batch.nodes[leaf]]
                unchanged = ~leaf & (batch.starts == batch.ends)
                np.add.at(totals, subtree[unchanged], self._estimates[batch.nodes[unchanged]])
                settled = leaf | unchanged
            np.add.at(totals, subtree[leaf], estimated_errors(class_weights, self._confidence))
            if not settled.all():
                tests = batch.only(~settled)
                widths = tree.n_branches[tree.attribute[tests.nodes]]
                self._subtrees[tree.children_of_all(tests.nodes)[0]] = subtree[~settled].repeat(
                    widths
                )
                yield from self._children(tests)

        descend(visit, batch)
        return totals


def _others(children: Batch, heaviest: Integers, firsts: Integers) -> Batch:
    """Return, for each run of siblings, the cases of all but the heaviest."""
    other = ~np.isin(children.nodes, heaviest)
    sizes = children.ends - children.starts
    kept = other.repeat(sizes)
    ends = np.add.reduceat(sizes * other, firsts).cumsum()
    class_weights = np.add.reduceat(children.class_weights * other[:, None], firsts)
    starts = np.append(0, ends[:-1])
    return Batch(heaviest, starts, ends, class_weights, children.rows[kept], children.weights[kept])


def _errors(class_weights: Floats) -> Floats:
    errors: Floats = class_weights.sum(axis=1) - class_weights.max(axis=1)
    return errors


def _reachable(tree: Tree) -> Tree:
    """Return a copy with only the nodes that hang from the root, numbered level by level."""
    kept = np.concatenate(tree.levels())
    attribute = tree.attribute[kept]
    widths = np.zeros(len(kept), np.int64)
    widths[attribute != LEAF] = tree.n_branches[attribute[attribute != LEAF]]
    return replace(
        tree,
        attribute=attribute,
        code=tree.code[kept],
        first_child=np.where(widths, 1 + widths.cumsum() - widths, LEAF),
        parent=np.append(-1, np.arange(len(kept)).repeat(widths)),
        class_weights=tree.class_weights[kept],
    )
