"""Cases before there are percepts: states as facts, with how far each option is from the best."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from learners.relational.given import Readings
from learners.relational.problem import RelationalProblem
from learners.relational.universe import Array, AtomTable, Ragged, Signature, Universe
from learners.space import States

WHOLE, EASIER, ROLLOUTS = range(3)
WATCHED = 3  # options of each operator, whose effects a lesson notes


class Effect(NamedTuple):
    """An operator adds or deletes a fact. `places` are its own for those objects, or 0."""

    operator: Signature
    added: bool
    relation: Signature
    places: tuple[int, ...]


@dataclass(frozen=True)
class Lesson:
    """Some states of one problem.

    gaps   float32[options]  the steps that an option wastes: 0 for a best one, infinite if it loses
                             the problem, and NaN if it was not tried
    source  WHOLE or EASIER, for the exact values of a problem or of part of it; or ROLLOUTS
    effects what the operators were seen to do
    """

    universe: Universe
    facts: Ragged
    options: Ragged
    gaps: Array
    source: int
    effects: frozenset[Effect]
    given: Readings = ()
    title: str = ""

    @classmethod
    def of(cls, problem: RelationalProblem, states: States, gaps: Array, source: int) -> Lesson:
        """Return a lesson that holds no more of `problem` than these states need."""
        old, facts, options = problem.universe, problem.facts(states), problem.options(states)
        atoms, actions = AtomTable(), AtomTable()
        sets = old.static, old.goal, old.avoid, facts.items
        static, goal, avoid, held = (atoms.number(old.atoms.rows[each]) for each in sets)
        offered = options._replace(items=actions.number(old.actions.rows[options.items]))
        names = list(old.objects), list(old.relations), list(old.operators)
        atoms, actions = (AtomTable.of(each.rows[: len(each)]) for each in (atoms, actions))
        universe = Universe(*names, atoms, actions, static, goal, avoid)
        effects = _effects(problem, states, options)
        return cls(
            universe,
            facts._replace(items=held),
            offered,
            gaps.astype(np.float32),
            source,
            effects,
            problem.given(states, options),
        )

    def __len__(self) -> int:
        return len(self.facts.starts) - 1

    def only(self, states: Array) -> Lesson:
        """Return the lesson of the states with these numbers."""
        kept = Ragged(self.options.starts, np.arange(len(self.gaps))).take(states).items
        given = [self.given[option] for option in kept] if self.given else ()
        facts, options = self.facts.take(states), self.options.take(states)
        return replace(self, facts=facts, options=options, gaps=self.gaps[kept], given=given)


def _effects(problem: RelationalProblem, states: States, options: Ragged) -> frozenset[Effect]:
    universe, found = problem.universe, set()
    operators = universe.actions.rows[options.items, 0]
    watched = [np.flatnonzero(operators == each) for each in np.unique(operators)]
    chosen = np.concatenate([each[:: 1 + len(each) // WATCHED] for each in watched])
    before = states[np.searchsorted(options.starts, chosen, "right") - 1]
    one_each = Ragged(np.arange(len(chosen) + 1, dtype=np.int32), options.items[chosen])
    after = problem.successors(before, one_each)[0]
    old, new = (np.split(f.items, f.starts[1:-1]) for f in map(problem.facts, (before, after)))
    for action, were, are in zip(one_each.items.tolist(), old, new, strict=True):
        operator, *arguments = universe.actions.rows[action].tolist()
        places = {thing: place for place, thing in enumerate(arguments, 1)}
        for atom in np.setxor1d(were, are).tolist():
            relation, *things = universe.atoms.rows[atom].tolist()
            signature = universe.relations[relation]
            where = tuple(places.get(thing, 0) for thing in things[: signature.arity])
            found.add(Effect(universe.operators[operator], atom in are, signature, where))
    return frozenset(found)
