"""The bounded problem space that an impasse opens (solver paper, section 2.5 and figure 3)."""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from learners import graph
from learners.graph import EDGES, EXPANDED, GOAL, GOALS, NODES, OPEN, SETTLED, VISITED, WAITING
from learners.subgoals import Pursuit, Subroutines

States: TypeAlias = NDArray[np.uint32]  # one snapshot a row
Nodes: TypeAlias = NDArray[np.int64]
Ending: TypeAlias = Literal["converged", "first-solution", "bound"]


class Expansion(NamedTuple):
    """The options of a batch of states. State i has those from `starts[i]` to `starts[i + 1]`."""

    starts: NDArray[np.int32]
    successors: States
    kinds: NDArray[np.uint8]  # of each successor: OPEN, GOAL or LOST
    ranks: NDArray[np.uint8]  # of each option: CUT, PASSED_OVER, CANDIDATE or CHOSEN
    costs: NDArray[np.float64]  # how far the rules advise against it; above 0
    # Given how far the states are thought to be from the goal, says how far the successors are.
    estimate: Callable[[NDArray[np.float64]], NDArray[np.float64]] | None = None


class Model(Protocol):
    """A world as the rules see it. Two states are the same if their first `key_size` words are."""

    key_size: int

    def expand(self, states: States, advised: bool) -> Expansion:
        """Return the options of `states`. Unless `advised`, learned rules need not be asked."""


@dataclass(frozen=True)
class Rewards:
    """The paper's +R for the goal or a settled state, and -R for one the agent has been in."""

    goal: float = 1.0
    visited: float = -1.0
    discount: float = 0.99

    def __post_init__(self) -> None:
        if not (self.goal > 0 >= self.visited and 0 < self.discount < 1):
            raise ValueError(f"{self}: need goal > 0, visited <= 0 and 0 < discount < 1")

    def by_kind(self) -> NDArray[np.float64]:
        """Return the reward for entering each kind of state."""
        rewards = np.zeros(VISITED + 1)
        rewards[GOAL] = rewards[SETTLED] = self.goal
        rewards[VISITED] = self.visited
        return rewards

    def steps(self, values: ArrayLike) -> NDArray[np.float64]:
        """Return the steps to the goal that `values` stand for. A value of 0 is infinitely far."""
        with np.errstate(divide="ignore"):
            discounted = np.log(np.divide(values, self.goal)) / np.log(self.discount)
        steps: NDArray[np.float64] = 1 + np.round(discounted)
        return steps


@dataclass(frozen=True)
class Bound:
    """Limits on one problem: states expanded, bytes held, steps along one path, and seconds."""

    states: int = 1_000_000
    memory: int = 1_200_000_000
    steps: int = 20_000
    seconds: float | None = None

    def __post_init__(self) -> None:
        if self.states < 0 or min(self.memory, self.steps) < 1:
            raise ValueError(f"{self}: a bound cannot be negative, nor allow no memory or steps")
        if self.seconds is not None and not self.seconds > 0:
            raise ValueError(f"{self}: need seconds > 0, or None")


class Values(NamedTuple):
    """What a learner found: Q for each edge of the space (NaN if unknown), and how it ended."""

    q: NDArray[np.float64]
    ending: Ending
    pursuits: Sequence[Pursuit] = ()  # a hierarchical learner's way, with the subgoals on it
    note: str = ""  # if it did not learn in its usual way: what it did, for the user


class Learner(Protocol):
    """Reinforcement learning in a problem space."""

    def learn(self, space: ProblemSpace, random: np.random.Generator) -> Values:
        """Explore `space` within its bound. Greedy choice on the values should reach a reward."""


class Turns(Protocol):
    """Other frontiers, that take turns with a space's own: see `learners.guide`."""

    @property
    def nbytes(self) -> int:
        """The memory that they hold."""

    def admit(self, parents: Nodes, expansion: Expansion) -> None:
        """Note the latest expansion."""

    def take(self, most: int) -> Nodes | None:
        """Return some open states, or None if it is the turn of the space's own frontier."""

    def credit(self, way: Nodes) -> float | None:
        """Return the share of `way` that learned values led to, if they had their chance."""


