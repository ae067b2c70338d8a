"""Makes Python's garbage collector look less often while the engine runs."""

import gc

PATIENCE = 50_000  # objects made and not freed, between two looks
MOST_PATIENCE = 16 * PATIENCE


class RareCollections:
    """A substate keeps its firings until it ends, and then counting references frees them all.

    By default the collector would scan each of them once or twice before that, for nothing. So
    it waits longer after each look that finds no garbage.
    """

    def __enter__(self) -> None:
        self.before = gc.get_threshold()[0]
        self.patience = 0
        if 0 < self.before < PATIENCE:  # 0 means that somebody has turned it off
            self.wait_for(PATIENCE)
            gc.callbacks.append(self.adapt)

    def __exit__(self, *_: object) -> None:
        if self.patience:
            gc.callbacks.remove(self.adapt)
            if self.is_in_charge():
                gc.set_threshold(self.before)

    def adapt(self, phase: str, outcome: dict[str, int]) -> None:
        if phase == "stop" and self.is_in_charge():
            longer = min(4 * self.patience, MOST_PATIENCE)
            self.wait_for(PATIENCE if outcome["collected"] else longer)

    def is_in_charge(self) -> bool:
        """A threshold that somebody else has set meanwhile stays."""
        return gc.get_threshold()[0] == self.patience

    def wait_for(self, objects: int) -> None:
        self.patience = objects
        gc.set_threshold(objects)
