"""A world that names subgoals by `pursue`, with each that its task calls as one step."""

from __future__ import annotations

from collections import deque
from typing import NamedTuple

import numpy as np

from cogarch.world import LOST, OPEN, Abstraction, Options, Rows, States, Subgoal, Successors
from cogarch.world.batch import Unfit
from cogarch.world.batched import Batched

CALLS = "calls-subgoal"  # the percept that names it
FIRST = 1 << 30  # of the actions that stand for subgoals
MOST_EACH, MOST_IN_ALL = 5_000, 200_000  # inner steps, for one call and for a problem
DEEPEST = 8  # calls within a call


class Call(NamedTuple):
    """The shortest way to a subgoal, the state before its last step, and where that leads."""

    steps: list[int]
    before: States
    after: Successors


class Pursuing(Abstraction):
    """A call has the percepts of its last step, and `CALLS`. One of a single step is left out."""

    def __init__(self, world: Batched) -> None:
        self.world, self.percepts = world, world.percepts
        self._goals: list[Subgoal] = []
        self._codes: dict[Subgoal, int] = {}
        self._calls: dict[int, dict[int, Call]] = {}  # by a state's key, and by action

    def options(self, states: States) -> Options:
        calls = [*map(self._calls_in, states[:, np.newaxis])]
        own = self.world.options(states)
        each = [
            [*a, *b] for a, b in zip(np.split(own.actions, own.starts[1:-1]), calls, strict=True)
        ]
        starts = np.cumsum([0, *map(len, each)], dtype=np.int32)
        return Options(starts, np.array([action for some in each for action in some], np.int32))

    def perceive(self, states: States, options: Options) -> Rows:
        world, offered = self.world, []
        for state, action in self._pairs(states, options):
            named = {}
            if goal := self.subgoal(action):
                call, named = self._calls_in(state)[action], {CALLS: goal.name}
                state, action = call.before, call.steps[-1]
            taken = world.action(action)
            offered.append(({taken: {**world.offer_in(state)[taken], **named}}, taken))
        return world.encode(offered)

    def successors(self, states: States, options: Options) -> Successors:
        own = options.actions < FIRST
        starts = np.concatenate([[0], own.cumsum()])[options.starts].astype(np.int32)
        after, kinds = np.empty((len(own), 2), np.uint32), np.empty(len(own), np.uint8)
        after[own], kinds[own] = self.world.successors(
            states, Options(starts, options.actions[own])
        )
        for place, (state, action) in enumerate(self._pairs(states, options)):
            if action >= FIRST:
                after[place : place + 1], kinds[place : place + 1] = self._calls_in(state)[
                    action
                ].after
        return Successors(after, kinds)

    def action(self, action: int) -> object:
        return self.subgoal(action) or self.world.action(action)

    def subgoal(self, action: int) -> Subgoal | None:
        return self._goals[action - FIRST] if action >= FIRST else None

    def steps(self, state: States, action: int) -> list[int]:
        return self._calls_in(state)[action].steps if action >= FIRST else [action]

    def _pairs(self, states: States, options: Options) -> list[tuple[States, int]]:
        rows = states.repeat(np.diff(options.starts), axis=0)[:, np.newaxis]
        return list(zip(rows, options.actions.tolist(), strict=True))

    def _calls_in(self, state: States) -> dict[int, Call]:
        if (key := state.item(0)) not in self._calls:
            offer = self.world.pursue(None, state)
            ways = ((goal, self._way(goal, state)) for goal in (offer.calls if offer else ()))
            self._calls[key] = {self._code(g): way for g, way in ways if way and way.steps[1:]}
        return self._calls[key]

    def _code(self, goal: Subgoal) -> int:
        if goal not in self._codes:
            self._codes[goal] = FIRST + len(self._goals)
            self._goals.append(goal)
        return self._codes[goal]

    def _way(self, goal: Subgoal, start: States) -> Call | None:
        """Search breadth first, by the steps that `goal` and its own calls may take."""
        if (first := self._allowed(goal, start, ())) is None:
            return None
        waiting: deque[tuple[States, list[int], list[int]]] = deque([(start, first, [])])
        seen, most = {start.item(0)}, self.searched + MOST_EACH
        while waiting and self.searched < most:
            state, actions, steps = waiting.popleft()
            self.searched += len(actions)
            if self.searched > MOST_IN_ALL:
                raise Unfit
            for action in actions:
                after = self.world.successors(state, Options.of([action]))
                if (key := after.states.item(0)) in seen or (kind := after.kinds.item()) == LOST:
                    continue
                seen.add(key)
                onward = self._allowed(goal, after.states, ()) if kind == OPEN else None
                if onward is None:
                    return Call([*steps, action], state, after)
                waiting.append((after.states, onward, [*steps, action]))
        return None

    def _allowed(
        self, goal: Subgoal, state: States, above: tuple[Subgoal, ...]
    ) -> list[int] | None:
        """Return the actions that serve `goal`, or None if it holds."""
        if (offer := self.world.pursue(goal, state)) is None:
            return None
        actions, above = [*offer.actions], (*above, goal)
        for call in offer.calls if len(above) < DEEPEST else ():
            actions += () if call in above else self._allowed(call, state, above) or ()
        return [*dict.fromkeys(actions)]
