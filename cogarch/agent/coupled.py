"""A Soar program, coupled to a Python world through its input and output links."""

from __future__ import annotations

import copy
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cogarch.engine import Engine
from cogarch.engine.functions import Context, Function, NoValue, text_of
from cogarch.errors import CogarchError, SourceWarning, nearest
from cogarch.language import execute, load, read_rules
from cogarch.language.running import PlainHost
from cogarch.modules.io import InputOutput
from cogarch.modules.python_input import InputReader
from cogarch.modules.python_output import OutputCommand, new_commands, plain, run_until_output
from cogarch.modules.recent import RecentDecisions
from memories.symbols import Symbol

if TYPE_CHECKING:
    from cogarch.workbench import View, WhyNot


def _print(text: str) -> None:
    print(text, end="")


def _warn(text: str) -> None:
    warnings.warn(text, SourceWarning, stacklevel=1)


class SoarAgent:
    """Runs `rules`, which are Soar text or files, on input that is given as Python data.

    Rules may call `functions` by name, or through `exec`. `write` receives what they write, and
    the trace; `warn`, the warnings of a run. `seed` beats the program's `srand`. `why` can
    explain as many of the latest decisions as it is told to `remember`.

    >>> agent = SoarAgent('''sp {double (state <s> ^io.input-link.x <x> ^io.output-link <out>)
    ...                      --> (<out> ^say.x (* 2 <x>))}''')
    >>> agent.run_until_output({"x": 1.25})
    [OutputCommand('say', {'x': 2.5})]
    """

    def __init__(
        self,
        *rules: str | Path,
        functions: Iterable[Callable[..., object]] = (),
        seed: int | None = None,
        choice: str = "soar",
        write: Callable[[str], object] | None = _print,
        warn: Callable[[str], object] = _warn,
        remember: int = 4,
    ) -> None:
        engine = Engine(choice=choice, write=write)
        engine.attach("io", InputOutput(engine))
        self._adopt(engine, warn, remember)
        for function in functions:
            self.add_function(function)
        for each in rules:
            self.add_rules(each)
        if seed is not None:
            engine.seed(seed)

    def _adopt(self, engine: Engine, warn: Callable[[str], object], remember: int) -> None:
        io = engine.modules["io"]
        assert isinstance(io, InputOutput)
        self.engine, self.io = engine, io
        self._reader, self._recent = InputReader(io), RecentDecisions(engine, max(0, remember))
        engine.attach("recent", self._recent)
        engine.session.host = PlainHost(engine)
        engine.listen("on_warning", lambda text: warn(text) if engine.session.warnings else None)

    def __getstate__(self) -> tuple[Engine, bool, int]:
        return self.engine, self.engine.write is _print, self._recent.kept

    def __setstate__(self, state: tuple[Engine, bool, int]) -> None:
        self._adopt(state[0], _warn, state[2])
        self.engine.write = _print if state[1] else None

    def __copy__(self) -> SoarAgent:
        return copy.deepcopy(self)

    # Rules and commands

    def add_rules(self, rules: str | Path) -> None:
        """Load Soar text, or a file (a Path, or a name ending in .soar), whole or not at all."""
        load(self.engine, read_rules(rules, self.engine.functions))

    def add_function(self, body: Callable[..., object], *, name: str = "") -> None:
        """Let rules call `body`: as `(name a b)`, or with one string as `(exec name a b)`."""
        from cogarch.rules.python_rules import as_function, declared

        marked = None if name else declared(body)
        function = marked.function if marked else as_function(body, name, side_effect=False)
        functions = self.engine.functions
        functions[function.name] = function
        caller = functions["exec"].call if "exec" in functions else Exec()
        assert isinstance(caller, Exec)
        caller.registered[function.name] = function.call
        functions["exec"] = Function("exec", caller, 1, None, None, side_effect=True)

    def execute(self, line: str) -> str:
        """Carry out Soar's commands, and return what they show. Raise CogarchError if one fails."""
        return execute(self.engine, line)

    # Input and output

    def perceive(self, data: object) -> None:
        """Make `data` the whole input from the next input phase on, touching only what changed."""
        self._reader.read(data)

    def run_until_output(
        self, data: object = None, *, decisions: int | None = None
    ) -> list[OutputCommand]:
        """Perceive `data`, if any. Run until there are new commands, and return them.

        There are none if it halts first, or has made so many `decisions`. By default those are
        Soar's `max-nil-output-cycles`, 15.
        """
        if data is not None:
            self._reader.read(data)
        most = self.engine.session.max_nil_output_cycles if decisions is None else decisions
        return run_until_output(self.io, most)

    def run(self, decisions: int | None = None) -> str:
        """Run at most so many cycles. Return why it stopped: halt, interrupt, limit, goal-depth."""
        return self.engine.run(decisions)

    def commands(self) -> list[OutputCommand]:
        """Return the commands that are new since the last were taken, and are still there."""
        return new_commands(self.io)

    def couple(self, sense: Callable[[], object], act: Callable[[OutputCommand], object]) -> None:
        """Have the agent drive its world, however it is run: by `run`, a workbench or a prompt.

        `sense` gives the input in each cycle. `act` gets each new command, which is then marked
        complete, unless it has been marked already.
        """

        def obey() -> None:
            while self.io.commands:
                command = OutputCommand(self.io, self.io.commands.pop(0))
                act(command)
                command.complete()

        self.io.before_input = lambda: self._reader.read(sense())
        self.io.after_output = obey

    def reset(self) -> None:
        """Start again, as `init-soar` does. The input stays, as does all that was learned."""
        self.engine.reset()

    # Looking inside

    @property
    def output(self) -> dict[Any, Any]:
        """All that is on the output link."""
        found = plain(self.engine.output_link)
        assert isinstance(found, dict)
        return found

    @property
    def halted(self) -> bool:
        return self.engine.halted

    @property
    def decisions(self) -> int:
        return self.engine.decisions

    def why(self, subject: int | str | None = None) -> View:
        """Explain one of the latest decisions by its number, or else the last; or a rule."""
        from cogarch.workbench import Workbench
        from cogarch.workbench.decisions import PastDecision, explain_decision, operator_name

        if isinstance(subject, str):
            return Workbench(self).why(subject)
        grounds = self._recent.find(self.decisions if subject is None else subject)
        if grounds is None:
            kept = f"it keeps the last {self._recent.kept} of {self.decisions}; see remember="
            raise CogarchError(
                f"there is no record of decision {subject or self.decisions}: {kept}"
            )
        names = {
            value: operator_name(value, [e for e in grounds.elements if e.identifier is value])
            for value in dict.fromkeys(each.value for each in grounds.preferences)
        }
        past = PastDecision(
            grounds.decision, grounds.state, grounds.preferences, names, grounds.selected
        )
        return explain_decision(past, self.engine.decide)

    def why_not(self, rule: str) -> WhyNot:
        """Show the first condition of `rule` that fails now."""
        from cogarch.workbench import Workbench

        return Workbench(self).why_not(rule)

    def debug(self) -> int:
        """Open the prompt of `cogarch debug` on this agent, until `quit`."""
        from cogarch.workbench import Shell, Workbench

        session = self.engine.session
        before = session.write, session.show, session.host, set(session.traced)
        try:
            return Shell(Workbench(self)).run()
        finally:
            from cogarch.language.tracing import retrace

            session.write, session.show, session.host, session.traced = before
            retrace(self.engine)


class Exec:
    """`(exec name ...)`, which joins its arguments and calls only what the host has registered."""

    def __init__(self) -> None:
        self.registered: dict[str, Callable[[Context, list[Symbol]], Symbol | None]] = {}

    def __call__(self, context: Context, arguments: list[Symbol]) -> Symbol | None:
        name, *words = map(text_of, arguments)
        if name not in self.registered:
            return self.unregistered(context, name, "".join(words))
        return self.registered[name](context, ["".join(words)])

    def unregistered(self, context: Context, name: str, argument: str) -> Symbol:
        raise NoValue(f"nobody has registered {name}; {nearest(name, self.registered)}")