class ProblemSpace:
    """The states met from `start`, which is node 0. `visited` are the -R terminal states."""

    def __init__(
        self,
        model: Model,
        start: States,
        visited: Sequence[States] = (),
        rewards: Rewards = Rewards(),
        bound: Bound = Bound(),
    ) -> None:
        self.model, self.rewards, self.bound = model, rewards, bound
        self.expanded = 0
        self.reopened = False
        self.subroutines: Subroutines | None = None  # set if the world names its subgoals
        self.guide: Turns | None = None
        self.steps = 0  # taken in RGoal's episodes
        known = 1 + len(visited)
        room = 1 << (known + 512).bit_length()
        self._states = np.empty((room, start.shape[1]), np.uint32)
        self._nodes = np.empty(room, graph.NODE)
        self._edges = np.empty(room, graph.EDGE)
        self._frontier = np.empty(room, np.int64)
        self._table = np.full(2 * room, -1, np.int32)
        self._sizes = np.array([known, 0, 1, 0, 0])
        self._spare = room - known  # options that surely fit before any array must grow
        self._nbytes = 0
        self.beside = 0  # bytes that a learner holds for the states here
        # Given the bytes held here: whether time, or memory with the model's own, has run out.
        self.exhausted: Callable[[int], bool] | None = None
        self._states[:known] = np.concatenate([start, *visited])
        self._nodes[1:known] = (0, 0, -1, graph.FAR, VISITED)
        self._nodes[0], self._frontier[0] = (0, 0, -1, 0, OPEN), 0
        graph.index(self._states, self._table, 0, known, model.key_size)

    @property
    def states(self) -> States:
        """A snapshot for each node."""
        return self._states[: self._sizes[NODES]]

    @property
    def nodes(self) -> graph.Array:
        """The nodes, as `learners.graph` lays them out."""
        return self._nodes[: self._sizes[NODES]]

    @property
    def edges(self) -> graph.Array:
        """The edges, as `learners.graph` lays them out."""
        return self._edges[: self._sizes[EDGES]]

    @property
    def reached_goal(self) -> bool:
        """Whether a way to the goal has been recorded."""
        return bool(self._sizes[GOALS])

    @property
    def cut(self) -> bool:
        """Whether written rules have forbidden any option."""
        return bool(self._sizes[graph.CUTS])

    @property
    def nbytes(self) -> int:
        """The memory that it holds, with what a learner and a guide hold for it."""
        return self._nbytes + self.beside + (self.guide.nbytes if self.guide else 0)

    @property
    def spent(self) -> bool:
        """Whether the memory or the time has been used up."""
        held = self.nbytes
        return held > self.bound.memory or (self.exhausted is not None and self.exhausted(held))

    @property
    def allowance(self) -> int:
        """How many more states may be expanded."""
        return 0 if self.spent else self.bound.states - self.expanded

    def edges_of(self, node: int) -> slice:
        """Return where the options of `node` lie in `edges`, and in a learner's values."""
        first, count, *_ = self._nodes[node].item()
        return slice(first, first + count)

    def edges_from(self, nodes: Nodes) -> Nodes:
        """Return the numbers of the edges of each of `nodes` in turn."""
        first, counts = self._nodes["first"][nodes], self._nodes["count"][nodes]
        edges: Nodes = (first - counts.cumsum() + counts).repeat(counts) + np.arange(counts.sum())
        return edges

    def sources(self) -> Nodes:
        """Return the node that each edge leaves."""
        expanded = np.flatnonzero(self.nodes["count"])
        order = expanded[np.argsort(self.nodes["first"][expanded])]
        return order.repeat(self.nodes["count"][order])

    def cheapest(self, most: int) -> Nodes:
        """Take the open states that the rules favour most. The caller must expand them."""
        if self.guide and (guided := self.guide.take(most)) is not None:
            return guided
        nodes: Nodes = graph.cheapest(self._nodes, self._frontier, self._sizes, most)
        return nodes

    def expand(self, nodes: Nodes, advised: bool = True) -> None:
        """Ask the model for the successors of the open `nodes`, and record them."""
        expansion = self.model.expand(self._states.take(nodes, axis=0), advised)
        if len(expansion.kinds) > self._spare:
            self._make_room(len(expansion.kinds))
        self._spare -= len(expansion.kinds)
        self.expanded += len(nodes)
        arrays = self._states, self._nodes, self._edges, self._table, self._frontier, self._sizes
        graph.record(*arrays, self.model.key_size, self.reopened, nodes, *expansion[:5])
        if self.guide:
            self.guide.admit(nodes, expansion)

    def follow(self, node: int = 0) -> tuple[list[int], str]:
        """Rehearse: take the rules' first choice from `node` for as long as there is one.

        Return the nodes passed, and the end: goal, dead-end, repeat, tie or limit.
        """
        path = {node: None}
        while True:
            if self._nodes[node].item()[-1] == OPEN and self.allowance:
                self.expand(np.array([node]))
            _, count, choice, _, kind = self._nodes[node].item()
            if kind in (GOAL, SETTLED):
                return [*path], "goal"
            if kind == OPEN or len(path) > self.bound.steps:
                return [*path], "limit"
            if kind == VISITED or choice < 0:
                return [*path], "repeat" if kind == VISITED else "tie" if count else "dead-end"
            node = self._edges[choice].item()[0]
            if node in path:
                return [*path], "repeat"
            path[node] = None

    def settle(self, node: int) -> bool:
        """Make `node` a +R terminal state if the rules lead from it to the goal."""
        path, end = self.follow(node)
        if end == "goal":
            self._nodes["kind"][path[:-1]] = SETTLED
        return end == "goal"

    def within_reach(self) -> NDArray[np.bool_]:
        """Return for each edge whether an episode from the start can take it."""
        from scipy.sparse import csgraph, csr_array  # only Q-learning asks, and it is slow to load

        nodes, edges = self.nodes, self.edges
        sources = self.sources()
        allowed = edges["rank"] > (graph.CUT if self.reopened else graph.PASSED_OVER)
        allowed &= nodes["kind"][sources] == EXPANDED
        pairs = sources[allowed], edges["target"][allowed]
        links = csr_array((np.ones(len(pairs[0])), pairs), (len(nodes), len(nodes)))
        reached = csgraph.breadth_first_order(links, 0, return_predecessors=False)
        within: NDArray[np.bool_] = allowed & np.isin(sources, reached)
        return within

    def closed(self) -> bool:
        """Return whether no state that could still be entered is waiting to be expanded."""
        entered = np.append(self.edges["target"][self.within_reach()], 0)
        return not (self.nodes["kind"][entered] == OPEN).any()

    def reopen(self) -> bool:
        """With no other way left, open the visited states and the options passed over.

        So a solvable problem is never called unsolvable. Return whether that opened anything.
        """
        nodes, edges = self.nodes, self.edges
        passed_over = edges["target"][edges["rank"] == graph.PASSED_OVER]
        entered = np.zeros(len(nodes), np.bool_)
        entered[edges["target"][edges["target"] >= 0]] = True
        visited = nodes["kind"] == VISITED
        if self.reopened or not (len(passed_over) or (visited & entered).any()):
            return False
        self.reopened = True
        nodes["kind"][visited] = OPEN
        waiting = np.flatnonzero(entered & (nodes["kind"] == OPEN))
        nodes["cost"][waiting] = 0
        self._sizes[GOALS] += np.count_nonzero(nodes["kind"][passed_over] == GOAL)
        self._frontier[: len(waiting)], self._sizes[WAITING] = waiting, len(waiting)
        self._spare = 0
        return True

    def breadth_first(self, steps: int) -> bool:
        """Expand the nearest states, to a goal or for `steps`. Return whether the bound allowed."""
        self.nodes["kind"][self.nodes["kind"] == SETTLED] = EXPANDED
        self.reopen()
        layer, seen = [0], {0}
        for _ in range(steps):
            following = []
            for node in layer:
                if self._nodes["kind"][node] == OPEN:
                    if not self.allowance:
                        return False
                    self.expand(np.array([node]), advised=False)
                following += self._edges["target"][self.edges_of(node)].tolist()
            layer = [node for node in dict.fromkeys(following) if node >= 0 and node not in seen]
            seen.update(layer)
            if not layer or (self._nodes["kind"][layer] == GOAL).any():
                break
        return True

    def back_up(self) -> NDArray[np.float64]:
        """Return the exact values of the graph recorded so far."""
        rewards = self.rewards.by_kind(), self.rewards.discount
        q: NDArray[np.float64] = graph.back_up(self.nodes, self.edges, *rewards, self.reopened)
        return q

    def plan(self, q: NDArray[np.float64]) -> list[tuple[int, int]] | None:
        """Return (node, edge) for each step of the greedy way to the goal, or None if none."""
        steps: dict[int, int] = {}
        node = 0
        while node not in steps:
            first, count, edge, _, kind = self._nodes[node].item()
            if kind == GOAL:
                return list(steps.items())
            if kind != SETTLED:
                values = q[first : first + count].tolist()
                best = max((value for value in values if value > 0), default=None)
                if kind != EXPANDED or best is None:
                    return None
                if edge < 0 or values[edge - first] != best:  # among equals, the rules' choice
                    edge = first + values.index(best)
            steps[node] = edge
            node = self._edges[edge].item()[0]
        return None

    def find(self, states: States) -> Nodes:
        """Return the node of each of `states`, or -1 if it has not been met."""
        nodes: Nodes = graph.find(self._states, self._table, states, self.model.key_size)
        return nodes

    def way_to(self, targets: Nodes) -> States | None:
        """Return the states of a shortest recorded way to any of `targets`, if there is one."""
        if not len(targets):
            return None
        other = copy.copy(self)
        other._nodes = self.nodes.copy()
        other._nodes["kind"][targets] = GOAL
        if (steps := other.plan(other.back_up())) is None:
            return None
        return self.states[[0, *self.edges["target"][[edge for _, edge in steps]]]]

    def _make_room(self, options: int) -> None:
        nodes, edges, waiting = (int(self._sizes[i]) + options for i in (NODES, EDGES, WAITING))
        self._states, self._nodes = grown(self._states, nodes), grown(self._nodes, nodes)
        self._edges, self._frontier = grown(self._edges, edges), grown(self._frontier, waiting)
        if 3 * nodes > 2 * len(self._table):
            self._table = np.full(2 << nodes.bit_length(), -1, np.int32)
            for first in range(0, self._sizes[NODES], SLICE):
                last = min(first + SLICE, int(self._sizes[NODES]))
                graph.index(self._states, self._table, first, last, self.model.key_size)
        self._spare = options + min(
            min(len(self._nodes), 2 * len(self._table) // 3) - nodes,
            len(self._edges) - edges,
            len(self._frontier) - waiting,
        )
        arrays = self._states, self._nodes, self._edges, self._table, self._frontier
        backing_up = 17 * nodes + 16 * edges
        self._nbytes = backing_up + sum(a.nbytes for a in arrays)


SLICE = 1 << 20  # nodes per kernel call, so that Ctrl-C is heard


def grown(array: graph.Array, needed: int) -> graph.Array:
    """Return `array`, or a copy with room for at least so many rows."""
    if needed <= len(array):
        return array
    larger = np.empty(
        (needed * 4 if needed < 1 << 16 else needed * 5 // 4, *array.shape[1:]), array.dtype
    )
    # As bytes, since numpy copies records a field at a time.
    larger[: len(array)].view(np.uint8)[:] = array.view(np.uint8)
    return larger
