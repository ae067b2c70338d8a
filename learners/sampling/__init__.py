"""Values from samples, for worlds with chance in them or rewards of their own.

`Samples` hold the steps that were tried. An `Estimate` backs values up through the model that
they form, and says which options the evidence separates. `Sampling` does both in rounds.
"""

from learners.sampling.cells import marks
from learners.sampling.estimate import Estimate
from learners.sampling.history import History
from learners.sampling.learner import Sampling
from learners.sampling.record import Samples
from learners.sampling.task import Simulation, Task, Transition
from learners.sampling.trials import Trials

__all__ = [
    "Estimate",
    "History",
    "Samples",
    "Sampling",
    "Simulation",
    "Task",
    "Transition",
    "Trials",
    "marks",
]
