"""The functions that a rule's right-hand side may call.

None of them runs outside code, reads input or writes a file.
"""

from __future__ import annotations

import statistics
from collections.abc import Callable
from functools import partial
from math import prod
from random import Random
from typing import Final, NamedTuple, Protocol

from cogarch.engine import arithmetic
from cogarch.engine.arithmetic import NoValue, as_float, as_integer, truncated, wrapped
from memories.symbols import Identifier, Real, Symbol

__all__ = ["BUILT_IN", "STOP_COMMANDS", "Context", "Function", "NoValue", "text_of"]

STOP_COMMANDS: Final = ("stop-soar", "soar stop", "stop", "ss", "interrupt")


class Context(Protocol):
    """What a function may ask of the engine while its rule fires."""

    def write(self, text: str) -> None: ...

    def halt(self, called: str | None = None) -> None:
        """Stop for good once this wave is over. `called` is "succeeded" or "failed"."""

    def interrupt(self) -> None: ...

    def stop_after_cycle(self) -> None: ...

    def force_learn(self, state: Identifier) -> None: ...

    def dont_learn(self, state: Identifier) -> None: ...

    def random(self) -> Random:
        """The agent's seeded generator."""

    def decision_count(self) -> int: ...

    def gensym(self, prefix: str) -> str:
        """A string that starts with `prefix` and that this agent has not made before."""

    def new_identifier(self, letter: str) -> Identifier: ...

    def augmentations(self, identifier: Identifier) -> list[tuple[Symbol, Symbol]]:
        """The attribute and value of each element, acceptable preferences left out."""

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


def text_of(symbol: Symbol) -> str:
    """Return a symbol as `write` prints it.

    >>> text_of(Real(0.5)), text_of("a b")
    ('0.500000', 'a b')
    """
    return f"{symbol.value:.6f}" if isinstance(symbol, Real) else str(symbol)


def _as_identifier(symbol: Symbol) -> Identifier:
    if isinstance(symbol, Identifier):
        return symbol
    raise NoValue(f"{text_of(symbol)} is not an identifier")


def _as_string(symbol: Symbol) -> str:
    if isinstance(symbol, str):
        return symbol
    raise NoValue(f"{text_of(symbol)} is not a string")


def _concat(context: Context, arguments: list[Symbol]) -> str:
    return "".join([text_of(argument) for argument in arguments])


def _write(context: Context, arguments: list[Symbol]) -> None:
    context.write(_concat(context, arguments))


def _log(context: Context, arguments: list[Symbol]) -> None:
    """Write to a numbered channel. All channels are on."""
    as_integer(arguments[0])
    _write(context, arguments[1:])


def _crlf(context: Context, arguments: list[Symbol]) -> Symbol:
    return "\n"


def _halt(called: str | None, context: Context, arguments: list[Symbol]) -> None:
    context.halt(called)


def _interrupt(context: Context, arguments: list[Symbol]) -> None:
    context.interrupt()


def _cmd(context: Context, arguments: list[Symbol]) -> Symbol:
    """Stop the run. The only other commands that load are for display, and print nothing."""
    if " ".join([text_of(argument) for argument in arguments]).startswith(STOP_COMMANDS):
        context.stop_after_cycle()
    return ""


def _force_learn(context: Context, arguments: list[Symbol]) -> None:
    context.force_learn(_as_identifier(arguments[0]))


def _dont_learn(context: Context, arguments: list[Symbol]) -> None:
    context.dont_learn(_as_identifier(arguments[0]))


def _decision_count(context: Context, arguments: list[Symbol]) -> Symbol:
    return context.decision_count()


def _make_constant_symbol(context: Context, arguments: list[Symbol]) -> Symbol:
    return context.gensym(_concat(context, arguments) if arguments else "constant")


def _string(context: Context, arguments: list[Symbol]) -> Symbol:
    symbol = arguments[0]
    return f"{symbol.value:.17f}" if isinstance(symbol, Real) else str(symbol)


def _strlen(context: Context, arguments: list[Symbol]) -> Symbol:
    return len(text_of(arguments[0]).encode())


def _trim(context: Context, arguments: list[Symbol]) -> Symbol:
    return _as_string(arguments[0]).strip(" \t\n")


def _capitalize(context: Context, arguments: list[Symbol]) -> Symbol:
    text = _as_string(arguments[0])
    return text[:1].upper() + text[1:]


def _ifeq(context: Context, arguments: list[Symbol]) -> Symbol:
    return arguments[2] if arguments[0] == arguments[1] else arguments[3]


def _rand_int(context: Context, arguments: list[Symbol]) -> Symbol:
    """From 0 to the argument, both included; with none, any 32-bit number."""
    top = truncated(as_float(arguments[0])) if arguments else 0
    return context.random().randint(0, top if top > 0 else 2**32 - 1)


def _rand_float(context: Context, arguments: list[Symbol]) -> Symbol:
    top = as_float(arguments[0]) if arguments else 0.0
    return Real(context.random().random() * (top if top > 0 else 1.0))


