"""Practice on the problem backwards, which tells the world something of the problem forwards."""

from __future__ import annotations

import numpy as np

from cogarch.impasses.resolver import Workspace
from cogarch.world import BatchWorld, States
from learners.graph import TIED
from learners.guide import Guide
from learners.space import Bound, Expansion, ProblemSpace
from learners.sweep import Sweep

JITTER = 0.1  # of a step's cost, so that each try finds another way


class _Unruled:
    """A world whose options no rule knows."""

    def __init__(self, world: BatchWorld, random: np.random.Generator) -> None:
        self.world, self.random, self.key_size = world, random, world.key_size

    def expand(self, states: States, advised: bool) -> Expansion:
        options = self.world.options(states)
        successors, kinds = self.world.successors(states, options)
        costs = 1 + JITTER * self.random.random(len(kinds))
        return Expansion(options.starts, successors, kinds, np.full_like(kinds, TIED), costs)


def work_backwards(workspace: Workspace, states: int) -> bool:
    """Search so many states of the world backwards. Return whether its percepts have changed."""
    if (version := workspace.world.backwards()) is None:
        return False
    with workspace.practising(version, states) as own, own.exploring():
        bound = Bound(own.bound.states - own.episode.expanded, own.bound.memory)
        space = own.open(ProblemSpace(_Unruled(version, own.random), version.state, bound=bound))
        if version.has_progress:
            space.guide = Guide(space, progress=version.progress_measures, eager=True)
        plan = space.plan(Sweep().learn(space, own.random).q)
        way = None if plan is None else [0, *space.edges["target"][[edge for _, edge in plan]]]
    return workspace.world.came_back(None if way is None else space.states[way])
