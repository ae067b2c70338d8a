"""Kernels for a problem space's recorded model: a graph of states with a frontier.

states    uint32[nodes, words]  a snapshot of each state; its first `key_size` words identify it
nodes     NODE[nodes]           its kind, first edge, number of edges, first choice and cost
edges     EDGE[edges]           one per option, in the model's order; target -1 if it is cut
table     int32[a power of two] open addressing from a key to its node; -1 is empty
frontier  int64[]               a binary heap of cost << 32 | node
sizes     int64[5]              how much of those is in use, and what has been seen
"""

from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from learners.kernels import njit

Array = NDArray[Any]

# Kinds of state. The last three are the terminal states of the solver paper's section 2.5.
OPEN, EXPANDED, LOST, GOAL, SETTLED, VISITED = range(6)
# How the rules rank an option: forbidden, put behind others by a written rule,
# a candidate, one of several equal tops, or the one to try first.
CUT, PASSED_OVER, CANDIDATE, TIED, CHOSEN = range(5)
NODES, EDGES, WAITING, GOALS, CUTS = range(5)

NODE: Final = np.dtype(
    [("first", "i4"), ("count", "i4"), ("choice", "i4"), ("cost", "i4"), ("kind", "u1")]
)
EDGE: Final = np.dtype([("target", "i4"), ("rank", "u1")])
FAR: Final = 2**31 - 1
COST_UNIT: Final = 1000  # costs are whole thousandths, so equal paths cost exactly the same


@njit(cache=True)
def slot_of(states: Array, table: Array, keys: Array, row: int, key_size: int) -> int:
    """Return the slot that holds the state `keys[row]`, or the empty slot where it belongs."""
    mixed = np.uint64(0)
    for word in range(key_size):
        mixed = (mixed ^ np.uint64(keys[row, word])) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(29)
    slot = np.int64(mixed >> np.uint64(1)) & (len(table) - 1)
    while table[slot] >= 0:
        word = 0
        while word < key_size and states[table[slot], word] == keys[row, word]:
            word += 1
        if word == key_size:
            break
        slot = (slot + 1) & (len(table) - 1)
    return int(slot)


@njit(cache=True)
def index(states: Array, table: Array, first: int, last: int, key_size: int) -> None:
    """Enter the nodes from `first` up to `last` in the table."""
    for node in range(first, last):
        table[slot_of(states, table, states, node, key_size)] = node


@njit(cache=True)
def find(states: Array, table: Array, keys: Array, key_size: int) -> Array:
    """Return the node that has each of `keys`, or -1."""
    nodes = np.empty(len(keys), np.int64)
    for row in range(len(keys)):
        nodes[row] = table[slot_of(states, table, keys, row, key_size)]
    return nodes


@njit(cache=True)
def record(
    states: Array,
    nodes: Array,
    edges: Array,
    table: Array,
    frontier: Array,
    sizes: Array,
    key_size: int,
    reopened: bool,
    parents: Array,
    starts: Array,
    successors: Array,
    kinds: Array,
    ranks: Array,
    costs: Array,
) -> None:
    """Record the options of `parents`, and put their successors on the frontier."""
    for i in range(len(parents)):
        parent = nodes[parents[i]]
        parent["first"], parent["count"] = sizes[EDGES], starts[i + 1] - starts[i]
        if parent["kind"] == OPEN:
            parent["kind"] = EXPANDED
        for option in range(starts[i], starts[i + 1]):
            edge = edges[sizes[EDGES]]
            edge["target"], edge["rank"] = -1, ranks[option]
            if ranks[option] == CHOSEN:
                parent["choice"] = sizes[EDGES]
            sizes[EDGES] += 1
            if ranks[option] == CUT:
                sizes[CUTS] += 1
                continue
            slot = slot_of(states, table, successors, option, key_size)
            fresh = table[slot] < 0
            if fresh:
                table[slot] = sizes[NODES]
                sizes[NODES] += 1
            target = edge["target"] = table[slot]
            node = nodes[target]
            if fresh:
                node["count"], node["choice"], node["cost"] = 0, -1, FAR
                node["first"], node["kind"] = 0, kinds[option]
            allowed = reopened or ranks[option] != PASSED_OVER
            cost = min(parent["cost"] + np.int64(costs[option] * COST_UNIT), FAR - 1)
            cheaper = allowed and node["kind"] == OPEN and cost < node["cost"]
            if fresh or cheaper:
                # Percepts may depend on the way in, so keep the snapshot of the cheapest way.
                for word in range(states.shape[1]):
                    states[target, word] = successors[option, word]
            if cheaper:
                node["cost"] = cost
                push(frontier, sizes[WAITING], cost << 32 | target)
                sizes[WAITING] += 1
            sizes[GOALS] += allowed and node["kind"] == GOAL


