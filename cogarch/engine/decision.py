"""Preference semantics (solver paper, section 2.3): from preferences to a winner or an impasse.

Everything here is pure. `require` is settled before the `FILTERS`, and indifference after them.
The outcome keeps what each filter did, for the chunker and the views to read.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final, TypeAlias, TypeVar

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
from memories.symbols import Real, Symbol, same

TIE: Final = "tie"
CONFLICT: Final = "conflict"
CONSTRAINT_FAILURE: Final = "constraint-failure"
NO_CHANGE: Final = "no-change"

Operators: TypeAlias = list[Symbol]
Item = TypeVar("Item")


def as_list(items: Sequence[Item]) -> list[Item]:
    """Compiled code walks a list several times as fast as any other sequence."""
    return items if isinstance(items, list) else list(items)


class Filter:
    """One step of the procedure. It `keeps` the candidates that its kind names, or drops them.

    A `strict` one may leave none. Any other does nothing rather than that.
    """

    def __init__(self, kind: str, *, keeps: bool = False, strict: bool = False) -> None:
        self.kind: Final = kind
        self.keeps: Final = keeps
        self.strict: Final = strict


# The preference order. BETTER stands for `worse` too, and names the dominated.
FILTERS: Final = [
    Filter(PROHIBIT, strict=True),
    Filter(REJECT, strict=True),
    Filter(BETTER, strict=True),
    Filter(BEST, keeps=True),
    Filter(WORST),
]


class Narrowing:
    """What preferences of one `kind` did to the candidates."""

    def __init__(self, kind: str, before: Operators, after: Operators) -> None:
        self.kind: Final = kind
        self.before: Final = before
        self.after: Final = after

    def losers(self) -> Operators:
        kept = set(self.after)
        return [operator for operator in self.before if operator not in kept]


class Outcome:
    """With no `impasse`, `candidates` are the winner or indifferent winners; else its items.

    `reasons` say how the others were removed. A procedure of the user's need not give them.
    """

    def __init__(
        self,
        impasse: str | None,
        candidates: Sequence[Symbol],
        reasons: list[Narrowing] | None = None,
    ) -> None:
        self.impasse: Final = impasse
        self.candidates: Final[Operators] = as_list(candidates).copy()
        self.reasons: Final = reasons

    def losers(self) -> dict[Symbol, str]:
        """Return the kind of preference that removed each loser.

        >>> proposals = [Preference("acceptable", "push"), Preference("acceptable", "walk")]
        >>> decide([*proposals, Preference("best", "push")]).losers()
        {'walk': 'best'}
        """
        return {loser: step.kind for step in self.reasons or [] for loser in step.losers()}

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
        for preference in as_list(preferences):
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


def dominated(candidates: Operators, ballot: Ballot) -> dict[Symbol, None]:
    """Return the operators that one of the candidates is better than."""
    running: set[Symbol | None] = set(candidates)
    found: dict[Symbol, None] = {}
    for better in ballot.of(BETTER):
        rival = better.referent
        if rival is not None and better.value in running and better.value != rival:
            found[rival] = None
    for worse in ballot.of(WORSE):
        if worse.referent in running and worse.value != worse.referent:
            found[worse.value] = None
    return found


def narrow(candidates: Operators, step: Filter, ballot: Ballot) -> Operators:
    """Return the candidates that pass one filter."""
    named = dominated(candidates, ballot) if step.kind == BETTER else ballot.values(step.kind)
    left = [operator for operator in candidates if (operator in named) == step.keeps]
    return left if left or step.strict else candidates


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


def is_unopposed(preferences: list[Preference]) -> bool:
    """Say whether one operator is proposed, and nothing could remove it. That is the usual case."""
    proposed = False
    for preference in preferences:
        kind = preference.kind
        if not same(preference.value, preferences[0].value):
            return False
        if kind == ACCEPTABLE:
            proposed = True
        elif kind != INDIFFERENT and kind != BEST:
            return False
    return proposed


def decide(preferences: Sequence[Preference]) -> Outcome:
    """Run Soar's decision procedure.

    >>> proposals = [Preference("acceptable", "push"), Preference("acceptable", "walk")]
    >>> decide(proposals)
    Outcome('tie', ['push', 'walk'])
    >>> decide([*proposals, Preference("worst", "walk")])
    Outcome(None, ['push'])
    """
    listed = as_list(preferences)
    if is_unopposed(listed):
        return Outcome(None, [listed[0].value], [])
    ballot = Ballot(listed)
    candidates, kinds = list(ballot.values(ACCEPTABLE)), ballot.by_kind
    if REQUIRE in kinds:
        required = list(ballot.values(REQUIRE))
        possible = len(required) == 1 and required[0] not in ballot.values(PROHIBIT)
        reason = Narrowing(REQUIRE, candidates, required)
        return Outcome(None if possible else CONSTRAINT_FAILURE, required, [reason])
    reasons: list[Narrowing] = []
    if len(kinds) > (2 if INDIFFERENT in kinds else 1):  # most decisions need no filter
        for step in FILTERS:
            if step.kind in kinds or (step.kind == BETTER and WORSE in kinds):
                left = narrow(candidates, step, ballot)
                if step.kind == BETTER and candidates and not left:
                    return Outcome(CONFLICT, candidates, reasons)
                reasons.append(Narrowing(step.kind, candidates, left))
                candidates = left
    if not candidates:
        return Outcome(NO_CHANGE, candidates, reasons)
    settled = len(candidates) == 1 or all_indifferent(candidates, ballot)
    return Outcome(None if settled else TIE, candidates, reasons)
