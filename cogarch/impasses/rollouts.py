"""Resolving an impasse by samples: model-based learning from imagined episodes."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TypeAlias

import numpy as np

from cogarch.errors import LearningWarning
from cogarch.impasses.episode import Impasse
from cogarch.impasses.model_selection import ModelSelection, RuleCandidate
from cogarch.impasses.resolver import OUT_OF_TIME, Stop, Workspace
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
SAMPLING_TIME = 0.75  # of a problem's seconds; the rest is for compiling and acting

Policy: TypeAlias = Callable[[Situation], int]


class Rollouts:
    """An impasse opens a problem space of trials, from the present state and from the start."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.learning, self.sampler = (
            workspace,
            workspace.learning,
            Sampler(workspace),
        )
        self.world, self.simulation = self.sampler.world, self.sampler.simulation
        task = self.world.task._replace(
            revisits=not getattr(self.world.world, "hides_chance", False)
        )
        self.trials = Trials(self.simulation, task, workspace.random)
        self.trials.overdue = partial(workspace.overdue, SAMPLING_TIME)
        self._withdrawn: str | None = None  # why the advice was; None until it is rehearsed
        self._learned = self._converged = False
        self._counted = 0  # of the samples, in the episode's `expanded`

    def arrive(self, here: States) -> Stop | None:
        if self._learned and not self.world.ending(len(self.workspace.episode.steps)):
            self._follow_values(here)
        return OUT_OF_TIME if self.workspace.overdue() else self._hopeless(here)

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
        sampling, before = self.learning.sampling, self._samples()
        with self._sampling():
            self._trial(self.simulation.situation(here), sampling.samples)
            if self._samples() > before or not self._learned:
                self._learn()
        impasse.withdrawn, impasse.expanded = self._withdrawn or "", self._samples() - before
        impasse.ending = "converged" if self._converged else "bound"
        self._learned, self._withdrawn = True, ""
        self._follow_values(here)
        self.sampler.keep_to(here, items)
        return self._hopeless(here)

    def _learn(self) -> None:
        learning, sampler, title = self.learning, self.sampler, self.workspace.episode.title
        selection = ModelSelection(self._adopt, self._play)
        compiling = not learning.frozen and learning.compiler is not None
        for estimate in learning.sampling.rounds(self.trials, self._bound()):
            sampler.estimate = estimate
            if compiling and estimate.cells.pooled and len(self.trials.record) >= FIRST_CANDIDATE:
                selection.hold(estimate, self.workspace.random)
            if selection.settled:
                break
        self._converged = selection.settled or learning.sampling.converged(self.trials)
        if selection.best is not None:
            self._adopt(selection.best)
        elif sampler.estimate is not None and not learning.frozen:
            cases = sample_cases(sampler.estimate)
            if selection.rejected:
                sampler.unteach(cases, title)
            if selection.rejected or not sampler.generalise(sampler.estimate, cases, title):
                note = f"nothing was learned for {title}: no rules did better than having none"
                warnings.warn(note, LearningWarning, stacklevel=1)

    def _adopt(self, candidate: RuleCandidate) -> None:
        title = self.workspace.episode.title
        self.sampler.teach(candidate.cases, title, np.random.default_rng(candidate.seed))

    def _play(self, episodes: int, advised: bool) -> list[float]:
        """Return what so many episodes earn, by the rules or by lot, if there is room for them."""
        simulation, trials, random = self.simulation, self.trials, self.workspace.random
        returns: list[float] = []
        while (
            len(returns) < episodes and self._room() >= trials.task.horizon and not trials.overdue()
        ):
            state, total = simulation.start(), 0.0
            for _ in range(trials.task.horizon):
                if not (count := len(simulation.rows(state))):
                    break
                option = simulation.draw(state, random) if advised else int(random.integers(count))
                state, reward, ended, cut_off = simulation.step(state, option)
                total, trials.unrecorded = total + reward, trials.unrecorded + 1
                if ended or cut_off:
                    break
            returns.append(total)
        return returns

    def _trial(self, present: Situation, steps: int, policy: Policy | None = None) -> bool:
        """Play on from `present`; or from the start, if that would show what its chance hides."""
        state = present if self.trials.task.revisits else self.simulation.start()
        until = min(steps, len(self.trials.record) + self._room())
        return self.trials.episode(state, until, policy)

    def _fault_in_advice(self, present: Situation) -> str:
        """Return limit, dead-end or outdone; or nothing, if the advice stands."""
        trials, world, advised = self.trials, self.world.world, {}

        def policy(state: Situation) -> int:
            option = self.simulation.draw(state, self.workspace.random)
            if self.simulation.favourites(state).advised:
                advised[trials.number(state)] = option
            return option

        episodes = range(REHEARSED if world.chance else 1)
        ends = [self._trial(present, REHEARSAL_STEPS, policy) for _ in episodes]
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
        """Return the bound on all samples. Real steps count too, so room is left for them."""
        bound, spent = self.workspace.bound, self.workspace.episode.expanded - self._counted
        room = bound.states - min(bound.steps, bound.states // 2) - spent
        return replace(bound, states=max(min(room, self.learning.sampling.samples), 0))

    def _samples(self) -> int:
        return len(self.trials.record) + self.trials.unrecorded

    def _room(self) -> int:
        return self._bound().states - self._samples()

    @contextmanager
    def _sampling(self) -> Iterator[None]:
        try:
            with self.workspace.exploring():
                yield
        finally:
            self.workspace.episode.expanded += self._samples() - self._counted
            self._counted = self._samples()
