"""A learned rule as commented Soar text."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Sequence

from cogarch.listing.words import evidence, meaning
from cogarch.plugins import Plugin, find, names
from cogarch.rules.learned import LearnedRule
from memories.option_rules import OptionRule
from memories.percepts import Percepts


def describe(rule: LearnedRule, percepts: Percepts, plugins: Sequence[Plugin] = ()) -> str:
    """Return the rule with its evidence and its repairs, beside its world's diagram of it."""
    shape, draw = rule.shape, _diagram(percepts.name.partition("/")[0], *plugins)
    text = [f"# {meaning(shape)}: {evidence(rule)}", *str(rule).splitlines()]
    tested = shape.percepts if shape else []
    meanings = (percepts[percepts.columns[name]] for name in tested if name in percepts.columns)
    text += [f"# ^{percept.name}: {percept.meaning}" for percept in meanings if percept.meaning]
    text += [f"# repaired: {why}" for why in rule.repairs]
    picture = draw(shape, percepts) if draw and shape else ""
    if not picture:
        return "\n".join(text)
    lines = itertools.chain(text[:1], (f"#   {line}" for line in picture.splitlines()), text[1:])
    return "\n".join(line.rstrip() for line in lines)


@functools.lru_cache(maxsize=4)
def _diagram(world: str, *plugins: Plugin) -> Callable[[OptionRule, Percepts], str] | None:
    return find("diagrams", world, plugins) if world in names("diagrams", plugins) else None
