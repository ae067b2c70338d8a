"""What a step in a world of facts has to add: the options that were kept out, and the objects."""

from __future__ import annotations

from cogarch.impasses.episode import Step
from cogarch.workbench.proposing import with_proposed
from cogarch.world import BatchWorld
from cogarch.world.facts import FactWorld
from cogarch.world.sight import TRUTHS
from learners.relational.wording import in_words


def with_all_options(world: BatchWorld, step: Step) -> Step:
    """Return `step` as if the options that a plan kept out of working memory had been there."""
    if not (isinstance(world, FactWorld) and step.actions):
        return step
    shown = set(step.actions)
    every = world.options(step.state).actions.tolist()
    return with_proposed(step, [action for action in every if action not in shown])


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
