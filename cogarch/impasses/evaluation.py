"""Episodes played by the rules alone: nothing is explored, and nothing is learned."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cogarch.impasses.episode import Impasse
from cogarch.impasses.resolver import Planned, Workspace
from cogarch.rules.ruled_world import RuledWorld
from cogarch.world import States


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


class RulesAlone:
    """A resolver that explores nothing: it draws lots among the options that lead."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    def arrive(self, here: States) -> None:
        pass

    def rehearse(self, here: States, items: list[int]) -> None:
        pass

    def resolve(self, here: States, items: list[int] | None, impasse: Impasse) -> None:
        workspace, impasse.ending = self.workspace, "trial"
        favourites = RuledWorld(workspace.world, workspace.judge, items).favourites(here)
        workspace.trace.remember(here, Planned(int(workspace.random.choice(favourites)), "trial"))
