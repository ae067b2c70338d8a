"""Soar's working-memory activation: an o-supported element that is not used is forgotten.

An element's strength is the sum, over its uses, of age ** -decay_rate; its activation is the
logarithm of that. A use of an i-supported element counts for those that it was derived from.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable
from typing import Any, Final

from cogarch.engine.engine import Engine
from cogarch.modules.settings import Decay
from memories.productions import ACCEPTABLE
from memories.slots import Preference, find_slot, operator_slot_of
from memories.trace import WAITING
from memories.working import Element

CYCLES_KEPT: Final = 10  # of an element's history; older uses are dropped, or estimated
MOST_USES_ESTIMATED: Final = 49
LONGEST_LIFE: Final = 2**40
FORGOTTEN: Final = -1  # as the cycle in which an element is due


class History:
    """When an element was used, and how often."""

    def __init__(self) -> None:
        self.first = 0
        self.recent: list[tuple[int, int]] = []
        self.total = 0
        self.boost = 0  # uses that it inherits, counted with its first
        self.due = 0  # when to see whether it has decayed
        self.listed = 0  # the cycle in whose list it waits

    def strength(self, cycle: int, decay: Decay) -> float:
        strength, older = 0.0, self.total
        for when, uses in self.recent:
            older -= uses
            if when < cycle:
                strength += uses * math.pow(cycle - when, -decay.decay_rate)
        if decay.petrov_approx and older:  # as if they were evenly spread
            oldest, newest = cycle - self.first, cycle - self.recent[0][0]
            power = 1 - decay.decay_rate
            rise = math.pow(oldest, power) - math.pow(newest, power)
            strength += older * rise / (power * max(oldest - newest, 1))
        return strength

    def is_weak(self, cycle: int, decay: Decay) -> bool:
        return self.strength(cycle, decay) < math.exp(-decay.decay_thresh)

    def first_weak(self, cycle: int, decay: Decay) -> int:
        later = range(cycle + 1, LONGEST_LIFE)
        return cycle + 1 + bisect_left(later, True, key=lambda when: self.is_weak(when, decay))

    def estimated_end(self, cycle: int, decay: Decay) -> int:
        """Soar's quick guess: the sum of the lives that each cycle's uses would have alone."""
        end = cycle
        for when, uses in self.recent:
            if uses:
                span = decay.decay_thresh + math.log(min(uses, MOST_USES_ESTIMATED))
                end += max(math.ceil(math.exp(min(span / decay.decay_rate, 27))) - cycle + when, 0)
        return end


class Forgetting:
    """A module that keeps the activations, and removes the elements that have decayed."""

    def __init__(self, engine: Engine) -> None:
        self.engine: Final = engine
        self.settings = Decay()
        self.cycle = 1
        self.histories: dict[Element, History] = {}
        self.uses: dict[Element, int] = {}  # in this cycle
        self.awaited: list[Preference] = []  # asserted for values that have no element yet
        self.origins: dict[Element, list[Any]] = {}  # its preference, and what that goes back to
        self.due: dict[int, list[Element]] = {}
        self.gone: list[Element] = []

    def hooks(self) -> dict[str, Callable[..., object]]:
        if not self.settings.activation:
            return {}
        return {
            "before_wave": self.count_waiting_matches,
            "assertion": self.count_assertions,
            "changes": self.count_new_elements,
            "activation": self.record_uses,
            "forgetting": self.forget,
            "reset": self.restart,
        }

    def save(self) -> object:
        waiting = [self.uses, self.awaited, self.due, self.gone]
        return [self.settings, self.cycle, self.histories, self.origins, waiting]

    def load(self, saved: Any) -> None:
        self.settings, self.cycle, self.histories, self.origins, waiting = saved
        self.uses, self.awaited, self.due, self.gone = waiting

    def configure(self) -> None:
        """Follow a change of settings."""
        if not self.settings.activation:
            self.restart()
        for element, history in self.histories.items():
            self.schedule(element, history)
        self.engine.attach("wma", self)

    def restart(self) -> None:
        self.cycle, self.histories, self.uses, self.origins, self.due = 1, {}, {}, {}, {}
        self.awaited, self.gone = [], []

    def strength(self, element: Element, steady: float, ahead: int = 0) -> float:
        """Return an element's strength, or `steady` if it does not decay."""
        history = self.histories.get(element)
        return steady if history is None else history.strength(self.cycle + ahead, self.settings)

    # Counting the uses

    def origins_of(self, element: Element) -> list[Element]:
        """Return the elements, o-supported or given, that this one goes back to."""
        preference, known = element.preference, self.origins.get(element)
        if known is not None and (known[0] is preference or not element.present):
            origins: list[Element] = known[1]
            return origins
        if preference is not None and preference.o_supported:
            self.history_of(element)
        if preference is None or preference.o_supported or preference.instantiation is None:
            return [element]
        self.origins[element] = [preference, []]  # in case it supports itself
        tested = preference.instantiation.elements
        found = list({origin: None for each in tested for origin in self.origins_of(each)})
        self.origins[element] = [preference, found]
        return found

    def history_of(self, element: Element) -> History:
        history = self.histories.get(element)
        if history is None:
            boost = self.inherited(element)
            history = self.histories[element] = History()
            history.boost = boost
        return history

    def inherited(self, element: Element) -> int:
        """A new element starts with the mean strength of those that led to it."""
        slot = find_slot(element.identifier, element.attribute, element.value)
        sources: dict[Element, None] = {}
        for preference in [] if slot is None else slot.preferences:
            if preference.o_supported and preference.instantiation is not None:
                for tested in preference.instantiation.elements:
                    if tested in self.histories:
                        sources[tested] = None
                    elif tested in self.origins:
                        sources.update(dict.fromkeys(self.origins[tested][1]))
                    elif tested.preference is None:
                        sources[tested] = None
        strengths = [
            self.strength(each, math.e)  # an activation of 1, for what does not decay
            for each in sources
            if each not in self.histories or self.histories[each].recent
        ]
        return int(sum(strengths) / len(strengths)) if strengths else 0

    def use(self, element: Element) -> None:
        for origin in self.origins_of(element):
            if origin in self.histories and (origin is not element or element.present):
                self.uses[origin] = self.uses.get(origin, 0) + 1

    def count_waiting_matches(self) -> None:
        for state in self.engine.stack.states:
            for match in dict.fromkeys(state.elaborations.entries + state.applications.entries):
                if match.status == WAITING:
                    for element in match.elements:
                        self.use(element)

    def count_assertions(self, preferences: list[Preference]) -> None:
        """Giving an element more support is a use, and so is making it."""
        for preference in preferences:
            if preference.present and preference.kind == ACCEPTABLE:
                element = self.element_of(preference)
                if element is None:
                    self.awaited.append(preference)
                else:
                    self.use(element)

    def element_of(self, preference: Preference) -> Element | None:
        if operator_slot_of(preference) is None:
            return None if preference.slot is None else preference.slot.element
        state = self.engine.stack.state_of(preference.identifier)
        selected = None if state is None else state.selected
        return selected if selected is not None and selected.value is preference.value else None

    def count_new_elements(self, added: list[Element], removed: list[Element]) -> None:
        for preference in self.awaited:
            element = None if preference.slot is None else preference.slot.element
            if element is not None and is_o_supported(element):
                self.use(element)
        self.awaited = []
        self.gone += removed

    # At the end of a cycle

    def record_uses(self) -> None:
        if not self.uses:
            return
        self.engine.control.tell_modules("uses", (self.uses,))
        for element, uses in self.uses.items():
            history = self.histories[element]
            history.first = history.first or self.cycle
            history.recent = [*history.recent, (self.cycle, uses + history.boost)][-CYCLES_KEPT:]
            history.total, history.boost = history.total + uses + history.boost, 0
            self.schedule(element, history)
        self.uses = {}

    def schedule(self, element: Element, history: History) -> None:
        if self.settings.forgetting == "off" or not history.recent or not element.present:
            return
        quick = self.settings.forgetting == "on" and history.recent[-1][0] == self.cycle
        due = history.estimated_end(self.cycle, self.settings) if quick else self.cycle
        due = due if due > self.cycle else history.first_weak(self.cycle, self.settings)
        # An element waits in one list at a time, and moves on when that list's cycle comes.
        if not self.cycle < history.listed <= due:
            history.listed = due
            self.due.setdefault(due, []).append(element)
        history.due = due

    def forget(self) -> None:
        self.record_uses()
        changed = False
        for element in self.due.pop(self.cycle, []):
            history = self.histories.get(element)
            if history is None or history.listed != self.cycle or self.settings.forgetting == "off":
                continue
            if history.due > self.cycle:
                history.listed = history.due
                self.due.setdefault(history.due, []).append(element)
            elif history.is_weak(self.cycle, self.settings):
                history.due = FORGOTTEN
                for each in self.forgotten_with(element):
                    changed = self.remove_o_support(each) or changed
            else:
                self.schedule(element, history)
        if changed:
            self.engine.memories.settle()
        for element in self.gone:
            self.histories.pop(element, None)
            self.origins.pop(element, None)
        self.gone = []
        self.cycle += 1

    def forgotten_with(self, element: Element) -> list[Element]:
        """Under `forget-wme lti`, an instance of a long-term memory goes whole, or not at all."""
        if self.settings.forget_wme == "all":
            return [element]
        if not element.identifier.lti or self.settings.forgetting == "naive":
            return [element] if element.identifier.lti else []
        kin = [each for each in element.identifier.elements if is_o_supported(each)]
        weak = [each in self.histories and self.histories[each].due == FORGOTTEN for each in kin]
        return kin if all(weak) else []

    def remove_o_support(self, element: Element) -> bool:
        slot = find_slot(element.identifier, element.attribute, element.value)
        if slot is None or slot.element is not element:
            return False
        if "wma" in self.engine.session.traced:
            self.engine.session.say(f"WMA @{self.cycle}: forget {element}")
        for preference in slot.preferences:
            if preference.o_supported:
                self.engine.preferences.remove(preference)
        return True


def is_o_supported(element: Element) -> bool:
    return element.preference is not None and element.preference.o_supported


def forgetting(engine: Engine) -> Forgetting:
    """Return the engine's activation module. It is attached, and off, when first asked for."""
    module = engine.modules.get("wma")
    if not isinstance(module, Forgetting):
        module = Forgetting(engine)
        engine.attach("wma", module)
    return module
