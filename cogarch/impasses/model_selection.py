"""Model selection: pooled values are only roughly right, so fresh episodes choose the rules."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cogarch.learning.cases import Cases
from cogarch.learning.from_samples import sample_cases
from learners.sampling import Estimate

REGIONS = (6, 8, 12, 16, 24, 32)  # a candidate of each size is tried in each round
HEATS = (3, 12, 60)  # episodes. A candidate goes on to the next only while it leads
BLIND = 30  # episodes with no rules, which a candidate must beat by a standard error
GOOD_ENOUGH = 0.985  # of what an episode would earn if every step paid the most
PATIENCE = 4  # rounds that bring no better rules, before the best are kept


class RuleCandidate(NamedTuple):
    """Cases, the seed that compiles them, and what their rules earned."""

    cases: Cases
    seed: int
    mean_return: float = -np.inf


class ModelSelection:
    """Keeps the best candidate. `teach` makes one the agent's rules, and `play` tries those."""

    def __init__(
        self, teach: Callable[[RuleCandidate], None], play: Callable[[int, bool], list[float]]
    ) -> None:
        self.teach, self.play = teach, play
        self.best: RuleCandidate | None = None
        self.settled = False
        self.rejected = False  # some candidate was tried, and did not lead
        self._to_beat: float | None = None  # at first, what no rules earn
        self._waited = 0

    def hold(self, estimate: Estimate, random: np.random.Generator) -> None:
        """Try rules of several sizes from `estimate`, each with the cells weighed anew."""
        most = estimate.model.earned.max()
        ceiling = GOOD_ENOUGH * most * estimate.task.horizon if most > 0 else np.inf
        self._waited += 1
        if self._to_beat is None:
            if not (blind := self.play(BLIND, False)):
                return
            self._to_beat = float(np.mean(blind) + np.std(blind) / np.sqrt(len(blind)))
        for regions in REGIONS:
            cases = sample_cases(estimate, regions, random.exponential(size=len(estimate.cells)))
            if len(cases):
                self._try(RuleCandidate(cases, int(random.integers(2**63))), self._to_beat)
            if self.best is not None and self.best.mean_return >= ceiling:
                self.settled = True
                return
        self.settled = self._waited >= PATIENCE and self.best is not None

    def _try(self, candidate: RuleCandidate, to_beat: float) -> None:
        self.teach(candidate)
        returns: list[float] = []
        for episodes in HEATS:
            returns += self.play(episodes, True)
            if len(returns) < HEATS[0] or np.mean(returns) <= to_beat:
                self.rejected |= bool(returns)
                return
        self._to_beat = float(np.mean(returns))
        self.best, self._waited = candidate._replace(mean_return=self._to_beat), 0
