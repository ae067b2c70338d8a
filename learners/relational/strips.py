"""A STRIPS problem, whose options and successors are computed by kernels."""

from __future__ import annotations

import copy
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from learners.graph import GOAL, OPEN
from learners.relational import applying, joining
from learners.relational.applying import ACTION, KEY_WORDS, NO_ACTION, PARENT, UNMET
from learners.relational.index import BARRED, NEEDED, PRESENT, TRUE, FactIndex
from learners.relational.twins import Twins
from learners.relational.universe import END, Array, AtomTable, Ragged, Signature, Universe
from learners.space import States


class Literal(NamedTuple):
    """A relation's number, and for each argument a parameter's number or `~` an object's."""

    positive: bool
    relation: int
    terms: tuple[int, ...]


class Schema(NamedTuple):
    """An operator. Each parameter must be in a positive precondition."""

    preconditions: Sequence[Literal]
    effects: Sequence[Literal]


class Strips:
    """A `RelationalProblem`. `universe` has one operator for each of `schemas`, and the goal."""

    key_size: int = KEY_WORDS
    slowness = 1

    def __init__(self, universe: Universe, schemas: Sequence[Schema], initial: Array) -> None:
        changing = sorted({effect.relation for schema in schemas for effect in schema.effects})
        self.static: Collection[Signature] = {
            r for number, r in enumerate(universe.relations) if number not in changing
        }
        changes = np.isin(universe.atoms.rows[initial, 0], changing)
        universe.static = initial[~changes]
        universe.atoms.reserve(0, max(relation.arity for relation in universe.relations))
        universe.actions.reserve(0, max(operator.arity for operator in universe.operators))
        self._schemas = _as_arrays(universe, schemas)
        tested = {universe.relations[p.relation] for s in schemas for p in s.preconditions}
        keys = [(r, TRUE, place) for r in sorted(tested) for place in range(r.arity + 1)]
        self._lists = {key: number for number, key in enumerate(keys)}
        self._begin(universe, initial[changes])

    def _begin(self, universe: Universe, initial: Array) -> None:
        self.universe, self._initial = universe, initial
        self._index: FactIndex | None = None
        self._records, self._top = np.zeros(1024, np.int32), 1  # record 0 is the initial state
        self._found = np.empty((256, universe.actions.rows.shape[1]), np.int32)
        self._marks = self._flipped = np.zeros(0, np.uint8)
        self._latest: tuple[States, Ragged] | None = None
        self._twins = Twins.of(universe, self._schemas.binding[self._found.shape[1] - 1 :])
        self._reserve(0)
        unmet = np.isin(self._marks, (NEEDED, BARRED | PRESENT, NEEDED | BARRED)).sum()
        self.start = np.zeros((1, UNMET + 1), np.uint32)
        self.start[0, ACTION], self.start[0, UNMET] = NO_ACTION, unmet
        self.start_kind: int = OPEN if unmet else GOAL

    def variant(self, state: States, goal: Array | None = None) -> Strips:
        facts, other, old = self.facts(state).items, copy.copy(self), self.universe
        sets = [old.static, *((old.goal, old.avoid) if goal is None else (goal, goal[:0])), facts]
        atoms = AtomTable(old.atoms.rows.shape[1] - 1)
        static, goal, avoid, facts = (atoms.number(old.atoms.rows[each]) for each in sets)
        actions = AtomTable(old.actions.rows.shape[1] - 1)
        other._begin(
            replace(old, atoms=atoms, actions=actions, static=static, goal=goal, avoid=avoid), facts
        )
        return other

    @property
    def nbytes(self) -> int:
        return self._records.nbytes + 2 * self.universe.actions.rows.nbytes

    def facts(self, states: States) -> Ragged:
        if self._latest is None or self._latest[0] is not states:
            self._reserve(len(self._schemas.literals))
            most = len(states) * (len(self._initial) + len(self._schemas.literals))
            most += int(self._records[states[:, PARENT]].sum())
            starts, facts = np.empty(len(states) + 1, np.int32), np.empty(most, np.int32)
            applying.facts_of(
                self._schemas, self._store(), self._initial, states, Ragged(starts, facts)
            )
            self._latest = states, Ragged(starts, facts[: starts[-1]])
        return self._latest[1]

    def options(self, states: States) -> Ragged:
        facts, starts = self.facts(states), np.empty(len(states) + 1, np.int32)
        if self._index is None or not self._index.fits(self.universe):
            self._index = FactIndex.of(self.universe, self._lists)
        while not joining.applicable(
            self._schemas, self._twins, self._index, facts, Ragged(starts, self._found)
        ):
            self._found = np.empty((4 * len(self._found), self._found.shape[1]), np.int32)
        return Ragged(starts, self.universe.actions.number(self._found[: starts[-1]]))

    def given(self, states: States, options: Ragged) -> tuple[()]:
        return ()

    def successors(self, states: States, options: Ragged) -> tuple[States, Array]:
        rows = np.empty((len(options.items), UNMET + 1), np.uint32)
        while (
            top := applying.successors_of(
                self._schemas, self._store(), self._top, states, options, rows
            )
        ) < 0:
            if top == applying.ATOMS_FULL:
                self._reserve(len(self._marks))
            else:
                self._records = np.pad(self._records, (0, len(self._records) // 2 + 1024))
        self._top = top
        return rows, np.where(rows[:, UNMET], np.uint8(OPEN), np.uint8(GOAL))

    def unmet(self, states: States) -> Array:
        return states[:, UNMET]

    def _store(self) -> applying.StateStore:
        atoms, actions = self.universe.atoms, self.universe.actions.rows
        tables = atoms.rows, atoms.slots, atoms.size, actions, self._records
        return applying.StateStore(*tables, self._marks, self._flipped)

    def _reserve(self, atoms: int) -> None:
        universe = self.universe
        universe.atoms.reserve(atoms)
        if len(self._marks) != (room := len(universe.atoms.rows)):
            self._marks = np.zeros(room, np.uint8)
            self._marks[universe.static] = self._marks[self._initial] = PRESENT
            self._marks[universe.goal] |= NEEDED
            self._marks[universe.avoid] |= BARRED
            self._flipped = np.empty(room + 2 * len(self._schemas.literals), np.int32)


def _as_arrays(universe: Universe, schemas: Sequence[Schema]) -> joining.Schemas:
    binding = [joining.FREE] * (universe.actions.rows.shape[1] - 1)
    width = universe.atoms.rows.shape[1] - 1
    literals: list[list[int]] = []
    spans = []
    for operator, (preconditions, effects) in zip(universe.operators, schemas, strict=True):
        start, middle = len(literals), len(literals) + len(preconditions)
        for positive, relation, terms in [*preconditions, *sorted(effects)]:
            binding += [~term for term in dict.fromkeys(terms) if term < 0 and ~term not in binding]
            places = [binding.index(~term) if term < 0 else term for term in terms]
            literals.append([positive, relation, *places, *[END] * (width - len(places))])
        spans.append((operator.arity, start, middle, len(literals)))
    table = np.array(literals, np.int32).reshape(-1, width + 2)
    key, stack = (
        np.empty((1, width + 1), np.int32),
        np.zeros((4, len(table) + len(binding) + 2), np.int32),
    )
    return joining.Schemas(
        table, np.array(spans, np.int32), np.array(binding, np.int32), key, stack
    )
