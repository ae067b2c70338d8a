"""The functions that a rule's right-hand side may call.

None of them runs outside code, reads input or writes a file.
"""

from __future__ import annotations

import math
import statistics
import time
from collections.abc import Callable
from datetime import datetime
from functools import partial
from random import Random
from typing import Final, NamedTuple, Protocol

from cogarch.engine import arithmetic, geometry, long_term, structure
from cogarch.engine.arithmetic import NoValue, as_float, as_integer, decimal, text_of, truncated
from cogarch.engine.session import Session
from memories.symbols import Identifier, Real, Symbol
from memories.working import Element

__all__ = ["BUILT_IN", "Context", "Function", "NoValue", "text_of"]

LOG_CHANNELS: Final = 100
TRACE_LEVELS: Final = ("", "decisions", "phases", "user", "wmes", "preferences")


class Context(Protocol):
    """What a function may ask of the engine while its rule fires."""

    session: Session

    def write(self, text: str) -> None: ...

    def caution(self, text: str) -> None:
        """Warn about the call that is being made."""

    def command(self, line: str) -> str:
        """Carry out one of Soar's commands, and return what it shows."""

    def halt(self, called: str | None = None) -> None:
        """Stop for good once this wave is over. `called` is "succeeded" or "failed"."""

    def interrupt(self) -> None: ...

    def force_learn(self, state: Identifier) -> None: ...

    def dont_learn(self, state: Identifier) -> None: ...

    def random(self) -> Random:
        """The agent's seeded generator."""

    def decision_count(self) -> int: ...

    def gensym(self, prefix: str) -> str:
        """A string that starts with `prefix` and is in no rule or element."""

    def has_zero(self) -> bool:
        """Whether 0.0 is in a rule or an element, so that Soar would give it for -0.0."""

    def new_identifier(self, letter: str) -> Identifier: ...

    def is_input(self, element: Element) -> bool:
        """Whether the world gave the element, or it is one of those that lead to the two links."""

    def new_object(self, parent: Identifier, letter: str) -> Identifier:
        """A new identifier that is about to hang from `parent`."""

    def add_copy(self, identifier: Identifier, attribute: Symbol, value: Symbol) -> None:
        """Make one more acceptable preference, as if the firing rule had asked for it."""

    def prefer(
        self, kind: str, subject: Identifier, attribute: Symbol, value: Symbol, other: Symbol | None
    ) -> None:
        """Make any preference, as an action of the firing rule."""


class Function(NamedTuple):
    """A right-hand-side function, which takes from `least` to `most` arguments (None: any).

    One that `gives_value` stands where a value does, and any other is an action by itself;
    if that is None, it may be either.
    One with a `side_effect` reaches outside working memory, so a problem space mutes it.
    If `call` raises `NoValue`, the action is skipped with a warning, as in Soar.
    """

    name: str
    call: Callable[[Context, list[Symbol]], Symbol | None]
    least: int = 0
    most: int | None = None
    gives_value: bool | None = True
    side_effect: bool = False


def _as_string(symbol: Symbol) -> str:
    if isinstance(symbol, str):
        return symbol
    raise NoValue(f"{text_of(symbol)} is not a string")


def _concat(context: Context, arguments: list[Symbol]) -> str:
    return "".join([text_of(argument) for argument in arguments])


def _write(context: Context, arguments: list[Symbol]) -> None:
    context.write(_concat(context, arguments))


def _log(context: Context, arguments: list[Symbol]) -> None:
    """Write to a numbered channel."""
    channel = as_integer(arguments[0])
    if not 1 <= channel <= LOG_CHANNELS:
        raise NoValue(f"channels go from 1 to {LOG_CHANNELS}")
    if channel not in context.session.muted_channels:
        _write(context, arguments[1:])


def _trace(context: Context, arguments: list[Symbol]) -> None:
    """Add a line to the trace, if that is at least of the level given first."""
    level, session = as_integer(arguments[0]), context.session
    if not 0 <= level < len(TRACE_LEVELS):
        raise NoValue("levels go from 0 to 5")
    if session.agent_writes and (level == 0 or TRACE_LEVELS[level] in session.traced):
        session.say(_concat(context, arguments[1:]).strip("\n"))


