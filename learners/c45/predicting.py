"""Classifying rows of numbers as they stand, since encoding would take longer than the walk."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from learners.c45.arrays import Floats
from learners.c45.tree import CUT, EACH_VALUE, LEAF, Tree
from learners.kernels import njit

_VISITS_PER_CALL = 1 << 22  # Python hears Ctrl-C only between calls of a kernel

# A node's fields lie together, so that a visit reads one line of the cache.
_NODE = np.dtype(
    [
        ("attribute", np.int32),
        ("form", np.int32),
        ("first_child", np.int32),
        ("n_children", np.int32),
        ("threshold", np.float64),  # what a two-way test compares with
        ("value", np.float64),  # what leads here from a test with a branch for each value
    ]
)


class Predictor(NamedTuple):
    """A tree whose codes have been turned back into numbers."""

    nodes: NDArray[np.void]
    weights: Floats
    distributions: Floats

    @classmethod
    def of(cls, tree: Tree, scales: Sequence[Floats]) -> "Predictor":
        """Prepare `tree`, in which code `i` of attribute `a` stands for `scales[a][i]`."""
        numbers = np.concatenate(scales)
        first_number = np.cumsum([0, *map(len, scales)])
        nodes = np.zeros(tree.n_nodes, _NODE)
        nodes["attribute"], nodes["first_child"] = tree.attribute, tree.first_child
        nodes["form"] = tree.form[tree.attribute]
        nodes["n_children"] = tree.n_branches[tree.attribute]
        tests = tree.attribute != LEAF
        nodes["threshold"][tests] = numbers[first_number[tree.attribute[tests]] + tree.code[tests]]
        cuts = tests & (nodes["form"] == CUT)
        place = first_number[tree.attribute[cuts]] + tree.code[cuts]
        nodes["threshold"][cuts] = _with_slack(numbers[place], numbers[place + 1])
        parent = tree.parent[1:]
        branch = np.arange(1, tree.n_nodes) - tree.first_child[parent]
        nodes["value"][1:] = numbers[first_number[tree.attribute[parent]] + branch]
        return cls(nodes, tree.class_weights.sum(axis=1), tree.distributions())

    def probabilities(self, table: NDArray[Any]) -> Floats:
        """Return float64[rows, classes] for a table of numbers.

        NaN, or a value without a branch, blends all branches by their training weight.
        """
        if table.dtype not in (np.float32, np.int64, np.int32, np.uint8):
            table = table.astype(float, copy=False)  # so that few kernels need compiling
        result = np.zeros((len(table), self.distributions.shape[1]))
        stack = np.empty(len(self.nodes), np.int64), np.empty(len(self.nodes))
        row = 0
        while row < len(table):
            row = _blend(table, row, *self, stack, result)
        return result


def _with_slack(thresholds: Floats, following: Floats) -> Floats:
    """A threshold is a training value, which must stay below its cut when rounded to float32.

    So it gains float32's rounding error, but stays short of the training value that follows.
    """
    with np.errstate(over="ignore", invalid="ignore"):
        rounded = thresholds.astype(np.float32)
        widened = rounded.astype(float) + np.abs(np.spacing(rounded)).astype(float) / 2
    limit = np.minimum(thresholds / 2 + following / 2, np.nextafter(following, -np.inf))
    slack = np.where(thresholds % 1 > 0, np.minimum(widened, limit), thresholds)
    return np.fmax(slack, thresholds)


@njit(cache=True)
def _blend(
    table: NDArray[Any],
    row: int,
    nodes: NDArray[Any],
    weights: Floats,
    distributions: Floats,
    stack: tuple[NDArray[np.int64], Floats],
    result: Floats,
) -> int:
    """Add up the leaves that each row reaches, from `row` on. Return the first row not done.

    stack  the nodes that a row has yet to visit, and the share of the row that gets to each
    """
    waiting, shares = stack
    visits = 0
    while row < len(table) and visits < _VISITS_PER_CALL:
        waiting[0], shares[0], n_waiting = 0, 1.0, 1
        while n_waiting:
            n_waiting -= 1
            node, share = waiting[n_waiting], shares[n_waiting]
            while nodes[node]["attribute"] != LEAF:
                visits += 1
                test = nodes[node]
                value = table[row, test["attribute"]]
                first, end = test["first_child"], test["first_child"] + test["n_children"]
                lost = np.isnan(value)
                if test["form"] == CUT:
                    child = first + (value > test["threshold"])
                elif test["form"] == EACH_VALUE:
                    child, candidates = first, test["n_children"]
                    while candidates > 1:
                        half = candidates >> 1
                        child += half * (nodes[child + half]["value"] <= value)
                        candidates -= half
                    lost = nodes[child]["value"] != value
                else:
                    child = first + (value != test["threshold"])
                if lost:
                    for child in range(first, end):
                        waiting[n_waiting] = child
                        shares[n_waiting] = share * weights[child] / weights[node]
                        n_waiting += 1
                    break
                node = child
            else:
                visits += 1
                for label in range(result.shape[1]):
                    result[row, label] += share * distributions[node, label]
        row += 1
    return row
