"""Values to cases, cases to a C4.5 tree, and its leaves to ordinary Soar rules."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cogarch.engine.choice import describe
from cogarch.errors import CogarchError
from cogarch.language import parse
from cogarch.programs.control import SearchControl, Verdict
from cogarch.programs.percepts import Percept, perceive
from learners.c45 import grow
from memories.productions import ACCEPTABLE, Production

MOST_STATES = 500  # off the way, that give cases

# The rules speak only while no operator is selected. Otherwise one that changes the state in
# several steps could lose its place to another after the first.
CHOOSING = "(state <s> ^superstate nil ^operator <o> + -^operator)"
LETTING_FINISH = """
sp {search*let-the-operator-finish
    "While an operator is selected, no other ties with it."
    :i-support
    (state <s> ^superstate nil ^operator <selected> ^operator <o> +)
    -->
    (<s> ^operator <o> =)}
"""


class Indistinct(CogarchError):
    """No rule can be formed, because the percepts do not tell good operators from poor ones."""


class Case(NamedTuple):
    """One proposed operator in one state."""

    state: int
    operator: str
    percepts: frozenset[Percept]
    best: bool
    on_the_way: bool


def search_rules(control: SearchControl) -> list[Production]:
    """Return rules that make the choices that `control` has learned, here and in Soar.

    They call each operator best or worst, and are exact on every shortest way from the start.
    Raise `Indistinct` if that cannot be done.
    """
    aside = [number for number, verdict in control.verdicts.items() if not verdict.on_the_way]
    left_out = set(aside[MOST_STATES:])
    cases = [
        case
        for number, verdict in control.verdicts.items()
        if number not in left_out
        for case in _cases(control, number, verdict)
    ]
    if not cases:
        return []
    return parse(LETTING_FINISH + "\n".join(_leaves(_labels(cases))), "<learned>")


def _cases(control: SearchControl, number: int, verdict: Verdict) -> list[Case]:
    """Operators that the program itself rules out are cases too, lest a rule bring them back."""
    engine, options = control.world.engine, control.world.enter(number)
    preferences = engine.preferences.operator_preferences(engine.top_state)
    proposed = list(dict.fromkeys(each.value for each in preferences if each.kind == ACCEPTABLE))
    best = [options[option] for option in verdict.best]
    return [
        Case(number, describe(operator, 1), percepts, operator in best, verdict.on_the_way)
        for operator, percepts in zip(proposed, perceive(engine.top_state, proposed), strict=True)
        if len(proposed) > 1
    ]


def _labels(cases: list[Case]) -> dict[frozenset[Percept], bool]:
    """Percepts are best if all their cases are; those on the way overrule the others."""
    off: dict[frozenset[Percept], bool] = {}
    on: dict[frozenset[Percept], bool] = {}
    for case in cases:
        labels = on if case.on_the_way else off
        labels[case.percepts] = labels.get(case.percepts, True) and case.best
    served = {case.state for case in cases if on.get(case.percepts)}
    for case in cases:
        if case.on_the_way and case.best and case.state not in served:
            twin = next(each for each in cases if each.percepts == case.percepts and not each.best)
            raise Indistinct(
                f"no rules can be formed: the operator {case.operator} is best and "
                f"{twin.operator} is not, but short paths from them and the state are alike"
            )
    return off | on


def _leaves(labels: dict[frozenset[Percept], bool]) -> Iterator[str]:
    rows: dict[Percept, list[int]] = {}
    for row, percepts in enumerate(labels):
        for percept in percepts:
            rows.setdefault(percept, []).append(row)
    # Of percepts that hold in the same cases the simplest stands for all, and it wins ties.
    simplest: dict[tuple[int, ...], Percept] = {}
    for percept in sorted(rows, key=lambda each: each.intricacy):
        simplest.setdefault(tuple(rows[percept]), percept)
    columns = list(simplest.values())
    codes = np.zeros((len(labels), len(columns)), np.uint8)
    for column, holding in enumerate(simplest):
        codes[list(holding), column] = 1

    ordered, classes = np.ones(len(columns), np.bool_), np.array(list(labels.values()), np.int64)
    tree = grow(
        codes, ordered, classes, np.ones(len(labels)), min_leaf=1, gain_ratio=False, n_classes=2
    )
    leaves = [path for path in tree.paths() if path.is_leaf]
    leaves.sort(key=lambda leaf: -tree.class_weights[leaf.node].sum())
    for number, leaf in enumerate(leaves, 1):
        tests = [(columns[test.attribute], test.relation == ">") for test in leaf.tests]
        weights = tree.class_weights[leaf.node]
        yield _rule(number, tests, bool(weights.argmax()), int(weights.sum()))


def _rule(number: int, tests: list[tuple[Percept, bool]], best: bool, cases: int) -> str:
    conditions = [
        percept.conditions(index) if holds else f"-{{{percept.conditions(index)}}}"
        for index, (percept, holds) in enumerate(tests, 1)
    ]
    verb, preference = ("prefer", "> =") if best else ("avoid", "<")
    evidence = f'"Learned from {cases} case{"" if cases == 1 else "s"}."'
    sides = f"{CHOOSING} {' '.join(conditions)} --> (<s> ^operator <o> {preference})"
    return f"sp {{search*{verb}*{number} {evidence} {sides}}}"
