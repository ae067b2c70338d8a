"""Which option to try next, so that samples go where they may change a choice."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from learners.sampling.estimate import Estimate
from learners.sampling.record import Samples
from learners.sampling.task import Task


class Explorer:
    """Tries each option a few times, and then those that may be the best (Thompson sampling).

    It goes by `estimate`, and by the steps that it has been told of since.
    """

    def __init__(self, record: Samples, task: Task, estimate: Estimate | None) -> None:
        self.record, self.estimate = record, estimate
        self.needed = task.least_tries(False) if estimate is None else estimate.needed
        self._tries: dict[int, list[int]] = {}
        self._plausible: dict[int, list[int]] = {}

    def cell(self, state: int) -> int:
        """Return the cell of a state of the record."""
        return state if self.estimate is None else self.estimate.cells.find(self.record, state)

    def tries(self, cell: int, state: int) -> list[int]:
        """Return how often each option has been tried in `cell`, where `state` lies."""
        if cell not in self._tries:
            estimate, tries = self.estimate, [0] * len(self.record.rows_of(state))
            if estimate is not None and estimate.knows(cell):
                tries = estimate.model.tries[estimate.options(cell)].tolist()
                if min(tries) >= self.needed:
                    self._plausible[cell] = estimate.plausible[:, cell].tolist()
            self._tries[cell] = tries
        return self._tries[cell]

    def choose(self, cell: int, state: int, curiosity: float, random: np.random.Generator) -> int:
        """Return the option to try. With the chance `curiosity`, it is any at all."""
        tries = self.tries(cell, state)
        among: Sequence[int] = range(len(tries))
        if (least := min(tries)) < self.needed:
            among = [option for option in among if tries[option] == least]
        elif cell in self._plausible and random.random() >= curiosity:
            among = self._plausible[cell]
        return among[int(random.random() * len(among))]
