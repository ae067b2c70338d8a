"""What the planners for sampled worlds share: they settle one step at a time."""

from __future__ import annotations

import numpy as np

from cogarch.impasses.episode import Basis, Impasse, Reason
from cogarch.impasses.evaluation import Evaluation, evaluate
from cogarch.impasses.search import Planner
from cogarch.learning.cases import Cases
from cogarch.rules.simulation import RuledSimulation, Situation
from cogarch.world import States
from cogarch.world.sampled import Sampled
from learners.sampling import Estimate


class StepPlanner(Planner):
    """No plan can foresee the dice, so trace memory gets each state's values as it is reached."""

    world: Sampled

    def start_afresh(self) -> None:
        super().start_afresh()
        self.situation()  # so that memory 0, which episodes start with, has a structure
        self.simulation = RuledSimulation(self.world, self._model(None))
        self.estimate: Estimate | None = None  # the latest values

    def ending(self) -> tuple[Reason, str] | None:
        world, steps = self.world.world, len(self.episode.steps)
        if not len(self.simulation.choices(self._present()).offered):
            return "ended", "the world ended the episode"
        if world.cut_off(world.state) or (world.horizon and steps >= world.horizon):
            return "ended", f"the world cut the episode off after {steps} steps"
        return None

    def evaluate(self, episodes: int, longest: int) -> Evaluation:
        """Play from the start by the rules alone. The caller must put the world back."""
        return evaluate(self.simulation, episodes, longest, self.random)

    def _present(self) -> Situation:
        return self.world.world.state, 0 if self._memories is None else self.situation().item(0)

    def _plan(self, option: int, basis: Basis, cell: int | None = None) -> None:
        """Put in trace memory which of its choices the present state takes, and their values."""
        choices, estimate = self.simulation.choices(self._present()), self.estimate
        values = np.full(len(choices.offered), np.nan)
        if estimate is not None and cell is not None and estimate.knows(cell):
            q = estimate.q[estimate.options(cell)]
            values[choices.numbers] = np.where(np.isfinite(q), q, np.nan)
        self.values.remember(self.situation(), values, choices.numbers[option])
        self.basis = basis

    def _resolved(self, here: States, impasse: Impasse, items: list[int] | None) -> None:
        """Record `impasse`, and see that the plan is one of its `items`."""
        planned = self.values.recall(here)
        if items and (planned is None or planned[1] not in items):
            offered = len(self.simulation.choices(self._present()).offered)
            values = np.full(offered, np.nan) if planned is None else planned[0]
            shuffled = self.random.permutation(items)
            choice = int(shuffled[np.nan_to_num(values[shuffled], nan=-np.inf).argmax()])
            self.values.remember(here, values, choice)
            self.basis = "values" if np.isfinite(values[choice]) else "trial"
        self.episode.impasses.append(impasse)
        self.learning.events.announce("after_learning", impasse)

    def _teach(self, cases: Cases, title: str, random: np.random.Generator) -> None:
        """Put `cases` in the place of those that they bring up to date, and compile."""
        learning, percepts = self.learning, self.rulebook.percepts
        withdrawn = learning.experience.withdraw(title, cases, percepts)
        if len(cases):
            learning.take(cases, title, exact=True, surprised=True, random=random)
        elif withdrawn and learning.compiler is not None and learning.experience.titles:
            learning.compile(learning.compiler, random)
        elif withdrawn and learning.compiler is not None:  # no evidence is left for any rule
            learned = self.rulebook.learned
            self.rulebook.advise((), [name for name, rule in learned.items() if not rule.planted])
        self.simulation.ask(self._model(None))
