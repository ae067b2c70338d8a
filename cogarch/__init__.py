"""A Soar-style cognitive architecture that turns its own impasses into knowledge."""

import time
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cogarch.agent import Agent
    from cogarch.chance.evaluation import Evaluation
    from cogarch.engine.decision import Outcome, decide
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
    from cogarch.simulator import Moment, Simulator
    from cogarch.workbench import Workbench
    from cogarch.world import BatchWorld, Offer, Percept, Percepts, Subgoal, World, WorldError
    from learners.q_learning import QLearning
    from learners.sampling import Sampling
    from learners.space import Bound, Learner, Rewards, Values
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
    "Evaluation",
    "Generated",
    "Impasse",
    "Knowledge",
    "KnowledgeError",
    "LearnedRule",
    "Learner",
    "LearningWarning",
    "Moment",
    "Offer",
    "OptionRule",
    "Outcome",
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
    "Sampling",
    "Saver",
    "Scenario",
    "Simulator",
    "SourceError",
    "Stage",
    "Step",
    "Subgoal",
    "Sweep",
    "Values",
    "Workbench",
    "World",
    "WorldError",
    "decide",
    "function",
    "production",
    "read_scenario",
    "to_soar",
]

IMPORTED_AT = time.time()  # source that is edited later is not the code that runs

# Each name is imported on first use, because numba takes long to load.
_NAMES = {
    "cogarch.agent": ("Agent",),
    "cogarch.chance.evaluation": ("Evaluation",),
    "cogarch.engine.decision": ("Outcome", "decide"),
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
    "cogarch.workbench": ("Workbench",),
    "cogarch.simulator": ("Moment", "Simulator"),
    "cogarch.world": (
        "BatchWorld",
        "Offer",
        "Percept",
        "Percepts",
        "Subgoal",
        "World",
        "WorldError",
    ),
    "learners.q_learning": ("QLearning",),
    "learners.sampling": ("Sampling",),
    "learners.space": ("Bound", "Learner", "Rewards", "Values"),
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
