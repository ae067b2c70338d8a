"""Subgoals in the learning loop: what a world offers for them, their cases, and their rules.

An option's percept `subgoal` names the innermost open subgoal. Each name gets rules of its own,
which test it.
"""

from __future__ import annotations

from collections.abc import Iterator, MutableMapping
from dataclasses import replace

import numpy as np

from cogarch.learning.cases import BEST, UNKNOWN, WORSE, Array, Cases
from cogarch.learning.compiler import RuleCompiler
from cogarch.rules.judge import Judge
from cogarch.rules.learned import LearnedRule
from cogarch.world import NO_SUBGOAL, SUBGOAL, BatchWorld, Offer, States, Subgoal, WorldError
from learners.space import ProblemSpace, Values
from memories.option_rules import OPTION, PerceptTest, offered
from memories.percepts import Percepts
from memories.productions import Test


class WorldSubroutines:
    """A world's subgoals with the agent's rules and values for them, as RGoal asks for these."""

    def __init__(
        self, world: BatchWorld, judge: Judge, values: MutableMapping[bytes, bytes]
    ) -> None:
        self.world, self.judge, self.values = world, judge, values
        self._advised: dict[str, bool] = {}

    def offer(self, goal: Subgoal | None, state: States) -> Offer | None:
        world, outer = self.world, self.judge.outer(state)
        offer = world.pursue(goal, outer)
        if offer is None and goal is None:
            raise WorldError("pursue gave None for the task, but the state is not solved")
        if offer is None or not offer.actions:
            return offer
        actions = world.options(outer).actions.tolist()
        named = [(actions.index(action), str(world.action(action))) for action in offer.actions]
        return Offer(named, offer.calls, offer.view)

    def costs(self, goal: Subgoal, state: States) -> Array | None:
        rulebook, world, outer = self.judge.rulebook, self.world, self.judge.outer(state)
        if goal.name not in self._advised:
            prefix = _prefix(goal.name)
            self._advised[goal.name] = any(name.startswith(prefix) for name in rulebook.learned)
        if not self._advised[goal.name]:
            return None
        rows = world.perceive_under(goal, outer, world.options(outer))
        sums, _ = rulebook.advisers().matcher.tally(rows)
        costs: Array = sums.max() - sums
        return costs


def subroutine_cases(
    world: BatchWorld, judge: Judge, space: ProblemSpace, values: Values
) -> Iterator[Cases]:
    """Yield a case for each choice that a subroutine made on the way to the goal.

    Values are relative to a routine's own return, so they compare only within a state and goal.
    """
    for node, edge, _, decisions in values.pursuits:
        state, first = judge.outer(space.states[node : node + 1]), space.edges_of(node).start
        for goal, worse in decisions:
            rows = world.perceive_under(goal, state, world.options(state))
            verdicts = np.full(len(rows), UNKNOWN, np.uint8)
            verdicts[[other - first for other in worse]], verdicts[edge - first] = WORSE, BEST
            counts = np.array([len(rows)], np.int32)
            yield Cases(rows, verdicts, counts, np.ones(1, np.float32), np.zeros(1, np.int32))


def compile_by_subgoal(
    compiler: RuleCompiler, cases: Cases, percepts: Percepts, random: np.random.Generator
) -> list[LearnedRule]:
    """Return the task's rules, then those of each subroutine."""
    rules = compiler.compile(of_the_task(cases, percepts), percepts, random)
    for name, states in _by_subgoal(cases, percepts).items():
        found = compiler.compile(cases.only(states), percepts, random)
        rules += [_under(name, rule) for rule in found]
    return rules


def of_the_task(cases: Cases, percepts: Percepts) -> Cases:
    """Return the cases that are not a subroutine's."""
    groups = _by_subgoal(cases, percepts)
    return cases.only(~np.any([*groups.values()], axis=0)) if groups else cases


def _by_subgoal(cases: Cases, percepts: Percepts) -> dict[str, Array]:
    if SUBGOAL not in percepts.columns:
        return {}
    column = percepts.columns[SUBGOAL]
    codes = cases.rows[cases.starts, column]
    groups = {str(name): codes == code for code, name in enumerate(percepts[column].values)}
    return {name: states for name, states in groups.items() if name != NO_SUBGOAL and states.any()}


def _under(subgoal: str, rule: LearnedRule) -> LearnedRule:
    """Return `rule` with a first test, that this subgoal is being pursued."""
    _, pursued = offered(OPTION, [PerceptTest(SUBGOAL, (Test("=", subgoal),))])
    proposal, *others = rule.production.conditions
    name, conditions = _prefix(subgoal) + rule.name, (proposal, pursued, *others)
    return replace(rule, form=rule.production._replace(name=name, conditions=conditions))


def _prefix(subgoal: str) -> str:
    return f"for*{subgoal}*"