@njit(cache=True)
def push(frontier: Array, size: int, entry: int) -> None:
    """Put an entry on a heap of this size."""
    while size and frontier[(size - 1) // 2] > entry:
        frontier[size] = frontier[(size - 1) // 2]
        size = (size - 1) // 2
    frontier[size] = entry


@njit(cache=True)
def pop(frontier: Array, sizes: Array) -> int:
    """Take the least entry off a heap."""
    least: int = frontier[0]
    size = sizes[WAITING] = sizes[WAITING] - 1
    hole, child = 0, 1
    while child < size:
        child += child + 1 < size and frontier[child + 1] < frontier[child]
        if frontier[child] >= frontier[size]:
            break
        frontier[hole] = frontier[child]
        hole, child = child, 2 * child + 1
    frontier[hole] = frontier[size]
    return least


@njit(cache=True)
def cheapest(nodes: Array, frontier: Array, sizes: Array, most: int) -> Array:
    """Take up to `most` open nodes off the frontier, cheapest first."""
    taken, count = np.empty(most, np.int64), 0
    while count < most and sizes[WAITING]:
        entry = pop(frontier, sizes)
        node, cost = entry & 0xFFFFFFFF, entry >> 32
        if nodes[node]["kind"] == OPEN and nodes[node]["cost"] == cost:
            taken[count] = node
            count += 1
    return taken[:count]


@njit(cache=True)
def back_up(nodes: Array, edges: Array, rewards: Array, discount: float, reopened: bool) -> Array:
    """Return Q for each edge: the Q-learning update with alpha 1, swept back from the terminals.

    `rewards` is by kind of state. An edge that is cut or passed over, or from which only states
    that were not expanded could lead to a reward, is unknown: NaN.
    """
    # The edges into a node form a list that starts at `last` and goes on through `earlier`.
    last, earlier = np.empty(len(nodes), np.int32), np.empty(len(edges), np.int32)
    source = np.empty(len(edges), np.int32)
    q, reached = np.empty(len(edges)), np.zeros(len(nodes), np.bool_)
    for node in range(len(nodes)):
        last[node] = -1
    for node in range(len(nodes)):
        for edge in range(nodes[node]["first"], nodes[node]["first"] + nodes[node]["count"]):
            target, rank = edges[edge]["target"], edges[edge]["rank"]
            q[edge] = np.nan
            if rank > PASSED_OVER or (reopened and rank == PASSED_OVER):
                q[edge] = rewards[nodes[target]["kind"]]
                source[edge], earlier[edge], last[target] = node, last[target], edge
    queue, value = np.empty(len(nodes), np.int32), np.empty(len(nodes))
    # Breadth first, the first backup to reach a state is its greatest. NaN then spreads likewise.
    for unknown in (False, True):
        head = tail = 0
        for node in range(len(nodes)):
            kind = nodes[node]["kind"]
            if kind in (OPEN, VISITED) if unknown else kind in (GOAL, SETTLED):
                queue[tail], reached[node], tail = node, True, tail + 1
                value[node] = np.nan if kind == OPEN else rewards[kind]
        while head < tail:
            node, head = queue[head], head + 1
            edge = last[node]
            while edge >= 0:
                q[edge], parent = value[node], source[edge]
                if not reached[parent] and nodes[parent]["kind"] == EXPANDED:
                    queue[tail], reached[parent], tail = parent, True, tail + 1
                    value[parent] = np.nan if unknown else discount * q[edge]
                edge = earlier[edge]
    return q
