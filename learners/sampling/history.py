"""Learning from real steps alone, where nothing can be tried and taken back."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from learners.sampling.cells import mark
from learners.sampling.change import changed_at
from learners.sampling.estimate import Estimate
from learners.sampling.explorer import Explorer
from learners.sampling.learner import Sampling
from learners.sampling.record import END, Array, Samples
from learners.sampling.task import Task

GROWTH, POOLED_GROWTH = 1.05, 1.2  # of the record, between estimates
STEPS = ("sources", "options", "rewards", "targets")


class History:
    """The steps of all episodes so far. Two states are the same if their percepts are.

    Its estimate depends only on those steps, so a history that was saved goes on just the same.
    """

    def __init__(self) -> None:
        self.record = Samples()
        self.estimate: Estimate | None = None
        self._explorer: Explorer | None = None
        self._estimated = 0  # the steps that `estimate` is of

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

    def begin(self, task: Task, sampling: Sampling) -> None:
        """Get ready for an episode."""
        if self._explorer is None:
            arrays, estimated = self.arrays(), self._estimated
            self._replay(arrays, slice(estimated), afresh=True)
            self._estimate(task, sampling)
            self._replay(arrays, slice(estimated, None), afresh=False)

    def revise(self, task: Task, sampling: Sampling) -> bool:
        """Estimate again if that is due, and return whether it was.

        Old steps are forgotten, and so are those from before the world changed.
        """
        pooled = self.estimate is not None and self.estimate.cells.pooled
        if len(self.record) <= (POOLED_GROWTH if pooled else GROWTH) * self._estimated:
            return False
        if len(self.record) > sampling.samples:
            self._replay(self.arrays(), slice(-3 * sampling.samples // 4, None), afresh=True)
        self._estimate(task, sampling)
        estimate = self.estimate
        if estimate and not estimate.cells.pooled and (first := changed_at(estimate)):
            self._replay(self.arrays(), slice(first, None), afresh=True)
            self._estimate(task, sampling)
        return True

    def choose(self, rows: Array, advised: int | None, random: np.random.Generator) -> int:
        """Return the option to take: the `advised` one, unless another may be better."""
        explorer, estimate, state = self._explorer, self.estimate, self.meet(rows)
        assert explorer is not None
        cell = explorer.cell(state)
        tries = explorer.tries(cell, state)
        if advised is not None and tries[advised] < explorer.needed:
            return advised
        if min(tries) < explorer.needed or estimate is None or not estimate.knows(cell):
            return explorer.choose(cell, state, 1, random)
        if not estimate.cells.pooled and estimate.detours[cell] >= 0:
            return int(estimate.detours[cell])
        uncertain = explorer.needed > 1 or len(estimate.noise) > 1
        option = explorer.choose(cell, state, sum(tries) ** -0.5 if uncertain else 0, random)
        equal = estimate.equal[estimate.options(cell)]
        as_good = advised is not None and equal[advised] and equal[option] and not equal.all()
        return advised if advised is not None and as_good else option

    def arrays(self) -> dict[str, Array]:
        """Return all that `from_arrays` needs."""
        states = {"rows": self.record.rows, "starts": np.array(self.record.starts)}
        steps = dict(zip(STEPS, self.record.steps(), strict=True))
        return states | steps | {"estimated": np.array([self._estimated])}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> History:
        """Return the history that gave `arrays`. Raise ValueError if they do not fit together."""
        sources, options, rewards, targets = (arrays[name] for name in STEPS)
        starts, history = arrays["starts"], cls()
        counts, history._estimated = np.diff(starts), arrays["estimated"].item()
        fitting = (
            starts[0] == 0
            and starts[-1] == len(arrays["rows"])
            and (counts > 0).all()
            and sources.shape == options.shape == rewards.shape == targets.shape
            and ((sources >= 0) & (sources < len(counts))).all()
            and ((targets >= END) & (targets < len(counts))).all()
            and ((options >= 0) & (options < counts[sources])).all()
            and np.isfinite(rewards).all()
            and 0 <= history._estimated <= len(rewards)
        )
        if not fitting:
            raise ValueError("the steps of real episodes do not fit together")
        history._replay(arrays, slice(None), afresh=True)
        return history

    def _estimate(self, task: Task, sampling: Sampling) -> None:
        record, random = self.record, np.random.default_rng(len(self.record))
        self.estimate = Estimate(record, task, sampling.evidence, random) if len(record) else None
        self._explorer, self._estimated = Explorer(record, task, self.estimate), len(record)

    def _replay(self, arrays: Mapping[str, Array], steps: slice, afresh: bool) -> None:
        if afresh:
            self.record, self._explorer = Samples(), None
        rows, starts = arrays["rows"], arrays["starts"]
        columns = (arrays[name][steps].tolist() for name in STEPS)
        for source, option, reward, target in zip(*columns, strict=True):
            after = rows[:0] if target == END else rows[starts[target] : starts[target + 1]]
            self.add(rows[starts[source] : starts[source + 1]], option, reward, after)
