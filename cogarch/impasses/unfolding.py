"""A way whose steps may be subgoals, as the real steps that the decision cycle will take."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cogarch.impasses.episode import Choice
from cogarch.learning.cases import Array
from cogarch.rules.judge import Judge
from cogarch.world import Abstraction, BatchWorld, Options, States, Subgoal
from learners.graph import CANDIDATE
from learners.space import ProblemSpace


class RealStep(NamedTuple):
    """The `option` to take in `state`, by its place among the world's own, and why."""

    state: States
    option: int
    goals: tuple[Subgoal, ...]
    choice: Choice


def unfold(
    world: BatchWorld,
    abstraction: Abstraction,
    space: ProblemSpace,
    q: Array,
    way: Sequence[tuple[int, int]],
) -> list[RealStep]:
    """Return the real steps of `way`, which gives each node and the edge that is taken there."""
    found = []
    options = abstraction.options(space.states[[node for node, _ in way]])
    state, starts, actions = space.states[:1].copy(), *(each.tolist() for each in options)
    for (node, edge), first, last in zip(way, starts, starts[1:], strict=False):
        edges = space.edges_of(node)
        chosen = edge - edges.start
        steps = abstraction.steps(state, action := actions[first + chosen])
        choice = Choice(abstraction, actions[first:last], chosen, q[edges].copy(), len(steps))
        goals = (goal,) if (goal := abstraction.subgoal(action)) else ()
        for done, step in enumerate(steps):
            option = world.options(state).actions.tolist().index(step) if goals else chosen
            found.append(RealStep(state, option, goals, choice._replace(done=done)))
            state = world.successors(state, Options.of([step])).states
    return found


def allowed(world: BatchWorld, judge: Judge, steps: Sequence[RealStep]) -> bool:
    """Return whether the written rules would let each of `steps` be taken."""
    states = np.concatenate([step.state for step in steps])
    options = world.options(states)
    ranks = judge.rank(states, options.starts, world.perceive(states, options), False)[0]
    taken = options.starts[:-1] + np.array([step.option for step in steps], np.int32)
    return bool((ranks[taken] >= CANDIDATE).all())
