"""What a world must offer: in plain Python (`World`), or on arrays for speed (`BatchWorld`)."""

from cogarch.world.batch import Abstraction, BatchWorld, Options, Steps, Successors
from cogarch.world.plain import NO_SUBGOAL, RULES, SUBGOAL, World, WorldError
from learners.graph import GOAL, LOST, OPEN
from learners.space import States
from learners.subgoals import Offer, Subgoal
from memories.percepts import Percept, Percepts, Rows

__all__ = [
    "GOAL",
    "LOST",
    "NO_SUBGOAL",
    "OPEN",
    "RULES",
    "SUBGOAL",
    "Abstraction",
    "BatchWorld",
    "Offer",
    "Options",
    "Percept",
    "Percepts",
    "Rows",
    "States",
    "Steps",
    "Subgoal",
    "Successors",
    "World",
    "WorldError",
]
