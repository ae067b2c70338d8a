from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cogarch.engine import Settings, decision
from cogarch.engine.choice import choose_by_policy
from cogarch.engine.decision import Ballot, Outcome, decide
from memories.preference import Preference
from memories.symbols import Real

MARKS = {"+": "acceptable", "-": "reject", "!": "require", "~": "prohibit", "=": "indifferent"}
MARKS |= {">": "best", "<": "worst", "@": "reconsider", "&": "parallel"}


def said(text):
    """Read preferences such as `a+ a>b b=3`."""
    preferences = []
    for word in text.split():
        value, mark, rest = word[0], word[1], word[2:]
        kind = {">": "better", "<": "worse"}.get(mark, MARKS[mark]) if rest else MARKS[mark]
        referent = rest if rest.isalpha() else Real(float(rest)) if rest else None
        preferences.append(Preference(kind, value, referent))
    return preferences


@pytest.mark.parametrize(
    ("kind", "text", "survivors"),
    [
        ("prohibit", "a~ b-", "bc"),
        ("reject", "a~ b-", "ac"),
        ("better", "a>b", "ac"),
        ("better", "a<b", "bc"),
        ("better", "a>b b>c", "a"),
        ("better", "a>b b>a", "c"),
        ("better", "a>a z>b c<z", "abc"),
        ("best", "a> c>", "ac"),
        ("best", "z>", "abc"),
        ("worst", "a<", "bc"),
        ("worst", "a< b< c<", "abc"),
    ],
)
def test_each_filter(kind, text, survivors):
    [step] = [step for step in decision.FILTERS if step.kind == kind]
    assert decision.narrow(list("abc"), step, Ballot(said(text))) == list(survivors)


@pytest.mark.parametrize(
    ("text", "impasse", "candidates"),
    [
        ("", "no-change", ""),
        ("a+ a-", "no-change", ""),
        ("a> b=", "no-change", ""),
        ("a+ a+", None, "a"),
        ("a+ b+", "tie", "ab"),
        ("a! a- b+ b>", None, "a"),
        ("a! b! c+", "constraint-failure", "ab"),
        ("a! a~", "constraint-failure", "a"),
        ("a+ b+ a>b b>a", "conflict", "ab"),
        ("a+ b+ a> b>a", None, "b"),
        ("a+ b+ a> a<", None, "a"),
        ("a+ b+ a= b=0.5", None, "ab"),
        ("a+ b+ a=", "tie", "ab"),
        ("a+ b+ a=b", None, "ab"),
        ("a+ b+ c+ a=b b=c", "tie", "abc"),
        ("a+ b+ a& b& a@", "tie", "ab"),
    ],
)
def test_outcomes(text, impasse, candidates):
    assert decide(said(text)) == Outcome(impasse, list(candidates))


def test_an_outcome_names_the_step_that_removed_each_loser():
    preferences = said("a+ b+ c+ d+ e+ f+ a~ a- b- f>c e> f> e<")
    steps = {"a": "prohibit", "b": "reject", "c": "better", "d": "best", "e": "worst"}
    assert decide(preferences).losers() == steps
    assert decide(said("a+ b+ b!")).losers() == {"a": "require"}


WORDS = [value + mark for value in "abc" for mark in [*"++++-~=<>", ">a", "<b", "=c"]]


@given(st.lists(st.sampled_from(WORDS), max_size=12))
def test_every_proposal_is_a_candidate_or_a_loser_in_any_order(words):
    preferences = said(" ".join(words))
    outcome, backwards = decide(preferences), decide(preferences[::-1])
    assert (outcome.impasse, set(outcome.candidates)) == (
        backwards.impasse,
        {*backwards.candidates},
    )
    proposed = {word[0] for word in words if word[1] == "+"}
    assert sorted([*outcome.candidates, *outcome.losers()]) == sorted(proposed)


@pytest.mark.parametrize(
    ("options", "text", "share"),
    [
        ({}, "a= b=", 0.5),
        ({}, "a=1 a=2 b=1", 0.75),
        ({"numeric_mode": "average"}, "a=1 a=1 b=1", 0.5),
        ({}, "a=-5 b=1", 0),
        ({"policy": "epsilon-greedy", "epsilon": 0.2}, "a=-1 b=-2", 0.9),
        ({"policy": "boltzmann", "temperature": 1.0}, "a=1001 b=1000", 0.731),
        ({"policy": "first"}, "a=1 b=9", 1),
        ({"policy": "last"}, "a=9 b=1", 0),
    ],
)
def test_policies_choose_in_the_right_proportions(options, text, share):
    arguments = ["a", "b"], said(text), Settings(**options), Random(0)
    counts = Counter(choose_by_policy(*arguments) for _ in range(2000))
    assert counts["a"] / 2000 == pytest.approx(share, abs=0.03)
