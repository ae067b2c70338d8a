"""One episode's problem spaces: rehearsing advice, and learning at an impasse."""

from __future__ import annotations

import warnings
from collections import ChainMap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np

from cogarch.engine.interrupts import interruptible
from cogarch.errors import LearningWarning
from cogarch.impasses.episode import Basis, Episode, Impasse, Reason
from cogarch.learning.loop import Learning
from cogarch.learning.subroutines import WorldSubroutines
from cogarch.rules.model import RuledWorld
from cogarch.rules.rulebook import Advisers
from cogarch.rules.scratch import Memories, Scratch
from cogarch.world import Options, States, Subgoal
from learners.graph import CHOSEN
from learners.space import ProblemSpace, Values
from memories.values import ValueMemory

Plan: TypeAlias = Sequence[tuple[int, int]]  # each node on the way, and the edge taken from it


class Rehearsal(NamedTuple):
    """Advice that has been followed in a problem space, from the present state."""

    model: RuledWorld
    items: list[int] | None
    withdrawn: str  # why the advice was, or "" if there was none to follow


class Planner:
    """Finds ways to the goal and keeps them in trace memory, as `values`.

    `items` are always the numbers of the options that the present decision may choose among.
    """

    def __init__(self, episode: Episode, learning: Learning, random: np.random.Generator) -> None:
        self.episode, self.learning, self.random = episode, learning, random
        self.world, self.rulebook = episode.world, learning.rulebook
        self.values = ValueMemory(0)
        self.basis: Basis = "values"  # of the plan that is being followed
        self.advisers: Advisers | None = None  # under which that plan was made
        self.involved: set[str] = set()  # written rules that have had a say
        self.space: ProblemSpace | None = None  # the latest, and what was learned in it
        self.learned: Values | None = None
        self._rehearsed: Rehearsal | None = None
        self._memories: Memories | None = None
        self._scratch: tuple[int, Scratch] | None = None
        self.start_afresh()

    def start_afresh(self) -> None:
        """Forget what was worked out under rules that have now changed."""
        remembers = self.rulebook.routes().remembers
        if self.values.key_size != self.world.key_size + remembers:
            self.values = ValueMemory(self.world.key_size + remembers)
            self._memories = Memories() if remembers else None
        self.values.forget()
        self._goals: dict[bytes, tuple[Subgoal, ...]] = {}
        self._rehearsed = self._scratch = None

    def situation(self) -> States:
        """Return the present state as a problem space sees it."""
        if self._memories is None:
            return self.world.state
        return np.insert(self.world.state, 0, self._memories.number(self.rulebook.engine), axis=1)

    def goals(self, state: States) -> tuple[Subgoal, ...]:
        """Return the subgoals that the plan has open in `state`, outermost first."""
        return self._goals.get(self.values.key(state), ()) if self._goals else ()

    def move_on(self) -> None:
        """Note that the world has moved, so that a failed rehearsal no longer counts."""
        self._rehearsed = None

    def ending(self) -> tuple[Reason, str] | None:
        """Return why the episode cannot go on from here, if there is more to it than a dead end."""
        return None

    def first_choice(self, options: Options, items: list[int]) -> int | None:
        """Return the option that the advice favours, unchecked."""
        standings = self._model(items).judge(self.situation(), options, True)[0].tolist()
        return standings.index(CHOSEN) if CHOSEN in standings else None

    def rehearse(self, here: States, items: list[int]) -> None:
        """Follow the advice in a problem space, once. If it reaches the goal, that is the plan."""
        if self._rehearsed is not None and self._rehearsed.items == items:
            return
        model = self._model(items)
        with self._exploring(self._open(model)) as space:
            path, end = space.follow()
        unadvised = end == "tie" and len(path) == 1
        self._rehearsed = Rehearsal(model, items, "" if unadvised else end)
        if end == "goal":
            self.learned = Values(space.back_up(), "first-solution")
            plan = list(zip(path[:-1], space.nodes["choice"][path[:-1]].tolist(), strict=True))
            self._remember(here, space, self.learned, plan, "advice")
            self._generalise(model, space, self.learned, plan, surprised=False)

    def resolve(self, here: States, kind: str, items: list[int] | None) -> bool:
        """Learn at an impasse (solver paper, section 2.5). Return whether the goal was reached."""
        model, space, withdrawn = self._problem_space(items)
        with self._exploring(space):  # which then puts the world back
            values = self.learned = self.learning.learner.learn(space, self.random)
        plan = space.plan(values.q)

        impasse = self._impasse(kind, items)
        impasse.withdrawn, impasse.ending = withdrawn, values.ending
        impasse.expanded, impasse.steps = space.expanded, space.steps
        self.episode.impasses.append(impasse)
        if plan is not None:
            self._remember(here, space, values, plan, "values")
            self._generalise(model, space, values, plan, surprised=True)
        self.learning.events.announce("after_learning", impasse)
        return plan is not None

    def _problem_space(self, items: list[int] | None) -> tuple[RuledWorld, ProblemSpace, str]:
        """Go on from where a rehearsal failed, and say why it did; or else open a new space."""
        rehearsed, self._rehearsed = self._rehearsed, None
        if rehearsed is not None and rehearsed.items == items and self.space is not None:
            return rehearsed.model, self.space, rehearsed.withdrawn
        model = self._model(items)
        return model, self._open(model), ""

    def _impasse(self, kind: str, items: list[int] | None) -> Impasse:
        actions = self.world.options(self.world.state).actions.tolist()
        among = tuple(self.world.action(actions[i]) for i in (items or range(len(actions))))
        return Impasse(len(self.episode.steps), kind, among)

    def _remember(
        self, here: States, space: ProblemSpace, values: Values, plan: Plan, basis: Basis
    ) -> None:
        """Put the values along `plan` in trace memory, so that later cycles need no search."""
        for node, edge in plan:
            edges = space.edges_of(node)
            state = space.states[node] if node else here
            self.values.remember(state, values.q[edges].copy(), edge - edges.start)
        self._goals = {
            self.values.key(space.states[step.node] if step.node else here): step.goals
            for step in values.pursuits
        }
        self.basis, self.advisers = basis, self.rulebook.advisers()

    def _generalise(
        self, model: RuledWorld, space: ProblemSpace, values: Values, plan: Plan, surprised: bool
    ) -> None:
        """Have the values made into cases and productions (section 2.6), and count the cost."""
        path, title, before = [node for node, _ in plan], self.episode.title, space.expanded
        try:
            self.learning.absorb(model, space, values, path, title, surprised, self.random)
        finally:
            self.episode.expanded += space.expanded - before
            self.episode.studied += space.expanded - before

    def _open(self, model: RuledWorld) -> ProblemSpace:
        start, bound = self.situation(), self.learning.bound
        key = self.values.key(start)
        visited = [state for other, state in self.values.visited.items() if other != key]
        left = replace(bound, states=max(bound.states - self.episode.expanded, 0))
        self.space = self.learned = None  # so that two large spaces are never held at once
        self.space = ProblemSpace(model, start, visited, self.learning.rewards, left)
        kept = self.learning.experience.subroutines
        self.space.subroutines = WorldSubroutines(
            model, ChainMap({}, kept) if self.learning.frozen else kept
        )
        return self.space

    @contextmanager
    def _exploring(self, space: ProblemSpace) -> Iterator[ProblemSpace]:
        before = space.expanded
        try:
            with interruptible(self.rulebook.engine.control):
                yield space
        finally:
            self.episode.expanded += space.expanded - before
            self.world.put_back()

    def _model(self, items: list[int] | None) -> RuledWorld:
        rulebook, engine = self.rulebook, self.rulebook.engine
        general = rulebook.routes().general
        if not (general or rulebook.advises_in_rete or rulebook.decides_otherwise):
            return RuledWorld(self.world, rulebook, None, self.involved, items)
        if self._scratch is None or self._scratch[0] != engine.recognition.version:
            scratch = Scratch(engine, rulebook.percepts, self._memories)
            self._scratch = engine.recognition.version, scratch
        if general:
            cause = f"{general[0]} tests more than one option's percepts"
            effect = "each state of a problem space goes through working memory, which is slower"
            warnings.warn(f"{cause}, so {effect}", LearningWarning, stacklevel=1)
        return RuledWorld(self.world, rulebook, self._scratch[1], self.involved, items)
