import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.ensemble import AdaBoostClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from learners import C45Classifier

# Quinlan's example of when to play golf, and the tree in his book.
GOLF = pd.DataFrame(
    {
        "outlook": ["sunny"] * 5 + ["overcast"] * 4 + ["rain"] * 5,
        "temperature": [75, 80, 85, 72, 69, 72, 83, 64, 81, 71, 65, 75, 68, 70],
        "humidity": [70, 90, 85, 95, 70, 90, 78, 65, 75, 80, 70, 80, 80, 96],
        "windy": [bool(int(digit)) for digit in "11000101011000"],
    }
)
PLAY = ["yes" if letter == "y" else "no" for letter in "ynnnyyyyynnyyy"]
GOLF_TREE = """\
outlook = overcast: yes (4)
outlook = rain
|   windy = False: yes (3)
|   windy = True: no (2)
outlook = sunny
|   humidity <= 75: yes (2)
|   humidity > 75: no (3)"""


@parametrize_with_checks([C45Classifier()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "frame",
    [
        GOLF,
        GOLF.astype(object),
        GOLF.convert_dtypes(),
        GOLF.astype({"outlook": "category", "humidity": "float32"}),
        GOLF.set_axis([7] * 14),
    ],
)
def test_any_kind_of_frame_gives_the_tree_in_the_book(frame):
    model = C45Classifier().fit(frame, PLAY)
    assert model.to_text() == GOLF_TREE
    assert (model.get_n_leaves(), model.get_depth()) == (5, 2)
    assert model.predict(GOLF).tolist() == model.predict(frame).tolist() == PLAY


@pytest.mark.parametrize("rows", [GOLF.to_numpy(), GOLF.to_numpy().tolist()])
def test_numbers_beside_text_stay_numbers(rows):
    assert "x2 <= 75" in C45Classifier().fit(rows, PLAY).to_text()


@pytest.mark.parametrize("outlook", [None, np.nan, pd.NA, "snow"])
def test_a_missing_or_unseen_value_blends_the_branches(outlook):
    model = C45Classifier().fit(GOLF, PLAY)
    day = pd.DataFrame([[outlook, 70, 90, False]], columns=GOLF.columns)
    assert model.predict_proba(day)[0] == pytest.approx([5 / 14, 9 / 14])


def test_a_case_with_a_missing_value_is_shared_out_in_training():
    frame = GOLF.copy()
    frame.loc[5, "outlook"] = None
    assert C45Classifier().fit(frame, PLAY).to_text().splitlines() == [
        "outlook = overcast: yes (3.23)",
        "outlook = rain",
        "|   windy = False: yes (3)",
        "|   windy = True: no (2.38/0.38)",
        "outlook = sunny",
        "|   humidity <= 75: yes (2)",
        "|   humidity > 75: no (3.38/0.38)",
    ]


def test_categories_keep_their_order_and_an_empty_leaf_predicts_as_its_parent():
    frame = GOLF.astype({"outlook": pd.CategoricalDtype(["snow", "sunny", "rain", "overcast"])})
    model = C45Classifier().fit(frame, PLAY)
    assert model.to_text().startswith("outlook = snow: yes (0)\noutlook = sunny")
    assert model.predict(GOLF.astype({"outlook": "category"})).tolist() == PLAY
    assert model.predict_proba(GOLF.assign(outlook="snow"))[0] == pytest.approx([5 / 14, 9 / 14])


def test_the_class_declared_first_wins_a_tie():
    y = pd.Series(pd.Categorical(["a", "b"], ["unused", "b", "a"]))
    model = C45Classifier().fit([[0], [0]], y)
    assert (model.classes_.tolist(), model.predict([[0]]).tolist()) == (["a", "b"], ["b"])


@pytest.mark.parametrize("nominal", ["all", [0], [-1], ["x0"], [True], np.array([0])])
@pytest.mark.parametrize("values", [[0, 1, 2], [3, 9, 255], [-1.5, 0, 1e3], 2**60 + np.arange(3)])
def test_numbers_can_be_declared_nominal(nominal, values):
    X, y = np.repeat(values, 4)[:, None], np.repeat([0, 1, 0], 4)
    model = C45Classifier(nominal=nominal).fit(X, y)
    assert (model.get_n_leaves(), model.get_depth(), model.score(X, y)) == (3, 1, 1)
    assert model.predict_proba([[7], [np.nan]])[:, 1] == pytest.approx(1 / 3)


def test_binary_splits_send_an_unseen_value_with_the_rest():
    X, y = np.repeat(["a", "b", "c"], 4)[:, None], np.repeat([0, 1, 0], 4)
    model = C45Classifier(binary_splits=True).fit(X, y)
    assert model.to_text() == "x0 = b: 1 (4)\nx0 != b: 0 (8)"
    assert model.predict_proba([["z"]]).tolist() == [[1, 0]]


@pytest.mark.parametrize("unit", [1, 1e-9, 1e300])
def test_iris_gives_the_tree_of_j48_in_any_unit(unit):
    X, y = load_iris(return_X_y=True)
    model = C45Classifier().fit(X * unit, y)
    assert (model.get_n_leaves(), (model.predict(X * unit) == y).sum()) == (5, 147)


def test_close_values_can_be_cut():
    X = np.linspace(0, 1, 200_000)[:, None]
    assert C45Classifier().fit(X, X[:, 0] > 0.3).score(X, X[:, 0] > 0.3) == 1


def test_many_missing_values_reach_each_of_many_branches():
    X = np.append(np.arange(500).repeat(20), [np.nan] * 3000)[:, None]
    y = np.nan_to_num(X[:, 0]) % 2
    model = C45Classifier(nominal="all").fit(X, y)
    assert model.predict_proba([[0], [1], [498], [499]])[:, 0] == pytest.approx([1, 6 / 26] * 2)


def test_an_attribute_that_names_the_cases_is_not_tested():
    frame = GOLF.assign(day=[f"day {number}" for number in range(14)])
    assert C45Classifier().fit(frame, PLAY).to_text() == GOLF_TREE


def test_a_weight_is_a_number_of_cases():
    X, y = load_iris(return_X_y=True)
    counts = np.random.default_rng(0).integers(4, size=len(y))
    repeated = C45Classifier().fit(X.repeat(counts, axis=0), y.repeat(counts))
    assert C45Classifier().fit(X, y, counts).to_text() == repeated.to_text()


def test_adaboost_can_use_it():
    X, y = load_iris(return_X_y=True)
    assert AdaBoostClassifier(C45Classifier(), n_estimators=10).fit(X, y).score(X, y) == 1


def test_pruning_removes_noise():
    random = np.random.default_rng(0)
    X = random.integers(3, size=(2000, 8))
    y = (X[:, 0] == 1) ^ (random.random(2000) < 0.1)
    assert C45Classifier(nominal="all").fit(X, y).get_n_leaves() == 3
    assert C45Classifier(nominal="all", prune=False).fit(X, y).get_n_leaves() > 50


def test_a_tree_may_be_deeper_than_the_python_stack():
    X = np.arange(1100 * 30)[:, None]
    y = X[:, 0] // 30 % 2
    model = C45Classifier().fit(X, y, sample_weight=100)
    assert model.get_depth() > 1000
    assert model.score(X, y) == 1
    assert len(pickle.dumps(model)) < X.nbytes


def test_the_graph_is_the_tree():
    graph = C45Classifier().fit(GOLF, PLAY).to_networkx()
    assert nx.is_arborescence(graph)
    assert len(graph) == 8
    assert graph.nodes[0] == {"label": "outlook", "prediction": "yes", "cases": 14, "depth": 0}
    assert [edge["label"] for edge in graph[0].values()] == ["= overcast", "= rain", "= sunny"]


def test_control_characters_are_shown_as_text():
    model = C45Classifier().fit([["a\nb"], ["\x1b[2J"]] * 2, [0, 1] * 2)
    assert model.to_text() == "x0 = '\\x1b[2J': 1 (2)\nx0 = 'a\\nb': 0 (2)"


@pytest.mark.parametrize(
    ("parameters", "X", "y", "message"),
    [
        ({"nominal": ["wind"]}, GOLF, PLAY, "'wind'"),
        ({"nominal": [4]}, GOLF, PLAY, "4 columns"),
        ({"nominal": "windy"}, GOLF, PLAY, "not a list"),
        ({"confidence": 0.9}, GOLF, PLAY, "confidence"),
        ({"min_leaf": 0}, GOLF, PLAY, "min_leaf"),
        ({}, GOLF.assign(humidity=np.inf), PLAY, "'humidity' contains infinity"),
        ({}, GOLF.assign(day=pd.Timestamp(0)), PLAY, "'day' holds datetime"),
        ({}, GOLF, [None, *PLAY[1:]], "class is missing"),
        ({}, GOLF, [np.nan, *PLAY[1:]], "class is missing"),
        ({}, GOLF[:0], [], "0 sample"),
    ],
)
def test_bad_input_is_explained(parameters, X, y, message):
    with pytest.raises(ValueError, match=message):
        C45Classifier(**parameters).fit(X, y)


def test_text_in_a_numeric_column_is_explained():
    with pytest.raises(ValueError, match=r"'humidity'.*'damp'"):
        C45Classifier().fit(GOLF, PLAY).predict(GOLF.assign(humidity="damp"))
