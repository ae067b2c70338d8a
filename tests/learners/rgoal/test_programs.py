from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learners.rgoal import (
    ANY,
    Effect,
    Outcome,
    Program,
    RGoal,
    Settings,
    a,
    call,
    e,
    exit_,
    functor,
    primitive,
    recall,
    rule,
    set_,
    variables,
    w,
)

P, Q = functor("P"), functor("Q")
x, y = variables("x y")
every_method = pytest.mark.parametrize("method", ["sarsa", "monte-carlo", "q-learning"])

atoms = st.sampled_from(["red", "blue", 1])
terms = st.recursive(atoms, lambda inner: st.lists(inner, max_size=3).map(lambda part: P(*part)))


def matches(pattern, term):
    program = Program([rule(w(a(pattern)), w(), set_(a("done")))])
    return RGoal(program).episode(a("done"), a(term)).outcome == Outcome.REACHED


@given(terms, terms)
def test_a_pattern_without_variables_matches_only_itself(pattern, term):
    assert matches(pattern, pattern)
    assert matches(pattern, term) == (pattern == term)


@given(terms, terms)
def test_variables_bind_one_atom_and_wildcards_match_anything(first, second):
    both_atoms = isinstance(first, str | int) and isinstance(second, str | int)
    assert matches(Q(ANY, ANY), Q(first, second))
    assert matches(Q(x, y), Q(first, second)) == both_atoms
    assert matches(Q(x, x), Q(first, second)) == (both_atoms and first == second)


def test_the_most_specific_rule_wins_whatever_its_value():
    costly = primitive(lambda world: Effect("done", -50), "Costly")
    program = Program([rule(w(), w(), set_(a("done"))), rule(w(a(x)), w(), costly())])
    assert RGoal(program).train(a("done"), 20, a("here")).reward.tolist() == [-50] * 20


def test_recall_finds_the_newest_memory_of_this_episode_or_empties_the_register():
    program = Program(
        [
            rule(w(), w(), recall(e(P(ANY)))),
            rule(w(a("go")), w(), set_(a(P(1)))),
            rule(w(a(P(1))), w(), set_(a(P(2)))),
            rule(w(a(P(2))), w(), set_(a(Q(3)))),
            rule(w(e(P(x))), w(a(ANY)), set_(a(x))),
        ]
    )
    learner = RGoal(program, Settings(timeout=10))
    assert learner.episode(e(ANY), a("go")).steps == learner.episode(e(ANY), a("go")).steps
    assert learner.episode(e(P(ANY)), a("go")).steps[-1].state == w(a(Q(3)), e(P(2)))
    assert learner.episode(e(P(ANY)), e("stale")).steps[-1].state == w()


def test_a_routine_can_call_itself():
    less = primitive(lambda world, number: number - 1, "Less")
    down_to = functor("DownTo")
    program = Program(
        [
            rule(w(a(0)), w(a(down_to(ANY))), set_(a(down_to(0)))),
            rule(w(a(x)), w(a(down_to(ANY))), less(x)),
            rule(w(a(3)), w(a(down_to(0))), call(a(down_to(ANY)))),
        ]
    )
    episode = RGoal(program).episode(a(down_to(0)), a(5))
    assert episode.outcome == Outcome.REACHED
    assert [step.depth for step in episode.steps] == [0, 0, 0, 1, 1, 1, 1, 1, 0]


def test_a_primitive_is_run_every_time():
    ticks = count(1)
    program = Program([rule(w(), w(), primitive(lambda world: next(ticks) % 5 == 0 or None)())])
    assert RGoal(program).train(a(True), 3).primitives.tolist() == [5, 5, 5]


@every_method
def test_unbounded_recursion_ends_at_the_greatest_depth(method):
    program = Program([rule(w(), w(), call(a("deeper")))])
    episode = RGoal(program, Settings(method, max_depth=7)).episode(a("goal"), learn=True)
    assert (episode.outcome, len(episode.steps)) == (Outcome.TOO_DEEP, 7)
    assert str(episode).endswith("called past the greatest depth after 7 steps")


@every_method
def test_a_subgoal_that_cannot_be_reached_times_out(method):
    program = Program([rule(w(), a("goal"), call(a("never"))), rule(w(), w(), set_(a("idle")))])
    episode = RGoal(program, Settings(method, timeout=30)).episode(a("goal"), learn=True)
    assert (episode.outcome, len(episode.steps)) == (Outcome.TIMEOUT, 30)
    assert episode.steps[-1].goal == a("never")


@every_method
def test_a_state_with_no_rule_ends_the_episode_and_is_then_avoided(method):
    program = Program([rule(a("here"), w(), set_(a(there))) for there in ("trap", "goal")])
    learner = RGoal(program, Settings(method))
    outcomes = learner.train(a("goal"), 20, a("here")).outcome.tolist()
    assert outcomes.count(Outcome.NO_RULE) == 1
    assert outcomes.count(Outcome.REACHED) == 19
    assert learner.episode(a("goal"), a("trap")).outcome == Outcome.NO_RULE


def test_an_exit_from_the_top_routine_ends_the_episode():
    program = Program([rule(w(), w(), exit_(a("gave up")))])
    assert RGoal(program).episode(a("goal")).outcome == Outcome.EXITED


def test_a_start_in_the_goal_returns_at_once():
    episode = RGoal(Program([])).episode(a("goal"), a("goal"))
    assert [step.kind for step in episode.steps] == ["return"]


def test_a_learner_can_go_on_after_a_primitive_raises():
    answers = iter([0, 1])
    program = Program([rule(w(), w(), primitive(lambda world: 1 // next(answers))())])
    learner = RGoal(program)
    with pytest.raises(ZeroDivisionError):
        learner.train(a(1), 1)
    assert learner.episode(a(1)).outcome == Outcome.REACHED


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: rule(a(x), w(), set_(a(y))), "variable y is bound by neither"),
        (lambda: rule("here", w(), set_(a(1))), "expected a"),
        (lambda: rule(w(), w(), print), "is not a call"),
        (lambda: set_(a(P(ANY))), "cannot take a wildcard"),
        (lambda: set_(e(1)), "a.* alone"),
        (lambda: recall(a(1)), "e.* alone"),
        (lambda: w(a(1), a(2)), "twice"),
        (lambda: a(P), "is not a string"),
        (lambda: Program([rule(w(), w(), set_(a(1)), "same")] * 2), "two rules are named"),
        (lambda: RGoal(Program([])).episode(a(x)), "holds a variable"),
        (lambda: RGoal(Program([])).value("7.2"), "no rule is named"),
    ],
)
def test_a_mistake_in_a_program_is_named(mistake, message):
    with pytest.raises((TypeError, ValueError), match=message):
        mistake()
