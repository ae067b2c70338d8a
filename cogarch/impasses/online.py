"""Resolving impasses online, across real episodes, in a world that cannot be put back."""

from __future__ import annotations

import numpy as np

from cogarch.impasses.episode import Basis, Impasse
from cogarch.impasses.resolver import OUT_OF_TIME, Stop, Workspace
from cogarch.impasses.sampler import Sampler
from cogarch.learning.cases import Cases
from cogarch.learning.from_samples import sample_cases
from cogarch.rules.simulation import OpenOptions
from cogarch.world import States

TITLE = "real episodes"  # the origin of its cases, which each estimate replaces


class Online:
    """Nothing can be rehearsed, so it acts on advice, and sometimes tries a rival for real."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.learning, self.sampler = (
            workspace,
            workspace.learning,
            Sampler(workspace),
        )
        self.simulation, self.history = self.sampler.simulation, self.learning.experience.history
        self._last: tuple[int, OpenOptions] | None = None  # the latest state, by its step
        if not self.learning.frozen:
            self.history.begin(self.sampler.world.task, self.learning.sampling)

    def arrive(self, here: States) -> Stop | None:
        steps = len(self.workspace.episode.steps)
        if not self.learning.frozen:
            choices = self._choices(here)
            self._note_step(choices)
            self._last = steps, choices
            self._revise()
        if not self.workspace.world.ending(steps):
            self.rehearse(here, [])
        return OUT_OF_TIME if self.workspace.overdue() else None

    def rehearse(self, here: States, items: list[int]) -> None:
        """Take the advice unchecked."""
        advice = self.simulation.advice(self.simulation.situation(here), self.workspace.random)
        if advice is not None and self.learning.frozen:
            self.sampler.plan(here, advice, "advice")
        elif advice is not None:
            self._choose(here, advice)

    def resolve(self, here: States, items: list[int] | None, impasse: Impasse) -> None:
        """Choose one of `items` to try for real."""
        if not self.learning.frozen and self._choices(here).actions:
            self._choose(here, None)
        impasse.ending = "trial"
        self.sampler.keep_to(here, items)

    def _choices(self, here: States) -> OpenOptions:
        return self.simulation.choices(self.simulation.situation(here))

    def _choose(self, here: States, advice: int | None) -> None:
        history, estimate, rows = self.history, self.sampler.estimate, self._choices(here).rows
        option, cell = history.choose(rows, advice, self.workspace.random), None
        basis: Basis = "trial"
        if estimate is not None:
            cell = estimate.cells.find(history.record, history.meet(rows))
            if estimate.knows(cell) and estimate.equal[estimate.options(cell)][option]:
                basis = "values"
        self.sampler.plan(here, option, "advice" if option == advice else basis, cell)

    def _note_step(self, after: OpenOptions) -> None:
        steps = self.workspace.episode.steps
        if self._last is not None and self._last[0] == len(steps) - 1:
            before, chosen = self._last[1], steps[-1].chosen
            if chosen in before.numbers:
                option = before.numbers.index(chosen)
                self.history.add(before.rows, option, self.workspace.world.reward, after.rows)

    def _revise(self) -> None:
        history, sampler, earlier = self.history, self.sampler, self.history.estimate
        revised = history.revise(sampler.world.task, self.learning.sampling)
        sampler.estimate = history.estimate
        if revised and history.estimate is not None:
            cases = sample_cases(history.estimate)
            if earlier is None or not _alike(cases, sample_cases(earlier)):
                sampler.generalise(history.estimate, cases, TITLE)


def _alike(one: Cases, other: Cases) -> bool:
    same_rows = np.array_equal(one.rows, other.rows, equal_nan=True)
    return same_rows and np.array_equal(one.verdicts, other.verdicts)
