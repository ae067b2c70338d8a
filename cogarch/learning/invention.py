"""A policy over invented percepts as productions, and back; and lessons as cases of them."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from cogarch.learning.cases import Cases
from cogarch.rules.learned import LearnedRule
from cogarch.world.sight import NAME, TRUTHS, Sight, arguments_of
from learners.relational.definitions import Definition
from learners.relational.lessons import Lesson
from learners.relational.playing import Clause, Policy
from learners.relational.wording import in_words, name_of
from memories.option_matcher import OptionMatcher
from memories.option_rules import OptionRule, PerceptTest
from memories.percepts import Percept, Percepts
from memories.productions import OneOf, Test


def percepts_for(policy: Policy, old: Percepts, kept: Iterable[str]) -> Percepts:
    """Return the percepts of `old` with those that `policy` tests as the invented ones.

    A percept keeps its name. Those that are named in `kept` stay, whatever the policy.
    """
    percepts = Percepts((p for p in old if p.name not in old.definitions), old.name)
    percepts.arguments = dict(old.arguments)
    names = {definition: name for name, definition in old.definitions.items()}
    tested = [definition for clause in policy for definition, _ in clause.conditions]
    for definition in dict.fromkeys([*tested, *(old.definitions[name] for name in kept)]):
        arguments = arguments_of(definition.operators[0], old)
        stem = name_of(definition, arguments)
        choices = (f"{stem}-{number}" if number > 1 else stem for number in itertools.count(1))
        free = (
            name for name in choices if name not in old.columns and name not in percepts.columns
        )
        name = names.get(definition) or next(free)
        percepts.add(Percept(name, TRUTHS, in_words(definition, arguments)))
        percepts.definitions[name] = definition
    return percepts


def cases_of(lessons: Sequence[Lesson], percepts: Percepts) -> Cases:
    """Return the options of `lessons`, as seen through `percepts`."""
    parts: list[Cases] = []
    titles = [lesson.title for lesson in lessons]
    for lesson in lessons:
        rows = Sight(percepts, lesson.universe).rows(
            lesson.facts, lesson.options, lesson.given, False
        )
        cases = Cases.of(rows, np.diff(lesson.options.starts), 1 / (1 + lesson.gaps))
        parts.append(cases.from_problem(len(parts)))
    return Cases.joined(parts, percepts, titles)


def rules_of(policy: Policy, percepts: Percepts, cases: Cases) -> list[LearnedRule]:
    """Return a production for each clause, with its evidence in `cases`."""
    names = {definition: name for name, definition in percepts.definitions.items()}
    ranks: Counter[str] = Counter()
    shapes = []
    for clause, number in sorted(policy.items(), key=lambda pair: -pair[1]):
        operators = tuple(operator.name for operator in clause.operators)
        head = OneOf(operators) if len(operators) > 1 else Test("=", operators[0])
        tests = (
            PerceptTest(names[d], (Test("=", TRUTHS[holds]),)) for d, holds in clause.conditions
        )
        ranks[stem := operators[0] + "*and-kin" * (len(operators) > 1)] += 1
        shapes.append(
            OptionRule(f"{stem}*{ranks[stem]}", (PerceptTest(NAME, (head,)), *tests), (), number)
        )
    return with_evidence(shapes, percepts, cases)


def with_evidence(
    shapes: Sequence[OptionRule], percepts: Percepts, cases: Cases
) -> list[LearnedRule]:
    """Return rules that vote. One is right where it favours a best option, or opposes another."""
    starts, matches = OptionMatcher(shapes, percepts).matches(cases.rows)
    options, best = np.arange(len(cases)).repeat(np.diff(starts)), cases.verdicts == cases.BEST
    known, rules = cases.verdicts != cases.UNKNOWN, []
    for index, shape in enumerate(shapes):
        covered = options[(matches == index) & known[options]]
        right = covered[best[covered] == ((shape.number or 0) > 0)]
        example = cases.rows[right[0]].copy() if len(right) else None
        use = abs(shape.number or 0) * len(right) / len(cases)
        rules.append(
            LearnedRule(shape, len(covered), len(right), use, example, cases.origins(right))
        )
    return rules


def policy_of(rules: Iterable[LearnedRule], percepts: Percepts) -> Policy:
    """Undo `rules_of`, for those of `rules` that have that form."""
    clauses = ((_clause(rule.shape, percepts), rule.shape) for rule in rules if rule.shape)
    return {clause: shape.number for clause, shape in clauses if clause and shape.number}


def _clause(shape: OptionRule, percepts: Percepts) -> Clause | None:
    if any(test.comparison for test in shape.conditions):
        return None
    named = [test for test in shape.conditions if test.percept == NAME]
    operators = [o for o in sorted(percepts.arguments) if all(t.passes(o.name) for t in named)]
    conditions: list[tuple[Definition, bool]] = []
    for test in shape.conditions:
        if test.percept in percepts.definitions:
            conditions.append((percepts.definitions[test.percept], test.passes(TRUTHS[True])))
        elif test.percept != NAME:
            return None
    return Clause(tuple(operators), tuple(conditions)) if named and operators else None
