"""Soar's arithmetic on symbols: 64-bit integers that wrap, and floats that never raise.

Each function takes a call's arguments. Where Soar reports an error and gives no value,
it raises `NoValue`. Where Soar gives a value that nobody would want, it raises `OddValue`.
"""

from __future__ import annotations

import math
import re
from typing import Final

from memories.symbols import Real, Symbol

LARGEST: Final = 2**63 - 1
SMALLEST: Final = -(2**63)
SHORT: Final = 1 << 61  # compiled code compares with less than this without making an object
INTEGER_PREFIX: Final = re.compile(r"\s*([-+]?)0*([0-9]+)")
FLOAT_PREFIX: Final = re.compile(
    r"\s*[-+]?(?:(?P<hex>0x[0-9a-f]+\.?[0-9a-f]*(?:p[-+]?[0-9]{1,4})?)|(?P<word>inf|nan)"
    r"|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?)",
    re.IGNORECASE,
)
NOT_A_NUMBER: Final = math.copysign(math.nan, -1.0)  # C's, which prints as -nan
MOST_DICE: Final = 1000


class NoValue(Exception):
    """A function cannot work on its arguments. The action is skipped, with a warning."""


class OddValue(Exception):
    """Its arguments are Soar's value, which is used, and why it is odd, which is a warning."""


def text_of(symbol: Symbol) -> str:
    """Return a symbol as `write` prints it.

    >>> text_of(Real(0.5)), text_of("a b")
    ('0.500000', 'a b')
    """
    return decimal(symbol.value, 6) if isinstance(symbol, Real) else str(symbol)


def decimal(number: float, places: int) -> str:
    if math.isnan(number) and math.copysign(1.0, number) < 0:
        return "-nan"
    return format(number, f".{places}f")


def wrapped(number: int) -> int:
    """The number as a 64-bit integer holds it."""
    if -SHORT < number < SHORT:
        return number
    return (number - SMALLEST) % 2**64 + SMALLEST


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
    return Real(NOT_A_NUMBER if number < 0 else math.sqrt(number))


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
    if isinstance(symbol, int):
        return symbol
    if isinstance(symbol, str):
        found = INTEGER_PREFIX.match(symbol)
        if not found:
            raise OddValue(0, f"{symbol[:40]!r} is no number")
        number = int(found.group(1) + found.group(2)[:20])
        if not SMALLEST <= number <= LARGEST:
            raise NoValue(f"{symbol[:40]} does not fit in 64 bits")
        return number
    value = as_float(symbol)
    if not -(2.0**63) <= value < 2.0**63:
        raise OddValue(SMALLEST, f"{value} does not fit in 64 bits")
    return int(value)


def to_float(arguments: list[Symbol]) -> Symbol:
    """`float`: a string is read as C's strtod reads it."""
    symbol = arguments[0]
    if not isinstance(symbol, str):
        return Real(as_float(symbol))
    found = FLOAT_PREFIX.match(symbol)
    if not found:
        raise OddValue(Real(0.0), f"{symbol[:40]!r} is no number")
    try:
        value = float.fromhex(found.group()) if found.group("hex") else float(found.group())
    except OverflowError:
        value = math.inf
    if math.isinf(value) and not found.group("word"):
        raise NoValue(f"{symbol[:40]} is too large")
    return Real(value)


def _nearest_multiple(number: int, step: int) -> int:
    half = _quotient(step, 2)
    return step * _quotient(number - half if number < 0 else number + half, step)


def _rounded(arguments: list[Symbol]) -> Symbol:
    """Soar drops the fraction before it rounds; with a float step, all beyond the tenths."""
    number, step = as_float(arguments[0]), arguments[1]
    if isinstance(step, int):
        return wrapped(_nearest_multiple(truncated(number), step))
    tenths = truncated(as_float(step) * 10)
    if tenths == 0:
        raise OddValue(Real(NOT_A_NUMBER), "it cannot round to less than a tenth")
    return Real(_nearest_multiple(truncated(number * 10), tenths) / 10)


def _checked(arguments: list[Symbol], rounded: Symbol, result: Symbol) -> Symbol:
    """Return `result`, if `rounded` is the nearest multiple of the step, as it ought to be."""
    number, step, value = as_float(arguments[0]), abs(as_float(arguments[1])), as_float(rounded)
    slack = 1e-9 * max(step, abs(number))
    if abs(value - number) > step / 2 + slack or abs(math.remainder(value, step)) > slack:
        nearest = number - math.remainder(number, step)
        raise OddValue(result, f"the multiple of {step:g} nearest to {number:g} is {nearest:g}")
    return result


def round_off(arguments: list[Symbol]) -> Symbol:
    """Round to a multiple of the second argument."""
    rounded = _rounded(arguments)
    return _checked(arguments, rounded, rounded)


def round_off_heading(arguments: list[Symbol]) -> Symbol:
    """Round, then bring into the range above -180 and up to 180."""
    heading = _rounded(arguments)
    if isinstance(heading, int):
        return _checked(arguments, heading, 180 - (180 - heading) % 360)
    degrees = as_float(heading)
    return _checked(arguments, heading, Real(degrees - 360 * math.ceil((degrees - 180) / 360)))


def dice_probability(arguments: list[Symbol]) -> Symbol:
    """Given dice, sides, a count and a relation such as `ge`: how likely so many show one face."""
    dice, sides, count = [truncated(as_float(argument)) for argument in arguments[:3]]
    wanted = {"lt": "<", "le": "<=", "eq": "=", "ne": "<>", "ge": ">=", "gt": ">"}.get(
        str(arguments[3]), ""
    )
    if not wanted:
        raise NoValue(f"{arguments[3]} is not one of lt, le, eq, ne, ge and gt")
    if not 0 <= dice <= MOST_DICE or sides < 1:
        raise NoValue(f"there must be up to {MOST_DICE} dice, each with a side")
    ways = 0
    for shown in range(dice + 1):
        if ("<" if shown < count else ">" if shown > count else "=") in wanted:
            ways += math.comb(dice, shown) * pow(sides - 1, dice - shown)
    return Real(ways / pow(sides, dice))
