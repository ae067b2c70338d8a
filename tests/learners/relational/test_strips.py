"""The kernels for STRIPS, against sets and brute force."""

import itertools
import random

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from learners.graph import GOAL
from learners.relational import Literal, Schema, Signature, Strips, Universe

ARITIES = [0, 1, 1, 2, 2, 3]
THING = len(ARITIES)  # the relation that holds of every object


def random_problem(seed):
    draw = random.Random(seed)
    objects = range(draw.randint(2, 4))

    def literal(arity, sign):
        relation = draw.randrange(len(ARITIES))
        terms = draw.choices([*range(arity), *range(arity), ~0], k=ARITIES[relation])
        return Literal(sign, relation, tuple(terms))

    arities = [draw.randint(0, 3) for _ in range(3)]
    schemas = [
        Schema(
            [literal(arity, draw.random() < 0.7) for _ in range(draw.randint(0, 3))]
            + [Literal(True, THING, (place,)) for place in range(arity)],
            [literal(arity, draw.random() < 0.6) for _ in range(draw.randint(1, 4))],
        )
        for arity in arities
    ]
    atoms = [(r, *o) for r, n in enumerate(ARITIES) for o in itertools.product(objects, repeat=n)]
    share = draw.choice([0.03, 0.4])  # few facts make many twins
    start = {atom for atom in atoms if draw.random() < share} | {(THING, o) for o in objects}
    goal, avoid = draw.sample(atoms, 2), draw.sample(atoms, draw.randint(0, 1))
    relations = [Signature(str(number), n) for number, n in enumerate([*ARITIES, 1])]
    operators = [Signature(str(number), arity) for number, arity in enumerate(arities)]
    universe = Universe([*objects], relations, operators)

    def numbers(some):
        rows = [[*atom, *[-1] * (4 - len(atom))] for atom in sorted(some)]
        return universe.atoms.number(np.array(rows, np.int32).reshape(-1, 4))

    universe.goal, universe.avoid = numbers(goal), numbers(avoid)
    return Strips(universe, schemas, numbers(start)), schemas, frozenset(start), goal, avoid


def successors(schemas, universe, state):
    found = {}
    for number, (tests, effects) in enumerate(schemas):
        arity = universe.operators[number].arity
        for bound in itertools.product(universe.objects, repeat=arity):

            def atom(literal, bound=bound):
                return (literal.relation, *(bound[t] if t >= 0 else ~t for t in literal.terms))

            if all((atom(test) in state) == test.positive for test in tests):
                gone, new = ({atom(e) for e in effects if e.positive == sign} for sign in (0, 1))
                found[(str(number), *bound)] = (state - gone) | new
    return found


def facts(problem, row):
    atoms = [*problem.universe.static, *problem.facts(row).items]
    listed = [(int(name), *objects) for name, *objects in map(problem.universe.fact, atoms)]
    assert len(set(listed)) == len(listed)
    return frozenset(listed)


def renamed(atoms, names):
    return {(atom[0], *(names[thing] for thing in atom[1:])) for atom in atoms}


@settings(max_examples=60)
@given(st.integers(0, 10**6))
def test_options_and_successors_are_those_of_the_definition_up_to_twins(seed):
    problem, schemas, state, goal, avoid = random_problem(seed)
    row, universe, keys = problem.start, problem.universe, {}
    for step in range(8):
        assert facts(problem, row) == state
        expected, options = successors(schemas, universe, state), problem.options(row)
        offered = [universe.action(action) for action in options.items]
        assert len(set(offered)) == len(offered)
        swaps = [
            names
            for names in itertools.permutations(universe.objects)
            if all(renamed(atoms, names) == set(atoms) for atoms in (state, goal, avoid))
        ]
        assert set(offered) <= expected.keys()
        assert expected.keys() <= set().union(*(renamed(offered, names) for names in swaps))
        if not offered:
            break
        after, kinds = problem.successors(row, options)
        for place, action in enumerate(offered):
            new, one = expected[action], after[place : place + 1]
            unmet = len(set(goal) - new) + len(set(avoid) & new)
            assert (facts(problem, one), kinds[place] == GOAL) == (new, not unmet)
            assert keys.setdefault(one[0, : problem.key_size].tobytes(), new) == new
        assert len(set(keys.values())) == len(keys)
        place = (seed + step) % len(offered)
        row, state = after[place : place + 1], expected[offered[place]]


def test_of_many_like_objects_one_is_offered():
    relations = [Signature("loose", 1), Signature("joined", 0)]
    universe = Universe([*range(500)], relations, [Signature("join", 3)])
    loose = [Literal(True, 0, (place,)) for place in range(3)]
    schema = Schema(loose, [Literal(False, 0, (0,)), Literal(True, 1, ())])
    start = universe.atoms.number(np.array([[0, thing] for thing in range(500)]))
    problem = Strips(universe, [schema], start)
    patterns = {(0, 0, 0), (0, 0, 1), (0, 1, 0), (0, 1, 1), (0, 1, 2)}
    assert {universe.action(a)[1:] for a in problem.options(problem.start).items} == patterns
