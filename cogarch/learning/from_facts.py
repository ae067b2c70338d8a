"""The learning loop for worlds that give facts, where compiling invents the percepts too."""

from __future__ import annotations

import numpy as np

from cogarch.engine.interrupts import interruptible
from cogarch.learning.boosting import Boosted
from cogarch.learning.invention import cases_of, percepts_for, policy_of, rules_of
from cogarch.learning.loop import Learning
from cogarch.rules.vocabulary import attributes_tested
from cogarch.world.facts import FactWorld
from learners.space import States


def observe(
    learning: Learning,
    world: FactWorld,
    way: States | None,
    surprised: bool,
    title: str,
    random: np.random.Generator,
) -> None:
    """Study the problem of `world`, and keep it to practise on, unless it is too large for that."""
    with interruptible(learning.rulebook.engine.control):
        trainer = learning.experience.trainer
        world.observed = trainer.observe(world.problem, way, surprised, title, random)


def compile_policy(learning: Learning, random: np.random.Generator, settle: bool) -> None:
    """Improve the policy once or, to `settle` it, for as long as that helps. Make it the rules."""
    rulebook, trainer = learning.rulebook, learning.experience.trainer
    own = learning.compiler in (None, Boosted())
    if own or not trainer.policy:  # the user may have excised some, or they come from a file
        compiled = [rule for rule in rulebook.learned.values() if not rule.planted]
        trainer.policy = policy_of(compiled, rulebook.percepts)
    with interruptible(rulebook.engine.control):
        trainer.settle(random) if settle else trainer.improve(random)
        if not trainer.lessons:
            return
        planted = [rule.production for rule in rulebook.learned.values() if rule.planted]
        tested = attributes_tested([*rulebook.written(), *planted])
        kept = [name for name in rulebook.percepts.definitions if name in tested]
        percepts = percepts_for(trainer.policy, rulebook.percepts, kept)
        cases = cases_of(trainer.lessons, percepts)
        if own or learning.compiler is None:
            rules = rules_of(trainer.policy, percepts, cases)
        else:
            rules = learning.compiler.compile(cases, percepts, random)
    rulebook.percepts = percepts
    learning.install(rules)
    if learning.repair and planted:
        learning.review(cases, planted_only=True)
