"""The engine: the decision cycle, with all that a program may do to it and see of it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from copy import deepcopy

from cogarch.engine import copying, decision
from cogarch.engine.control import PHASES, Control
from cogarch.engine.cycle import Cycle
from cogarch.engine.functions import Function
from cogarch.engine.gensym import Names
from cogarch.engine.module import Arbiter, Module
from cogarch.engine.session import Session
from cogarch.engine.settings import Settings
from cogarch.engine.states import State
from cogarch.errors import CogarchError, nearest
from memories.productions import Condition, Negation, Production
from memories.slots import Preference
from memories.symbols import Identifier, Symbol, as_symbol
from memories.trace import TraceMemory
from memories.working import Element


class Engine(Cycle):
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
        super().__init__(Control(settings or Settings(), seed), decide, choice == "portable")
        self.firer.engine, self.firer.session.write = self, write

    def __reduce__(self) -> tuple[object, ...]:
        return Engine, (), copying.save(self), None, None, copying.load

    def __deepcopy__(self, memo: dict[int, object]) -> Engine:
        other = memo[id(self)] = Engine()
        copying.load(other, deepcopy(copying.save(self), memo))
        return other

    def reset(self) -> None:
        """Empty working memory and start again, with the same rules. Soar calls it init-soar."""
        super().reset()
        self.firer.names, self.firer.firings, self.session.seconds = Names(), 0, 0.0
        for terminal in self.recognition.terminals.values():
            terminal.rule.firings = 0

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

    def attach(self, name: str, module: Module) -> None:
        """Hang `module` on the cycle, in place of any other of that name."""
        self.control.attach(name, module)

    def detach(self, name: str) -> None:
        self.control.detach(name)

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
        return self.firer.session.write

    @write.setter
    def write(self, write: Callable[[str], object] | None) -> None:
        self.firer.session.write = write

    @property
    def session(self) -> Session:
        """What is traced and shown, and where that goes."""
        return self.firer.session

    @property
    def settings(self) -> Settings:
        return self.control.settings

    @settings.setter
    def settings(self, settings: Settings) -> None:
        self.control.settings = settings

    @property
    def modules(self) -> Mapping[str, Module]:
        return self.control.modules

    @property
    def arbiter(self) -> Arbiter | None:
        return self.control.arbiter

    @arbiter.setter
    def arbiter(self, arbiter: Arbiter | None) -> None:
        self.control.arbiter = arbiter