def _deep_copy(context: Context, arguments: list[Symbol]) -> Symbol:
    """Copy all that can be reached from an identifier, keeping shared parts shared."""
    root = _as_identifier(arguments[0])
    copies = {root: context.new_identifier("D")}
    pending = [root]
    while pending:
        original = pending.pop()
        for pair in context.augmentations(original):
            copied: list[Symbol] = []
            for symbol in pair:
                if isinstance(symbol, Identifier) and symbol not in copies:
                    copies[symbol] = context.new_identifier(symbol.letter)
                    pending.append(symbol)
                copied.append(copies[symbol] if isinstance(symbol, Identifier) else symbol)
            context.add_copy(copies[original], copied[0], copied[1])
    return copies[root]


def _values_of(context: Context, symbol: Symbol) -> list[Symbol]:
    return [value for _, value in context.augmentations(_as_identifier(symbol))]


def _size(context: Context, arguments: list[Symbol]) -> Symbol:
    return len(_values_of(context, arguments[0]))


def _total(context: Context, arguments: list[Symbol]) -> Symbol:
    return wrapped(sum([as_integer(value) for value in _values_of(context, arguments[0])]))


def _product(context: Context, arguments: list[Symbol]) -> Symbol:
    return wrapped(prod([as_integer(value) for value in _values_of(context, arguments[0])]))


def _members(context: Context, arguments: list[Symbol]) -> list[Symbol]:
    """The values at the end of a path: an identifier, then up to three attributes."""
    reached: list[Symbol] = [_as_identifier(arguments[0])]
    for step in arguments[1:]:
        reached = [
            value
            for symbol in reached
            if isinstance(symbol, Identifier)
            for attribute, value in context.augmentations(symbol)
            if attribute == step
        ]
    return reached


def _set_count(context: Context, arguments: list[Symbol]) -> Symbol:
    return len(_members(context, arguments))


def _set_statistic(
    statistic: Callable[[list[float]], float], context: Context, arguments: list[Symbol]
) -> Symbol:
    found = _members(context, arguments)
    numbers = [as_float(value) for value in found if isinstance(value, (int, Real))]
    return Real(statistic(numbers)) if numbers else "NaN"


def _spread(numbers: list[float]) -> float:
    return max(numbers) - min(numbers)


def _calculate(
    operation: Callable[[list[Symbol]], Symbol], context: Context, arguments: list[Symbol]
) -> Symbol:
    return operation(arguments)


BUILT_IN: Final[dict[str, Function]] = {
    function.name: function
    for function in [
        Function("write", _write, gives_value=False, side_effect=True),
        Function("log", _log, 1, gives_value=False, side_effect=True),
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
        Function("deep-copy", _deep_copy, 1, 1),
        Function("size", _size, 1, 1),
        Function("sum", _total, 1, 1),
        Function("product", _product, 1, 1),
        Function("set-count", _set_count, 2, 4),
        Function("set-sum", partial(_set_statistic, sum), 2, 4),
        Function("set-multiply", partial(_set_statistic, prod), 2, 4),
        Function("set-min", partial(_set_statistic, min), 2, 4),
        Function("set-max", partial(_set_statistic, max), 2, 4),
        Function("set-range", partial(_set_statistic, _spread), 2, 4),
        Function("set-mean", partial(_set_statistic, statistics.fmean), 2, 4),
        Function("set-stdev", partial(_set_statistic, statistics.pstdev), 2, 4),
        Function("+", partial(_calculate, arithmetic.add)),
        Function("*", partial(_calculate, arithmetic.multiply)),
        Function("-", partial(_calculate, arithmetic.subtract), 1),
        Function("/", partial(_calculate, arithmetic.divide), 1),
        Function("div", partial(_calculate, arithmetic.div), 2, 2),
        Function("mod", partial(_calculate, arithmetic.mod), 2, 2),
        Function("min", partial(_calculate, arithmetic.minimum)),
        Function("max", partial(_calculate, arithmetic.maximum)),
        Function("abs", partial(_calculate, arithmetic.absolute), 1, 1),
        Function("sqrt", partial(_calculate, arithmetic.square_root), 1, 1),
        Function("sin", partial(_calculate, arithmetic.sine), 1, 1),
        Function("cos", partial(_calculate, arithmetic.cosine), 1, 1),
        Function("atan2", partial(_calculate, arithmetic.arctangent), 2, 2),
        Function("int", partial(_calculate, arithmetic.to_integer), 1, 1),
        Function("float", partial(_calculate, arithmetic.to_float), 1, 1),
        Function("round-off", partial(_calculate, arithmetic.round_off), 2, 2),
        Function("round-off-heading", partial(_calculate, arithmetic.round_off_heading), 2, 2),
        Function("compute-range", partial(_calculate, arithmetic.compute_range), 4, 4),
        Function("compute-heading", partial(_calculate, arithmetic.compute_heading), 4, 4),
    ]
}
