"""Following the advice in a world that gives facts: for the whole goal, or for a part first."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cogarch.impasses.resolver import Workspace
from cogarch.world import GOAL, OPEN, Options, States
from cogarch.world.facts import FactWorld
from learners.graph import CANDIDATE
from learners.relational.playing import MOST_DETOURS, patience
from learners.relational.universe import Array

LEADERS = 3
AGENDAS = 6  # times that the goals which were left are put first
ONE = np.array([0, 1], np.int32)
Move = tuple[States, Array, int]  # a state, some of its options, and the one that is taken


class Walk(NamedTuple):
    """Where the advice led. `failure` is how it ended, or nothing if that was at the goal."""

    moves: list[Move]
    failure: str
    nearest: States  # the state with the fewest goals left

    @property
    def actions(self) -> list[int]:
        return [int(actions[option]) for _, actions, option in self.moves]


def follow(workspace: Workspace, world: FactWorld, state: States, items: list[int] | None) -> Walk:
    """Take the advice from `state`, passing over options that lead back."""
    problem, episode, own = world.problem, workspace.episode, world is workspace.world
    visited = {world.key(state), *(workspace.trace.visited if own else ())}
    moves: list[Move] = []
    fewest, nearest, idle, watched = np.inf, state, 0, world.watched()
    kind, longest = OPEN if own else problem.start_kind, _steps_left(workspace)
    while kind == OPEN:
        idle += 1
        if (unmet := problem.unmet(state).item()) < fewest:
            fewest, nearest, idle = unmet, state, 0
        spent = episode.expanded >= workspace.bound.states or workspace.exhausted(0)
        if len(moves) >= longest or spent:
            return Walk(moves, "limit", nearest)
        if idle > patience(problem):
            return Walk(moves, "repeat", nearest)
        options = world.options(state)
        episode.expanded += 1
        for option in (leaders := _leaders(workspace, world, state, options, items)).tolist():
            after, kinds = world.successors(state, Options(ONE, options.actions[[option]]))
            if (key := world.key(after)) not in visited:
                break
        else:
            return Walk(moves, "repeat" if len(leaders) else "dead-end", nearest)
        shown = leaders[: max(LEADERS, leaders.tolist().index(option) + 1)]
        if moves and not watched:
            moves.append((state, options.actions[shown], shown.tolist().index(option)))
        else:
            moves.append((state, options.actions, option))
        visited.add(key)
        state, kind, items = after, kinds.item(), None
    return Walk(moves, "" if kind == GOAL else "dead-end", nearest)


def by_an_agenda(
    workspace: Workspace, world: FactWorld, here: States, walk: Walk
) -> list[tuple[States, int, int]]:
    """Follow the advice again, at first for just the goals that `walk` did not reach.

    Rules that are nearly right tend to meet goals in an order that shuts others out. Return each
    state of a way to the goal, with how many options it has and the one to take; or nothing.
    """
    problem, agenda = world.problem, list[Array]()
    for _ in range(AGENDAS):
        true = [*problem.universe.static, *problem.facts(walk.nearest).items]
        left = np.setdiff1d(problem.universe.goal, true)
        if not 0 < len(left) < len(problem.universe.goal):
            break
        agenda.insert(0, left)
        state, way = here, list[tuple[States, int, int]]()
        for goal in (*agenda, None):
            aimed = world if goal is None else world.aiming_at(state, goal)
            walk = follow(workspace, aimed, state if goal is None else aimed.problem.start, None)
            if walk.failure and goal is None:
                break
            steps = [*_retraced(world, state, [*map(aimed.action, walk.actions)])]
            if walk.failure or len(steps) < len(walk.moves):
                return []
            way += [step[:3] for step in steps]
            state = steps[-1][3] if steps else state
        else:
            return way if len(way) <= _steps_left(workspace) else []
    return []


def _retraced(
    world: FactWorld, state: States, actions: list[object]
) -> Iterator[tuple[States, int, int, States]]:
    """Take `actions`, as users know them, until one is not offered: its twin may be instead."""
    for action in actions:
        offered = world.options(state).actions
        same = (n for n, each in enumerate(offered.tolist()) if world.action(each) == action)
        if (option := next(same, None)) is None:
            return
        after = world.successors(state, Options(ONE, offered[[option]]))[0]
        yield state, len(offered), option, after
        state = after


def _steps_left(workspace: Workspace) -> int:
    most = workspace.bound.steps
    return min(most, workspace.world.horizon or most) - len(workspace.episode.steps)


def _leaders(
    workspace: Workspace, world: FactWorld, state: States, options: Options, items: list[int] | None
) -> Array:
    """Return the options that the rules favour most, in order. Equal ones are drawn."""
    rows = world.perceive(state, options)
    ranks, costs, _ = workspace.judge.rank(state, options.starts, rows, True, items)
    costs += 1e-6 * workspace.random.random(len(costs))
    leaders = np.flatnonzero(ranks >= CANDIDATE)
    if len(leaders) > 50 * MOST_DETOURS:
        leaders = leaders[np.argpartition(costs[leaders], MOST_DETOURS)[:MOST_DETOURS]]
    return leaders[np.argsort(costs[leaders])[:MOST_DETOURS]]
