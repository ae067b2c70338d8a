"""`cogarch sokoban solve`."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from cogarch.cli.console import say, track, warn
from cogarch.cli.keeping import keeping, say_what_is_kept
from cogarch.cli.options import Count, Flag, JsonFlag
from cogarch.errors import CogarchError
from cogarch.files import check_text_output
from scenarios.sokoban.levels import pick, read_levels, write_solutions
from scenarios.sokoban.summary import say_result, say_summary

if TYPE_CHECKING:
    from scenarios.sokoban.report import Report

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
    as_json: JsonFlag = False,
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
    from scenarios.sokoban.setup import Result, Setup

    saver = Saver(save, load, overwrite) if save else None
    agent, setup = Setup(
        load=load,
        frozen=frozen,
        learner=learner,
        compiler=compiler,
        percepts=percepts,
        moves=moves,
        preset=preset,
        budget=budget,
        seed=seed,
        rules=tuple(rules or ()),
        rehearse=rehearse,
        repair=repair,
        plugins=tuple(map(load_plugin, plugin or ())),
        replay=bool(report),
    ).start()
    if trace:
        agent.listen("after_problem", lambda episode: (warn if as_json else say)(episode.trace()))
    if jobs > 1:
        played = setup.play_apart(levels, jobs)
    else:
        played = (setup.play(agent, one)[0] for one in levels)
    results: list[Result] = []
    page = _new_page() if report else None
    began = time.perf_counter()
    try:
        with keeping(agent, saver) as save_if_due:
            for result in track(played, "Solving", len(levels)):
                results.append(result._replace(replay=None))
                if page:
                    page.add(result)
                say_result(result, as_json, in_full=len(levels) <= FEW_LEVELS)
                save_if_due()
    finally:
        if solutions and results:
            found = (result.solution for result in results)
            write_solutions(solutions, list(zip(levels, found, strict=False)))
        if report and page and results:
            page.write(report)
    if not as_json:
        say_summary(results, time.perf_counter() - began)
        say_what_is_kept(agent, saver)
    return 0 if all(result.solved for result in results) else 1


def _check_output(option: str, path: Path | None, used: Sequence[str | Path | None]) -> None:
    if path:
        if path.resolve() in [Path(name).resolve() for name in used if name]:
            raise CogarchError(f"{option} would replace {path}, which this run uses")
        check_text_output(path)


def _new_page() -> "Report":
    from scenarios.sokoban.report import Report

    return Report()
