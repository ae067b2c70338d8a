"""Soar's arithmetic on symbols: 64-bit integers that wrap, and floats that never raise.

Each function takes a call's arguments. Where Soar reports an error and gives no value,
it raises `NoValue`.
"""

from __future__ import annotations

import math
import re
from typing import Final

from memories.symbols import Real, Symbol

LARGEST: Final = 2**63 - 1
SMALLEST: Final = -(2**63)
SOAR_PI: Final = 3.141592653589  # a little short, so due south is -179 degrees, as in Soar
INTEGER_PREFIX: Final = re.compile(r"\s*[-+]?[0-9]{1,19}(?![0-9])")
FLOAT_PREFIX: Final = re.compile(r"\s*[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")


class NoValue(Exception):
    """A function cannot work on its arguments. The action is skipped, with a warning."""


def wrapped(number: int) -> int:
    """The number as a 64-bit integer holds it."""
    return number if SMALLEST <= number <= LARGEST else (number - SMALLEST) % 2**64 + SMALLEST


def as_float(symbol: Symbol) -> float:
    """The value of a number of either kind."""
    if isinstance(symbol, int):
        return float(symbol)
    if isinstance(symbol, Real):
        return symbol.value
    raise NoValue(f"{symbol} is not a number")


def as_integer(symbol: Symbol) -> int:
    """The value of an integer."""
    if isinstance(symbol, int):
        return symbol
    raise NoValue(f"{symbol.value if isinstance(symbol, Real) else symbol} is not an integer")


def truncated(number: float) -> int:
    """The whole part of a float."""
    if not math.isfinite(number):
        raise NoValue(f"{number} is not finite")
    return wrapped(int(number))


def _quotient(dividend: int, divisor: int) -> int:
    """Divide toward zero, as C does."""
    if divisor == 0:
        raise NoValue("division by zero")
    size = abs(dividend) // abs(divisor)
    return size if (dividend < 0) == (divisor < 0) else -size


def add(arguments: list[Symbol]) -> Symbol:
    """`+`: an integer, unless a term is a float."""
    total: Symbol = 0
    for term in arguments:
        if isinstance(total, int) and isinstance(term, int):
            total = wrapped(total + term)
        else:
            total = Real(as_float(total) + as_float(term))
    return total


def multiply(arguments: list[Symbol]) -> Symbol:
    """`*`: an integer, unless a factor is a float."""
    product: Symbol = 1
    for factor in arguments:
        if isinstance(product, int) and isinstance(factor, int):
            product = wrapped(product * factor)
        else:
            product = Real(as_float(product) * as_float(factor))
    return product


def subtract(arguments: list[Symbol]) -> Symbol:
    """`-`: the first less the rest, or the negative of a single one."""
    rest = arguments[0]
    if len(arguments) == 1:
        return wrapped(-rest) if isinstance(rest, int) else Real(-as_float(rest))
    for term in arguments[1:]:
        if isinstance(rest, int) and isinstance(term, int):
            rest = wrapped(rest - term)
        else:
            rest = Real(as_float(rest) - as_float(term))
    return rest


def divide(arguments: list[Symbol]) -> Symbol:
    """`/`: always a float; of a single argument, its reciprocal."""
    numbers = [as_float(argument) for argument in arguments]
    result = numbers.pop(0) if len(numbers) > 1 else 1.0
    for divisor in numbers:
        if divisor == 0:
            raise NoValue("division by zero")
        result /= divisor
    return Real(result)


def div(arguments: list[Symbol]) -> Symbol:
    """`div`: the quotient of two integers, toward zero."""
    return wrapped(_quotient(as_integer(arguments[0]), as_integer(arguments[1])))


def mod(arguments: list[Symbol]) -> Symbol:
    """`mod`: the remainder, which has the sign of the dividend."""
    dividend, divisor = as_integer(arguments[0]), as_integer(arguments[1])
    return dividend - divisor * _quotient(dividend, divisor)


