"""What the resolvers for sampled worlds have in common: they settle one step at a time."""

from __future__ import annotations

import numpy as np

from cogarch.impasses.episode import Basis
from cogarch.impasses.resolver import Planned, Workspace
from cogarch.learning.cases import Cases
from cogarch.rules.simulation import RuledSimulation
from cogarch.world import States
from cogarch.world.sampled import Sampled
from learners.sampling import Estimate


class Sampler:
    """No plan can foresee chance, so trace memory gets each state's values as it is reached."""

    def __init__(self, workspace: Workspace) -> None:
        assert isinstance(workspace.world, Sampled)
        self.workspace, self.world = workspace, workspace.world
        self.simulation = RuledSimulation(self.world, workspace.judge)
        self.estimate: Estimate | None = None  # the latest values

    def plan(self, here: States, choice: int, basis: Basis, cell: int | None = None) -> None:
        """Put in trace memory which of its choices a state takes, and the values of its `cell`."""
        choices, estimate = self.simulation.choices(self.simulation.situation(here)), self.estimate
        values = np.full(len(choices.offered), np.nan)
        if estimate is not None and cell is not None and estimate.knows(cell):
            q = estimate.q[estimate.options(cell)]
            values[choices.numbers] = np.where(np.isfinite(q), q, np.nan)
        self.workspace.trace.remember(here, Planned(choices.numbers[choice], basis, values))

    def keep_to(self, here: States, items: list[int] | None) -> None:
        """See that the plan is one of an impasse's `items`: the best known, or else any."""
        planned = self.workspace.trace.recall(here)
        if items and (planned is None or planned.option not in items):
            values = None if planned is None else planned.values
            shuffled = self.workspace.random.permutation(items)
            known = np.full(len(items), np.nan) if values is None else values[shuffled]
            best = np.nan_to_num(known, nan=-np.inf).argmax()
            basis: Basis = "values" if np.isfinite(known[best]) else "trial"
            self.workspace.trace.remember(here, Planned(int(shuffled[best]), basis, values))

    def teach(self, cases: Cases, title: str, random: np.random.Generator) -> None:
        """Have rules compiled from `cases`, in place of the earlier ones from `title`."""
        self.workspace.learning.supersede(cases, title, random)
        self.simulation.forget_advice()
