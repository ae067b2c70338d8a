"""The choice that is open in a program, in terms that owe nothing to identifiers' names."""

from __future__ import annotations

from hashlib import blake2b
from typing import NamedTuple

from cogarch.engine import Engine
from cogarch.engine.canonical import canonical_numbers
from cogarch.engine.decision import TIE
from memories.symbols import Identifier, Symbol


class Choice(NamedTuple):
    """The operators that the next decision is left to choose among, and their state."""

    state: Identifier
    operators: list[Symbol]


def open_choice(engine: Engine) -> Choice | None:
    """Return the choice that the next decision makes. In a substate, it takes two operators."""
    for state in engine.states:
        if engine.operator(state) is None:
            outcome = engine.decide(engine.preferences.operator_preferences(state))
            if outcome.candidates and outcome.impasse in (None, TIE):
                rivalled = state is engine.top_state or len(outcome.candidates) > 1
                return Choice(state, outcome.candidates) if rivalled else None
    return None


def canonical(engine: Engine, choice: Choice) -> tuple[bytes, Choice]:
    """Return a digest of the graph down to the choice, and that with its operators in order.

    Where two digests are equal the graphs are alike, and so are the operators, one by one.
    """
    reached = engine.states[: engine.states.index(choice.state) + 1]
    nodes: dict[Symbol, int] = {state: number for number, state in enumerate(reached)}
    levels, edges = len(reached), list[tuple[int, str, int]]()
    for source, identifier in enumerate(reached):
        for element in identifier.elements:
            attribute, value = element.attribute, element.value
            if isinstance(value, Identifier) and value not in nodes:
                nodes[value] = len(reached)
                reached.append(value)
            offered = element.acceptable and value in choice.operators
            label = f"{_text(attribute)} {_text(value)}{' +' if offered else ''}"
            edges.append((source, label, nodes.get(value, source)))
    numbers = canonical_numbers(len(reached), levels, edges)
    graph = sorted((numbers[source], label, numbers[target]) for source, label, target in edges)
    order = sorted(choice.operators, key=lambda each: (numbers[nodes.get(each, 0)], _text(each)))
    return blake2b(repr(graph).encode(), digest_size=16).digest(), Choice(choice.state, order)


def _text(symbol: Symbol) -> str:
    return "*" if isinstance(symbol, Identifier) else repr(symbol)
