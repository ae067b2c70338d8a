from .c45.classifier import C45Classifier as C45Classifier
from .rgoal import RGoal as RGoal
from .rgoal.impasse import RGoalLearner as RGoalLearner
