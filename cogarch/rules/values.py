"""Learned rules that say how far a state is from the goal."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from cogarch.rules.precedence import Array
from cogarch.world import BatchWorld, Percepts, Rows, States
from memories.option_matcher import OptionMatcher
from memories.option_rules import OptionRule, PerceptTest


class ValueRule(NamedTuple):
    """Adds `steps` where its conditions hold or, if it names a percept `per`, for each of that."""

    steps: float
    conditions: tuple[PerceptTest, ...] = ()
    per: str = ""


@dataclass(frozen=True)
class ValueRules:
    """Rules whose sum is a number of steps.

    If they are `of_states`, they test a state's percepts, and the sum is its distance from the
    goal. Otherwise they test an option's, and the sum is how much farther that leads.
    """

    rules: Sequence[ValueRule]
    percepts: Percepts
    of_states: bool

    def sums(self, rows: Rows) -> Array:
        """Return the steps for each row."""
        columns, weights = self._slopes
        sums: Array = self._matcher.tally(rows)[0] + amounts(rows, self.percepts, columns) @ weights
        return sums

    def after(
        self, world: BatchWorld, starts: Array, rows: Rows, successors: States, before: Array
    ) -> Array:
        """Return the distances of `successors`, from options' rows and parents' distances."""
        if not self.of_states:
            carried: Array = before.repeat(np.diff(starts)) + self.sums(rows)
            return carried
        described = world.state_percepts(successors, self.percepts)
        assert described is not None
        return self.sums(described)

    @cached_property
    def _slopes(self) -> tuple[list[int], Array]:
        rules = [rule for rule in self.rules if rule.per]
        return [self.percepts.columns[r.per] for r in rules], np.array([r.steps for r in rules])

    @cached_property
    def _matcher(self) -> OptionMatcher:
        shapes = [OptionRule("", r.conditions, (), r.steps) for r in self.rules if not r.per]
        return OptionMatcher(shapes, self.percepts)


LARGEST = 1e12  # that an amount counts for, so that sums stay finite


def amounts(rows: Rows, percepts: Percepts, columns: Sequence[int]) -> Array:
    """Return the numbers that these numeric percepts have in `rows`, with 0 where one is absent."""
    found: Array = percepts.widen(rows)[:, columns]
    if percepts.declared:
        numbers = _numbers(tuple(percepts[column].values for column in columns))
        found = numbers[np.arange(len(columns)), found]
    return np.where(np.isnan(found), 0, found).clip(-LARGEST, LARGEST)


@lru_cache(maxsize=4)
def _numbers(listed: tuple[tuple[object, ...], ...]) -> Array:
    """Return for each of some declared percepts the number that each byte stands for."""
    numbers = np.tile(np.arange(256.0), (len(listed), 1))
    for row, values in zip(numbers, listed, strict=True):
        row[: len(values)] = values
    return numbers
