"""The kernel for invented percepts, against their meaning in sets."""

import random
import re

import networkx as nx
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from learners.relational import Signature, Universe
from learners.relational.definitions import (
    ALL,
    ITSELF,
    Definition,
    Graph,
    Holds,
    Member,
    Nearer,
    Role,
    Some,
    Term,
)
from learners.relational.index import FORMS
from learners.relational.perceiving import Perceiver, PerceptCode
from learners.relational.universe import Ragged
from learners.relational.wording import in_words

RELATIONS = [Signature(*pair) for pair in zip("pqrst", (0, 1, 2, 2, 3), strict=True)]
STATIC, MOVE, OTHER = RELATIONS[3], Signature("move", 3), Signature("other", 1)


def random_role(draw, least=2):
    relation = draw.choice([each for each in RELATIONS if each.arity >= least])
    places = draw.sample(range(1, relation.arity + 1), 2) if relation.arity > 1 else (1, 1)
    return Role(relation, draw.choice([0, 0, 0, 1, 2, 3, 4, 5]), *places)


def random_term(draw, depth, anchored):
    kind = draw.choice(["not", "and", "step", "step", "closure"]) if depth else "has"
    if kind == "has":
        return ITSELF if anchored else Term("has", random_role(draw, 0))
    first = random_term(draw, depth - 1, anchored)
    second = random_term(draw, draw.randrange(depth), False) if kind == "and" else None
    return Term(kind, None if kind in ("not", "and") else random_role(draw), first, second)


def random_test(draw):
    anchor, kind = draw.choice([0, 1, 3]), draw.randrange(5)
    term = random_term(draw, draw.randrange(4), bool(anchor))
    if kind == 0:
        return Holds(RELATIONS[4], draw.randrange(6), tuple(draw.choices([1, 2, 3], k=3)))
    if kind == 1:
        return Some(random_term(draw, 2, False))
    if kind == 2:
        return Member(draw.randint(1, 3), term, anchor)
    owned = anchor and draw.random() < 0.5
    roles = (Role(RELATIONS[4], 0, 2, 3),) if owned else (random_role(draw), Role(STATIC, 0, 1, 2))
    through = draw.choice([ALL, random_term(draw, 1, False)])
    return Nearer(Graph(roles, 2, 3, int(bool(owned)), through), term, anchor, kind == 4)


class Meaning:
    def __init__(self, objects, true, goal, avoid):
        self.objects = set(objects)
        self.forms = [true, goal, goal - true, goal & true, true - goal - avoid, true & avoid]

    def facts(self, role):
        return [f for f in self.forms[role.form] if RELATIONS[f[0]] == role.relation]

    def of(self, term, anchor):
        first = term.first and self.of(term.first, anchor)
        if term.kind in ("all", "itself"):
            return self.objects if term == ALL else {anchor}
        if term.role is None:
            return (
                self.objects - first if term.kind == "not" else first & self.of(term.second, anchor)
            )
        facts, (_, _, source, target) = self.facts(term.role), term.role
        if term.kind == "has":
            return (
                {f[target] for f in facts}
                if term.role.relation.arity
                else self.objects
                if facts
                else set()
            )
        step = {fact[target] for fact in facts if fact[source] in first}
        while term.kind == "closure" and not step <= first:
            first = first | step
            step = {fact[target] for fact in facts if fact[source] in first}
        return step if term.kind == "step" else first

    def left(self, test, option):
        """The distance that a move leaves, if it goes nearer."""
        graph, anchor = test.graph, option[test.anchor]
        targets, passable = self.of(test.term, anchor), self.of(graph.through, None)
        back = nx.DiGraph(("end", target) for target in targets)
        back.add_node("end")
        for role in graph.roles:
            facts = [f for f in self.facts(role) if not graph.owner or f[graph.owner] == anchor]
            back.add_edges_from(
                (f[role.target], f[role.source])
                for f in facts
                if f[role.target] in passable | targets
            )
        far = nx.single_source_shortest_path_length(back, "end")
        before, after = (far.get(option[place], np.inf) for place in (graph.origin, graph.goal))
        return after if after < before else np.inf

    def holds(self, test, option, options):
        if isinstance(test, Holds):
            return (4, *(option[place] for place in test.places)) in self.forms[test.form]
        if isinstance(test, Some):
            return bool(self.of(test.term, None))
        if isinstance(test, Member):
            return option[test.place] in self.of(test.term, option[test.anchor])
        least = min(self.left(test, each) for each in options) if test.nearest else np.inf
        return self.left(test, option) <= min(least, 1e9)


