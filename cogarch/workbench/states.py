"""A world's state as text that is the same in every process."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Iterator


def state_text(state: object) -> str:
    """Return `str(state)`, but with its sets in order. Python's own order of words is random.

    >>> state_text((1, frozenset({"b", "c", "a"})))
    "(1, {'a', 'b', 'c'})"
    """
    return str(_ordered(state))


class _OrderedSet(frozenset[object]):
    def __iter__(self) -> Iterator[object]:
        return iter(sorted(super().__iter__(), key=repr))

    def __repr__(self) -> str:
        return "{" + ", ".join(map(repr, self)) + "}"


def _ordered(value: object) -> object:
    if type(value) is frozenset:
        return _OrderedSet(map(_ordered, value))
    if type(value) is tuple or (isinstance(value, tuple) and hasattr(value, "_fields")):
        return tuple.__new__(type(value), map(_ordered, value))
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        value = copy.copy(value)
        for field in dataclasses.fields(value):
            if field.compare:  # only these are hashed, and so cannot lead round in a circle
                object.__setattr__(value, field.name, _ordered(getattr(value, field.name)))
    return value
