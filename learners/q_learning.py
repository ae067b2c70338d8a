"""The solver paper's learner: Q-learning by episodes that start at the impasse (section 2.5)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learners.graph import EXPANDED, GOAL, OPEN, PASSED_OVER, SETTLED
from learners.kernels import njit
from learners.space import ProblemSpace, Values

Array = NDArray[Any]
EPISODE, STEP, NODE, EDGE = range(4)  # where a run stands between calls of the kernel
_EPISODES_PER_CALL = 10_000


@dataclass(frozen=True)
class QLearning:
    """Explores at random, and updates one value a step. A state that the rules settle is terminal.

    Learning goes on, `episodes` at a time, for at most `rounds`, until the values have converged.
    Unless told to `converge`, it stops sooner if they give a way to the goal while new states still
    turn up. With `greed` above 0, that share of the steps take the best option known.
    """

    episodes: int = 20_000
    steps: int = 100
    alpha: float = 1.0
    greed: float = 0.0
    rounds: int = 50
    converge: bool = False

    def __post_init__(self) -> None:
        if min(self.episodes, self.steps, self.rounds) < 1:
            raise ValueError(f"{self}: need at least one episode, step and round")
        if not (0 < self.alpha <= 1 and 0 <= self.greed <= 1):
            raise ValueError(f"{self}: need 0 < alpha <= 1 and 0 <= greed <= 1")

    def learn(self, space: ProblemSpace, random: np.random.Generator) -> Values:
        """Return the values that the episodes leave; those not learned to be 0 are unknown."""
        q = learned = np.zeros(0)
        solved = False
        for _ in range(self.rounds):
            q = self._round(space, q, random)
            # A state may have been explored before one on the way to it was found to be settled.
            reach = space.within_reach()
            exact = np.where(reach, space.back_up(), np.nan)
            # A value still at its first 0 says nothing, unless the recorded model bears it out.
            learned = np.where(((q == 0) & (exact != 0)) | ~reach, np.nan, q)
            solved, closed = space.plan(learned) is not None, space.closed()
            if closed and not (exact > 0).any() and space.reopen():
                q[:] = 0
            elif closed and np.allclose(learned, exact, rtol=1e-9, atol=0, equal_nan=True):
                return Values(_with_settled_way(space, learned), "converged")
            elif not space.allowance or (solved and not closed and not self.converge):
                break
        return Values(learned, "first-solution" if solved else "bound")

    def _round(self, space: ProblemSpace, q: Array, random: np.random.Generator) -> Array:
        if space.nodes["kind"][0] == OPEN and space.allowance:
            space.expand(np.zeros(1, np.int64))
        place, seed = np.array([0, 0, 0, -1]), random.integers(1, 2**63, 1).astype(np.uint64)
        tested = np.zeros(1, np.bool_)  # whether the rules have been tried from each state
        by_kind, discount = space.rewards.by_kind(), space.rewards.discount
        while place[EPISODE] < self.episodes:
            q, tested = _covering(q, len(space.edges)), _covering(tested, len(space.nodes))
            tested[0] = True
            last = min(int(place[EPISODE]) + _EPISODES_PER_CALL, self.episodes)
            settings = last, self.steps, self.alpha, self.greed
            arrays = space.nodes, space.edges, q, tested, place, seed
            node = _episodes(*arrays, by_kind, discount, space.reopened, *settings)
            if node >= 0:
                if not space.allowance:
                    break
                space.settle(node)
                tested[node] = True
        return _covering(q, len(space.edges))[: len(space.edges)]


def _with_settled_way(space: ProblemSpace, q: Array) -> Array:
    """On the way's settled states, put the rules' choice first, so that new rules keep it."""
    for node, edge in space.plan(q) or ():
        if space.nodes["kind"][node] == SETTLED:
            q[space.edges_of(node)] = space.rewards.goal * space.rewards.discount
            q[edge] = space.rewards.goal
    return q


def _covering(array: Array, size: int) -> Array:
    return array if len(array) >= size else np.pad(array, (0, 2 * size - len(array)))


@njit(cache=True)
def _uniform(seed: Array) -> float:
    """Return the next number of a xorshift* generator, in [0, 1)."""
    state = seed[0]
    state ^= state >> np.uint64(12)
    state ^= state << np.uint64(25)
    state ^= state >> np.uint64(27)
    seed[0] = state
    return float((state * np.uint64(0x2545F4914F6CDD1D)) >> np.uint64(11)) / 2.0**53


@njit(cache=True)
def _episodes(
    nodes: Array,
    edges: Array,
    q: Array,
    tested: Array,
    place: Array,
    seed: Array,
    rewards: Array,
    discount: float,
    reopened: bool,
    episodes: int,
    steps: int,
    alpha: float,
    greed: float,
) -> int:
    """Run on from `place`. Return a state that the caller must look into first, or -1 when done."""
    least = PASSED_OVER if reopened else PASSED_OVER + 1
    while place[EPISODE] < episodes:
        node, edge = place[NODE], place[EDGE]
        kind = nodes[node]["kind"]
        if kind in (OPEN, EXPANDED) and not tested[node]:
            return int(node)
        first, count, best = nodes[node]["first"], 0, -1
        for option in range(first, first + nodes[node]["count"] if kind == EXPANDED else first):
            if edges[option]["rank"] >= least:
                count += 1
                best = option if best < 0 or q[option] > q[best] else best
        if edge >= 0:
            future = discount * max(q[best], 0.0) if count else 0.0
            q[edge] += alpha * (rewards[kind] + future - q[edge])
        if count == 0 or place[STEP] == steps or kind in (GOAL, SETTLED):
            place[EPISODE], place[STEP], place[NODE], place[EDGE] = place[EPISODE] + 1, 0, 0, -1
            continue
        if q[best] <= 0 or _uniform(seed) >= greed:
            skip, best = int(_uniform(seed) * count), first
            while skip or edges[best]["rank"] < least:
                skip -= edges[best]["rank"] >= least
                best += 1
        place[STEP], place[NODE], place[EDGE] = place[STEP] + 1, edges[best]["target"], best
    return -1
