"""Definitions of percepts, translated into code for the kernel and run on states."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence

import numpy as np

from learners.relational import evaluating as machine
from learners.relational import index
from learners.relational.definitions import (
    ALL,
    ITSELF,
    Definition,
    Given,
    Graph,
    Holds,
    Member,
    Nearer,
    Role,
    Some,
    Term,
)
from learners.relational.given import Readings, passing
from learners.relational.index import FactIndex, ListKey
from learners.relational.universe import Array, Ragged, Signature, Universe

Group = tuple[Signature, ...]
Block = tuple[int, int]  # a group's number, and an anchor
STATIC, CLASSES = (-2, 0), (-1, 0)  # the blocks that run once a problem, and once a state
OPERATIONS = {
    "all": machine.ALL,
    "itself": machine.ITSELF,
    "has": machine.HAS,
    "not": machine.NOT,
    "and": machine.AND,
    "step": machine.STEP,
    "closure": machine.CLOSURE,
}


class PerceptCode:
    """Code that puts each of `definitions` in its column. Shared terms are evaluated once.

    What rests only on the goal and on `static` relations is evaluated once a problem.
    """

    def __init__(
        self,
        definitions: Sequence[Definition] = (),
        columns: Iterable[int] | None = None,
        static: Container[Signature] = (),
    ) -> None:
        self.lists: dict[ListKey, int] = {}
        self.groups: dict[Group, int] = {}
        self.given: list[tuple[int, Given, int]] = []  # each with its group, and its column
        self.width = self.registers = 0
        self._static = static
        self._sets: dict[Block, list[tuple[int, ...]]] = defaultdict(list, {STATIC: []})
        self._tests: dict[Block, list[tuple[int, ...]]] = defaultdict(list)
        self._moves: dict[Block, dict[Graph, dict[int, list[int]]]] = defaultdict(dict)
        self._classes: dict[Term, tuple[int, Block]] = {}
        self._paths: dict[Block, dict[Term, tuple[int, Block]]] = defaultdict(dict)
        self._extra: list[int] = []
        self._graphs: dict[tuple[tuple[Role, ...], int], tuple[int, ...]] = {}
        self._arrays: tuple[Array, Array, Array] | None = None
        self._register(ALL, STATIC)
        for column, definition in zip(columns or range(len(definitions)), definitions, strict=True):
            self._add(definition, column)

    def digest(self, group: Group, term: Term, among: Term, column: int) -> None:
        """Sum up which objects of `among` are in `term`: a class, or a path from place 1."""
        block = self._block(group, 1) if group else CLASSES
        registers = self._register(term, block)[0], self._register(among, block)[0]
        self._tests[block].append((machine.DIGEST, column, *registers))

    def register_of(self, definition: Definition, term: Term) -> int:
        """Return the register of a term in one of the definitions."""
        anchor = getattr(definition.test, "anchor", 0)
        return self._register(term, self._block(definition.operators, anchor))[0]

    def arrays(self) -> tuple[Array, Array, Array]:
        """Return `code`, `blocks` and `extra`, as the kernel takes them."""
        if self._arrays is None:
            lines: list[tuple[int, ...]] = []
            blocks = []
            for block in sorted({*self._sets, *self._tests, *self._moves}):
                start = len(lines)
                lines += [*self._sets[block], *self._tests[block]]
                for graph, targets in self._moves[block].items():
                    through = self._classes[graph.through][0]
                    lines.append(self._graph(graph))
                    lines += [
                        (machine.NEARER, nearer, target, through, graph.origin, graph.goal, nearest)
                        for target, (nearer, nearest) in targets.items()
                    ]
                blocks.append((*block, start, len(lines)))
            code = np.array([line + (0,) * (8 - len(line)) for line in lines], np.int32)
            self._arrays = code, np.array(blocks, np.int32), np.array(self._extra, np.int32)
        return self._arrays

    def _block(self, group: Group, anchor: int) -> Block:
        return self.groups.setdefault(group, len(self.groups)), anchor

    def _add(self, definition: Definition, column: int) -> None:
        self.width, test = max(self.width, column + 1), definition.test
        block = self._block(definition.operators, getattr(test, "anchor", 0))
        if isinstance(test, Given):
            self.given.append((block[0], test, column))
            return
        if isinstance(test, Holds):
            facts, start = self._list(test.relation, test.form, 1), len(self._extra)
            self._extra += test.places
            self._tests[block].append((machine.HOLDS, column, facts, start, len(test.places)))
            return
        register = self._register(test.term, block)[0]
        match test:
            case Member(place, _, _):
                self._tests[block].append((machine.MEMBER, column, register, place))
            case Some():
                self._tests[block].append((machine.SOME, column, register))
            case Nearer(graph, _, _, nearest):
                self._register(graph.through, block)
                self._graph(graph)
                targets = self._moves[block].setdefault(graph, {})
                targets.setdefault(register, [-1, -1])[nearest] = column

    def _register(self, term: Term, block: Block) -> tuple[int, Block]:
        """Return the register that holds `term`, and the block that computes it."""
        if known := self._classes.get(term) or self._paths[block].get(term):
            return known
        first, home = self._register(term.first, block) if term.first else (0, STATIC)
        second, other = self._register(term.second, block) if term.second else (0, STATIC)
        home, place = max(home, other, block if term == ITSELF else STATIC), 0
        if role := term.role:
            second = self._list(role.relation, role.form, 0 if term.kind == "has" else role.source)
            place = role.target if role.relation.arity else 0
            home = max(home, STATIC if self._is_static(role) else CLASSES)
        self._sets[home].append((OPERATIONS[term.kind], self.registers, first, second, place))
        found = (self._classes if home <= CLASSES else self._paths[block])[term] = (
            self.registers,
            home,
        )
        self.registers += 1
        return found

    def _graph(self, graph: Graph) -> tuple[int, ...]:
        key = graph.roles, graph.owner
        if key not in self._graphs:
            start = len(self._extra)
            for role in graph.roles:
                facts = self._list(role.relation, role.form, graph.owner)
                self._extra += [facts, role.source, role.target]
            static = all(map(self._is_static, graph.roles))
            self._graphs[key] = machine.GRAPH, 0, start, len(self._extra), graph.owner, static
        return self._graphs[key]

    def _is_static(self, role: Role) -> bool:
        return role.form == index.GOAL or (
            role.form == index.TRUE and role.relation in self._static
        )

    def _list(self, relation: Signature, form: int, place: int) -> int:
        return self.lists.setdefault((relation, form, place), len(self.lists))


class Perceiver:
    """Runs `code` on the states of one universe."""

    def __init__(self, code: PerceptCode, universe: Universe) -> None:
        self.code, self.universe = code, universe
        self._refresh()

    def rows(
        self, facts: Ragged, options: Ragged, readings: Readings = (), digests: Array | None = None
    ) -> Array:
        """Return uint8[options, columns]. A percept of other operators is 0."""
        code, universe = self.code, self.universe
        if not self._index.fits(universe) or self._program.groups.shape[1] < len(
            universe.operators
        ):
            self._refresh()
        rows = np.zeros((len(options.items), code.width), np.uint8)
        sorting, digests = (
            np.empty((3, len(rows)), np.int32),
            _NO_DIGESTS if digests is None else digests,
        )
        out = machine.Results(universe.actions.rows, options.items, sorting, rows, digests)
        machine.evaluate(
            self._program, self._index, universe.goal, facts, options.starts, self._work, out
        )
        for group, test, column in code.given if readings else ():
            mine = self._program.groups[group, universe.actions.rows[options.items, 0]]
            rows[:, column] = np.where(mine, passing(test, readings), rows[:, column])
        return rows

    def members(self, definition: Definition, term: Term) -> Array:
        """Return the objects that were in one of a definition's terms, for the latest option."""
        words = self._work.sets[self.code.register_of(definition, term)].astype("<u8")
        return np.flatnonzero(np.unpackbits(words.view(np.uint8), bitorder="little"))

    def _refresh(self) -> None:
        code, operators = self.code, self.universe.operators
        members = [[each in group for each in operators] for group in code.groups]
        groups = np.array(members, np.bool_).reshape(len(members), len(operators))
        self._program = machine.Instructions(*code.arrays(), groups)
        self._index = FactIndex.of(self.universe, code.lists)
        self._work = machine.Registers.of(code.registers, self._index)


_NO_DIGESTS = np.zeros(0, np.uint64)
