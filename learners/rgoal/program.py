"""Runs a set of Pro5Lang rules for RGoal: registers, episodic memory and matching."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from learners.rgoal.numbering import Numbering
from learners.rgoal.patterns import PatternVariable, Registers, Term, as_registers, checked, match
from learners.rgoal.rule_language import STEP_REWARD, ActionRule, Effect, RuleAction
from learners.rgoal.table import CALL, EXIT, EXTERNAL, PRIMITIVE, RETURN, RuleTable
from learners.rgoal.trainer import RuleSource


class Environment(Protocol):
    """The world on which a program's primitives act."""

    def reset(self) -> object:
        """Get ready for a new episode."""


class Mind(NamedTuple):
    """The state that rules act on."""

    registers: Registers
    memory: tuple[Term, ...] = ()
    """Newest first. Recall finds only the newest, so each term is kept once."""


class Program(RuleSource):
    """Rules and the world that they act on, for `RGoal`.

    Of the rules that match, only the most specific compete. Values belong to the written
    rule, not to each binding of its variables. A rule with no name is named by its place,
    from "1". Goals and starts are registers, such as `a("R4")`.

    >>> from learners.rgoal import RGoal, a, call, rule, w
    >>> forever = Program([rule(w(), w(), call(a("deeper")))])
    >>> RGoal(forever).episode(a("anywhere")).outcome.name
    'TOO_DEEP'
    """

    def __init__(self, rules: Iterable[ActionRule], world: Environment | None = None) -> None:
        self.world = world
        self.rules: dict[str, ActionRule] = {}
        for place, each in enumerate(rules, 1):
            name = each.name or str(place)
            if name in self.rules:
                raise ValueError(f"two rules are named {name!r}")
            self.rules[name] = each
        self.table = RuleTable()
        self._first_rule = self.table.add_rules(len(self.rules))
        self._names = list(self.rules)
        self._minds: Numbering[Mind] = Numbering()
        self._goals: Numbering[Registers] = Numbering()
        self._primitives: Numbering[RuleAction] = Numbering()
        self._perceived: dict[tuple[int, Term], int] = {}

    def goal_number(self, goal: Registers) -> int:
        """Return the number of a goal."""
        return self._goals.number(_without_variables(goal))

    def rule_number(self, rule: str) -> int:
        """Return the number of the rule with this name."""
        if rule not in self.rules:
            raise ValueError(f"no rule is named {rule!r}; there are: {', '.join(self.rules)}")
        return self._first_rule + self._names.index(rule)

    def begin(self, start: Any, most: int, random: np.random.Generator) -> NDArray[np.int64]:
        """Reset the world for one episode. Memory starts empty; so do the registers, by default."""
        if self.world is not None:
            self.world.reset()
        registers = Registers() if start is None else _without_variables(start)
        return np.array([self._minds.number(Mind(registers))])

    def match(self, state: int, goal: int) -> None:
        """Enter the most specific rules that match, or the return if the goal holds."""
        mind, wanted = self._minds.items[state], self._goals.items[goal]
        if wanted.matches(mind.registers, {}):
            self.table.add_situations([(state, goal, *RuleTable.AT_GOAL)])
            return
        matching = [
            (number, each.specificity, action)
            for number, each in enumerate(self.rules.values(), self._first_rule)
            if (action := each.action_in(mind.registers, wanted))
        ]
        highest = max((specificity for _, specificity, _ in matching), default=0)
        choices = [
            self._choice(number, action, mind)
            for number, specificity, action in matching
            if specificity == highest
        ]
        self.table.add_situations([(state, goal, self.table.add_choices(choices), len(choices))])

    def perform(self, state: int, action: int) -> tuple[int, float]:
        """Run a primitive. It is run every time, since the world may change or hold chance."""
        primitive = self._primitives.items[action]
        assert primitive.function is not None
        result = primitive.function(self.world, *primitive.arguments)
        percept, reward = result if isinstance(result, Effect) else (result, STEP_REWARD)
        if not math.isfinite(reward):
            raise ValueError(f"{primitive} gave the reward {reward}")
        if percept is None:
            return state, reward
        if (state, checked(percept)) not in self._perceived:
            mind = _overwritten(self._minds.items[state], Registers(a=percept))
            self._perceived[state, percept] = self._minds.number(mind)
        return self._perceived[state, percept], reward

    def describe(self, step: Any) -> tuple[Registers, Registers, str | None, str]:
        """Return the registers, goal, rule name and action of a step."""
        state, goal = self._minds.items[step.state].registers, self._goals.items[step.goal]
        if step.kind == RETURN:
            return state, goal, None, "return"
        name = self._names[step.rule - self._first_rule]
        return state, goal, name, str(self.rules[name].action_in(state, goal))

    def _choice(self, rule: int, action: RuleAction, mind: Mind) -> tuple[int, int, int]:
        if action.function is not None:
            return EXTERNAL, rule, self._primitives.number(action)
        if action.name == "call":
            return CALL, rule, self._goals.number(action.registers)
        if action.name == "exit":
            return EXIT, rule, self._minds.number(_overwritten(mind, action.registers))
        think = _set if action.name == "set" else _recall
        after = self._minds.number(think(mind, action.registers))
        return PRIMITIVE, rule, self.table.add_effects([(1.0, after, STEP_REWARD)])


def _overwritten(mind: Mind, new: Registers) -> Mind:
    old = mind.registers
    registers = Registers(old.a if new.a is None else new.a, old.e if new.e is None else new.e)
    return Mind(registers, mind.memory)


def _set(mind: Mind, thought: Registers) -> Mind:
    older = (term for term in mind.memory if term != thought.a)
    return Mind(_overwritten(mind, thought).registers, (checked(thought.a), *older))


def _recall(mind: Mind, cue: Registers) -> Mind:
    found = (term for term in mind.memory if match(checked(cue.e), term, {}))
    return Mind(replace(mind.registers, e=next(found, None)), mind.memory)


def _without_variables(registers: Registers) -> Registers:
    if any(isinstance(term, PatternVariable) for term in as_registers(registers).terms()):
        raise ValueError(f"{registers} holds a variable, but only a rule can bind one")
    return registers
