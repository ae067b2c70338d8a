"""The commands that move an agent: `run`, `init-soar`, `wm add`, `select` and their like."""

from __future__ import annotations

import copy
import time
from typing import TYPE_CHECKING, Final

from cogarch.errors import CogarchError
from cogarch.language import memory_text as text
from cogarch.language.commands import Command, Confirmation, Effect
from cogarch.language.running import PlainHost

if TYPE_CHECKING:
    from cogarch.engine import Engine
    from cogarch.engine.session import Host

UNITS: Final = {"elaboration": "e", "phase": "p", "decision": "d", "output": "o"}
OPTIONS: Final = {**UNITS, "self": "s", "forever": "f"}


def _host(engine: Engine) -> Host:
    return engine.session.host or PlainHost(engine)


def _between_waves(engine: Engine, command: Command) -> None:
    if engine.waves.under_way:
        raise CogarchError(f"{command.name} cannot be carried out while rules fire")


def read_run(command: Command) -> Effect:
    given, others = command.options(OPTIONS)
    command.at_most(1, others, "one count")
    units = [name for name in given if name in UNITS]
    count = command.whole_number(others[0], least=0) if others else 1 if units else None
    count = None if "forever" in given else count

    def run(engine: Engine) -> str | None:
        _between_waves(engine, command)
        was_halted = engine.halted  # others in its kernel may still run
        decisions, firings, start = engine.decisions, engine.firer.firings, time.process_time()
        try:
            told = _host(engine).run(units[-1] if units else "decision", count, "self" in given)
        finally:
            engine.session.seconds += time.process_time() - start
        if was_halted:
            return "The agent has halted. init-soar starts it again."
        if told is not None:
            return told
        decisions, firings = engine.decisions - decisions, engine.firer.firings - firings
        ending = {"halt": "An agent halted during the run.", "limit": "", None: ""}
        return Confirmation(
            f"--> {decisions} decision cycle{'s' * (decisions != 1)} executed."
            f" {firings or 'No'} rule{'s' * (firings != 1)} fired."
            f"\n{ending.get(engine.stop, 'Run stopped (interrupted).')}".rstrip()
        )

    return run


def read_init(command: Command) -> Effect:
    command.expect_count(0, "no arguments")

    def reset(engine: Engine) -> str:
        _between_waves(engine, command)
        _host(engine).reset()
        return Confirmation("Agent reinitialized.")

    return reset


def read_stop(command: Command) -> Effect:
    given, _ = command.options({"self": "s"})  # any other words are the reason
    return lambda engine: _host(engine).stop("self" in given)


def read_add(command: Command) -> Effect:
    fields = text.fields_in(command.words)
    if fields[3:] == ["+"]:
        raise command.error("only a rule can propose an operator here", "use sp")
    if len(fields) != 3:
        raise command.error("wm add takes an identifier, an attribute and a value")

    def add(engine: Engine) -> str:
        subject = text.identifier_named(engine, fields[0])
        attribute, value = (
            engine.new_identifier("I") if word == "*" else text.symbol_named(engine, word)
            for word in fields[1:]
        )
        if attribute == "operator" and subject.operator_slot is not None:
            raise CogarchError("only a decision selects an operator; see select")
        return Confirmation(f"Timetag: {engine.add_input(subject, attribute, value).timetag}")

    return add


def read_remove(command: Command) -> Effect:
    command.expect_count(1, "one timetag")
    timetag = command.whole_number(0)

    def remove(engine: Engine) -> None:
        element = text.element_tagged(engine, timetag)
        state = engine.stack.state_of(element.identifier)
        reason = element.preference
        if state is not None and element is state.selected:
            engine.deselect(state.identifier)
        elif state is not None and element.acceptable:
            for preference in engine.preferences.operator_preferences(state.identifier):
                if preference.value == element.value:
                    engine.remove_preference(preference)
        elif reason is not None and reason.slot is not None:
            for preference in reason.slot.preferences:
                engine.remove_preference(preference)
        elif state is not None and element.attribute in ("superstate", "io"):
            raise CogarchError(f"a state cannot do without its ^{element.attribute}")
        else:
            engine.remove_input(element)
        if not engine.waves.under_way:
            engine.memories.settle()

    return remove


def read_select(command: Command) -> Effect:
    command.expect_count(1, "one operator")

    def select(engine: Engine) -> str:
        _between_waves(engine, command)
        operator = text.symbol_named(engine, command.words[0])
        for state in engine.stack.states:
            if operator in state.proposals:
                engine.select(state.identifier, operator)
                return Confirmation(f"Operator {operator} will be selected.")
        raise CogarchError(f"{operator} is not proposed")

    return select


def read_predict(command: Command) -> Effect:
    command.expect_count(0, "no arguments")

    def predict(engine: Engine) -> str:
        other = copy.deepcopy(engine)
        other.decider.decide()
        made = other.trace.decisions[-1]
        if made.operator is not None:
            return text.symbol_text(made.operator)
        return "none" if made.impasse in (None, "no-change") else str(made.impasse)

    return predict


READERS: Final = {
    "run": read_run,
    "soar init": read_init,
    "soar stop": read_stop,
    "wm add": read_add,
    "wm remove": read_remove,
    "decide select": read_select,
    "decide predict": read_predict,
}
