"""Why an agent acted as it did in a world: written rules, then advice, rehearsal and values."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Protocol, runtime_checkable

import numpy as np

from cogarch.engine.decision import Ballot, Narrowing, Procedure, decide, narrow
from cogarch.errors import CogarchError
from cogarch.impasses.episode import Episode, Impasse, Step
from cogarch.rules.learned import LearnedRule
from cogarch.rules.precedence import EQUAL, ORDERING
from cogarch.workbench.decisions import (
    CHOSEN,
    Candidate,
    Say,
    Why,
    blame,
    conclude,
    operator_name,
    say_of,
    weigh,
)
from cogarch.workbench.facts import grounds_of, with_all_options
from cogarch.workbench.picture import Picture, shortened
from cogarch.workbench.proposing import with_subgoals
from cogarch.workbench.view import Code, counted, listed
from cogarch.world import BatchWorld, Options, Percepts, Rows, States
from cogarch.world.sampled import Sampled
from memories.preference import Preference
from memories.productions import BEST, BETTER
from memories.symbols import Symbol

UNDECIDED = -1  # in place of a step's chosen option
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


@runtime_checkable
class Pictured(Protocol):
    """A world that can draw its states."""

    def picture(self, state: States, actions: Sequence[int] = (), chosen: int = -1) -> Picture:
        """Draw `state` with these `actions`, among which `actions[chosen]` stands out."""


def step_numbered(episode: Episode, number: int) -> Step:
    """Return a step. The first is 1, and the last is -1."""
    count = len(episode.steps)
    if not 1 <= abs(number) <= count:
        hint = ", counted from 1" if count else ""
        raise CogarchError(
            f"there is no step {number}: {episode.title} has {counted(count, 'step')}{hint}"
        )
    return episode.steps[number - 1 if number > 0 else number]


def explain_step(episode: Episode, number: int = -1, procedure: Procedure = decide) -> Why:
    """Explain one of an episode's steps. The first is 1, and the last is -1.

    >>> from cogarch import Agent
    >>> from scenarios.sokoban import Sokoban
    >>> explain_step(Agent().solve(Sokoban("#@$.#")), 1).summary
    'It is the only candidate.'
    """
    step = step_numbered(episode, number)
    index = number - 1 if number > 0 else len(episode.steps) + number
    return explain_choice(episode, step, index, procedure)


def explain_choice(
    episode: Episode, step: Step, index: int, procedure: Procedure, preface: str = ""
) -> Why:
    """Explain `step`, which is or would be `episode.steps[index]`."""
    world = episode.world
    real = with_all_options(world, step)
    step = with_subgoals(real)
    names = option_names(world, step)
    names |= {p.value: operator_name(p.value) for p in step.written if p.value not in names}
    chosen = None if step.chosen == UNDECIDED else step.operators[step.chosen]
    candidates, outcome = weigh(step.written, names, procedure)
    sentences = [preface, conclude(candidates, outcome, chosen)]
    advice, advisers = _add_advice(world, step, candidates, names)
    if step.values is not None:
        for operator, value in zip(step.operators, step.values.tolist(), strict=False):
            if operator in candidates and not math.isnan(value):
                candidates[operator].value = value
    for candidate in candidates.values():  # every option has this one, so it tells nothing
        candidate.says = [say for say in candidate.says if say.rule != "world*propose"]

    impasses = [impasse for impasse in episode.impasses if impasse.step == index]
    tied = {operator: candidates[operator] for operator in outcome.candidates}
    if outcome.impasse and any(impasse.withdrawn for impasse in impasses):
        sentences.append(_favourite(tied, advice))
    sentences += map(told, impasses)
    if step.choice and step.choice.done and step.basis in ("values", "advice"):
        for each in tied.values():
            each.outcome = each.outcome if each.outcome == CHOSEN else "not on the subgoal's way"
    elif outcome.impasse and chosen is not None:
        search = None if impasses else search_behind(episode, index)
        sentences.append(_arbitrate(step, tied, chosen, advice, search, isinstance(world, Sampled)))
    elif step.basis == "circle":
        sentences.append("The rules went round in a circle, so trace memory overrules them.")
    sentences.append(_pursuit(real, episode.steps, index))
    result = "no option is chosen" if chosen is None else names[real.operators[real.chosen]]
    summary = " ".join(filter(None, sentences))
    grounds = grounds_of(world, step)
    drawn = scene(world, real.state, real.actions, real.chosen)
    title = f"Step {index + 1} of {episode.title}: {result}"
    why = Why(title, summary, [*candidates.values()], drawn, grounds)
    why.rules |= {p.source.name: p.source for p in (*step.written, *step.advice) if p.source}
    why.rules |= advisers
    return why


def _pursuit(step: Step, steps: Sequence[Step], index: int) -> str:
    goals, choice = " > ".join(map(str, step.goals)), step.choice
    if not (goals and choice):
        return goals and f"It is pursuing {goals}."
    first = index - choice.done  # unless the way crossed itself, and trace memory cut across
    begun = 0 <= first < index and steps[first].goals == step.goals
    chosen = f", which was chosen at step {first + 1}" * begun
    return f"This is step {choice.done + 1} of the {choice.steps} of the subgoal {goals}{chosen}."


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


def search_behind(episode: Episode, index: int) -> Impasse | None:
    """Return the impasse whose search found `episode.steps[index]`, if one did."""
    planned = index < len(episode.steps) and episode.steps[index].basis in ("values", "circle")
    earlier = [impasse for impasse in episode.impasses if impasse.step <= index]
    return earlier[-1] if planned and earlier else None


def option_names(world: BatchWorld, step: Step) -> dict[Symbol, str]:
    """Return the action of each of the step's operators, as the world names it."""
    pairs = zip(step.operators, step.actions, strict=True)
    steps = step.choice.abstraction if step.choice else world
    return {operator: str(steps.action(action)) for operator, action in pairs}


