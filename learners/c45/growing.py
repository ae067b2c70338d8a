"""Growing a tree: whole, or best test first up to a number of leaves."""

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from math import inf

import numpy as np
from numpy.typing import ArrayLike

from learners.c45.arrays import TOLERANCE, Codes, Flags, Floats, Integers, missing_code
from learners.c45.batches import CASES_PER_DIVISION, Batch, TrainingSet, descend
from learners.c45.criterion import ChosenTests, Criterion, Domains, choose_tests
from learners.c45.gain import score_tests
from learners.c45.tallies import Tallier, Tallies, count_codes
from learners.c45.tree import CUT, EACH_VALUE, LEAF, ONE_VALUE, Tree

_CELLS_PER_BATCH = 1 << 17  # so that a batch's tables stay in the processor's cache
_NODES_PER_BATCH = 1 << 8
_CASES_PER_BATCH = 1 << 16


def grow(
    codes: Codes,
    ordered: ArrayLike,
    labels: ArrayLike,
    weights: ArrayLike,
    *,
    binary_splits: bool = False,
    min_leaf: float = 2.0,
    max_leaves: int | None = None,
    max_depth: int | None = None,
    gain_ratio: bool = True,
    rows: ArrayLike | None = None,
    guarded: bool = False,
    values: Sequence[Floats] | None = None,
    n_classes: int = 0,
) -> Tree:
    """Return an unpruned decision tree. Raise ValueError if the arrays do not fit together.

    codes          uint8 or int32[cases, attributes], from 0 up. MISSING is 255 or -1.
    ordered        bool[attributes]: which are tested as `code <= t`. The others are nominal.
    labels         int[cases], from 0 up
    weights        float64[cases]. A weight of 2 is the same as two cases.
    binary_splits  test one nominal value against the rest, instead of a branch for each
    min_leaf       the weight that at least two branches of a test must get
    max_leaves     grow the test with the most gain times weight first, and stop at this size
    max_depth      the most tests on one path
    gain_ratio     choose among tests of at least average gain by gain ratio, or else by gain
    rows           indices of the cases to use
    guarded        apply release 8's guards against chance: a cut pays for the choice of its
                   threshold and may not be very lopsided, attributes that nearly name the cases
                   stay out of the average, and a test must gain something. Without them, growth
                   goes on while `min_leaf` allows any test, so the tree can fit its cases exactly.
    values         for each attribute, the rising numbers that its codes stand for. They place
                   the thresholds, and declare nominal values that no case has.
    n_classes      declares classes above the highest label

    >>> codes = np.array([[0, 0], [0, 1], [1, 0], [1, 1]], np.uint8)
    >>> tree = grow(codes, [False, False], [0, 1, 1, 0], np.ones(4), min_leaf=1)
    >>> tree.distributions()[tree.leaves_of(codes)].argmax(axis=1).tolist()
    [0, 1, 1, 0]
    """
    cases = TrainingSet.checked(codes, labels, weights, rows, n_classes)
    ordered = np.asarray(ordered, bool)
    n_codes = count_codes(cases)
    if ordered.shape != n_codes.shape:
        raise ValueError(f"`ordered` needs a flag for each of the {len(n_codes)} attributes")
    if not min_leaf > 0:
        raise ValueError(f"min_leaf must be above 0, not {min_leaf}")
    if values is None:
        values = [np.arange(n, dtype=float) for n in n_codes]
    elif any(len(declared) < n for declared, n in zip(values, n_codes, strict=True)):
        raise ValueError("`values` must have a number for every code")
    elif max(map(len, values), default=0) > missing_code(cases.codes):
        raise ValueError(f"{codes.dtype} has too few codes for so many `values`")
    forms = np.where(ordered, CUT, ONE_VALUE if binary_splits else EACH_VALUE)
    criterion = Criterion(float(min_leaf), bool(gain_ratio), bool(guarded))
    grower = Grower(cases, forms, values, criterion)
    depth_limit = inf if max_depth is None else max_depth
    if max_leaves is None:
        grower.grow_whole(depth_limit)
    else:
        grower.grow_best_first(depth_limit, max_leaves)
    return grower.tree()


