"""Q-learning on a sampled model: try, back up, and try again where it is still uncertain."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from learners.sampling.estimate import Estimate
from learners.sampling.trials import Trials
from learners.space import Bound

FIRST_ROUND = 2_000
GROWTH = 1.4  # of the record in each round, so that estimating costs no more than sampling
LEAST_WITH_CHANCE = 20_000  # steps, so that a rare outcome has shown itself


@dataclass(frozen=True)
class Sampling:
    """The learner for worlds with chance in them or rewards of their own.

    samples    the most steps that one problem may try, those that try out its rules included
    evidence   the standard errors by which an option must trail the best to be called worse
    tolerance  it stops once an episode stands to lose no more than this share of a usual value

    >>> import numpy as np
    >>> from learners.sampling import Transition, Task
    >>> random = np.random.default_rng(0)
    >>> class Coins:
    ...     start = lambda self: "hand"
    ...     key = lambda self, state: state
    ...     rows = lambda self, state: np.zeros((2, 0))
    ...     def step(self, state, coin):
    ...         return Transition(None, float(random.random() < (0.4, 0.6)[coin]), ended=True)
    >>> *_, estimate = Sampling().rounds(Trials(Coins(), Task(), random))
    >>> estimate.q.round(1).tolist(), estimate.behind.tolist()
    ([0.4, 0.6], [True, False])
    """

    samples: int = 400_000
    evidence: float = 3.5
    tolerance: float = 0.02

    def __post_init__(self) -> None:
        if self.samples < 1 or self.evidence < 0 or self.tolerance < 0:
            raise ValueError(f"{self}: need samples > 0, evidence >= 0 and tolerance >= 0")

    def rounds(self, trials: Trials, bound: Bound = Bound()) -> Iterator[Estimate]:
        """Yield an estimate after each round of sampling, until it has converged or must stop."""
        record = trials.record

        def full() -> bool:
            return 4 * record.rows.nbytes > bound.memory  # estimating makes copies

        while True:
            before, most = len(record), min(self.samples, bound.states) - trials.unrecorded
            trials.sample(min(max(int(GROWTH * before), FIRST_ROUND), most), full)
            if not len(record):
                return
            estimate = Estimate(record, trials.task, self.evidence, trials.random)
            trials.go_by(estimate)
            yield estimate
            spent = len(record) + trials.unrecorded >= min(self.samples, bound.states)
            if spent or len(record) == before or full() or self.converged(trials):
                return

    def converged(self, trials: Trials) -> bool:
        """Return whether more samples would change little. With pooled cells they always may."""
        estimate, steps = trials.estimate, len(trials.record)
        if estimate is None or estimate.cells.pooled or not trials.complete:
            return False
        if not trials.task.chance:
            return True
        length = steps / trials.episodes
        return steps >= LEAST_WITH_CHANCE and estimate.regret * length <= self.tolerance
