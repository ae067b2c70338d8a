"""The goal dependency set: a substate goes when what its persistent work rested on goes.

We follow Soar 9.6.5, which draws up the set from a substate's first o-supported element only.
"""

from __future__ import annotations

from cogarch.engine.states import Stack
from memories.productions import ACCEPTABLE
from memories.slots import Preference, find_slot
from memories.symbols import Identifier
from memories.trace import Instantiation
from memories.working import Element


def record_dependencies(stack: Stack, element: Element) -> None:
    """Note the elements of higher states that a new o-supported element rests on."""
    maker = None if element.preference is None else element.preference.instantiation
    state = None if maker is None else stack.state_of(maker.state)
    if maker is None or state is None or state.has_dependency_set:
        return
    pending = [maker]
    for instantiation in pending:
        explanation = instantiation.explanation
        if explanation is None or explanation.in_dependency_set:
            continue
        explanation.in_dependency_set = True
        for index, tested in enumerate(instantiation.elements):
            support = explanation.supports[index]
            if support is None or explanation.higher >> index & 1:
                state.has_dependency_set = True
                depend(stack, state.identifier, tested)
            elif not support.o_supported:
                pending += makers_of(support, state.level)


def makers_of(support: Preference, level: int) -> list[Instantiation]:
    """Return the instantiations at `level` that support the same value as `support`."""
    slot = find_slot(support.identifier, support.attribute, support.value)
    operators = support.identifier.operator_slot
    rivals = [support]
    if slot is not None:
        rivals = slot.preferences
    elif operators is not None and support in operators.preferences:
        rivals = [other for other in operators.preferences if other.value == support.value]
    return [
        rival.instantiation
        for rival in rivals
        if rival.instantiation is not None and rival.kind == ACCEPTABLE and rival.level == level
    ]


def depend(stack: Stack, state: Identifier, element: Element) -> None:
    """Of two states that depend on an element, keep the higher: the lower goes with it."""
    other = element.dependent
    if other is None or other.level > state.level or stack.state_of(other) is None:
        element.dependent = state


def remove_invalid_states(stack: Stack) -> bool:
    """Remove the substates that depended on removed elements. Say whether there were any."""
    count, gone = len(stack.states), stack.working.last_removed
    while gone is not None and gone.dependent is None:
        gone = gone.removed_before
    if gone is None:
        return False
    for element in stack.working.removed():
        state = None if element.dependent is None else stack.state_of(element.dependent)
        if state is not None:
            above = stack.states[state.level - 2]
            if stack.preferences.highest_change == 0:
                above.slot.undecided = True
            stack.preferences.note_change_at(above.level)
            stack.keep(above.level)
    return len(stack.states) < count
