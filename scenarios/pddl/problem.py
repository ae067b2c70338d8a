"""A PDDL problem, as STRIPS on numbers."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from plado import pddl
from plado.parser.parser import parse_problem

from learners.relational import Strips, Universe
from scenarios.pddl.domain import TOTAL_COST, PddlDomain, literals
from scenarios.pddl.syntax import SUPPORTED, PddlText

MOST_OBJECTS = 200_000


class PddlProblem:
    """The problem in `text`. Raise SourceError if it is malformed, or is not of `domain`."""

    def __init__(self, domain: PddlDomain, text: str, file: str = "<problem>") -> None:
        self.domain, source = domain, PddlText(text, file)
        parsed = source.parse(parse_problem, "problem")
        if parsed.domain_name != domain.name:
            cause = f"this problem is of the domain {parsed.domain_name}, not {domain.name}"
            raise source.error(cause, source.find([":domain"]) + 1)
        _check_metric(parsed.metric, source)
        typed = [*domain.constants.items(), *((o.name, o.type_name) for o in parsed.objects)]
        numbers = {name: number for number, name in enumerate(dict(typed))}
        if len(numbers) > MOST_OBJECTS:
            raise source.error(
                f"there are more than {MOST_OBJECTS:,} objects", source.find([":objects"])
            )
        ancestors = {
            kind: domain.ancestors(kind, source) for kind in {kind: 0 for _, kind in typed}
        }
        rows = [[relation, numbers[name]] for name, kind in typed for relation in ancestors[kind]]
        rows += [[relation, numbers[name]] for name, relation in domain.named.items()]
        if domain.equality is not None:
            rows += [[domain.equality, number, number] for number in numbers.values()]
        self._amounts: dict[tuple[str, ...], float] = {}
        for fact in parsed.initial:
            if isinstance(fact, pddl.Atom):
                rows.append(domain.row(fact, numbers, source))
            else:
                words = fact.variable.name, *(each.name for each in fact.variable.arguments)
                self._amounts[words] = float(fact.expression.value_str)
        universe = Universe([*numbers], list(domain.relations), list(domain.operators))
        initial, at = _numbered(universe, rows), source.find([":goal"])
        goals = literals(parsed.goal, source, at)
        universe.goal, universe.avoid = (
            _numbered(universe, [domain.row(a, numbers, source, at) for s, a in goals if s == sign])
            for sign in (True, False)
        )
        self.name: str = parsed.name
        self.strips = Strips(universe, domain.schemas, initial)

    @classmethod
    def empty(cls, domain: PddlDomain) -> PddlProblem:
        """Return a problem with nothing to do."""
        return cls(domain, f"(define (problem empty) (:domain {domain.name}) (:goal (and)))")

    def cost(self, plan: Iterable[str]) -> float | None:
        """Return what the actions add to total-cost, or None if the domain has no costs."""
        if not any(self.domain.costs.values()):
            return None
        parameters = {operator.name: names for operator, names in self.domain.parameters.items()}
        total = 0.0
        for name, *objects in (action.strip("()").split() for action in plan):
            bound = dict(zip(parameters[name], objects, strict=True))
            for amount in self.domain.costs[name]:
                if isinstance(amount, pddl.NumericConstant):
                    total += float(amount.value_str)
                else:
                    words = amount.name, *(bound.get(a.name, a.name) for a in amount.arguments)
                    total += self._amounts.get(words, 0.0)
        return total


def _numbered(universe: Universe, rows: list[list[int]]) -> Any:
    width = 1 + max(relation.arity for relation in universe.relations)
    padding = [[-1] * (width - length) for length in range(width + 1)]
    padded = np.array([row + padding[len(row)] for row in rows], np.int32).reshape(-1, width)
    return np.unique(universe.atoms.number(padded))


def _check_metric(metric: Any, source: PddlText) -> None:
    if metric is not None and (
        metric.direction != pddl.Metric.MINIMIZE
        or getattr(metric.expression, "name", "") != TOTAL_COST
    ):
        cause = "a metric other than `minimize (total-cost)` needs numeric fluents"
        raise source.error(cause, source.find([":metric"]), SUPPORTED)
