"""Sokoban's sets of percepts. A set is a tuple of senses, found by name."""

import functools

from cogarch.errors import CogarchError
from cogarch.plugins import Plugin, find
from cogarch.world import Percepts
from scenarios.sokoban.percepts.coordinates import Coordinates
from scenarios.sokoban.percepts.informed import Informed
from scenarios.sokoban.percepts.layout import Layout
from scenarios.sokoban.percepts.local import SYMMETRIES, Local
from scenarios.sokoban.percepts.sense import PlainSense, Sense

__all__ = ["COORDINATES", "INFORMED", "LOCAL", "PlainSense", "Sense", "percepts_of", "senses_named"]

LOCAL: tuple[Sense, ...] = (Local(),)
INFORMED: tuple[Sense, ...] = (*LOCAL, Informed(), Layout())
COORDINATES: tuple[Sense, ...] = (Coordinates(),)
MOST_VALUES = 255


@functools.lru_cache(maxsize=16)
def senses_named(name: str, *plugins: Plugin) -> tuple[Sense, ...]:
    """Return the set of percepts that is registered as `name`."""
    return tuple(find("percepts", name, plugins))


@functools.lru_cache(maxsize=16)
def percepts_of(senses: tuple[Sense, ...], name: str, moves: bool) -> Percepts:
    """Return the columns that `senses` fill. Rules for moves and for pushes must not be mixed."""
    percepts = [percept for sense in senses for percept in sense.percepts]
    names = [percept.name for percept in percepts]
    for percept in percepts:
        if names.count(percept.name) > 1:
            raise CogarchError(f"two senses give the percept {percept.name}")
        if not 0 < len(percept.values) <= MOST_VALUES:
            raise CogarchError(f"percept {percept.name} must list 1 to {MOST_VALUES} values")
    label = f"sokoban/{'moves' if moves else 'pushes'}/{name or 'custom'}"
    columns = Percepts(percepts, label, declared=True)
    if senses[:-1] in (LOCAL, INFORMED) and not moves:  # another sense may tell left from right
        columns.symmetries = SYMMETRIES
    return columns
