"""`cogarch sokoban solve`."""

import json
import statistics
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter, validators

from cogarch.cli.console import say, track, warn
from cogarch.errors import CogarchError
from cogarch.files import check_writable
from scenarios.sokoban.levels import pick, read_levels, write_solutions

if TYPE_CHECKING:
    from scenarios.sokoban.report import Report
    from scenarios.sokoban.setup import Result

Flag = Annotated[bool, Parameter(negative=())]
Count = Annotated[int, Parameter(validator=validators.Number(gte=1))]
FEW_LEVELS = 10  # up to so many, people are shown each solution


def solve(
    files: list[str],
    /,
    *,
    load: Path | None = None,
    save: Path | None = None,
    overwrite: Flag = False,
    frozen: Flag = False,
    learner: str | None = None,
    compiler: str | None = None,
    percepts: str | None = None,
    moves: Annotated[bool | None, Parameter(negative="--pushes")] = None,
    preset: Literal["paper"] | None = None,
    rules: list[Path] | None = None,
    plugin: list[str] | None = None,
    rehearse: bool = True,
    repair: bool = True,
    level: list[str] | None = None,
    budget: Count = 1_000_000,
    jobs: Count = 1,
    seed: int = 0,
    solutions: Path | None = None,
    report: Path | None = None,
    trace: Flag = False,
    as_json: Annotated[Flag, Parameter(name="--json")] = False,
) -> int:
    """Play levels through the decision cycle, and learn. The exit status is 1 if any is unsolved.

    Parameters
    ----------
    files
        Level files or folders; `-` is standard input.
    load
        Start from this knowledge file.
    save
        Write the knowledge here: every minute, on Ctrl-C, and at the end.
    overwrite
        Let `--save` replace a file that was not loaded.
    frozen
        Still resolve impasses, but change no rule.
    learner
        `sweep` (the default), `q-learning`, `rgoal`, or a plug-in's.
    compiler
        `boosted` (the default), `paper`, or a plug-in's.
    percepts
        `informed` (the default), `local`, `coordinates`, or a plug-in's.
    moves
        Operators are single moves, instead of pushes.
    preset
        As in the paper: single moves, `coordinates`, `q-learning`, and its trees.
    rules
        A file of your own productions. May be repeated.
    plugin
        A .py file or a module, with productions, percepts or other parts. May be repeated.
    rehearse
        Check advice in a problem space before acting on it.
    repair
        Mend learned rules that mislead.
    level
        Only this level: a title, or numbers such as `3` or `2-5,9`. May be repeated.
    budget
        The most states to expand for one level.
    jobs
        Processes to solve in; needs `--frozen`. The results do not depend on it.
    seed
        The same seed gives the same run.
    solutions
        Write the levels and their solutions to this file, in SOK form.
    report
        Write an HTML page that replays each level, with the rules behind each step.
    trace
        Show each impasse and action, with RGoal's calls and returns.
    as_json
        Print one object a level, and nothing else.
    """
    if jobs > 1 and not frozen:
        raise CogarchError("--jobs needs --frozen: an agent that learns plays one level at a time")
    if jobs > 1 and trace:
        raise CogarchError("--trace follows one agent, so it cannot be used with --jobs")
    levels = pick(read_levels(*files), level or ())
    _check_output("--solutions", solutions, [*files, load, save, *(rules or ())])
    _check_output("--report", report, [*files, load, save, solutions, *(rules or ())])
    from cogarch import Saver
    from cogarch.plugins import load_plugin
    from scenarios.sokoban.setup import Setup

    saver = Saver(save, load, overwrite) if save else None
    chosen = load, frozen, learner, compiler, percepts, moves, preset, budget, seed
    plugins = tuple(map(load_plugin, plugin or ()))
    agent, setup = Setup(
        *chosen, tuple(rules or ()), rehearse, repair, plugins, bool(report)
    ).start()
    if trace:
        agent.listen("after_problem", lambda episode: (warn if as_json else say)(episode.trace()))
    played = (
        setup.play_apart(levels, jobs)
        if jobs > 1
        else (setup.play(agent, one)[0] for one in levels)
    )
    results: list[Result] = []
    page = _new_page() if report else None
    began = time.perf_counter()
    try:
        for result in track(played, "Solving", len(levels)):
            results.append(result._replace(replay=None))
            if page:
                page.add(result)
            _report(result, as_json, len(levels) <= FEW_LEVELS)
            if saver:
                saver.save_if_due(agent)
    finally:
        if saver:
            saver.save(agent)
        if solutions and results:
            write_solutions(
                solutions, list(zip(levels, (r.solution for r in results), strict=False))
            )
        if report and page and results:
            page.write(report)
    if not as_json:
        _summarise(results, time.perf_counter() - began)
        say(f"{len(agent.rules):,} learned rules" + (f", saved in {saver.path}." if saver else "."))
    return 0 if all(result.solved for result in results) else 1


def _check_output(option: str, path: Path | None, used: Sequence[str | Path | None]) -> None:
    if path:
        check_writable(path)
        if path.resolve() in [Path(name).resolve() for name in used if name]:
            raise CogarchError(f"{option} would replace {path}, which this run uses")


def _new_page() -> "Report":
    from scenarios.sokoban.report import Report

    return Report()


def _report(result: "Result", as_json: bool, in_full: bool) -> None:
    if as_json:
        fields = result._asdict()
        del fields["note"], fields["replay"]
        if result.solved:
            del fields["reason"]
        print(json.dumps(fields), flush=True)
        if result.reason == "invalid":
            warn(result.note)
    elif not result.solved:
        say(f"{result.level}: {result.reason}: {result.note}")
    elif in_full:
        say(f"{result.level}: {result.solution or 'solved already'}")


def _summarise(results: Sequence["Result"], seconds: float) -> None:
    reasons = Counter(result.reason for result in results if not result.solved)
    unsolved = ", ".join(f"{count:,} {reason}" for reason, count in reasons.items())
    solved = len(results) - reasons.total()
    say(
        f"Solved {solved:,} of {len(results):,} in {seconds:.1f} s"
        + (f" ({unsolved})." if unsolved else ".")
    )
    fifth = len(results) // 5
    effort = (
        f"{statistics.fmean(result.expanded for result in results):,.0f} states expanded a level"
    )
    if fifth > 1:
        first, last = (
            statistics.fmean(r.expanded for r in part)
            for part in (results[:fifth], results[-fifth:])
        )
        effort += f" (first {fifth:,}: {first:,.0f}; last {fifth:,}: {last:,.0f})"
    alone = sum(result.solved and not result.impasses for result in results)
    say(f"{effort}; {alone:,} solved with no impasse.")
