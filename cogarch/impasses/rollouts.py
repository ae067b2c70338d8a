"""Rehearsing and learning by imagined episodes, in a sampled world that can be put back."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from cogarch.engine.interrupts import interruptible
from cogarch.impasses.episode import Reason
from cogarch.impasses.evaluation import Evaluation
from cogarch.impasses.model_selection import Candidate, Contest
from cogarch.impasses.sampler import StepPlanner
from cogarch.learning.from_samples import lessons
from cogarch.rules.simulation import Situation
from cogarch.world import States
from learners.sampling import Trials
from learners.space import Bound

REHEARSED = 20  # episodes that follow the advice, where there is chance
REHEARSAL_STEPS = 2_000
HOPELESS_AFTER = 100  # visits to a state, none of which led to the goal
FIRST_CANDIDATE = 15_000  # samples. Rules from fewer pooled ones are not worth trying


class Imagining(StepPlanner):
    """An impasse opens a problem space of trials, from the present state and from the start."""

    def start_afresh(self) -> None:
        super().start_afresh()
        self.trials = Trials(self.simulation, self.world.task, self.random)
        self._withdrawn: str | None = None  # why the advice was; None until it is rehearsed
        self._learned = self._converged = False
        self._counted = 0  # of the record's steps, in the episode's `expanded`

    def ending(self) -> tuple[Reason, str] | None:
        if self._hopeless():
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
            if len(trials.record) > before or not self._learned:
                self._learn()
        impasse = self._impasse(kind, items)
        impasse.withdrawn, impasse.expanded = self._withdrawn or "", len(trials.record) - before
        impasse.ending = "converged" if self._converged else "bound"
        self._learned, self._withdrawn = True, ""
        self._follow_values()
        self._resolved(here, impasse, items)
        return not self._hopeless()

    def _learn(self) -> None:
        learning, contest = self.learning, Contest(self._adopt_candidate, self._play)
        compiling = not learning.frozen and learning.compiler is not None
        for estimate in learning.sampling.rounds(self.trials, self._bound()):
            self.estimate = estimate
            if compiling and estimate.cells.pooled and len(self.trials.record) >= FIRST_CANDIDATE:
                contest.hold(estimate, self.random)
            if contest.settled or len(self.trials.record) >= self._bound().states:
                break
        self._converged = contest.settled or learning.sampling.converged(self.trials)
        if contest.best is not None:
            self._adopt_candidate(contest.best)
        elif self.estimate is not None and not learning.frozen:
            self._teach(lessons(self.estimate), self.episode.title, self.random)

    def _adopt_candidate(self, candidate: Candidate) -> None:
        self._teach(candidate.cases, self.episode.title, np.random.default_rng(candidate.seed))

    def _play(self, episodes: int) -> Evaluation:
        """Play as many of these episodes as the bound surely has room for."""
        horizon = self.world.task.horizon
        room = max(self._bound().states - len(self.trials.record), 0) // horizon
        played = self.evaluate(min(episodes, room), horizon)
        self.episode.expanded += played.steps
        return played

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
        if not world.rewarded and not trials.record.steps()[2].any():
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

    def _hopeless(self) -> bool:
        estimate, cell = self.estimate, None if self.world.world.rewarded else self._cell()
        if estimate is None or cell is None:
            return False
        return bool(estimate.values[cell] <= 0 and estimate.visits[cell] >= HOPELESS_AFTER)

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
            with interruptible(self.rulebook.engine.control):
                yield
        finally:
            self.episode.expanded += len(self.trials.record) - self._counted
            self._counted = len(self.trials.record)
            self.world.put_back()
