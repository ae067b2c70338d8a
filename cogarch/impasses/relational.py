"""Resolving an impasse in a world that gives facts, where a state may have 10,000 options.

Rehearsal therefore generates only the successor that it takes, and a plan lets only the leading
options of each state into working memory.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from cogarch.impasses.episode import Impasse
from cogarch.impasses.following import LEADERS, ONE, Walk, by_an_agenda, follow
from cogarch.impasses.resolver import Planned, Stop, Workspace
from cogarch.impasses.search import Search
from cogarch.learning.from_facts import compile_policy, observe
from cogarch.world import Options, States
from cogarch.world.facts import FactWorld
from learners.relational.searching import WidthSearch
from learners.sweep import Sweep

BEFORE_PRACTICE = (60_000, 150_000)  # states


class RelationalSearch:
    """Follows the advice as far as it leads. Where that fails, it searches by the goals."""

    def __init__(self, workspace: Workspace) -> None:
        assert isinstance(workspace.world, FactWorld)
        self.workspace, self.world, self.judge = workspace, workspace.world, workspace.judge
        learner = workspace.learning.learner
        if learner == Sweep():
            learner = WidthSearch(self.world.problem, self.judge.outer)
        self.search = Search(workspace, learner, generalise=False)
        self.world.shortlists.clear()
        self._withdrawn: tuple[list[int], str] | None = None  # the items, and why
        self._rehearsed: Walk | None = None

    def arrive(self, here: States) -> None:
        self._withdrawn = None
        self.search.arrive(here)

    def rehearse(self, here: States, items: list[int]) -> None:
        """Follow the advice, passing over options that lead back. If it wins, that is the plan."""
        if self.judge.remembers:
            self.search.rehearse(here, items)
        elif self._withdrawn is None or self._withdrawn[0] != items:
            with self.workspace.exploring():
                self._withdrawn = items, self._follow(here, items)

    def resolve(self, here: States, items: list[int] | None, impasse: Impasse) -> Stop | None:
        """Search. While the agent learns, a search that drags on gives way to practice."""
        workspace, bound = self.workspace, self.workspace.bound
        self.world.shortlists.clear()
        if self._withdrawn is not None and self._withdrawn[0] == items and self._rehearsed:
            impasse.withdrawn = self._withdrawn[1]
            impasse.rehearsed = tuple(map(self.world.action, self._rehearsed.actions))
        stop = None
        for states in () if self._reordered(here, impasse) else self._allowances():
            workspace.bound = replace(bound, states=states)
            try:
                stop = self.search.resolve(here, items, impasse)
            finally:
                workspace.bound = bound
            if stop is None or stop.reason != "budget" or states == bound.states:
                break
            if self._practise(here, items):
                stop, impasse.ending = None, "first-solution"
                impasse.note = "It practised on easier problems, and the new rules found the way"
                break
        if stop is None and not (self.world.watched() or self.world.shortlists):
            with self.workspace.exploring():
                self._shorten_plan(here)
        return stop

    @property
    def _may_practise(self) -> bool:
        """Practice cannot be cut short, so it has no place under a limit of time."""
        learning = self.workspace.learning
        return not (learning.frozen or learning.compiler is None or self.workspace.bound.seconds)

    def _reordered(self, here: States, impasse: Impasse) -> bool:
        """Where there is no practice to mend the rules, try them by an agenda. Say if that wins."""
        workspace, world, walk = self.workspace, self.world, self._rehearsed
        if self._may_practise or world.watched() or not (self._withdrawn and walk and walk.moves):
            return False
        before = workspace.episode.expanded
        with workspace.exploring():
            if not (steps := by_an_agenda(workspace, world, here, walk)):
                return False
        advisers = workspace.learning.rulebook.advisers()
        for state, count, option in steps:  # where a state comes twice, its last step stays
            unknown = np.broadcast_to(np.nan, count)
            workspace.trace.remember(state, Planned(option, "values", unknown, advisers))
        impasse.ending, impasse.expanded = "first-solution", workspace.episode.expanded - before
        impasse.note = "It put first the goals that the advice had left, and the advice then won"
        return True

    def _allowances(self) -> Iterator[int]:
        """Yield the states that the episode may have expanded, at the end of each search."""
        workspace = self.workspace
        if self._may_practise:
            for states in BEFORE_PRACTICE:
                until = workspace.episode.expanded + states // self.world.problem.slowness
                yield min(until, workspace.bound.states)
        yield workspace.bound.states

    def _practise(self, here: States, items: list[int] | None) -> bool:
        """Improve the rules with this problem among those at hand. Return whether they now win."""
        workspace, world, learning = self.workspace, self.world, self.workspace.learning
        workspace.space = None
        with workspace.exploring():
            if not world.observed:
                observe(learning, world, None, True, workspace.episode.title, workspace.random)
            if not world.observed:  # it is too large
                return False
            compile_policy(learning, workspace.random, settle=False)
            world.adopt(learning.rulebook.percepts)
            learning.rulebook.route()
            return not (self.judge.remembers or self._follow(here, items))

    def _follow(self, state: States, items: list[int] | None) -> str:
        """Rehearse. Return how that failed, or else make it the plan."""
        workspace, world = self.workspace, self.world
        walk = self._rehearsed = follow(workspace, world, state, items)
        advisers = workspace.learning.rulebook.advisers()
        for state, actions, option in () if walk.failure else walk.moves:
            world.shortlists[world.key(state)] = actions
            unknown = np.full(len(actions), np.nan)
            workspace.trace.remember(state, Planned(option, "advice", unknown, advisers))
        return walk.failure

    def _shorten_plan(self, state: States) -> None:
        """Let in only the options of highest value, in each state of the plan after the first."""
        world, trace, first = self.world, self.workspace.trace, state
        while (planned := trace.recall(state)) and planned.values is not None:
            actions = world.options(state).actions
            if state is not first:
                best = np.argsort(-np.nan_to_num(planned.values), kind="stable")[:LEADERS].tolist()
                shown = list(dict.fromkeys([planned.option, *best]))
                world.shortlists[world.key(state)] = actions[shown]
                trace.remember(state, planned._replace(option=0, values=planned.values[shown]))
            state = world.successors(state, Options(ONE, actions[[planned.option]]))[0]
