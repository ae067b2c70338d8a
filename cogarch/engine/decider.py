"""The decision phase: select an operator, or make a substate for the impasse."""

from __future__ import annotations

from typing import Final

from cogarch.engine.choice import choose_by_policy, choose_portably, reduce_exploration
from cogarch.engine.control import Control
from cogarch.engine.decision import NO_CHANGE, Outcome, Procedure
from cogarch.engine.module import Arbiter
from cogarch.engine.selection import record_selection
from cogarch.engine.states import State
from cogarch.engine.store import Memories
from memories.productions import RECONSIDER
from memories.slots import OPERATOR, Preference
from memories.symbols import Identifier, Symbol, same
from memories.trace import Decision

STATE: Final = "state"


class Decider:
    """Makes decisions, and undoes those that stop holding."""

    def __init__(
        self, control: Control, memories: Memories, procedure: Procedure, portable: bool
    ) -> None:
        self.control: Final = control
        self.memories: Final = memories
        self.preferences: Final = memories.preferences
        self.stack: Final = memories.stack
        self.procedure = procedure
        self.portable = portable
        self.ambiguous = False  # a portable choice met two candidates that looked alike

    def check(self, level: int) -> bool:
        """Undo the first decision, down to `level`, that its preferences no longer bear out."""
        states, first = self.stack.states, self.preferences.highest_change
        if first == 0:
            return True
        for index in range(first - 1, min(level, len(states))):
            state = states[index]
            if state.slot.unchecked and not self.still_holds(state):
                self.stack.deselect(state)
                self.memories.match()
                return False
            state.slot.unchecked = False
        return True

    def still_holds(self, state: State) -> bool:
        substate = self.stack.below(state)
        if state.selected is None:
            if substate is None:
                return True
            outcome = self.procedure(state.slot.preferences)
            return outcome.impasse == substate.impasse and outcome.impasse != NO_CHANGE
        if state.forced is not None:
            return True
        outcome = self.procedure(state.slot.preferences)
        listed = state.selected.value in outcome.candidates
        return listed and (outcome.impasse is None or state.arbitrated)

    def decide(self) -> None:
        """Change the stack in one place: the highest where a new decision is due."""
        self.reconsider()
        decision = self.decide_once()
        while decision is None and not self.control.halted:
            decision = self.decide_once()
        if decision is None:
            return
        self.preferences.highest_change = 0
        for state in self.stack.states:
            state.returned_result = False
        self.memories.match()
        self.memories.settle()
        self.control.decisions += 1
        if self.control.settings.auto_reduce:
            reduce_exploration(self.control.settings)
        self.memories.trace.record(decision, self.control.settings.trace_bound)
        if self.control.heard:
            self.control.announce("after_decision", decision)
        if decision.impasse is not None:
            self.control.announce("after_impasse", self.stack.states[-1].identifier)

    def reconsider(self) -> None:
        """Deselect an operator that has a `@` preference. An o-supported one is then used up."""
        for state in self.stack.states:
            if state.slot.reconsiderations == 0:
                continue
            for preference in state.slot.preferences:
                if preference.kind == RECONSIDER:
                    if state.selected is not None and same(state.selected.value, preference.value):
                        self.reopen(state)
                    if preference.o_supported:
                        self.preferences.remove(preference)

    def reopen(self, state: State) -> None:
        """Undo the decision at `state`, and have it made afresh."""
        self.stack.deselect(state)
        state.slot.undecided = True
        self.preferences.note_change_at(state.level)

    def decide_once(self) -> Decision | None:
        """Return the decision, or None if the arbiter has learned and wants another try."""
        states, arbiter = self.stack.states, self.control.arbiter
        bottom = states[-1]
        # The arbiter may have changed its mind even where no preference has changed.
        first = 1 if arbiter is not None else self.preferences.highest_change or bottom.level
        for index in range(first - 1, len(states)):
            state = states[index]
            if state.selected is None and (state.slot.undecided or arbiter is not None):
                decision = self.decide_at(state)
                if decision is not None:
                    return decision
        if bottom.selected is not None:
            return self.impasse(bottom, NO_CHANGE, OPERATOR, [])
        if arbiter is not None and self.arbiter_takes(arbiter, bottom):
            return None
        if self.control.settings.wait_snc:
            return Decision(self.control.decisions + 1, bottom.level)
        return self.impasse(bottom, NO_CHANGE, STATE, [])

    def decide_at(self, state: State) -> Decision | None:
        """Return None if things stay as they are here, which at the bottom is a state no-change."""
        if state.slot.proposals_changed:
            self.stack.show_proposals(state)
        preferences = state.slot.preferences
        outcome = self.procedure(preferences)
        winner = self.winner(state, outcome, preferences)
        state.slot.undecided = state.slot.unchecked = False
        if state.level > 1 and self.control.settings.add_selection_knowledge:
            record_selection(state, preferences, outcome, winner)
        if winner is not None:
            if self.control.extended:
                chosen = state.forced is not None or state.arbitrated
                rivals = [winner] if chosen else outcome.candidates
                self.control.tell_modules("choice", (state, rivals, winner))
            self.stack.select(state, winner)
            if self.control.extended:
                self.control.tell_modules("selection", (state,))
            return Decision(self.control.decisions + 1, state.level, winner, name_of(winner))
        impasse, substate = outcome.impasse or NO_CHANGE, self.stack.below(state)
        attribute = STATE if impasse == NO_CHANGE else OPERATOR
        if substate is None and impasse == NO_CHANGE:
            return None
        if substate is not None and substate.impasse == impasse and substate.attribute == attribute:
            if self.control.arbiter is None or substate.items != outcome.candidates:
                self.stack.show_items(substate, outcome.candidates)
            return None
        return self.impasse(state, impasse, attribute, outcome.candidates)

    def winner(
        self, state: State, outcome: Outcome, preferences: list[Preference]
    ) -> Symbol | None:
        if state.forced is not None and state.forced in state.proposals:
            return state.forced
        state.forced = None
        candidates, arbiter = outcome.candidates, self.control.arbiter
        for candidate in candidates:
            if candidate not in state.proposals:
                raise ValueError(f"the decision procedure lists {candidate}, which is not proposed")
        if outcome.impasse is None and candidates:
            return candidates[0] if len(candidates) == 1 else self.choose(candidates, preferences)
        if outcome.impasse is None or not candidates or arbiter is None:
            return None
        item = arbiter.arbitrate(state.identifier, outcome.impasse, candidates.copy())
        if item is not None and item not in candidates:
            raise ValueError(f"the arbiter chose {item}, which is not one of the impasse's items")
        state.arbitrated = item is not None
        return item

    def choose(self, candidates: list[Symbol], preferences: list[Preference]) -> Symbol:
        control = self.control
        if not self.portable:
            return choose_by_policy(candidates, preferences, control.settings, control.generator)
        chosen, ambiguous = choose_portably(candidates, control.decisions + 1)
        self.ambiguous = self.ambiguous or ambiguous
        return chosen

    def arbiter_takes(self, arbiter: Arbiter, bottom: State) -> bool:
        """Offer the arbiter an impasse whose substate has nothing to do."""
        if bottom.level == 1 or bottom.returned_result:
            return False
        above = self.stack.states[-2].identifier
        learned = arbiter.take_impasse(bottom.impasse, bottom.attribute, above, bottom.items.copy())
        return learned or self.control.halted or bottom is not self.stack.states[-1]

    def impasse(self, state: State, impasse: str, attribute: str, items: list[Symbol]) -> Decision:
        self.stack.keep(state.level)
        depth = self.stack.push_impasse(impasse, attribute, items).level
        if impasse == NO_CHANGE and depth > self.control.settings.max_goal_depth:
            self.control.stop = "goal-depth"
        return Decision(self.control.decisions + 1, depth, None, None, impasse, attribute)


def name_of(operator: Symbol) -> Symbol | None:
    element = operator.first_element if isinstance(operator, Identifier) else None
    while element is not None and not same(element.attribute, "name"):
        element = element.next
    return None if element is None else element.value
