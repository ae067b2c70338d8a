"""Imagined episodes, which fill a record."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from learners.sampling.estimate import Estimate
from learners.sampling.explorer import Explorer
from learners.sampling.record import END, Samples
from learners.sampling.task import Simulation, Task

CURIOSITY = 0.2  # the share of steps that are taken at random
# Small random steps cancel out, and never get far. So among pooled cells, until so many steps have
# ended an episode or paid an unusual reward, an option is mostly taken again.
EVENTFUL, PERSISTENCE = 100, 0.9
MOST_RETURNS = 100  # to pooled cells in one round: there are always more that are seldom seen


class Waypoint(NamedTuple):
    """A state to go back to, its number in the record, and the steps that led to it."""

    state: Any
    number: int
    depth: int


class Trials:
    """Samples `simulation` into `record`."""

    def __init__(self, simulation: Simulation, task: Task, random: np.random.Generator) -> None:
        self.simulation, self.task, self.random = simulation, task, random
        self.record = Samples()
        self.estimate: Estimate | None = None  # the latest
        self.episodes = 0
        self.unrecorded = 0  # steps that were spent on trying out rules
        self.overdue: Callable[[], bool] = bool  # whether the time is up
        self._persistent = False
        self._wanting: dict[int, Waypoint] = {}  # by cell: those with options that need trying
        self._explorer = Explorer(self.record, task, None)

    @property
    def complete(self) -> bool:
        """Whether every option of every state that was met has been tried enough."""
        return not self._wanting

    def go_by(self, estimate: Estimate) -> None:
        """Let `estimate` say what is worth trying from now on."""
        self.estimate, places = estimate, self._wanting.values()
        self._explorer, self._wanting = Explorer(self.record, self.task, estimate), {}
        model = estimate.model
        events = (model.earned != np.median(model.earned)) | (model.reached == len(estimate.cells))
        self._persistent = estimate.cells.pooled and events.sum() < min(EVENTFUL, len(events) / 200)
        for place in places:
            self._note(place)

    def number(self, state: Any) -> int:
        """Return the number of `state` in the record, entering it if need be; END if it is one."""
        key = self.simulation.key(state)
        number = self.record.numbers.get(key)
        if number is None:
            rows = self.simulation.rows(state)
            number = self.record.enter(key, rows) if len(rows) else END
        return number

    def sample(self, until: int, full: Callable[[], bool]) -> None:
        """Go on until the record has so many steps, or is `full`.

        Going back to where options need trying finds every state. But only whole episodes meet
        states as often as they really come, so at least one step in four is in those.
        """
        record, whole, began = self.record, 0, len(self.record)
        pooled = self.estimate is not None and self.estimate.cells.pooled
        returns = MOST_RETURNS if pooled else until * self.task.revisits
        while len(record) < until and not (full() or self.overdue()):
            before = len(record)
            if self._wanting and returns and 4 * whole > before - began:
                returns -= 1
                self._run(next(iter(self._wanting.values())), until, None, brief=True)
            elif self.complete and began < before and not (self.task.chance or pooled):
                return
            else:
                self.episode(self.simulation.start(), until)
                whole += max(len(record) - before, 1)
                until -= len(record) == before  # a start with no options must not hold us here

    def episode(self, state: Any, until: int, policy: Callable[[Any], int] | None = None) -> bool:
        """Play from `state`, by `policy` or else exploring. Return whether that came to an end."""
        self.episodes += 1
        number = self.number(state)
        return number == END or self._run(Waypoint(state, number, 0), until, policy, brief=False)

    def _run(
        self, place: Waypoint, until: int, policy: Callable[[Any], int] | None, brief: bool
    ) -> bool:
        """If `brief`, stop at the first state that needs no trying."""
        simulation, record, explorer = self.simulation, self.record, self._explorer
        cell, option = self._note(place), None
        for _ in range(min(self.task.horizon, until - len(record))):
            state, number, depth = place
            option = policy(state) if policy else self._choose(cell, number, option)
            after, reward, ended, cut_off = simulation.step(state, option)
            target = END if ended else self.number(after)
            record.add(number, option, reward, target)
            tries = explorer.tries(cell, number)
            tries[option] += 1
            if cell in self._wanting and min(tries) >= explorer.needed:
                del self._wanting[cell]
            if target == END or cut_off:
                return target == END
            place = Waypoint(after, target, depth + 1)
            cell = self._note(place)
            if (brief and cell not in self._wanting) or self.overdue():
                break
        return False

    def _choose(self, cell: int, number: int, last: int | None) -> int:
        again = self._persistent and self.random.random() < PERSISTENCE
        if again and last is not None and last < len(self.record.rows_of(number)):
            return last
        return self._explorer.choose(cell, number, CURIOSITY, self.random)

    def _note(self, place: Waypoint) -> int:
        """Return the cell of `place`. If that needs trying, keep the shortest way back to it."""
        explorer = self._explorer
        cell = explorer.cell(place.number)
        if min(explorer.tries(cell, place.number)) < explorer.needed:
            kept = self._wanting.get(cell)
            if kept is None or place.depth <= kept.depth:
                self._wanting[cell] = place
        return cell
