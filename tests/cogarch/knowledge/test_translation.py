"""Soar's rules for an invented percept mark just the options that the kernel says it holds of."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cogarch import Knowledge, LearnedRule, OptionRule, Percept, Percepts, World, to_soar
from cogarch.engine import Engine
from cogarch.knowledge.translation import computable
from cogarch.language import load, read_text
from cogarch.learning.experience import Experience
from cogarch.world import RULES
from cogarch.world.plain_facts import PlainProblem
from cogarch.world.sight import TRUTHS
from learners.relational.definitions import (
    ITSELF,
    Definition,
    Graph,
    Member,
    Nearer,
    Role,
    Some,
    Term,
)
from learners.relational.perceiving import Perceiver, PerceptCode
from learners.relational.universe import Signature

ON, RED, MOVE = Signature("on", 2), Signature("red", 1), Signature("move", 2)
THINGS = "abcd"
things, forms = st.sampled_from(THINGS), st.integers(0, 4)
facts = st.sets(
    st.tuples(st.just("on"), things, things) | st.tuples(st.just("red"), things), min_size=1
)
roles = st.builds(lambda form, ends: Role(ON, form, *ends), forms, st.permutations([1, 2]))


def steps(terms):
    return st.builds(Term, st.sampled_from(["step", "closure"]), roles, terms, st.none())


classes = st.recursive(
    st.builds(lambda form: Term("has", Role(RED, form)), forms)
    | roles.map(lambda role: Term("has", role._replace(source=role.target))),
    lambda terms: (
        steps(terms)
        | st.builds(Term, st.just("not"), st.none(), terms, st.none())
        | st.builds(Term, st.just("and"), st.none(), terms, terms)
    ),
    max_leaves=3,
)
paths = st.recursive(
    steps(st.just(ITSELF)),
    lambda terms: steps(terms) | st.builds(Term, st.just("and"), st.none(), terms, classes),
    max_leaves=2,
)
tests = (
    st.builds(Some, classes)
    | st.builds(Member, st.just(1), classes, st.just(0))
    | st.builds(Member, st.just(2), paths, st.just(1))
)
definitions = st.builds(Definition, st.just((MOVE,)), tests).filter(computable)


class Still(World):
    def __init__(self, start, goal):
        self.start, self.goal = frozenset(start), goal

    def facts(self, state):
        return state

    def options(self, state):
        return [("move", x, y) for x in THINGS for y in THINGS]

    successor = solved = lambda *_: False


def exported(definition):
    percepts = Percepts([Percept("p", TRUTHS, 'a "meaning" {}')])
    percepts.definitions["p"] = definition
    rule = LearnedRule(OptionRule.of("vote", {"p": "true"}, 1.0))
    return to_soar(Knowledge(percepts, [rule], Experience(), world_rules=RULES))


@settings(max_examples=60, deadline=None)
@given(definitions, facts, facts)
def test_soar_computes_what_the_kernel_does(definition, start, goal):
    problem = PlainProblem(world := Still(start, goal), world.start)
    options = problem.options(problem.start)
    perceiver = Perceiver(PerceptCode([definition]), problem.universe)
    holds = perceiver.rows(problem.facts(problem.start), options)[:, 0]
    actions = map(problem.universe.action, options.items.tolist())

    engine, made = Engine(), {}
    load(engine, read_text(exported(definition)))
    for link, tuples in {"fact": start, "goal": goal, "option": world.options(start)}.items():
        for each in sorted(tuples):
            made[each] = engine.new_identifier("F")
            engine.add_input(engine.input_link, link, made[each])
            for attribute, value in zip(("name", 1, 2), each, strict=False):
                engine.add_input(made[each], attribute, value)
    engine.step()
    engine.step()
    said = [[e.value for e in made[action].elements if e.attribute == "p"] for action in actions]
    assert said == [[TRUTHS[int(truth)]] for truth in holds]


def test_a_rule_whose_percept_soar_cannot_compute_is_named():
    nearer = Nearer(Graph((Role(ON, 0, 1, 2),), 1, 2), Term("has", Role(RED, 0)))
    with pytest.warns(match=r"'vote' is left out: Soar cannot compute its percept \^p"):
        assert "sp {vote" not in exported(Definition((MOVE,), nearer))
