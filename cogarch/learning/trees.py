"""Decision trees as the rule compilers use them: C4.5's, or any of scikit-learn's."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from cogarch.errors import CogarchError
from cogarch.learning.cases import Array
from cogarch.learning.coding import Coding, Region
from learners.c45 import grow

MOST_DEPTH = 12


class Partition(NamedTuple):
    """A tree's leaves by node number, and a function that gives the leaf of every coded case."""

    regions: dict[int, Region]
    leaves: Callable[[], Array]


class Inducer(Protocol):
    """Grows a two-class tree."""

    def __call__(
        self, coding: Coding, cases: Array, labels: Array, weights: Array, leaves: int | None
    ) -> Partition:
        """Fit `labels` and `weights`, which belong to the numbered `cases`, in so many `leaves`."""


@dataclass(frozen=True)
class C45:
    """C4.5 with one value against the rest, unpruned: pruning by error flattens the ranking."""

    gain_ratio: bool = False

    def __call__(
        self, coding: Coding, cases: Array, labels: Array, weights: Array, leaves: int | None
    ) -> Partition:
        tree = grow(
            coding.codes.take(cases, axis=0),
            coding.ordered,
            labels.astype(np.int64),
            weights / weights.mean(),
            binary_splits=True,
            min_leaf=weights.min() / weights.mean(),
            max_leaves=leaves,
            max_depth=MOST_DEPTH if leaves else None,
            gain_ratio=self.gain_ratio,
            n_classes=2,
        )
        regions: dict[int, Region] = {0: {}}
        for node in range(1, tree.n_nodes):
            regions[node] = coding.narrowed(regions[int(tree.parent[node])], *tree.test_into(node))
        ends = {node: region for node, region in regions.items() if not tree.children(node)}
        return Partition(ends, lambda: tree.leaves_of(coding.codes))


@dataclass(frozen=True)
class ScikitTree:
    """A scikit-learn tree in C4.5's place. It sees a word as one 0/1 column per value.

    >>> from sklearn.tree import DecisionTreeClassifier
    >>> from cogarch import Agent, Boosted
    >>> agent = Agent(compiler=Boosted(tree=DecisionTreeClassifier(max_depth=6)))
    """

    estimator: Any

    def __call__(
        self, coding: Coding, cases: Array, labels: Array, weights: Array, leaves: int | None
    ) -> Partition:
        from sklearn.base import clone

        columns = [
            (attribute, code)
            for attribute, ordered in enumerate(coding.ordered)
            for code in ([-1] if ordered else range(coding.size(attribute)))
        ]
        attributes, codes = np.array(columns).T

        def spread(some: Array) -> Array:
            return np.where(codes < 0, some[:, attributes], some[:, attributes] == codes)

        model = clone(self.estimator)
        defaults = {"max_leaf_nodes": leaves, "random_state": 0}  # unless the user chose them
        model.set_params(
            **{k: v for k, v in defaults.items() if model.get_params().get(k, 0) is None}
        )
        model.fit(spread(coding.codes[cases]), labels.astype(int), sample_weight=weights)
        if (tree := getattr(model, "tree_", None)) is None:
            raise CogarchError(f"{self.estimator} is no single tree, so it has no paths for rules")
        regions: dict[int, Region] = {0: {}}
        for node in np.flatnonzero(tree.children_left >= 0).tolist():
            (attribute, code), region = columns[tree.feature[node]], regions.pop(node)
            tests = ("<>", "=") if code >= 0 else ("<=", ">")
            code = code if code >= 0 else int(tree.threshold[node])
            children = tree.children_left[node], tree.children_right[node]
            for child, relation in zip(children, tests, strict=True):
                regions[int(child)] = coding.narrowed(region, attribute, relation, code)
        parts = np.array_split(coding.codes, 1 + len(coding.codes) // 20_000)
        return Partition(regions, lambda: np.concatenate([model.apply(spread(p)) for p in parts]))


def inducer(tree: Any) -> Inducer:
    """Return `tree` as an inducer, wrapping it if it is a scikit-learn estimator."""
    found: Inducer = ScikitTree(tree) if hasattr(tree, "fit") else tree
    if not callable(found):
        raise CogarchError(f"tree must be C4.5 or a scikit-learn tree, not {tree!r:.60}")
    return found
