"""Operator selection knowledge: the preferences that made an operator win in a substate.

A result that rests on the operator rests on these too, so chunking explains them as well.
"""

from __future__ import annotations

from cogarch.engine.decision import Ballot, Outcome, decide, is_numeric
from cogarch.engine.states import State
from memories.productions import (
    ACCEPTABLE,
    BETTER,
    INDIFFERENT,
    PROHIBIT,
    REJECT,
    REQUIRE,
    WORSE,
    WORST,
)
from memories.slots import Preference
from memories.symbols import Symbol


def record_selection(
    state: State, preferences: list[Preference], outcome: Outcome, winner: Symbol | None
) -> None:
    """Keep the reasons for this decision, with the state and with the winner's proposal."""
    state.forget_selection()
    if winner is None or all(is_neutral(preference) for preference in preferences):
        return
    explained = decide(preferences) if outcome.reasons is None else outcome
    state.selection = distinct(decisive(explained, Ballot(preferences), winner))
    proposal = state.proposals[winner].preference
    if proposal is not None and proposal.instantiation is not None:
        state.winner = proposal.instantiation.explanation
        if state.winner is not None:
            state.winner.winning = state.selection


def is_neutral(preference: Preference) -> bool:
    kind = preference.kind
    return kind == ACCEPTABLE or (kind == INDIFFERENT and preference.referent is None)


def decisive(outcome: Outcome, ballot: Ballot, winner: Symbol) -> list[Preference]:
    """Return the preferences that each filter used, until one candidate was left."""
    used: list[Preference] = []
    for step in outcome.reasons or []:
        if step.kind == REQUIRE:
            return []
        if step.kind in (PROHIBIT, REJECT):
            used += ballot.of(step.kind)
        elif len(step.before) > 1:
            named = set(step.losers() if step.kind == WORST else step.after)
            used += [each for each in ballot.of(step.kind) if each.value in named]
            if step.kind == BETTER:
                used += [worse for worse in ballot.of(WORSE) if worse.referent in named]
    if len(outcome.candidates) > 1:
        binary = [each for each in ballot.of(INDIFFERENT) if each.referent is not None]
        used += [each for each in binary if winner in (each.value, each.referent)]
    return used


def distinct(preferences: list[Preference]) -> list[Preference]:
    """Of preferences that say the same, keep one. Numbers add up, so all of those count."""
    kept: dict[object, Preference] = {}
    for preference in preferences:
        claim: object = preference.kind, preference.value, preference.referent
        if is_numeric(preference):
            claim = preference
        elif preference.kind == WORSE:
            claim = BETTER, preference.referent, preference.value
        if preference.outranks(kept.get(claim)):
            kept[claim] = preference
    return list(kept.values())
