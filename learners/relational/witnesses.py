"""The facts that make an invented percept true of one option."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from learners.relational import index
from learners.relational.definitions import Definition, Holds, Member, Nearer, Role, Some, Term
from learners.relational.perceiving import Perceiver, PerceptCode
from learners.relational.problem import RelationalProblem
from learners.relational.universe import Ragged
from learners.relational.wording import fact_in_words
from learners.space import States


def witnesses(
    problem: RelationalProblem, state: States, action: int, definition: Definition
) -> list[str]:
    """Return facts of `state`, in words, by which `definition` holds of `action`. It must hold."""
    return list(dict.fromkeys(Witness(problem, state, action, definition).facts()))


class Witness:
    """The kernel says which objects are in each term. This finds the facts that put them there."""

    def __init__(
        self, problem: RelationalProblem, state: States, action: int, definition: Definition
    ) -> None:
        self.universe, self.definition = problem.universe, definition
        self.arguments = self.universe.actions.rows[action].tolist()
        facts, code = problem.facts(state), PerceptCode([definition])
        self.perceiver = Perceiver(code, self.universe)
        self.perceiver.rows(
            facts, Ragged(np.arange(2, dtype=np.int32), np.array([action], np.int32))
        )
        true = {*self.universe.static.tolist(), *facts.items.tolist()}
        goal, avoid = set(self.universe.goal.tolist()), set(self.universe.avoid.tolist())
        self.forms = {
            index.TRUE: true,
            index.GOAL: goal,
            index.WANTED: goal - true,
            index.DONE: goal & true,
            index.EXTRA: true - goal - avoid,
            index.UNWANTED: true & avoid,
        }

    def facts(self) -> Iterator[str]:
        """Yield the facts."""
        match self.definition.test:
            case Holds(relation, form, places):
                yield self._said(Role(relation, form), [0, *(self.arguments[p] for p in places)])
            case Member(place, term, _):
                yield from self._why(term, self.arguments[place])
            case Some(term):
                yield from self._why(term, min(self._members(term)))
            case Nearer(graph, term, anchor, _):
                rows = [(role, row) for role in graph.roles for row in self._rows(role)]
                owned = [
                    (r, row)
                    for r, row in rows
                    if not graph.owner or row[graph.owner] == self.arguments[anchor]
                ]
                targets, passable = self._members(term), self._members(graph.through)
                edges = [(row[r.source], row[r.target]) for r, row in owned]
                way = _way(
                    [e for e in edges if e[1] in passable | targets],
                    self.arguments[graph.goal],
                    targets,
                )
                yield f"{self.universe.objects[way[-1]]} is then {len(way) - 1} away"
                yield from self._why(term, way[-1])

    def _why(self, term: Term | None, thing: int) -> Iterator[str]:
        if term is None or term.kind == "not":
            return
        if (role := term.role) is None:
            yield from self._why(term.first, thing)
            yield from self._why(term.second, thing)
            return
        sources = self._members(term.first) if term.first else None
        if term.kind == "closure" and sources is not None:
            rows = {(row[role.target], row[role.source]): row for row in self._rows(role)}
            way = _way([*rows], thing, sources)
            yield from (self._said(role, rows[edge]) for edge in pairwise(way))
            yield from self._why(term.first, way[-1])
            return
        ending = (
            row for row in self._rows(role) if not role.relation.arity or row[role.target] == thing
        )
        row = next(row for row in ending if sources is None or row[role.source] in sources)
        yield self._said(role, row)
        yield from self._why(term.first, row[role.source] if term.first else 0)

    def _members(self, term: Term) -> set[int]:
        return set(self.perceiver.members(self.definition, term).tolist())

    def _rows(self, role: Role) -> list[list[int]]:
        rows = self.universe.atoms.rows[sorted(self.forms[role.form])].tolist()
        return [row for row in rows if self.universe.relations[row[0]] == role.relation]

    def _said(self, role: Role, row: list[int]) -> str:
        objects = [self.universe.objects[thing] for thing in row[1 : 1 + role.relation.arity]]
        return fact_in_words(role.relation, role.form, objects)[0]


def _way(edges: list[tuple[int, int]], start: int, ends: set[int]) -> list[int]:
    import networkx

    graph = networkx.DiGraph(edges)
    graph.add_node(start)
    ways = networkx.single_source_shortest_path(graph, start)
    return next(list(way) for end, way in ways.items() if end in ends)
