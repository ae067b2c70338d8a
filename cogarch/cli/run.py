"""`cogarch run`: run a Soar program."""

import json
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter, validators

from cogarch.cli.console import printable, warn
from cogarch.errors import SourceError, SourceWarning

if TYPE_CHECKING:
    from cogarch.engine import Engine

JSON_DECISIONS = 1000
ENDINGS = {
    "halt": "Halted",
    "interrupt": "Interrupted by a rule",
    "limit": "Stopped",
    "goal-depth": "Stopped, with more states than max-goal-depth,",
}


def run(
    file: Annotated[Path, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    decisions: Annotated[int | None, Parameter(validator=validators.Number(gte=0))] = None,
    seed: int | None = None,
    choice: Literal["soar", "portable"] = "soar",
    as_json: Annotated[bool, Parameter(name="--json", negative=())] = False,
) -> int:
    """Run a Soar program, and show its decisions.

    Parameters
    ----------
    file
        The program. `-` is standard input.
    decisions
        Stop after so many decisions; 0 only loads. By default, no limit (with --json, 1000).
    seed
        For random choices. By default, the program's srand, or else 1.
    choice
        Choose among indifferent operators as Soar does, or by a rule that any Soar can follow.
    as_json
        Print one JSON object, with the decisions and the output, and nothing else.
    """
    from cogarch.engine import Engine
    from cogarch.tracer import Record, Transcript

    tracer = Record() if as_json else Transcript(lambda text: sys.stdout.write(printable(text)))
    try:
        engine = load_and_warn(file, tracer.write, seed, choice)
    except SourceError:
        if isinstance(tracer, Record):
            print(json.dumps(tracer.result(Engine(), "load-error")))
        raise
    tracer.follow(engine)
    stop = engine.run(JSON_DECISIONS if as_json and decisions is None else decisions)
    if isinstance(tracer, Record):
        print(json.dumps(tracer.result(engine, stop)))
    else:
        tracer.line(ending(engine, stop))
    return 0


def load_and_warn(
    file: Path, write: Callable[[str], object], seed: int | None, choice: str
) -> "Engine":
    """Load the program. Its warnings, now and as it runs, go to standard error, once each."""
    from cogarch.tracer import loaded

    given: set[str] = set()

    def warn_once(text: str) -> None:
        if text not in given:
            given.add(text)
            sys.stdout.flush()
            warn(f"warning: {text}")

    with warnings.catch_warnings(action="always", category=SourceWarning):
        warnings.showwarning = lambda message, *_, **__: warn_once(str(message))
        engine = loaded(file, write, seed, choice)
    engine.listen("on_warning", warn_once)
    return engine


def ending(engine: "Engine", stop: str) -> str:
    called = f" ({engine.called})" if engine.called else ""
    plural = "" if engine.decisions == 1 else "s"
    return f"{ENDINGS[stop]}{called} after {engine.decisions:,} decision{plural}."
