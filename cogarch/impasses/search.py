"""Resolving an impasse by search in a problem space (solver paper, section 2.5 and figure 3)."""

from __future__ import annotations

import math
import sys
import warnings
from collections import ChainMap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from cogarch.errors import LearningWarning
from cogarch.impasses.episode import Basis, Impasse
from cogarch.impasses.resolver import OUT_OF_TIME, Planned, Stop, Workspace
from cogarch.learning.cases import Cases
from cogarch.learning.from_search import search_cases
from cogarch.learning.subroutines import WorldSubroutines, subroutine_cases
from cogarch.rules.ruled_world import RuledWorld
from cogarch.world import OPEN, States, Steps
from learners.space import Ending, Learner, ProblemSpace, Values
from learners.sweep import Sweep

FIRST_LOOK = 500  # states of study, before it is asked whether the rest can be afforded
Way: TypeAlias = Sequence[tuple[int, int]]  # each node on it, and the edge taken from there


class Rehearsal(NamedTuple):
    """Advice that has been followed in the workspace's problem space, from the present state."""

    items: list[int] | None
    withdrawn: str  # why the advice was, or "" if there was none to follow
    nodes: list[int]  # from which it took a step


class Search:
    """Finds a whole way to the goal, in a world that has no chance in it and can be put back."""

    def __init__(
        self, workspace: Workspace, learner: Learner | None = None, generalise: bool = True
    ) -> None:
        self.workspace, self.learning = workspace, workspace.learning
        self.learner, self.generalise = learner or self.learning.learner, generalise
        self.steps: Steps = workspace.world  # of its problem spaces
        self._rehearsed: Rehearsal | None = None

    def arrive(self, here: States) -> None:
        self._rehearsed = None

    def rehearse(self, here: States, items: list[int]) -> None:
        """Follow the advice in a problem space, once. If it reaches the goal, that is the plan."""
        if self._rehearsed is not None and self._rehearsed.items == items:
            return
        space = self._open(here, items)
        with self._exploring():
            path, end = space.follow()
        unadvised = end == "tie" and len(path) == 1
        left = path if end == "repeat" else path[:-1]
        self._rehearsed = Rehearsal(items, "" if unadvised else end, left)
        if end == "goal":
            values = self.workspace.values = Values(space.back_up(), "first-solution")
            way = list(zip(path[:-1], space.nodes["choice"][path[:-1]].tolist(), strict=True))
            self._remember(here, space, values, way, "advice")
            self._generalise(space, values, way, surprised=False)

    def resolve(self, here: States, items: list[int] | None, impasse: Impasse) -> Stop | None:
        """Have the learner find values, going on from where a rehearsal failed."""
        workspace = self.workspace
        if self._rehearsed is not None and self._rehearsed.items == items and workspace.space:
            _, impasse.withdrawn, nodes = self._rehearsed
            impasse.rehearsed = self._advised_actions(self._space, nodes)
        else:
            self._open(here, items)
        self._rehearsed, before = None, workspace.episode.expanded - self._space.expanded
        values, space = self._learn(here, items, impasse), self._space
        with self._exploring():
            way = space.plan(values.q)
            if way is not None and len(way) > self._steps_left:  # a shorter one may be in time
                ending: Ending = (
                    "first-solution" if space.breadth_first(self._steps_left) else "bound"
                )
                values = Values(space.back_up(), ending)
                way = space.plan(values.q)
        workspace.values, impasse.note = values, values.note
        impasse.ending, impasse.steps = values.ending, space.steps
        impasse.expanded = workspace.episode.expanded - before
        if values.note and space.allowance:
            warnings.warn(values.note, LearningWarning, stacklevel=1)
        if way is not None and len(way) <= self._steps_left:
            self._remember(here, space, values, way, "values")
            advisers = self.learning.rulebook.advisers()
            self._generalise(space, values, way, surprised=True)
            compiled = self.learning.rulebook.advisers() is not advisers
            if values.ending == "converged" and compiled and not values.pursuits:
                self._let_the_rules_decide(here, items, len(way))
            return None
        if values.ending == "converged" or (way is not None and values.ending != "bound"):
            note = "no way leads to the goal" + ("" if way is None else " within the horizon")
            return Stop("deadlock" if space.cut else "unsolvable", note)
        if workspace.overdue():
            return OUT_OF_TIME
        return Stop("budget", "the problem space reached its bound")

    def _learn(self, here: States, items: list[int] | None, impasse: Impasse) -> Values:
        with self._exploring():
            return self.learner.learn(self._space, self.workspace.random)

    def _advised_actions(self, space: ProblemSpace, nodes: list[int]) -> tuple[object, ...]:
        taken = space.nodes[nodes]
        if not len(taken := taken[taken["choice"] >= 0]):
            return ()
        with self.workspace.exploring():
            states = self.workspace.judge.outer(space.states[nodes[: len(taken)]])
            options = self.steps.options(states)
        actions = options.actions[options.starts[:-1] + taken["choice"] - taken["first"]]
        return tuple(map(self.steps.action, actions.tolist()))

    def _let_the_rules_decide(self, here: States, items: list[int] | None, steps: int) -> None:
        """Converged values are now rules, which decide (section 2.2) if they do as well."""
        learned = self.workspace.space, self.workspace.values
        try:
            space = self._open(here, items)
            with self._exploring():
                path, end = space.follow()
        finally:
            self.workspace.keep(*learned)  # these are still the impasse's
        if end == "goal" and len(path) - 1 <= steps:
            way = list(zip(path[:-1], space.nodes["choice"][path[:-1]].tolist(), strict=True))
            self._remember(here, space, Values(space.back_up(), "first-solution"), way, "advice")

    @property
    def _space(self) -> ProblemSpace:
        assert self.workspace.space is not None
        return self.workspace.space

    @property
    def _seconds_to_compile(self) -> float:
        """Once the way is found, the bound no longer presses."""
        return math.inf

    @property
    def _steps_left(self) -> int:
        """Until the world's horizon."""
        return (self.workspace.world.horizon or sys.maxsize) - len(self.workspace.episode.steps)

    def _open(self, here: States, items: list[int] | None) -> ProblemSpace:
        workspace, learning = self.workspace, self.learning
        workspace.close()
        self._rehearsed = None
        key, bound = workspace.trace.key(here), workspace.bound
        visited = [state for other, state in workspace.trace.visited.items() if other != key]
        left = replace(
            bound,
            states=max(bound.states - workspace.episode.expanded, 0),
            steps=max(min(bound.steps, self._steps_left), 1),
        )
        space = workspace.open(
            ProblemSpace(self._model(items), here, visited, learning.rewards, left)
        )
        kept = learning.experience.subroutines
        space.subroutines = WorldSubroutines(
            workspace.world, workspace.judge, ChainMap({}, kept) if learning.frozen else kept
        )
        return space

    def _model(self, items: list[int] | None) -> RuledWorld:
        return RuledWorld(self.workspace.world, self.workspace.judge, items)

    @contextmanager
    def _exploring(self) -> Iterator[None]:
        steps = self.steps
        before = steps.searched
        try:
            with self.workspace.exploring():
                yield
        finally:
            self.workspace.episode.inner += steps.searched - before

    def _remember(
        self, here: States, space: ProblemSpace, values: Values, way: Way, basis: Basis
    ) -> None:
        """Put the values along `way` in trace memory, so that later cycles need no search."""
        goals = {step.node: step.goals for step in values.pursuits}
        advisers, states = self.learning.rulebook.advisers(), space.states
        for node, edge in way:
            edges = space.edges_of(node)
            q = values.q[edges].copy()
            planned = Planned(edge - edges.start, basis, q, advisers, goals.get(node, ()))
            self.workspace.trace.remember(states[node] if node else here, planned)

    def _generalise(self, space: ProblemSpace, values: Values, way: Way, surprised: bool) -> None:
        """Make cases of the values, which in time become productions (section 2.6)."""
        workspace, learning = self.workspace, self.learning
        if learning.frozen or not self.generalise:
            return
        effort = space.expanded / len(way)
        if values.ending == "first-solution":
            with self._exploring():
                values = self._study(space, values)
            way = space.plan(values.q) or way
        exact = values.ending == "converged"
        if not (exact or learning.experience.wants(effort, workspace.random)):
            return
        with workspace.exploring():
            cases = Cases.joined(self._cases(space, values, way), learning.rulebook.percepts)
        title, seconds = workspace.episode.title, self._seconds_to_compile
        learning.take(cases, title, exact, surprised, workspace.random, seconds)

    def _cases(self, space: ProblemSpace, values: Values, way: Way) -> list[Cases]:
        workspace, path = self.workspace, [node for node, _ in way]
        cases = [search_cases(self.steps, workspace.judge, space, values.q, path, workspace.random)]
        if values.pursuits:
            cases += subroutine_cases(workspace.world, workspace.judge, space, values)
        return cases

    def _study(self, space: ProblemSpace, values: Values) -> Values:
        """Now and then, see a space through to the end: only that proves which options lose."""
        experience, before = self.learning.experience, space.expanded
        experience.tally.searched += before
        if not (allowance := min(experience.study_allowance(), space.allowance)):
            return values
        try:
            # Each open state needs expanding, so a space with too many is given up early.
            while 0 < (waiting := int((space.nodes["kind"] == OPEN).sum())) <= allowance:
                part = min(allowance, max(4 * waiting, FIRST_LOOK))
                space.bound = replace(space.bound, states=space.expanded + part)
                values = Sweep(converge=True).learn(space, self.workspace.random)
                if values.ending == "converged" or space.spent:
                    break
                allowance -= part
            return values if waiting else values._replace(ending="converged")
        finally:
            experience.tally.studied += space.expanded - before
            self.workspace.episode.studied += space.expanded - before
