"""The rows of percepts for states that are given as facts."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from cogarch.world.plain import WorldError
from learners.relational.given import Readings
from learners.relational.perceiving import Perceiver, PerceptCode
from learners.relational.universe import Array, Ragged, Signature, Universe
from memories.percepts import Percept, Percepts, Rows

NAME = "name"
TRUTHS = ("false", "true")  # an invented percept's values. Other operators' options have neither


def arguments_of(operator: Signature, percepts: Percepts) -> tuple[str, ...]:
    """Return the names of an operator's arguments: the world's, or else x, y and z."""
    numbered = tuple(f"x{place + 1}" for place in range(operator.arity))
    usual = ("x", "y", "z")[: operator.arity] if operator.arity <= 3 else numbered
    return percepts.arguments.get(operator, usual)


class Sight:
    """Evaluates `percepts` in one universe, in which the `static` relations never change."""

    def __init__(
        self, percepts: Percepts, universe: Universe, static: Collection[Signature] = ()
    ) -> None:
        self.percepts, self.universe = percepts, universe
        self._invented = {percepts.columns[name]: d for name, d in percepts.definitions.items()}
        code = PerceptCode([*self._invented.values()], [*self._invented], static)
        self._perceiver = Perceiver(code, universe)
        self._blanks = np.empty((0, 0))  # what the row of each operator starts from

    def rows(self, facts: Ragged, options: Ragged, readings: Readings, spelled: bool) -> Rows:
        """Return a row for each option. If `spelled`, its arguments are percepts too."""
        given = self._given(options.items, readings, spelled) if readings or spelled else None
        if self._blanks.shape != (len(self.universe.operators), len(self.percepts)):
            self._make_blanks()
        rows: Rows = self._blanks.take(self.universe.actions.rows[options.items, 0], axis=0)
        if self._invented and len(rows):
            truths = self._perceiver.rows(facts, options, readings)
            rows[:, : truths.shape[1]] += truths
        return rows if given is None else np.fmax(rows, self.percepts.widen(given))

    def _make_blanks(self) -> None:
        percepts, operators = self.percepts, self.universe.operators
        if NAME not in percepts.columns and operators:
            percepts.add(Percept(NAME, (operators[0].name,), "the operator"))
        percepts.arguments |= {each: arguments_of(each, percepts) for each in operators}
        self._blanks = percepts.encode([{NAME: operator.name} for operator in operators])
        for column, definition in self._invented.items():
            self._blanks[[operator in definition.operators for operator in operators], column] = 0

    def _given(self, actions: Array, readings: Readings, spelled: bool) -> Rows:
        described = [dict(each) for each in readings] or [{} for _ in actions]
        for action, option in zip(actions.tolist() if spelled else (), described, strict=False):
            operator = self.universe.operators[self.universe.actions.rows[action, 0]]
            objects = map(str, self.universe.action(action)[1:])
            for name, thing in zip(arguments_of(operator, self.percepts), objects, strict=True):
                name = name.removeprefix("?")
                option.setdefault(f"{name}-argument" if name == NAME else name, thing)
        try:
            return self.percepts.encode(described)
        except TypeError as error:
            raise WorldError(f"options: {error}") from None
