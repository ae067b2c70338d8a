"""Ctrl-C during the long parts of learning."""

from collections.abc import Iterator
from contextlib import contextmanager

from cogarch.engine import Engine


@contextmanager
def interruptible(engine: Engine) -> Iterator[None]:
    """Let Ctrl-C through. Elsewhere the engine holds it until the memories agree."""
    before, engine.control.in_body = engine.control.in_body, True
    try:
        if isinstance(engine.control.error, KeyboardInterrupt):
            engine.control.safe_point()
        yield
    except SystemError as error:  # what numba makes of a Ctrl-C that comes as a kernel returns
        cause: BaseException | None = error
        while isinstance(cause, SystemError):
            cause = cause.__cause__
        raise (cause if isinstance(cause, KeyboardInterrupt) else error) from None
    finally:
        engine.control.in_body = before
