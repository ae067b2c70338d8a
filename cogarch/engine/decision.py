"""Preference semantics: from a state's operator preferences to a winner or an impasse.

Everything here is pure. `require` is settled before the filters, and indifference after them.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final, TypeAlias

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
from memories.symbols import Real, Symbol

TIE: Final = "tie"
CONFLICT: Final = "conflict"
CONSTRAINT_FAILURE: Final = "constraint-failure"
NO_CHANGE: Final = "no-change"

Operators: TypeAlias = list[Symbol]


class Outcome:
    """With no `impasse`, `candidates` are the winner or indifferent winners; else its items."""

    def __init__(self, impasse: str | None, candidates: Sequence[Symbol]) -> None:
        self.impasse: Final = impasse
        self.candidates: Final[Operators] = list(candidates)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Outcome):
            return False
        return self.impasse == other.impasse and self.candidates == other.candidates

    def __hash__(self) -> int:
        return hash((self.impasse, *self.candidates))

    def __repr__(self) -> str:
        return f"Outcome({self.impasse!r}, {self.candidates!r})"

    def __reduce__(self) -> tuple[type[Outcome], tuple[object, ...]]:
        return Outcome, (self.impasse, self.candidates)


Procedure: TypeAlias = Callable[[Sequence[Preference]], Outcome]


class Ballot:
    """Preferences sorted by kind."""

    def __init__(self, preferences: Sequence[Preference]) -> None:
        self.by_kind: dict[str, list[Preference]] = {}
        for preference in preferences:
            alike = self.by_kind.get(preference.kind)
            if alike is None:
                self.by_kind[preference.kind] = [preference]
            else:
                alike.append(preference)

    def of(self, kind: str) -> list[Preference]:
        alike = self.by_kind.get(kind)
        return [] if alike is None else alike

    def values(self, kind: str) -> dict[Symbol, None]:
        """Return the operators that have a preference of this kind, in order, once each."""
        return {preference.value: None for preference in self.of(kind)}


def is_numeric(preference: Preference) -> bool:
    return preference.kind == INDIFFERENT and isinstance(preference.referent, (int, Real))


def without(candidates: Operators, kind: str, ballot: Ballot) -> Operators:
    if kind not in ballot.by_kind:
        return candidates
    named = ballot.values(kind)
    return [operator for operator in candidates if operator not in named]


def drop_prohibited(candidates: Operators, ballot: Ballot) -> Operators:
    return without(candidates, PROHIBIT, ballot)


def drop_rejected(candidates: Operators, ballot: Ballot) -> Operators:
    return without(candidates, REJECT, ballot)


def drop_dominated(candidates: Operators, ballot: Ballot) -> Operators:
    """Drop those that another candidate is better than. If none is left, they conflict."""
    if BETTER not in ballot.by_kind and WORSE not in ballot.by_kind:
        return candidates
    running: set[Symbol | None] = set(candidates)
    dominated: set[Symbol | None] = set()
    for better in ballot.of(BETTER):
        if better.value in running and better.value != better.referent:
            dominated.add(better.referent)
    for worse in ballot.of(WORSE):
        if worse.referent in running and worse.value != worse.referent:
            dominated.add(worse.value)
    return [operator for operator in candidates if operator not in dominated]


def keep_best(candidates: Operators, ballot: Ballot) -> Operators:
    if BEST not in ballot.by_kind:
        return candidates
    best = ballot.values(BEST)
    return [operator for operator in candidates if operator in best] or candidates


def drop_worst(candidates: Operators, ballot: Ballot) -> Operators:
    return without(candidates, WORST, ballot) or candidates


def all_indifferent(candidates: Operators, ballot: Ballot) -> bool:
    """Each must be indifferent by itself, or to every other one. It is not transitive."""
    unary: set[Symbol] = set()
    pairs: set[tuple[Symbol | None, Symbol | None]] = set()
    for preference in ballot.of(INDIFFERENT):
        if preference.referent is None or is_numeric(preference):
            unary.add(preference.value)
        else:
            pairs.add((preference.value, preference.referent))
            pairs.add((preference.referent, preference.value))
    for operator in candidates:
        if operator not in unary:
            for other in candidates:
                if other != operator and (operator, other) not in pairs:
                    return False
    return True


def decide(preferences: Sequence[Preference]) -> Outcome:
    """Run Soar's decision procedure.

    >>> proposals = [Preference("acceptable", "push"), Preference("acceptable", "walk")]
    >>> decide(proposals)
    Outcome('tie', ['push', 'walk'])
    >>> decide([*proposals, Preference("worst", "walk")])
    Outcome(None, ['push'])
    """
    ballot = Ballot(preferences)
    if REQUIRE in ballot.by_kind:
        required = list(ballot.values(REQUIRE))
        possible = len(required) == 1 and drop_prohibited(required, ballot) == required
        return Outcome(None if possible else CONSTRAINT_FAILURE, required)
    candidates = list(ballot.values(ACCEPTABLE))
    candidates = drop_rejected(drop_prohibited(candidates, ballot), ballot)
    if len(candidates) <= 1:
        return Outcome(None if candidates else NO_CHANGE, candidates)
    undominated = drop_dominated(candidates, ballot)
    if not undominated:
        return Outcome(CONFLICT, candidates)
    candidates = drop_worst(keep_best(undominated, ballot), ballot)
    settled = len(candidates) == 1 or all_indifferent(candidates, ballot)
    return Outcome(None if settled else TIE, candidates)


def explain(preferences: Sequence[Preference]) -> dict[Symbol, str]:
    """Return the step that removed each loser: require, prohibit, reject, better, best or worst.

    >>> proposals = [Preference("acceptable", "push"), Preference("acceptable", "walk")]
    >>> explain([*proposals, Preference("best", "push")])
    {'walk': 'best'}
    """
    ballot = Ballot(preferences)
    candidates = list(ballot.values(ACCEPTABLE))
    if REQUIRE in ballot.by_kind:
        return dict.fromkeys(without(candidates, REQUIRE, ballot), REQUIRE)
    allowed = drop_prohibited(candidates, ballot)
    accepted = drop_rejected(allowed, ballot)
    undominated = drop_dominated(accepted, ballot)
    steps = [(PROHIBIT, allowed), (REJECT, accepted)]
    if undominated:  # or else it is a conflict, in which nobody has lost yet
        best = keep_best(undominated, ballot)
        steps += [(BETTER, undominated), (BEST, best), (WORST, drop_worst(best, ballot))]
    losers: dict[Symbol, str] = {}
    for step, survivors in steps:
        kept = set(survivors)
        for operator in candidates:
            if operator not in kept:
                losers.setdefault(operator, step)
    return losers
