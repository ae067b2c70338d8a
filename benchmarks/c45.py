"""C45Classifier against scikit-learn's entropy tree, in CPU seconds on one core.

Run `python -m benchmarks.c45 [--rows N]`. The class depends on six of 50 attributes, and 5% of
the labels are redrawn. Both trees are pruned: C4.5's by its defaults, and scikit-learn's as it
grows, by a `min_impurity_decrease` that suits this data. Unpruned, that one fits the noise.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder
from sklearn.tree import DecisionTreeClassifier

from benchmarks.commands import table
from learners import C45Classifier
from learners.c45 import grow

T = TypeVar("T")


def timed(job: Callable[[], T]) -> tuple[float, T]:
    """Return the CPU time that a job took, and its result."""
    start = time.process_time()
    result = job()
    return time.process_time() - start, result


def labels_of(codes: Any, random: np.random.Generator) -> Any:
    """Return classes that depend on the first six attributes, with noise."""
    a, b, c, d, e, f = codes[:, :6].T
    labels = np.where(a < 2, b + (c == d), np.maximum(e, f)) % 4
    return np.where(random.random(len(codes)) < 0.05, random.integers(4, size=len(codes)), labels)


def contests(n_rows: int) -> Iterator[tuple[str, Any, Any, Any, Any]]:
    """Yield a name, the rows, their labels, our model and the peer."""
    random = np.random.default_rng(0)
    peer = partial(
        DecisionTreeClassifier, criterion="entropy", random_state=0, min_impurity_decrease=3e-5
    )
    codes = random.integers(4, size=(n_rows, 50))
    labels = labels_of(codes, random)
    yield "nominal array", codes, labels, C45Classifier(nominal="all"), peer()
    yield "the same, taken as numbers", codes, labels, C45Classifier(), peer()
    categories = pd.DataFrame(codes).astype("category")
    yield "frame of categories", categories, labels, C45Classifier(), peer()
    words = np.array(["north", "east", "south", "west"], object)
    frame = pd.DataFrame(words[codes]).add_prefix("x")
    yield "frame of text", frame, labels, C45Classifier(), make_pipeline(OrdinalEncoder(), peer())
    numbers = codes + random.random(codes.shape)
    yield "numeric array", numbers, labels, C45Classifier(), peer()


def measure(model: Any, data: Any, labels: Any, n_train: int) -> tuple[float, float, float]:
    """Return the time to fit, the time to predict the other rows, and the accuracy on those."""
    model.fit(data[:2000], labels[:2000]).predict(data[:2000])  # so that kernels are compiled
    train, test = data[:n_train], data[n_train:]
    fit_time, _ = timed(lambda: model.fit(train, labels[:n_train]))
    predict_time, predicted = timed(lambda: model.predict(test))
    return fit_time, predict_time, float(np.mean(predicted == labels[n_train:]))


def time_rule_tree(max_leaves: int) -> float:
    """Return the time to grow one tree of the kind that the rule compiler boosts."""
    random = np.random.default_rng(0)
    codes = (random.geometric(0.35, (200_000, 100)) - 1).clip(max=15).astype(np.uint8)
    labels = (codes == 0) @ random.normal(size=100) > 0
    cases = codes, np.arange(100) >= 90, labels, 2 * random.random(len(codes))
    job = partial(grow, *cases, binary_splits=True, min_leaf=10, max_leaves=max_leaves)
    return min(timed(job)[0] for _ in range(3))


def contest_rows(n_rows: int) -> Iterator[list[str]]:
    """Yield the times and the accuracy of each contest."""
    for name, data, labels, *models in contests(2 * n_rows):
        ours, peers = (measure(model, data, labels, n_rows) for model in models)
        for step, our, peer in zip(("fit", "predict"), ours, peers, strict=False):
            yield [name, step, f"{our:.3f} s", f"{peer:.3f} s", f"{peer / our:.1f}"]
        yield [name, "accuracy", f"{ours[2]:.1%}", f"{peers[2]:.1%}", ""]


def main() -> None:
    """Print the two tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=500_000, help="to fit, and again to predict")
    n_rows = parser.parse_args().rows
    heading = [f"{n_rows:,} x 50", "Measure", "C45Classifier", "scikit-learn", "Times faster"]
    table(heading, contest_rows(n_rows))
    times = ([leaves, f"{time_rule_tree(leaves):.3f} s"] for leaves in (64, 256))
    table(["Leaves grown on 200,000 x 100 weighted cases", "Time"], times)


if __name__ == "__main__":
    main()
