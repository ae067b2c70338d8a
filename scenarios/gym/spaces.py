"""Gymnasium's spaces as actions and percepts."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from cogarch import WorldError

MOST_ACTIONS, MOST_PERCEPTS = 256, 1_024
_ARRAYS = (spaces.Discrete, spaces.Box, spaces.MultiBinary, spaces.MultiDiscrete)


def actions_of(space: Space[Any]) -> dict[int | str, Any]:
    """Return each action by name: its number, or its parts joined by dashes.

    >>> list(actions_of(spaces.MultiBinary(2)))
    ['0-0', '0-1', '1-0', '1-1']
    """
    if isinstance(space, spaces.MultiBinary):
        space = spaces.MultiDiscrete(np.full(space.shape, 2), np.int8)
    if not isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
        raise WorldError(f"its actions are {space}, but only discrete ones can be operators")
    sizes = np.ravel(space.n if isinstance(space, spaces.Discrete) else space.nvec).tolist()
    if math.prod(sizes) > MOST_ACTIONS:
        raise WorldError(f"it has {math.prod(sizes):,} actions; the limit is {MOST_ACTIONS}")
    if isinstance(space, spaces.Discrete):
        return {n: n for n in range(int(space.start), int(space.start + space.n))}
    every = (
        np.reshape(p, space.shape) + space.start for p in itertools.product(*map(range, sizes))
    )
    return {"-".join(map(str, parts.flat)): parts.astype(space.dtype) for parts in every}


def unmasked(space: Space[Any], actions: tuple[int | str, ...], mask: Any) -> tuple[int | str, ...]:
    """Return the `actions` that `mask` allows. It has an entry for each, or is as `sample` takes.

    >>> unmasked(spaces.MultiDiscrete([2, 2]), ("0-0", "0-1", "1-0", "1-1"), ([0, 1], [1, 1]))
    ('1-0', '1-1')
    """
    if isinstance(space, spaces.MultiBinary) and np.shape(mask) == space.shape:
        mask = tuple((bit != 1, bit != 0) for bit in np.ravel(mask))  # 2 leaves a bit free
    if isinstance(mask, tuple) and not isinstance(space, spaces.Discrete):
        mask = [all(parts) for parts in itertools.product(*mask)]
    if len(allowed := np.ravel(mask).tolist()) != len(actions):
        raise WorldError(f"the action mask has {len(allowed)} entries, for {len(actions)} actions")
    return tuple(itertools.compress(actions, allowed))


def names_of(space: Space[Any]) -> list[str]:
    """Return a percept's name for each number in an observation.

    >>> names_of(spaces.Dict(pole=spaces.Box(0, 1, (2,)), side=spaces.Discrete(2)))
    ['pole-0', 'pole-1', 'side']
    """
    names = list(itertools.islice(_names(space, ""), MOST_PERCEPTS + 1))
    if len(names) > MOST_PERCEPTS:
        raise WorldError(
            f"its observations hold more than {MOST_PERCEPTS:,} numbers, too many to be percepts"
        )
    # `name` is the action's own percept.
    return [n if n[:1].isalpha() and n != "name" else f"obs-{n}".rstrip("-") for n in names]


def numbers_in(space: Space[Any], observation: Any) -> list[Any]:
    """Return the numbers of `observation`, in the order of `names_of`."""
    if isinstance(space, _ARRAYS):
        numbers: list[Any] = np.asarray(observation).ravel().tolist()
        return numbers
    return [n for key, part in _parts(space).items() for n in numbers_in(part, observation[key])]


def _names(space: Space[Any], path: str) -> Iterator[str]:
    if isinstance(space, _ARRAYS):
        for index in np.ndindex(space.shape or ()):
            yield "-".join([path, *map(str, index)]).lstrip("-")
    else:
        for key, part in _parts(space).items():
            yield from _names(part, f"{path}-{key}")


def _parts(space: Space[Any]) -> Mapping[Any, Space[Any]]:
    if isinstance(space, spaces.Dict):
        return space.spaces
    if isinstance(space, spaces.Tuple):
        return dict(enumerate(space.spaces))
    raise WorldError(f"its observations hold {space}, which is not a fixed row of numbers")
