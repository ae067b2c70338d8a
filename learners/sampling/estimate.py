"""Values with their errors, and so which options the evidence separates."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from learners.sampling.cells import Cells
from learners.sampling.model import SampledModel
from learners.sampling.record import Array, Samples
from learners.sampling.task import Task

REPLICAS = 32  # of the samples' noise, which is backed up to give the errors
EQUAL = 1e-7  # values this close, as a share of their size, differ only by rounding
NEARNESS = 0.95  # the discount on the way to an option that needs trying
WORTH_A_DETOUR = 0.02  # the least discounted chance of reaching one


class Estimate:
    """What a record says of each option of each of its `cells`.

    q       float64[options]  its value; -inf if it was never tried
    best    int64[cells]      the option with the highest value, counted from the cell's first
    known   bool[options]     it and the best have been tried enough to be compared
    gaps    float64[options]  how far it is behind that one
    errors  float64[options]  the standard error of the gap, with all that follows counted in
    equal   bool[options]     it is the best, or exactly as good
    behind  bool[options]     it is poorer than the best by more than `evidence` standard errors
    """

    def __init__(
        self, record: Samples, task: Task, evidence: float, random: np.random.Generator
    ) -> None:
        self.task, self.cells, self.evidence = task, Cells(record), evidence
        model = self.model = SampledModel(record, self.cells, task.discount)
        self._firsts, self._counts = self.cells.starts[:-1], np.diff(self.cells.starts)
        precision = 1e-5 if self.cells.pooled else 1e-11
        self.values = model.values(model.rewards, task.discount, model.floor, precision)
        self.q = model.rewards + task.discount * model.expected(self.values)
        self.best = self._argmax(self.q)
        tops = (self._firsts + self.best).repeat(self._counts)
        self.visits = np.add.reduceat(model.tries, self._firsts)
        expanded = np.append(self.visits > 0, True)
        tries = np.bincount(model.taken, expanded[model.reached], len(tops))  # that say something
        self.needed = task.least_tries(self.cells.pooled)
        known = self.known = (tries >= self.needed) & (tries[tops] >= self.needed)
        self.gaps = np.subtract(self.q[tops], self.q, out=np.zeros(len(tops)), where=known)
        self.noise = self._noise(tops, random)
        self.errors = np.sqrt(np.mean((self.noise - self.noise[:, tops]) ** 2, axis=0))
        rounding = EQUAL * np.abs(np.where(known, self.q[tops], 0))
        self.equal = known & (self.gaps + self.errors <= rounding)
        self.behind = known & (self.gaps > evidence * self.errors + rounding)

    def options(self, cell: int) -> slice:
        """Return where a cell's options lie in the arrays."""
        return slice(*self.cells.starts[cell : cell + 2])

    def knows(self, cell: int | None) -> bool:
        """Return whether `cell` is one of those that were estimated, and has been tried."""
        return cell is not None and cell < len(self.cells) and bool(self.visits[cell])

    @property
    def regret(self) -> float:
        """What a step may lose by options not yet told apart, as a share of a usual value."""
        risks = np.where(self.behind, 0, self.gaps + self.errors)
        stakes = np.average(np.abs(self.values[:-1]), weights=self.visits)
        risk = np.average(np.maximum.reduceat(risks, self._firsts), weights=self.visits)
        return float(risk / stakes) if stakes else 0.0

    @cached_property
    def plausible(self) -> Array:
        """For each replica of the noise, and each cell, the option that would then seem best."""
        shape = REPLICAS, len(self.q)
        order = np.random.default_rng(len(self.q)).random(shape)  # among those that are equal
        scores = self.q + self.evidence * self.noise
        return np.array([self._argmax(s) for s in scores * (1 + EQUAL * order) + 1e-300 * order])

    @cached_property
    def detours(self) -> Array:
        """For each cell, the option that leads to one that needs trying; -1 if none is near."""
        model = self.model
        wanting = np.append(np.logical_or.reduceat(model.tries < self.needed, self._firsts), False)
        arriving = model.expected(wanting)
        rewards = np.where(wanting[:-1].repeat(self._counts), -np.inf, arriving)
        nearness = arriving + NEARNESS * model.expected(model.values(rewards, NEARNESS, 0.0, 1e-4))
        near = np.maximum.reduceat(nearness, self._firsts) > WORTH_A_DETOUR
        return np.where(near, self._argmax(nearness), -1)

    def _argmax(self, scores: Array) -> Array:
        top = np.maximum.reduceat(scores, self._firsts).repeat(self._counts)
        places = np.where(scores == top, np.arange(len(scores)), len(scores))
        best: Array = np.minimum.reduceat(places, self._firsts) - self._firsts
        return best

    def _noise(self, tops: Array, random: np.random.Generator) -> Array:
        """Return replicas of how wrong each value may be, were the samples drawn again."""
        model, discount = self.model, self.task.discount
        surprises = model.earned + discount * self.values[model.reached] - self.q[model.taken]
        surprises -= model.mean(surprises)[model.taken]
        squares, tries = model.mean(surprises**2) * model.tries, np.maximum(model.tries, 1)
        usual = squares.sum() / max((tries - 1).sum(), 1)
        if usual <= (EQUAL * np.abs(self.values).max()) ** 2:
            return np.zeros((1, len(tops)))
        # A few samples that happen to agree prove little, so each option is given two usual ones.
        spread = np.sqrt(squares + 2 * usual) / tries
        noise = random.standard_normal((REPLICAS, len(tops)))
        noise *= spread / np.sqrt(np.mean(noise**2, axis=0))
        followed = (tops == np.arange(len(tops))) & (model.tries > 0)
        for own in noise:
            onward = model.values(np.where(followed, own, -np.inf), discount, 0.0, 1e-3)
            own += discount * model.expected(onward)
        return noise
