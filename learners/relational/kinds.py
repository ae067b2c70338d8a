"""What a sample of states shows of a world's structure: kinds of object, and moves in graphs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import permutations

import numpy as np

from learners.relational import index
from learners.relational.definitions import (
    ALL,
    ITSELF,
    Definition,
    Graph,
    Holds,
    Member,
    Role,
    Term,
)
from learners.relational.lessons import Lesson
from learners.relational.perceiving import Group, Perceiver, PerceptCode
from learners.relational.universe import END, Array, Signature

Place = tuple[bool, Signature, int]  # of an operator (True) or a relation


class Kinds:
    """Two places are of one kind if an object stands in both. Operators that differ only in
    their preconditions are a group.
    """

    def __init__(self, lessons: Sequence[Lesson]) -> None:
        from networkx.utils import UnionFind

        self.lessons, joined = lessons, UnionFind()
        forms: dict[Signature, set[int]] = defaultdict(set)
        operators: set[Signature] = set()
        for lesson in lessons:
            universe = lesson.universe
            for places in {tuple(places) for places in _places_by_object(lesson).values()}:
                joined.union(*places)
            for atoms, implied in (
                (np.arange(len(universe.atoms)), (index.TRUE,)),
                (universe.goal, (index.GOAL, index.WANTED, index.DONE, index.EXTRA)),
                (universe.avoid, (index.UNWANTED,)),
            ):
                for relation in np.unique(universe.atoms.rows[atoms, 0]).tolist():
                    forms[universe.relations[relation]].update(implied)
            used = np.unique(universe.actions.rows[: len(universe.actions), 0]).tolist()
            operators.update(universe.operators[number] for number in used)
        sets = sorted(map(sorted, joined.to_sets()))
        self.count = len(sets)
        self._kinds = {place: kind for kind, places in enumerate(sets) for place in places}
        order = (index.TRUE, index.WANTED, index.DONE, index.GOAL, index.EXTRA, index.UNWANTED)
        self.forms = [(r, form) for form in order for r in sorted(forms) if form in forms[r]]
        self._effects = sorted({effect for lesson in lessons for effect in lesson.effects})
        groups: dict[object, list[Signature]] = defaultdict(list)
        for operator in sorted(operators):
            changes = {(e.added, e.relation) for e in self._effects if e.operator == operator}
            groups[self._of(True, operator), frozenset(changes)].append(operator)
        self.groups = {tuple(group): self._of(True, group[0]) for group in groups.values()}

    def of(self, relation: Signature) -> tuple[int, ...]:
        """Return the kind of each argument."""
        return self._of(False, relation)

    def objects(self, lesson: Lesson) -> dict[int, int]:
        """Return the kind of each object."""
        return {
            thing: self._kinds[places[0]] for thing, places in _places_by_object(lesson).items()
        }

    def roles(self) -> Iterator[tuple[Role, int, int]]:
        """Yield each role, with the kinds that it leads from and to."""
        for relation, form in self.forms:
            kinds = self.of(relation)
            for source, target in permutations(range(relation.arity), 2):
                yield Role(relation, form, source + 1, target + 1), kinds[source], kinds[target]

    def facts_of(self, group: Group) -> Iterator[Holds]:
        """Yield the facts of three arguments or more that could hold of an option's arguments."""
        kinds = self.groups[group]
        for relation, form in self.forms:
            if 3 <= relation.arity <= 4:
                for places in permutations(range(len(kinds)), relation.arity):
                    if tuple(kinds[place] for place in places) == self.of(relation):
                        yield Holds(relation, form, tuple(place + 1 for place in places))

    def graphs(self, group: Group) -> Iterator[tuple[Graph, int]]:
        """Yield the graphs that the group's options move in, each with the anchor that owns it."""
        kinds = self.groups[group]
        roles = [(role, a, b) for role, a, b in self.roles() if role.form == index.TRUE]
        for origin, goal in sorted({move for each in group for move in self._moves(each)}):
            kind = kinds[origin - 1]
            edges = [role for role, a, b in roles if a == b == kind]
            steps = [Member(goal, Term("step", role, ITSELF), origin) for role in edges]
            taken = [self._always(group, steps, operator) for operator in group]
            firsts = (edges[always[0]] for always in taken if always)
            if not (union := tuple(dict.fromkeys(firsts))):
                continue
            unary = [r for r, form in self.forms if form == index.TRUE and self.of(r) == (kind,)]
            classes = [Term("has", Role(relation, index.TRUE)) for relation in unary]
            entered, left = (
                self._always(group, [Member(place, each) for each in classes])
                for place in (goal, origin)
            )
            for through in [ALL, *(classes[each] for each in entered if each not in left)]:
                yield Graph(union, origin, goal, 0, through), 0
            for holds in self.facts_of(group):
                places = holds.places
                if holds.form == index.TRUE and len(places) == 3 and {origin, goal} < set(places):
                    [anchor] = set(places) - {origin, goal}
                    source, target, owner = (places.index(p) + 1 for p in (origin, goal, anchor))
                    if self._always(group, [holds]):
                        role = Role(holds.relation, index.TRUE, source, target)
                        yield Graph((role,), origin, goal, owner), anchor

    def _always(
        self, group: Group, tests: Sequence[Member | Holds], operator: Signature | None = None
    ) -> list[int]:
        """Return which of the tests every option passes: of the group, or of `operator`."""
        code = PerceptCode([Definition(group, test) for test in tests])
        always = np.ones(len(tests), np.bool_)
        for lesson in self.lessons if tests else ():
            rows = Perceiver(code, lesson.universe).rows(lesson.facts, lesson.options)
            always &= rows[options_of(lesson, (operator,) if operator else group)].all(axis=0)
        return np.flatnonzero(always).tolist()

    def _moves(self, operator: Signature) -> Iterator[tuple[int, int]]:
        """A move replaces one argument in a fact by another, as `at(truck, here)` by `there`."""
        effects = [effect for effect in self._effects if effect.operator == operator]
        for old, new in permutations(effects, 2):
            if new.added and not old.added and old.relation == new.relation:
                changed = [
                    pair for pair in zip(old.places, new.places, strict=True) if len({*pair}) > 1
                ]
                if len(changed) == 1 and all(changed[0]):
                    yield changed[0]

    def _of(self, operator: bool, signature: Signature) -> tuple[int, ...]:
        return tuple(self._kinds[operator, signature, p + 1] for p in range(signature.arity))


def options_of(lesson: Lesson, operators: Group) -> Array:
    """Return which of the lesson's options belong to one of these operators."""
    mine = np.array([operator in operators for operator in lesson.universe.operators], np.bool_)
    taken: Array = mine[lesson.universe.actions.rows[lesson.options.items, 0]]
    return taken


def _places_by_object(lesson: Lesson) -> dict[int, list[Place]]:
    universe, found = lesson.universe, defaultdict(list)
    for operator, table, signatures in (
        (False, universe.atoms, universe.relations),
        (True, universe.actions, universe.operators),
    ):
        rows = table.rows[: len(table)].astype(np.int64)
        for place in range(1, rows.shape[1]):
            pairs = np.unique((rows[:, 0] << 32 | rows[:, place])[rows[:, place] != END])
            for pair in pairs.tolist():
                found[pair & 0xFFFFFFFF].append((operator, signatures[pair >> 32], place))
    return found
