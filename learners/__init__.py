"""Problem spaces, Q-learning, RGoal and C4.5: arrays in, arrays out."""

from importlib import import_module
from typing import TYPE_CHECKING

from learners.kernel_cache import provide_kernel_cache

if TYPE_CHECKING:
    from learners.c45.classifier import C45Classifier
    from learners.rgoal import RGoal
    from learners.rgoal.impasse import RGoalLearner

__all__ = ["C45Classifier", "RGoal", "RGoalLearner"]

# Each name is imported on first use, because numba and scikit-learn take long to load.
_MODULES = {
    "C45Classifier": "learners.c45.classifier",
    "RGoal": "learners.rgoal",
    "RGoalLearner": "learners.rgoal.impasse",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_MODULES})


provide_kernel_cache()
