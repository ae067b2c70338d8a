"""What can be said of an operator in a state, in tests that a Soar rule can make.

A percept holds or does not. It is one of:

    a short path from the state or the operator leads somewhere, or to a given constant
    two such paths lead to the same symbol
    one object, among several on a path from the state, passes two such tests
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, islice
from typing import NamedTuple, TypeAlias

from cogarch.language import show_symbol
from memories.symbols import Constant, Identifier, Symbol

Path: TypeAlias = tuple[str | int, ...]  # a root, then attributes
Ends: TypeAlias = dict[Path, dict[Symbol, None]]

STATE, OPERATOR, OBJECT = "s", "o", "x"
ARCHITECTURE = {"operator", "superstate", "type", "io", "reward-link", "smem", "epmem", "svs"}
LONGEST_PATH = 3
LONGEST_PAIR = 5  # attributes in two paths that meet
MOST_TRAITS = 24  # of one object among several; each pair of them is a percept


class Leads(NamedTuple):
    """`path` leads to a constant, to where another path leads, or (None) anywhere."""

    path: Path
    to: Constant | Path | None


class Percept(NamedTuple):
    """Tests that all hold. Paths that start at OBJECT start at one of the ends of `among`."""

    tests: tuple[Leads, ...]
    among: Path = ()

    @property
    def intricacy(self) -> tuple[int, bool, str]:
        """A key that sorts the simplest first, and of those the ones that name no constant."""
        paths = [
            self.among,
            *(end for test in self.tests for end in test if isinstance(end, tuple)),
        ]
        particular = any(not isinstance(test.to, tuple | None) for test in self.tests)
        return sum(len(path[1:]) for path in paths), particular, repr(self)

    def conditions(self, number: int) -> str:
        """Return the percept as Soar conditions on <s> and <o>; `number` keeps variables apart."""

        def condition(path: Path, value: str) -> str:
            root = f"{OBJECT}{number}" if path[0] == OBJECT else path[0]
            return f"(<{root}> ^{' . '.join(map(show_symbol, path[1:]))} {value})"

        parts = [condition(self.among, f"<{OBJECT}{number}>")] if self.among else []
        for index, (path, to) in enumerate(self.tests):
            if isinstance(to, tuple):
                shared = f"<{'vw'[index]}{number}>"
                parts += [condition(path, shared), condition(to, shared)]
            else:
                parts.append(condition(path, "" if to is None else show_symbol(to)))
        return " ".join(parts)


def perceive(state: Identifier, operators: list[Symbol]) -> list[frozenset[Percept]]:
    """Return the percepts that hold of each operator."""
    ends = _ends(STATE, state, LONGEST_PATH)
    near = {path: values for path, values in ends.items() if len(path) <= LONGEST_PATH}
    objects = [
        (path, _ends(OBJECT, value, LONGEST_PATH - 1))
        for path, values in near.items()
        for value in values
        if len(values) > 1 and isinstance(value, Identifier)
    ]
    of_the_state = {Percept((test,)) for test in _values(ends)}
    found = []
    for operator in operators:
        own = _ends(OPERATOR, operator, LONGEST_PATH)
        percepts = {Percept((test,)) for test in [*_values(own), *_meetings({**own, **near})]}
        arguments: Ends = {path: values for path, values in own.items() if len(path) == 2}
        for among, inner in objects:
            percepts.update(Percept(pair, among) for pair in _pairs_of_traits(inner, arguments))
        found.append(frozenset(percepts | of_the_state))
    return found


def _ends(root: str, start: Symbol, length: int) -> Ends:
    """Where each path of at most `length` attributes leads."""
    ends: Ends = {}
    last: Ends = {(root,): {start: None}}
    for _ in range(length):
        steps = [(path, step) for path, at in last.items() for each in at for step in _steps(each)]
        last = {}
        for path, (attribute, value) in steps:
            last.setdefault((*path, attribute), {})[value] = None
        ends |= last
    return ends


def _steps(symbol: Symbol) -> Iterator[tuple[str | int, Symbol]]:
    if isinstance(symbol, Identifier):
        hidden = ARCHITECTURE if symbol.operator_slot is not None else ()
        for element in symbol.elements:
            if isinstance(element.attribute, str | int) and element.attribute not in hidden:
                yield element.attribute, element.value


def _values(ends: Ends) -> Iterator[Leads]:
    for path, values in ends.items():
        yield Leads(path, None)
        yield from (Leads(path, value) for value in values if not isinstance(value, Identifier))


def _meetings(ends: Ends) -> Iterator[Leads]:
    ways: dict[Symbol, list[Path]] = {}
    for path in sorted(ends, key=repr):
        for value in ends[path]:
            ways.setdefault(value, []).append(path)
    for paths in ways.values():
        for first, second in combinations(paths, 2):
            if len(first) + len(second) - 2 <= LONGEST_PAIR:
                yield Leads(first, second)


def _pairs_of_traits(inner: Ends, arguments: Ends) -> Iterator[tuple[Leads, Leads]]:
    """Pairs of tests on one object: what it holds, and what it shares with the operator."""
    shared = [
        Leads(path, argument)
        for path, values in inner.items()
        for argument, given in arguments.items()
        if not values.keys().isdisjoint(given)
    ]
    held = [test for test in _values(inner) if test.to is not None]
    traits = sorted([*shared, *held], key=lambda test: (len(test.path), repr(test)))
    return combinations(islice(traits, MOST_TRAITS), 2)
