"""A Soar-style cognitive architecture that turns its own impasses into knowledge."""

import time
from typing import TYPE_CHECKING

from cogarch.lazy import exported

if TYPE_CHECKING:
    from cogarch.agent.agent import Agent
    from cogarch.agent.saving import Saver
    from cogarch.engine.decision import Outcome, decide
    from cogarch.errors import CogarchError, LearningWarning, SourceError
    from cogarch.experiments import Domain, Generated, Problem, Scenario, Stage, read_scenario
    from cogarch.impasses.episode import Episode, Impasse, Step
    from cogarch.impasses.evaluation import Evaluation
    from cogarch.knowledge.archive import KnowledgeError
    from cogarch.knowledge.contents import Knowledge
    from cogarch.knowledge.export import to_soar
    from cogarch.learning.boosting import Boosted
    from cogarch.learning.cases import Cases
    from cogarch.learning.compiler import RuleCompiler
    from cogarch.learning.paper import PaperCompiler
    from cogarch.rules.learned import LearnedRule
    from cogarch.rules.python_rules import Add, Prefer, Remove, function, production
    from cogarch.workbench import Workbench
    from cogarch.world import BatchWorld, Offer, Percept, Percepts, Subgoal, World, WorldError
    from cogarch.world.simulator import Moment, Simulator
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


def __getattr__(name: str) -> object:
    return exported(__name__, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
