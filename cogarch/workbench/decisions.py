"""Why a decision went as it did: the candidates, their preferences, and what removed each loser."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from cogarch.engine.decision import Narrowing, Outcome, Procedure
from cogarch.language import show_symbol
from cogarch.workbench.picture import shortened
from cogarch.workbench.view import Code, Part, Row, View, brief, counted, listed
from memories.preference import Preference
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
    Production,
)
from memories.symbols import Identifier, Real, Symbol, as_float
from memories.trace import Decision
from memories.working import Element

if TYPE_CHECKING:
    from cogarch.rules.learned import LearnedRule

CHOSEN = "chosen"
TRACE_MEMORY = "trace memory"  # the source of a preference that no rule made
CANDIDATES_SHOWN = 12
VOTES_SHOWN, OTHERS_SHOWN = 3, 6  # of one candidate's preferences
CLOSE_RIVALS = 2  # those behind them show only one vote each
LOSSES = {
    REQUIRE: "another is required",
    PROHIBIT: "prohibited",
    REJECT: "rejected",
    BETTER: "another is better",
    BEST: "another is best",
    WORST: "worst",
}
IMPASSES = {
    "tie": "Written rules leave a tie between {}.",
    "conflict": "The better and worse preferences of {} contradict each other.",
    "constraint-failure": "The requirement of {} cannot be met.",
    "no-change": "No operator is proposed, or all are rejected.",
}


class Say(NamedTuple):
    """What one rule says of one candidate. `source` is written, chunk, learned or planted."""

    rule: str
    source: str
    preference: str
    number: float | None = None

    @property
    def is_vote(self) -> bool:
        """Whether it is no more than a learned rule's number."""
        return self.source == "learned" and not self.preference

    @property
    def words(self) -> str:
        """The preference and the number."""
        return f"{self.preference} {'' if self.number is None else f'{self.number:+.3g}'}".strip()

    def __str__(self) -> str:
        return f"{self.rule}{' (planted)' * (self.source == 'planted')}: {self.words}"


@dataclass
class Candidate:
    """A proposed operator. `outcome` is "chosen", or what removed it, with the `rules` to blame."""

    name: str
    says: list[Say] = field(default_factory=list)
    outcome: str = ""
    rules: tuple[str, ...] = ()
    advice: float | None = None  # the sum of the learned rules' numbers
    value: float | None = None  # in the problem space, if known

    @property
    def fate(self) -> str:
        """The outcome, with the rules to blame."""
        return f"{self.outcome} ({listed(self.rules, 2)})" if self.rules else self.outcome

    def chief_says(self, votes: int = VOTES_SHOWN) -> list[Say]:
        """Return the preferences that a summary has room for, with the strongest `votes`."""
        others = [say for say in self.says if not say.is_vote]
        return others[:OTHERS_SHOWN] + [say for say in self.says if say.is_vote][:votes]


class Why(View):
    """A decision explained. `rows` has a row for each preference of each of the `candidates`.

    `rules` has the rules behind them by name, as they were at the time. The `summary` is made
    of the `background` that led up to the choice, its `reason`, and the `pursuit` of a subgoal.
    """

    def __init__(
        self,
        title: str,
        summary: str,
        candidates: Sequence[Candidate],
        scene: Part = "",
        grounds: str = "",
    ) -> None:
        self.summary, self.candidates, self.grounds = summary, list(candidates), grounds
        self.background, self.reason, self.pursuit = "", summary, ""
        self.rules: dict[str, LearnedRule | Production] = {}
        ranked = self.ranked
        shown = enumerate(ranked[:CANDIDATES_SHOWN])
        table = brief([row for rank, each in shown for row in _rows(each, rank)], 200)
        left_out = len(ranked) - CANDIDATES_SHOWN
        note = f"… and {counted(left_out, 'more candidate')}." if left_out > 0 else ""
        rows = [
            {"candidate": each.name, **say._asdict(), "outcome": each.outcome}
            for each in candidates
            for say in each.says or [Say("", "", "")]
        ]
        super().__init__(title, [summary, scene, table, note, grounds and Code(grounds)], rows)

    @property
    def ranked(self) -> list[Candidate]:
        """The candidates: the chosen one first, then by advice and by value."""
        return sorted(
            self.candidates,
            key=lambda each: (each.outcome != CHOSEN, -(each.advice or 0), -(each.value or 0)),
        )

    @property
    def chosen(self) -> Candidate | None:
        """The candidate that won, if one did."""
        return next((each for each in self.candidates if each.outcome == CHOSEN), None)


class PastDecision(NamedTuple):
    """A decision, with what is needed to explain it once its operators have gone."""

    decision: Decision
    state: Identifier
    preferences: Sequence[Preference]
    names: Mapping[Symbol, str]
    selected: Symbol | None  # at that state, also under an operator no-change


def explain_decision(past: PastDecision, procedure: Procedure) -> Why:
    """Explain a decision that written rules made, or failed to make."""
    made, names, selected = past.decision, past.names, past.selected
    candidates, outcome = weigh(past.preferences, names, procedure)
    summary = conclude(candidates, outcome, selected)
    if made.operator is not None:
        result = names[made.operator]
    else:
        result = instead_of_operator(made)
        if selected is not None:
            summary = f"{names[selected]} was selected before, and no rule has made it go."
    title = f"Decision {made.number}, in {past.state}: {result}"
    why = Why(title, summary, [*candidates.values()])
    why.rules |= {p.source.name: p.source for p in past.preferences if p.source}
    return why


