"""The inside of an SML agent: how the engine's cycle becomes SML's events, output and text."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from cogarch.agent.coupled import Exec, SoarAgent
from cogarch.engine.control import PHASES
from cogarch.engine.functions import Context, Function
from cogarch.errors import SourceWarning
from cogarch.language.tracing import retrace
from cogarch.sml import constants as sml
from cogarch.sml.base import EventSource, Handlers
from cogarch.sml.elements import (
    ClientIdentifier,
    IdentifierSymbol,
)
from cogarch.sml.output import OutputPicture
from cogarch.sml.scheduler import STEP_SIZES
from memories.symbols import Symbol

if TYPE_CHECKING:
    from cogarch.sml.kernel import Kernel
    from memories.trace import Instantiation

BEFORE = range(sml.smlEVENT_BEFORE_INPUT_PHASE, sml.smlEVENT_BEFORE_OUTPUT_PHASE + 1)
AFTER = range(sml.smlEVENT_AFTER_INPUT_PHASE, sml.smlEVENT_AFTER_OUTPUT_PHASE + 1)
EACH_PHASE = {sml.smlEVENT_BEFORE_PHASE_EXECUTED: BEFORE, sml.smlEVENT_AFTER_PHASE_EXECUTED: AFTER}
RUN_EVENTS = {
    *BEFORE,
    *AFTER,
    *EACH_PHASE,
    sml.smlEVENT_BEFORE_DECISION_CYCLE,
    sml.smlEVENT_AFTER_DECISION_CYCLE,
    *range(sml.smlEVENT_AFTER_INTERRUPT, sml.smlEVENT_AFTER_RUNNING + 1),
}
RULE_EVENTS = {
    sml.smlEVENT_AFTER_PRODUCTION_FIRED: "after_firing",
    sml.smlEVENT_BEFORE_PRODUCTION_RETRACTED: "after_retraction",
}
NOTIFICATION = -1  # the key of the handlers of any output


class KernelExec(Exec):
    """`exec`, which also calls the kernel's functions. In a copy of the agent it does not."""

    def __init__(self, agent: HostedAgent) -> None:
        super().__init__()
        self.agent = agent

    def unregistered(self, context: Context, name: str, argument: str) -> Symbol:
        for _, handler, data in self.agent.kernel.functions.by_event.get(name, ()):
            result = handler(sml.smlEVENT_RHS_USER_FUNCTION, data, self.agent, name, argument)
            return "" if result is None else str(result)
        context.caution(f"finds that nobody has registered {name}")
        return f"Error: Nobody was registered to implement rhs function {name}"

    def __reduce__(self) -> tuple[type[Exec], tuple[()], dict[str, object]]:
        return Exec, (), {"registered": self.registered}