def percepts_at(world: BatchWorld, step: Step, percepts: Percepts | None = None) -> Rows:
    """Return the step's options, as seen by the rules of its time or through `percepts`."""
    world = world.through(step.advisers.matcher.percepts if percepts is None else percepts)
    options = world.options(step.state)
    if step.choice and len(step.actions) > len(options.actions):
        return step.choice.abstraction.perceive(step.state, Options.of(step.actions))
    if step.goals and not step.choice:
        return world.perceive_under(step.goals[-1], step.state, options)
    places = {action: place for place, action in enumerate(options.actions.tolist())}
    return world.perceive(step.state, options)[[places[action] for action in step.actions]]


def scene(world: BatchWorld, state: States, actions: Sequence[int] = (), chosen: int = -1) -> Code:
    """Return a state as text, and as a picture if its world can draw."""
    if isinstance(world, Pictured):
        return Code(str(world.snapshot(state)), partial(world.picture, state, actions, chosen))
    return Code(f"state: {shortened(str(world.snapshot(state)), 200)}")


def _add_advice(
    world: BatchWorld,
    step: Step,
    candidates: Mapping[Symbol, Candidate],
    names: Mapping[Symbol, str],
) -> tuple[list[Preference], dict[str, LearnedRule]]:
    """Give the candidates what learned rules say. Return that as preferences, and the rules."""
    said = [(p.value, say_of(p, names)) for p in step.advice]
    advice, advisers = list(step.advice), {}
    matcher, rules = step.advisers
    if rules and step.operators:
        rows = percepts_at(world, step)
        starts, matched = matcher.matches(rows)
        for option, indices in zip(step.operators, np.split(matched, starts[1:-1]), strict=True):
            for index in indices.tolist():
                shape, rule = matcher.rules[index], rules[index]
                source = "planted" if rule.planted else "learned"
                kinds, advisers[rule.name] = shape.preferences, rule
                said.append((option, Say(rule.name, source, " ".join(kinds), shape.number)))
                advice += [Preference(kind, option, None, rule.production) for kind in kinds]
    said.sort(key=lambda pair: (pair[1].source != "planted", -abs(pair[1].number or 0)))
    for operator, say in said:
        if candidate := candidates.get(operator):
            candidate.says.append(say)
            if say.number is not None:
                candidate.advice = (candidate.advice or 0) + say.number
    return advice, advisers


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


def _favourite(tied: Mapping[Symbol, Candidate], advice: list[Preference]) -> str:
    leading = [tied[o] for o, each in _advised(tied, advice).items() if not each.outcome]
    if len(leading) != 1:
        return ""
    backers = [s.rule for s in leading[0].says if s.source in ("learned", "planted") and _backs(s)]
    named = f" ({listed(backers, 2)})" if backers else ""
    return f"The advice favoured {leading[0].name}{named}."


def _backs(say: Say) -> bool:
    return say.preference.startswith((BEST, BETTER)) or (say.number or 0) > 0


def _arbitrate(
    step: Step,
    tied: Mapping[Symbol, Candidate],
    chosen: Symbol,
    advice: list[Preference],
    earlier: Impasse | None,
    sampled: bool,
) -> str:
    """Give the impasse's other items their outcome, and say who chose among them."""
    losers = {operator: each for operator, each in tied.items() if each.outcome != CHOSEN}
    if step.basis == "handler":
        return "Your at_impasse function chose."
    if step.basis == "trial":
        return "An option is tried, to see what it does."
    if step.basis == "advice":
        advised = _advised(tied, advice)
        for operator, loser in losers.items():
            loser.outcome = advised[operator].outcome or "advice: no better"
            loser.rules = advised[operator].rules
        if (step.values is None and not step.choice) or sampled:
            return f"The advice of learned rules chose{'' if sampled else ', unchecked'}."
        changed = " Some have changed since." if advised[chosen].outcome else ""
        return f"The advice of learned rules chose, and reached the goal in rehearsal.{changed}"
    if chosen not in tied:
        return ""
    top = tied[chosen].value
    for loser in losers.values():
        if loser.value is None or top is None:
            loser.outcome = "value unknown"
        else:
            loser.outcome = "lower value" if loser.value < top else "no better"
    return _by_values(tied[chosen], [*losers.values()], earlier, sampled)


def _by_values(
    winner: Candidate, losers: list[Candidate], earlier: Impasse | None, sampled: bool
) -> str:
    overruled = any((each.advice or 0) > (winner.advice or 0) + EQUAL for each in losers)
    won = "has the highest value" if sampled else "lies on the shortest way to the goal"
    search = f"the search at step {earlier.step + 1}" if earlier else "the search"
    kept = ", and that trace memory has kept" * bool(earlier)
    reason = f"{winner.name} {won} that {search} found{kept}"
    fates = Counter(loser.outcome for loser in losers)
    rivals = [f"{n} {RIVALS[fate][n > 1]}" for fate in RIVALS if (n := fates[fate])]
    others = f" Of the others, {listed(rivals)}." * bool(rivals)
    return f"The values chose{', over the advice' * overruled}: {reason}.{others}"
