"""A plain Python world seen as a `BatchWorld`: its states and actions are numbered as they come."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from cogarch.world import (
    GOAL,
    LOST,
    OPEN,
    SUBGOAL,
    BatchWorld,
    Offer,
    Options,
    Percept,
    Percepts,
    Rows,
    States,
    Subgoal,
    Successors,
    World,
    WorldError,
)

_MAPPING = dict, Mapping  # dict first, which is much quicker to test
_RETRIED = 12  # options, and times each, after a failure that undeclared chance might explain


def checked_offer(offer: Any, method: str) -> Mapping[Any, Mapping[str, object]]:
    """Return `offer`, or raise WorldError if `method` did not give actions with their percepts."""
    if isinstance(offer, _MAPPING) and all(isinstance(p, _MAPPING) for p in offer.values()):
        return offer
    raise WorldError(f"{method} must give {{action: {{percept: value}}}}, not {offer!r:.80}")


class Batched(BatchWorld):
    """`world` on arrays. A state's row is the number of its key, then that of its snapshot."""

    key_size = 1

    def __init__(self, world: World, percepts: Percepts) -> None:
        self.world, self.percepts, self.rules = world, percepts, world.rules
        self._actions: list[Any] = []
        self._codes: dict[Hashable, int] = {}
        self._snapshots: list[Any] = []
        self._rows: dict[Hashable, tuple[int, int, int]] = {}
        self._keys: dict[Hashable, int] = {}
        self._offers: dict[int, Mapping[Any, Mapping[str, object]]] = {}
        self._tried: list[tuple[int, Any]] = []  # the first few, by the number of their snapshot

    def reset(self) -> None:
        self._tried = []
        self._snapshots, self._rows, self._keys, self._offers = [], {}, {}, {}
        start = self.world.begin()
        *row, self.kind = self._row(start)
        self.state, self.world.state = np.array([row], np.uint32), start

    def options(self, states: States) -> Options:
        self._offers = {}  # kept for one batch, so that `perceive` need not ask again
        starts, actions = [0], []
        for number in states[:, 1].tolist():
            for action in self._offer(number):
                if action not in self._codes:
                    self._codes[action] = len(self._actions)
                    self._actions.append(action)
                actions.append(self._codes[action])
            starts.append(len(actions))
        return Options(np.array(starts, np.int32), np.array(actions, np.int32))

    def perceive(self, states: States, options: Options) -> Rows:
        return self.encode([(self._offer(n), action) for n, action in self._pairs(states, options)])

    def encode(self, offered: Sequence[tuple[Mapping[Any, Mapping[str, object]], Any]]) -> Rows:
        """Return a row for each action, which is given after the offer that it is in."""
        if offered and "name" not in self.percepts.columns:
            offer, action = offered[0]
            if "name" not in offer[action]:
                # A word such as "up" means the same in the next problem; a tuple seldom does.
                general = isinstance(action, str | int | np.integer)
                self.percepts.add(Percept("name", (str(action),), "the action", general))
        try:
            return self.percepts.encode([{"name": str(a), **offer[a]} for offer, a in offered])
        except TypeError as error:
            raise WorldError(f"{self._name}.options: {error}") from None

    def successors(self, states: States, options: Options) -> Successors:
        pairs = self._pairs(states, options)
        self._tried += pairs[: _RETRIED - len(self._tried)]
        rows = [
            self._row(self.world.successor(self._snapshots[number], action))
            for number, action in pairs
        ]
        table = np.array(rows, np.uint32).reshape(len(rows), 3)
        return Successors(table[:, :2].copy(), table[:, 2].astype(np.uint8))

    def pursue(self, goal: Subgoal | None, state: States) -> Offer | None:
        offer = self.world.pursue(goal, self.snapshot(state))
        if offer is None:
            return None
        self.options(state)
        for action in offer.actions:
            if action not in self._offer(state.item(1)):
                raise WorldError(f"{self._name}.pursue offers {action!r}, which is not an option")
        return offer._replace(actions=[self._codes[action] for action in offer.actions])

    def perceive_under(self, goal: Subgoal, state: States, options: Options) -> Rows:
        number, snapshot = state.item(1), self.snapshot(state)
        plain = self._offer(number)
        self._offers[number] = {
            action: {**percepts, **self.world.relate(goal, snapshot, action), SUBGOAL: goal.name}
            for action, percepts in plain.items()
        }
        try:
            return self.perceive(state, options)
        finally:
            self._offers[number] = plain

    def act(self, action: int) -> None:
        super().act(action)
        self.world.state = self.snapshot(self.state)

    def percept_names(self) -> set[str]:
        """Return the names of the percepts that the present options have."""
        return {str(name) for given in self._offer(self.state.item(1)).values() for name in given}

    def unrepeatable(self) -> str | None:
        """Try the first few options again, and say so if one does not always lead to one state."""
        world = self.world
        try:
            for number, action in self._tried:
                state = self._snapshots[number]
                ends = {world.key(world.successor(state, action)) for _ in range(_RETRIED)}
                if len(ends) > 1:
                    return (
                        f"{self._name}.successor gives unequal states for {action!r:.80} in "
                        f"{state!r:.80}, so the problem may yet have a solution. If that is "
                        "chance, declare chance = True; if not, make states tuples or frozen "
                        "dataclasses"
                    )
        finally:
            world.put_back()
        return None

    def put_back(self) -> None:
        self.world.put_back()

    def action(self, action: int) -> object:
        return self._actions[action]

    def snapshot(self, state: States) -> object:
        return self._snapshots[state[0, 1]]

    def unhashable(self, state: Any) -> WorldError:
        """Return the error for a state that cannot be told from others."""
        return WorldError(
            f"{self._name} gave the state {state!r:.80}, which is not hashable: "
            "use tuples, frozensets or frozen dataclasses"
        )

    @property
    def _name(self) -> str:
        return type(self.world).__name__

    def _offer(self, number: int) -> Mapping[Any, Mapping[str, object]]:
        if number not in self._offers:
            offer = self.world.options(self._snapshots[number])
            self._offers[number] = checked_offer(offer, f"{self._name}.options")
        return self._offers[number]

    def _pairs(self, states: States, options: Options) -> list[tuple[int, Any]]:
        numbers = states[:, 1].repeat(options.starts[1:] - options.starts[:-1]).tolist()
        codes = options.actions.tolist()
        return [(number, self._actions[code]) for number, code in zip(numbers, codes, strict=True)]

    def _row(self, state: Any) -> tuple[int, int, int]:
        try:
            row = self._rows.get(state)
        except TypeError:
            raise self.unhashable(state) from None
        if row is None:
            world = self.world
            kind = GOAL if world.solved(state) else LOST if world.lost(state) else OPEN
            key = self._keys.setdefault(world.key(state), len(self._keys))
            row = self._rows[state] = key, len(self._snapshots), kind
            self._snapshots.append(state)
        return row
