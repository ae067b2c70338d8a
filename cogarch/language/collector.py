"""Keeping Python's garbage collector out of the way while many rules are built."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Rules make many objects and no garbage. Looking for some makes loading four times slower."""
    was_enabled, young = gc.isenabled(), gc.get_count()[0]
    gc.disable()
    try:
        yield
    finally:
        if gc.get_count()[0] > young + 100_000 and not gc.get_freeze_count():
            gc.freeze()  # with unfreeze, this makes them old at once, so a run need not scan them
            gc.unfreeze()
        if was_enabled:
            gc.enable()