def weigh(
    preferences: Sequence[Preference], names: Mapping[Symbol, str], procedure: Procedure
) -> tuple[dict[Symbol, Candidate], Outcome]:
    """Run the decision procedure. The candidates that it removes get their outcome."""
    proposed = {p.value for p in preferences if p.kind in (ACCEPTABLE, REQUIRE)}
    candidates = {each: Candidate(name) for each, name in names.items() if each in proposed}
    for preference in preferences:
        if preference.value in candidates:
            candidates[preference.value].says.append(say_of(preference, names))
    outcome = procedure(preferences)
    if outcome.reasons is None:
        for operator in candidates.keys() - set(outcome.candidates):
            candidates[operator].outcome = "dropped by your procedure"
    blame(candidates, preferences, outcome.reasons or [])
    return candidates, outcome


def blame(
    candidates: Mapping[Symbol, Candidate],
    preferences: Sequence[Preference],
    reasons: Sequence[Narrowing],
    prefix: str = "",
) -> None:
    """Give each loser the recorded step that removed it, and the rules behind that."""
    for step in reasons:
        for loser in candidates.keys() & step.losers():
            if step.kind in (REQUIRE, BEST):
                behind = [p for p in preferences if p.kind == step.kind and p.value in step.after]
            elif step.kind == BETTER:
                rivals = set(step.before) - {loser}
                behind = [p for p in preferences if _winner_over(loser, p) in rivals]
            else:
                behind = [p for p in preferences if p.kind == step.kind and p.value == loser]
            candidates[loser].outcome = prefix + LOSSES[step.kind]
            candidates[loser].rules = tuple(dict.fromkeys(map(_rule_behind, behind)))


def instead_of_operator(made: Decision) -> str:
    """Name what came of a decision that selected nothing."""
    return f"{made.attribute} {made.impasse} impasse" if made.impasse else "wait"


def conclude(
    candidates: Mapping[Symbol, Candidate], outcome: Outcome, chosen: Symbol | None
) -> str:
    """Give the survivors their outcome, and return a sentence on how the procedure ended."""
    fate = f"in the {outcome.impasse}" if outcome.impasse else "not drawn"
    for operator in outcome.candidates:
        candidates[operator].outcome = fate
    if chosen in candidates and chosen is not None:
        candidates[chosen].outcome, candidates[chosen].rules = CHOSEN, ()
    names = [candidates[operator].name for operator in outcome.candidates]
    left = listed(names) if len(names) <= 2 else counted(len(names), "candidate")
    if outcome.impasse:
        return IMPASSES[outcome.impasse].format(left)
    if len(outcome.candidates) > 1:
        return f"{left} are indifferent, so the exploration policy chooses among them."
    if rules := listed(rule for each in candidates.values() for rule in each.rules):
        return f"The preferences of {rules} leave one candidate."
    return "It is the only candidate."


def say_of(preference: Preference, names: Mapping[Symbol, str]) -> Say:
    """Return a preference in words."""
    rule, kind, other = _rule_behind(preference), preference.kind, preference.referent
    source = preference.source.origin if preference.source else TRACE_MEMORY
    if other is None:
        return Say(rule, source, kind)
    if kind == INDIFFERENT and isinstance(other, int | Real):
        return Say(rule, source, "", as_float(other))
    rival = names.get(other) or show_symbol(other)
    return Say(rule, source, f"{kind} {'to' if kind == INDIFFERENT else 'than'} {rival}")


def operator_name(operator: Symbol, had: Sequence[Element] | None = None) -> str:
    """Return an operator's identifier and name, and the first few of its other constants.

    `had` are its elements, if they have left working memory.
    """
    if not isinstance(operator, Identifier):
        return show_symbol(operator)
    elements = sorted(
        operator.elements if had is None else had,
        key=lambda each: (each.attribute != "name", each.timetag),
    )
    words = []
    for each in elements[:4]:
        if each.attribute != "name":
            words.append(f"^{show_symbol(each.attribute)}")
        words.append(show_symbol(each.value))
    return shortened(" ".join([str(operator), *words]), 60)


def _winner_over(loser: Symbol, preference: Preference) -> Symbol | None:
    if preference.kind == BETTER and preference.referent == loser:
        return preference.value
    return preference.referent if preference.kind == WORSE and preference.value == loser else None


def _rule_behind(preference: Preference) -> str:
    return preference.source.name if preference.source else TRACE_MEMORY


def _rows(candidate: Candidate, rank: int) -> Sequence[Row]:
    says = [str(say) for say in candidate.chief_says(VOTES_SHOWN if rank < CLOSE_RIVALS else 1)]
    if hidden := len(candidate.says) - len(says):
        says[-1] += f", and {hidden:,} more"
    first = {"candidate": candidate.name, "outcome": candidate.fate}
    numbers = {"advice": candidate.advice, "value": candidate.value}
    return [{**first, **numbers, "preferences": says[0] if says else None}] + [
        {"preferences": say} for say in says[1:]
    ]
