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
) -> int:
    """Play levels through the decision cycle, and learn. The exit status is 1 if any is unsolved.

    Parameters
    ----------
    solutions
        Write the levels and their solutions to this file, in SOK form.
    """
    every = read_levels(*files)
    levels = pick(every, sokoban.level)
    options.check_outputs(*{level.file for level in every}, solutions=solutions)
    if solutions:
        check_text_output(solutions, None if options.overwrite else is_solutions)
    setup, scene = sokoban.setup(options), None
    in_full = len(levels) <= FEW_LEVELS
    played: list[tuple[Level, str | None]] = []
    if options.report:
        from scenarios.sokoban.scene import BoardScene

        scene = BoardScene()

    def start() -> "Agent":
        nonlocal setup
        agent, setup = setup.start()  # the knowledge may settle the percepts
        return agent

    def play(agent: "Agent", level: Level) -> Attempt:
        return _attempt(setup.play(agent, level)[0], in_full)._replace(file=Path(level.file).name)

    def record(level: Level, attempt: Attempt) -> None:
        played.append((level, attempt.fields["solution"]))

    try:
        return solve_all(levels, options, start, play, record, "level", scene)
    finally:
        if solutions and played:
            write_solutions(solutions, played)


def _attempt(result: "Result", in_full: bool) -> Attempt:
    fields = result._asdict()
    del fields["note"]
    if not result.inner:
        del fields["inner"]
    if not result.solved:
        return Attempt(fields, f"{result.level}: {result.reason}: {result.note}")
    del fields["reason"]
    line = f"{result.level}: {result.solution or 'solved already'}"
    return Attempt(fields, line if in_full else "")
