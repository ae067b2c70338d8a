"""Knowledge carried over to a world that declares the same percepts, and more."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from cogarch.learning.loop import Learning
from memories.percepts import Percepts, Rows


def extends(new: Percepts, old: Percepts) -> bool:
    """Return whether `new` is the declared set `old`, with more percepts."""
    kept = {(each.name, each.values) for each in old} < {(each.name, each.values) for each in new}
    return old.declared and new.declared and old.name == new.name and kept


def widen(learning: Learning, new: Percepts) -> None:
    """Move all knowledge to `new`. In old cases a new percept is 0, or else has its first value."""
    rulebook, experience = learning.rulebook, learning.experience
    convert = partial(_converted, rulebook.percepts, new)
    rules = [
        rule if rule.example is None else replace(rule, example=convert(rule.example))
        for rule in rulebook.learned.values()
    ]
    rulebook.percepts = new
    rulebook.advise(rules, instead_of=[*rulebook.learned])
    experience.convert(convert)
    if not (distances := experience.distances).of_states and len(distances.steps):
        distances.rows = convert(distances.rows)
        distances.values = distances.values and replace(distances.values, percepts=new)


def _converted(old: Percepts, new: Percepts, rows: Rows) -> Rows:
    wider = np.empty((*rows.shape[:-1], len(new)), np.uint8)
    wider[...] = [[*each.values].index(0) if 0 in each.values else 0 for each in new]
    wider[..., [new.columns[each.name] for each in old]] = rows
    return wider
