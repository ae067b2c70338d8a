"""A decision tree as parallel arrays, and the ways to read it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from learners.c45.arrays import MISSING, Codes, Floats, Integers, missing_code, unsigned
from learners.kernels import njit

LEAF = -1

# The forms that a test can take.
EACH_VALUE = 0  # a branch for each code
ONE_VALUE = 1  # `= code`, then `<> code`
CUT = 2  # `<= code`, then `> code`

_ROWS_PER_CALL = 1 << 14  # Python hears Ctrl-C only between calls of a kernel


class Test(NamedTuple):
    """What a case must satisfy to go down one branch."""

    attribute: int
    relation: Literal["=", "<>", "<=", ">"]
    code: int


class Path(NamedTuple):
    """A node, its parent (-1 for the root), and the tests on the way down to it."""

    node: int
    parent: int
    is_leaf: bool
    tests: tuple[Test, ...]


@dataclass(frozen=True, eq=False)
class Tree:
    """A decision tree. Node 0 is the root; siblings are adjacent and come after their parent.

    attribute      int64[nodes]             the attribute tested, or LEAF (-1)
    code           int64[nodes]             what a two-way test compares with
    first_child    int64[nodes]             where the first branch of a test leads
    parent         int64[nodes]             -1 for the root
    class_weights  float64[nodes, classes]  training weight that reached the node
    form           int64[attributes]        EACH_VALUE, ONE_VALUE or CUT
    n_branches     int64[attributes]        how many children a test of the attribute has

    >>> from learners.c45 import grow
    >>> codes = np.array([[0], [1], [2], [3]], np.uint8)
    >>> tree = grow(codes, [True], [0, 0, 1, 1], np.ones(4))
    >>> [path.tests for path in tree.paths()][-1]
    (Test(attribute=0, relation='>', code=1),)
    >>> tree.leaves_of(codes).tolist()
    [1, 1, 2, 2]
    """

    attribute: Integers
    code: Integers
    first_child: Integers
    parent: Integers
    class_weights: Floats
    form: Integers
    n_branches: Integers

    @property
    def n_nodes(self) -> int:
        """The number of tests and leaves."""
        return len(self.attribute)

    @property
    def n_leaves(self) -> int:
        """The number of leaves, those that no training case reached included."""
        return int(np.count_nonzero(self.attribute == LEAF))

    def children(self, node: int) -> range:
        """Return the nodes below `node`, in the order of its branches."""
        if self.attribute[node] == LEAF:
            return range(0)
        first = self.first_child[node]
        return range(first, first + self.n_branches[self.attribute[node]])

    def children_of_all(self, tests: Integers) -> tuple[Integers, Integers]:
        """Return the children of all these nodes in a row, and where each node's begin."""
        widths = self.n_branches[self.attribute[tests]]
        firsts = widths.cumsum() - widths
        return (self.first_child[tests] - firsts).repeat(widths) + np.arange(widths.sum()), firsts

    def levels(self) -> list[Integers]:
        """Return the nodes at each depth."""
        levels = [np.zeros(1, np.int64)]
        while len(tests := levels[-1][self.attribute[levels[-1]] != LEAF]):
            levels.append(self.children_of_all(tests)[0])
        return levels

    def test_into(self, node: int) -> Test:
        """Return the test on the branch that leads into `node`, which is not the root."""
        parent = self.parent[node]
        attribute, code = int(self.attribute[parent]), int(self.code[parent])
        branch = int(node - self.first_child[parent])
        if self.form[attribute] == EACH_VALUE:
            return Test(attribute, "=", branch)
        if self.form[attribute] == ONE_VALUE:
            return Test(attribute, "<>" if branch else "=", code)
        return Test(attribute, ">" if branch else "<=", code)

    def paths(self) -> Iterator[Path]:
        """Yield the path to every node, depth first, starting with the root's empty one."""
        pending: list[tuple[int, tuple[Test, ...]]] = [(0, ())]
        while pending:
            node, tests = pending.pop()
            children = self.children(node)
            yield Path(node, int(self.parent[node]), not children, tests)
            pending += [(child, (*tests, self.test_into(child))) for child in reversed(children)]

    def leaves_of(self, codes: Codes) -> Integers:
        """Return each row's leaf. A missing value, or one with no branch, takes the heaviest."""
        codes = unsigned(codes)
        if codes.shape[1] != len(self.form):
            raise ValueError(f"the tree has {len(self.form)} attributes, not {codes.shape[1]}")
        steps = self.attribute, self.code, self.first_child, self.form, self.n_branches
        leaves = np.empty(len(codes), np.int64)
        weight = self.class_weights.sum(axis=1)
        for start in range(0, len(codes), _ROWS_PER_CALL):
            rows = slice(start, start + _ROWS_PER_CALL)
            _find_leaves(codes[rows], missing_code(codes), steps, weight, leaves[rows])
        return leaves

    def distributions(self) -> Floats:
        """Return each node's share of each class. An empty leaf takes its parent's."""
        empty = ~self.class_weights.any(axis=1)
        weights = self.class_weights[np.where(empty, self.parent, np.arange(self.n_nodes))]
        shares: Floats = weights / weights.sum(axis=1, keepdims=True)
        return shares


@njit(cache=True)
def branch_of(value: int, missing: int, form: int, code: int, n_branches: int) -> int:
    """Return the branch that `value` takes at a test, or MISSING if it has none."""
    if value == missing:
        return MISSING
    if form == EACH_VALUE:
        return value if value < n_branches else MISSING
    return 1 if (value > code if form == CUT else value != code) else 0


@njit(cache=True)
def _find_leaves(
    codes: Codes, missing: int, steps: tuple[Integers, ...], weight: Floats, leaves: Integers
) -> None:
    attribute, code, first_child, form, n_branches = steps
    for row in range(len(codes)):
        node = 0
        while attribute[node] != LEAF:
            tested, first = attribute[node], first_child[node]
            width = n_branches[tested]
            branch = branch_of(codes[row, tested], missing, form[tested], code[node], width)
            node = first + branch
            if branch == MISSING:
                node = first
                for child in range(first, first + width):
                    if weight[child] > weight[node]:
                        node = child
        leaves[row] = node
