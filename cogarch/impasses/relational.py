"""Resolving an impasse in a world that gives facts, where a state may have 10,000 options.

Rehearsal therefore generates only the successor that it takes, and a plan lets only the leading
options of each state into working memory.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from cogarch.impasses.episode import Impasse
from cogarch.impasses.resolver import Planned, Stop, Workspace
from cogarch.impasses.search import Search
from cogarch.learning.from_facts import compile_policy, observe
from cogarch.world import GOAL, OPEN, Options, States
from cogarch.world.facts import FactWorld
from learners.graph import CANDIDATE
from learners.relational.playing import MOST_DETOURS, patience
from learners.relational.searching import WidthSearch
from learners.relational.universe import Array
from learners.sweep import Sweep

LEADERS = 3
BEFORE_PRACTICE = (60_000, 150_000)  # states
_ONE = np.array([0, 1], np.int32)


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
        self._rehearsed: list[int] = []  # the actions of the latest rehearsal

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
        for states in self._allowances():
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
        if self._withdrawn is not None and self._withdrawn[0] == items:
            impasse.withdrawn = self._withdrawn[1]
            impasse.rehearsed = tuple(map(self.world.action, self._rehearsed))
        if stop is None and not (self.world.watched() or self.world.shortlists):
            with self.workspace.exploring():
                self._shorten_plan(here)
        return stop

    def _allowances(self) -> Iterator[int]:
        """Yield the states that the episode may have expanded, at the end of each search."""
        workspace, learning = self.workspace, self.workspace.learning
        # Practice cannot be cut short, so it has no place under a limit of time.
        if not (learning.frozen or learning.compiler is None or workspace.bound.seconds):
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
        """Return how the rehearsal failed, or nothing."""
        workspace, world, problem = self.workspace, self.world, self.world.problem
        episode, bound, visited = workspace.episode, workspace.bound, {*workspace.trace.visited}
        steps_left = min(bound.steps, world.horizon or bound.steps) - len(episode.steps)
        way: list[tuple[States, Array, int]] = []
        self._rehearsed = []
        fewest, idle, kind, watched = np.inf, 0, OPEN, world.watched()
        while kind == OPEN:
            unmet = problem.unmet(state).item()
            fewest, idle = (unmet, 0) if unmet < fewest else (fewest, idle + 1)
            if len(way) >= steps_left or episode.expanded >= bound.states or workspace.exhausted(0):
                return "limit"
            if idle > patience(problem):
                return "repeat"
            options = world.options(state)
            episode.expanded += 1
            for option in (leaders := self._leaders(state, options, items)).tolist():
                after, kinds = world.successors(
                    state, Options(_ONE, options.actions[option : option + 1])
                )
                if (key := world.key(after)) not in visited:
                    break
            else:
                return "repeat" if len(leaders) else "dead-end"
            shown = leaders[: max(LEADERS, leaders.tolist().index(option) + 1)]
            if way and not watched:
                way.append((state, options.actions[shown], shown.tolist().index(option)))
            else:
                way.append((state, options.actions, option))
            visited.add(key)
            self._rehearsed.append(int(options.actions[option]))
            state, kind, items = after, kinds.item(), None
        if kind != GOAL:
            return "dead-end"
        advisers = workspace.learning.rulebook.advisers()
        for state, actions, option in way:
            world.shortlists[world.key(state)] = actions
            workspace.trace.remember(
                state, Planned(option, "advice", np.full(len(actions), np.nan), advisers)
            )
        return ""

    def _leaders(self, state: States, options: Options, items: list[int] | None) -> Array:
        """Return the options that the rules favour most, in order. Equal ones are drawn."""
        rows = self.world.perceive(state, options)
        ranks, costs, _ = self.judge.rank(state, options.starts, rows, True, items)
        costs += 1e-6 * self.workspace.random.random(len(costs))
        leaders = np.flatnonzero(ranks >= CANDIDATE)
        if len(leaders) > 50 * MOST_DETOURS:
            leaders = leaders[np.argpartition(costs[leaders], MOST_DETOURS)[:MOST_DETOURS]]
        return leaders[np.argsort(costs[leaders])[:MOST_DETOURS]]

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
            state = world.successors(state, Options(_ONE, actions[[planned.option]]))[0]
