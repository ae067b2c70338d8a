"""What all parts of the engine share about a run: its listeners, and the reasons to stop."""

from __future__ import annotations

from collections.abc import Callable
from random import Random
from typing import Final, Protocol

from cogarch.engine.interrupts import listen_for_signals
from cogarch.engine.settings import Settings
from cogarch.errors import CogarchError, nearest
from memories.symbols import Identifier, Symbol

PHASES: Final = ("input", "propose", "decide", "apply", "output")
EVENTS: Final = (
    *[f"{when}_{phase}" for phase in PHASES for when in ("before", "after")],
    "before_wave",
    "after_firing",  # (instantiation)
    "after_retraction",  # (instantiation)
    "after_decision",  # (decision), as it enters trace memory
    "after_impasse",  # (substate), when an impasse makes one
    "after_chunk",  # (production)
    "on_warning",  # (text)
)
SLICE: Final = 16  # safe points between two looks for Ctrl-C


class Body(Protocol):
    """What attaches a world to the engine."""

    def perceive(self) -> None:
        """Bring the input link up to date."""

    def act(self) -> None:
        """Carry out what the output link asks for."""

    def arbitrate(self, state: Identifier, kind: str, items: list[Symbol]) -> Symbol | None:
        """Return an item to select in spite of a tie, conflict or constraint failure, or None."""

    def learn(self, kind: str, attribute: str, state: Identifier, items: list[Symbol]) -> bool:
        """Work on the impasse at `state`, whose substate is idle. True: decide again."""


class Control:
    """An exception in a user's code waits in `error` for the next safe point."""

    def __init__(self, settings: Settings, seed: int) -> None:
        self.settings = settings
        self.generator = Random(seed)
        self.body: Body | None = None
        self.holding = False  # Ctrl-C back, until a safe point
        self.in_body = False  # set by a body during long work that Ctrl-C may cut short
        self.muted = False  # rules cause no side effects and no interrupts
        self.listeners: dict[str, list[Callable[..., object]]] = {}
        self.heard = False  # by any listener
        self.error: BaseException | None = None
        self.safe_points = 0
        self.cycles = 0  # finished
        self.decisions = 0
        self.halted = False
        self.called: str | None = None
        self.stop: str | None = None
        self.stopping = False  # at the end of this cycle

    def restart(self) -> None:
        self.cycles = self.decisions = 0
        self.halted, self.called, self.stop, self.stopping = False, None, None, False

    def finish_cycle(self) -> None:
        self.cycles += 1
        if self.stopping:
            self.stopping = False
            self.interrupt()

    def listen(self, event: str, callback: Callable[..., object]) -> None:
        if event not in EVENTS:
            raise CogarchError(f"there is no event {event!r}; {nearest(event, EVENTS)}")
        self.listeners[event] = [*self.listeners.get(event, []), callback]
        self.heard = True

    def unlisten(self, event: str, callback: Callable[..., object]) -> None:
        remaining = [other for other in self.listeners.pop(event, []) if other != callback]
        if remaining:
            self.listeners[event] = remaining
        self.heard = bool(self.listeners)

    def announce(self, event: str, subject: object = None) -> None:
        """Call the event's listeners, with `subject` if there is one."""
        if not self.heard or event not in self.listeners:
            return
        for callback in self.listeners[event]:
            try:
                if subject is None:
                    callback()
                else:
                    callback(subject)
            except BaseException as error:
                self.fail(error, f"in a listener to {event}")

    def fail(self, error: BaseException, place: str) -> None:
        """Keep the first exception for the next safe point."""
        if self.error is None:
            error.add_note(place)
            self.error = error

    def safe_point(self) -> None:
        """Raise what has been waiting. Call this only when all memories agree."""
        self.safe_points += 1
        if self.safe_points == SLICE:
            self.safe_points = 0
            listen_for_signals()
        error = self.error
        if error is not None:
            self.error = None
            raise error

    def halt(self, called: str | None = None) -> None:
        self.halted, self.stop = True, "halt"
        if called is not None and self.called != "failed":
            self.called = called

    def interrupt(self) -> None:
        if self.stop is None and not self.muted:
            self.stop = "interrupt"
