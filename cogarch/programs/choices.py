"""The choice that is open in the top state, in terms that owe nothing to identifiers' names."""

from __future__ import annotations

from hashlib import blake2b
from typing import NamedTuple

from cogarch.engine import Engine
from cogarch.engine.canonical import canonical_numbers
from cogarch.engine.decision import TIE
from memories.symbols import Identifier, Symbol


class Choice(NamedTuple):
    """Where two `key`s are equal the graphs are alike, and so are the operators, one by one."""

    key: bytes
    operators: list[Symbol]


def candidates(engine: Engine) -> list[Symbol]:
    """Return the operators that the top state's next decision is left to choose among."""
    top = engine.top_state
    if engine.operator(top) is not None:
        return []
    outcome = engine.decide(engine.preferences.operator_preferences(top))
    return outcome.candidates if outcome.impasse in (None, TIE) else []


def choice_in(engine: Engine) -> Choice:
    """Return a digest of the top state's graph, and its candidates in a canonical order."""
    operators = candidates(engine)
    reached = [engine.top_state]
    nodes: dict[Symbol, int] = {engine.top_state: 0}
    edges: list[tuple[int, str, int]] = []
    for source, identifier in enumerate(reached):
        for element in identifier.elements:
            attribute, value = element.attribute, element.value
            if isinstance(value, Identifier) and value not in nodes:
                nodes[value] = len(reached)
                reached.append(value)
            offered = element.acceptable and value in operators
            label = f"{_text(attribute)} {_text(value)}{' +' if offered else ''}"
            edges.append((source, label, nodes.get(value, source)))
    numbers = canonical_numbers(len(reached), 1, edges)
    graph = sorted((numbers[source], label, numbers[target]) for source, label, target in edges)
    order = sorted(operators, key=lambda each: (numbers[nodes.get(each, 0)], _text(each)))
    return Choice(blake2b(repr(graph).encode(), digest_size=16).digest(), order)


def _text(symbol: Symbol) -> str:
    return "*" if isinstance(symbol, Identifier) else repr(symbol)
