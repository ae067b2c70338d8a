"""C4.5 release 8 on arrays of codes. `learners.C45Classifier` is the scikit-learn face of it."""

from learners.c45.arrays import MISSING
from learners.c45.growing import grow
from learners.c45.pruning import prune
from learners.c45.tree import Path, Test, Tree

__all__ = ["MISSING", "Path", "Test", "Tree", "grow", "prune"]
