"""The sentences that explain a step: what rehearsal and search did, and who chose in the end."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

from cogarch.engine.decision import Ballot, Narrowing, narrow
from cogarch.impasses.episode import Impasse, Step
from cogarch.rules.precedence import EQUAL, ORDERING
from cogarch.workbench.decisions import CHOSEN, Candidate, Say, blame
from cogarch.workbench.view import counted, listed
from cogarch.world import BatchWorld
from cogarch.world.facts import FactWorld
from cogarch.world.sampled import Sampled
from memories.preference import Preference
from memories.productions import BEST, BETTER
from memories.symbols import Symbol

WITHDRAWALS = {
    "dead-end": "ran into a dead end",
    "repeat": "came back to a state that it had been in",
    "tie": "came to a state where it could not choose",
    "limit": "ran into the bound",
    "outdone": "did worse than another option",
}
RIVALS = {
    "no better": ("is just as good", "are just as good"),
    "lower value": ("is worse", "are worse"),
    "value unknown": ("was not explored to the end", "were not explored to the end"),
}
ENDINGS = {
    "converged": "until the values converged",
    "first-solution": "until it found a way",
    "bound": "up to its bound",
}


def subgoal_began(steps: Sequence[Step], index: int) -> int | None:
    """Return where the subgoal of `steps[index]` was chosen, if that was at an earlier step."""
    if index >= len(steps) or not (choice := steps[index].choice):
        return None
    first = index - choice.done  # unless the way crossed itself, and trace memory cut across
    return first if 0 <= first < index and steps[first].goals == steps[index].goals else None


def pursuit(step: Step, steps: Sequence[Step], index: int) -> str:
    """Say which subgoal `step` serves, if any."""
    goals, choice = " > ".join(map(str, step.goals)), step.choice
    if not (goals and choice):
        return goals and f"It is pursuing {goals}."
    said = f"This is step {choice.done + 1} of the {choice.steps} of the subgoal {goals}"
    if (first := subgoal_began(steps, index)) is not None:
        return f"{said}, which was chosen at step {first + 1}."
    return said + ", where the plan joins it to save a detour" * bool(choice.done) + "."


def told(impasse: Impasse) -> str:
    """Return what the learner did at an impasse, in words."""
    if impasse.ending == "trial":
        return f"Nothing can be explored here, so this {impasse.kind} impasse is settled for real."
    rehearsal = ""
    if impasse.withdrawn:
        end = WITHDRAWALS.get(impasse.withdrawn, impasse.withdrawn)
        end += _where(impasse)
        rehearsal = f"In rehearsal, following the advice {end}, so it was withdrawn. "
    effort = f"{counted(impasse.expanded, 'state')}, {ENDINGS.get(impasse.ending, impasse.ending)}"
    note = f" {impasse.note}." if impasse.note else ""
    if impasse.rounds > 1:
        note += f" It began {impasse.rounds} times, each time with what it had learned."
    return f"{rehearsal}At this {impasse.kind} impasse the learner explored {effort}.{note}"


def _where(impasse: Impasse) -> str:
    if not (actions := [*map(str, impasse.rehearsed)]):
        return ""
    shown = actions if len(actions) <= 4 else [actions[0], "…", *actions[-2:]]
    return f" after {counted(len(actions), 'step')} ({'; '.join(shown)})"


def _advised(tied: Mapping[Symbol, Candidate], advice: list[Preference]) -> dict[Symbol, Candidate]:
    """Return stand-ins for the candidates, with the outcome that advice alone would give them."""
    stand_ins = {operator: Candidate(each.name) for operator, each in tied.items()}
    left, ballot, reasons = list(tied), Ballot(advice), []
    for step in ORDERING:
        reasons.append(Narrowing(step.kind, left, narrow(left, step, ballot) or left))
        left = reasons[-1].after
    blame(stand_ins, advice, reasons, "advice: ")
    sums = {operator: tied[operator].advice or 0 for operator in left}
    for operator, total in sums.items():
        if total < max(sums.values()) - EQUAL:
            stand_ins[operator].outcome = "advice: lower sum"
    return stand_ins


def favourite(tied: Mapping[Symbol, Candidate], advice: list[Preference]) -> str:
    """Say which candidate the advice put first, if it put one."""
    leading = [tied[o] for o, each in _advised(tied, advice).items() if not each.outcome]
    if len(leading) != 1:
        return ""
    backers = [s.rule for s in leading[0].says if s.source in ("learned", "planted") and _backs(s)]
    named = f" ({listed(backers, 2)})" if backers else ""
    return f"The advice favoured {leading[0].name}{named}."


def _backs(say: Say) -> bool:
    return say.preference.startswith((BEST, BETTER)) or (say.number or 0) > 0


def arbitrate(
    world: BatchWorld,
    step: Step,
    tied: Mapping[Symbol, Candidate],
    chosen: Symbol,
    advice: list[Preference],
    earlier: Impasse | None,
) -> str:
    """Give the impasse's other items their outcome, and say who chose among them."""
    if step.basis == "handler":
        return "Your at_impasse function chose."
    if step.basis == "trial":
        return "An option is tried, to see what it does."
    if chosen not in tied:
        return ""
    if step.basis == "advice":
        return _by_advice(world, step, tied, chosen, advice)
    losers = [each for each in tied.values() if each.outcome != CHOSEN]
    return _by_values(tied[chosen], losers, earlier, isinstance(world, Sampled))


