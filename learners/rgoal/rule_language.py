"""The action rules of Pro5Lang, written in Python much as the paper's figures read."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from learners.rgoal.patterns import (
    ANY,
    Bindings,
    Compound,
    PatternVariable,
    Registers,
    Term,
    as_registers,
    checked,
)

STEP_REWARD = -1.0


class Effect(NamedTuple):
    """What a primitive returns if its reward is not -1."""

    percept: Term | None
    reward: float


Function = Callable[..., Term | Effect | None]


@dataclass(frozen=True)
class RuleAction:
    """A call, exit, set or recall with its registers, or a primitive with its arguments."""

    name: str
    registers: Registers
    function: Function | None = field(default=None, repr=False)

    def __repr__(self) -> str:
        if self.function is None:
            return f"{self.name}({self.registers})"
        return f"{self.name}({','.join(map(str, self.arguments))})"

    @property
    def arguments(self) -> tuple[Term, ...]:
        """The arguments of a primitive."""
        return self.registers.a.arguments if isinstance(self.registers.a, Compound) else ()

    def bound(self, bindings: Bindings) -> "RuleAction":
        """Return this action with its variables replaced."""
        return replace(self, registers=self.registers.bound(bindings))


@dataclass(frozen=True)
class ActionRule:
    """In a state and under a goal that fit the two patterns, take the action."""

    state: Registers
    goal: Registers
    action: RuleAction
    name: str = ""

    def __repr__(self) -> str:
        return f"rule(w({self.state}), w({self.goal}), {self.action})"

    @cached_property
    def specificity(self) -> int:
        """The count of registers, functors, constants and repeated uses of a variable."""
        patterns = self.state, self.goal
        registers = sum(term is not None for each in patterns for term in (each.a, each.e))
        terms = [term for each in patterns for term in each.terms() if term != ANY]
        return (
            registers
            + len(terms)
            - len({term for term in terms if isinstance(term, PatternVariable)})
        )

    def action_in(self, state: Registers, goal: Registers) -> RuleAction | None:
        """Return the action with its variables bound, or None if the rule does not match."""
        bindings: Bindings = {}
        if self.state.matches(state, bindings) and self.goal.matches(goal, bindings):
            return self.action.bound(bindings)
        return None


def rule(state: Registers, goal: Registers, action: RuleAction, name: str = "") -> ActionRule:
    """Return a rule. Raise ValueError if its action uses a variable that nothing binds.

    >>> from learners.rgoal import a, functor, variables, w
    >>> F, (s, g) = functor("F"), variables("s g")
    >>> rule(w(a(s)), w(a(g)), call(a(F(s, ANY, g))))
    rule(w(a(s)), w(a(g)), call(a(F(s,+,g))))
    """
    if not isinstance(action, RuleAction):
        raise TypeError(f"{action!r} is not a call, exit_, set_, recall or applied primitive")
    made = ActionRule(as_registers(state), as_registers(goal), action, name)
    for term in action.registers.terms():
        if isinstance(term, PatternVariable) and term not in state.terms() + goal.terms():
            raise ValueError(f"{name or made}: variable {term} is bound by neither pattern")
    return made


def call(goal: Registers) -> RuleAction:
    """Make `goal` the goal until the state fits it, then return."""
    return RuleAction("call", as_registers(goal))


def exit_(state: Registers) -> RuleAction:
    """Leave the routine short of its goal, and overwrite the registers named."""
    return RuleAction("exit", _definite(state, "exit_"))


def set_(thought: Registers) -> RuleAction:
    """Overwrite register `a`, and add the term to episodic memory."""
    if _definite(thought, "set_").a is None or thought.e is not None:
        raise ValueError(f"set_ takes a(...) alone, not {thought}")
    return RuleAction("set", thought)


def recall(cue: Registers) -> RuleAction:
    """Put in register `e` the newest memory that fits the cue, or empty it."""
    if as_registers(cue).e is None or cue.a is not None:
        raise ValueError(f"recall takes e(...) alone, not {cue}")
    return RuleAction("recall", cue)


def primitive(function: Function, name: str = "") -> Callable[..., RuleAction]:
    """Make a Python function an action. It is called with the world and the arguments.

    What it returns is written to register `a`, unless that is None. The step costs 1,
    unless it returns an `Effect`.

    >>> @primitive
    ... def GoTo(world, room):
    ...     world.room = room
    ...     return room
    >>> GoTo("R2")
    GoTo(R2)
    """
    label = name or function.__name__

    def applied(*arguments: Any) -> RuleAction:
        term = Compound(label, tuple(map(checked, arguments)))
        return RuleAction(label, _definite(Registers(term), label), function)

    return applied


def _definite(registers: Registers, action: str) -> Registers:
    if ANY in as_registers(registers).terms():
        raise ValueError(f"{action} cannot take a wildcard: {registers}")
    return registers
