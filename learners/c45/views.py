"""A fitted tree as text and as a graph."""

from collections.abc import Sequence
from typing import Any

import networkx as nx
import numpy as np

from learners.c45.arrays import TOLERANCE
from learners.c45.columns import Attribute
from learners.c45.tree import Test, Tree


def as_text(tree: Tree, attributes: Sequence[Attribute], predictions: Sequence[Any]) -> str:
    """Return a line for each branch. `predictions` has the class of each node."""
    if tree.n_nodes == 1:
        return _leaf_label(tree, 0, predictions[0])
    lines = []
    for node, _, is_leaf, tests in tree.paths():
        if tests:
            name = _shown(attributes[tests[-1].attribute].name)
            line = f"{'|   ' * (len(tests) - 1)}{name} {_branch_label(tests[-1], attributes)}"
            lines.append(
                f"{line}: {_leaf_label(tree, node, predictions[node])}" if is_leaf else line
            )
    return "\n".join(lines)


def as_graph(
    tree: Tree, attributes: Sequence[Attribute], predictions: Sequence[Any]
) -> "nx.DiGraph[int]":
    """Return the tree as a graph with a label on each node and edge."""
    graph: nx.DiGraph[int] = nx.DiGraph()
    for node, parent, is_leaf, tests in tree.paths():
        if is_leaf:
            label = _leaf_label(tree, node, predictions[node])
        else:
            label = _shown(attributes[tree.attribute[node]].name)
        weight = float(tree.class_weights[node].sum())
        graph.add_node(
            node, label=label, prediction=predictions[node], cases=weight, depth=len(tests)
        )
        if tests:
            graph.add_edge(parent, node, label=_branch_label(tests[-1], attributes))
    return graph


def _branch_label(test: Test, attributes: Sequence[Attribute]) -> str:
    relation = "!=" if test.relation == "<>" else test.relation
    return f"{relation} {_shown(attributes[test.attribute].values[test.code])}"


def _leaf_label(tree: Tree, node: int, prediction: object) -> str:
    """Return the class, then the weight of the leaf's cases and of those that it gets wrong."""
    weight = tree.class_weights[node].sum()
    errors = weight - tree.class_weights[node].max()
    counts = [weight, errors] if errors > TOLERANCE else [weight]
    return f"{_shown(prediction)} ({'/'.join(_shown(round(count, 2)) for count in counts)})"


def _shown(value: object) -> str:
    if isinstance(value, float | np.floating):
        return str(value).removesuffix(".0")
    text = str(value)
    return text if text.isprintable() and text.strip() == text != "" else repr(text)
