"""The functions that read the structure under an identifier, such as `size` and `deep-copy`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Final

from cogarch.engine import geometry
from cogarch.engine.arithmetic import NoValue, OddValue, as_float, as_integer, text_of, truncated
from memories.symbols import Identifier, Real, Symbol

if TYPE_CHECKING:
    from cogarch.engine.functions import Context
    from memories.working import Element

MODULE_LINKS: Final = ("epmem", "smem", "reward-link")


def as_identifier(symbol: Symbol) -> Identifier:
    if isinstance(symbol, Identifier):
        return symbol
    raise NoValue(f"{text_of(symbol)} is not an identifier")


def deep_copy(context: Context, arguments: list[Symbol]) -> Symbol:
    """Copy all that can be reached from an identifier, keeping shared parts shared."""
    root = as_identifier(arguments[0])
    copies = {root: context.new_identifier("D")}
    pending = [root]
    while pending:
        original = pending.pop()
        for element in original.elements:
            if not (_is_in_a_slot(context, element) or context.is_input(element)):
                continue
            copied: list[Symbol] = []
            for symbol in (element.attribute, element.value):
                if isinstance(symbol, Identifier) and symbol not in copies:
                    copies[symbol] = context.new_identifier(symbol.letter)
                    pending.append(symbol)
                copied.append(copies[symbol] if isinstance(symbol, Identifier) else symbol)
            context.add_copy(copies[original], copied[0], copied[1])
    return copies[root]


def _is_in_a_slot(context: Context, element: Element) -> bool:
    """Soar's slots hold what rules and its modules made: no input, and nothing of an impasse."""
    if element.acceptable:
        return False
    if element.preference is not None and element.preference.number > 0:
        return True
    if element.identifier.operator_slot is not None:
        return element.attribute in MODULE_LINKS or element.attribute == "operator"
    return not context.is_input(element)


def _values_of(context: Context, symbol: Symbol, attribute: Symbol | None = None) -> list[Symbol]:
    """The values that Soar's functions of structure see."""
    elements = as_identifier(symbol).elements
    asked = [each for each in elements if attribute is None or each.attribute == attribute]
    seen = [each.value for each in asked if _is_in_a_slot(context, each)]
    if len(seen) < len([each for each in asked if not each.acceptable]):
        context.caution("leaves out input, and what the architecture put on a state, as in Soar")
    return seen


def size(context: Context, arguments: list[Symbol]) -> Symbol:
    return len(_values_of(context, arguments[0]))


def in_32_bits(combine: Callable[[list[int]], int], context: Context, of: list[Symbol]) -> Symbol:
    """`sum` and `product`."""
    whole = combine([as_integer(value) for value in _values_of(context, of[0])])
    result = (whole + 2**31) % 2**32 - 2**31
    if result != whole:
        raise OddValue(result, "the result does not fit in 32 bits")
    return result


def closest_to_heading(context: Context, arguments: list[Symbol]) -> Symbol:
    """Given x, y, a heading and a set of points with ^x, ^y and ^id: the one most nearly ahead."""
    x, y, heading = [as_integer(argument) for argument in arguments[:3]]
    ranked: list[tuple[tuple[float, int], str]] = []
    for point in reversed(_values_of(context, arguments[3])):
        parts = {each.attribute: each.value for each in as_identifier(point).elements}
        if not all(name in parts for name in ("x", "y", "id")):
            raise NoValue(f"{point} lacks ^x, ^y or ^id")
        east, south = truncated(as_float(parts["x"])) - x, truncated(as_float(parts["y"])) - y
        ranked.append((geometry.deviation(east, south, heading), text_of(parts["id"])))
    if not ranked:
        raise NoValue("there is no point")
    return min(ranked, key=lambda pair: pair[0])[1]


def _members(context: Context, arguments: list[Symbol]) -> list[Symbol]:
    """The values at the end of a path: an identifier, then up to three attributes."""
    reached: list[Symbol] = [as_identifier(arguments[0])]
    for step in arguments[1:]:
        reached = [
            value
            for symbol in reached
            if isinstance(symbol, Identifier)
            for value in _values_of(context, symbol, step)
        ]
    return reached


def set_count(context: Context, arguments: list[Symbol]) -> Symbol:
    return len(_members(context, arguments))


def set_statistic(
    statistic: Callable[[list[float]], float], context: Context, arguments: list[Symbol]
) -> Symbol:
    found = _members(context, arguments)
    numbers = [as_float(value) for value in found if isinstance(value, (int, Real))]
    return Real(statistic(numbers)) if numbers else "NaN"


def spread(numbers: list[float]) -> float:
    return max(numbers) - min(numbers)
