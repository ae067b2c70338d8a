"""The stack of states: the top state, and a substate for each impasse."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cogarch.engine.control import Control
from cogarch.engine.decision import CONFLICT, TIE, is_numeric
from cogarch.engine.firing_order import sort_for_firing
from memories.preference import PreferenceMemory
from memories.productions import (
    ACCEPTABLE,
    REQUIRE,
    Condition,
    Make,
    Production,
    Variable,
    equals,
)
from memories.rules import Rule
from memories.slots import OPERATOR, OperatorSlot, Preference
from memories.symbols import Identifier, Symbol, same
from memories.trace import NOTHING, Explanation, Identity, Instantiation
from memories.working import Element

if TYPE_CHECKING:
    from mypy_extensions import i64


def item_rule() -> Rule:
    """Return the rule that explains `^item` to chunking: the superstate proposes the operator."""
    state, superstate, operator = Variable("s"), Variable("ss"), Variable("o")
    proposal = Condition(equals(superstate), equals(OPERATOR), equals(operator), acceptable=True)
    link = Condition(equals(state), equals("superstate"), equals(superstate))
    item = Production("impasse*item", (proposal, link), (Make(state, "item", operator),))
    return Rule(item, [proposal, link])


class Queue:
    """Instantiations that wait their turn. Those that left it early stay in `entries`."""

    def __init__(self) -> None:
        self.entries: list[Instantiation] = []
        self.size: i64 = 0

    def add(self, instantiation: Instantiation) -> None:
        self.entries.append(instantiation)
        self.size += 1

    def shrink(self) -> None:
        self.size -= 1
        if self.size == 0:
            self.entries.clear()

    def take(self, status: i64) -> list[Instantiation]:
        """Empty the queue. Return, in order, those that still have `status`."""
        entries = self.entries
        if len(entries) != self.size:
            entries = list(dict.fromkeys([each for each in entries if each.status == status]))
        self.entries, self.size = [], 0
        sort_for_firing(entries)
        return entries

    def __reduce__(self) -> tuple[type[Queue], tuple[()]]:
        return Queue, ()


class State:
    """A state. For a substate, `impasse`, `attribute` and `items` tell why it was made."""

    def __init__(self, identifier: Identifier, slot: OperatorSlot, superstate: Element) -> None:
        self.identifier: Final = identifier
        self.slot: Final = slot
        self.superstate: Final = superstate
        self.level: i64 = identifier.level
        self.impasse = ""
        self.attribute = ""
        self.items: list[Symbol] = []
        self.proposals: dict[Symbol, Element] = {}
        self.selected: Element | None = None
        self.arbitrated = False  # the body picked the operator from an impasse's items
        self.forced: Symbol | None = None  # to be selected, whatever the preferences
        self.elaborations = Queue()  # i-supported matches
        self.applications = Queue()  # o-supported matches
        self.retractions = Queue()
        self.interrupted_wave: i64 = 0  # the kind that was firing when a higher state took over
        self.has_dependency_set = False
        self.returned_result = False  # since the last decision
        self.received_result = False
        self.learning_forced = False
        self.learning_barred = False
        self.warned = False  # that its reasoning is too long for a chunk
        self.links: dict[str, list[Element]] = {}  # the elements that lead to each module's link
        self.selection = NOTHING  # why the operator won
        self.winner: Explanation | None = None  # of the instantiation that proposed it
        self.identity = Identity()
        self.superstate_identity = Identity()

    def forget_selection(self) -> None:
        if self.winner is not None:
            self.winner.winning = NOTHING
        self.selection, self.winner = NOTHING, None

    def __reduce__(self) -> tuple[type[State], tuple[object, ...]]:
        return State, (self.identifier, self.slot, self.superstate)


class Stack:
    """Makes and removes states, and shows their operators and impasses in working memory."""

    def __init__(self, preferences: PreferenceMemory, control: Control) -> None:
        self.control: Final = control
        self.preferences: Final = preferences
        self.working: Final = preferences.working
        self.states: list[State] = []
        self.orphans = Queue()  # retractions whose state has gone
        self.item_rule: Final = item_rule()
        self.present_episode = 1  # the number that episodic memory will give next

    def state_of(self, identifier: Identifier) -> State | None:
        index = identifier.level - 1
        if index < len(self.states) and self.states[index].identifier is identifier:
            return self.states[index]
        return None

    def below(self, state: State) -> State | None:
        return self.states[state.level] if state.level < len(self.states) else None

    def push(self) -> State:
        """Add a state with the structure that Soar gives every state."""
        identifier = self.working.new_identifier("S", len(self.states) + 1)
        slot = identifier.operator_slot = OperatorSlot()
        self.working.links.hold(identifier)
        self.working.add(identifier, "type", "state")
        above = self.states[-1].identifier if self.states else "nil"
        state = State(identifier, slot, self.working.add(identifier, "superstate", above))
        self.states.append(state)
        state.links["rl"] = [self.link(identifier, "reward-link", "R")]
        for memory, letter in (("epmem", "E"), ("smem", "L")):
            link = self.working.new_identifier(letter, identifier.level)
            links = state.links[memory] = [self.working.add(identifier, memory, link)]
            links += [self.link(link, "command", "C"), self.link(link, "result", "R")]
            if memory == "epmem":
                links.append(self.working.add(link, "present-id", self.present_episode))
        return state

    def link(self, parent: Identifier, attribute: str, letter: str) -> Element:
        return self.working.add(
            parent, attribute, self.working.new_identifier(letter, parent.level)
        )

    def branch(self, parent: Identifier, attribute: str, letter: str) -> Identifier:
        return target_of(self.link(parent, attribute, letter))

    def push_impasse(self, impasse: str, attribute: str, items: list[Symbol]) -> State:
        substate = self.push()
        substate.impasse, substate.attribute = impasse, attribute
        identifier = substate.identifier
        self.working.add(identifier, "attribute", attribute)
        self.working.add(identifier, "impasse", impasse)
        several = impasse in (TIE, CONFLICT)
        self.working.add(identifier, "choices", "multiple" if several else "none")
        self.working.add(identifier, "quiescence", "t")
        self.show_items(substate, items)
        return substate

    def keep(self, count: int) -> None:
        """Remove all states but the first `count`. What only they reach becomes garbage."""
        while len(self.states) > count:
            if self.control.extended and len(self.states) > 1:
                self.control.tell_modules("removal", (self.states[-1],))
            state = self.states.pop()
            state.forget_selection()
            self.preferences.remove_made_at(state.level)
            self.working.links.release(state.identifier)
            self.orphans.entries += state.retractions.entries
            self.orphans.size += state.retractions.size

    def select(self, state: State, operator: Symbol) -> None:
        self.keep(state.level)
        element = state.selected = self.working.show(state.identifier, OPERATOR, operator, False)
        element.preference = state.proposals[operator].preference

    def deselect(self, state: State) -> None:
        """Undo the decision at `state`, whether it was an operator or an impasse."""
        if state.selected is not None:
            self.working.remove(state.selected)
            state.selected, state.arbitrated, state.forced = None, False, None
        self.keep(state.level)

    def show_proposals(self, state: State) -> None:
        """Give each acceptable or required operator its element, and take the others' away."""
        state.slot.proposals_changed = False
        for shown in state.proposals.values():
            shown.preference = None
        unsupported: i64 = len(state.proposals)
        preference = state.slot.first_preference
        while preference is not None:
            if preference.kind == ACCEPTABLE or preference.kind == REQUIRE:
                operator = preference.value
                element = state.proposals.get(operator)
                if element is None:
                    element = self.working.show(state.identifier, OPERATOR, operator, True)
                    state.proposals[operator] = element
                elif element.preference is None:
                    unsupported -= 1
                if element.preference is None or is_stronger(preference, element.preference):
                    element.preference = preference
            preference = preference.next
        if unsupported:
            self.withdraw_proposals(state)

    def withdraw_proposals(self, state: State) -> None:
        for shown in [each for each in state.proposals.values() if each.preference is None]:
            del state.proposals[shown.value]
            self.working.remove(shown)
            if state.selected is not None and same(state.selected.value, shown.value):
                self.deselect(state)

    def show_items(self, substate: State, items: list[Symbol]) -> None:
        """Bring an impasse's items up to date, in place."""
        if not items and not substate.items:
            return
        substate.items = items
        preferences = self.states[substate.level - 2].slot.preferences
        numeric = {preference.value for preference in preferences if is_numeric(preference)}
        self.show_group(substate, "item", items)
        self.show_group(substate, "non-numeric", [item for item in items if item not in numeric])

    def show_group(self, substate: State, attribute: str, items: list[Symbol]) -> None:
        identifier, count, wanted = substate.identifier, attribute + "-count", set(items)
        shown: dict[Symbol, Element] = {}
        for old in identifier.elements:
            if old.preference is not None and old.preference.number > 0:
                continue  # a rule made it
            if old.attribute == attribute and old.value in wanted:
                shown[old.value] = old
            elif old.attribute == attribute or old.attribute == count:
                self.working.remove(old)
        for item in items:
            element = shown.get(item) or self.working.add(identifier, attribute, item)
            element.preference = self.reason_for_item(substate, item)
        if items:
            self.working.add(identifier, count, len(items))

    def reason_for_item(self, substate: State, item: Symbol) -> Preference:
        proposal = self.states[substate.level - 2].proposals[item]
        reason = Instantiation(self.item_rule, [proposal, substate.superstate], substate.identifier)
        reason.explanation = Explanation([None, None])
        preference = Preference(ACCEPTABLE, item, None, None, substate.identifier, "item")
        preference.level, preference.instantiation = substate.level, reason
        preference.action = self.item_rule.actions[0].make
        return preference


def target_of(link: Element) -> Identifier:
    assert isinstance(link.value, Identifier)
    return link.value


def is_stronger(preference: Preference, rival: Preference) -> bool:
    if preference.kind != rival.kind:
        return preference.kind == REQUIRE
    return preference.outranks(rival)
