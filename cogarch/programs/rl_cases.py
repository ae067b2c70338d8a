"""Playing a Soar-RL agent with its values held still, and noting the choices that they make."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from copy import deepcopy
from statistics import fmean
from typing import Any, NamedTuple

from cogarch.engine import Engine
from cogarch.engine.choice import numeric_values
from cogarch.engine.decider import name_of
from cogarch.engine.decision import TIE, is_numeric
from cogarch.engine.states import State
from cogarch.modules.reinforcement import reward_at, rl_rule_of, rules_for
from cogarch.modules.subjects import engine_of
from cogarch.programs.paths import Example, attributes_tested, perceive
from memories.symbols import Symbol

MOST_CHOICES = 3000
MOST_ALIKE = 4  # choices that the same RL rules make


class Performance(NamedTuple):
    """Means over some runs."""

    decisions: float
    reward: float
    halted: float  # a share

    def __str__(self) -> str:
        unfinished = f", halting in {self.halted:.0%} of the runs" * (0 < self.halted < 1)
        return f"{self.decisions:,.1f} decisions and a reward of {self.reward:,.4g}{unfinished}"


class Player:
    """Has a silent copy of the agent, which learns nothing. `play`, if any, gives it one run."""

    def __init__(self, subject: Any, play: Callable[[Any], object] | None, decisions: int) -> None:
        self.subject, self.play, self.decisions = deepcopy(subject), play, decisions
        self.engine = engine_of(self.subject)
        self.engine.write, self.reward = None, 0.0
        self.engine.detach("rl")
        self.engine.attach("player", self)

    def hooks(self) -> dict[str, Callable[..., object]]:
        """Rewards are read when Soar-RL would, but whichever rules gave the values."""
        return {
            "choice": lambda *_: self.collect(self.engine.stack.states),
            "halt": lambda: self.collect(self.engine.stack.states),
            "removal": lambda state: self.collect([state]),
        }

    def save(self) -> None:
        return None

    def load(self, saved: object) -> None:
        """A copy goes without it."""

    def collect(self, states: list[State]) -> None:
        if self.engine.decisions:
            self.reward += sum(map(reward_at, states))

    def perform(self, runs: int, epsilon: float, seed: int) -> Performance:
        engine = self.engine
        engine.settings.policy, engine.settings.epsilon = "epsilon-greedy", epsilon
        engine.settings.auto_reduce = engine.decider.portable = False
        engine.seed(seed)
        results = []
        for _ in range(runs):
            engine.reset()
            self.reward = 0.0
            if self.play is None:
                engine.run(self.decisions)
            else:
                self.play(self.subject)
            results.append((engine.decisions, self.reward, engine.halted))
        return Performance(*map(fmean, zip(*results, strict=True)))


class ChoiceRecorder:
    """A module that gathers the choices. Set `usual` while the policy is greedy."""

    def __init__(self, engine: Engine) -> None:
        self.engine, self.usual = engine, True
        rules = [terminal.rule for terminal in engine.recognition.terminals.values()]
        self.tested = attributes_tested(r.production for r in rules if r.estimate or r.template)
        self.choices: list[Example] = []
        self.met: Counter[frozenset[tuple[int, ...]]] = Counter()
        self.names: dict[Symbol | None, None] = {}  # of the operators that RL rules value
        self.other_choices = False  # ties, or choices that no RL rule has a part in
        self.other_numbers = 0.0  # the largest that other rules give to one operator

    def hooks(self) -> dict[str, Callable[..., object]]:
        return {"choice": self.note}

    def save(self) -> None:
        return None

    def load(self, saved: object) -> None:
        """A copy goes without it."""

    def note(self, state: State, candidates: list[Symbol], winner: Symbol) -> None:
        preferences = list(state.slot.preferences)
        rules = [rules_for([operator], preferences) for operator in candidates]
        for operator, valuing in zip(candidates, rules, strict=True):
            if valuing:
                self.names[name_of(operator)] = None
        if state.impasse == TIE or (len(candidates) > 1 and not any(rules)):
            self.other_choices = True
        if len(candidates) == 1 or not any(rules):
            return
        others = [each for each in preferences if is_numeric(each) and not rl_rule_of(each)]
        sums = numeric_values(candidates, others, "sum")
        self.other_numbers = max(self.other_numbers, *map(abs, sums))
        key = frozenset(tuple(sorted(rule.number for rule in each)) for each in rules)
        self.met[key] += 1
        if self.met[key] > MOST_ALIKE or len(self.choices) == MOST_CHOICES:
            return
        values = numeric_values(candidates, preferences, self.engine.settings.numeric_mode)
        best = [math.isclose(value, max(values), abs_tol=1e-12) for value in values]
        # Off the usual way, a value that is highest only because it was never tried says nothing.
        tried = any(
            rule.estimate and rule.estimate.updates
            for good, each in zip(best, rules, strict=True)
            for rule in each
            if good
        )
        if not all(best) and (self.usual or tried):
            options = [perceive(state.identifier, each, self.tested) for each in candidates]
            self.choices.append(Example(options, best, self.usual))
