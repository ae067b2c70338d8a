"""Soar's working-memory activation: an o-supported element that is not used is forgotten.

An element's strength is the sum, over its uses, of age ** -decay_rate; its activation is the
logarithm of that. A use of an i-supported element counts for those that it was derived from.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import Counter, deque
from collections.abc import Callable
from typing import Any, NamedTuple

from cogarch.engine import Engine
from memories.preference import Preference
from memories.productions import ACCEPTABLE
from memories.slots import find_slot
from memories.trace import WAITING, Instantiation
from memories.working import Element

CYCLES_KEPT = 10  # of an element's history; older uses are dropped, or estimated
LONGEST_LIFE = 2**40


class Decay(NamedTuple):
    """What `wma --set` sets. An element is forgotten when its activation is below -threshold."""

    activation: bool = False
    forgetting: bool = False
    rate: float = 0.5
    threshold: float = 2.0
    petrov_approximation: bool = False


class History:
    """When an element was used, and how often."""

    def __init__(self, first: int) -> None:
        self.first = first
        self.recent: deque[tuple[int, int]] = deque(maxlen=CYCLES_KEPT)
        self.total = 0
        self.last_cycle = 0  # in which it is strong enough to stay

    def strength(self, cycle: int, decay: Decay) -> float:
        strength: float = sum(uses * (cycle - when) ** -decay.rate for when, uses in self.recent)
        older = self.total - sum(uses for _, uses in self.recent)
        if decay.petrov_approximation and older:  # as if they were evenly spread
            oldest, newest, power = cycle - self.first, cycle - self.recent[0][0], 1 - decay.rate
            strength += older * (oldest**power - newest**power) / (power * (oldest - newest))
        return strength

    def record(self, cycle: int, uses: int, decay: Decay) -> None:
        self.recent.append((cycle, uses))
        self.total += uses
        least, later = math.exp(-decay.threshold), range(cycle + 1, LONGEST_LIFE)
        ahead = bisect_left(later, True, key=lambda when: self.strength(when, decay) < least)
        self.last_cycle = cycle + ahead


class Forgetting:
    """A module that removes the elements that have decayed."""

    def __init__(self, engine: Engine, decay: Decay = Decay()) -> None:
        self.engine, self.decay = engine, decay
        self.cycle = 1
        self.histories: dict[Element, History] = {}
        self.uses: Counter[Element] = Counter()  # in this cycle
        self.made: list[tuple[Preference, Element | None]] = []  # in this wave, and what was there
        self.origins: dict[Preference, list[Element]] = {}

    def hooks(self) -> dict[str, Callable[..., object]]:
        return {
            "before_wave": self.count_waiting_matches,
            "after_firing": self.note_firing,
            "after_output": self.forget,
        }

    def save(self) -> object:
        return {name: value for name, value in vars(self).items() if name != "engine"}

    def load(self, saved: Any) -> None:
        vars(self).update(saved)

    def origins_of(self, element: Element) -> list[Element]:
        """The elements, o-supported or given, that this one goes back to."""
        preference = element.preference
        if preference is None or preference.o_supported or preference.instantiation is None:
            return [element]
        return self.origins.get(preference, [])

    def use(self, element: Element) -> None:
        self.uses.update(each for each in self.origins_of(element) if _is_o_supported(each))

    def count_waiting_matches(self) -> None:
        self.count_assertions()
        for state in self.engine.stack.states:
            for match in [*state.elaborations.entries, *state.applications.entries]:
                for element in match.elements if match.status == WAITING else ():
                    self.use(element)

    def note_firing(self, firing: Instantiation) -> None:
        tested = (origin for element in firing.elements for origin in self.origins_of(element))
        origins = list(dict.fromkeys(tested))
        for preference in firing.preferences:
            self.origins[preference] = origins
            if preference.kind == ACCEPTABLE:
                self.made.append((preference, _element_of(preference)))

    def count_assertions(self) -> None:
        """Making an element is a use, and so is giving it more support."""
        for preference, existing in self.made:
            element = _element_of(preference)
            if element is None or not preference.present:
                continue
            if element is existing:
                self.use(element)
            elif _is_o_supported(element):
                self.uses[element] += 1 if element in self.uses else 1 + self.inherited(preference)
        self.made.clear()

    def inherited(self, preference: Preference) -> int:
        """A new element starts with the mean strength of those that led to it."""
        strengths = []
        for origin in self.origins[preference]:
            if origin in self.histories:
                strengths.append(self.histories[origin].strength(self.cycle, self.decay))
            elif origin not in self.uses:
                strengths.append(math.e)  # an activation of 1, for what does not decay
        return int(sum(strengths) / len(strengths)) if strengths else 0

    def forget(self) -> None:
        self.count_assertions()
        for element, uses in self.uses.items():
            history = self.histories.setdefault(element, History(self.cycle))
            history.record(self.cycle, uses, self.decay)
        self.uses.clear()
        self.histories = {key: value for key, value in self.histories.items() if key.present}
        self.origins = {key: value for key, value in self.origins.items() if key.present}
        for element, history in self.histories.items():
            if history.last_cycle < self.cycle:
                self.remove_o_support(element)
        self.engine.memories.settle()
        self.cycle += 1

    def remove_o_support(self, element: Element) -> None:
        slot = find_slot(element.identifier, element.attribute, element.value)
        for preference in list(slot.preferences) if slot else ():
            if preference.o_supported:
                self.engine.remove_preference(preference)


def _element_of(preference: Preference) -> Element | None:
    slot = find_slot(preference.identifier, preference.attribute, preference.value)
    return slot.element if slot else None


def _is_o_supported(element: Element) -> bool:
    return element.preference is not None and element.preference.o_supported
