"""Soar-RL: temporal-difference learning of the numbers that RL rules give to operators.

Each state keeps a ledger: the rules behind its last valued operator, and the reward since. When
it selects the next such operator, they move towards that reward plus the discounted next value.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable
from typing import Any, Final

from cogarch.engine.choice import numeric_values, probabilities
from cogarch.engine.decider import name_of
from cogarch.engine.engine import Engine
from cogarch.engine.states import State, target_of
from cogarch.modules.settings import RLSettings
from memories.estimates import Estimate
from memories.productions import INDIFFERENT
from memories.rules import Rule
from memories.slots import Preference
from memories.symbols import Identifier, Real, Symbol, as_float, same

UPDATES_KEPT: Final = 1000
Q_LEARNING: Final = "q-learning"
ON_POLICY_GQ: Final = "on-policy-gq-lambda"
OFF_POLICY_GQ: Final = "off-policy-gq-lambda"


class Ledger:
    """What one state has yet to learn from."""

    def __init__(self) -> None:
        self.rules: list[Rule] = []  # once for each of their matches
        self.operator: Symbol | None = None  # the name of the operator that they valued
        self.traces: dict[Rule, float] = {}
        self.reward = 0.0  # discounted to that operator's time
        self.gap = 0  # operators since then that had no RL rule
        self.time_below = 0  # selections in substates, under hrl-discount
        self.importance = 1.0  # GQ's rho: the greedy policy's chance of the choice, over ours


class Update:
    """One step of learning. Each change is a rule, its trace, its old and its new number."""

    def __init__(self) -> None:
        self.run = 0
        self.decision = 0
        self.depth = 0
        self.cause = ""  # selection, halt or removal
        self.operator: Symbol | None = None
        self.reward = 0.0
        self.discount = 0.0
        self.next_value = 0.0
        self.old_value = 0.0
        self.error = 0.0
        self.changes: list[tuple[str, float, float, float]] = []


class Reinforcement:
    """The module. `runs` has the decisions and the reward of each run before the last reset."""

    def __init__(self, engine: Engine) -> None:
        self.engine: Final = engine
        self.settings = RLSettings()
        self.ledgers: dict[State, Ledger] = {}
        self.updates: deque[Update] = deque(maxlen=UPDATES_KEPT)
        self.runs: list[tuple[int, float]] = []
        self.decisions = 0
        self.last_reward = 0.0
        self.total_reward = 0.0
        self.importance = 1.0  # of the choice just made

    def hooks(self) -> dict[str, Callable[..., object]]:
        if not self.settings.learning:
            return {}
        return {
            "choice": self.learn_from_choice,
            "selection": self.note_selection,
            "removal": self.learn_from_removal,
            "halt": self.learn_from_halt,
            "reset": self.restart,
        }

    def save(self) -> object:
        numbers = self.decisions, self.last_reward, self.total_reward
        return [self.settings, self.ledgers, self.updates, self.runs, numbers]

    def load(self, saved: Any) -> None:
        self.settings, self.ledgers, self.updates, self.runs, numbers = saved
        self.decisions, self.last_reward, self.total_reward = numbers

    def configure(self) -> None:
        """Follow a change of settings."""
        self.engine.recognition.rete.chunk_stop = self.settings.chunk_stop
        if not self.settings.learning:
            self.ledgers = {}
        self.engine.attach("rl", self)

    def restart(self) -> None:
        if self.decisions:
            self.runs.append((self.decisions, self.total_reward))
        self.ledgers, self.decisions, self.last_reward, self.total_reward = {}, 0, 0.0, 0.0

    def learn_from_choice(self, state: State, candidates: list[Symbol], winner: Symbol) -> None:
        self.decisions = self.engine.control.decisions + 1
        for each in self.engine.stack.states:
            self.collect_reward(each)
        policy, preferences = self.settings.learning_policy, state.slot.preferences
        off_policy = policy in (Q_LEARNING, OFF_POLICY_GQ)
        rivals = candidates if off_policy else [winner]
        values = numeric_values(rivals, preferences, self.engine.control.settings.numeric_mode)
        top = max(values)
        best = [rivals[at] for at in range(len(rivals)) if values[at] == top]
        self.importance = 1.0
        if policy == OFF_POLICY_GQ:
            chance = self.chance(values, rivals.index(winner))
            self.importance = 1 / (len(best) * chance) if winner in best and chance else 0.0
        ledger = self.ledgers.get(state)
        if ledger is None:
            return
        if rules_for(best, preferences) or not self.settings.temporal_extension:
            self.learn(state, ledger, top, "selection")
        if policy == Q_LEARNING and winner not in best:
            ledger.traces.clear()  # Watkins: what follows an exploring step is not its doing

    def chance(self, values: list[float], index: int) -> float:
        if self.engine.decider.portable:
            return 1 / len(values)
        return probabilities(values, self.engine.control.settings)[index]

    def note_selection(self, state: State) -> None:
        assert state.selected is not None
        operator = state.selected.value
        rules = rules_for([operator], state.slot.preferences)
        ledger = self.ledgers.get(state)
        if rules:
            if ledger is None:
                ledger = self.ledgers[state] = Ledger()
            ledger.rules, ledger.importance = rules, self.importance
            ledger.operator = name_of(operator)
        elif ledger is not None and not self.settings.temporal_extension:
            ledger.rules, ledger.importance = [], 1.0
        elif ledger is not None and ledger.rules:
            ledger.gap += 1

    def learn_from_removal(self, state: State) -> None:
        if state in self.ledgers:
            self.collect_reward(state)
            self.learn(state, self.ledgers.pop(state), 0.0, "removal")

    def learn_from_halt(self) -> None:
        """End the episode: nothing follows the last operator of each state."""
        self.decisions = self.engine.control.decisions
        for state in reversed(self.engine.stack.states):
            if state in self.ledgers:
                self.collect_reward(state)
                self.learn(state, self.ledgers[state], 0.0, "halt")

    def age(self, ledger: Ledger) -> int:
        return ledger.time_below + (ledger.gap if self.settings.temporal_discount else 0)

    def collect_reward(self, state: State) -> None:
        ledger = self.ledgers.get(state)
        if ledger is None or not ledger.rules:
            return
        reward = self.last_reward = reward_at(state)
        self.total_reward += reward
        if reward:
            ledger.reward += reward * math.pow(self.settings.discount_rate, self.age(ledger))
        if self.settings.hrl_discount and state is not self.engine.stack.states[-1]:
            ledger.time_below += 1

    def learn(self, state: State, ledger: Ledger, next_value: float, cause: str) -> None:
        """Make the update, and open the ledger's next account."""
        ledger.rules = [rule for rule in ledger.rules if rule.estimate is not None]
        if ledger.rules:
            update = Update()
            update.decision, update.depth, update.cause = self.decisions, state.level, cause
            update.operator, update.reward = ledger.operator, ledger.reward
            update.run, update.next_value = len(self.runs) + 1, next_value
            update.discount = math.pow(self.settings.discount_rate, self.age(ledger) + 1)
            self.renew_traces(state, ledger, update.discount)
            self.adjust(state, ledger, update)
            self.show_new_numbers()
            self.updates.append(update)
            if "rl" in self.engine.session.traced:
                for name, _, old, new in update.changes:
                    self.engine.session.say(f"RL update {name} {old:g} -> {new:g}")
        ledger.reward, ledger.gap, ledger.time_below = 0.0, 0, 0

    def renew_traces(self, state: State, ledger: Ledger, discount: float) -> None:
        settings = self.settings
        weight = ledger.importance if settings.learning_policy == OFF_POLICY_GQ else 1.0
        traces: dict[Rule, float] = {}
        if settings.eligibility_trace_decay_rate > 0:
            for rule, trace in ledger.traces.items():
                left = trace * settings.eligibility_trace_decay_rate * discount
                if left >= settings.eligibility_trace_tolerance and rule.estimate is not None:
                    traces[rule] = left * weight
        # As in Soar, a state that has a substate gains no trace.
        share = 1 / len(ledger.rules) if state is self.engine.stack.states[-1] else 0.0
        for rule in ledger.rules:
            traces[rule] = traces.get(rule, 0.0) + share
        ledger.traces = traces

    def adjust(self, state: State, ledger: Ledger, update: Update) -> None:
        """Move the reward part and the future part of each rule that has a trace."""
        expected = foreseen = correction = traced_correction = 0.0
        for rule in ledger.rules:
            estimate = estimate_of(rule)
            expected += estimate.reward
            foreseen += estimate.future
            correction += estimate.correction
        surprise = ledger.reward - expected
        # A substate that goes has no next value, not a next value of 0.
        outlook = (
            0.0 if update.cause == "removal" else update.discount * update.next_value - foreseen
        )
        update.old_value, update.error = expected + foreseen, surprise + outlook
        error = ledger.reward + update.discount * update.next_value - update.old_value
        for rule, trace in ledger.traces.items():
            estimate = estimate_of(rule)
            traced_correction += estimate.correction * trace
            old, step = estimate.reward + estimate.future, self.rate(estimate, error) * trace
            estimate.reward += step * surprise
            estimate.future += step * outlook
            estimate.correction += self.settings.step_size_parameter * step * update.error
            estimate.updates += 1
            rule.revalue(estimate.reward + estimate.future)
            update.changes.append(
                (rule.production.name, trace, old, estimate.reward + estimate.future)
            )
        if self.settings.learning_policy in (ON_POLICY_GQ, OFF_POLICY_GQ):
            self.correct_gradient(state, ledger, correction, traced_correction)

    def rate(self, estimate: Estimate, error: float) -> float:
        """Return a rule's learning rate, by `decay-mode`."""
        mode = self.settings.decay_mode
        if mode == "normal":
            return self.settings.learning_rate
        if mode == "exp":
            return 1 / (estimate.updates + 1)
        if mode == "log":
            return 1 / (math.log(estimate.updates + 1) + 1)
        estimate.log_rate += self.settings.meta_learning_rate * error * estimate.memory
        rate = math.exp(estimate.log_rate) if estimate.log_rate < 700 else math.inf
        estimate.memory = estimate.memory * max(1 - rate, 0.0) + rate * error
        return rate

    def correct_gradient(self, state: State, ledger: Ledger, present: float, traced: float) -> None:
        """The two further terms of GQ(lambda), as Soar has them."""
        settings = self.settings
        step = settings.discount_rate * (1 - settings.eligibility_trace_decay_rate) * traced
        for preference in state.slot.preferences:
            rule = rl_rule_of(preference)
            if rule is not None:
                estimate_of(rule).future -= settings.learning_rate * step
        for rule in ledger.rules:
            change = settings.learning_rate * settings.step_size_parameter * present
            estimate_of(rule).correction -= change

    def show_new_numbers(self) -> None:
        """Revise the preferences that RL rules have made already."""
        for state in self.engine.stack.states:
            for preference in state.slot.preferences:
                rule = rl_rule_of(preference)
                if rule is not None:
                    preference.referent = rule.number_now()


