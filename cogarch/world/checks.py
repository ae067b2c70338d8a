"""Slips that are easy to make in a plain world, each with a message that names it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from cogarch.world.objects import contents, parts_of
from cogarch.world.plain import World, WorldError

_MAPPING = dict, Mapping  # dict first, which is much quicker to test
_METHODS = ("begin", "options", "successor", "solved", "lost", "cut_off", "key", "put_back")
_REPEATS = 12  # of an option, after a failure that undeclared chance might explain


def check_definition(world: World, methods: Sequence[str] = _METHODS) -> None:
    """Raise WorldError if `world` uses one of the protocol's names for something else."""
    name = type(world).__name__
    for method in methods:
        if not callable(value := getattr(world, method)):
            raise WorldError(
                f"{name}.{method} is {value!r:.60}, which hides the method `{method}` "
                "that every such world has: give your attribute another name"
            )
    if not isinstance(world.rules, str):
        raise WorldError(f"{name}.rules must be Soar text: give your attribute another name")
    if world.horizon is not None and not (
        hasattr(world.horizon, "__index__") and world.horizon > 0
    ):
        raise WorldError(
            f"{name}.horizon is {world.horizon!r:.60}: it must be 1 or more, and whole"
        )


def checked_offer(offer: Any, method: str) -> Mapping[Any, Mapping[str, object]]:
    """Return `offer`, or raise WorldError if `method` did not give actions with their percepts."""
    if isinstance(offer, _MAPPING) and all(isinstance(p, _MAPPING) for p in offer.values()):
        return offer
    raise WorldError(f"{method} must give {{action: {{percept: value}}}}, not {offer!r:.80}")


def unhashable(world: World, what: str, value: Any) -> WorldError:
    """Return the error for a state or a key that cannot be told from others."""
    return WorldError(
        f"{type(world).__name__} gave the {what} {value!r:.80}, which is not hashable: "
        "use tuples, frozensets or frozen dataclasses"
    )


def unequal_options(world: World, state: Any) -> WorldError:
    """Return the error for two states that count as one, yet offer different actions."""
    return WorldError(
        f"{type(world).__name__}.options gives other actions in {state!r:.80} than it did in an "
        "equal state: all that they depend on must be in the state, and in its `key`"
    )


def find_slip(world: World, tried: Sequence[tuple[Any, Any]]) -> str | None:
    """Take these actions in these states again, to see why a problem may have failed.

    Raise WorldError for what is surely a slip. Return a warning for what may be one.
    """
    method, nothing = f"{type(world).__name__}.successor", []
    try:
        for state, action in tried:
            step, before = f"{action!r:.80} in {state!r:.80}", parts_of(state)
            held, after = contents(before), world.successor(state, action)
            if contents(parts_of(state)) != held:
                raise WorldError(
                    f"{method} changed the state that it was given, for {step}: "
                    "return a new state, or subclass Simulator"
                )
            if any(
                world.key(world.successor(state, action)) != world.key(after)
                for _ in range(_REPEATS)
            ):
                return (
                    f"{method} gives unequal states for {step}, so the problem may yet have a "
                    "solution. If that is chance, declare chance = True; if not, make states "
                    "tuples or frozen dataclasses"
                )
            if after is None and tried[0][0] is not None and not world.lost(None):
                nothing.append(step)
    finally:
        world.put_back()
    if not nothing:
        return None
    missing = f"{method} gave None for {nothing[0]}: is its `return` missing?"
    if len(nothing) == len(tried):
        raise WorldError(missing)
    return missing


def checked_symmetries(world: World) -> list[dict[str, str]]:
    """Return the world's symmetries, with each swap both ways."""
    given: Any = world.symmetries
    found = []
    for each in [given] if isinstance(given, Mapping) else given:
        named = (*each, *each.values()) if isinstance(each, Mapping) else (None,)
        texts = all(isinstance(word, str) for word in named)
        whole = {new: old for old, new in each.items()} | dict(each) if texts else {}
        if not texts or len({*whole.values()}) < len(whole):
            raise WorldError(
                f"{type(world).__name__}.symmetries has {each!r:.80}, which does not rename "
                'percepts or words one to one, as {"left": "right"} does'
            )
        found.append(whole)
    return found
