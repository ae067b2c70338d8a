"""What a step in a world of facts has to add: the options that were kept out, and the objects."""

from __future__ import annotations

import numpy as np

from cogarch.impasses.episode import Step
from cogarch.world import BatchWorld
from cogarch.world.facts import FactWorld
from cogarch.world.sight import TRUTHS
from learners.relational.wording import in_words
from memories.preference import Preference
from memories.productions import ACCEPTABLE
from memories.symbols import Identifier


def with_all_options(world: BatchWorld, step: Step) -> Step:
    """Return `step` as if the options that a plan kept out of working memory had been there."""
    if not (isinstance(world, FactWorld) and step.actions):
        return step
    shown = set(step.actions)
    others = [
        action for action in world.options(step.state).actions.tolist() if action not in shown
    ]
    operators = [Identifier("O", -number) for number in range(1, len(others) + 1)]
    source = next((each.source for each in step.written if each.kind == ACCEPTABLE), None)
    proposals = [Preference(ACCEPTABLE, operator, None, source) for operator in operators]
    return step._replace(
        operators=[*step.operators, *operators],
        actions=[*step.actions, *others],
        written=[*step.written, *proposals],
        values=None if step.values is None else np.append(step.values, [np.nan] * len(others)),
    )


def grounds_of(world: BatchWorld, step: Step) -> str:
    """Say each rule that fits the chosen option, with the objects and facts that make it fit."""
    matcher = step.advisers.matcher
    if not isinstance(world, FactWorld) or step.chosen < 0:
        return ""
    world, action = world.through(matcher.percepts), step.actions[step.chosen]
    options = world.options(step.state)
    row = world.perceive(step.state, options)[options.actions == action]
    objects, lines = [*map(str, world.problem.universe.action(action)[1:])], []
    definitions, seen = world.percepts.definitions, world.percepts.decode(row[0])
    for rule in (matcher.rules[index] for index in matcher.matches(row)[1].tolist()):
        tests = [test for test in rule.conditions if test.percept in seen.keys() & definitions]
        lines += [f"{rule.name} fits, because"] * bool(tests)
        for test in tests:
            holds = seen[test.percept] == TRUTHS[True]
            said = in_words(definitions[test.percept], objects, holds)
            facts = world.witnesses(step.state, action, test.percept) if holds else []
            lines += [f"  {said}", *(f"    {fact}" for fact in facts if fact != said)]
    return "\n".join(lines)
