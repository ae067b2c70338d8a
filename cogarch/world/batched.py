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
from cogarch.world.checks import (
    check_definition,
    checked_offer,
    checked_symmetries,
    find_slip,
    unequal_options,
    unhashable,
)
from cogarch.world.objects import added_bytes

_RETRIED = 12  # options that are tried again after a failure
_ENTRY_BYTES = 400  # that the tables here take for a state, as measured while they grow
_WEIGHING, _UNWEIGHED = 1.1, 64  # a state is weighed each time their number has so grown


class Batched(BatchWorld):
    """`world` on arrays. A state's row is the number of its key, then that of its snapshot."""

    key_size = 1

    def __init__(self, world: World, percepts: Percepts) -> None:
        check_definition(world)
        self.world, self.percepts, self.rules = world, percepts, world.rules
        self.horizon, percepts.symmetries = world.horizon, checked_symmetries(world)
        self._actions: list[Any] = []
        self._codes: dict[Hashable, int] = {}
        self._snapshots: list[Any] = []
        self._rows: dict[Hashable, tuple[int, int, int]] = {}
        self._keys: dict[Hashable, int] = {}
        self._offers: dict[int, Mapping[Any, Mapping[str, object]]] = {}
        self._options_of_key: dict[int, int] = {}  # as a hash
        self._weighed = self._state_bytes = 0
        self._tried: list[tuple[int, Any]] = []  # the first few, by the number of their snapshot

    def reset(self) -> None:
        self._tried, self._options_of_key, self._weighed, self._state_bytes = [], {}, 0, 0
        self._snapshots, self._rows, self._keys, self._offers = [], {}, {}, {}
        start = self.world.begin()
        check_definition(self.world)
        *row, self.kind = self._row(start)
        self.state, self.world.state = np.array([row], np.uint32), start

    def options(self, states: States) -> Options:
        self._offers = {}  # kept for one batch, so that `perceive` need not ask again
        starts, actions = [0], []
        for key, number in states.tolist():
            # In the order of their codes, since plans hold an option by its place.
            codes = sorted(map(self._code, self._offer(number)))
            if self._options_of_key.setdefault(key, mark := hash((*codes,))) != mark:
                raise unequal_options(self.world, self._snapshots[number])
            actions += codes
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
        if pairs and len(self._snapshots) > _WEIGHING * self._weighed + _UNWEIGHED:
            self._weigh(pairs[-1][0])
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

    def slip(self) -> str | None:
        """After a failure, look for a slip in the world that would explain it: see `find_slip`."""
        return find_slip(self.world, [(self._snapshots[n], action) for n, action in self._tried])

    def ending(self, steps: int) -> str | None:
        if self.world.cut_off(self.world.state):
            return f"the world cut the episode off after {steps} steps"
        return super().ending(steps)

    @property
    def nbytes(self) -> int:
        return (len(self._snapshots) + len(self._actions)) * _ENTRY_BYTES + self._state_bytes

    def put_back(self) -> None:
        self.world.put_back()

    def action(self, action: int) -> object:
        return self._actions[action]

    def snapshot(self, state: States) -> object:
        return self._snapshots[state[0, 1]]

    @property
    def _name(self) -> str:
        return type(self.world).__name__

    def offer_in(self, state: States) -> Mapping[Any, Mapping[str, object]]:
        """Return what `World.options` gives for a state, which is one row."""
        return self._offer(state.item(1))

    def in_order(self, offer: Mapping[Any, object]) -> list[Any]:
        """Return the actions of `offer` as `options` lists them."""
        return sorted(offer, key=self._code)

    def _offer(self, number: int) -> Mapping[Any, Mapping[str, object]]:
        if number not in self._offers:
            offer = self.world.options(self._snapshots[number])
            self._offers[number] = checked_offer(offer, f"{self._name}.options")
        return self._offers[number]

    def _pairs(self, states: States, options: Options) -> list[tuple[int, Any]]:
        numbers = states[:, 1].repeat(options.starts[1:] - options.starts[:-1]).tolist()
        codes = options.actions.tolist()
        return [(number, self._actions[code]) for number, code in zip(numbers, codes, strict=True)]

    def _code(self, action: Hashable) -> int:
        code = self._codes.get(action)
        if code is None:
            code = self._codes[action] = len(self._actions)
            self._actions.append(action)
        return code

    def _row(self, state: Any) -> tuple[int, int, int]:
        try:
            row = self._rows.get(state)
        except TypeError:
            raise unhashable(self.world, "state", state) from None
        if row is None:
            world, key, number = self.world, self.world.key(state), len(self._snapshots)
            ends = GOAL if (solved := world.solved(state)) else LOST
            kind = ends if solved or world.lost(state) or world.cut_off(state) else OPEN
            try:
                row = self._keys.setdefault(key, len(self._keys)), number, kind
            except TypeError:
                raise unhashable(world, "key", key) from None
            self._rows[state] = row
            self._snapshots.append(state)
        return row

    def _weigh(self, parent: int) -> None:
        """Let the latest state stand for those since the last that was weighed."""
        latest, fresh = self._snapshots[-1], len(self._snapshots) - self._weighed
        key = self.world.key(latest)
        self._state_bytes += fresh * added_bytes((latest, key), self._snapshots[parent])
        self._weighed = len(self._snapshots)