class Grower:
    """One tree while it grows. See `grow` for the arguments."""

    def __init__(
        self, cases: TrainingSet, forms: Integers, values: Sequence[Floats], criterion: Criterion
    ) -> None:
        self._cases, self._forms, self._criterion = cases, forms, criterion
        n_codes = np.array([len(declared) for declared in values], np.int64)
        self._tallier = Tallier(cases, n_codes)
        self._n_branches = np.where(forms == EACH_VALUE, n_codes, 2)
        many_valued = (forms != CUT) & (n_codes >= 0.3 * cases.root.class_weights.sum() - TOLERANCE)
        self._domains = Domains(
            forms,
            averaged=~many_valued | many_valued.all() | (not criterion.guarded),
            values=np.concatenate([np.empty(0), *values]),
            first_values=n_codes.cumsum() - n_codes,
            least_gaps=np.array([_least_gap(declared) for declared in values], float),
        )
        self._room = np.empty((2, cases.root.class_weights.shape[1]))
        self._class_weights = {0: cases.root.class_weights}  # of runs of nodes, by their first
        self._splits: list[tuple[Integers, Integers, Integers]] = []
        self._n_nodes = 1

    def grow_whole(self, max_depth: float) -> None:
        """Split nodes, a batch at a time, until none can be split."""
        max_nodes = min(_CELLS_PER_BATCH // (self._tallier.table_size + 1) + 1, _NODES_PER_BATCH)
        depth = 0

        def visit(batch: Batch) -> Iterator[Batch]:
            nonlocal depth
            mixed = batch.only(self._worth_testing(batch) & (depth < max_depth))
            depth += 1
            for piece in mixed.pieces(max_nodes, _CASES_PER_BATCH):
                choice = self._choose(piece, self._tallier.tables(piece))
                tested = choice.attribute != LEAF
                if tested.any():
                    yield from self._split(
                        piece.only(tested), choice.only(tested), CASES_PER_DIVISION
                    )
            depth -= 1

        descend(visit, self._cases.root)

    def grow_best_first(self, max_depth: float, max_leaves: int) -> None:
        """Split the leaf whose test removes the most information, while there is room."""
        leaves: list[tuple[float, int, int, Batch, ChosenTests, Floats]] = []

        def offer(batch: Batch, tables: Floats, depth: int) -> None:
            choice = self._choose(batch, tables)
            removed = choice.gain * batch.class_weights.sum(axis=1)
            for i in np.flatnonzero(self._worth_testing(batch) & (choice.attribute != LEAF)):
                one = slice(i, i + 1)
                leaf = batch.only(one), choice.only(one), tables[i]
                heappush(leaves, (-float(removed[i]), int(batch.nodes[i]), depth, *leaf))

        if max_depth > 0:
            offer(self._cases.root, self._tallier.tables(self._cases.root), 0)
        room = max_leaves - 1
        while leaves and room > 0:
            _, _, depth, batch, choice, table = heappop(leaves)
            added = int(self._n_branches[choice.attribute[0]]) - 1
            if added <= room:
                room -= added
                (children,) = self._split(batch, choice, max_cases=2**62)
                if room and depth + 1 < max_depth:
                    offer(children, self._tables_by_subtraction(children, table), depth + 1)

    def tree(self) -> Tree:
        """Return what has grown."""
        attribute, first_child, parent = np.full((3, self._n_nodes), LEAF)
        code = np.zeros(self._n_nodes, np.int64)
        if self._splits:
            nodes, tested, compared = map(np.concatenate, zip(*self._splits, strict=True))
            widths = self._n_branches[tested]
            attribute[nodes], code[nodes] = tested, compared
            first_child[nodes] = 1 + widths.cumsum() - widths
            parent[1:] = nodes.repeat(widths)
        class_weights = np.concatenate([run for _, run in sorted(self._class_weights.items())])
        return Tree(
            attribute, code, first_child, parent, class_weights, self._forms, self._n_branches
        )

    def _worth_testing(self, batch: Batch) -> Flags:
        total = batch.class_weights.sum(axis=1)
        mixed = total - batch.class_weights.max(axis=1) > TOLERANCE
        worth: Flags = mixed & (total >= 2 * self._criterion.min_leaf - TOLERANCE)
        return worth

    def _tables_by_subtraction(self, children: Batch, parent_table: Floats) -> Floats:
        """Count all children but the largest, whose table is what remains of the parent's."""
        largest = (children.ends - children.starts).argmax()
        ends = children.ends.copy()
        ends[largest] = children.starts[largest]
        tables = self._tallier.tables(children._replace(ends=ends))
        rest = parent_table - tables.sum(axis=0)
        tables[largest] = rest * (rest > 1e-9 * parent_table)  # rounding must not pass for a case
        return tables

    def _choose(self, batch: Batch, tables: Floats) -> ChosenTests:
        tallier, n_nodes = self._tallier, len(batch.nodes)
        scores = self._score(tallier.from_tables(tables))
        if len(tallier.sorted):
            counted, scores = scores, np.empty((n_nodes, len(self._forms), 4))
            scores[:, tallier.counted] = counted
            for tallies in tallier.by_sorting(batch):
                attributes = tallies.attributes[::n_nodes]
                scores[:, attributes] = self._score(tallies).reshape(-1, n_nodes, 4).swapaxes(0, 1)
        choice = ChosenTests(
            np.empty(n_nodes, np.int64), np.zeros(n_nodes, np.int64), np.zeros(n_nodes)
        )
        choose_tests(scores, self._domains, self._criterion, choice)
        return choice

    def _score(self, tallies: Tallies) -> Floats:
        scores = np.empty((len(tallies.weights), len(tallies.attributes), 4))
        score_tests(tallies, self._domains, self._criterion, self._room, scores)
        return scores

    def _split(self, batch: Batch, choice: ChosenTests, max_cases: int) -> Iterator[Batch]:
        attribute, code, _ = choice
        widths = self._n_branches[attribute]
        first, self._n_nodes = self._n_nodes, self._n_nodes + int(widths.sum())
        self._splits.append((batch.nodes, attribute, code))
        tests = attribute, code, self._forms[attribute], widths
        for children in self._cases.divide(batch, tests, max_cases):
            children.nodes[:] += first
            self._class_weights[children.nodes[0]] = children.class_weights
            yield children


def _least_gap(values: Floats) -> float:
    """C4.5 never cuts a gap of 0.00001 or less, taking it for noise.

    That blinds it to tiny units and to millions of close values. So we depart from it, and cut
    any gap, if most gaps are that small.
    """
    small = values[1:] <= values[:-1] + 1e-5
    return 0.0 if 2 * np.count_nonzero(small) > len(small) else 1e-5
