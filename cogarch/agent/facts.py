"""What an agent does before and after a problem in a world that gives facts."""

from __future__ import annotations

import numpy as np

from cogarch.impasses.episode import Episode
from cogarch.knowledge.archive import KnowledgeError
from cogarch.learning.from_facts import compile_policy, observe
from cogarch.learning.loop import Learning
from cogarch.world.facts import FactWorld
from memories.percepts import Percepts


def seen_by(learning: Learning, world: FactWorld, seed: int) -> FactWorld:
    """Return `world` with the agent's percepts. Raise KnowledgeError if those are of another."""
    rulebook, domain = learning.rulebook, world.percepts.name
    if not len(rulebook.percepts):
        rulebook.percepts = Percepts(name=domain)
    if rulebook.percepts.name != domain:
        made = rulebook.percepts.name or "a plain world"
        raise KnowledgeError(f"the agent's knowledge is about {made}, but this world is {domain}")
    if not learning.frozen and learning.experience.trainer.outgrown_by(world.problem):
        settle(learning, seed)
    learning.experience.trainer.expanded = 0
    return world.seen_by(rulebook.percepts, rulebook.has_users_rules)


def close(learning: Learning, episode: Episode, random: np.random.Generator) -> None:
    """Learn from an episode, whether or not it was won."""
    world, steps = episode.world, episode.steps
    assert isinstance(world, FactWorld)
    way = np.concatenate([step.state for step in steps]) if episode.solved and steps else None
    surprised = bool(episode.impasses) or not episode.solved
    trainer = learning.experience.trainer
    try:
        if not world.observed:
            observe(learning, world, way, surprised, episode.title, random)
        if learning.compiler is not None and trainer.due():
            compile_policy(learning, random, settle=False)
    finally:
        world.put_back()
        episode.expanded += trainer.expanded
        episode.studied += trainer.expanded


def settle(learning: Learning, seed: int) -> None:
    """Improve the rules for as long as that helps, if a problem has come since last time."""
    trainer = learning.experience.trainer
    if not (trainer.settled or learning.frozen or learning.compiler is None):
        compile_policy(learning, np.random.default_rng([seed % 2**64, trainer.met, 1]), settle=True)
