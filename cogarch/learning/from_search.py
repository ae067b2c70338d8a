"""Which states of a problem space become cases."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cogarch.learning.cases import Array, Cases
from cogarch.rules.judge import Judge
from cogarch.world import States, Steps
from learners.graph import CUT
from learners.space import ProblemSpace

WHOLE = 3_000  # a space up to this size is kept whole, so that rules can be exact
SAMPLED = 300  # states from a larger one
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
    if space.expanded > len(path):
        first, last = space.nodes["first"], space.nodes["first"] + space.nodes["count"]
        unknown = np.isnan(q) & (space.edges["rank"] != CUT)
        wins, gaps = (np.concatenate([[0], np.cumsum(marks)]) for marks in (q > 0, unknown))
        others = (wins[last] > wins[first]) & (gaps[last] == gaps[first])
        others[chosen] = False
        some = np.flatnonzero(others)
        if space.expanded > WHOLE and len(some) > SAMPLED:
            some = random.choice(some, SAMPLED, replace=False)
        chosen = np.concatenate([chosen, some])
    weights = np.ones(len(chosen), np.float32)
    if not world.percepts.declared:
        # Percepts that someone wrote with a solution in mind may fit no other states.
        weights[: len(path)] = max(1, PATH_WEIGHT * (len(chosen) - len(path)) / max(len(path), 1))
    return _cases(world, judge.outer(space.states[chosen]), space, q, chosen, weights)


def dead_end_cases(
    world: Steps, judge: Judge, space: ProblemSpace, random: np.random.Generator
) -> Cases | None:
    """Return the cases of states where some options are proven to lose, and others may yet win."""
    q, counts = space.back_up(), space.nodes["count"]
    first, last = space.nodes["first"], space.nodes["first"] + counts
    unknown = np.isnan(q) & (space.edges["rank"] != CUT)
    losses, gaps = (np.concatenate([[0], np.cumsum(marks)]) for marks in (q == 0, unknown))
    chosen = np.flatnonzero((losses[last] > losses[first]) & (gaps[last] > gaps[first]))
    if not len(chosen):
        return None
    chosen = random.permutation(chosen)[:SAMPLED]
    weights = np.ones(len(chosen), np.float32)
    return _cases(world, judge.outer(space.states[chosen]), space, q, chosen, weights)


def step_cases(world: Steps, states: States, taken: Sequence[int]) -> Cases:
    """Return the cases of a way, of which no more is known than the options that were `taken`."""
    options = world.options(states)
    values = np.full(len(options.actions), np.nan)
    values[options.starts[:-1] + np.array(taken)] = 1
    return Cases.of(world.perceive(states, options), np.diff(options.starts), values)


def _cases(
    world: Steps, states: States, space: ProblemSpace, q: Array, chosen: Array, weights: Array
) -> Cases:
    options = world.options(states)
    rows, counts = world.perceive(states, options), np.diff(options.starts)
    edges = space.edges_from(chosen)
    if space.cut:  # what written rules forbid is no candidate, and teaches nothing
        allowed = space.edges["rank"][edges] != CUT
        counts = np.bincount(np.arange(len(chosen)).repeat(counts)[allowed], minlength=len(chosen))
        rows, edges = rows[allowed], edges[allowed]
    # Going back to where the agent has been is poor in this episode, but says nothing of another.
    cases = Cases.of(rows, counts, np.where(q[edges] < 0, np.nan, q[edges]))
    return replace(cases, weights=weights[counts > 0])
