"""Distances from the goal, as problem spaces have measured them, and the rules made of those."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from cogarch.learning.cases import Array
from cogarch.learning.regression import regress
from cogarch.rules.judge import Judge
from cogarch.rules.values import ValueRules
from cogarch.world import GOAL, OPEN, BatchWorld, Percepts, Rows, States, Steps
from learners.space import ProblemSpace

KEPT = 30_000  # the latest cases; those of better searches are nearer the truth
EACH = 1_500  # states from one problem space
FRESH = 0.25  # of the cases, before the rules are fitted again
FIRST_TRUST, LEAST_TRUST, MOST_TRUST, TRUST_RATE = 0.5, 0.03, 0.97, 0.2


@dataclass
class Distances:
    """Cases of distance, the rules that fit them, and how far those have proved worth following.

    In a world that describes its states, rows come in pairs, before and after a step, and `steps`
    are those to the goal. Otherwise a row is an option's, and they are how much farther it leads.
    """

    percepts: Percepts = field(default_factory=Percepts)  # of states
    of_states: bool = False
    rows: Rows = field(default_factory=lambda: np.empty((0, 0)))
    steps: Array = field(default_factory=lambda: np.empty(0))
    fresh: int = 0
    values: ValueRules | None = None
    trust: float = FIRST_TRUST  # the share of a long search that the values lead

    def values_for(self, world: BatchWorld) -> ValueRules | None:
        """Return the rules, if they are about what `world` shows."""
        suits = self.values and self._described(world, world.state) == self.of_states
        return self.values if suits else None

    def credit(self, share: float) -> None:
        """Move the trust toward the `share` of a way that the values found."""
        trust = self.trust + TRUST_RATE * (share - self.trust)
        self.trust = min(max(trust, LEAST_TRUST), MOST_TRUST)

    def measure(
        self,
        world: BatchWorld,
        steps: Steps,
        judge: Judge,
        space: ProblemSpace,
        way: list[int],
        random: np.random.Generator,
    ) -> None:
        """Keep cases from a space in which `way` leads to the goal. Fit rules if that is due."""
        away = distances_in(space)
        if (space.nodes["kind"] == OPEN).any():  # a branch may be nearer than the way back from it
            aside = np.ones(len(away), np.bool_)
            aside[way], aside[space.nodes["kind"] == GOAL] = False, False
            away[aside] = np.nan
        known = np.flatnonzero((away > 0) & (space.nodes["count"] > 0))
        nodes = np.sort(random.permutation(known)[:EACH])
        sources = nodes.repeat(space.nodes["count"][nodes])
        targets = space.edges["target"][space.edges_from(nodes)]
        kept = (targets >= 0) & ~np.isnan(away[targets])
        if self._described(world, world.state):
            ends = np.column_stack([sources, targets])[kept].ravel()
            rows = world.state_percepts(judge.outer(space.states[ends]), self.percepts)
            assert rows is not None
            self._add(rows, away[ends], True, self.percepts)
        else:
            states = judge.outer(space.states[nodes])
            rows = steps.perceive(states, steps.options(states))[kept]
            self._add(rows, (away[targets] - away[sources])[kept], False, world.percepts)

    def _described(self, world: BatchWorld, states: States) -> bool:
        return world.state_percepts(states, self.percepts) is not None

    def _add(self, rows: Rows, steps: Array, of_states: bool, percepts: Percepts) -> None:
        self.fresh += len(steps)
        if len(self.steps) and of_states == self.of_states:
            rows = np.concatenate([percepts.widen(self.rows), percepts.widen(rows)])
            steps = np.concatenate([self.steps, steps])
        self.rows, self.steps, self.of_states = rows[-KEPT:], steps[-KEPT:], of_states
        if self.fresh > FRESH * len(self.steps):
            self.fresh = 0
            rules = regress(percepts.widen(self.rows), self.steps, percepts, of_states)
            self.values = ValueRules(rules, percepts, of_states) if rules else None


def distances_in(space: ProblemSpace) -> Array:
    """Return each node's steps from the goal by the recorded graph, or NaN if it has no way."""
    nodes, q = space.nodes, space.back_up()
    best = np.zeros(len(nodes))
    np.fmax.at(best, space.sources(), q)
    away = np.where(nodes["kind"] == GOAL, 0.0, np.nan)
    away[best > 0] = space.rewards.steps(best[best > 0])
    return away
