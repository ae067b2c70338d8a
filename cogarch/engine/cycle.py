"""The decision cycle (solver paper, section 2.2), and the ways to run it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cogarch.engine import decision
from cogarch.engine.chunker import Chunker
from cogarch.engine.collecting import RareCollections
from cogarch.engine.control import PHASES, Control
from cogarch.engine.decider import Decider
from cogarch.engine.firing import Firer
from cogarch.engine.interrupts import HeldInterrupts
from cogarch.engine.states import Queue
from cogarch.engine.store import Memories
from cogarch.engine.waves import Waves
from cogarch.errors import CogarchError
from memories.symbols import Identifier
from memories.trace import TraceMemory

if TYPE_CHECKING:
    from mypy_extensions import i64

# Positions in control.PHASES.
INPUT: Final = 0
PROPOSE: Final = 1
DECIDE: Final = 2
APPLY: Final = 3
OUTPUT: Final = 4

ENDING: Final = ("output", "semantic", "activation", "episodic", "forgetting")  # of a cycle
INTERPRETED: Final = hasattr(decision.decide, "__code__")


class Cycle:
    """The five phases, over the four memories."""

    def __init__(self, control: Control, decide: decision.Procedure, portable: bool) -> None:
        self.control: Final = control
        self.memories: Final = Memories(self.control)
        self.working: Final = self.memories.working
        self.preferences: Final = self.memories.preferences
        self.recognition: Final = self.memories.recognition
        self.stack: Final = self.memories.stack
        self.firer: Final = Firer(self.control, self.stack)
        self.results: Final = Chunker(self.control, self.memories)
        self.decider: Final = Decider(self.control, self.memories, decide, portable)
        self.waves: Final = Waves(
            self.control, self.memories, self.firer, self.results, self.decider
        )
        self.next_phase: i64 = INPUT
        self.phase_begun = False
        self.io, self.input_link, self.output_link = self.make_top_state()

    def run_phase(self, phase: i64) -> None:
        """Perceive, elaborate to quiescence, decide, apply the operator, act (figure 2)."""
        if phase == INPUT:
            self.perceive()
        elif phase == DECIDE:
            self.decider.decide()
            self.control.run_hooks("decision")
        elif phase == OUTPUT:
            self.act()
        else:
            self.waves.run()  # to propose, or to apply

    def perceive(self) -> None:
        self.results.begin_cycle()
        self.control.run_hooks("input")

    def act(self) -> None:
        if self.control.extended:
            for hook in ENDING:
                self.control.run_hooks(hook)
        self.control.finish_cycle()

    def advance(self) -> None:
        """Run the next phase. If an exception cut it short, carry on from there."""
        control, phase = self.control, self.next_phase
        if not self.phase_begun:
            self.phase_begun = True
            if phase in (PROPOSE, APPLY):
                self.waves.begin(phase == APPLY)
            if control.heard:
                control.announce("before_" + PHASES[phase])
                control.safe_point()
        self.memories.take_in_changes()
        self.run_phase(phase)
        if self.waves.paused:
            return
        self.next_phase, self.phase_begun = (phase + 1) % (OUTPUT + 1), False
        if control.halted:
            control.run_hooks("halt")
        if control.heard:
            self.memories.take_in_changes()
            control.announce("after_" + PHASES[phase])
        control.safe_point()

    def advance_until(self, cycles: int, phases: int) -> None:
        control = self.control
        control.stop = "halt" if control.halted else None
        while control.stop is None and control.cycles != cycles and phases != 0:
            self.advance()
            phases -= 1

    def advance_safely(self, cycles: int, phases: int, long: bool) -> None:
        # Ctrl-C strikes only in plain Python, which compiled code calls for modules and substates.
        exposed = long or INTERPRETED or self.control.extended or len(self.stack.states) > 1
        if exposed and not self.control.holding:
            with HeldInterrupts(self.control):
                self.advance_until(cycles, phases)
            self.control.safe_point()
        else:
            self.advance_until(cycles, phases)

    def run_long(self, cycles: int, phases: int) -> None:
        """Run until `cycles` are over in all, or `phases` more. -1 stands for no limit."""
        with RareCollections(self.control.patience):
            self.advance_safely(cycles, phases, True)

    def step(self) -> None:
        """Run one phase."""
        self.advance_safely(-1, 1, False)

    def cycle(self) -> None:
        """Run to the end of the output phase, unless a rule stops the run first."""
        self.advance_safely(self.control.cycles + 1, -1, False)

    def run(self, decisions: int | None = None) -> str:
        """Run at most so many cycles. Return why it stopped: halt, interrupt, limit, goal-depth."""
        if decisions is not None and decisions < 0:
            raise CogarchError(f"cannot run {decisions} decisions")
        last = -1 if decisions is None else self.control.cycles + decisions
        self.run_long(last, -1)
        stop = self.control.stop = self.control.stop or "limit"
        return stop

    def reset(self) -> None:
        """Empty working memory and start again, with the same rules. Soar calls it init-soar."""
        self.clear()
        self.io, self.input_link, self.output_link = self.make_top_state()
        self.control.run_hooks("reset")

    def clear(self) -> None:
        self.stack.keep(0)
        links = self.working.links
        subjects = [element.identifier for element in self.working]
        for identifier in dict.fromkeys(links.update() + subjects):
            self.preferences.forget(identifier)
        self.preferences.settle()
        links.update()
        self.recognition.rete.update()
        self.memories.agenda.update()
        self.waves.retract_all(self.stack.orphans)
        self.stack.orphans = Queue()
        self.preferences.highest_change = 0
        self.working.restart_numbering()
        self.memories.trace = TraceMemory()
        self.control.restart()
        self.waves.paused = False
        self.next_phase, self.phase_begun = INPUT, False

    def make_top_state(self) -> tuple[Identifier, Identifier, Identifier]:
        io = self.stack.branch(self.stack.push().identifier, "io", "I")
        input_link = self.stack.branch(io, "input-link", "I")
        output_link = self.stack.branch(io, "output-link", "I")
        self.memories.match()
        return io, input_link, output_link
