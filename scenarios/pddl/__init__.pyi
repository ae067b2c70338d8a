from .domain import PddlDomain as PddlDomain
from .problem import PddlProblem as PddlProblem
from .world import Pddl as Pddl
