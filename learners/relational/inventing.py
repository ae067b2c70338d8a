"""Inventing percepts: terms are enumerated by size, and kept if they differ on sample states."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import chain, combinations
from typing import NamedTuple

import numpy as np

from learners.relational.definitions import (
    ALL,
    ITSELF,
    SIZES,
    Definition,
    Member,
    Nearer,
    Role,
    Some,
    Term,
    Test,
)
from learners.relational.given import tests_of
from learners.relational.index import TRUE, WANTED
from learners.relational.kinds import Kinds
from learners.relational.lessons import Lesson
from learners.relational.perceiving import Group, Perceiver, PerceptCode
from learners.relational.playing import Policy
from learners.relational.universe import AtomTable, Ragged, Signature

SAMPLE_PROBLEMS, SAMPLE_STATES, SAMPLE_ANCHORS = 64, 6, 4  # the last is of each kind, in a state
LARGEST_CLASS, LARGEST_PATH, LARGEST_FILTER, LARGEST_SOME = 9, 10, 5, 6
MOST_CLASSES, MOST_PATHS = 120, 40  # of one sort and size
MOST_TRIED = 4  # times that room
MOST_FILTERS, MOST_TARGETS = 24, 1_000
MOST_PERCEPTS = 8_000  # of one group of operators
CLASS = -1  # in place of the kind that a path starts from
NOTHING = Term("not", first=ALL)


class Sort(NamedTuple):
    """The kind that a term starts from, or CLASS, and the kind of its objects."""

    start: int
    end: int


def invent(
    lessons: Sequence[Lesson], policy: Policy, random: np.random.Generator
) -> dict[Group, dict[Definition, int]]:
    """Return candidate percepts for each group of operators, the simplest first.

    Those that `policy` tests are among them. Its terms count as smaller than they are, and so are
    grown further. With each percept comes the size that it counts as.
    """
    kinds = Kinds(lessons)
    used = [definition for clause in policy for definition, _ in clause.conditions]
    terms = Enumeration(kinds, dict.fromkeys(_useful(policy)), random)
    found = {}
    for group in kinds.groups:
        ranked = sorted(_tests(group, kinds, terms), key=lambda pair: pair[0])[:MOST_PERCEPTS]
        sizes = {each: each.size for each in used if each.operators == group}
        for rank, test in ranked:
            definition = Definition(group, test)
            sizes[definition] = min(definition.size, rank + 1)
        found[group] = {each: sizes[each] for each in sorted(sizes, key=lambda each: each.size)}
    return found


def _useful(policy: Policy) -> Iterator[Term]:
    """Yield the terms that rules test, and all that a rule asks of one argument as one class.

    A move towards such a class is a move towards where that rule would fit.
    """
    for clause in policy:
        classes: dict[int, list[Term]] = defaultdict(list)
        for definition, holds in clause.conditions:
            yield from definition.terms()
            match definition.test:
                case Member(place, term, 0):
                    classes[place].append(term if holds else Term("not", None, term))
                case Member(place, term, anchor) if holds and term != ITSELF:
                    classes[place].append(_ends(term))
                    classes[anchor].append(_origins(term, ALL))
        for terms in classes.values():
            yield from terms
            yield reduce(lambda first, second: Term("and", None, first, second), terms)


def _ends(path: Term) -> Term:
    """Return the class of the objects that a path leads to, from anywhere."""
    if path.first == ITSELF and path.kind == "step" and path.role:
        return Term("has", path.role._replace(source=path.role.target))
    return path._replace(first=_ends(path.first)) if path.first else ALL


def _origins(path: Term, ends: Term) -> Term:
    """Return the class of the objects from which a path leads to one of `ends`."""
    if path.first is None:
        return ends
    if path.role is None:
        among = path.second if ends == ALL else Term("and", None, ends, path.second)
        return _origins(path.first, among or ALL)
    back = path.role._replace(source=path.role.target, target=path.role.source)
    if ends == ALL and path.kind == "step":
        return _origins(path.first, Term("has", back._replace(source=back.target)))
    return _origins(path.first, Term(path.kind, back, ends))


def _tests(group: Group, kinds: Kinds, terms: Enumeration) -> Iterator[tuple[int, Test]]:
    """Yield each test with its rank. A rule may negate a percept, so none begins with `not`."""
    places = dict(enumerate(kinds.groups[group], 1))
    for relation, form in kinds.forms:
        if not relation.arity:
            yield 0, Some(Term("has", Role(relation, form)))
    yield from ((0, test) for test in tests_of([*chain(*(each.given for each in kinds.lessons))]))
    yield from ((0, holds) for holds in kinds.facts_of(group))
    for kind in range(kinds.count):
        for size, term in terms.of(CLASS, kind):
            if term.kind != "not":
                yield from ((size, Member(p, term)) for p, mine in places.items() if mine == kind)
                if size <= LARGEST_SOME:
                    yield size + 3, Some(term)
    for anchor, place in combinations(places, 2):
        for size, term in terms.of(places[anchor], places[place]):
            if term.kind != "and":
                yield size, Member(place, term, anchor)
    for graph, owner in kinds.graphs(group):
        others = [place for place in places if place not in (graph.origin, graph.goal)]
        for start in (0, *([owner] if owner else others)):
            targets = terms.of(places.get(start, CLASS), places[graph.goal])[:MOST_TARGETS]
            for size, term in targets:
                yield size - 1, Nearer(graph, term, start or owner)
                yield size - 1, Nearer(graph, term, start or owner, nearest=True)


class Enumeration:
    """Classes and paths, each of which differs from all smaller ones in some sample state."""

    def __init__(self, kinds: Kinds, useful: Collection[Term], random: np.random.Generator) -> None:
        self.kinds, self.useful, self.random = kinds, useful, random
        self._names = [Signature(f"kind {kind}", 1) for kind in range(kinds.count)]
        chosen = random.permutation(len(kinds.lessons))[:SAMPLE_PROBLEMS].tolist()
        states = SAMPLE_PROBLEMS * SAMPLE_STATES // len(chosen)
        self._sample = [self._probe(kinds.lessons[number], states) for number in chosen]
        self._found: dict[Sort, dict[int, list[Term]]] = defaultdict(lambda: defaultdict(list))
        self._seen: dict[Sort, set[int]] = defaultdict(set)
        self._promise: dict[Term | None, float] = dict.fromkeys(useful, 2.0)
        self._roles = list(kinds.roles())
        every = range(kinds.count)
        sorts = [Sort(start, end) for start in (CLASS, *every) for end in every]
        self._sift([(sort, term) for sort in sorts for term in (NOTHING, ALL)], None)
        for size in range(2, LARGEST_CLASS + 1):
            self._grow(self._classes(size), size, MOST_CLASSES)
            self._promote(size, classes=True)
        self._sift([(Sort(kind, kind), ITSELF) for kind in every], 0)
        for size in range(2, LARGEST_PATH + 1):
            self._grow(self._paths(size), size, MOST_PATHS)
            self._promote(size, classes=False)

    def of(self, start: int, end: int) -> list[tuple[int, Term]]:
        """Return the terms of a sort, each after the size that it counts as."""
        found = self._found[Sort(start, end)]
        return [(size, term) for size in sorted(found) for term in found[size]]

    def _promote(self, size: int, classes: bool) -> None:
        """Enter the useful terms earlier than their size would have it."""
        due = [
            (self._sort_of(term), term) for term in self.useful if size == max(term.size // 3, 2)
        ]
        self._sift([(s, term) for s, term in due if s and (s.start == CLASS) == classes], size)

    def _sort_of(self, term: Term) -> Sort | None:
        roles = [part.role for part in term.parts() if part.role]
        if not roles or any(
            (r.relation, r.form) not in self.kinds.forms or not r.relation.arity for r in roles
        ):
            return None
        start = self.kinds.of(roles[0].relation)[roles[0].source - 1]
        end = self.kinds.of(roles[-1].relation)[roles[-1].target - 1]
        return Sort(start if ITSELF in term.parts() else CLASS, end)

    def _classes(self, size: int) -> Iterator[tuple[Sort, Term]]:
        for relation, form in self.kinds.forms if size == SIZES["has"] else ():
            for place, kind in enumerate(self.kinds.of(relation), 1):
                yield Sort(CLASS, kind), Term("has", Role(relation, form, place, place))
        yield from self._steps(CLASS, size)
        for kind in range(self.kinds.count):
            sort = Sort(CLASS, kind)
            found = self._found[sort]
            yield from ((sort, Term("not", None, t)) for t in found[size - 1] if t.kind != "not")
            for smaller in range(2, size // 2 + 1):
                for number, first in enumerate(found[smaller]):
                    seconds = found[size - smaller][number + 1 if 2 * smaller == size else 0 :]
                    yield from ((sort, Term("and", None, first, second)) for second in seconds)

    def _paths(self, size: int) -> Iterator[tuple[Sort, Term]]:
        for start in {kind for kinds in self.kinds.groups.values() for kind in kinds}:
            yield from self._steps(start, size)
            for end in range(self.kinds.count):
                sort = Sort(start, end)
                for cost, among in self.of(CLASS, end)[:MOST_FILTERS]:
                    for path in self._found[sort][size - cost] if cost <= LARGEST_FILTER else ():
                        if path != ITSELF and all(part.kind != "and" for part in path.parts()):
                            yield sort, Term("and", None, path, among)

    def _steps(self, start: int, size: int) -> Iterator[tuple[Sort, Term]]:
        for role, source, target in self._roles:
            found, sort = self._found[Sort(start, source)], Sort(start, target)
            yield from ((sort, Term("step", role, term)) for term in found[size - SIZES["step"]])
            for term in found[size - SIZES["closure"]] if source == target else ():
                if term.kind != "closure":
                    yield sort, Term("closure", role, term)

    def _grow(self, candidates: Iterator[tuple[Sort, Term]], size: int, room: int) -> None:
        """Chains and conjunctions have `room` each. The most promising are tried first."""
        alike: dict[tuple[Sort, bool], list[Term]] = defaultdict(list)
        for sort, term in candidates:
            alike[sort, term.kind == "and"].append(term)
        tried = []
        for (sort, _), terms in alike.items():
            if len(terms) > room:
                promise = np.array([*map(self._promise_of, terms)]) + self.random.random(len(terms))
                terms = [terms[number] for number in np.argsort(-promise)[: MOST_TRIED * room]]
            tried += [(sort, term) for term in terms]
        self._sift(tried, size, room)

    def _promise_of(self, term: Term) -> float:
        """A term is promising if it is made of useful ones, or is about what is still to do."""
        parts = max(self._promise.get(term.first, 0), self._promise.get(term.second, 0))
        return max(parts, 1.0 if term.role and term.role.form == WANTED else 0)

    def _sift(self, tried: list[tuple[Sort, Term]], size: int | None, room: int = 1 << 30) -> None:
        """Keep those that are new, at `size`. With None they only make others old."""
        code, digests = PerceptCode(), np.zeros(len(tried), np.uint64)
        for column, (sort, term) in enumerate(tried):
            group = () if sort.start == CLASS else (self._names[sort.start],)
            code.digest(group, term, Term("has", Role(self._names[sort.end], TRUE)), column)
        for lesson in self._sample if tried else ():
            Perceiver(code, lesson.universe).rows(lesson.facts, lesson.options, digests=digests)
        kept: Counter[tuple[Sort, bool]] = Counter()
        for (sort, term), digest in zip(tried, digests.tolist(), strict=True):
            if digest not in self._seen[sort] and kept[sort, term.kind == "and"] < room:
                self._seen[sort].add(digest)
                kept[sort, term.kind == "and"] += 1
                self._promise.setdefault(term, self._promise_of(term))
                if size is not None:
                    self._found[sort][size].append(term)

    def _probe(self, lesson: Lesson, states: int) -> Lesson:
        """Return a few states, with each object's kind as a fact, and some objects as options."""
        lesson = lesson.only(self.random.permutation(len(lesson))[:states])
        old, kinds = lesson.universe, self.kinds.objects(lesson)
        rows = np.array([(kind, thing) for thing, kind in kinds.items()], np.int32).reshape(-1, 2)
        atoms = AtomTable.of(old.atoms.rows[: len(old.atoms)])
        static = [old.static, atoms.number(rows + np.array([len(old.relations), 0], np.int32))]
        universe = replace(
            old,
            relations=[*old.relations, *self._names],
            operators=self._names,
            atoms=atoms,
            actions=AtomTable.of(rows),
            static=np.concatenate(static),
        )
        anchors = [
            self.random.permutation(np.flatnonzero(rows[:, 0] == kind))[:SAMPLE_ANCHORS]
            for _ in range(len(lesson))
            for kind in range(self.kinds.count)
        ]
        items = np.concatenate([np.zeros(0), *anchors]).astype(np.int32)
        starts = np.arange(len(lesson) + 1, dtype=np.int32) * np.int32(len(items) // len(lesson))
        return replace(lesson, universe=universe, options=Ragged(starts, items))
