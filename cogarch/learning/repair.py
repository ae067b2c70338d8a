"""Repair of rules that mislead (solver paper, section 4), without compiling anew.

Recent cases say what came of each decision. A best or worst rule that they contradict is narrowed
by its counter-examples, or loses that preference. A number that the gradient clearly opposes
is weakened, the most strongly opposed first. A rule left with nothing to say is dropped.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from cogarch.learning.cases import WORST, Array, Cases
from cogarch.learning.coding import Coding, Region
from cogarch.learning.confident import misleading
from cogarch.learning.rule_sets import MOST_CONDITIONS
from cogarch.rules.learned import LearnedRule
from cogarch.rules.rulebook import Advisers
from memories import productions
from memories.option_matcher import OptionMatcher
from memories.option_rules import OptionRule, PerceptTest
from memories.percepts import Percepts

MOST_WRONG, MOST_WRONG_IF_PLANTED = 0.1, 0.03  # of the decisions that a best or worst is part of
LEAST_MISTAKES = 3
LEAST_TO_NARROW = 5  # fewer counter-examples would share some percept by chance
CLEAR = 4.0  # standard errors. Thousands of rules are tried, so less would be noise
CLEAR_IF_PLANTED = 2.5  # such a rule has no cases of its own to be weighed against
MOST_MOVES = 20
NEGLIGIBLE = 0.05


class Repair(NamedTuple):
    """What was done to a rule, and why. `rule` is None if it was dropped."""

    name: str
    why: str
    rule: LearnedRule | None


def review(advisers: Advisers, cases: Cases, percepts: Percepts) -> list[Repair]:
    """Return the repairs that `cases` call for."""
    decided = cases.decided()
    return Review(advisers, decided, percepts).repairs() if len(decided) else []


class Review:
    """One look at the learned option rules. `_rules` and `_options` list each match as a pair."""

    def __init__(self, advisers: Advisers, cases: Cases, percepts: Percepts) -> None:
        self.advisers, self.cases, self.percepts = advisers, cases, percepts
        starts, self._rules = advisers.matcher.matches(cases.rows)
        self._options = np.arange(len(cases)).repeat(np.diff(starts))
        self._best = cases.verdicts == cases.BEST
        self._choices = cases.choices(self._best)
        self._problems = np.unique(cases.problems, return_inverse=True)[1][cases.states]
        self._shapes: dict[int, OptionRule] = {}
        self._reasons: dict[int, list[str]] = {}

    def repairs(self) -> list[Repair]:
        """Check the preferences, then the numbers."""
        for index in np.flatnonzero(self.advisers.matcher.flags).tolist():
            for kind in self.advisers.matcher.rules[index].preferences:
                if kind in (productions.BEST, productions.WORST):
                    self._check_preference(index, kind)
        self._move_numbers()
        return [self._repair(index) for index in self._shapes]

    def _shape(self, index: int) -> OptionRule:
        return self._shapes.get(index, self.advisers.matcher.rules[index])

    def _change(self, index: int, shape: OptionRule, why: str) -> None:
        self._shapes[index] = shape
        self._reasons.setdefault(index, []).append(why)

    def _matched(self, index: int) -> Array:
        matched = np.zeros(len(self.cases), np.bool_)
        matched[self._options[self._rules == index]] = True
        return matched

    def _check_preference(self, index: int, kind: str) -> None:
        cases, best, matched = self.cases, self._best, self._matched(index)
        wrong, mistakes, decisions = misleading(kind, cases, matched)
        planted = self.advisers.rules[index].planted
        most = MOST_WRONG_IF_PLANTED if planted else MOST_WRONG
        # One odd problem is no case against a rule that many others have borne out.
        occasions = mistakes if planted else len(np.unique(self._problems[wrong]))
        if occasions < LEAST_MISTAKES or mistakes <= most * decisions:
            return
        shape, where = self._shape(index), ", ".join(cases.origins(np.flatnonzero(wrong)))
        why = f"its {kind} was wrong in {mistakes} of {decisions} decisions (in {where})"
        right = matched & cases.having(best)[cases.states] & (best == (kind == productions.BEST))
        if kind == productions.WORST and (losing := right & (cases.verdicts == WORST)).any():
            right = losing  # of an option that was merely not taken, the rule may be wrong too
        narrowable = mistakes >= LEAST_TO_NARROW and len(shape.conditions) < MOST_CONDITIONS
        tests = self._separating(wrong, right) if narrowable else ()
        if tests:
            narrowed = shape._replace(conditions=shape.conditions + tests)
            self._change(index, narrowed, f"narrowed by ^{tests[0].percept}: {why}")
            passes = self._passes(tests[0])[self._options]
            kept = passes | (self._rules != index)
            self._rules, self._options = self._rules[kept], self._options[kept]
        else:
            others = tuple(other for other in shape.preferences if other != kind)
            self._change(index, shape._replace(preferences=others), f"lost its {kind}: {why}")

    def _passes(self, test: PerceptTest) -> Array:
        rule = OptionRule("", (test,), (), 1.0)
        passes: Array = OptionMatcher([rule], self.percepts).tally(self.cases.rows)[0] > 0
        return passes

    def _separating(self, wrong: Array, right: Array) -> tuple[PerceptTest, ...]:
        """Return a test that every counter-example fails and most of the other cases pass."""
        coding, most = Coding(self.cases.rows, self.percepts), right.sum() / 2
        found: Region = {}
        for attribute, codes in enumerate(coding.codes.T):
            against, regions = np.unique(codes[wrong]).tolist(), []
            if coding.ordered[attribute]:
                regions.append(coding.narrowed({}, attribute, ">", against[-1]))
                if against[0]:
                    regions.append(coding.narrowed({}, attribute, "<=", against[0] - 1))
            else:
                regions.append(
                    {attribute: (1 << coding.size(attribute)) - 1 - sum(1 << c for c in against)}
                )
            for region in regions:
                kept = (coding.passing(attribute, region[attribute]) & right).sum()
                found, most = (region, kept) if kept > most else (found, most)
        return coding.conditions(found)

    def _move_numbers(self) -> None:
        cases, numbers = self.cases, self.advisers.matcher.numbers
        sums: Array = np.bincount(self._options, numbers[self._rules], len(cases))
        planted = np.array([rule.planted for rule in self.advisers.rules])
        clear = np.where(planted, CLEAR_IF_PLANTED, CLEAR)
        for _ in range(MOST_MOVES if len(self._rules) else 0):
            # Only a gradient against a rule counts: the ways found follow it, and flatter it.
            strain = -np.sign(numbers) * self._gradients(sums) / clear
            index = int(strain.argmax())
            if strain[index] < 1:
                return
            clear[index], matched, old = np.inf, self._matched(index), float(numbers[index])
            new = round(old + self._best_move(sums, matched, -np.sign(old), abs(old)), 3)
            if abs(new) < NEGLIGIBLE or (planted[index] and new * old < 0):
                new = 0.0  # a planted rule that the cases would turn round is simply wrong
            sums += (new - old) * matched
            taken = f"{(matched & self._best).sum()} of the {matched.sum()} options that it matched"
            why = f"{old:+g} became {new:+g}: lately {taken} were best"
            self._change(index, self._shape(index)._replace(number=new or None), why)

    def _gradients(self, sums: Array) -> Array:
        """Return the gradient of each rule's number, in standard errors.

        A problem shows the same situation again and again, so it counts as one observation.
        """
        rules, problems = len(self.advisers.rules), int(self._problems.max()) + 1
        slopes = self._choices.gradient(sums)[1][self._options]
        pairs = self._problems[self._options] * rules + self._rules
        by_problem = np.bincount(pairs, slopes, problems * rules).reshape(problems, rules)
        gradients: Array = by_problem.sum(axis=0) / np.sqrt((by_problem**2).sum(axis=0) + 1)
        return gradients

    def _best_move(self, sums: Array, matched: Array, sign: float, size: float) -> float:
        """Bisect for the move at which the gradient is balanced by a weak L2 penalty."""
        low, high, penalty = 0.0, size + 4, 1 / (1 + size**2)
        for _ in range(10):
            move = (low + high) / 2
            gradients = self._choices.gradient(sums + sign * move * matched)[1]
            slope = sign * gradients[matched].sum()
            low, high = (move, high) if slope > penalty * move else (low, move)
        return float(sign * low)

    def _repair(self, index: int) -> Repair:
        rule, shape = self.advisers.rules[index], self._shapes[index]
        why = "; ".join(self._reasons[index])
        if shape.number is None and not shape.preferences:
            return Repair(rule.name, f"dropped: {why}", None)
        production = shape.production()._replace(documentation=rule.production.documentation)
        return Repair(rule.name, why, rule.repaired(production, why))
