"""Following the run of a Soar program: as lines for people, or as a record to compare."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from typing import Any

from cogarch.engine import Engine
from cogarch.engine.functions import text_of
from cogarch.files import AnyPath
from cogarch.language import Program, load, read_program
from cogarch.language.commands import Order
from cogarch.language.module_commands import rl_values
from cogarch.language.running import PlainHost
from cogarch.language.tracing import Tracer, retrace
from memories.symbols import Identifier, Symbol
from memories.trace import Decision

SEEDING = ("decide set-random-seed", "decide srand")
ENDINGS = {
    "halt": "Halted",
    "interrupt": "Interrupted",
    "limit": "Stopped",
    "goal-depth": "Stopped, with more states than max-goal-depth,",
}


def prepare(
    engine: Engine,
    path: AnyPath,
    seed: int | None = None,
    plugins: Sequence[str] = (),
    rules: Sequence[AnyPath] = (),
    ready: Callable[[], object] = lambda: None,
) -> None:
    """Load the `plugins`, the program, then more `rules`. `seed` beats `srand`.

    `ready` is called once all has been read without error, before any command is carried out.
    """
    for source in plugins:
        from cogarch.plugins import load_plugin

        load_plugin(source).install(engine)
    steps = [step for file in (path, *rules) for step in read_program(file, engine.functions).steps]
    if seed is not None:
        steps = [s for s in steps if not (isinstance(s, Order) and s.words[0] in SEEDING)]
        engine.seed(seed)
    ready()
    load(engine, Program(steps))


def operator_name(engine: Engine, operator: Symbol) -> str:
    """Return the operator's names, sorted; `*` stands for an identifier, and `-` for none."""
    elements = engine.working.elements_of(operator) if isinstance(operator, Identifier) else []
    names = [element.value for element in elements if element.attribute == "name"]
    texts = ["*" if isinstance(name, Identifier) else text_of(name) for name in names]
    return ",".join(sorted(texts)) or "-"


class Record:
    """Gathers what `cogarch run --json` prints. Give `write` to the engine, then `follow` it."""

    def __init__(self, show: Callable[[str], object] = print) -> None:
        self.show = show
        self.trace: list[str] = []
        self.output: list[str] = []
        self.write = self.output.append

    def follow(self, engine: Engine) -> None:
        def note(decision: Decision) -> None:
            if decision.operator is not None:
                event = f"O {operator_name(engine, decision.operator)}"
            else:
                event = f"S {decision.impasse} {decision.attribute}" if decision.impasse else "W"
            self.trace.append(f"{decision.depth} {event}")

        engine.session.show = lambda _: None
        engine.listen("after_decision", note)

    def result(self, engine: Engine, stop: str) -> dict[str, Any]:
        return {
            "halted": stop == "halt",
            "decisions": len(self.trace),
            "trace": self.trace,
            "output": "".join(self.output),
            "learned": engine.chunks_learned,
            "stop": stop,
            "called": engine.called if stop == "halt" else None,
            "ambiguous": engine.ambiguous,
            "rl": rl_values(engine),
        }

    def finish(self, engine: Engine, stop: str) -> None:
        self.show(json.dumps(self.result(engine, stop)) + "\n")


class Transcript:
    """Prints a run as Soar does: a line for each decision, among the text that rules write."""

    def __init__(self, show: Callable[[str], object]) -> None:
        self.show = show
        self.in_a_line = False

    def write(self, text: str) -> None:
        if text:
            self.show(text)
            self.in_a_line = not text.endswith("\n")

    def line(self, text: str) -> None:
        text = "\n".join(line.rstrip() for line in text.split("\n"))
        self.write(f"\n{text}\n" if self.in_a_line else f"{text}\n")

    def follow(self, engine: Engine) -> None:
        engine.session.show = self.line
        engine.session.traced |= {"decisions", "learning"}
        retrace(engine)
        Tracer(engine).start()

    def finish(self, engine: Engine, stop: str) -> None:
        called = f" ({engine.called})" if engine.called else ""
        plural = "" if engine.decisions == 1 else "s"
        self.line(f"{ENDINGS[stop]}{called} after {engine.decisions:,} decision{plural}.")


def trace_file(
    path: AnyPath, decisions: int = 1000, seed: int | None = None, choice: str = "soar"
) -> dict[str, Any]:
    """Run a program for at most so many decisions, and return what `--json` prints.

    >>> from pathlib import Path
    >>> _ = Path("hi.soar").write_text("sp {hi (state <s> ^type state) --> (write hi) (halt)}")
    >>> trace_file("hi.soar")
    {'halted': True, 'decisions': 0, 'trace': [], 'output': 'hi', 'learned': 0, 'stop': 'halt', ...}
    """
    record = Record()
    engine = Engine(choice=choice, write=record.write)
    engine.session.host = PlainHost(engine, decisions)
    record.follow(engine)
    prepare(engine, path, seed)
    return record.result(engine, engine.run(decisions - engine.control.cycles))
