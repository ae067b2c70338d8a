"""Learning from real steps alone, where nothing can be tried and taken back."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from learners.sampling.cells import mark
from learners.sampling.estimate import Estimate
from learners.sampling.explorer import Explorer
from learners.sampling.learner import Sampling
from learners.sampling.record import END, Array, Record
from learners.sampling.task import Task

GROWTH, POOLED_GROWTH = 1.05, 1.2  # of the record, between estimates
ARRAYS = ("rows", "starts", "sources", "options", "rewards", "targets")


class History:
    """The steps of all episodes so far. Two states are the same if their percepts are."""

    def __init__(self) -> None:
        self.record = Record()
        self.estimate: Estimate | None = None
        self._explorer: Explorer | None = None
        self._due = 0

    def meet(self, rows: Array) -> int:
        """Return the number of the state whose options have the percepts `rows`."""
        if not len(rows):
            return END
        key = mark(rows)
        number = self.record.numbers.get(key)
        return self.record.enter(key, rows) if number is None else number

    def add(self, rows: Array, option: int, reward: float, after: Array) -> None:
        """Add a step between two states, each given by its rows. An end has none."""
        state = self.meet(rows)
        self.record.add(state, option, reward, self.meet(after))
        if self._explorer is not None:
            self._explorer.tries(self._explorer.cell(state), state)[option] += 1

    def revise(self, task: Task, sampling: Sampling, random: np.random.Generator) -> bool:
        """Estimate again if that is due, and return whether it was. Call it before `choose`."""
        due = len(self.record) > self._due
        if due and len(self.record) > sampling.samples:
            self.record = self._of(self.arrays(), 3 * sampling.samples // 4 + 1).record
        if due:
            self.estimate = Estimate(self.record, task, sampling.evidence, random)
            growth = POOLED_GROWTH if self.estimate.cells.pooled else GROWTH
            self._due = int(growth * len(self.record))
        if due or self._explorer is None:
            self._explorer = Explorer(self.record, task, self.estimate, random)
        return due

    def choose(self, rows: Array, advised: int | None) -> int:
        """Return the option to take: the `advised` one, unless another may be better."""
        explorer, estimate, state = self._explorer, self.estimate, self.meet(rows)
        assert explorer is not None
        cell = explorer.cell(state)
        tries = explorer.tries(cell, state)
        if advised is not None and tries[advised] < explorer.needed:
            return advised
        if min(tries) < explorer.needed or estimate is None or not estimate.knows(cell):
            return explorer.choose(cell, state, 1)
        if not estimate.cells.pooled and estimate.detours[cell] >= 0:
            return int(estimate.detours[cell])
        option = explorer.choose(cell, state, sum(tries) ** -0.5 if explorer.needed > 1 else 0)
        as_good = option == estimate.best[cell] and advised is not None
        if advised is not None and as_good and not estimate.behind[estimate.options(cell)][advised]:
            return advised
        return option

    def arrays(self) -> dict[str, Array]:
        """Return all that `from_arrays` needs."""
        record = self.record
        return dict(
            zip(ARRAYS, (record.rows, np.array(record.starts), *record.steps()), strict=True)
        )

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> History:
        """Return the history that gave `arrays`. Raise ValueError if they do not fit together."""
        rows, starts, sources, options, rewards, targets = (arrays[name] for name in ARRAYS)
        counts = np.diff(starts)
        fitting = (
            starts[0] == 0
            and starts[-1] == len(rows)
            and (counts > 0).all()
            and sources.shape == options.shape == rewards.shape == targets.shape
            and ((sources >= 0) & (sources < len(counts))).all()
            and ((targets >= END) & (targets < len(counts))).all()
            and ((options >= 0) & (options < counts[sources])).all()
            and np.isfinite(rewards).all()
        )
        if not fitting:
            raise ValueError("the steps of real episodes do not fit together")
        return cls._of(arrays, len(rewards))

    @classmethod
    def _of(cls, arrays: Mapping[str, Array], latest: int) -> History:
        history, rows, starts = cls(), arrays["rows"], arrays["starts"]
        steps = (arrays[name][-latest:].tolist() for name in ARRAYS[2:])
        for source, option, reward, target in zip(*steps, strict=True):
            after = rows[:0] if target == END else rows[starts[target] : starts[target + 1]]
            history.add(rows[starts[source] : starts[source + 1]], option, reward, after)
        return history
