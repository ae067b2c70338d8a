"""Makes Python's garbage collector look less often while the engine runs.

A substate keeps its firings until it ends, and then counting references frees them all. By default
the collector would scan each of them once or twice before that, for nothing.
"""

import gc
from typing import Final

PATIENCE: Final = 50_000  # objects made and not freed, between two looks
MOST_PATIENCE: Final = 16 * PATIENCE


class Patience:
    """The collector's threshold, which rises while its looks find no garbage."""

    def __init__(self) -> None:
        self.objects = 0  # the threshold that we set, if we did
        self.looks = 0
        self.garbage = 0

    def adapt(self) -> None:
        """Call this now and then. As a callback of the collector, it could swallow a Ctrl-C."""
        if not self.is_in_charge():
            return
        generations = gc.get_stats()
        looks = sum([each["collections"] for each in generations])
        garbage = sum([each["collected"] for each in generations])
        if garbage > self.garbage:
            self.wait_for(PATIENCE)
        elif looks > self.looks:
            self.wait_for(min(4 * self.objects, MOST_PATIENCE))
        self.looks, self.garbage = looks, garbage

    def is_in_charge(self) -> bool:
        """A threshold that somebody else has set meanwhile stays."""
        return self.objects > 0 and gc.get_threshold()[0] == self.objects

    def wait_for(self, objects: int) -> None:
        self.objects = objects
        gc.set_threshold(objects)


class RareCollections:
    """While this is entered, `patience` sets the threshold."""

    def __init__(self, patience: Patience) -> None:
        self.patience: Final = patience
        self.before: Final = gc.get_threshold()[0]
        self.needed: Final = 0 < self.before < PATIENCE  # 0 means that somebody has turned it off

    def __enter__(self) -> None:
        if self.needed:
            self.patience.wait_for(PATIENCE)

    def __exit__(self, *_: object) -> None:
        if self.needed:
            if self.patience.is_in_charge():
                gc.set_threshold(self.before)
            self.patience.objects = 0
