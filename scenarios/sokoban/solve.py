"""`cogarch sokoban solve`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from cogarch.cli.options import SolveOptions
from cogarch.cli.solving import Attempt, solve_all
from cogarch.errors import CogarchError
from cogarch.files import check_text_output
from scenarios.sokoban.levels import Level, pick, read_levels, write_solutions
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
    levels = pick(read_levels(*files), sokoban.level)
    used = [*files, options.load, options.save, *options.rules]
    _check_output("--solutions", solutions, used)
    _check_output("--report", report, [*used, solutions])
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


def _check_output(option: str, path: Path | None, used: Sequence[str | Path | None]) -> None:
    if path:
        if path.resolve() in [Path(name).resolve() for name in used if name]:
            raise CogarchError(f"{option} would replace {path}, which this run uses")
        check_text_output(path)
