"""Records, for each firing in a substate, what it rested on."""

from __future__ import annotations

from cogarch.engine.agenda import is_selection
from cogarch.engine.backtrace import Backtrace, Unifier, assign_identities
from cogarch.engine.negations import keep_grounded_negations, specific_negations
from cogarch.engine.settings import Settings
from cogarch.engine.states import State
from memories.productions import (
    JUSTIFICATION,
    PROHIBIT,
    Production,
)
from memories.rules import Rule
from memories.slots import OPERATOR, Preference
from memories.symbols import same
from memories.trace import Explanation, Instantiation


def explain(
    instantiation: Instantiation, supports: list[Preference | None], state: State, general: bool
) -> Explanation:
    """Keep the preference behind each element and, if `general`, what chunking needs besides."""
    explanation = instantiation.explanation = Explanation(supports)
    bit = 1
    for index, element in enumerate(instantiation.elements):
        if element.identifier.level < state.level:
            explanation.higher |= bit
        bit += bit
        support = supports[index]
        if support is not None and support.level > state.level:
            support = supports[index] = support.at_level(state.level)
        if support is not None and support.level == state.level:
            lengthen(explanation, support)
    if general:
        assign_identities(instantiation, state)
    return explanation


def lengthen(explanation: Explanation, support: Preference) -> None:
    maker = support.instantiation
    if maker is not None and maker.explanation is not None:
        explanation.length = max(explanation.length, maker.explanation.length + 1)


def add_selection(explanation: Explanation, instantiation: Instantiation, state: State) -> None:
    """A firing that tests an operator also rests on why that operator was preferred."""
    for element in instantiation.elements:
        slot = element.identifier.operator_slot
        if slot is None or not same(element.attribute, OPERATOR):
            continue
        if state.selection and is_selection(element, state.identifier):
            explanation.selection = explanation.selection + state.selection
        if slot.prohibitions:
            prohibits = [each for each in slot.preferences if each.kind == PROHIBIT]
            explanation.selection = explanation.selection + prohibits
    for reason in explanation.selection:
        lengthen(explanation, reason)


def summarise(instantiation: Instantiation, state: State, settings: Settings) -> None:
    """Replace a very long chain of firings by what it tested above, so that memory stays bounded.

    That is enough to justify a result, but not to generalise it into a chunk.
    """
    trace = Backtrace(state, settings, Unifier(), False)
    trace.explain(instantiation.preferences)
    keep_grounded_negations(trace)
    # One element that has gone is enough to show that the justification no longer matches.
    gone = [use for use in trace.grounds if not use.element.present][:1]
    grounds = [use for use in trace.grounds if use.element.present] + gone
    negations = specific_negations(trace)
    production = Production("summary", tuple(negations), (), origin=JUSTIFICATION)
    elements = [use.element for use in grounds]
    summary = Instantiation(Rule(production, negations), elements, state.identifier)
    explain(summary, [use.support for use in grounds], state, False).unlearnable = True
    for preference in instantiation.preferences:
        preference.instantiation, preference.action = summary, None
