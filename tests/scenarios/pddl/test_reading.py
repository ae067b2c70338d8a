"""Reading PDDL: what we take, and how the rest is refused."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cogarch import Agent, SourceError
from scenarios.pddl import Pddl, PddlDomain, PddlProblem
from tests.replay import valid

DOMAIN = """\
(define (domain lamps)
  (:requirements :adl :action-costs)
  (:types lamp fan - device room)
  (:constants hall - room)
  (:predicates (on ?d - device) (in ?r - room) (stands ?d - device ?r - room))
  (:functions (total-cost) - number (effort ?r - room) - number)
  (:action walk :parameters (?a ?b - room)
    :precondition (and (in ?a) (not (= ?a ?b)))
    :effect (and (not (in ?a)) (in ?b) (increase (total-cost) (effort ?b))))
  (:action light :parameters (?l - lamp ?r - room)
    :precondition (and (in ?r) (stands ?l ?r) (not (on ?l)))
    :effect (and (on ?l) (increase (total-cost) 1)))
  (:action cut :parameters (?d) :precondition (in hall) :effect (not (on ?d))))
"""
PROBLEM = """\
(define (problem evening) (:domain lamps)
  (:objects a - lamp domain - fan den - room)
  (:init (in hall) (stands a den) (on domain) (= (effort den) 2.5) (= (total-cost) 0))
  (:goal (and (on a) (not (on domain))))
  (:metric minimize (total-cost)))
"""
PLAN = ("(cut domain)", "(walk hall den)", "(light a den)")


def world(domain=DOMAIN, problem=PROBLEM):
    domain = PddlDomain(domain, "d.pddl")
    return Pddl(domain, PddlProblem(domain, problem, "p.pddl"))


def test_types_constants_negation_equality_and_costs(tmp_path):
    plan = Agent(frozen=True).solve(lamps := world()).actions
    assert (plan, lamps.cost(plan)) == (PLAN, 3.5)
    files = tmp_path / "d", tmp_path / "p"
    for file, text in zip(files, (DOMAIN, PROBLEM), strict=True):
        file.write_text(text)
    assert valid(*files, plan)
    assert not valid(*files, plan[::-1])


@pytest.mark.parametrize(
    "change",
    [
        str.upper,
        lambda text: text.replace("\n", " ; a (comment\n"),
        lambda text: text.replace(" (", "(").replace(" ?", "?"),
        lambda text: text.replace(" ", "\t\n"),
        lambda text: text.replace("(:objects", "(:requirements :strips) (:objects"),
    ],
)
def test_other_ways_to_type_it(change):
    assert Agent(frozen=True).solve(world(change(DOMAIN), change(PROBLEM))).actions == PLAN


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(and (in ?a)", "(or (in ?a)", r"d.pddl:8:20: \(or ...\) needs disjunctive"),
        ("(not (on ?d))", "(when (on ?d) (in hall))", "d.pddl:13:66: .* conditional effects"),
        ("(not (on ?d))", "(forall (?x) (on ?x))", "d.pddl:13:.* universal"),
        ("(?l - lamp", "(?l - (either lamp fan)", "d.pddl:10:.* union types"),
        ("(:action cut", "(:durative-action cut", "d.pddl:13:4: .* temporal planning"),
        ("(increase (total-cost) 1)", "(increase (effort ?r) 1)", "d.pddl:12:.* numeric fluents"),
        ("(not (on ?l))", "(not (and (on ?l) (in ?r)))", "d.pddl:11:.* disjunctive"),
        ("(not (on ?l))", "(= (effort ?r) 1)", "d.pddl:11:.* numeric fluents"),
        (
            "(stands ?l ?r)",
            "(stand ?l ?r)",
            r"d.pddl:11:33: there is no predicate stand\n.*\n.*stands",
        ),
        ("(stands ?l ?r)", "(stands ?l)", "d.pddl:11:33: stands takes 2 arguments"),
        ("(stands ?l ?r)", "(stands ?l ?x)", r"d.pddl:11:43: \?x is not declared"),
        ("(?l - lamp", "(?l - lump", "d.pddl:10:36: there is no type lump"),
        ("(:action cut", "(:action walk", "d.pddl:13:12: the action walk is defined twice"),
        ("(stands a den)", "(stands a dan)", "p.pddl:3:30: dan is not declared"),
        ("(:domain lamps)", "(:domain ferry)", "p.pddl:1:36: .* of the domain ferry, not lamps"),
        ("minimize", "maximize", "p.pddl:5:4: a metric other than"),
        ("(total-cost)))\n", "(total-cost))\n", r"p.pddl:1:1: this \( is never closed"),
        ("(total-cost)))\n", "(total-cost))))\n", "p.pddl:5:35: text follows the end"),
        ("(in hall) (stands", "(in hall), (stands", "p.pddl:3:19: cannot read ','"),
        ("(define (problem", "(define (domain", r"p.pddl:1:10: expected \(define \(problem"),
    ],
)
def test_refusals_name_the_place_and_the_cause(old, new, message):
    with pytest.raises(SourceError, match=message):
        world(DOMAIN.replace(old, new), PROBLEM.replace(old, new))


@given(st.data())
def test_no_damage_gives_a_traceback(data):
    texts = [text.replace("(", " ( ").replace(")", " ) ").split() for text in (DOMAIN, PROBLEM)]
    words = data.draw(st.sampled_from(texts))
    for _ in range(data.draw(st.integers(1, 3))):
        place = data.draw(st.integers(0, len(words) - 1))
        words[place : place + data.draw(st.integers(0, 2))] = data.draw(
            st.lists(st.sampled_from(words), max_size=2)
        )
    try:
        damaged = world(*map(" ".join, texts))
    except SourceError as error:
        assert error.file in ("d.pddl", "p.pddl")  # noqa: PT017
    else:
        assert Agent(frozen=True).solve(damaged).over
