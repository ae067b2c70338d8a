"""Rehearsing and learning by imagined episodes, in a sampled world that can be put back."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cogarch.chance.lessons import lessons
from cogarch.chance.planner import StepPlanner
from cogarch.chance.simulation import Situation
from cogarch.episode import Reason
from cogarch.learning.cases import Cases
from cogarch.learning.loop import interruptible
from cogarch.world import States
from learners.sampling import Estimate, Trials
from learners.space import Bound

REHEARSED = 20  # episodes that follow the advice, where there is chance
REHEARSAL_STEPS = 2_000
FIRST_CANDIDATE = 15_000  # samples. Rules from fewer pooled ones are not worth trying
CONFIRMING = 40  # fresh episodes that judge the rules from pooled cells
PATIENCE = 4  # rounds that bring no better rules, before the best are kept


class Candidate(NamedTuple):
    """Cases from pooled cells, the seed that compiled them, and how their rules did."""

    cases: Cases
    seed: int
    mean_return: float


class Imagining(StepPlanner):
    """An impasse opens a problem space of trials, from the present state and from the start."""

    def start_afresh(self) -> None:
        super().start_afresh()
        self.trials = Trials(self.simulation, self.world.task, self.random)
        self._withdrawn: str | None = None  # why the advice was; None until it is rehearsed
        self._learned = self._converged = self._hopeless = False
        self._counted = 0  # of the record's steps, in the episode's `expanded`

    def ending(self) -> tuple[Reason, str] | None:
        if self._hopeless:
            reason: Reason = "deadlock" if self.trials.complete else "budget"
            return reason, "no trial from here reached the goal"
        return super().ending()

    def move_on(self) -> None:
        if self._learned and super().ending() is None:
            self._follow_values()

    def rehearse(self, here: States, items: list[int]) -> None:
        """Try the advice and its rivals a little, once. Follow it unless it is shown to be poor."""
        advice = self.simulation.advice(self._present())
        if advice is not None and self._withdrawn is None:
            with self._sampling():
                self._withdrawn = self._fault_in_advice()
        if advice is not None and not self._withdrawn:
            self._plan(advice, "advice", self._cell())

    def resolve(self, here: States, kind: str, items: list[int] | None) -> bool:
        """Sample until the values have converged, and compile those that the evidence separates."""
        trials, sampling, before = self.trials, self.learning.sampling, len(self.trials.record)
        with self._sampling():
            trials.episode(self._present(), min(sampling.samples, self._bound().states))
            if len(trials.record) > before:
                self._learn()
        impasse = self._impasse(kind, items)
        impasse.withdrawn, impasse.expanded = self._withdrawn or "", len(trials.record) - before
        impasse.ending = "converged" if self._converged else "bound"
        self._learned, self._withdrawn, cell = True, "", self._cell()
        if self.estimate is not None and cell is not None and not self.world.world.rewarded:
            self._hopeless = self.estimate.values[cell] <= 0
        self._follow_values()
        self._resolved(here, impasse, items)
        return not self._hopeless

    def _learn(self) -> None:
        learning, title, best, waited = self.learning, self.episode.title, None, 0
        for estimate in learning.sampling.rounds(self.trials, self._bound()):
            self.estimate = estimate
            if not self.estimate.cells.pooled or len(self.trials.record) < FIRST_CANDIDATE:
                continue
            if not learning.frozen and learning.compiler is not None:
                candidate = self._candidate(self.estimate)
                waited = (
                    0 if best is None or candidate.mean_return > best.mean_return else waited + 1
                )
                best = candidate if best is None or not waited else best
                if waited == PATIENCE:
                    break
        self._converged = waited == PATIENCE or learning.sampling.converged(self.trials)
        if best is not None and waited:
            self._teach(best.cases, title, np.random.default_rng(best.seed))
        elif best is None and self.estimate is not None and not learning.frozen:
            self._teach(lessons(self.estimate), title, self.random)

    def _candidate(self, estimate: Estimate) -> Candidate:
        """Pooled values are only roughly right, so fresh episodes have the last word."""
        cases, seed = lessons(estimate), int(self.random.integers(2**63))
        self._teach(cases, self.episode.title, np.random.default_rng(seed))
        longest = min(self.world.task.horizon, self._bound().states // CONFIRMING // PATIENCE)
        played = self.evaluate(CONFIRMING, longest)
        self.episode.expanded += played.steps
        return Candidate(cases, seed, played.mean_return)

    def _fault_in_advice(self) -> str:
        """Return limit, dead-end or outdone; or nothing, if the advice stands."""
        trials, world, advised = self.trials, self.world.world, {}

        def policy(state: Situation) -> int:
            option = self.simulation.advice(state)
            if option is None:
                return int(self.random.integers(len(self.simulation.rows(state))))
            advised[trials.number(state)] = option
            return option

        until = min(REHEARSAL_STEPS, self._bound().states)
        episodes = range(REHEARSED if world.chance else 1)
        ends = [trials.episode(self._present(), until, policy) for _ in episodes]
        if not any(ends) and world.horizon is None:
            return "limit"
        if not world.rewarded and not any(trials.record.rewards):
            return "dead-end"
        estimate = self.estimate = next(self.learning.sampling.rounds(trials, self._bound()), None)
        if estimate is None or estimate.cells.pooled:  # so few pooled samples could prove nothing
            return ""
        outdone = (estimate.behind[estimate.options(c)][option] for c, option in advised.items())
        return "outdone" if any(outdone) else ""

    def _follow_values(self) -> None:
        """Plan the advice unless the evidence is against it, and otherwise the highest value."""
        present, estimate, cell = self._present(), self.estimate, self._cell()
        if not len(self.simulation.rows(present)):
            return
        advice = self.simulation.advice(present)
        if estimate is not None and cell is not None:
            confirmed = estimate.cells.pooled and not self.learning.frozen
            if advice is None or (
                estimate.behind[estimate.options(cell)][advice] and not confirmed
            ):
                self._plan(int(estimate.best[cell]), "values", cell)
                return
        if advice is not None:
            self._plan(advice, "advice", cell)

    def _cell(self) -> int | None:
        """Return the present state's cell, if it has values."""
        present, estimate = self._present(), self.estimate
        if estimate is None:
            return None
        if estimate.cells.pooled:
            cell: int | None = estimate.cells.holding(self.simulation.rows(present))
        else:
            cell = self.trials.record.numbers.get(self.simulation.key(present))
        return cell if estimate.knows(cell) else None

    def _bound(self) -> Bound:
        """Return how far the record may grow. Real steps count too, so room is left for them."""
        bound = self.learning.bound
        spent = self.episode.expanded - self._counted
        return replace(
            bound, states=max(bound.states - min(bound.steps, bound.states // 2) - spent, 0)
        )

    @contextmanager
    def _sampling(self) -> Iterator[None]:
        try:
            with interruptible(self.rulebook.engine):
                yield
        finally:
            self.episode.expanded += len(self.trials.record) - self._counted
            self._counted = len(self.trials.record)
            self.world.put_back()
