"""What the resolvers for sampled worlds have in common: they settle one step at a time."""

from __future__ import annotations

import warnings

import numpy as np

from cogarch.errors import LearningWarning
from cogarch.impasses.episode import Basis
from cogarch.impasses.resolver import Planned, Workspace
from cogarch.learning.cases import Cases
from cogarch.learning.from_samples import best_guesses
from cogarch.rules.simulation import RuledSimulation
from cogarch.world import States
from cogarch.world.sampled import Sampled
from learners.graph import CUT, TIED
from learners.sampling import Estimate
from learners.sweep import Sweep

LOOK_AHEAD = 200  # steps over which rules are compared with none


class Sampler:
    """No plan can foresee chance, so trace memory gets each state's values as it is reached."""

    def __init__(self, workspace: Workspace) -> None:
        assert isinstance(workspace.world, Sampled)
        self.workspace, self.world = workspace, workspace.world
        self.simulation = RuledSimulation(self.world, workspace.judge)
        self.estimate: Estimate | None = None  # the latest values
        if (learner := workspace.learning.learner) != Sweep():
            world, name = type(self.world.world).__name__, type(learner).__name__
            note = f"{name} is not used: {world} is a world whose values come from samples"
            warnings.warn(note, LearningWarning, stacklevel=1)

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

    def generalise(self, estimate: Estimate, cases: Cases, title: str) -> bool:
        """Teach `cases`, unless their rules do worse than none. Return whether any could stay.

        Where few states have firm evidence, their rules spread over all the others. Then every
        state's best guess is tried instead.
        """
        for taught in (cases, best_guesses(estimate)):
            self.teach(taught, title, self.workspace.random)
            if not len(taught) or not self._harmful(estimate):
                return True
        self.unteach(cases, title)
        return False

    def unteach(self, cases: Cases, title: str) -> None:
        """Withdraw the cases from `title`, with their rules."""
        self.teach(cases.only(np.zeros(len(cases.counts), np.bool_)), title, self.workspace.random)

    def _harmful(self, estimate: Estimate) -> bool:
        """Whether, in the model that the samples form, the rules earn less than drawing lots."""
        cells, task, judge = estimate.cells, estimate.task, self.workspace.judge
        states, rows = np.zeros((len(cells), 1), np.uint32), self.world.percepts.widen(cells.rows)
        ranks = judge.rank(states, cells.starts.astype(np.int32), rows, advised=True)[0]
        steps = min(task.horizon, LOOK_AHEAD)
        ruled, blind = (estimate.model.worth(ranks >= r, task.discount, steps) for r in (TIED, CUT))
        return ruled < blind - 1e-9 * abs(blind)
