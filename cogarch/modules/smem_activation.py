"""How active a long-term memory is: by recency, by frequency, or by ACT-R's base level.

Time counts the accesses to the store, not decisions.
"""

from __future__ import annotations

import math
from typing import Final

from cogarch.modules.settings import SemanticSettings
from memories.semantic import LongTerm, SemanticStore

HISTORY: Final = 10  # accesses that are kept; the older are taken to be evenly spread
INHIBITION_TIME: Final = 10.0


class Activation:
    """Keeps the activations in a store up to date."""

    def __init__(self, store: SemanticStore, settings: SemanticSettings) -> None:
        self.store: Final = store
        self.settings: Final = settings
        self.by_last_access: dict[int, LongTerm] | None = None  # for the incremental policy

    def access(self, memory: LongTerm) -> None:
        """Count a use of the memory."""
        now, settings = self.store.clock, self.settings
        self.store.clock += 1
        self.discount_prohibition(memory)
        memory.prohibited = 0
        if settings.activation_mode == "base-level":
            if settings.base_update_policy == "incremental":
                self.refresh_by_age(now)
            memory.history = [*(memory.history or ()), now][-HISTORY:]
        if self.by_last_access is not None:
            self.by_last_access.pop(memory.last_access, None)
            self.by_last_access[now] = memory
        memory.first_access = memory.first_access if memory.accesses else now
        memory.accesses, memory.last_access = memory.accesses + 1, now
        self.store.activate(memory, self.level(memory, now))

    def refresh(self, memory: LongTerm) -> None:
        """Work out the activation as of now, without a use."""
        self.discount_prohibition(memory)
        self.store.activate(memory, self.level(memory, self.store.clock))

    def refresh_by_age(self, now: int) -> None:
        if self.by_last_access is None:
            self.by_last_access = {each.last_access: each for each in self.store.memories.values()}
        for age in sorted(self.settings.base_incremental_threshes):
            if now > age and now - age in self.by_last_access:
                self.refresh(self.by_last_access[now - age])

    def discount_prohibition(self, memory: LongTerm) -> None:
        """A retrieval that the agent then prohibited was no use to it."""
        if memory.prohibited == 1 and memory.history:
            memory.history.pop()
            memory.accesses, memory.prohibited = memory.accesses - 1, 2

    def level(self, memory: LongTerm, now: int) -> float:
        mode = self.settings.activation_mode
        if mode == "recency":
            return float(now)
        if mode == "frequency" and memory.accesses:
            return float(memory.accesses)
        if mode == "base-level" and memory.history:
            return self.base_level(memory, memory.history)
        return log_probability(self.unused_odds())

    def unused_odds(self) -> float:
        """A memory that was never used counts as used once, when the agent was born."""
        age = self.store.clock + self.settings.base_unused_age_offset
        return math.pow(age, -self.settings.base_decay)

    def base_level(self, memory: LongTerm, history: list[int]) -> float:
        now, decay = self.store.clock, self.settings.base_decay
        odds = 0.0
        for time in history:
            odds += math.pow(now - time, -decay)
        older = memory.accesses - len(history)
        if older > 0 and len(history) == HISTORY:
            odds += older * mean_decay(now - history[0], now - memory.first_access, decay)
        level = log_probability(odds)
        if self.settings.base_inhibition:
            level += log_probability(1 / (1 + INHIBITION_TIME / (now - history[-1])))
        return level


def log_probability(odds: float) -> float:
    return math.log(odds / (1 + odds)) if odds > 0 else -1e9


def mean_decay(youngest: int, oldest: int, decay: float) -> float:
    """Return the mean of age ** -decay between two ages (Petrov's approximation)."""
    if oldest == youngest:
        return math.pow(oldest, -decay)
    if decay == 1:
        return math.log(oldest / youngest) / (oldest - youngest)
    rise = math.pow(oldest, 1 - decay) - math.pow(youngest, 1 - decay)
    return rise / ((1 - decay) * (oldest - youngest))
