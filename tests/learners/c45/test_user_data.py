"""The same data gives the same tree and classes, however a file or a library typed it."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from learners import C45Classifier

AGES = [(str(age), "senior" if age > 40 else "junior") for age in range(20, 60)]


def fitted(values, **settings):
    """Return a model in which each value of the one column is a class of its own."""
    X = pd.DataFrame({"x": list(values) * 5})
    return C45Classifier(**settings).fit(X, list(range(len(values))) * 5)


@pytest.mark.parametrize(
    ("trained", "nominal", "asked", "classes"),
    [
        (["2", "4", "5more"], None, [4, 2], [1, 0]),
        (["2", "4", "5more"], None, [4.0, 2.0], [1, 0]),
        ([2, 4, 6], "all", ["4", "6"], [1, 2]),
        ([2, 4, 6], "all", ["6", "5more"], [2, 0]),
        (["TRUE", "FALSE", "maybe"], None, [False, True], [1, 0]),
        ([True, False], None, ["false", "True"], [1, 0]),
        ([0.1, 0.2, 0.7], "all", np.float32([0.7, 0.2]), [2, 1]),
        (np.float32([0.1, 0.2, 0.7]), "all", [0.7, 0.2], [2, 1]),
        (["007", "7", "x"], None, ["7", "007"], [1, 0]),
    ],
)
def test_a_known_value_is_known_under_another_type(trained, nominal, asked, classes):
    model = fitted(trained, nominal=nominal)
    assert model.predict(pd.DataFrame({"x": asked})).tolist() == classes


@pytest.mark.parametrize(("trained", "asked"), [("f8", "f4"), ("f4", "f8")])
def test_float32_gives_the_classes_that_float64_does(trained, asked):
    X, y = load_iris(return_X_y=True)
    model = C45Classifier().fit(X.astype(trained), y)
    assert (model.predict(X.astype(asked)) == model.predict(X.astype(trained))).all()


def test_values_that_float32_cannot_tell_apart_are_still_cut():
    X, y = [[1e9 + 0.25], [1e9 + 0.5]] * 4, [0, 1] * 4
    assert C45Classifier().fit(X, y).predict(X).tolist() == y


@pytest.mark.parametrize("scale", [0.5, 0.1, 0.051, 1e-9])
def test_small_weights_do_not_collapse_the_tree(scale):
    X, y = [[n] for n in range(20)], [n >= 10 for n in range(20)]
    by_class = C45Classifier(class_weight={False: scale, True: scale}).fit(X, y)
    by_case = C45Classifier().fit(X, y, np.full(20, scale))
    assert by_class.to_text() == by_case.to_text() == C45Classifier().fit(X, y).to_text()


def test_a_question_mark_among_numbers_is_a_missing_value():
    table = pd.read_csv(
        io.StringIO("\n".join(map(",".join, [("age", "y"), *AGES, ("?", "junior")])))
    )
    model = C45Classifier().fit(table[["age"]], table.y)
    assert model.to_text().startswith("age <= 40: junior")
    blended = model.predict_proba(pd.DataFrame({"age": ["?", None]}))
    assert blended[0].tolist() == blended[1].tolist()


def test_a_question_mark_among_words_is_a_missing_value():
    with_marks, with_none = (fitted(["a", "b", unknown]) for unknown in (" ?", None))
    assert with_marks.to_text() == with_none.to_text()


def test_numerals_are_numbers_if_they_are_too_many_to_be_kinds():
    ages = np.array(AGES)
    assert C45Classifier().fit(ages[:, :1], ages[:, 1]).to_text().startswith("x0 <= 40")
    assert fitted(["1", "2", "3"]).attributes_[0].nominal
    assert fitted(["01", "02", "?"]).attributes_[0].nominal
