"""What all parts of the engine share about a run: its listeners, and the reasons to stop."""

from __future__ import annotations

from collections.abc import Callable
from random import Random
from typing import TYPE_CHECKING, Final

from cogarch.engine.collecting import Patience
from cogarch.engine.interrupts import listen_for_signals
from cogarch.engine.module import Arbiter, Module
from cogarch.engine.settings import Settings
from cogarch.errors import CogarchError, nearest

if TYPE_CHECKING:
    from mypy_extensions import i64

PHASES: Final = ("input", "propose", "decide", "apply", "output")
EVENTS: Final = (
    *[f"{when}_{phase}" for phase in PHASES for when in ("before", "after")],
    "before_wave",
    "before_firing",  # (instantiation)
    "after_firing",  # (instantiation)
    "after_retraction",  # (instantiation)
    "after_decision",  # (decision), as it enters trace memory
    "after_impasse",  # (substate), when an impasse makes one
    "after_chunk",  # (production)
    "on_warning",  # (text)
)
# Work that only a module does. An exception in it leaves the phase to be run again.
HOOKS: Final = (
    "input",  # bring the input link up to date
    "output",  # carry out what the output link asks for
    "reset",  # working memory has been emptied, and has a new top state
    "assertion",  # (preferences), just given to preference memory
    "changes",  # (added, removed): elements, before the Rete sees them
    "uses",  # (counts by element), from working-memory activation
    "wave",  # a wave has changed working memory
    "choice",  # (state, candidates, winner), before the winner is selected
    "selection",  # (state), which now has its operator
    "removal",  # (state), a substate that is about to go
    "decision",  # the decide phase is ending
    "halt",  # the phase in which the agent halted is over
    # These follow "output", in this order:
    "semantic",
    "activation",
    "episodic",
    "forgetting",
)
SLICE: Final = 16  # safe points between two looks for Ctrl-C
LONG_SLICE: Final = 64 * SLICE  # and between two at the garbage collector


class Control:
    """An exception in a user's code waits in `error` for the next safe point."""

    def __init__(self, settings: Settings, seed: int) -> None:
        self.settings = settings
        self.generator = Random(seed)
        self.modules: dict[str, Module] = {}
        self.attached: dict[str, dict[str, Callable[..., object]]] = {}  # each module's hooks
        self.arbiter: Arbiter | None = None
        self.extended = False  # by a module
        self.holding = False  # Ctrl-C back, until a safe point
        self.interruptible = False  # during long work that Ctrl-C may cut short
        self.muted = False  # rules cause no side effects and no interrupts
        self.listeners: dict[str, list[Callable[..., object]]] = {}
        self.heard = False  # by a listener to more than warnings
        self.hooks: dict[str, list[Callable[..., object]]] = {}  # the modules', by HOOKS
        self.error: BaseException | None = None
        self.safe_points: i64 = 0
        self.patience: Final = Patience()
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

    def attach(self, name: str, module: Module) -> None:
        """A module whose hooks have changed is attached again. With none, it costs nothing."""
        self.detach(name)
        hooks = self.attached[name] = dict(module.hooks())
        for event, hook in hooks.items():
            if event in HOOKS:
                self.hooks[event] = [*self.hooks.get(event, []), hook]
            else:
                self.listen(event, hook)
        self.modules[name], self.extended = module, any(self.attached.values())

    def detach(self, name: str) -> None:
        self.modules.pop(name, None)
        for event, hook in self.attached.pop(name, {}).items():
            if event not in HOOKS:
                self.unlisten(event, hook)
            elif others := [other for other in self.hooks.pop(event) if other != hook]:
                self.hooks[event] = others
        self.extended = any(self.attached.values())

    def run_hooks(self, name: str) -> None:
        """Have the modules do their part of a phase."""
        if self.extended and name in self.hooks:
            for hook in self.hooks[name]:
                hook()

    def tell_modules(self, name: str, arguments: tuple[object, ...]) -> None:
        if name in self.hooks:
            for hook in self.hooks[name]:
                hook(*arguments)

    def listen(self, event: str, callback: Callable[..., object]) -> None:
        if event not in EVENTS:
            raise CogarchError(f"there is no event {event!r}; {nearest(event, EVENTS)}")
        self.listeners[event] = [*self.listeners.get(event, []), callback]
        self.note_listeners()

    def unlisten(self, event: str, callback: Callable[..., object]) -> None:
        remaining = [other for other in self.listeners.pop(event, []) if other != callback]
        if remaining:
            self.listeners[event] = remaining
        self.note_listeners()

    def note_listeners(self) -> None:
        """Warnings are rare, so a listener to them alone must not slow each phase and firing."""
        self.heard = len(self.listeners) > int("on_warning" in self.listeners)

    def announce(self, event: str, subject: object = None) -> None:
        """Call the event's listeners, with `subject` if there is one."""
        if not self.listeners or event not in self.listeners:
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
        if self.safe_points % SLICE == 0:
            listen_for_signals()
            if self.safe_points % LONG_SLICE == 0:
                self.patience.adapt()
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
