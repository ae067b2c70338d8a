"""Spreading activation: memories that are in working memory lend it to those they lead to."""

from __future__ import annotations

import math
from heapq import heappop, heappush
from typing import Final

from cogarch.modules.smem_activation import Activation, log_probability
from memories.semantic import LongTerm


class Spreading:
    """Keeps each source's shares until a link changes."""

    def __init__(self, activation: Activation) -> None:
        self.activation: Final = activation
        self.store: Final = activation.store
        self.settings: Final = activation.settings
        self.shares: dict[LongTerm, dict[LongTerm, float]] = {}
        self.link_changes = self.store.link_changes

    def boosted(self, sources: dict[LongTerm, float]) -> dict[LongTerm, float]:
        """Return the whole activation of each memory that the sources reach.

        A source comes with its strength in working memory, or 0 if that is not known.
        """
        if self.link_changes != self.store.link_changes:
            self.shares, self.link_changes = {}, self.store.link_changes
        onward, unused = self.settings.spreading_continue_probability, self.activation.unused_odds()
        most = onward * math.pow(1 + onward, self.settings.spreading_depth_limit)
        floor = self.settings.spreading_baseline / most
        spread: dict[LongTerm, float] = {}
        for source, strength in sources.items():
            if source not in self.shares:
                self.shares[source] = self.shares_from(source)
            odds = strength or unused
            for memory, share in self.shares[source].items():
                spread[memory] = spread.get(memory, 0.0) + max(share * odds / (1 + odds), floor)
        return {
            memory: math.log(total / floor) + self.base(memory) for memory, total in spread.items()
        }

    def base(self, memory: LongTerm) -> float:
        if memory.history and memory.activation is not None:
            return memory.activation
        return log_probability(self.activation.unused_odds())

    def shares_from(self, source: LongTerm) -> dict[LongTerm, float]:
        """Follow the strongest paths first, up to the limits. The shares add up to 1."""
        settings = self.settings
        onward, baseline = settings.spreading_continue_probability, settings.spreading_baseline
        received: dict[LongTerm, float] = {}
        paths: list[tuple[float, int, list[tuple[LongTerm, float]]]] = [(-1.0, 0, [(source, 1.0)])]
        steps = 0
        while paths and steps < settings.spreading_limit:
            negated, _, path = heappop(paths)
            flow = -negated * onward
            for link in path[-1][0].links() if flow > baseline else ():
                memory, weight = link
                passed = link in path if settings.spreading_loop_avoidance else weight < baseline
                if passed or steps == settings.spreading_limit:
                    continue
                steps += 1
                received[memory] = received.get(memory, 0.0) + flow * weight
                if len(path) < settings.spreading_depth_limit and onward * flow * weight > baseline:
                    heappush(paths, (-flow * weight, steps, [*path, link]))
        total = math.fsum(received.values())
        return {memory: amount / total for memory, amount in received.items() if amount > 0}

    def strengthen(self, memory: LongTerm, uses: dict[LongTerm, int]) -> None:
        """Move the weights of a memory's links towards those that one cycle used."""
        kept, total = self.settings.spreading_edge_update_factor, sum(uses.values())
        weights = dict(memory.links())
        for linked, weight in weights.items():
            if linked in uses:
                weights[linked] = weight + (1 - weight) * (1 - math.pow(kept, uses[linked]))
            else:
                weights[linked] = weight * math.pow(kept, total)
        whole = math.fsum(weights.values())
        if whole > 0:
            memory.weights = {linked: weight / whole for linked, weight in weights.items()}
            self.store.link_changes += 1
