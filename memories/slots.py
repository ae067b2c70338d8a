"""Preferences, and the slots in which they gather."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from memories.chains import Member, members
from memories.links import Link
from memories.productions import (
    ACCEPTABLE,
    REJECT,
    Make,
    Production,
)
from memories.symbols import Identifier, Symbol, same
from memories.working import Element

if TYPE_CHECKING:
    from mypy_extensions import i64

    from memories.trace import Instantiation

OPERATOR: Final = "operator"
NO_STATE: Final = Identifier("S", 0)  # the subject of a preference that is built by hand


class Preference(Member):
    """A rule's opinion of one value. A binary one compares the value with `referent`.

    >>> Preference("better", "push", "walk")
    Preference('better', 'push', 'walk')
    """

    def __init__(
        self,
        kind: str,
        value: Symbol,
        referent: Symbol | None = None,
        source: Production | None = None,
        identifier: Identifier = NO_STATE,
        attribute: Symbol = OPERATOR,
    ) -> None:
        super().__init__()  # on its slot's chain
        self.kind: Final = kind
        self.value: Final = value
        self.referent = referent  # Soar-RL revises a number in place
        self.source: Final = source
        self.identifier: Final = identifier
        self.attribute: Final = attribute
        self.o_supported = False  # it outlasts the match that made it
        self.level: i64 = 1  # of the state in which it was made
        self.present = False
        self.number: i64 = 0  # rises in the order in which preferences enter the memory
        self.instantiation: Instantiation | None = None
        self.action: Make | None = None
        self.clone: Preference | None = None  # if it is a result, its copy in a higher state
        self.slot: Slot | None = None
        self.made_before: Preference | None = None  # among those of its substate
        self.made_after: Preference | None = None
        self.value_link: Link | None = None
        self.referent_link: Link | None = None

    def outranks(self, other: Preference | None) -> bool:
        """Of two reasons for one value, the higher state's counts, and then the newer."""
        if other is None or self.level < other.level:
            return True
        return self.level == other.level and self.number > other.number

    def at_level(self, level: i64) -> Preference | None:
        """Return this preference or its clone, whichever was made at `level`."""
        found: Preference | None = self
        while found is not None and found.level != level:
            found = found.clone
        return found

    def __repr__(self) -> str:
        referent = "" if self.referent is None else f", {self.referent!r}"
        return f"Preference({self.kind!r}, {self.value!r}{referent})"

    def __reduce__(self) -> tuple[type[Preference], tuple[object, ...]]:
        fields = self.kind, self.value, self.referent, self.source, self.identifier, self.attribute
        return Preference, fields


class Slot(Member):
    """The preferences for one value of one attribute, other than a state's operator."""

    def __init__(self, identifier: Identifier, attribute: Symbol, value: Symbol) -> None:
        super().__init__()  # on its identifier's chain
        self.identifier = identifier
        self.attribute = attribute
        self.value = value
        self.first_preference: Preference | None = None
        self.element: Element | None = None
        self.link: Link | None = None
        self.dropped = False
        self.changed = False
        # A run of changes: the slots of one attribute that changed in this wave, in order.
        self.next_in_run: Slot | None = None
        self.last_in_run: Slot | None = None
        self.earlier_run: Slot | None = None  # of the same identifier
        self.run_before: Slot | None = None  # of any

    @property
    def preferences(self) -> list[Preference]:
        return members(self.first_preference)

    def extend_run(self, slot: Slot, most: i64) -> bool:
        """Add `slot` to the run for its attribute, if that is among the `most` from here back."""
        run = self
        while not same(run.attribute, slot.attribute):
            most -= 1
            if run.earlier_run is None or most == 0:
                return False
            run = run.earlier_run
        last = run if run.last_in_run is None else run.last_in_run
        last.next_in_run = run.last_in_run = slot
        return True

    def close_run(self) -> None:
        """Stop being the first of a run."""
        if self.identifier.changed_slot is not None:
            self.identifier.changed_slot = None
        if self.earlier_run is not None:
            self.earlier_run = None
        if self.last_in_run is not None:
            self.last_in_run = None
        if self.run_before is not None:
            self.run_before = None

    def support(self) -> Preference | None:
        """Return the preference that puts the value in working memory, if one does."""
        found: Preference | None = None
        preference = self.first_preference
        while preference is not None:
            if preference.kind == ACCEPTABLE:
                if preference.outranks(found):
                    found = preference
            elif preference.kind == REJECT:
                return None
            preference = preference.next
        return found

    def persists_at_top(self) -> bool:
        preference = self.first_preference
        while preference is not None:
            if preference.o_supported and preference.level == 1 and preference.kind == ACCEPTABLE:
                return True
            preference = preference.next
        return False

    def __reduce__(self) -> tuple[type[Slot], tuple[object, ...]]:
        return Slot, (self.identifier, self.attribute, self.value)


class OperatorSlot:
    """The preferences for a state's operator, in the order in which they came."""

    def __init__(self) -> None:
        self.first_preference: Preference | None = None
        self.advice: dict[Preference, None] = {}  # from learned rules
        self.undecided = False  # changed since the last decision here
        self.unchecked = False  # changed since that decision was last found to hold
        self.proposals_changed = False
        self.reconsiderations: i64 = 0
        self.prohibitions: i64 = 0

    @property
    def preferences(self) -> list[Preference]:
        return members(self.first_preference)

    def __reduce__(self) -> tuple[type[OperatorSlot], tuple[()]]:
        return OperatorSlot, ()


def operator_slot_of(preference: Preference) -> OperatorSlot | None:
    if preference.identifier.operator_slot is not None and same(preference.attribute, OPERATOR):
        return preference.identifier.operator_slot
    return None


def find_slot(identifier: Identifier, attribute: Symbol, value: Symbol) -> Slot | None:
    if identifier.slot_index is not None:
        return identifier.slot_index.get((attribute, value))
    slot = identifier.first_slot
    while slot is not None and not (same(slot.attribute, attribute) and same(slot.value, value)):
        slot = slot.next
    return slot
