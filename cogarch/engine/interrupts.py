"""Holds Ctrl-C back until the engine is between waves, where its memories agree."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import FrameType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cogarch.engine.control import Control


# The functions under `signal`, whose wrappers take 20 times as long: more than a decision does.
signal = import_module("_signal")


class HeldInterrupts:
    """While this is entered, Ctrl-C waits in `control`. A second one is raised at once."""

    def __init__(self, control: Control) -> None:
        self.control = control
        self.holding = False

    def __enter__(self) -> None:
        # A handler that a program set is its own business.
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            try:
                signal.signal(signal.SIGINT, self.hold)
            except ValueError:  # only the main thread gets signals
                return
            self.holding = self.control.holding = True

    def __exit__(self, *_: object) -> None:
        if self.holding:
            self.control.holding = False
            signal.signal(signal.SIGINT, signal.default_int_handler)

    def hold(self, _signal: int, _frame: FrameType | None) -> None:
        if self.control.interruptible or isinstance(self.control.error, KeyboardInterrupt):
            raise KeyboardInterrupt
        self.control.error = KeyboardInterrupt()


@contextmanager
def interruptible(control: Control) -> Iterator[None]:
    """Let Ctrl-C through, during long work that leaves the memories alone."""
    before, control.interruptible = control.interruptible, True
    try:
        if isinstance(control.error, KeyboardInterrupt):
            control.safe_point()
        yield
    except SystemError as error:  # what numba makes of a Ctrl-C that comes as a kernel returns
        cause: BaseException | None = error
        while isinstance(cause, SystemError):
            cause = cause.__cause__
        raise (cause if isinstance(cause, KeyboardInterrupt) else error) from None
    finally:
        control.interruptible = before


def listen_for_signals() -> None:
    """Do nothing, in plain Python: compiled code handles signals only when it calls out."""
