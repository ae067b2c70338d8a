"""Connects a chunk's loose conditions and actions to a state.

They arise when a substate keeps its own link to an object that it has returned already.
"""

from __future__ import annotations

from cogarch.engine.chunks import Draft
from cogarch.engine.states import Stack
from memories.productions import Make, Variable
from memories.symbols import Identifier, Symbol
from memories.working import Element


def loose_variable(draft: Draft, actions: list[Make]) -> Variable | None:
    """Return a variable that has conditions or actions on it, and that no state leads to."""
    children: dict[object, list[object]] = {}
    reached: list[object] = []
    for line in draft.lines.values():
        subject, attribute, value = [term.operand for term in line.terms]
        children.setdefault(subject, []).extend([attribute, value])
        if line.element.identifier.operator_slot is not None:
            reached.append(subject)
    for action in actions:
        parts = [action.attribute, action.value, action.referent]
        new = [part for part in parts if part not in draft.first_terms]
        children.setdefault(action.identifier, []).extend(new)
    for parent in reached:
        reached += children.pop(parent, [])
    loose = [each for each in children if isinstance(each, Variable)]
    hanging = {child for family in children.values() for child in family}
    return next(iter([each for each in loose if each not in hanging] or loose), None)


def path_to(target: Identifier, state: Identifier) -> list[Element]:
    """Return a shortest chain of elements from `state` to `target`; empty if there is none."""
    paths: dict[Identifier, list[Element]] = {state: []}
    reached = [state]
    for identifier in reached:
        for element in identifier.elements:
            value = element.value
            if isinstance(value, Identifier) and value not in paths:
                paths[value] = [*paths[identifier], element]
                if value is target:
                    return paths[value]
                reached.append(value)
    return []


def repair(draft: Draft, actions: list[Make], stack: Stack) -> bool:
    """Add conditions until every variable hangs from a state. Say whether that was possible."""
    tried: set[Variable] = set()
    loose = loose_variable(draft, actions)
    while loose is not None:
        target = draft.symbols[loose]
        if loose in tried or not isinstance(target, Identifier):
            return False
        tried.add(loose)
        tested = [line.element.identifier for line in draft.lines.values()]
        levels = [state.level for state in tested if state.operator_slot is not None]
        lowest = min(max([target.level, *levels]), draft.trace.state.level - 1)
        if target.operator_slot is not None:
            lowest = min(max(lowest, target.level + 1), draft.trace.state.level - 1)
        for element in path_to(target, stack.states[lowest - 1].identifier):
            operands = [name_for(draft, element.field(field)) for field in range(3)]
            if element.value is target:
                operands[2] = loose
            draft.add_line(element, element.preference, operands)
        if target.operator_slot is not None and loose not in draft.first_terms:
            own = target.elements[0]  # any element will do to say that it is a state
            draft.add_line(own, own.preference, [loose, own.attribute, name_for(draft, own.value)])
        loose = loose_variable(draft, actions)
    return True


def name_for(draft: Draft, symbol: Symbol) -> Symbol | Variable:
    if not isinstance(symbol, Identifier):
        return symbol
    return draft.first_variables.get(symbol) or draft.variable(None, symbol)
