"""What `cogarch` exports of `learners` and `memories`: a stub lists only its own modules."""

from learners.q_learning import QLearning as QLearning
from learners.sampling import Sampling as Sampling
from learners.space import Bound as Bound
from learners.space import Learner as Learner
from learners.space import Rewards as Rewards
from learners.space import Values as Values
from learners.sweep import Sweep as Sweep
from memories.option_rules import OptionRule as OptionRule
from memories.option_rules import PerceptTest as PerceptTest
