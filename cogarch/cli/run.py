"""`cogarch run`: run a Soar program."""

import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from cogarch import files
from cogarch.cli.console import printable, warn
from cogarch.cli.memory_files import MemoryFiles, MemoryOptions
from cogarch.cli.options import (
    Count,
    CountOrZero,
    Flag,
    InputFile,
    JsonFlag,
    ProgramOptions,
    Repeated,
)
from cogarch.errors import CogarchError, SourceError, SourceWarning

if TYPE_CHECKING:
    from cogarch.engine import Engine

JSON_DECISIONS = 1000


def run(
    file: InputFile,
    /,
    *,
    decisions: CountOrZero | None = None,
    program: ProgramOptions = ProgramOptions(),
    choice: Literal["soar", "portable"] = "soar",
    as_json: JsonFlag = False,
    runs: Count = 1,
    memory: MemoryOptions = MemoryOptions(),
    learn: Flag = False,
    practice: Repeated[Path] = (),
    failure: Repeated[str] = (),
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
    choice
        Choose among indifferent operators as Soar does, or by a rule that any Soar can follow.
    as_json
        Print one JSON object, with the decisions and the output, and nothing else.
    runs
        Run so many times, with init-soar between, as to train Soar-RL. The last is shown in full.
    learn
        Where operators tie or are indifferent, learn which lead soonest to a halt.
    practice
        With --learn, a smaller program to learn general rules from first. May be repeated.
    failure
        With --learn, a rule whose firing means that the problem is lost. May be repeated.
    budget
        With --learn, the most states to expand.
    save
        With --learn, write what was learned to this file, as Soar rules.
    """
    from cogarch.engine import Engine
    from cogarch.language.running import PlainHost
    from cogarch.workbench.tracer import Record, Transcript

    for name, given in {"save": save, "failure": failure, "practice": practice}.items():
        if given and not learn:
            raise CogarchError(f"--{name} needs --learn")
    if save:
        check_replaceable(save)
    tracer = (Record if as_json else Transcript)(lambda text: sys.stdout.write(printable(text)))
    limit = JSON_DECISIONS if as_json and decisions is None else decisions
    engine = Engine(choice=choice, write=tracer.write)
    host = PlainHost(engine, limit)
    engine.session.host = None if learn else host
    kept = MemoryFiles(engine, memory, file, *program.rules)

    def ready() -> None:
        kept.open()
        if runs == 1:
            tracer.follow(engine)

    try:
        load_and_warn(engine, file, program, ready, kept.start)
    except SourceError:
        if as_json:
            tracer.finish(Engine(), "load-error")
        raise
    if not learn:
        try:
            if runs > 1:
                train(engine, kept, runs - 1, limit, quiet=as_json)
                tracer.follow(engine)
            if limit is not None or runs > 1 or not host.has_run:  # or the file runs itself
                kept.run(None if limit is None else max(0, limit - engine.control.cycles))
        finally:
            kept.save()
        tracer.finish(engine, engine.stop or "limit")
        return 0

    from cogarch.cli.learning import ProgramLearner
    from cogarch.programs.exact import Indistinct
    from cogarch.programs.world import Unsolved

    kept.refuse_for("--learn", runs)
    control = ProgramLearner(engine, practice, program, failure, budget)
    if not failure:
        warn_of_several_halts(engine)
    try:
        tracer.finish(engine, control.run(limit))
        sys.stdout.flush()
        warn(f"Learned from {control.expanded:,} states.")
        if save:
            control.save(save)
    except (Unsolved, Indistinct) as error:
        if isinstance(error, Unsolved):
            tracer.finish(engine, "interrupt")
        sys.stdout.flush()
        warn(str(error))
        return 1
    return 0 if engine.halted and engine.called != "failed" else 1


def train(engine: "Engine", kept: MemoryFiles, runs: int, limit: int | None, quiet: bool) -> None:
    """Make the runs before the last, with a line for each."""
    from cogarch.workbench.tracer import ENDINGS

    enabled, engine.session.enabled = engine.session.enabled, False
    for number in range(1, runs + 1):
        kept.run(limit)
        earned = getattr(engine.modules.get("rl"), "total_reward", None)
        reward = "" if earned is None else f", with a reward of {earned:g}"
        if not quiet:
            ending = ENDINGS[engine.stop or "limit"].lower()
            print(f"Run {number}: {ending} after {engine.decisions:,} decisions{reward}.")
        engine.reset()
    engine.session.enabled = enabled


def load_and_warn(
    engine: "Engine",
    file: Path,
    options: ProgramOptions,
    ready: Callable[[], object] = lambda: None,
    loaded: Callable[[], object] = lambda: None,
) -> None:
    """Load the program. Its warnings, now and as it runs, go to standard error, once each."""
    from cogarch.workbench.tracer import prepare

    given: set[str] = set()

    def warn_once(text: str) -> None:
        if text not in given:
            given.add(text)
            sys.stdout.flush()
            warn(f"warning: {text}")

    engine.listen("on_warning", lambda text: warn_once(text) if engine.session.warnings else None)
    with warnings.catch_warnings(action="always", category=SourceWarning):
        warnings.showwarning = lambda message, *_, **__: warn_once(str(message))
        prepare(engine, file, options.seed, options.plugin, options.rules, ready)
        loaded()


def warn_of_several_halts(engine: "Engine") -> None:
    from memories.productions import Call

    halting = [rule.name for rule in engine.recognition if Call("halt", ()) in rule.actions]
    if len(halting) > 1:
        warn(f"warning: each of {', '.join(halting)} counts as the goal; see --failure")


def check_replaceable(path: Path) -> None:
    """Only an empty file, or rules that were saved like this before, may be written over."""
    from cogarch.cli.learning import HEADING

    files.check_writable(path)
    text = files.read_text(path) if path.is_file() else ""
    if text and not text.startswith(HEADING):
        raise CogarchError(f"{path} holds something other than saved rules; choose another name")
