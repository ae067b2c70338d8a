"""Errors that a user can mend. The command line prints them without a traceback."""

import difflib
from collections.abc import Iterable


class CogarchError(Exception):
    """The base of every error that reports bad input."""


class SourceError(CogarchError):
    """Bad input at a place in a file. Lines and columns count from 1; 0 is unknown.

    >>> print(SourceError("<bx> is not bound", "a.soar", 7, 5, "(<o> <bx>)", 4, "try <box>"))
    a.soar:7:5: <bx> is not bound
        (<o> <bx>)
            ^^^^  hint: try <box>
    """

    def __init__(
        self,
        cause: str,
        file: str,
        line: int = 0,
        column: int = 0,
        text: str = "",
        width: int = 1,
        hint: str = "",
    ) -> None:
        super().__init__(cause, file, line, column, text, width, hint)
        self.cause, self.file, self.line, self.column = cause, file, line, column
        self.text, self.width, self.hint = text, width, hint

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part)
        caret = " " * (self.column - 1) + "^" * self.width if self.text and self.column else ""
        advice = "  ".join(part for part in (caret, self.hint and f"hint: {self.hint}") if part)
        details = (f"    {part}" for part in (self.text, advice) if part)
        return "\n".join((f"{place}: {self.cause}", *details))


class SourceWarning(UserWarning):
    """Something in a rule file that Soar lets pass, but that its writer should know."""


def nearest(name: str, known: Iterable[str]) -> str:
    """Return a hint that offers the known name most like `name`.

    >>> nearest("sweap", ["sweep", "rgoal"])
    'did you mean sweep?'
    """
    found = difflib.get_close_matches(name, list(known), n=1, cutoff=0)
    return f"did you mean {found[0]}?" if found else "there is none to choose from"


class LearningWarning(UserWarning):
    """Something that keeps the agent from learning, or from learning fast."""
