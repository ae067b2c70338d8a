"""A fitted tree as text and as a graph."""

from collections.abc import Sequence
from html import escape
from typing import Any

import networkx as nx
import numpy as np

from learners.c45.arrays import TOLERANCE
from learners.c45.columns import Attribute
from learners.c45.tree import Test, Tree

MOST_LISTED = 41  # nodes, in a notebook
_INDENT = "margin-left:4px;padding-left:18px;border-left:1px solid #9aa5b1"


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


def as_html(tree: Tree, attributes: Sequence[Attribute], predictions: Sequence[Any]) -> str:
    """Return the tree as nested lists that fold. Of a large tree, only the top is given."""
    order = np.concatenate(tree.levels())
    listed = set(order[:MOST_LISTED].tolist())

    def item(node: int) -> str:
        words, children = "", tree.children(node)
        if node:
            test = tree.test_into(node)
            words = f"{_shown(attributes[test.attribute].name)} {_branch_label(test, attributes)}"
        leaf = f"<b>{escape(_leaf_label(tree, node, predictions[node]))}</b>"
        if not children or children[0] not in listed:
            return f"<div>{escape(words)}{' …' * bool(children)} → {leaf}</div>"
        below = "".join(item(child) for child in children if child in listed)
        below += "<div>…</div>" * (children[-1] not in listed)
        summary = escape(words or f"C4.5 tree with {tree.n_leaves:,} leaves")
        indented = f'<div style="{_INDENT}">{below}</div>'
        return f"<details open><summary>{summary}</summary>{indented}</details>"

    # The classes keep a notebook from reading what lies between two $ as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{item(0)}</div>'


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
