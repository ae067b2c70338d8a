"""C4.5 as a scikit-learn classifier."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_array, check_consistent_length, check_scalar
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from learners.c45.arrays import TOLERANCE, Codes, Floats, Integers
from learners.c45.columns import Attribute, encode, is_frame, is_missing, read_columns, side_by_side
from learners.c45.growing import grow
from learners.c45.predicting import Predictor
from learners.c45.pruning import collapse, prune
from learners.c45.tree import LEAF
from learners.c45.views import as_graph, as_html, as_text

if TYPE_CHECKING:
    import networkx as nx


class C45Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Quinlan's C4.5 (release 8) decision tree. The defaults build the tree of Weka's J48.

    Text, boolean and category columns are nominal; the others are numeric. NaN, None,
    pandas' NA and "?" are missing values.

    Parameters
    ----------
    nominal : "all", list of column indices or names, or boolean mask, default=None
        Columns of numbers that are to be taken as nominal too.
    min_leaf : float, default=2
        The weight of cases that at least two branches of a test must get.
    prune : bool, default=True
        Whether to remove tests that are not expected to help on unseen cases.
    confidence : float, default=0.25
        Above 0 and at most 0.5. A lower value prunes more.
    subtree_raising : bool, default=True
        Whether pruning may replace a test by its heaviest branch.
    binary_splits : bool, default=False
        Test one nominal value against the rest, instead of making a branch for each.
    max_depth : int, default=None
        The most tests on one path.
    class_weight : dict or "balanced", default=None
        Multiplies the weight of each class's cases.

    Attributes
    ----------
    classes_ : ndarray
        The classes, in the order of the columns of `predict_proba`.
    tree_ : learners.c45.Tree
        The tree as arrays.
    attributes_ : list
        Each column's `name`, whether it is `nominal`, and the `values` of the tree's codes.

    Examples
    --------
    >>> X = [["sun", 30], ["sun", 28], ["sun", 12], ["sun", 10], ["rain", 29], ["rain", 31]] * 2
    >>> y = ["swim", "swim", "walk", "walk", "read", "read"] * 2
    >>> model = C45Classifier().fit(X, y)
    >>> print(model.to_text())
    x0 = rain: read (4)
    x0 = sun
    |   x1 <= 12: walk (4)
    |   x1 > 12: swim (4)
    >>> model.predict([["sun", 25], [None, 5]]).tolist()
    ['swim', 'walk']
    """

    def __init__(
        self,
        *,
        nominal: Literal["all"] | Sequence[int | str] | None = None,
        min_leaf: float = 2,
        prune: bool = True,
        confidence: float = 0.25,
        subtree_raising: bool = True,
        binary_splits: bool = False,
        max_depth: int | None = None,
        class_weight: dict[Any, float] | Literal["balanced"] | None = None,
    ) -> None:
        self.nominal = nominal
        self.min_leaf = min_leaf
        self.prune = prune
        self.confidence = confidence
        self.subtree_raising = subtree_raising
        self.binary_splits = binary_splits
        self.max_depth = max_depth
        self.class_weight = class_weight

    def fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> Self:
        """Grow and prune the tree. Raise ValueError for bad data or parameters.

        A weight of 2 is the same as two cases. Weights that average less than 1, as AdaBoost's do,
        are scaled up to average 1, since `min_leaf` and pruning count them as cases.
        """
        self._check_parameters()
        table = self._table(X, reset=True)
        labels, n_declared = self._learn_classes(y)
        check_consistent_length(table, labels)
        weights = self._weights(labels, sample_weight)
        if not weights.all():  # such cases must not even supply a value or a threshold
            table, labels, weights = table[weights > 0], labels[weights > 0], weights[weights > 0]
        codes = self._learn_attributes(table)
        scales = [attribute.scale for attribute in self.attributes_]
        tree = grow(
            codes,
            [not attribute.nominal for attribute in self.attributes_],
            labels,
            weights,
            binary_splits=self.binary_splits,
            min_leaf=self.min_leaf,
            max_depth=self.max_depth,
            guarded=True,
            values=scales,
            n_classes=n_declared,
        )
        if self.prune:
            confidence, raising = self.confidence, self.subtree_raising
            tree = prune(
                tree, codes, labels, weights, confidence=confidence, subtree_raising=raising
            )
        else:
            tree = collapse(tree)
        self.tree_ = replace(tree, class_weights=tree.class_weights[:, : len(self.classes_)].copy())
        self._predictor = Predictor.of(self.tree_, scales)
        self._forget_unused_values()
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Return each row's chance of each class. A missing or unseen value blends all branches."""
        check_is_fitted(self, "tree_")
        table = self._table(X, reset=False)
        has_objects = any(attribute.values.dtype == object for attribute in self.attributes_)
        if has_objects or is_frame(table) or table.dtype.kind not in "biuf":
            table = self._numbers(table)
        return self._predictor.probabilities(table)

    def predict(self, X: Any) -> NDArray[Any]:
        """Return each row's likeliest class."""
        return self._likeliest(self.predict_proba(X))

    def get_n_leaves(self) -> int:
        """Return the number of leaves. As in J48, those that no training case reached count."""
        check_is_fitted(self, "tree_")
        return self.tree_.n_leaves

    def get_depth(self) -> int:
        """Return the most tests on one path."""
        check_is_fitted(self, "tree_")
        return len(self.tree_.levels()) - 1

    def to_text(self) -> str:
        """Return a line for each branch. A leaf shows its class, then (cases/errors)."""
        check_is_fitted(self, "tree_")
        return as_text(self.tree_, self.attributes_, self._node_classes())

    def to_networkx(self) -> "nx.DiGraph[int]":
        """Return the tree as a directed graph whose root is node 0.

        Nodes have `label`, `prediction`, `cases` and `depth`. Edges have `label`.
        """
        check_is_fitted(self, "tree_")
        return as_graph(self.tree_, self.attributes_, self._node_classes())

    def _node_classes(self) -> list[Any]:
        return list(self._likeliest(self.tree_.distributions()).tolist())

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, str]:
        if not hasattr(self, "tree_"):
            return dict(super()._repr_mimebundle_(**kwargs))
        tree = as_html(self.tree_, self.attributes_, self._node_classes())
        return {"text/plain": repr(self), "text/html": tree}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _check_parameters(self) -> None:
        check_scalar(self.min_leaf, "min_leaf", Real, min_val=0, include_boundaries="neither")
        check_scalar(
            self.confidence, "confidence", Real, min_val=0, max_val=0.5, include_boundaries="right"
        )
        if self.max_depth is not None:
            check_scalar(self.max_depth, "max_depth", Integral, min_val=0)
        for name in "prune", "subtree_raising", "binary_splits":
            check_scalar(getattr(self, name), name, (bool, np.bool_))

    def _table(self, X: Any, reset: bool) -> Any:
        """Return X as a data frame or an array, having noted or checked its columns."""
        table = X
        if not is_frame(X) or 0 in X.shape:
            # Left to itself, numpy would turn the numbers in a list with text into text.
            dtype = object if isinstance(X, list | tuple) else None
            table = check_array(X, dtype=dtype, ensure_all_finite=False, estimator=self)
        validate_data(self, X, reset=reset, skip_check_array=True)
        return table

    def _names(self) -> list[str]:
        numbered = [f"x{index}" for index in range(self.n_features_in_)]
        return list(getattr(self, "feature_names_in_", numbered))

    def _learn_classes(self, y: Any) -> tuple[Integers, int]:
        """Return the labels, and how many classes there are with those declared but absent."""
        targets = column_or_1d(y, warn=True)
        given = np.array(y, object).ravel()  # beside text, numpy would turn NaN into "nan"
        if any(map(is_missing, set(given))):
            raise ValueError("y contains NaN or None: leave out the cases whose class is missing")
        check_classification_targets(targets)
        self.classes_, labels = np.unique(targets, return_inverse=True)
        declared = list(getattr(getattr(y, "dtype", None), "categories", self.classes_))
        rank = {label: index for index, label in enumerate(declared)}
        self._precedence = np.argsort([rank[label] for label in self.classes_])
        return labels, len(declared)

    def _weights(self, labels: Integers, sample_weight: ArrayLike | None) -> Floats:
        weights = np.ones(len(labels))
        if sample_weight is not None:
            given = np.asarray(sample_weight, float)
            if given.shape not in ((), labels.shape):
                raise ValueError(f"sample_weight has shape {given.shape}, not {labels.shape}")
            if not np.isfinite(given).all() or given.min() < 0:
                raise ValueError("sample_weight must be finite and not negative")
            weights *= given
        if self.class_weight is not None:
            weights *= compute_sample_weight(self.class_weight, self.classes_[labels])
        if not weights.any():
            raise ValueError("every sample weight is zero, so there is nothing to learn from")
        mean = weights.sum() / np.count_nonzero(weights)
        return weights / mean if mean < 1 - TOLERANCE else weights

    def _learn_attributes(self, table: Any) -> Codes:
        names = self._names()
        columns = zip(
            names,
            read_columns(table, dict(enumerate(names))),
            self._declared_nominal(),
            strict=True,
        )
        attributes, codes = zip(*(encode(*column) for column in columns), strict=True)
        self.attributes_: list[Attribute] = list(attributes)
        few_values = all(len(attribute.values) < 256 for attribute in attributes)
        return side_by_side(codes, np.uint8 if few_values else np.int32)

    def _numbers(self, table: Any) -> Floats:
        """Return the table as numbers. Columns that the tree never tests are not even read."""
        tested = np.setdiff1d(self.tree_.attribute, [LEAF]).tolist()
        names = {index: self.attributes_[index].name for index in tested}
        numbers = np.zeros(table.shape, order="F")
        for index, column in zip(tested, read_columns(table, names), strict=True):
            numbers[:, index] = self.attributes_[index].numbers(column)
        return numbers

    def _declared_nominal(self) -> list[bool]:
        names = self._names()
        if self.nominal is None or (isinstance(self.nominal, str) and self.nominal == "all"):
            return [self.nominal is not None] * len(names)
        flags = np.zeros(len(names), bool)
        try:
            if np.ndim(self.nominal) != 1:
                raise ValueError("it is not a list")
            chosen = [names.index(key) if isinstance(key, str) else key for key in self.nominal]
            flags[chosen] = True
        except (IndexError, ValueError) as error:
            raise ValueError(
                f'nominal must be "all", a mask, or a list of indices or names of X\'s '
                f"{len(names)} columns, but {error}"
            ) from error
        return list(map(bool, flags))

    def _forget_unused_values(self) -> None:
        """Keep only the thresholds of numeric attributes, so that the model holds no data set."""
        for index, attribute in enumerate(self.attributes_):
            if not attribute.nominal:
                tests = self.tree_.attribute == index
                used, self.tree_.code[tests] = np.unique(
                    self.tree_.code[tests], return_inverse=True
                )
                self.attributes_[index] = replace(attribute, values=attribute.values[used])

    def _likeliest(self, probabilities: Floats) -> NDArray[Any]:
        """Break ties in the order in which the classes were declared."""
        best = self._precedence[probabilities[:, self._precedence].argmax(axis=1)]
        classes: NDArray[Any] = self.classes_[best]
        return classes
