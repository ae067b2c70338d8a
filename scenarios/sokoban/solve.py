"""`cogarch sokoban solve`."""

from pathlib import Path
from typing import TYPE_CHECKING

from cogarch.cli.options import SolveOptions
from cogarch.cli.solving import Attempt, solve_all
from cogarch.files import check_text_output
from scenarios.sokoban.levels import Level, pick, read_levels, write_solutions
from scenarios.sokoban.levels.writing import is_solutions
from scenarios.sokoban.options import LevelFiles, SokobanOptions

if TYPE_CHECKING:
    from cogarch import Agent
    from scenarios.sokoban.setup import Result

FEW_LEVELS = 10  # up to so many, people are shown each solution


def solve(
    files: LevelFiles,
    /,
    *,
    options: SolveOptions = SolveOptions(),
    sokoban: SokobanOptions = SokobanOptions(),
    solutions: Path | None = None,
    report: Path | None = None,
) -> int:
    """Play levels through the decision cycle, and learn. The exit status is 1 if any is unsolved.

    Parameters
    ----------
    solutions
        Write the levels and their solutions to this file, in SOK form.
    report
        Write an HTML page that replays each level, with the rules behind each step.
    """
    every = read_levels(*files)
    levels = pick(every, sokoban.level)
    options.check_outputs(*{level.file for level in every}, solutions=solutions, report=report)
    for path, is_ours in (solutions, is_solutions), (report, _is_report):
        if path:
            check_text_output(path, None if options.overwrite else is_ours)
    setup = sokoban.setup(options, replay=bool(report))
    in_full = len(levels) <= FEW_LEVELS
    played: list[tuple[Level, str | None]] = []
    if report:
        from scenarios.sokoban.report import Report

        page = Report()

    def start() -> "Agent":
        nonlocal setup
        agent, setup = setup.start()  # the knowledge may settle the percepts
        return agent

    def play(agent: "Agent", level: Level) -> Attempt:
        return _attempt(setup.play(agent, level)[0], in_full)

    def record(level: Level, attempt: Attempt) -> None:
        played.append((level, attempt.fields["solution"]))
        if report:
            page.add(attempt.extra)

    try:
        return solve_all(levels, options, start, play, record, noun="level")
    finally:
        if solutions and played:
            write_solutions(solutions, played)
        if report and played:
            page.write(report)


def _attempt(result: "Result", in_full: bool) -> Attempt:
    fields = result._asdict()
    del fields["note"], fields["replay"]
    if not result.solved:
        return Attempt(fields, f"{result.level}: {result.reason}: {result.note}", result)
    del fields["reason"]
    line = f"{result.level}: {result.solution or 'solved already'}"
    return Attempt(fields, line if in_full else "", result)


def _is_report(text: str) -> bool:
    return "<title>cogarch: " in text[:2000]
