"""RGoal: hierarchical reinforcement learning in which subgoals call subgoals.

`RGoal` learns over a `Hierarchy` of routines on a `TabularWorld`, or over a `Program` of
rules in the paper's language. This package is public; its modules are not.
"""

from learners.rgoal.learner import RGoal, Value
from learners.rgoal.patterns import ANY, a, e, functor, variables, w
from learners.rgoal.program import Program
from learners.rgoal.results import Outcome, RGoalEpisode, RGoalStep, Training
from learners.rgoal.rule_language import (
    ActionRule,
    Effect,
    call,
    exit_,
    primitive,
    recall,
    rule,
    set_,
)
from learners.rgoal.settings import Method, Settings
from learners.rgoal.tabular import Hierarchy, Routine, TabularWorld

__all__ = [
    "ANY",
    "ActionRule",
    "Effect",
    "Hierarchy",
    "Method",
    "Outcome",
    "Program",
    "RGoal",
    "RGoalEpisode",
    "RGoalStep",
    "Routine",
    "Settings",
    "TabularWorld",
    "Training",
    "Value",
    "a",
    "call",
    "e",
    "exit_",
    "functor",
    "primitive",
    "recall",
    "rule",
    "set_",
    "variables",
    "w",
]
