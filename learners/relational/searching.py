"""Best-first search for a problem with a goal of many parts, where the advice has not sufficed.

Two queues take turns. One follows the advice, and counts a goal that is met as worth some straying
from it. The other trusts no advice: it prefers fewer unmet goals, and states that show something
*novel* (Lipovetzky and Geffner's best-first width search), so it cannot get lost on a plateau.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

import numpy as np

from learners import graph
from learners.graph import COST_UNIT, OPEN
from learners.kernels import njit
from learners.relational.problem import RelationalProblem
from learners.relational.universe import Array, mix
from learners.space import Ending, Expansion, Model, ProblemSpace, States, Values

GOAL_WORTH: Final = 4 * COST_UNIT  # in the log odds of the advice
LARGEST_BATCH, LARGEST_WORK = 128, 1 << 16  # states, and their options
NOVELTY_BITS: Final = 1 << 28
NODE_BITS: Final = 27
STEP = 0.02  # the cost of following the advice
ADVISED, NOVEL = range(2)


@dataclass(frozen=True)
class WidthSearch:
    """A `Learner` for `problem`. `outer` gives the problem's part of the space's states."""

    problem: RelationalProblem
    outer: Callable[[States], States]

    def learn(self, space: ProblemSpace, random: np.random.Generator) -> Values:
        """Grow `space` to a first solution, and return its exact values."""
        ending = self._grow(space)
        if ending == "bound":
            return Values(np.broadcast_to(np.nan, len(space.edges)), ending)
        return Values(space.back_up(), ending)

    def _grow(self, space: ProblemSpace) -> Ending:
        space.model = Regrets(space.model)
        queues, sizes = np.zeros((2, 1024), np.int64), np.zeros((2, graph.WAITING + 1), np.int64)
        sizes[:, graph.WAITING] = 1
        parents, seen = np.zeros(1024, np.int32), np.zeros(NOVELTY_BITS // 8, np.uint8)
        for turn in itertools.cycle((ADVISED, NOVEL)):
            if space.reached_goal:
                break
            space.beside = queues.nbytes + parents.nbytes
            if not (allowance := space.allowance):
                return "bound"
            branching = 1 + len(space.edges) // (1 + space.expanded)
            most = min(
                1 + space.expanded // 256, LARGEST_BATCH, 1 + LARGEST_WORK // branching, allowance
            )
            nodes = _take(space.nodes, queues[turn], sizes[turn], most)
            if not len(nodes):  # what is left, if anything, was passed over
                nodes = space.cheapest(most)
            if not len(nodes):
                if space.reopen():
                    continue
                return "converged"
            known = len(space.nodes)
            space.expand(nodes)
            if len(space.nodes) > len(parents):
                more = len(space.nodes) // 2 + len(space.nodes) - len(parents)
                parents, queues = np.pad(parents, (0, more)), np.pad(queues, ((0, 0), (0, more)))
            both = self.outer(space.states[np.concatenate([nodes, parents[nodes]])])
            novelty = _novelty(*self.problem.facts(both), self._unmet(both), seen)
            unmet = self._unmet(self.outer(space.states[known:]))
            _enter(space.nodes, space.edges, nodes, novelty, known, unmet, parents, queues, sizes)
        return "first-solution"

    def _unmet(self, states: States) -> Array:
        return self.problem.unmet(states).astype(np.int64)


class Regrets:
    """`model`, with each cost taken from that of the state's favourite option."""

    def __init__(self, model: Model) -> None:
        self.model, self.key_size = model, model.key_size

    def expand(self, states: States, advised: bool) -> Expansion:
        expansion = self.model.expand(states, advised)
        counts = np.diff(expansion.starts)
        least = np.minimum.reduceat(expansion.costs, expansion.starts[:-1][counts > 0])
        return expansion._replace(costs=expansion.costs - least.repeat(counts[counts > 0]) + STEP)


@njit(cache=True)
def _novelty(starts: Array, facts: Array, unmet: Array, seen: Array) -> Array:
    """Return 0 for each state with a fact that is new at its count of unmet goals, 1 for a new pair
    of facts, or else 2. The states' parents follow them: only a fact that those lack can be new."""
    count, last = (len(starts) - 1) // 2, 0
    for fact in facts:  # `facts.max()` takes over a second to compile
        last = max(last, fact)
    novelty, inherited = np.full(count, 2), np.zeros(last + 1, np.int32)
    for state in range(count):
        for place in range(starts[count + state], starts[count + state + 1]):
            inherited[facts[place]] = state + 1
        for place in range(starts[state], starts[state + 1]):
            if inherited[facts[place]] != state + 1:
                for other in range(starts[state], starts[state + 1]):
                    low, high = min(facts[place], facts[other]), max(facts[place], facts[other])
                    bit = np.int64(
                        mix(unmet[state] << 32 | low, high << 8) % np.uint64(NOVELTY_BITS)
                    )
                    if not seen[bit >> 3] & 1 << (bit & 7):
                        seen[bit >> 3] |= 1 << (bit & 7)
                        novelty[state] = min(novelty[state], int(low != high))
    return novelty


@njit(cache=True)
def _enter(
    nodes: Array, edges: Array, expanded: Array, novelty: Array, known: int, unmet: Array,
    parents: Array, queues: Array, sizes: Array,
) -> None:  # fmt: skip
    """Put the new nodes in both queues. An entry is a priority, over 27 bits of node."""
    for place, parent in enumerate(expanded):
        for edge in range(nodes[parent]["first"], nodes[parent]["first"] + nodes[parent]["count"]):
            node = np.int64(edges[edge]["target"])
            if node < known or unmet[node - known] < 0 or nodes[node]["cost"] == graph.FAR:
                continue
            left, cost = min(unmet[node - known], 0x3FFF), np.int64(nodes[node]["cost"])
            parents[node], unmet[node - known] = parent, -1
            advised = (cost + GOAL_WORTH * left) << NODE_BITS | node
            novel = (
                novelty[place] << 34 | left << 20 | min(cost >> 4, 0xFFFFF)
            ) << NODE_BITS | node
            for queue, entry in enumerate((advised, novel)):
                graph.push(queues[queue], sizes[queue, graph.WAITING], int(entry))
                sizes[queue, graph.WAITING] += 1


@njit(cache=True)
def _take(nodes: Array, queue: Array, sizes: Array, most: int) -> Array:
    taken, count = np.empty(most, np.int64), 0
    while count < most and sizes[graph.WAITING]:
        taken[count] = graph.pop(queue, sizes) & (1 << NODE_BITS) - 1
        count += nodes[taken[count]]["kind"] == OPEN
    return taken[:count]
