"""While numba compiles kernels for its cache: say so, once, and keep hearing Ctrl-C."""

import _thread
import logging
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from cogarch.cli.console import warn


@contextmanager
def announce_compiling() -> Iterator[None]:
    """Within the block, print what `learners.kernels` logs of compiling, the first time only."""
    log = logging.getLogger("learners.kernels")

    def announce(record: logging.LogRecord) -> bool:
        warn(record.getMessage())
        log.setLevel(logging.WARNING)
        return False

    log.setLevel(logging.INFO)
    log.addFilter(announce)
    try:
        with _repeating_lost_interrupts():
            yield
    finally:
        log.setLevel(logging.NOTSET)
        log.removeFilter(announce)


@contextmanager
def _repeating_lost_interrupts() -> Iterator[None]:
    """Python drops a Ctrl-C that lands in a callback from C, and numba's compiler makes many."""
    usual = sys.unraisablehook

    def repeat(lost: "sys.UnraisableHookArgs") -> None:
        if lost.exc_type is KeyboardInterrupt:
            threading.Timer(0.05, _thread.interrupt_main).start()  # once the callback is over
        else:
            usual(lost)

    sys.unraisablehook = repeat
    try:
        yield
    finally:
        sys.unraisablehook = usual
