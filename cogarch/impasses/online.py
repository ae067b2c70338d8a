"""Learning across real episodes, in a world that cannot be put back."""

from __future__ import annotations

import numpy as np

from cogarch.impasses.episode import Basis
from cogarch.impasses.sampler import StepPlanner
from cogarch.learning.cases import Cases
from cogarch.learning.from_samples import lessons
from cogarch.rules.simulation import Choices
from cogarch.world import States

TITLE = "real episodes"  # the origin of its cases, which each estimate replaces


class Living(StepPlanner):
    """Nothing can be rehearsed, so it acts on advice, and sometimes tries a rival for real."""

    _last: tuple[int, Choices] | None = None  # the latest state, by its step

    def start_afresh(self) -> None:
        super().start_afresh()
        self.history = self.learning.experience.history
        if not self.learning.frozen:
            self.history.begin(self.world.task, self.learning.sampling)

    def move_on(self) -> None:
        present, steps = self._present(), len(self.episode.steps)
        choices = self.simulation.choices(present)
        if not self.learning.frozen:
            self._note_step(choices)
            self._last = steps, choices
            self._revise()
        if self.ending() is None:
            self._take_advice()

    def rehearse(self, here: States, items: list[int]) -> None:
        """Take the advice unchecked."""
        self._take_advice()

    def resolve(self, here: States, kind: str, items: list[int] | None) -> bool:
        """Choose one of `items` to try for real."""
        choices = self.simulation.choices(self._present())
        if choices.actions and not self.learning.frozen:
            self._choose(choices, None)
        impasse = self._impasse(kind, items)
        impasse.ending = "trial"
        self._resolved(here, impasse, items)
        return True

    def _take_advice(self) -> None:
        present = self._present()
        if (advice := self.simulation.advice(present)) is not None:
            self._choose(self.simulation.choices(present), advice)

    def _choose(self, choices: Choices, advice: int | None) -> None:
        history, estimate = self.history, self.estimate
        if self.learning.frozen and advice is not None:
            self._plan(advice, "advice")
            return
        option, cell = history.choose(choices.rows, advice, self.random), None
        basis: Basis = "trial"
        if estimate is not None:
            cell = estimate.cells.find(history.record, history.meet(choices.rows))
            if estimate.knows(cell) and estimate.equal[estimate.options(cell)][option]:
                basis = "values"
        self._plan(option, "advice" if option == advice else basis, cell)

    def _note_step(self, after: Choices) -> None:
        steps = self.episode.steps
        if self._last is not None and self._last[0] == len(steps) - 1:
            before, chosen = self._last[1], steps[-1].chosen
            if chosen in before.numbers:
                option = before.numbers.index(chosen)
                self.history.add(before.rows, option, self.world.reward, after.rows)

    def _revise(self) -> None:
        history, learning = self.history, self.learning
        earlier = history.estimate
        revised = history.revise(self.world.task, learning.sampling)
        self.estimate = history.estimate
        if revised and self.estimate is not None:
            cases = lessons(self.estimate)
            if earlier is None or not _alike(cases, lessons(earlier)):
                self._teach(cases, TITLE, self.random)


def _alike(one: Cases, other: Cases) -> bool:
    same_rows = np.array_equal(one.rows, other.rows, equal_nan=True)
    return same_rows and np.array_equal(one.verdicts, other.verdicts)