@settings(max_examples=40)
@given(st.integers(0, 10**6))
def test_percepts_mean_what_their_definitions_say(seed):
    draw = random.Random(seed)
    used = draw.sample(range(70), 6)  # so that sets take more than one word
    universe = Universe([*range(70)], RELATIONS, [MOVE, OTHER])

    def some(count, among=(0, 1, 1, 2, 2, 4, 4)):
        return {
            (r, *draw.choices(used, k=RELATIONS[r].arity)) for r in draw.choices(among, k=count)
        }

    def numbers(table, rows):
        padded = [[*row, *[-1] * (4 - len(row))] for row in sorted(rows)]
        return table.number(np.array(padded, np.int32).reshape(-1, 4))

    static, goal, states = some(8, [3]), some(10), [some(18) for _ in range(3)]
    avoid = some(6) - goal
    offers = [
        sorted({(0, *draw.choices(used, k=3)) for _ in range(7)} | {(1, used[0])}) for _ in states
    ]
    universe.static, universe.goal, universe.avoid = (
        numbers(universe.atoms, s) for s in (static, goal, avoid)
    )
    facts, options = (
        Ragged(
            np.cumsum([0, *map(len, parts)], dtype=np.int32),
            np.concatenate([numbers(table, p) for p in parts]),
        )
        for table, parts in ((universe.atoms, states), (universe.actions, offers))
    )
    tests = list(dict.fromkeys(random_test(draw) for _ in range(25)))
    code = PerceptCode([Definition((MOVE,), test) for test in tests], static={STATIC})
    expected = []
    for state, offer in zip(states, offers, strict=True):
        meaning = Meaning(range(70), state | static, goal, avoid)
        expected += [
            [option[0] == 0 and meaning.holds(test, option, offer[:-1]) for test in tests]
            for option in offer
        ]
    perceiver = Perceiver(code, universe)
    assert perceiver.rows(facts, options).tolist() == expected
    assert perceiver.rows(facts, options).tolist() == expected  # nothing is left from the first


@given(st.integers(0, 10**6), st.booleans())
def test_words_have_no_double_negation(seed, holds):
    said = in_words(Definition((MOVE,), random_test(random.Random(seed))), "xyz", holds)
    assert said.count("(") == said.count(")")
    assert not re.search(r"\b(not|no) (not|no)\b", said)


def test_words():
    on, wanted = Signature("on", 2), FORMS.index("wanted")
    misplaced = Term("has", Role(on, wanted, 1, 1))
    above = Term("closure", Role(on, 0, 2, 1), misplaced)
    settled = Term("step", Role(on, wanted, 2, 1), Term("not", None, misplaced))
    said = [
        in_words(Definition((), Member(1, t)), "x", h) for t in (above, settled) for h in (1, 0)
    ]
    assert said == [
        "for some A, a chain of on leads from x to A and some on(A, _) is wanted",
        "there is no A such that a chain of on leads from x to A and some on(A, _) is wanted",
        "for some A, on(x, A) is wanted and no on(A, _) is wanted",
        "for every A such that on(x, A) is wanted, some on(A, _) is wanted",
    ]


def test_a_chain_says_what_each_of_its_facts_is():
    on = Signature("on", 2)
    chain = Term("closure", Role(on, FORMS.index("goal"), 1, 2), ITSELF)
    said = in_words(Definition((), Member(2, chain, 1)), "xy")
    assert said == "a chain of on (each a goal) leads from x to y"


def test_a_chain_from_anywhere_is_left_unsaid():
    on = Role(Signature("on", 2), 0, 1, 2)
    term = Term("and", None, Term("closure", on, ALL), Term("has", on))
    assert in_words(Definition((), Member(1, term)), "x") == "some on(_, x) holds"
