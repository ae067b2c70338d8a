"""The model that samples form, and values backed up through it."""

from __future__ import annotations

import numpy as np

from learners.kernels import njit
from learners.sampling.cells import Cells
from learners.sampling.record import END, Array, Samples

SLICE = 30_000_000  # outcomes per kernel call, so that Ctrl-C is heard
# A few steps that all stayed in a pooled cell would make it look safe for ever. So each option is
# taken to have been tried so many times more, and to have gone wrong.
CAUTION = 1


class SampledModel:
    """What came of each option of each cell.

    tries    int64[options]
    rewards  float64[options]  the mean, or -inf if it was never tried
    Option i has the outcomes from `firsts[i]` to `firsts[i + 1]`: a cell in `targets`, and how
    often it was that one in `shares`. An episode's end is one more cell, the last.
    """

    def __init__(self, record: Samples, cells: Cells, discount: float) -> None:
        sources, options, self.earned, targets = record.steps()
        self.starts, size, width = cells.starts, cells.starts[-1], len(cells) + 1
        self.taken = cells.starts[cells.of[sources]] + options
        self.reached = np.where(targets == END, len(cells), cells.of[targets])
        self.tries = np.bincount(self.taken, minlength=size)
        self.rewards = np.where(self.tries > 0, self.mean(self.earned), -np.inf)
        pairs, counts = np.unique(self.taken * width + self.reached, return_counts=True)
        self._owners, self.targets = np.divmod(pairs, width)
        self.shares = counts / self.tries[self._owners]
        self.floor = self.earned.min(initial=0) / (1 - discount)  # the least that a cell is worth
        if cells.pooled:
            wrong = CAUTION / (self.tries + CAUTION)
            self.shares *= 1 - wrong[self._owners]
            self.rewards += discount * self.floor * wrong
        self.firsts = np.searchsorted(self._owners, np.arange(size + 1))

    def mean(self, samples: Array) -> Array:
        """Return for each option the mean of `samples`, which has an entry for each step."""
        means: Array = np.bincount(self.taken, samples, len(self.tries)) / np.maximum(self.tries, 1)
        return means

    def expected(self, values: Array) -> Array:
        """Return for each option the mean of the `values` of the cells that it led to."""
        return np.bincount(self._owners, self.shares * values[self.targets], len(self.tries))

    def values(self, rewards: Array, discount: float, floor: float, precision: float) -> Array:
        """Return each cell's value, if options pay `rewards` and the best is always taken.

        An option that pays -inf is not taken, and a cell that has no other is worth `floor`.
        """
        values = np.append(np.full(len(self.starts) - 1, floor), 0.0)
        tolerance = precision * np.abs(rewards[np.isfinite(rewards)]).max(initial=0)
        graph = self.starts, self.firsts, self.targets, self.shares
        sweeps = 1 + SLICE // (len(self.targets) + len(rewards) + 1)
        while not _back_up(*graph, rewards, discount, values, tolerance, sweeps):
            pass
        return values

    def worth(self, taken: Array, discount: float, steps: int) -> float:
        """Return what so many `steps` earn from a usual cell, drawing lots among the `taken`.

        Nothing is known of an option that was never tried, so the others stand in for it.
        """
        firsts, counts, tried = self.starts[:-1], np.diff(self.starts), self.tries > 0
        taken = tried & (taken | ~np.logical_or.reduceat(taken & tried, firsts).repeat(counts))
        policy = taken / np.maximum(np.add.reduceat(taken, firsts, dtype=int), 1).repeat(counts)
        rewards, values = np.where(tried, self.rewards, 0), np.zeros(len(self.starts))
        for _ in range(steps):
            q = rewards + discount * self.expected(values)
            before, values = values, np.append(np.add.reduceat(policy * q, firsts), 0)
            if (values == before).all():
                break
        return float(np.average(values[:-1], weights=np.add.reduceat(self.tries, firsts)))


@njit(cache=True)
def _back_up(
    starts: Array,
    firsts: Array,
    targets: Array,
    shares: Array,
    rewards: Array,
    discount: float,
    values: Array,
    tolerance: float,
    sweeps: int,
) -> bool:
    """Improve `values` in place, and return whether they have settled."""
    for _ in range(sweeps):
        change = 0.0
        for cell in range(len(starts) - 2, -1, -1):  # cells met later tend to be nearer the end
            best = -np.inf
            for option in range(starts[cell], starts[cell + 1]):
                if rewards[option] == -np.inf:
                    continue
                onward, stays = 0.0, 0.0
                for outcome in range(firsts[option], firsts[option + 1]):
                    if targets[outcome] == cell:
                        stays = shares[outcome]
                    else:
                        onward += shares[outcome] * values[targets[outcome]]
                best = max(best, (rewards[option] + discount * onward) / (1 - discount * stays))
            if best > -np.inf:
                change = max(change, abs(best - values[cell]) - 1e-14 * abs(best))
                values[cell] = best
        if change <= tolerance:
            return True
    return False