def _count(context: Context, arguments: list[Symbol]) -> None:
    """Add one to each of these counters, which `stats` shows."""
    counters = context.session.counters
    for name in map(text_of, arguments):
        counters[name] = counters.get(name, 0) + 1


def _wait(context: Context, arguments: list[Symbol]) -> None:
    time.sleep(max(0, as_integer(arguments[0])) / 1000)


def _timestamp(context: Context, arguments: list[Symbol]) -> Symbol:
    return datetime.now().isoformat(" ", "milliseconds")


def _crlf(context: Context, arguments: list[Symbol]) -> Symbol:
    return "\n"


def _halt(called: str | None, context: Context, arguments: list[Symbol]) -> None:
    context.halt(called)


def _interrupt(context: Context, arguments: list[Symbol]) -> None:
    context.interrupt()


def _cmd(context: Context, arguments: list[Symbol]) -> Symbol:
    return context.command(" ".join([text_of(argument) for argument in arguments]))


def _force_learn(context: Context, arguments: list[Symbol]) -> None:
    context.force_learn(structure.as_identifier(arguments[0]))


def _dont_learn(context: Context, arguments: list[Symbol]) -> None:
    context.dont_learn(structure.as_identifier(arguments[0]))


def _decision_count(context: Context, arguments: list[Symbol]) -> Symbol:
    return context.decision_count()


def _make_constant_symbol(context: Context, arguments: list[Symbol]) -> Symbol:
    return context.gensym(_concat(context, arguments) if arguments else "constant")


def _string(context: Context, arguments: list[Symbol]) -> Symbol:
    symbol = arguments[0]
    return decimal(symbol.value, 17) if isinstance(symbol, Real) else str(symbol)


def _strlen(context: Context, arguments: list[Symbol]) -> Symbol:
    return len(text_of(arguments[0]).encode())


def _trim(context: Context, arguments: list[Symbol]) -> Symbol:
    return _as_string(arguments[0]).strip(" \t\n")


def _capitalize(context: Context, arguments: list[Symbol]) -> Symbol:
    text = _as_string(arguments[0])
    return text[:1].upper() + text[1:] if text[:1].isascii() else text


def _ifeq(context: Context, arguments: list[Symbol]) -> Symbol:
    return arguments[2] if arguments[0] == arguments[1] else arguments[3]


def _rand_int(context: Context, arguments: list[Symbol]) -> Symbol:
    """From 0 to the argument, both included; with none, any 32-bit number."""
    top = truncated(as_float(arguments[0])) if arguments else 0
    return context.random().randint(0, top if top > 0 else 2**32 - 1)


def _rand_float(context: Context, arguments: list[Symbol]) -> Symbol:
    top = as_float(arguments[0]) if arguments else 0.0
    return Real(context.random().random() * (top if top > 0 else 1.0))


def _calculate(
    operation: Callable[[list[Symbol]], Symbol], context: Context, arguments: list[Symbol]
) -> Symbol:
    result = operation(arguments)
    if isinstance(result, Real) and result.value == 0 and math.copysign(1.0, result.value) < 0:
        return Real(0.0) if context.has_zero() else result
    return result


