"""A workbench at a prompt, which also takes Soar's commands."""

from __future__ import annotations

import difflib
import sys
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from cogarch.common.console import warn
from cogarch.common.text import printable
from cogarch.errors import CogarchError, SourceError, SourceWarning, nearest
from cogarch.language import execute
from cogarch.language.explain_command import explainer
from cogarch.language.program import FIRST_WORDS
from cogarch.language.running import PlainHost, finish_line
from cogarch.language.script import is_complete
from cogarch.language.trace_commands import settings_text
from cogarch.language.tracing import retrace
from cogarch.workbench.bench import Workbench
from cogarch.workbench.tracer import Transcript

HELP = """\
step [phase|decision|impasse] [COUNT]: run so far, or up to a breakpoint
break rule NAME, break operator NAME: stop when it fires, or is selected
clear: remove all breakpoints
why [DECISION], why RULE, why not RULE: explain a decision, a rule, or its silence
working [ID], preferences, recognition [PATTERN], trace: show one of the four memories
quit: leave

Soar's commands:"""


class BenchHost(PlainHost):
    """Carries out `run` through a workbench, so that it minds breakpoints and can say why."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench.engine)
        self.bench = bench

    def run(self, unit: str, count: int | None, alone: bool) -> str:
        with finish_line(self.engine, unit, count) as done:
            return repr(self.bench.run_until(done))

    def reset(self) -> None:
        if self.bench.agent is not None:
            raise CogarchError("init-soar would not put the world back; start the debugger again")
        super().reset()


class Shell:
    """Reads commands from standard input: from a person at a terminal, or else a script."""

    def __init__(self, bench: Workbench) -> None:
        self.bench, self.engine, self.failed = bench, bench.engine, False
        self.interactive = sys.stdin.isatty()
        self.transcript = Transcript(lambda text: sys.stdout.write(printable(text)))
        self.own: dict[str, Callable[[str], object]] = {
            "step": self.step,
            "break": self.add_breakpoint,
            "clear": lambda _: bench.clear_breakpoints(),
            "why": self.why,
            "working": lambda words: bench.working(words or None),
            "recognition": lambda words: bench.recognition(words or "*"),
        }
        session = self.engine.session
        session.write, session.show = self.transcript.write, self.transcript.line
        session.host = BenchHost(bench)
        session.traced |= {"decisions", "learning"} if self.interactive else set()
        retrace(self.engine)
        explainer(self.engine).every = True

    def run(self) -> int:
        """Obey commands to the end of the input. Return 2 if a script had a wrong one, else 0."""
        if self.interactive:
            from cogarch.workbench.prompt import typed_lines

            self.transcript.line("Type help for the commands. An empty line repeats one.")
            lines = typed_lines(self.engine, [*self.own, "quit", "sp", *FIRST_WORDS])
        else:
            lines = _script_lines()
        text = ""
        for line in lines:
            text += line.removeprefix("\ufeff")
            if is_complete(text):
                if text.strip() in ("quit", "exit"):
                    return self.status()
                self.attempt(text.strip())
                text = ""
        self.attempt(text)
        return self.status()

    def status(self) -> int:
        return 2 if self.failed and not self.interactive else 0

    def attempt(self, line: str) -> None:
        """Obey one command, and show its result or what is wrong with it."""
        try:
            with warnings.catch_warnings(action="always", category=SourceWarning):
                warnings.showwarning = lambda text, *_, **__: self.complain(f"warning: {text}")
                result = self.obey(line)
            if result:
                self.transcript.line(result if isinstance(result, str) else repr(result))
        except CogarchError as error:
            self.failed = True
            self.complain(str(error))
        except KeyboardInterrupt:
            if not self.interactive:
                raise
            self.transcript.line(repr(self.bench))
        if self.transcript.in_a_line:
            self.transcript.write("\n")

    def complain(self, text: str) -> None:
        sys.stdout.flush()
        warn(text)

    def obey(self, line: str) -> object:
        word, rest = [*line.split(None, 1), "", ""][:2]
        if word in self.own and not (word == "step" and rest.startswith("-")):
            return self.own[word](rest)
        if line == "preferences":
            return self.bench.preferences()
        if line == "trace":
            return f"{self.bench.trace()!r}\n{settings_text(self.engine.session.traced)}"
        if line == "help":
            return f"{HELP}\n{execute(self.engine, line)}"
        if word == "help" and rest in (*self.own, "quit"):
            return "\n".join(each for each in HELP.splitlines() if rest in each.partition(":")[0])
        if self.bench.agent is not None and self.obey_for_agent(word, rest, line):
            return None
        try:
            return execute(self.engine, line)
        except SourceError as error:
            like = difflib.get_close_matches(word, [*self.own, "quit"], cutoff=0.75)
            if like and error.cause == f"cogarch has no command {word!r}":
                error.hint = nearest(word, like)
            raise

    def obey_for_agent(self, word: str, rest: str, line: str) -> bool:
        """An agent in a world keeps its own account of its rules, and shows percepts on demand."""
        if word in ("sp", "gp", "source"):
            agent: Any = self.bench.agent
            agent.add_rules(f"{line}\n")
        elif word == "excise":
            self.bench.excise(rest)
        else:
            self.bench.working()
            return False
        return True

    def step(self, words: str) -> object:
        parts: list[Any] = words.split()
        count = parts.pop() if parts and not parts[-1].isalpha() else "1"
        if not count.isdecimal():
            raise CogarchError(f"{count} is not a count")
        unit: Any = " ".join(parts) or "decision"
        return self.bench.step(unit, int(count))

    def add_breakpoint(self, words: str) -> None:
        kind, _, name = words.partition(" ")
        if kind not in ("rule", "operator") or not name:
            raise CogarchError("say break rule NAME, or break operator NAME")
        self.bench.break_on(**{kind: name.strip()})

    def why(self, words: str) -> object:
        if words.startswith("not "):
            return self.bench.why_not(words.removeprefix("not ").strip())
        return self.bench.why(int(words) if words.isdecimal() else words or None)


def _script_lines() -> Iterator[str]:
    try:
        yield from sys.stdin
    except UnicodeDecodeError:
        hint = "give its name to `source`, which reads other encodings"
        raise CogarchError(f"the script is not {sys.stdin.encoding} text; {hint}") from None
