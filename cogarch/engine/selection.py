"""Operator selection knowledge: the preferences that made an operator win in a substate.

A result that rests on the operator rests on these too, so chunking explains them as well.
"""

from __future__ import annotations

from cogarch.engine.decision import (
    Ballot,
    drop_dominated,
    drop_prohibited,
    drop_rejected,
    drop_worst,
    is_numeric,
    keep_best,
)
from cogarch.engine.states import State
from memories.productions import (
    ACCEPTABLE,
    BEST,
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


def record_selection(state: State, preferences: list[Preference], winner: Symbol | None) -> None:
    """Keep the reasons for this decision, with the state and with the winner's proposal."""
    state.forget_selection()
    if winner is None or all(is_neutral(preference) for preference in preferences):
        return
    state.selection = distinct(decisive(Ballot(preferences), winner))
    proposal = state.proposals[winner].preference
    if proposal is not None and proposal.instantiation is not None:
        state.winner = proposal.instantiation.explanation
        if state.winner is not None:
            state.winner.winning = state.selection


def is_neutral(preference: Preference) -> bool:
    kind = preference.kind
    return kind == ACCEPTABLE or (kind == INDIFFERENT and preference.referent is None)


def decisive(ballot: Ballot, winner: Symbol) -> list[Preference]:
    """Return the preferences that each filter used, until one candidate was left."""
    if REQUIRE in ballot.by_kind:
        return []
    used = ballot.of(PROHIBIT) + ballot.of(REJECT)
    left = drop_rejected(drop_prohibited(list(ballot.values(ACCEPTABLE)), ballot), ballot)
    if len(left) > 1:
        left = drop_dominated(left, ballot)
        kept = set(left)
        used += [better for better in ballot.of(BETTER) if better.value in kept]
        used += [worse for worse in ballot.of(WORSE) if worse.referent in kept]
    if len(left) > 1:
        left = keep_best(left, ballot)
        kept = set(left)
        used += [best for best in ballot.of(BEST) if best.value in kept]
    if len(left) > 1:
        before, left = left, drop_worst(left, ballot)
        dropped = set(before) - set(left)
        used += [worst for worst in ballot.of(WORST) if worst.value in dropped]
    if len(left) > 1:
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
