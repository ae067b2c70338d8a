"""A workbench at a prompt."""

import cmd
import sys
from typing import Any

from cogarch.common.console import say, warn
from cogarch.errors import CogarchError, nearest
from cogarch.workbench.bench import Workbench


class Shell(cmd.Cmd):
    """Reads commands from standard input."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.bench, self.failed = bench, False
        self.prompt = "(cogarch) " if sys.stdin.isatty() else ""
        if self.prompt:
            self.intro = "Type help for the commands. An empty line repeats one."

    def run(self) -> int:
        """Obey commands to the end of the input. Return 2 if a script had a wrong one, else 0."""
        self.cmdloop()
        return 2 if self.failed and not self.prompt else 0

    def do_step(self, words: str) -> None:
        """step [phase|decision|impasse] [COUNT]: run so far, or up to a breakpoint."""
        parts: list[Any] = words.split()
        count = _number(parts.pop()) if parts and not parts[-1].isalpha() else 1
        say(repr(self.bench.step(" ".join(parts) or "decision", count)))  # type: ignore[arg-type]

    def do_run(self, words: str) -> None:
        """run [DECISIONS]: run up to a breakpoint or the end."""
        say(repr(self.bench.run(_number(words) if words else None)))

    def do_break(self, words: str) -> None:
        """break rule NAME, break operator NAME: stop when it fires, or is selected."""
        kind, _, name = words.partition(" ")
        if kind not in ("rule", "operator") or not name:
            raise CogarchError("say break rule NAME, or break operator NAME")
        self.bench.break_on(**{kind: name.strip()})

    def do_clear(self, words: str) -> None:
        """clear: remove all breakpoints."""
        self.bench.clear_breakpoints()

    def do_why(self, words: str) -> None:
        """why [DECISION], why RULE, why not RULE: explain a decision, a rule, or its silence."""
        if words.startswith("not "):
            say(repr(self.bench.why_not(words.removeprefix("not ").strip())))
        else:
            say(repr(self.bench.why(int(words) if words.isdecimal() else words or None)))

    def do_working(self, words: str) -> None:
        """working [IDENTIFIER]: show working memory, or one object in it."""
        say(repr(self.bench.working(words or None)))

    def do_preferences(self, words: str) -> None:
        """preferences: show preference memory."""
        say(repr(self.bench.preferences()))

    def do_recognition(self, words: str) -> None:
        """recognition [PATTERN]: list the rules."""
        say(repr(self.bench.recognition(words or "*")))

    def do_trace(self, words: str) -> None:
        """trace: list the past decisions."""
        say(repr(self.bench.trace()))

    def do_excise(self, words: str) -> None:
        """excise RULE: remove a rule from this run. No file is changed."""
        self.bench.excise(words)

    def do_help(self, words: str) -> None:
        """help: list the commands."""
        say("\n".join(getattr(self, f"do_{name}").__doc__ for name in self.completenames("")))

    def do_quit(self, words: str) -> bool:
        """quit: leave."""
        return True

    def default(self, line: str) -> None:
        word = line.split()[0]
        raise CogarchError(f"there is no command {word}: {nearest(word, self.completenames(''))}")

    def emptyline(self) -> bool:
        return bool(self.prompt) and super().emptyline()

    def onecmd(self, line: str) -> bool:
        try:
            return line == "EOF" or super().onecmd(line)
        except CogarchError as error:
            self.failed = True
            sys.stdout.flush()
            warn(str(error))
        except KeyboardInterrupt:
            if not self.prompt:
                raise
            say(repr(self.bench))
        return False


def _number(word: str) -> int:
    if not word.isdecimal():
        raise CogarchError(f"{word} is not a count")
    return int(word)
