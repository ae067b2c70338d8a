"""Which states of a problem space become cases."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cogarch.learning.cases import Array, Cases
from cogarch.rules.judge import Judge
from cogarch.world import OPEN, States, Steps
from learners.graph import CANDIDATE, COST_UNIT, CUT, EXPANDED, LOST, back_up
from learners.guide import HOPELESS
from learners.space import ProblemSpace

WHOLE = 3_000  # a space up to this size is kept whole, so that rules can be exact
SAMPLED = 300  # states from a larger one
DEAD_ENDS = 50  # states from a search that has not found a way
WASTED = 0.4  # the share of its states in dead ends, below which rules for them would not pay
PATH_WEIGHT = 2  # of the states on the way taken, against all the others together


def search_cases(
    world: Steps,
    judge: Judge,
    space: ProblemSpace,
    q: Array,
    path: list[int],
    random: np.random.Generator,
) -> Cases:
    """Return the cases of the states on `path`, and of winnable ones whose values are all known."""
    chosen = np.array(path, np.int64)
    allowed = space.edges["rank"] != CUT  # what written rules forbid teaches nothing
    if space.expanded > len(path):
        others = _having(space, q > 0) & ~_having(space, np.isnan(q) & allowed)
        others[chosen] = False
        some = np.flatnonzero(others)
        if space.expanded > WHOLE and len(some) > SAMPLED:
            some = random.choice(some, SAMPLED, replace=False)
        chosen = np.concatenate([chosen, some])
    weights = np.ones(len(chosen), np.float32)
    if not world.percepts.declared:
        # Percepts that someone wrote with a solution in mind may fit no other states.
        weights[: len(path)] = max(1, PATH_WEIGHT * (len(chosen) - len(path)) / max(len(path), 1))
    return _cases(world, judge, space, q, chosen, weights, allowed)


def dead_end_cases(
    world: Steps, judge: Judge, space: ProblemSpace, random: np.random.Generator
) -> Cases | None:
    """Return the cases of states where some options are proven to lose, and others may yet win.

    What the rules already give up on is taken to lose, so that a proof need not go through it.
    Those options are left out, and so no rule is ever its own evidence. So are those that were
    never tried, which say nothing for a rule or against it.
    """
    nodes, edges = space.nodes.copy(), space.edges
    costs = nodes["cost"][edges["target"]].astype(int) - nodes["cost"][space.sources()]
    given_up = edges["target"][(costs >= HOPELESS * COST_UNIT) & (edges["rank"] >= CANDIDATE)]
    nodes["kind"][given_up] = LOST
    q = back_up(nodes, edges, space.rewards.by_kind(), space.rewards.discount, space.reopened)
    proven = (nodes["kind"] == EXPANDED) & ~_having(space, np.isnan(q))
    if proven.sum() < WASTED * space.expanded:
        return None
    kept = (edges["rank"] != CUT) & ~np.isin(edges["target"], given_up)
    kept &= space.nodes["kind"][edges["target"]] != OPEN
    mixed = _having(space, kept & (q == 0)) & _having(space, kept & np.isnan(q))
    if not len(chosen := random.permutation(np.flatnonzero(mixed))[:DEAD_ENDS]):
        return None
    weights = np.ones(len(chosen), np.float32)
    return _cases(world, judge, space, q, chosen, weights, kept)


def step_cases(world: Steps, states: States, taken: Sequence[int]) -> Cases:
    """Return the cases of a way, of which no more is known than the options that were `taken`."""
    options = world.options(states)
    values = np.full(len(options.actions), np.nan)
    values[options.starts[:-1] + np.array(taken)] = 1
    return Cases.of(world.perceive(states, options), np.diff(options.starts), values)


def _having(space: ProblemSpace, edges: Array) -> Array:
    """Return for each node whether any of its options is marked in `edges`."""
    before, first = np.concatenate([[0], np.cumsum(edges)]), space.nodes["first"]
    having: Array = before[first + space.nodes["count"]] > before[first]
    return having


def _cases(
    world: Steps,
    judge: Judge,
    space: ProblemSpace,
    q: Array,
    chosen: Array,
    weights: Array,
    kept: Array,
) -> Cases:
    """Return the cases of the `chosen` nodes, with those of their options that are `kept`."""
    states, edges = judge.outer(space.states[chosen]), space.edges_from(chosen)
    options = world.options(states)
    rows, counts = world.perceive(states, options), np.diff(options.starts)
    if not (mine := kept[edges]).all():
        counts = np.bincount(np.arange(len(chosen)).repeat(counts)[mine], minlength=len(chosen))
        rows, edges = rows[mine], edges[mine]
    # Going back to where the agent has been is poor in this episode, but says nothing of another.
    cases = Cases.of(rows, counts, np.where(q[edges] < 0, np.nan, q[edges]))
    return replace(cases, weights=weights[counts > 0])
