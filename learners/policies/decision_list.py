"""Learning a decision list for a policy: the first rule that any operator fits makes the choice.

Rules are found one at a time by a beam search, with FOIL's gain as its guide (separate and
conquer). A set of options is the bits of an integer, with a spare bit after each choice's.
"""

from __future__ import annotations

import math
from typing import NamedTuple

BEAM = 12
MOST_TESTS = 6
USUAL_WEIGHT = 4  # of a choice that the greedy policy meets, against one met only by exploring


class Choices:
    """For each choice, which of its options are best, and whether it is a usual one."""

    def __init__(self, choices: list[tuple[list[bool], bool]]) -> None:
        self.bits: list[list[int]] = []  # of each choice's options
        self.good = self.options = self.ends = self.usual = position = 0
        for best, usual in choices:
            bits = [1 << (position + index) for index in range(len(best))]
            self.bits.append(bits)
            self.options |= sum(bits)
            self.good |= sum(bit for bit, good in zip(bits, best, strict=True) if good)
            self.ends |= 2 * bits[-1]
            self.usual |= 2 * bits[-1] * usual
            position += len(best) + 1
        self.bad = self.options ^ self.good

    def touched(self, options: int) -> int:
        """Return the choices that have one of these options, by carrying into their spare bits."""
        return (options + self.options) & self.ends

    def options_of(self, choices: int) -> int:
        return sum(sum(bits) for bits in self.bits if 2 * bits[-1] & choices)

    def weight(self, choices: int) -> int:
        return choices.bit_count() + (USUAL_WEIGHT - 1) * (choices & self.usual).bit_count()


class Conjunction(NamedTuple):
    """Tests, by number, and the open options that pass them all."""

    tests: tuple[int, ...]
    options: int


class ListLearner:
    """`masks` has the options that pass each test, the simplest first, and `costs` its cost.

    A wrong usual choice costs `strictness` times what a right one gains.
    """

    def __init__(
        self, choices: Choices, masks: list[int], costs: list[float], strictness: float
    ) -> None:
        self.choices, self.masks, self.costs, self.strictness = choices, masks, costs, strictness

    def learn(self, most: int) -> tuple[list[tuple[int, ...]], int]:
        """Return at most so many rules, and the choices that they make rightly."""
        choices = self.choices
        rules: list[tuple[int, ...]] = []
        left, right = choices.options, 0
        while left and len(rules) < most:
            usual = choices.touched(left) & choices.usual
            urgent = usual if usual.bit_count() >= most - len(rules) else 0
            rule = self.search(left, urgent) or self.single_out(left, usual)
            if rule is None:
                break
            rules.append(rule.tests)
            decided = choices.touched(rule.options)
            right |= decided & ~choices.touched(rule.options & choices.bad)
            left &= ~choices.options_of(decided)
        return rules, right

    def gain(self, options: int) -> float:
        choices = self.choices
        wrong = choices.touched(options & choices.bad)
        usual = (wrong & choices.usual).bit_count()
        loss = self.strictness * USUAL_WEIGHT * usual + 2 * (wrong.bit_count() - usual)
        return choices.weight(choices.touched(options) ^ wrong) - loss

    def search(self, left: int, urgent: int) -> Conjunction | None:
        """Return the rule that gains most. If there are `urgent` choices, it must make one."""
        choices = self.choices
        best, most = None, 0.5
        beam, seen = [Conjunction((), left)], {left}
        before = math.log(self.precision(left)[1])
        for _ in range(MOST_TESTS):
            ranked: list[tuple[float, Conjunction]] = []
            for rule in beam:
                spent = sum(self.costs[test] for test in rule.tests)
                for test, mask in enumerate(self.masks):
                    options = rule.options & mask
                    if not options & choices.good or options in seen:
                        continue
                    seen.add(options)
                    hope, precision = self.precision(options)
                    cost = spent + self.costs[test]
                    if hope - cost <= most or (urgent and not choices.touched(options) & urgent):
                        continue
                    longer = Conjunction((*rule.tests, test), options)
                    if (gain := self.gain(options) - cost) > most:
                        best, most = longer, gain
                    ranked.append((hope * (math.log(precision) - before) - cost, longer))
            ranked.sort(key=lambda pair: -pair[0])
            beam = [rule for _, rule in ranked if rule.options & choices.bad][:BEAM]
        return best and self.pruned(best, left)

    def precision(self, options: int) -> tuple[int, float]:
        """Return the weight of the choices that may yet be right, and its share among the wrong."""
        choices = self.choices
        hope = choices.weight(choices.touched(options & choices.good))
        return hope, hope / (hope + choices.weight(choices.touched(options & choices.bad)))

    def single_out(self, left: int, usual: int) -> Conjunction | None:
        """Return a rule for one usual choice that the beam missed, if its option can be told."""
        choices = self.choices
        seeds = choices.options_of(usual) & choices.good
        while seeds:
            seed, rule = seeds & -seeds, Conjunction((), left)
            seeds ^= seed
            true = [test for test, mask in enumerate(self.masks) if mask & seed]
            while bad := rule.options & choices.bad:
                true = [test for test in true if self.masks[test] & bad != bad]
                if not true:
                    break
                test = min(
                    true, key=lambda each: (self.masks[each] & bad).bit_count() + self.costs[each]
                )
                rule = Conjunction((*rule.tests, test), rule.options & self.masks[test])
            if rule.tests and self.gain(rule.options) > 0:
                return self.pruned(rule, left)
        return None

    def pruned(self, rule: Conjunction, left: int) -> Conjunction:
        """Drop the tests that later ones have made needless."""
        for test in rule.tests:
            others, options = tuple(each for each in rule.tests if each != test), left
            for each in others:
                options &= self.masks[each]
            if others and self.gain(options) >= self.gain(rule.options):
                rule = Conjunction(others, options)
        return rule
