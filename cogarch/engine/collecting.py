"""Makes Python's garbage collector look less often while the engine runs."""

import gc

PATIENCE = 50_000  # objects made and not freed, between two looks


class RareCollections:
    """A substate keeps its firings until it ends, and then counting references frees them all.

    By default the collector would scan each of them once or twice before that, for nothing.
    """

    def __enter__(self) -> None:
        self.before = gc.get_threshold()[0]
        if 0 < self.before < PATIENCE:  # 0 means that somebody has turned it off
            gc.set_threshold(PATIENCE)

    def __exit__(self, *_: object) -> None:
        if 0 < self.before < PATIENCE == gc.get_threshold()[0]:
            gc.set_threshold(self.before)
