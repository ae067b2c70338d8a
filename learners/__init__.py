"""Problem spaces, Q-learning, RGoal and C4.5: arrays in, arrays out."""

from lazy_loader import attach_stub

from learners.kernel_cache import provide_kernel_cache

provide_kernel_cache()
# Each name is imported on first use, because numba and scikit-learn take long to load.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
