"""The engine, and its decision cycle (solver paper, section 2.2)."""

from __future__ import annotations

from collections.abc import Callable
from copy import deepcopy
from typing import Final

from cogarch.engine import copying, decision
from cogarch.engine.control import PHASES, Body, Control
from cogarch.engine.decider import Decider
from cogarch.engine.firing import Firer
from cogarch.engine.interrupts import HeldInterrupts
from cogarch.engine.results import Results
from cogarch.engine.settings import Settings
from cogarch.engine.states import Queue, State
from cogarch.engine.store import Memories
from cogarch.engine.waves import Waves
from cogarch.errors import CogarchError, nearest
from cogarch.functions import Function
from memories.preference import Preference
from memories.productions import Condition, Negation, Production
from memories.symbols import Identifier, Symbol, as_symbol
from memories.trace import TraceMemory
from memories.working import Element

INPUT: Final = 0
PROPOSE: Final = 1
DECIDE: Final = 2
APPLY: Final = 3
OUTPUT: Final = 4

INTERPRETED: Final = hasattr(decision.decide, "__code__")


class Engine:
    """Runs productions as Soar does.

    `choice` is how indifferent operators are chosen: "soar", by the exploration policy, or
    "portable", by a rule that real Soar can be made to follow. `write` receives what rules write.
    `decide` is the decision procedure.

    >>> from cogarch.language import parse
    >>> engine = Engine(write=print)
    >>> for rule in parse("sp {hello (state <s> ^type state) --> (write hello) (halt)}"):
    ...     added = engine.add(rule)
    >>> engine.run(10)
    hello
    'halt'
    """

    def __init__(
        self,
        *,
        seed: int = 1,
        choice: str = "soar",
        write: Callable[[str], object] | None = None,
        decide: decision.Procedure = decision.decide,
        settings: Settings | None = None,
    ) -> None:
        if choice not in ("soar", "portable"):
            raise CogarchError(f"choice must be soar or portable, not {choice!r}")
        self.control: Final = Control(settings or Settings(), seed)
        self.memories: Final = Memories(self.control)
        self.working: Final = self.memories.working
        self.preferences: Final = self.memories.preferences
        self.recognition: Final = self.memories.recognition
        self.stack: Final = self.memories.stack
        self.firer: Final = Firer(self.control, self.stack)
        self.firer.output = write
        self.results: Final = Results(self.control, self.memories)
        self.decider: Final = Decider(self.control, self.memories, decide, choice == "portable")
        self.waves: Final = Waves(
            self.control, self.memories, self.firer, self.results, self.decider
        )
        self.next_phase = INPUT
        self.phase_begun = False
        self.io, self.input_link, self.output_link = self.make_top_state()

    def run_phase(self, phase: int) -> None:
        """Perceive, elaborate to quiescence, decide, apply the operator, act (figure 2)."""
        if phase == INPUT:
            self.perceive()
        elif phase == DECIDE:
            self.decider.decide()
        elif phase == OUTPUT:
            self.act()
        else:
            self.waves.run()  # to propose, or to apply

    def perceive(self) -> None:
        self.results.begin_cycle()
        body = self.control.body
        if body is not None:
            body.perceive()

    def act(self) -> None:
        body = self.control.body
        if body is not None:
            body.act()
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
        self.next_phase, self.phase_begun = INPUT if phase == OUTPUT else phase + 1, False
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
        # Ctrl-C strikes only in plain Python, which compiled code calls for bodies and substates.
        exposed = long or INTERPRETED or self.control.body is not None or len(self.stack.states) > 1
        if exposed and not self.control.holding:
            with HeldInterrupts(self.control):
                self.advance_until(cycles, phases)
            self.control.safe_point()
        else:
            self.advance_until(cycles, phases)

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
        self.advance_safely(-1 if decisions is None else self.control.cycles + decisions, -1, True)
        stop = self.control.stop = self.control.stop or "limit"
        return stop

    def reset(self) -> None:
        """Empty working memory and start again, with the same rules. Soar calls it init-soar."""
        self.clear()
        self.io, self.input_link, self.output_link = self.make_top_state()

    def clear(self) -> None:
        self.stack.keep(0)
        links = self.working.links
        for identifier in [*links.update(), *[each.identifier for each in self.working]]:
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
        self.next_phase, self.phase_begun = INPUT, False

    def make_top_state(self) -> tuple[Identifier, Identifier, Identifier]:
        io = self.stack.branch(self.stack.push().identifier, "io", "I")
        input_link = self.stack.branch(io, "input-link", "I")
        output_link = self.stack.branch(io, "output-link", "I")
        self.memories.match()
        return io, input_link, output_link

    def __reduce__(self) -> tuple[object, ...]:
        return Engine, (), copying.save(self), None, None, copying.load

    def __deepcopy__(self, memo: dict[int, object]) -> Engine:
        other = memo[id(self)] = Engine()
        copying.load(other, deepcopy(copying.save(self), memo))
        return other

    # Rules

    def add(self, production: Production) -> bool:
        """Add a rule, in place of any with its name. Return False if it repeats another rule."""
        rule = self.recognition.add(production, self.control.settings.multi_attributes)
        return rule is not None

    def excise(self, name: str) -> None:
        """Remove a rule. What it supports is retracted in the next wave."""
        self.recognition.excise(self.known_rule(name))

    def first_failure(self, name: str) -> Condition | Negation | None:
        """Return the rule's first condition, as written, that leaves it no match; else None."""
        self.memories.take_in_changes()
        return self.recognition.first_failure(self.recognition[self.known_rule(name)])

    def known_rule(self, name: str) -> str:
        if name not in self.recognition:
            hint = nearest(name, self.recognition.terminals)
            raise CogarchError(f"there is no rule {name}; {hint}")
        return name

    # What a world, or a researcher, may change between phases

    def new_identifier(self, letter: str) -> Identifier:
        return self.working.new_identifier(letter)

    def add_input(self, identifier: Identifier, attribute: object, value: object) -> Element:
        """Add an element, which stays until `remove_input` or until no state reaches it."""
        return self.working.add(identifier, as_symbol(attribute), as_symbol(value))

    def remove_input(self, element: Element) -> None:
        self.working.remove(element)

    def add_preference(
        self,
        state: Identifier,
        kind: str,
        operator: Symbol,
        referent: Symbol | None = None,
        source: Production | None = None,
    ) -> Preference:
        """Add an operator preference that no Rete rule made. It stays until it is removed."""
        preference = Preference(
            kind, operator, referent, source, self.state_named(state).identifier
        )
        self.preferences.add(preference)
        return preference

    def remove_preference(self, preference: Preference) -> None:
        self.preferences.remove(preference)

    def select(self, state: Identifier, operator: Symbol) -> None:
        """Force the next decision at `state`. The operator stays for as long as it is proposed."""
        found = self.state_named(state)
        self.decider.reopen(found)
        found.forced = operator

    def deselect(self, state: Identifier) -> None:
        """Remove the operator at `state`, and the substates. It is decided afresh."""
        self.decider.reopen(self.state_named(state))

    def halt(self) -> None:
        self.control.halt()

    def seed(self, seed: int) -> None:
        self.control.generator.seed(seed)

    def listen(self, event: str, callback: Callable[..., object]) -> None:
        """Call `callback` at each event. `cogarch.engine.control.EVENTS` lists them."""
        self.control.listen(event, callback)

    def unlisten(self, event: str, callback: Callable[..., object]) -> None:
        self.control.unlisten(event, callback)

    # Looking inside

    def state_named(self, identifier: Identifier) -> State:
        state = self.stack.state_of(identifier)
        if state is None:
            raise CogarchError(f"{identifier} is not a state")
        return state

    def operator(self, state: Identifier) -> Symbol | None:
        """Return the operator that is selected at `state`."""
        selected = self.state_named(state).selected
        return None if selected is None else selected.value

    @property
    def states(self) -> list[Identifier]:
        """The top state first."""
        return [state.identifier for state in self.stack.states]

    @property
    def top_state(self) -> Identifier:
        return self.stack.states[0].identifier

    @property
    def phase(self) -> str:
        """The phase that runs next."""
        return PHASES[self.next_phase]

    @property
    def decisions(self) -> int:
        return self.control.decisions

    @property
    def halted(self) -> bool:
        return self.control.halted

    @property
    def stop(self) -> str | None:
        """Why the last run stopped."""
        return self.control.stop

    @property
    def called(self) -> str | None:
        """Which of `(succeeded)` and `(failed)` halted the agent."""
        return self.control.called

    @property
    def chunks_learned(self) -> int:
        return self.results.chunks_learned

    @property
    def ambiguous(self) -> bool:
        """Whether a portable choice has met two candidates that looked alike."""
        return self.decider.ambiguous

    @property
    def trace(self) -> TraceMemory:
        return self.memories.trace

    @property
    def functions(self) -> dict[str, Function]:
        """The right-hand-side functions, by name. Add to it."""
        return self.firer.functions

    @property
    def decide(self) -> decision.Procedure:
        """The decision procedure."""
        return self.decider.procedure

    @property
    def write(self) -> Callable[[str], object] | None:
        return self.firer.output

    @write.setter
    def write(self, write: Callable[[str], object] | None) -> None:
        self.firer.output = write

    @property
    def settings(self) -> Settings:
        return self.control.settings

    @settings.setter
    def settings(self, settings: Settings) -> None:
        self.control.settings = settings

    @property
    def body(self) -> Body | None:
        return self.control.body

    @body.setter
    def body(self, body: Body | None) -> None:
        self.control.body = body
