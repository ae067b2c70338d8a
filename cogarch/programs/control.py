"""Making a running program's open choices by the values learned in a problem space."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cogarch.engine import Engine
from cogarch.programs.choices import open_choice
from cogarch.programs.world import Move, ProgramWorld, Unsolved
from learners.graph import EXPANDED, GOAL, Array
from learners.space import Bound, ProblemSpace
from learners.sweep import Sweep

STUDY = 300  # states expanded beyond the first solution, so that rules also hold off the way


class Verdict(NamedTuple):
    """A state's best options, and whether a shortest way from the start goes through it."""

    best: list[int]
    on_the_way: bool


class SearchControl:
    """Chooses for `engine` wherever operators tie, or are indifferent.

    `failures` names the rules whose firing loses the problem. If `budget` states are expanded
    with no way found, or there is none, `engine.run` raises `Unsolved`.

    >>> from cogarch.language import load, read_text
    >>> engine = Engine(write=print)
    >>> load(engine, read_text('''
    ...     sp {doors (state <s> ^io) --> (<s> ^operator left + right +)}
    ...     sp {exit (state <s> ^operator right) --> (write out) (halt)}'''))
    >>> control = SearchControl(engine)
    >>> engine.run()
    out
    'halt'
    """

    def __init__(
        self,
        engine: Engine,
        failures: Collection[str] = (),
        budget: int = 100_000,
        seed: int = 1,
        tick: Callable[[], object] = bool,
    ) -> None:
        self.engine, self.budget = engine, budget
        self.world = ProgramWorld(engine, {engine.known_rule(name) for name in failures}, tick)
        self.random = np.random.default_rng(seed % 2**64)
        self.verdicts: dict[int, Verdict] = {}  # by the number of the state
        self.expanded = 0
        self._last_move: Move | None = None
        engine.listen("before_decide", self._choose)

    def _choose(self) -> None:
        if (choice := open_choice(self.engine)) is None:
            return
        state, choice = self.world.meet(self.engine, choice, self._last_move)
        option = 0
        if len(choice.operators) > 1:
            if state not in self.verdicts:
                self._learn(state)
            option = int(self.random.choice(self.verdicts[state].best))
            self.engine.select(choice.state, choice.operators[option])
        self._last_move = Move(state, option)

    def _learn(self, start: int) -> None:
        bound = Bound(states=self.budget - self.expanded)
        space = ProblemSpace(self.world, np.array([[start]], np.uint32), bound=bound)
        values = Sweep().learn(space, self.random)
        if space.reached_goal:
            space.bound = replace(bound, states=min(space.expanded + STUDY, bound.states))
            Sweep(converge=True).learn(space, self.random)
        self.expanded += space.expanded
        if space.reached_goal:
            self._judge(space)
        elif values.ending == "bound":
            raise Unsolved(f"no way to a halt was found in {self.expanded:,} states; see --budget")
        else:
            raise Unsolved(f"none of the {space.expanded:,} states within reach leads to the goal")

    def _judge(self, space: ProblemSpace) -> None:
        best: dict[int, list[int]] = {}
        chance = np.isin(space.states[:, 0], list(self.world.chance_nodes))
        expanded = np.flatnonzero(space.nodes["kind"] == EXPANDED).tolist()
        decisions = np.zeros(len(space.edges))
        for node in expanded:
            outcomes = self.world.outcomes[int(space.states[node, 0])]
            decisions[space.edges_of(node)] = [outcome.decisions for outcome in outcomes]
        every = _expected(space, chance, space.rewards.discount**decisions)
        for node in expanded:
            q = every[space.edges_of(node)]
            if q.max(initial=0) > 0:
                best[node] = np.flatnonzero((q >= q.max() * (1 - 1e-9)) | chance[node]).tolist()
        way, pending = {0}, [0]
        for node in pending:
            targets = space.edges["target"][space.edges_of(node)][best[node]].tolist()
            pending += [each for each in dict.fromkeys(targets) if each in best and each not in way]
            way.update(targets)
        for node, options in best.items():
            if not chance[node]:
                self.verdicts.setdefault(int(space.states[node, 0]), Verdict(options, node in way))


def _expected(space: ProblemSpace, chance: Array, discounts: Array) -> Array:
    """Return Q by value iteration, where a `chance` node is worth the mean of its draws."""
    nodes, targets = space.nodes, space.edges["target"]
    inner = np.flatnonzero(nodes["count"])
    inner = inner[np.argsort(nodes["first"][inner])]
    firsts, counts = nodes["first"][inner], nodes["count"][inner]
    values: Array = (nodes["kind"] == GOAL).astype(float)
    while True:
        q: Array = discounts * values[targets]
        best = np.maximum.reduceat(q, firsts)
        backed_up = np.where(chance[inner], np.add.reduceat(q, firsts) / counts, best)
        if np.allclose(backed_up, values[inner], rtol=1e-12, atol=0):
            return q
        values[inner] = backed_up
