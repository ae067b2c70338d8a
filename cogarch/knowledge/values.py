"""Value rules and the distances behind them, as members of a knowledge file."""

from __future__ import annotations

from typing import Any

import numpy as np

from cogarch.knowledge.archive import Archive
from cogarch.knowledge.layout import described, row_type
from cogarch.knowledge.reading import as_count, as_number, expect, read_percepts, read_rows
from cogarch.language import parse, show
from cogarch.learning.cases import Array
from cogarch.learning.distances import LEAST_TRUST, MOST_TRUST, Distances
from cogarch.rules.values import ValueRule, ValueRules
from memories.option_rules import OptionRule, option_rule
from memories.percepts import Percepts

VALUES = "values.json"


def value_members(
    percepts: Percepts, distances: Distances
) -> tuple[dict[str, Any], dict[str, Array]]:
    """Return the value of the JSON member, and the arrays. With no distances there are none."""
    if not len(distances.steps):
        return {}, {}
    seen = distances.percepts if distances.of_states else percepts
    rules = distances.values.rules if distances.values else ()
    values = {
        "percepts": described(distances.percepts),
        "of_states": distances.of_states,
        "fresh": distances.fresh,
        "trust": distances.trust,
        "rules": [
            {"per": per, "text": show(OptionRule("value", conditions, (), steps).production())}
            for steps, conditions, per in rules
        ],
    }
    rows: Array = np.asarray(seen.widen(distances.rows), row_type(seen))
    return {VALUES: values}, {"distances/rows": rows, "distances/steps": distances.steps}


def read_distances(archive: Archive, percepts: Percepts) -> Distances:
    """Return what `value_members` wrote. `percepts` are those of options."""
    if VALUES not in archive:
        return Distances()
    given = archive.json(VALUES)
    own, of_states = read_percepts(given["percepts"]), expect(bool, given["of_states"])
    seen = own if of_states else percepts
    rows = read_rows(archive, "distances/rows", seen)
    steps = archive.array("distances/steps", 1, np.float64)
    if len(rows) != len(steps) or (of_states and len(rows) % 2) or not np.isfinite(steps).all():
        raise ValueError("the arrays in distances/ do not fit together")
    rules = [_rule(each, seen, f"{archive.name}/{VALUES}") for each in given["rules"]]
    values = ValueRules(rules, seen, of_states) if rules else None
    trust = min(max(as_number(given["trust"]), LEAST_TRUST), MOST_TRUST)
    return Distances(own, of_states, rows, steps, as_count(given["fresh"]), values, trust)


def _rule(given: dict[str, Any], percepts: Percepts, file: str) -> ValueRule:
    [production], per = parse(expect(str, given["text"]), file), expect(str, given["per"])
    shape = option_rule(production, percepts.columns)
    if (
        shape is None
        or shape.number is None
        or (per and not percepts[percepts.columns[per]].ordered)
    ):
        raise ValueError(f"{given!r:.80} is no value rule")
    return ValueRule(shape.number, shape.conditions, per)
