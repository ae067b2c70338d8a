"""Resolving an impasse by samples: model-based learning from imagined episodes."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from cogarch.impasses.episode import Impasse
from cogarch.impasses.evaluation import Evaluation, simulate
from cogarch.impasses.model_selection import ModelSelection, RuleCandidate
from cogarch.impasses.resolver import Stop, Workspace
from cogarch.impasses.sampler import Sampler
from cogarch.learning.from_samples import sample_cases
from cogarch.rules.simulation import Situation
from cogarch.world import States
from learners.sampling import Trials
from learners.space import Bound

REHEARSED = 20  # episodes that follow the advice, where there is chance
REHEARSAL_STEPS = 2_000
HOPELESS_AFTER = 100  # visits to a state, none of which led to the goal
FIRST_CANDIDATE = 15_000  # samples. Rules from fewer pooled ones are not worth trying


class Rollouts:
    """An impasse opens a problem space of trials, from the present state and from the start."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.learning, self.sampler = (
            workspace,
            workspace.learning,
            Sampler(workspace),
        )
        self.world, self.simulation = self.sampler.world, self.sampler.simulation
        self.trials = Trials(self.simulation, self.world.task, workspace.random)
        self._withdrawn: str | None = None  # why the advice was; None until it is rehearsed
        self._learned = self._converged = False
        self._counted = 0  # of the record's steps, in the episode's `expanded`

    def arrive(self, here: States) -> Stop | None:
        if self._learned and not self.world.ending(len(self.workspace.episode.steps)):
            self._follow_values(here)
        return self._hopeless(here)

    def rehearse(self, here: States, items: list[int]) -> None:
        """Try the advice and its rivals a little, once. Follow it unless it is shown to be poor."""
        present = self.simulation.situation(here)
        advice = self.simulation.advice(present, self.workspace.random)
        if advice is not None and self._withdrawn is None:
            with self._sampling():
                self._withdrawn = self._fault_in_advice(present)
        if advice is not None and not self._withdrawn:
            self.sampler.plan(here, advice, "advice", self._cell(present))

    def resolve(self, here: States, items: list[int] | None, impasse: Impasse) -> Stop | None:
        """Sample until the values have converged, and compile those that the evidence separates."""
        trials, sampling, before = self.trials, self.learning.sampling, len(self.trials.record)
        with self._sampling():
            trials.episode(
                self.simulation.situation(here), min(sampling.samples, self._bound().states)
            )
            if len(trials.record) > before or not self._learned:
                self._learn()
        impasse.withdrawn, impasse.expanded = self._withdrawn or "", len(trials.record) - before
        impasse.ending = "converged" if self._converged else "bound"
        self._learned, self._withdrawn = True, ""
        self._follow_values(here)
        self.sampler.keep_to(here, items)
        return self._hopeless(here)

    def _learn(self) -> None:
        learning, sampler, random = self.learning, self.sampler, self.workspace.random
        selection = ModelSelection(self._adopt, self._play)
        compiling = not learning.frozen and learning.compiler is not None
        for estimate in learning.sampling.rounds(self.trials, self._bound()):
            sampler.estimate = estimate
            if compiling and estimate.cells.pooled and len(self.trials.record) >= FIRST_CANDIDATE:
                selection.hold(estimate, random)
            if selection.settled or len(self.trials.record) >= self._bound().states:
                break
        self._converged = selection.settled or learning.sampling.converged(self.trials)
        if selection.best is not None:
            self._adopt(selection.best)
        elif sampler.estimate is not None and not learning.frozen:
            sampler.teach(sample_cases(sampler.estimate), self.workspace.episode.title, random)

    def _adopt(self, candidate: RuleCandidate) -> None:
        title = self.workspace.episode.title
        self.sampler.teach(candidate.cases, title, np.random.default_rng(candidate.seed))

    def _play(self, episodes: int) -> Evaluation:
        """Play as many of these episodes as the bound surely has room for."""
        horizon = self.world.task.horizon
        room = max(self._bound().states - len(self.trials.record), 0) // horizon
        played = simulate(self.simulation, min(episodes, room), horizon, self.workspace.random)
        self.workspace.episode.expanded += played.steps
        return played

    def _fault_in_advice(self, present: Situation) -> str:
        """Return limit, dead-end or outdone; or nothing, if the advice stands."""
        trials, world, advised = self.trials, self.world.world, {}

        def policy(state: Situation) -> int:
            option = self.simulation.draw(state, self.workspace.random)
            if self.simulation.favourites(state).advised:
                advised[trials.number(state)] = option
            return option

        until = min(REHEARSAL_STEPS, self._bound().states)
        episodes = range(REHEARSED if world.chance else 1)
        ends = [trials.episode(present, until, policy) for _ in episodes]
        if not any(ends) and world.horizon is None:
            return "limit"
        if not world.rewarded and not trials.record.steps()[2].any():
            return "dead-end"
        rounds = self.learning.sampling.rounds(trials, self._bound())
        estimate = self.sampler.estimate = next(rounds, None)
        if estimate is None or estimate.cells.pooled:  # so few pooled samples could prove nothing
            return ""
        outdone = (estimate.behind[estimate.options(c)][option] for c, option in advised.items())
        return "outdone" if any(outdone) else ""

    def _follow_values(self, here: States) -> None:
        """Plan the advice unless the evidence is against it, and otherwise the highest value."""
        present, estimate = self.simulation.situation(here), self.sampler.estimate
        if not len(self.simulation.rows(present)):
            return
        advice, cell = self.simulation.advice(present, self.workspace.random), self._cell(present)
        if estimate is not None and cell is not None:
            confirmed = estimate.cells.pooled and not self.learning.frozen
            behind = estimate.behind[estimate.options(cell)]
            tied = len(self.simulation.favourites(present).among) > 1
            if advice is None or tied or (behind[advice] and not confirmed):
                self.sampler.plan(here, int(estimate.best[cell]), "values", cell)
                return
        if advice is not None:
            self.sampler.plan(here, advice, "advice", cell)

    def _hopeless(self, here: States) -> Stop | None:
        estimate, rewarded = self.sampler.estimate, self.world.world.rewarded
        cell = None if rewarded else self._cell(self.simulation.situation(here))
        if estimate is None or cell is None:
            return None
        if estimate.values[cell] > 0 or estimate.visits[cell] < HOPELESS_AFTER:
            return None
        return Stop(
            "deadlock" if self.trials.complete else "budget", "no trial from here reached the goal"
        )

    def _cell(self, state: Situation) -> int | None:
        """Return the cell of `state`, if it has values."""
        if (estimate := self.sampler.estimate) is None:
            return None
        if estimate.cells.pooled:
            cell: int | None = estimate.cells.holding(self.simulation.rows(state))
        else:
            cell = self.trials.record.numbers.get(self.simulation.key(state))
        return cell if estimate.knows(cell) else None

    def _bound(self) -> Bound:
        """Return how far the record may grow. Real steps count too, so room is left for them."""
        bound, spent = self.learning.bound, self.workspace.episode.expanded - self._counted
        room = bound.states - min(bound.steps, bound.states // 2)
        return replace(bound, states=max(room - spent, 0))

    @contextmanager
    def _sampling(self) -> Iterator[None]:
        try:
            with self.workspace.exploring():
                yield
        finally:
            self.workspace.episode.expanded += len(self.trials.record) - self._counted
            self._counted = len(self.trials.record)
