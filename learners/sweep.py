"""Best-first search, in the order that the rules suggest, with one backup of values after it."""

from dataclasses import dataclass

import numpy as np

from learners.space import Ending, ProblemSpace, Values

LARGEST_BATCH = 256
LARGEST_WORK = 1 << 18  # words of successors in a batch, so that Ctrl-C is heard in a huge world


@dataclass(frozen=True)
class Sweep:
    """The default learner. It stops at the first solution unless told to `converge`.

    Following the rules costs almost nothing, so the search runs straight through a state that they
    settle, and that state's +R arrives discounted by the steps that are left.
    """

    converge: bool = False

    def learn(self, space: ProblemSpace, random: np.random.Generator) -> Values:
        """Search `space`, and return the exact values of what was recorded."""
        ending = self._grow(space)
        if ending == "bound" and not space.reached_goal:
            return Values(np.broadcast_to(np.nan, len(space.edges)), ending)
        return Values(space.back_up(), ending)

    def _grow(self, space: ProblemSpace) -> Ending:
        while self.converge or not space.reached_goal:
            if not (allowance := space.allowance):
                return "bound"
            # A batch saves calls, but a large one would expand states that the best-first
            # order never needed. Where every state is needed, neither order nor advice matters.
            batch = LARGEST_BATCH if self.converge else 1 + space.expanded // 128
            if space.bound.seconds is not None:  # the clock is read only between batches
                batch = min(batch, 1 + space.expanded // 32)
            if batch > 1:
                work = len(space.edges) // max(space.expanded, 1) * space.states.shape[1]
                batch = min(batch, 1 + LARGEST_WORK // (work + 1))
            nodes = space.cheapest(min(batch, LARGEST_BATCH, allowance))
            if len(nodes):
                space.expand(nodes, advised=not (self.converge and space.reached_goal))
            elif space.reached_goal or not space.reopen():
                return "converged"
        return "first-solution"
