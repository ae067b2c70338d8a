"""Written rules about one option's percepts, matched on arrays. Some have Python as the action."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from cogarch.engine.functions import Function
from cogarch.rules.python_rules import Firing
from cogarch.rules.vocabulary import as_spelled
from memories.option_matcher import FLAGS, OptionMatcher
from memories.option_rules import UNARY, OptionRule, option_rule
from memories.percepts import Percepts, Rows
from memories.productions import INDIFFERENT, PYTHON, Call, Condition, Production
from memories.rules import bound_by, constant_of
from memories.symbols import Real


def shape_of(
    rule: Production, percepts: Percepts, functions: Mapping[str, Function]
) -> OptionRule | None:
    """Return `rule` as an option rule, if it is one. One in Python is left with no preferences."""
    if rule.flags != (PYTHON,):
        return option_rule(rule, percepts.columns)
    shape = option_rule(as_spelled(rule, percepts)._replace(flags=(), actions=()), percepts.columns)
    proposal = rule.conditions[0]
    about_o = isinstance(proposal, Condition) and bound_by(proposal.value) == ["o"]
    return shape if about_o and None not in _columns(rule, percepts, functions) else None


class WrittenMatcher(OptionMatcher):
    """Matches `sources`, all of which have a shape, and asks those in Python what they prefer."""

    def __init__(
        self, sources: Sequence[Production], percepts: Percepts, functions: Mapping[str, Function]
    ) -> None:
        shapes = (shape_of(rule, percepts, functions) for rule in sources)
        super().__init__([shape for shape in shapes if shape], percepts)
        self.sources = sources
        self._python = {
            index: (_firing(rule, functions), _columns(rule, percepts, functions))
            for index, rule in enumerate(sources)
            if PYTHON in rule.flags
        }

    def preferences(self, rows: Rows) -> Iterator[tuple[int, Production, str, Real | None]]:
        """Yield for each preference the number of its row, its rule, its kind and its number."""
        for row, index in self._pairs(rows := self.percepts.widen(rows)):
            rule = self.rules[index]
            if index in self._python:
                said = self._ask(index, rows[row])
            else:
                said = [(kind, None) for kind in rule.preferences]
                said += [] if rule.number is None else [(INDIFFERENT, rule.number)]
            for kind, number in said:
                yield row, self.sources[index], kind, None if number is None else Real(number)

    def judge(
        self, rows: Rows, involved: set[str]
    ) -> tuple[NDArray[np.float64], NDArray[np.uint8]]:
        """Return what `tally` does, Python's part included, and add the rules that had a say."""
        sums, flags = self.tally(rows)
        matched = np.unique(self.matches(rows)[1]).tolist()
        involved.update(self.rules[index].name for index in matched if index not in self._python)
        for row, index in self._pairs(rows) if self._python else ():
            for kind, number in self._ask(index, rows[row]) if index in self._python else ():
                involved.add(self.rules[index].name)
                if number is not None:
                    sums[row] += number
                elif kind in UNARY:
                    flags[row] |= FLAGS[kind]
        return sums, flags

    def _pairs(self, rows: Rows) -> Iterator[tuple[int, int]]:
        starts, matched = self.matches(rows)
        owners = np.arange(len(rows)).repeat(np.diff(starts))
        return zip(owners.tolist(), matched.tolist(), strict=True)

    def _ask(self, index: int, row: Rows) -> list[tuple[str, float | None]]:
        firing, columns = self._python[index]
        values = [self.percepts[c].symbol(row.item(c)) for c in columns if c is not None]
        try:
            return firing.opinions(values)
        except Exception as error:
            error.add_note(f"in the rule {self.rules[index].name}")
            raise


def _firing(rule: Production, functions: Mapping[str, Function]) -> Firing:
    [call] = rule.actions
    assert isinstance(call, Call)
    firing = functions[call.function].call
    assert isinstance(firing, Firing)
    return firing


def _columns(
    rule: Production, percepts: Percepts, functions: Mapping[str, Function]
) -> list[int | None]:
    """Return the column that each parameter reads, or None for one that is no percept."""
    columns = {
        variable: percepts.columns.get(str(constant_of(condition.attribute)))
        for condition in as_spelled(rule, percepts).conditions[1:]
        if isinstance(condition, Condition) and not condition.negated
        for variable in bound_by(condition.value)
    }
    firing = _firing(rule, functions)
    return [columns.get(variable) for variable in firing.variables[1:][: len(firing.parameters)]]
