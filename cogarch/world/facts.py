"""A world that gives facts, seen through the percepts that the agent has invented for it."""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping
from typing import Self

import numpy as np

from cogarch.world.batch import BatchWorld, Options, Successors
from cogarch.world.sight import Sight
from learners.relational.problem import RelationalProblem
from learners.relational.universe import Array, Ragged, Signature
from learners.relational.witnesses import witnesses
from learners.space import States
from memories.percepts import Percepts, Rows


class FactWorld(BatchWorld):
    """`problem`, of the domain called `domain`. `parameters` name the operators' arguments.

    An option's percepts are its operator as `name`, the invented ones, and any that are given.
    While a written rule is there to look, its arguments are percepts too.
    """

    def __init__(
        self,
        problem: RelationalProblem,
        domain: str = "facts",
        parameters: Mapping[Signature, tuple[str, ...]] | None = None,
    ) -> None:
        self.problem = problem
        self.percepts, self.key_size = Percepts(name=domain), problem.key_size
        self.percepts.arguments |= parameters or {}
        self.watched: Callable[[], bool] = bool
        self.shortlists: dict[bytes, Array] = {}  # by state: the options that a plan has let in
        self.observed = False  # by the trainer
        self.adopt(self.percepts)
        self.reset()

    def seen_by(self, percepts: Percepts, watched: Callable[[], bool]) -> Self:
        """Return a copy for one episode, with an agent's percepts. `watched` asks for its rules."""
        world = copy.copy(self)
        world.problem = self.problem.variant(self.problem.start)
        world.watched, world.shortlists = watched, {}
        percepts.arguments |= self.percepts.arguments
        return world.through(percepts)

    def aiming_at(self, state: States, goal: Array) -> Self:
        """Return a copy whose problem is to go from `state` to the atoms in `goal`."""
        world = copy.copy(self)
        world.problem, world.shortlists = self.problem.variant(state, goal), {}
        world.adopt(self.percepts)
        return world

    def through(self, percepts: Percepts) -> Self:
        if percepts is self.percepts:
            return self
        world = copy.copy(self)
        world.adopt(percepts)
        return world

    def adopt(self, percepts: Percepts) -> None:
        """Be seen through `percepts` from now on."""
        self.percepts = percepts
        self.sight = Sight(percepts, self.problem.universe, self.problem.static)

    def reset(self) -> None:
        self.state, self.kind = self.problem.start, self.problem.start_kind

    def options(self, states: States) -> Options:
        return Options(*self.problem.options(states))

    @property
    def reveals_percepts(self) -> bool:
        return self.watched()

    def offered(self, state: States) -> Options:
        shortlist = self.shortlists.get(self.key(state))
        if shortlist is None:
            return self.options(state)
        return Options(np.array([0, len(shortlist)], np.int32), shortlist)

    def key(self, state: States) -> bytes:
        """Return what identifies a state, given as one row."""
        return state.tobytes()[: 4 * self.key_size]

    def perceive(self, states: States, options: Options) -> Rows:
        if len(states) == 1 and options.actions is self.shortlists.get(self.key(states)):
            every = self.options(states)  # a percept may compare an option with all the others
            places = [every.actions.tolist().index(action) for action in options.actions.tolist()]
            return self.perceive(states, every)[places]
        problem, offered = self.problem, Ragged(*options)
        readings = problem.given(states, offered)
        return self.sight.rows(problem.facts(states), offered, readings, self.watched())

    def successors(self, states: States, options: Options) -> Successors:
        return Successors(*self.problem.successors(states, Ragged(*options)))

    @property
    def nbytes(self) -> int:
        return self.problem.nbytes

    def witnesses(self, state: States, action: int, percept: str) -> list[str]:
        """Return the facts of `state` that make an invented percept true of `action`."""
        definition = self.percepts.definitions[percept]
        return witnesses(self.problem, state, action, definition)

    def action(self, action: int) -> object:
        return self.problem.universe.action(action)

    def snapshot(self, state: States) -> object:
        universe = self.problem.universe
        return sorted(map(universe.fact, self.problem.facts(state).items.tolist()))
