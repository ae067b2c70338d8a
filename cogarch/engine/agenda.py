"""Sorts the Rete's new and lost matches by state and by support."""

from __future__ import annotations

from typing import Final

from cogarch.engine.control import Control
from cogarch.engine.firing_order import place
from cogarch.engine.states import Queue, Stack, State
from memories.rete.nodes import Changes, Terminal
from memories.rete.tokens import Token
from memories.rules import MATCHED, Rule
from memories.slots import OPERATOR
from memories.symbols import Identifier, same
from memories.trace import FIRED, OVER, UNMATCHED, WAITING, Instantiation
from memories.working import Element


class Agenda:
    """Fills the queues of each state."""

    def __init__(self, control: Control, stack: Stack, changes: Changes) -> None:
        self.control: Final = control
        self.stack: Final = stack
        self.changes: Final = changes

    def update(self) -> None:
        """Queue what the Rete has found, at the lowest state that each match tests."""
        changes = self.changes
        while changes.unmatched is not None:
            instantiation = changes.unmatched
            changes.unmatched = instantiation.next_unmatched
            if instantiation.next_unmatched is not None:
                instantiation.next_unmatched = None
            self.lose(instantiation)
        while changes.matched is not None:
            token = changes.matched
            if isinstance(token.next, Token):
                changes.matched, token.next = token.next, None
            else:
                changes.matched = None
            if token.alive:
                self.gain(token)

    def lose(self, instantiation: Instantiation) -> None:
        if instantiation.status == WAITING:
            instantiation.status = OVER
            state = self.stack.state_of(instantiation.state)
            if state is not None:
                queue_for(instantiation, state).shrink()
        elif instantiation.status == FIRED:
            instantiation.status = UNMATCHED
            self.retractions_for(instantiation).add(instantiation)
            # A negation may fail and then hold again before the retraction's turn.
            rule = instantiation.rule
            if rule.negations:
                instantiation.next_unmatched, rule.lapsed = rule.lapsed, instantiation

    def gain(self, token: Token) -> None:
        terminal = token.node
        assert isinstance(terminal, Terminal)
        rule, known = terminal.rule, terminal.justified
        elements = token.elements(len(rule.conditions)) if known is None else known.elements
        if rule.lapsed is not None:
            suspend_lapsed(rule)
        if rule.suspended:
            known = rule.suspended.pop(tuple(elements), known)
        if known is not None:
            self.resume(known, token)
            return
        state = self.lowest_state(elements)
        if state is None:
            return
        instantiation = token.instantiation = Instantiation(rule, elements, state.identifier)
        instantiation.o_supported = self.applies_operator(rule, elements, state.identifier)
        place(instantiation, self.changes)
        queue_for(instantiation, state).add(instantiation)
        if rule.interrupts:
            self.control.interrupt()

    def resume(self, instantiation: Instantiation, token: Token) -> None:
        """Tie a match to an instantiation that has done its work already."""
        token.instantiation = instantiation
        if instantiation.status == UNMATCHED:
            self.retractions_for(instantiation).shrink()
        if instantiation.status != WAITING:
            instantiation.status = FIRED

    def retractions_for(self, instantiation: Instantiation) -> Queue:
        state = self.stack.state_of(instantiation.state)
        return self.stack.orphans if state is None else state.retractions

    def lowest_state(self, elements: list[Element]) -> State | None:
        lowest = self.stack.states[0].identifier
        if len(self.stack.states) > 1:
            for element in elements:
                identifier = element.identifier
                if identifier.level > lowest.level and identifier.operator_slot is not None:
                    lowest = identifier
        return self.stack.state_of(lowest)

    def applies_operator(self, rule: Rule, elements: list[Element], state: Identifier) -> bool:
        """Say whether a match tests its state's operator, and neither proposes nor elaborates."""
        if rule.always_o_supported or rule.always_i_supported:
            return rule.always_o_supported
        for index in rule.selections:
            if is_selection(elements[index], state):
                return rule.computed or self.changes_more_than(elements[index], rule, elements)
        return False

    def changes_more_than(self, selection: Element, rule: Rule, elements: list[Element]) -> bool:
        for subject in rule.proposes_at:
            identifier = subject.find(elements)
            if isinstance(identifier, Identifier) and identifier.operator_slot is not None:
                return False
        on_operator = elsewhere = False
        for subject in rule.subjects:
            if subject.kind == MATCHED and subject.find(elements) is selection.value:
                on_operator = True
            else:
                elsewhere = True
        if on_operator and elsewhere:
            text = "both elaborates and applies its operator, so all that it makes is i-supported"
            self.control.announce("on_warning", f"{rule.production.name} {text}")
        return elsewhere and not on_operator


def suspend_lapsed(rule: Rule) -> None:
    """Index the lost matches that could come back. Most are retracted before anybody asks."""
    while rule.lapsed is not None:
        lapsed = rule.lapsed
        rule.lapsed, lapsed.next_unmatched = lapsed.next_unmatched, None
        if lapsed.status == UNMATCHED and all_present(lapsed.elements):
            rule.suspended[tuple(lapsed.elements)] = lapsed


def is_selection(element: Element, state: Identifier) -> bool:
    return (
        element.identifier is state and not element.acceptable and same(element.attribute, OPERATOR)
    )


def queue_for(instantiation: Instantiation, state: State) -> Queue:
    return state.applications if instantiation.o_supported else state.elaborations


def all_present(elements: list[Element]) -> bool:
    return all(element.present for element in elements)