def after_a_circle(name: str, earlier: Impasse | None) -> str:
    """Say why a plan overrules all rules."""
    return (
        f"{_search(earlier)} chose, since the rules had gone round in a circle: "
        f"{name} lies on the way to the goal that it found."
    )


def _by_advice(
    world: BatchWorld,
    step: Step,
    tied: Mapping[Symbol, Candidate],
    chosen: Symbol,
    advice: list[Preference],
) -> str:
    advised, name = _advised(tied, advice), tied[chosen].name
    leaders = [operator for operator, each in advised.items() if not each.outcome]
    for operator in tied.keys() - {chosen}:
        tied[operator].outcome = advised[operator].outcome or "advice: no better"
        tied[operator].rules = advised[operator].rules
    if chosen in leaders:
        equals = len(leaders) - 1
        said = f"they put {name} first" + f", level with {counted(equals, 'other')}" * bool(equals)
    elif isinstance(world, FactWorld) and not step.advice:
        top = tied[chosen].advice or 0
        for each in tied.values():
            each.outcome = "leads back" if (each.advice or 0) > top + EQUAL else each.outcome
        said = f"they put {name} first, of those that do not lead back to an earlier state"
    else:
        said = f"they put {name} first, though rules or percepts have changed since"
    if isinstance(world, Sampled):
        checked = ""
    elif step.values is None and not step.choice:
        checked = " That was not checked in rehearsal."
    else:
        checked = " In rehearsal, following their advice reached the goal."
    return f"The learned rules chose: {said}.{checked}"


def _by_values(
    winner: Candidate, losers: list[Candidate], earlier: Impasse | None, sampled: bool
) -> str:
    for loser in losers:
        if loser.value is None or winner.value is None:
            loser.outcome = "value unknown"
        else:
            loser.outcome = "lower value" if loser.value < winner.value else "no better"
    overruled = any((each.advice or 0) > (winner.advice or 0) + EQUAL for each in losers)
    won = "has the highest value" if sampled else "lies on the shortest way to the goal"
    fates = Counter(loser.outcome for loser in losers)
    rivals = [f"{n} {RIVALS[fate][n > 1]}" for fate in RIVALS if (n := fates[fate])]
    others = f" Of the others, {listed(rivals)}." * bool(rivals)
    chose = f"{_search(earlier)} chose{', against the advice' * overruled}"
    return f"{chose}: {winner.name} {won} that it found.{others}"


def _search(earlier: Impasse | None) -> str:
    return f"The search at step {earlier.step + 1}" if earlier else "The search"
