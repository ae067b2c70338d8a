"""`cogarch run`: run a Soar program."""

import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from cogarch import files
from cogarch.cli.console import printable, warn
from cogarch.cli.options import Count, CountOrZero, Flag, JsonFlag
from cogarch.errors import CogarchError, SourceError, SourceWarning

if TYPE_CHECKING:
    from cogarch.engine import Engine
    from cogarch.programs import SearchControl

JSON_DECISIONS = 1000
HEADING = "# Search control learned by `cogarch run --learn`. Source it after the program."


def run(
    file: Annotated[Path, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    decisions: CountOrZero | None = None,
    rules: tuple[Path, ...] = (),
    plugin: tuple[str, ...] = (),
    seed: int | None = None,
    choice: Literal["soar", "portable"] = "soar",
    as_json: JsonFlag = False,
    learn: Flag = False,
    failure: tuple[str, ...] = (),
    budget: Count = 100_000,
    save: Path | None = None,
) -> int:
    """Run a Soar program, and show its decisions.

    Parameters
    ----------
    file
        The program. `-` is standard input.
    decisions
        Stop after so many decisions; 0 only loads. By default, no limit (with --json, 1000).
    rules
        A file of further productions, loaded after the program. May be repeated.
    plugin
        A .py file or a module, with productions or functions in Python. May be repeated.
    seed
        For random choices. By default, the program's srand, or else 1.
    choice
        Choose among indifferent operators as Soar does, or by a rule that any Soar can follow.
    as_json
        Print one JSON object, with the decisions and the output, and nothing else.
    learn
        Where operators tie or are indifferent, learn which lead soonest to a halt.
    failure
        With --learn, a rule whose firing means that the problem is lost. May be repeated.
    budget
        With --learn, the most states to expand.
    save
        With --learn, write what was learned to this file, as Soar rules.
    """
    from cogarch.engine import Engine
    from cogarch.workbench.tracer import Record, Transcript, loaded

    if (failure or save) and not learn:
        raise CogarchError(f"--{'save' if save else 'failure'} needs --learn")
    if save:
        check_replaceable(save)
    tracer = (Record if as_json else Transcript)(lambda text: sys.stdout.write(printable(text)))
    try:
        engine = load_and_warn(partial(loaded, file, tracer.write, seed, choice, plugin, rules))
    except SourceError:
        if as_json:
            tracer.finish(Engine(), "load-error")
        raise
    limit = JSON_DECISIONS if as_json and decisions is None else decisions
    if not learn:
        tracer.follow(engine)
        tracer.finish(engine, engine.run(limit))
        return 0

    from cogarch.programs import Indistinct, SearchControl, Unsolved

    control = SearchControl(engine, failure, budget, 1 if seed is None else seed)
    if not failure:
        warn_of_several_halts(engine)
    tracer.follow(engine)
    try:
        tracer.finish(engine, engine.run(limit))
        sys.stdout.flush()
        warn(f"Learned from {control.expanded:,} states.")
        if save:
            save_rules(control, save)
    except (Unsolved, Indistinct) as error:
        if isinstance(error, Unsolved):
            tracer.finish(engine, "interrupt")
        sys.stdout.flush()
        warn(str(error))
        return 1
    return 0 if engine.halted and engine.called != "failed" else 1


def load_and_warn(load: Callable[[], "Engine"]) -> "Engine":
    """Load the program. Its warnings, now and as it runs, go to standard error, once each."""
    given: set[str] = set()

    def warn_once(text: str) -> None:
        if text not in given:
            given.add(text)
            sys.stdout.flush()
            warn(f"warning: {text}")

    with warnings.catch_warnings(action="always", category=SourceWarning):
        warnings.showwarning = lambda message, *_, **__: warn_once(str(message))
        engine = load()
    engine.listen("on_warning", warn_once)
    return engine


def warn_of_several_halts(engine: "Engine") -> None:
    from memories.productions import Call

    halting = [rule.name for rule in engine.recognition if Call("halt", ()) in rule.actions]
    if len(halting) > 1:
        warn(f"warning: each of {', '.join(halting)} counts as the goal; see --failure")


def check_replaceable(path: Path) -> None:
    """Only an empty file, or rules that were saved like this before, may be written over."""
    files.check_writable(path)
    text = files.read_text(path) if path.is_file() else ""
    if text and not text.startswith(HEADING):
        raise CogarchError(f"{path} holds something other than saved rules; choose another name")


def save_rules(control: "SearchControl", path: Path) -> None:
    from cogarch.language import show
    from cogarch.programs import search_rules

    rules = search_rules(control)
    with files.write_atomically(path) as saved:
        saved.write("\n\n".join([HEADING, *map(show, rules)]).encode() + b"\n")
    warn(f"Saved {len(rules)} rules in {path}.")
