"""Episodes played by the rules alone: nothing is explored, and nothing is learned."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cogarch.rules.simulation import RuledSimulation


class Evaluation(NamedTuple):
    """Each episode's sum of rewards; the steps in all; and the ties, which were drawn by lot."""

    returns: NDArray[np.float64]
    steps: int
    ties: int

    @property
    def mean_return(self) -> float:
        """The mean of `returns`."""
        return float(self.returns.mean())

    @property
    def standard_error(self) -> float:
        """That of `mean_return`; 0 for a single episode."""
        return float(self.returns.std()) / math.sqrt(max(len(self.returns) - 1, 1))

    def __repr__(self) -> str:
        return (
            f"<Evaluation: mean return {self.mean_return:.4g} ± {self.standard_error:.2g} over "
            f"{len(self.returns):,} episodes, {self.ties:,} ties in {self.steps:,} steps>"
        )


def simulate(
    simulation: RuledSimulation, episodes: int, longest: int, random: np.random.Generator
) -> Evaluation:
    """Imagine so many episodes, of at most `longest` steps."""
    returns, steps, ties = np.zeros(episodes), 0, 0
    for episode in range(episodes):
        state, total = simulation.start(), 0.0
        for _ in range(longest):
            if not simulation.choices(state).actions:
                break
            option = simulation.draw(state, random)
            ties += len(simulation.favourites(state).among) > 1
            state, reward, ended, cut_off = simulation.step(state, option)
            total, steps = total + reward, steps + 1
            if ended or cut_off:
                break
        returns[episode] = total
    return Evaluation(returns, steps, ties)
