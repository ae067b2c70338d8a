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
    from cogarch.sml.hosted import HostedAgent
    from cogarch.sml.kernel import Kernel

STEP_SIZES = {
    "elaboration": sml.sml_ELABORATION,
    "phase": sml.sml_PHASE,
    "decision": sml.sml_DECIDE,
    "output": sml.sml_UNTIL_OUTPUT,
}
STOP_PHASES = {name: number for number, name in enumerate(PHASES)}
DONE = "DirectRun completed"


class Scheduler:
    """A run is made of rounds, in which the agents take turns until each has gone one unit."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.running = False
        self.entered: list[HostedAgent] = []  # in this run, or the last
        self.scheduled: list[HostedAgent] = []  # those that have not finished it
        self.flags = sml.sml_NONE
        self.stop_phase = sml.sml_APPLY_PHASE
        self.turn_size = sml.sml_PHASE  # as it was asked for; a lone agent takes longer turns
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
        self, agents: list[HostedAgent] | None, unit: int, count: int | None, interleave: int
    ) -> None:
        """Run `agents`, or else all, for so many of `unit`, or until they are stopped."""
        kernel = self.kernel
        if not (0 <= unit <= 3 and 0 <= interleave <= 3 and (count or 0) >= 0):
            raise CogarchError(f"cannot run {count} steps of size {unit}, in turns of {interleave}")
        with self.lock:
            if self.running:
                raise CogarchError("the agents are running already")
            self.flags = sml.sml_RUN_SELF if agents else sml.sml_RUN_ALL
            self.turn_size = interleave
            self.running, self.stop_phase = True, STOP_PHASES[kernel.stop_phase]
            try:
                self.begin(agents)
                self.run_rounds(unit, count, interleave)
                if unit == sml.sml_DECIDE:
                    self.move_to_stop_phase()
            except BaseException:
                for agent in self.entered:
                    agent.state, agent.engine.waves.stepping = sml.sml_RUNSTATE_INTERRUPTED, False
                raise
            finally:
                self.running = False
            for agent in self.entered:
                if agent.handlers.by_event:
                    agent.fire_run(sml.smlEVENT_AFTER_RUN_ENDS)
            if kernel.handlers.by_event:
                kernel.handlers.fire(sml.smlEVENT_SYSTEM_STOP, kernel)

    def begin(self, agents: list[HostedAgent] | None) -> None:
        kernel, self.entered = self.kernel, []
        for agent in kernel.agents.values():
            halted = agent.engine.control.halted
            agent.state = sml.sml_RUNSTATE_HALTED if halted else sml.sml_RUNSTATE_STOPPED
            if not halted and (agents is None or agent in agents):
                self.entered.append(agent)
                agent.stopping = agent.completed_output = agent.generated_output = False
                agent.result, agent.quiet_cycles = sml.sml_RUN_COMPLETED, 0
        self.scheduled = self.entered
        if kernel.handlers.by_event:
            kernel.handlers.fire(sml.smlEVENT_SYSTEM_START, kernel)
        for entrant in self.entered:
            if entrant.handlers.by_event:
                entrant.fire_run(sml.smlEVENT_BEFORE_RUN_STARTS)

    def run_rounds(self, unit: int, count: int | None, interleave: int) -> None:
        by_decisions = unit == sml.sml_DECIDE
        if by_decisions and count:  # the way to the stop phase counts as one
            count -= any(each.engine.next_phase != self.stop_phase for each in self.entered)
        rounds = 0
        while self.scheduled and rounds != count:
            rounds += 1
            first = self.scheduled[0]
            if unit < sml.sml_DECIDE or (len(self.entered) == 1 and not first.handlers.by_event):
                for agent in self.scheduled:  # one step each, as nobody could tell the difference
                    self.take_turn(agent, unit, unit)
            else:
                self.interleave(unit, interleave)
            if rounds == count:
                self.scheduled = []
            self.update_world()
            if by_decisions and first.stopping and all(each.stopping for each in self.scheduled):
                break

    def interleave(self, unit: int, size: int) -> None:
        stepping = {agent: progress(agent, unit) for agent in self.scheduled}
        while stepping:
            for agent, start in list(stepping.items()):
                if not self.take_turn(agent, unit, size) or progress(agent, unit) != start:
                    del stepping[agent]

    def take_turn(self, agent: HostedAgent, unit: int, size: int) -> bool:
        """Say whether the agent is still in the run."""
        if agent not in self.scheduled:
            return False
        self.step(agent, size)
        if agent.state != sml.sml_RUNSTATE_STOPPED or (agent.stopping and unit == sml.sml_DECIDE):
            self.scheduled = [other for other in self.scheduled if other is not agent]
            return False
        return True

    def step(self, agent: HostedAgent, size: int) -> None:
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
            engine.waves.stepping = False
        else:
            agent.io.cycle()
            while size == sml.sml_UNTIL_OUTPUT and agent.outputs == outputs:
                if engine.stop or agent.stopping:
                    break
                agent.flush()
                agent.io.cycle()
        agent.state = sml.sml_RUNSTATE_STOPPED
        if engine.next_phase == sml.sml_OUTPUT_PHASE:  # as SML does, after the apply phase
            agent.output.clear_changes()
            agent.flush()
        if engine.control.stop or agent.stopping:
            self.check_stop(agent, size)
        if heard:
            agent.flush()
            agent.fire_run(sml.smlEVENT_AFTER_RUNNING)

    def check_stop(self, agent: HostedAgent, size: int) -> None:
        engine = agent.engine
        due = engine.next_phase == self.stop_phase or size == sml.sml_UNTIL_OUTPUT
        if engine.stop is None and not due:
            return
        say = agent.engine.session.write or str
        if engine.halted:
            say("\nSystem halted.")
        say({None: "", "interrupt": "\n\n"}.get(engine.stop, "\n") + "Interrupt received.")
        agent.fire_run(sml.smlEVENT_AFTER_INTERRUPT)
        if engine.halted:
            agent.state = sml.sml_RUNSTATE_HALTED
            agent.fire_run(sml.smlEVENT_AFTER_HALTED)
            say("This Agent halted.")
            return
        for each in self.kernel.agents.values() if engine.stop else [agent]:
            if each.state == sml.sml_RUNSTATE_STOPPED:
                each.state = sml.sml_RUNSTATE_INTERRUPTED
        size = min(size, self.turn_size) if engine.stop else size
        completed = size < sml.sml_DECIDE or engine.next_phase == sml.sml_INPUT_PHASE
        agent.result = (
            sml.sml_RUN_COMPLETED_AND_INTERRUPTED if completed else sml.sml_RUN_INTERRUPTED
        )

    def move_to_stop_phase(self) -> None:
        for ends in ((self.stop_phase, sml.sml_INPUT_PHASE), (self.stop_phase,)):
            for agent in self.entered:
                engine = agent.engine
                there = engine.next_phase == self.stop_phase
                if there and agent.stopping and agent.state == sml.sml_RUNSTATE_STOPPED:
                    agent.state, agent.result = (
                        sml.sml_RUNSTATE_INTERRUPTED,
                        sml.sml_RUN_INTERRUPTED,
                    )
                    agent.fire_run(sml.smlEVENT_AFTER_INTERRUPT)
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
        if not kernel.handlers.by_event:
            return
        generated = True
        for agent in self.scheduled:
            if not agent.completed_output:
                return
            generated = generated and agent.generated_output
        if self.scheduled or any(a.completed_output and not a.engine.halted for a in self.entered):
            kernel.handlers.fire(sml.smlEVENT_AFTER_ALL_OUTPUT_PHASES, kernel, self.flags)
            if generated:
                kernel.handlers.fire(sml.smlEVENT_AFTER_ALL_GENERATED_OUTPUT, kernel, self.flags)
            for agent in self.entered:
                agent.completed_output = False
                agent.generated_output &= not generated


def progress(agent: HostedAgent, unit: int) -> int:
    return agent.outputs if unit == sml.sml_UNTIL_OUTPUT else agent.engine.control.cycles