def reinforcement(engine: Engine) -> Reinforcement:
    """Return the engine's Soar-RL module. It is attached, and off, when first asked for."""
    module = engine.modules.get("rl")
    if not isinstance(module, Reinforcement):
        module = Reinforcement(engine)
        engine.attach("rl", module)
    return module


def estimate_of(rule: Rule) -> Estimate:
    assert rule.estimate is not None
    return rule.estimate


def rl_rule_of(preference: Preference) -> Rule | None:
    maker = preference.instantiation
    if maker is None or maker.rule.estimate is None or preference.kind != INDIFFERENT:
        return None
    return maker.rule


def rules_for(operators: list[Symbol], preferences: list[Preference]) -> list[Rule]:
    rules = []
    for preference in preferences:
        rule = rl_rule_of(preference)
        if rule is not None:
            for operator in operators:
                if same(operator, preference.value):
                    rules.append(rule)
    return rules


def reward_at(state: State) -> float:
    """Return the sum of the numbers at `^reward-link.reward.value`."""
    total = 0.0
    for reward in target_of(state.links["rl"][0]).elements:
        if isinstance(reward.value, Identifier) and same(reward.attribute, "reward"):
            for element in reward.value.elements:
                if isinstance(element.value, (int, Real)) and same(element.attribute, "value"):
                    total += as_float(element.value)
    return total
