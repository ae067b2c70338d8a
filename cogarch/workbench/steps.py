"""Why an agent acted as it did in a world: written rules, then advice, rehearsal and values."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Protocol, runtime_checkable

import numpy as np

from cogarch.engine.decision import Procedure, decide
from cogarch.errors import CogarchError
from cogarch.impasses.episode import Episode, Impasse, Step
from cogarch.rules.learned import LearnedRule
from cogarch.workbench.decisions import (
    CHOSEN,
    Candidate,
    Say,
    Why,
    conclude,
    operator_name,
    say_of,
    weigh,
)
from cogarch.workbench.facts import grounds_of, with_all_options
from cogarch.workbench.picture import Picture, shortened
from cogarch.workbench.proposing import with_subgoals
from cogarch.workbench.reasons import after_a_circle, arbitrate, favourite, pursuit, told
from cogarch.workbench.states import state_text
from cogarch.workbench.view import Code, counted
from cogarch.world import BatchWorld, Options, Percepts, Rows, States
from memories.preference import Preference
from memories.symbols import Symbol

UNDECIDED = -1  # in place of a step's chosen option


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
    conclusion = conclude(candidates, outcome, chosen)
    advice, advisers = _add_advice(world, step, candidates, names)
    if step.values is not None:
        for operator, value in zip(step.operators, step.values.tolist(), strict=False):
            if operator in candidates and not math.isnan(value):
                candidates[operator].value = value
    for candidate in candidates.values():  # every option has this one, so it tells nothing
        candidate.says = [say for say in candidate.says if say.rule != "world*propose"]

    impasses = [impasse for impasse in episode.impasses if impasse.step == index]
    tied = {operator: candidates[operator] for operator in outcome.candidates}
    background = [conclusion] * bool(outcome.impasse or chosen is None)
    if outcome.impasse and any(impasse.withdrawn for impasse in impasses):
        background.append(favourite(tied, advice))
    background += map(told, impasses)
    search, reason = None if impasses else search_behind(episode, index), ""
    if step.choice and step.choice.done and step.basis in ("values", "advice"):
        for each in tied.values():
            each.outcome = each.outcome if each.outcome == CHOSEN else "not on the subgoal's way"
    elif outcome.impasse and chosen is not None:
        reason = arbitrate(world, step, tied, chosen, advice, search)
    elif step.basis == "circle" and chosen is not None and len(candidates) > 1:
        reason = after_a_circle(names[chosen], search)
    elif chosen is not None:
        reason = conclusion
    serves = pursuit(real, episode.steps, index)
    result = "no option is chosen" if chosen is None else names[real.operators[real.chosen]]
    summary = _joined(preface, *background, reason, serves)
    grounds = grounds_of(world, step)
    drawn = scene(world, real.state, real.actions, real.chosen)
    title = f"Step {index + 1} of {episode.title}: {result}"
    why = Why(title, summary, [*candidates.values()], drawn, grounds)
    why.background, why.reason, why.pursuit = _joined(*background), _joined(preface, reason), serves
    why.rules |= {p.source.name: p.source for p in (*step.written, *step.advice) if p.source}
    why.rules |= advisers
    return why


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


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
    if step.rows is not None:
        return step.rows
    places = {action: place for place, action in enumerate(options.actions.tolist())}
    return world.perceive(step.state, options)[[places[action] for action in step.actions]]


def scene(world: BatchWorld, state: States, actions: Sequence[int] = (), chosen: int = -1) -> Code:
    """Return a state as text, and as a picture if its world can draw."""
    text = state_text(world.snapshot(state))
    if isinstance(world, Pictured):
        return Code(text, partial(world.picture, state, actions, chosen))
    return Code(f"state: {shortened(text, 200)}")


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