class HostedAgent(EventSource):
    """An agent in a kernel. `coupled` is the same agent by cogarch's own interface.

    It is also a module, whose hooks fire the events that have handlers, and its session's host.
    """

    def __init__(self, kernel: Kernel, name: str) -> None:
        super().__init__(kernel.numbers)
        self.kernel, self.name = kernel, name
        self.coupled = SoarAgent(write=None, warn=self.warn, remember=0)
        self.engine, self.io = self.coupled.engine, self.coupled.io
        self.session = self.engine.session
        self.output, self.output_handlers = OutputPicture(self), Handlers(kernel.numbers)
        self.input_link = ClientIdentifier(
            self, None, "input-link", IdentifierSymbol(self, self.io.root)
        )
        self.blinks = self.tracks_changes = True
        self.last_timetag = 0
        self.printed: list[str] = []
        # Of a run:
        self.state, self.result = sml.sml_RUNSTATE_STOPPED, sml.sml_RUN_COMPLETED
        self.stopping = self.completed_output = self.generated_output = False
        self.outputs = self.quiet_cycles = 0
        self.io.after_output = self.take_output
        self.engine.functions["exec"] = Function("exec", KernelExec(self), 1, None, None, True)
        self.session.host = self
        self.session.traced.add("decisions")
        self.session.stop_phase = kernel.stop_phase

    def hooks(self) -> dict[str, Callable[..., object]]:
        wanted, hooks = self.handlers.by_event.keys(), dict[str, Callable[..., object]]()
        for phase, name in enumerate(PHASES):
            before: list[tuple[int, int]] = [(BEFORE[phase], BEFORE[phase])]
            before.append((sml.smlEVENT_BEFORE_PHASE_EXECUTED, BEFORE[phase]))
            after = [
                (AFTER[phase], AFTER[phase]),
                (sml.smlEVENT_AFTER_PHASE_EXECUTED, AFTER[phase]),
            ]
            if name == "input":
                before.insert(0, (sml.smlEVENT_BEFORE_DECISION_CYCLE,) * 2)
            elif name == "output":
                after.append((sml.smlEVENT_AFTER_DECISION_CYCLE,) * 2)
            for when, events in (("before", before), ("after", after)):
                if events := [pair for pair in events if pair[0] in wanted]:
                    hooks[f"{when}_{name}"] = partial(self.fire_phase, events, phase)
        for event in RULE_EVENTS.keys() & wanted:
            hooks[RULE_EVENTS[event]] = partial(self.fire_rule, event)
        return hooks

    def save(self) -> None:
        return None

    def load(self, saved: object) -> None:
        """A copy has no handlers."""

    def relisten(self) -> None:
        session = self.session
        printing = sml.smlEVENT_PRINT in self.handlers.by_event
        session.write = self.printed.append if printing else None
        session.show = self.show if printing else None
        self.engine.attach("sml", self)
        retrace(self.engine)

    def fire_phase(self, events: list[tuple[int, int]], phase: int) -> None:
        self.flush()
        for registered, event in events:
            for _, handler, data in self.handlers.by_event.get(registered, ()):
                handler(event, data, self, phase)

    def fire_rule(self, event: int, match: Instantiation) -> None:
        self.handlers.fire(event, self, match.production.name, None)

    def fire_run(self, event: int) -> None:
        if event in self.handlers.by_event:
            self.handlers.fire(event, self, self.engine.next_phase)

    def show(self, lines: str) -> None:
        """Soar ends the line of a decision only when the next begins."""
        self.printed.append(f"\n{lines}" if lines.lstrip()[:1].isdigit() else f"\n{lines}\n")

    def warn(self, text: str) -> None:
        if self.session.show is not None:
            self.show(f"Warning: {text}")
        else:
            warnings.warn(text, SourceWarning, stacklevel=1)

    def flush(self) -> None:
        if self.printed:
            text = "".join(self.printed)
            self.printed.clear()
            self.handlers.fire(sml.smlEVENT_PRINT, self, text)

    def take_output(self) -> None:
        engine, output = self.engine, self.output
        commands, self.io.commands = self.io.commands, []
        if engine.control.halted:  # SML sends no output then
            output.clear_changes()
            return
        output.refresh(engine.output_link, commands)
        self.completed_output = True
        self.quiet_cycles += 1
        if commands or self.quiet_cycles >= self.session.max_nil_output_cycles:
            self.outputs, self.quiet_cycles, self.generated_output = self.outputs + 1, 0, True
        if self.output_handlers.by_event:
            self.fire_output()
        if not self.tracks_changes:
            output.clear_changes()

    def fire_output(self) -> None:
        by_name, news = self.output_handlers.by_event, self.output.news()
        if NOTIFICATION in by_name and self.output.changes():
            self.flush()
            for _, handler, data in by_name[NOTIFICATION]:
                handler(data, self)
        for element in news:
            self.flush()
            for _, handler, data in by_name.get(element.attribute, ()):
                handler(data, self, element.attribute, element)

    def run(self, unit: str, count: int | None, alone: bool) -> None:
        size = STEP_SIZES[unit]
        interleave = sml.sml_PHASE if count is None else size
        self.kernel.scheduler.run([self] if alone else None, size, count, interleave)

    def stop(self, alone: bool) -> None:
        for agent in [self] if alone else self.kernel.agents.values():
            agent.stopping = True

    def reset(self) -> None:
        self.kernel.handlers.fire(sml.smlEVENT_BEFORE_AGENT_REINITIALIZED, self)
        self.engine.reset()
        self.output.restart()
        self.state = sml.sml_RUNSTATE_STOPPED
        self.kernel.handlers.fire(sml.smlEVENT_AFTER_AGENT_REINITIALIZED, self)
