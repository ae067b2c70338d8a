"""Practice on the problem backwards, which tells the world something of the problem forwards."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from cogarch.impasses.resolver import Workspace
from cogarch.world import BatchWorld, States
from learners.graph import GOAL, TIED
from learners.guide import Guide
from learners.space import Bound, Expansion, ProblemSpace
from learners.sweep import Sweep

JITTER = 0.1  # of a step's cost, so that each attempt finds another way
PATIENCE, DOUBLING = 1_000, 10  # states without progress, and attempts after which that doubles
UNRULED = 3  # times as many backwards, where no percepts are needed and states are cheap


class _Unruled:
    """A world whose options no rule knows."""

    def __init__(self, world: BatchWorld, random: np.random.Generator) -> None:
        self.world, self.random, self.key_size = world, random, world.key_size

    def expand(self, states: States, advised: bool) -> Expansion:
        options = self.world.options(states)
        successors, kinds = self.world.successors(states, options)
        costs = 1 + JITTER * self.random.random(len(kinds))
        return Expansion(options.starts, successors, kinds, np.full_like(kinds, TIED), costs)


def while_it_progresses(space: ProblemSpace, attempt: int, times: int = 1) -> Iterator[int]:
    """Yield how many more states to expand, until none has been a step forward for too long.

    An order that suits a problem shows it soon, so many short attempts beat a few long ones.
    """
    patience = int(times * PATIENCE * 2 ** (attempt / DOUBLING))
    spread = space.guide.spread if isinstance(space.guide, Guide) else None
    while (more := (spread.best_at if spread else 0) + patience - space.expanded) > 0:
        yield more


class BackwardSearch:
    """One attempt at the problem backwards. Its ways are states, from the goal on."""

    def __init__(self, workspace: Workspace, version: BatchWorld, attempt: int) -> None:
        with workspace.practising(version, workspace.bound.states) as own, own.exploring():
            most, memory = own.bound.states - own.episode.expanded, own.bound.memory
            space = self.space = own.open(
                ProblemSpace(_Unruled(version, own.random), version.state)
            )
            guide = space.guide = Guide(space, progress=version.progress_measures, eager=True)
            for more in while_it_progresses(space, attempt, UNRULED):
                space.bound = Bound(min(space.expanded + more, most), memory)
                ending = Sweep().learn(space, own.random).ending
                if ending != "bound" or space.spent or space.expanded >= most:
                    break
        self._best = guide.spread.best if guide.spread else 0

    def ways(self, forward: Callable[[], ProblemSpace]) -> Iterator[States]:
        """Yield ways worth trying. `forward` gives the latest search, which may have met this."""
        whole = self._through(forward())
        if whole is None and (farthest := self._farthest()) is not None:
            yield farthest
            whole = self._through(forward())
        if whole is not None:
            yield whole

    def _farthest(self) -> States | None:
        """Return the way to its goal, or else to the state with the most progress."""
        goals = np.flatnonzero(self.space.nodes["kind"] == GOAL)
        return self.space.way_to(goals[:1] if len(goals) else np.array([self._best]))

    def _through(self, forward: ProblemSpace) -> States | None:
        """Return a whole way back to the start, if the two searches have a state in common."""
        if forward.model.key_size != self.space.model.key_size:  # rules keep structure in it
            return None
        shared = forward.find(self.space.states)
        if (there := forward.way_to(shared[shared >= 0])) is None:
            return None
        back = self.space.way_to(self.space.find(there[-1:]))
        return None if back is None else np.concatenate([back[:-1], there[::-1]])
