"""While numba compiles kernels for its cache: say so, once, and keep hearing Ctrl-C."""

import _thread
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import Any

from cogarch.cli.console import warn

NOTICE = "Compiling numerical kernels. They are kept, so later runs start at once."


@contextmanager
def announce_compiling() -> Iterator[None]:
    """Within the block, print `NOTICE` when a kernel is first missing from numba's cache."""
    with _repeating_lost_interrupts(), ExitStack() as stack:
        if "numba" in sys.modules:
            _listen(stack)
        else:
            watcher = _ImportWatcher(stack)
            sys.meta_path.insert(0, watcher)
            stack.callback(sys.meta_path.remove, watcher)
        yield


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


class _ImportWatcher:
    """Starts listening when a command imports numba, which is too slow to import for all."""

    def __init__(self, stack: ExitStack) -> None:
        self.stack = stack

    def find_spec(self, fullname: str, path: object, target: object = None) -> None:
        if fullname == "numba.core.dispatcher":
            _listen(self.stack)


def _listen(stack: ExitStack) -> None:
    events: Any = import_module("numba.core.event")

    class Announcer(events.Listener):  # type: ignore[misc]
        announced = False

        def on_start(self, event: Any) -> None:
            # numba's own small functions have no cache, and are compiled in every run.
            if not self.announced and event.data["dispatcher"].stats.cache_path:
                self.announced = True
                warn(NOTICE)

        def on_end(self, event: Any) -> None:
            """numba asks for this method too."""

    stack.enter_context(events.install_listener("numba:compile", Announcer()))
