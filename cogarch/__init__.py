"""A Soar-style cognitive architecture that turns its own impasses into knowledge."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cogarch.agent import Agent
    from cogarch.episode import Episode, Impasse, Step
    from cogarch.errors import CogarchError, LearningWarning, SourceError
    from cogarch.experiments import Domain, Generated, Problem, Scenario, Stage, read_scenario
    from cogarch.export import to_soar
    from cogarch.knowledge import Knowledge, KnowledgeError
    from cogarch.learning.boosting import Boosted
    from cogarch.learning.cases import Cases
    from cogarch.learning.paper import PaperCompiler
    from cogarch.learning.rules import LearnedRule, RuleCompiler
    from cogarch.python_rules import Add, Prefer, Remove, function, production
    from cogarch.saving import Saver
    from cogarch.world import BatchWorld, Offer, Percept, Percepts, Subgoal, World
    from learners.q_learning import QLearning
    from learners.space import Bound, Learner, Rewards
    from learners.sweep import Sweep
    from memories.option_rules import OptionRule, PerceptTest

__all__ = [
    "Add",
    "Agent",
    "BatchWorld",
    "Boosted",
    "Bound",
    "Cases",
    "CogarchError",
    "Domain",
    "Episode",
    "Generated",
    "Impasse",
    "Knowledge",
    "KnowledgeError",
    "LearnedRule",
    "Learner",
    "LearningWarning",
    "Offer",
    "OptionRule",
    "PaperCompiler",
    "Percept",
    "PerceptTest",
    "Percepts",
    "Prefer",
    "Problem",
    "QLearning",
    "Remove",
    "Rewards",
    "RuleCompiler",
    "Saver",
    "Scenario",
    "SourceError",
    "Stage",
    "Step",
    "Subgoal",
    "Sweep",
    "World",
    "function",
    "production",
    "read_scenario",
    "to_soar",
]

# Each name is imported on first use, because numba takes long to load.
_NAMES = {
    "cogarch.agent": ("Agent",),
    "cogarch.episode": ("Episode", "Impasse", "Step"),
    "cogarch.errors": ("CogarchError", "LearningWarning", "SourceError"),
    "cogarch.experiments": ("Domain", "Generated", "Problem", "Scenario", "Stage", "read_scenario"),
    "cogarch.export": ("to_soar",),
    "cogarch.knowledge": ("Knowledge", "KnowledgeError"),
    "cogarch.learning.boosting": ("Boosted",),
    "cogarch.learning.cases": ("Cases",),
    "cogarch.learning.paper": ("PaperCompiler",),
    "cogarch.learning.rules": ("LearnedRule", "RuleCompiler"),
    "cogarch.python_rules": ("Add", "Prefer", "Remove", "function", "production"),
    "cogarch.saving": ("Saver",),
    "cogarch.world": ("BatchWorld", "Offer", "Percept", "Percepts", "Subgoal", "World"),
    "learners.q_learning": ("QLearning",),
    "learners.space": ("Bound", "Learner", "Rewards"),
    "learners.sweep": ("Sweep",),
    "memories.option_rules": ("OptionRule", "PerceptTest"),
}


def __getattr__(name: str) -> object:
    for module, names in _NAMES.items():
        if name in names:
            import_module("learners")  # first, as it finds numba a folder for compiled kernels
            return getattr(import_module(module), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