def _extreme(arguments: list[Symbol], largest: bool) -> Symbol:
    """The least or greatest argument: a float if any argument is one."""
    integers = [argument for argument in arguments if isinstance(argument, int)]
    if len(integers) == len(arguments):
        return (max(integers) if largest else min(integers)) if integers else 0
    numbers = [as_float(argument) for argument in arguments]
    return Real(max(numbers) if largest else min(numbers))


def minimum(arguments: list[Symbol]) -> Symbol:
    """`min`."""
    return _extreme(arguments, largest=False)


def maximum(arguments: list[Symbol]) -> Symbol:
    """`max`."""
    return _extreme(arguments, largest=True)


def absolute(arguments: list[Symbol]) -> Symbol:
    """`abs`."""
    number = arguments[0]
    return wrapped(abs(number)) if isinstance(number, int) else Real(abs(as_float(number)))


def square_root(arguments: list[Symbol]) -> Symbol:
    """`sqrt`: of a negative number, not a number."""
    number = as_float(arguments[0])
    return Real(math.sqrt(number) if number >= 0 else math.nan)


def sine(arguments: list[Symbol]) -> Symbol:
    """`sin`, of radians."""
    angle = as_float(arguments[0])
    return Real(math.sin(angle) if math.isfinite(angle) else math.nan)


def cosine(arguments: list[Symbol]) -> Symbol:
    """`cos`, of radians."""
    angle = as_float(arguments[0])
    return Real(math.cos(angle) if math.isfinite(angle) else math.nan)


def arctangent(arguments: list[Symbol]) -> Symbol:
    """`atan2`, of y and x."""
    return Real(math.atan2(as_float(arguments[0]), as_float(arguments[1])))


def to_integer(arguments: list[Symbol]) -> Symbol:
    """Of a string, Soar reads as much as makes a number; none at all gives 0."""
    symbol = arguments[0]
    if isinstance(symbol, str):
        found = INTEGER_PREFIX.match(symbol)
        return wrapped(int(found.group())) if found else 0
    return symbol if isinstance(symbol, int) else truncated(as_float(symbol))


def to_float(arguments: list[Symbol]) -> Symbol:
    """`float`: a string is read as `to_integer` reads it."""
    symbol = arguments[0]
    if isinstance(symbol, str):
        found = FLOAT_PREFIX.match(symbol)
        return Real(float(found.group()) if found else 0.0)
    return Real(as_float(symbol))


def _nearest_multiple(number: int, step: int) -> int:
    half = _quotient(step, 2)
    return step * _quotient(number - half if number < 0 else number + half, step)


def round_off(arguments: list[Symbol]) -> Symbol:
    """Round to a multiple of the second argument; with a float step, Soar works in tenths."""
    number, step = as_float(arguments[0]), arguments[1]
    if isinstance(step, int):
        return wrapped(_nearest_multiple(truncated(number), step))
    return Real(_nearest_multiple(truncated(number * 10), truncated(as_float(step) * 10)) / 10)


def round_off_heading(arguments: list[Symbol]) -> Symbol:
    """Round, then bring into the range above -180 and up to 180."""
    heading = round_off(arguments)
    if isinstance(heading, int):
        return 180 - (180 - heading) % 360
    degrees = as_float(heading)
    return Real(degrees - 360 * math.ceil((degrees - 180) / 360))


def compute_range(arguments: list[Symbol]) -> Symbol:
    """The distance between two points, truncated."""
    x, y, to_x, to_y = [as_float(argument) for argument in arguments]
    return truncated(math.hypot(to_x - x, to_y - y))


def compute_heading(arguments: list[Symbol]) -> Symbol:
    """Whole degrees clockwise from north, the direction of growing y."""
    x, y, to_x, to_y = [truncated(as_float(argument)) for argument in arguments]
    turned = SOAR_PI / 2 - math.atan2(to_y - y, to_x - x)
    radians = turned - 2 * SOAR_PI if turned > SOAR_PI else turned
    return int(radians * 180 / SOAR_PI)
