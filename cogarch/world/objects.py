"""The Python objects that make up a state: for weighing it, and for seeing whether it changed."""

import gc
import sys
from types import FunctionType, MethodType, ModuleType

import numpy as np

from cogarch.world.plain import World

_SHARED = type, ModuleType, FunctionType, MethodType, World  # no part of any one state


def parts_of(state: object) -> list[object]:
    """Return `state` and all that it refers to. An object that is shared is opened only once."""
    parts, opened = [state], set()
    for part in parts:
        if id(part) not in opened:
            opened.add(id(part))
            parts += (each for each in gc.get_referents(part) if not isinstance(each, _SHARED))
    return parts


def added_bytes(state: object, parent: object) -> int:
    """Return the size of what `state` does not share with `parent`."""
    shared = set(map(id, parts_of(parent)))
    return sum({id(p): sys.getsizeof(p) for p in parts_of(state) if id(p) not in shared}.values())


def contents(parts: list[object]) -> list[object]:
    """Return what stays equal for as long as none of `parts` is changed or replaced."""
    return [
        np.asarray(p).tobytes() if isinstance(p, np.ndarray | bytearray) else id(p) for p in parts
    ]
