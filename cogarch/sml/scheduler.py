"""Running the agents of a kernel in turns, and stopping them where SML does."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from cogarch.engine.control import PHASES
from cogarch.errors import CogarchError
from cogarch.sml import constants as sml

if TYPE_CHECKING:
    from cogarch.sml.agent import ClientAgent
    from cogarch.sml.kernel import Kernel

STEP_SIZES = {
    "elaboration": sml.sml_ELABORATION,
    "phase": sml.sml_PHASE,
    "decision": sml.sml_DECIDE,
    "output": sml.sml_UNTIL_OUTPUT,
}
DONE = "DirectRun completed"


class Scheduler:
    """A run is made of rounds, in which the agents take turns until each has gone one unit."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.running = False
        self.entered: list[ClientAgent] = []  # in this run, or the last
        self.scheduled: list[ClientAgent] = []  # those that have not finished it
        self.flags = sml.sml_NONE
        self.stop_phase = sml.sml_APPLY_PHASE
        self.lock = threading.RLock()
        self.visitors = threading.Condition(self.lock)
        self.waiting: list[None] = []  # one for each thread that wants the lock

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Have the agents to oneself. A run in another thread waits between two of its steps."""
        self.waiting.append(None)
        with self.lock:
            self.waiting.pop()
            try:
                yield
            finally:
                self.visitors.notify_all()

    def run(
        self, agents: list[ClientAgent] | None, unit: int, count: int | None, interleave: int
    ) -> None:
        """Run `agents`, or else all, for so many of `unit`, or until they are stopped."""
        kernel = self.kernel
        if unit not in range(4) or interleave not in range(4) or (count or 0) < 0:
            raise CogarchError(f"cannot run {count} steps of size {unit}, in turns of {interleave}")
        with self.lock:
            if self.running:
                raise CogarchError("the agents are running already")
            self.flags = sml.sml_RUN_SELF if agents else sml.sml_RUN_ALL
            self.entered = [a for a in agents or kernel.agents.values() if not a.engine.halted]
            self.scheduled, self.running = list(self.entered), True
            self.stop_phase = PHASES.index(kernel.stop_phase)
            try:
                self.begin()
                self.run_rounds(unit, count, interleave)
                if unit == sml.sml_DECIDE:
                    self.move_to_stop_phase()
            finally:
                self.running = False
                for agent in self.entered:
                    agent.engine.waves.stepping = False
                    if agent.state == sml.sml_RUNSTATE_RUNNING:  # a handler has raised
                        agent.state = sml.sml_RUNSTATE_INTERRUPTED
            for agent in self.entered:
                agent.fire_run(sml.smlEVENT_AFTER_RUN_ENDS)
            kernel.handlers.fire(sml.smlEVENT_SYSTEM_STOP, kernel)

    def begin(self) -> None:
        self.kernel.handlers.fire(sml.smlEVENT_SYSTEM_START, self.kernel)
        for agent in self.entered:
            agent.stopping = agent.completed_output = agent.generated_output = False
            agent.state, agent.result = sml.sml_RUNSTATE_STOPPED, sml.sml_RUN_COMPLETED
            agent.quiet_cycles = 0
            agent.fire_run(sml.smlEVENT_BEFORE_RUN_STARTS)

    def run_rounds(self, unit: int, count: int | None, interleave: int) -> None:
        by_decisions = unit == sml.sml_DECIDE
        if by_decisions and count:  # the way to the stop phase counts as one
            count -= any(each.engine.next_phase != self.stop_phase for each in self.entered)
        rounds = 0
        while self.scheduled and rounds != count:
            rounds += 1
            stepping = [(agent, progress(agent, unit)) for agent in self.scheduled]
            while stepping:
                stepping = [pair for pair in stepping if self.take_turn(*pair, unit, interleave)]
            if rounds == count:
                self.scheduled = []
            self.update_world()
            if by_decisions and all(agent.stopping for agent in self.scheduled):
                break

    def take_turn(self, agent: ClientAgent, start: int, unit: int, interleave: int) -> bool:
        """Say whether the agent has further to go in this round."""
        if agent not in self.scheduled:
            return False
        if unit in (sml.sml_PHASE, sml.sml_ELABORATION):
            interleave = unit
        elif len(self.entered) == 1 and not agent.handlers.by_event:
            interleave = sml.sml_DECIDE  # nobody could tell
        self.step(agent, interleave)
        if agent.state != sml.sml_RUNSTATE_STOPPED or (agent.stopping and unit == sml.sml_DECIDE):
            self.scheduled = [other for other in self.scheduled if other is not agent]
            return False
        return unit >= sml.sml_DECIDE and progress(agent, unit) == start

    def step(self, agent: ClientAgent, size: int) -> None:
        engine, heard = agent.engine, agent.handlers.by_event
        while self.waiting:
            self.visitors.wait(0.01)
        if agent.state == sml.sml_RUNSTATE_INTERRUPTED:  # by another agent
            agent.result = sml.sml_RUN_INTERRUPTED
            return
        agent.state, outputs = sml.sml_RUNSTATE_RUNNING, agent.outputs
        if heard:
            agent.fire_run(sml.smlEVENT_BEFORE_RUNNING)
        if size < sml.sml_DECIDE:
            engine.waves.stepping = size == sml.sml_ELABORATION
            engine.step()
        else:
            engine.cycle()
            while size == sml.sml_UNTIL_OUTPUT and agent.outputs == outputs and not engine.stop:
                agent.flush()
                engine.cycle()
        agent.state = sml.sml_RUNSTATE_STOPPED
        if engine.control.stop or agent.stopping:
            self.check_stop(agent, size)
        if heard:
            agent.flush()
            agent.fire_run(sml.smlEVENT_AFTER_RUNNING)

    def check_stop(self, agent: ClientAgent, size: int) -> None:
        engine = agent.engine
        due = engine.next_phase == self.stop_phase or size == sml.sml_UNTIL_OUTPUT
        if engine.stop is None and not due:
            return
        say = agent.engine.session.write or str
        if engine.halted and "decisions" in engine.session.traced:
            say("\nSystem halted.")
        say("\n" * (1 + (engine.stop == "interrupt")) + "Interrupt received.")
        agent.fire_run(sml.smlEVENT_AFTER_INTERRUPT)
        if engine.halted:
            agent.state = sml.sml_RUNSTATE_HALTED
            agent.fire_run(sml.smlEVENT_AFTER_HALTED)
            say("This Agent halted.")
            return
        for each in self.entered if engine.stop else [agent]:
            if each.state == sml.sml_RUNSTATE_STOPPED:
                each.state = sml.sml_RUNSTATE_INTERRUPTED
        completed = size < sml.sml_DECIDE or engine.next_phase == sml.sml_INPUT_PHASE
        agent.result = (
            sml.sml_RUN_COMPLETED_AND_INTERRUPTED if completed else sml.sml_RUN_INTERRUPTED
        )

    def move_to_stop_phase(self) -> None:
        for ends in ((self.stop_phase, sml.sml_INPUT_PHASE), (self.stop_phase,)):
            for agent in self.entered:
                engine = agent.engine
                if agent.stopping and agent.state == sml.sml_RUNSTATE_STOPPED:
                    self.check_stop(agent, sml.sml_PHASE)
                    agent.flush()
                while (
                    agent.state == sml.sml_RUNSTATE_STOPPED and engine.next_phase != self.stop_phase
                ):
                    self.step(agent, sml.sml_PHASE)
                    if engine.next_phase in ends:
                        break
            if len(ends) > 1:
                self.update_world()

    def update_world(self) -> None:
        """Fire the update events, if all that are running have been through an output phase."""
        kernel = self.kernel
        if self.scheduled:
            due = all(agent.completed_output for agent in self.scheduled)
        else:
            due = any(a.completed_output and not a.engine.halted for a in self.entered)
        if not due:
            return
        kernel.handlers.fire(sml.smlEVENT_AFTER_ALL_OUTPUT_PHASES, kernel, self.flags)
        for agent in self.entered:
            agent.completed_output = False
        if all(agent.generated_output for agent in self.scheduled):
            kernel.handlers.fire(sml.smlEVENT_AFTER_ALL_GENERATED_OUTPUT, kernel, self.flags)
            for agent in self.entered:
                agent.generated_output = False


def progress(agent: ClientAgent, unit: int) -> int:
    return agent.outputs if unit == sml.sml_UNTIL_OUTPUT else agent.engine.control.cycles
