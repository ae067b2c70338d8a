"""Preference memory: what the rules now say of each value (solver paper, section 2.3).

Preferences for a state's operator wait for the decision. Any other value enters working memory
at the end of a wave, if it is acceptable and not rejected.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from memories.chains import push, unlink
from memories.productions import (
    ACCEPTABLE,
    LEARNED,
    PROHIBIT,
    RECONSIDER,
    REQUIRE,
    RETRIEVAL,
)
from memories.slots import (
    NO_STATE,
    OperatorSlot,
    Preference,
    Slot,
    find_slot,
    operator_slot_of,
)
from memories.symbols import Identifier, Symbol, same
from memories.working import Element, WorkingMemory

if TYPE_CHECKING:
    from mypy_extensions import i64

__all__ = ["Preference", "PreferenceMemory"]

FEW_SLOTS: Final = 24  # up to this many, a search is quicker than an index
MOST_SPARES: Final = 2000


class PreferenceMemory:
    """All preferences in force. `settle` carries their changes over to working memory."""

    def __init__(self, working: WorkingMemory) -> None:
        self.working: Final = working
        self.links: Final = working.links
        self.last_run: Slot | None = None  # the first slot of the latest run of changes
        self.highest_change: i64 = 0  # level of the highest operator slot changed since deciding
        self.proposals_changed = False  # at some state
        self.prohibitions: i64 = 0  # at all states
        self.last_made: list[Preference | None] = []  # by each substate's level
        self.new_in_substates: list[Element] = []  # o-supported there, by the last `settle`
        self.erased: dict[Preference, None] = {}  # by an operator, while their rule still matches
        self.count: i64 = 0
        self.spare: Slot | None = None  # a chain; using one again is much quicker than making one
        self.spare_count: i64 = 0

    def operator_preferences(self, state: Identifier) -> list[Preference]:
        """Return the preferences that Soar's decision procedure sees at `state`."""
        return [] if state.operator_slot is None else state.operator_slot.preferences

    def advice(self, state: Identifier) -> list[Preference]:
        """Return the operator preferences that learned rules make at `state`."""
        return [] if state.operator_slot is None else list(state.operator_slot.advice)

    def preferences_of(self, identifier: Identifier) -> list[Preference]:
        """Return all preferences on `identifier`, whatever their attribute, but not advice."""
        others = [preference for slot in identifier.slots for preference in slot.preferences]
        return others + self.operator_preferences(identifier)

    def add(self, preference: Preference) -> None:
        operators = operator_slot_of(preference)
        if operators is not None:
            self.add_for_operator(preference, operators)
        elif not self.add_for_value(preference):
            return
        preference.present = True
        self.count += 1
        preference.number = self.count
        if preference.level > 1:
            self.enlist(preference)

    def remove(self, preference: Preference) -> None:
        """Remove the preference, unless it has gone already."""
        if not preference.present:
            if self.erased:
                self.erased.pop(preference, None)
            return
        preference.present = False
        if preference.level > 1:
            self.delist(preference)
        slot = preference.slot
        if slot is None:
            self.remove_for_operator(preference)
            return
        preference.slot = None
        slot.first_preference = unlink(preference, slot.first_preference)
        self.touch(slot)

    def erase(self, reject: Preference) -> None:
        """Carry out an o-supported reject: every preference for its value goes."""
        operators = operator_slot_of(reject)
        if operators is not None:
            for preference in operators.preferences:
                if same(preference.value, reject.value):
                    self.remove(preference)
            return
        slot = find_slot(reject.identifier, reject.attribute, reject.value)
        while slot is not None and slot.first_preference is not None:
            preference = slot.first_preference
            self.remove(preference)
            retrieved = preference.source is not None and preference.source.origin == RETRIEVAL
            if not preference.o_supported and preference.level == 1 and not retrieved:
                self.erased[preference] = None

    def remove_made_at(self, level: int) -> None:
        """Remove what was made in a substate that is going, whatever its support."""
        preference = self.last_made[level] if level < len(self.last_made) else None
        while preference is not None and preference.made_before is not None:
            preference = preference.made_before
        while preference is not None:
            following = preference.made_after
            self.remove(preference)
            preference = following

    def enlist(self, preference: Preference) -> None:
        """Put a preference on the chain of those that go with its substate."""
        while len(self.last_made) <= preference.level:
            self.last_made.append(None)
        before = self.last_made[preference.level]
        self.last_made[preference.level] = preference
        if before is not None:
            preference.made_before = before
            before.made_after = preference

    def delist(self, preference: Preference) -> None:
        if preference.made_before is not None:
            preference.made_before.made_after = preference.made_after
        if preference.made_after is None:
            self.last_made[preference.level] = preference.made_before
        else:
            preference.made_after.made_before = preference.made_before
            preference.made_after = None
        preference.made_before = None

    def forget(self, identifier: Identifier) -> None:
        """Remove every preference and element of an identifier that no state reaches."""
        while identifier.first_slot is not None:
            slot = identifier.first_slot
            in_run = slot.changed
            slot.changed = True  # it will not need settling
            while slot.first_preference is not None:
                self.remove(slot.first_preference)
            self.drop(slot)
            if not in_run:
                slot.element = None
                self.keep_spare(slot)
        operators = identifier.operator_slot
        if operators is not None:
            for preference in [*operators.preferences, *operators.advice]:
                self.remove(preference)
        while identifier.first_element is not None:
            self.working.remove(identifier.first_element)

    def settle(self) -> None:
        """Add and remove elements, so that working memory agrees with the preferences.

        The order is Soar's, since the order in which rules fire follows from it.
        """
        while self.last_run is not None:
            slot = self.last_run
            self.last_run = slot.run_before
            slot.close_run()
            while True:
                if not slot.dropped:
                    self.settle_slot(slot)
                if slot.next_in_run is None:
                    break
                following, slot.next_in_run = slot.next_in_run, None
                slot = following

    def settle_slot(self, slot: Slot) -> None:
        slot.changed = False
        if slot.first_preference is not None and (support := slot.support()) is not None:
            if slot.element is None:
                slot.element = self.working.show(slot.identifier, slot.attribute, slot.value, False)
                if support.o_supported and support.level > 1:
                    self.new_in_substates.append(slot.element)
            slot.element.preference = support
            return
        if slot.element is not None:
            self.working.remove(slot.element)
            slot.element = None
        if slot.first_preference is None:
            self.drop(slot)
            self.keep_spare(slot)

    def add_for_value(self, preference: Preference) -> bool:
        identifier, attribute, value = preference.identifier, preference.attribute, preference.value
        slot = find_slot(identifier, attribute, value)
        if slot is None:
            slot = self.new_slot(identifier, attribute, value)
        elif preference.o_supported and preference.level == 1 and slot.persists_at_top():
            return False  # a second could never matter, and they would pile up
        preference.slot = slot
        slot.first_preference = push(preference, slot.first_preference)
        self.touch(slot)
        return True

    def new_slot(self, identifier: Identifier, attribute: Symbol, value: Symbol) -> Slot:
        slot = self.spare
        if slot is None:
            slot = Slot(identifier, attribute, value)
        else:
            self.spare = slot.next
            self.spare_count -= 1
            slot.next = None
            slot.identifier = identifier
            slot.attribute = attribute
            slot.value = value
            slot.dropped = False
        if isinstance(value, Identifier):
            slot.link = self.links.add(identifier, value)
        identifier.first_slot = push(slot, identifier.first_slot)
        identifier.slot_count += 1
        if identifier.slot_index is not None:
            identifier.slot_index[attribute, value] = slot
        elif identifier.slot_count > FEW_SLOTS:
            identifier.slot_index = {(old.attribute, old.value): old for old in identifier.slots}
        return slot

    def drop(self, slot: Slot) -> None:
        identifier = slot.identifier
        identifier.first_slot = unlink(slot, identifier.first_slot)
        identifier.slot_count -= 1
        slot.dropped = True
        if identifier.slot_index is not None:
            del identifier.slot_index[slot.attribute, slot.value]
        if slot.link is not None:
            self.links.remove(slot.link)
            slot.link = None

    def keep_spare(self, slot: Slot) -> None:
        if self.spare_count == MOST_SPARES:
            return
        self.spare_count += 1
        slot.identifier = slot.value = NO_STATE
        slot.changed = False
        slot.next = self.spare
        self.spare = slot

    def touch(self, slot: Slot) -> None:
        if slot.changed:
            return
        slot.changed = True
        identifier = slot.identifier
        if identifier.changed_slot is not None:
            if identifier.changed_slot.extend_run(slot, FEW_SLOTS):
                return
            slot.earlier_run = identifier.changed_slot
        if self.last_run is not None:
            slot.run_before = self.last_run
        identifier.changed_slot = self.last_run = slot

    def add_for_operator(self, preference: Preference, slot: OperatorSlot) -> None:
        if preference.source is not None and preference.source.origin == LEARNED:
            slot.advice[preference] = None
            return
        slot.first_preference = push(preference, slot.first_preference)
        preference.value_link = self.links.share(preference.identifier, preference.value)
        if preference.referent is not None:
            preference.referent_link = self.links.share(preference.identifier, preference.referent)
        self.touch_operators(preference, slot, 1)

    def remove_for_operator(self, preference: Preference) -> None:
        slot = preference.identifier.operator_slot
        assert slot is not None
        if slot.advice and preference in slot.advice:
            del slot.advice[preference]
            return
        slot.first_preference = unlink(preference, slot.first_preference)
        if preference.value_link is not None:
            self.links.remove(preference.value_link)
        if preference.referent_link is not None:
            self.links.remove(preference.referent_link)
        self.touch_operators(preference, slot, -1)

    def touch_operators(self, preference: Preference, slot: OperatorSlot, change: i64) -> None:
        slot.undecided = slot.unchecked = True
        if preference.kind == ACCEPTABLE or preference.kind == REQUIRE:
            slot.proposals_changed = self.proposals_changed = True
        elif preference.kind == RECONSIDER:
            slot.reconsiderations += change
        elif preference.kind == PROHIBIT:
            slot.prohibitions += change
            self.prohibitions += change
        self.note_change_at(preference.identifier.level)

    def note_change_at(self, level: i64) -> None:
        """Have the next decision start no lower than `level`."""
        if self.highest_change == 0 or level < self.highest_change:
            self.highest_change = level