BUILT_IN: Final[dict[str, Function]] = {
    function.name: function
    for function in [
        Function("write", _write, gives_value=False, side_effect=True),
        Function("log", _log, 1, gives_value=False, side_effect=True),
        Function("trace", _trace, 1, gives_value=False, side_effect=True),
        Function("count", _count, gives_value=False, side_effect=True),
        Function("wait", _wait, 1, 1, gives_value=False, side_effect=True),
        Function("timestamp", _timestamp, 0, 0),
        Function("halt", partial(_halt, None), 0, 0, gives_value=False),
        Function("succeeded", partial(_halt, "succeeded"), 0, 0, gives_value=False),
        Function("failed", partial(_halt, "failed"), 0, 0, gives_value=False),
        Function("interrupt", _interrupt, 0, 0, gives_value=False, side_effect=True),
        Function("cmd", _cmd, 1, gives_value=None, side_effect=True),
        Function("force-learn", _force_learn, 1, 1, gives_value=False),
        Function("dont-learn", _dont_learn, 1, 1, gives_value=False),
        Function("crlf", _crlf, 0, 0),
        Function("concat", _concat),
        Function("dc", _decision_count, 0, 0),
        Function("make-constant-symbol", _make_constant_symbol),
        Function("string", _string, 1, 1),
        Function("strlen", _strlen, 1, 1),
        Function("trim", _trim, 1, 1),
        Function("capitalize-symbol", _capitalize, 1, 1),
        Function("ifeq", _ifeq, 4, 4),
        Function("rand-int", _rand_int, 0, 1),
        Function("rand-float", _rand_float, 0, 1),
        Function("deep-copy", structure.deep_copy, 1, 1),
        Function("size", structure.size, 1, 1),
        Function("sum", partial(structure.in_32_bits, sum), 1, 1),
        Function("product", partial(structure.in_32_bits, math.prod), 1, 1),
        Function("set-count", structure.set_count, 2, 4),
        Function("set-sum", partial(structure.set_statistic, sum), 2, 4),
        Function("set-multiply", partial(structure.set_statistic, math.prod), 2, 4),
        Function("set-min", partial(structure.set_statistic, min), 2, 4),
        Function("set-max", partial(structure.set_statistic, max), 2, 4),
        Function("set-range", partial(structure.set_statistic, structure.spread), 2, 4),
        Function("set-mean", partial(structure.set_statistic, statistics.fmean), 2, 4),
        Function("set-stdev", partial(structure.set_statistic, statistics.pstdev), 2, 4),
        Function("+", partial(_calculate, arithmetic.add)),
        Function("*", partial(_calculate, arithmetic.multiply)),
        Function("-", partial(_calculate, arithmetic.subtract), 1),
        Function("/", partial(_calculate, arithmetic.divide), 1),
        Function("div", partial(_calculate, arithmetic.div), 2, 2),
        Function("mod", partial(_calculate, arithmetic.mod), 2, 2),
        Function("min", partial(_calculate, arithmetic.minimum)),
        Function("max", partial(_calculate, arithmetic.maximum)),
        Function("@", long_term.number_of, 1, 1),
        Function("link-stm-to-ltm", long_term.link, 2, 2, gives_value=False),
        Function("abs", partial(_calculate, arithmetic.absolute), 1, 1),
        Function("sqrt", partial(_calculate, arithmetic.square_root), 1, 1),
        Function("sin", partial(_calculate, arithmetic.sine), 1, 1),
        Function("cos", partial(_calculate, arithmetic.cosine), 1, 1),
        Function("atan2", partial(_calculate, arithmetic.arctangent), 2, 2),
        Function("int", partial(_calculate, arithmetic.to_integer), 1, 1),
        Function("float", partial(_calculate, arithmetic.to_float), 1, 1),
        Function("round-off", partial(_calculate, arithmetic.round_off), 2, 2),
        Function("round-off-heading", partial(_calculate, arithmetic.round_off_heading), 2, 2),
        Function("compute-range", partial(_calculate, geometry.compute_range), 4, 4),
        Function("compute-heading", partial(_calculate, geometry.compute_heading), 4, 4),
        Function("haversine", partial(_calculate, geometry.haversine), 4, 4),
        Function("extrapolate-x-position", partial(_calculate, geometry.extrapolate_x), 4, 4),
        Function("extrapolate-y-position", partial(_calculate, geometry.extrapolate_y), 4, 4),
        Function("select-point-closest-to-vector", structure.closest_to_heading, 4, 4),
        Function(
            "compute-dice-probability", partial(_calculate, arithmetic.dice_probability), 4, 4
        ),
    ]
}
