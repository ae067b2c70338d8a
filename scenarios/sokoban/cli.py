"""`cogarch sokoban`. Each command imports its kernels itself, so that `--help` is quick."""

from collections import Counter
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from cogarch.cli.console import say, track
from cogarch.cli.options import Count, Flag
from cogarch.errors import CogarchError
from cogarch.files import check_text_output, write_atomically
from scenarios.sokoban.levels import Level, pick, read_levels
from scenarios.sokoban.levels.writing import is_generated, numbered_entry
from scenarios.sokoban.options import LevelChoice, LevelFiles
from scenarios.sokoban.solve import solve
from scenarios.sokoban.why import debug, why

app = App(name="sokoban", help="Solve, generate and verify Sokoban levels.", version_flags=())
app.command(solve)
app.command(why)
app.command(debug)


@app.command
def generate(
    *,
    count: Count = 1,
    width: int = 10,
    height: int = 10,
    boxes: int = 4,
    seed: int = 0,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    overwrite: Flag = False,
) -> None:
    """Make new levels. Every one can be solved.

    Parameters
    ----------
    count
        How many levels.
    width
        Columns, the outer wall included.
    height
        Rows, the outer wall included.
    boxes
        Boxes in each level.
    seed
        The same seed gives the same levels, and another gives others.
    output
        A file to write, instead of standard output.
    overwrite
        Replace that file even if it holds something other than generated levels.
    """
    from scenarios.sokoban import generator

    def entry(number: int) -> str:
        board = generator.generate(f"{seed}/{number}", width=width, height=height, boxes=boxes)
        return numbered_entry(number, board)

    entries = map(entry, range(1, count + 1))
    if output is None or output == Path("-"):
        for text in entries:
            print(text, end="")
    else:
        check_text_output(output, None if overwrite else is_generated)
        with write_atomically(output) as file:
            file.writelines(text.encode() for text in track(entries, "Generating", count))


@app.command
def verify(files: LevelFiles, /, *, level: LevelChoice = (), moves: str | None = None) -> int:
    """Replay the solutions in level files. The exit status is 1 if any is wrong.

    Parameters
    ----------
    moves
        Check these LURD moves instead of the file's solutions.
    """
    levels = pick(read_levels(*files), level)
    if moves is not None and len(levels) > 1:
        raise CogarchError(f"--moves is for one level; choose among the {len(levels)} with --level")
    verdicts: Counter[str] = Counter()
    for chosen in track(levels, "Verifying"):
        verdicts.update(_judge(chosen, chosen.solutions if moves is None else (moves,)))
    if set(verdicts) == {"without a solution"}:
        raise CogarchError("there is no solution to verify; give one with --moves")
    say(", ".join(f"{count} {verdict}" for verdict, count in verdicts.items()))
    return 1 if verdicts["wrong"] or verdicts["invalid"] else 0


def _judge(level: Level, solutions: tuple[str, ...]) -> list[str]:
    """Print a line for each of a level's solutions, and return the verdicts."""
    from scenarios.sokoban import verify as judge

    if level.board is None:
        say(f"{level.title}: invalid: {level.error}")
        return ["invalid"]
    verdicts = []
    for lurd in solutions or ([""] if level.board.solved else []):
        try:
            moves = judge.verify(level.board, lurd)
        except judge.SolutionError as error:
            say(f"{level.title}: wrong: {error} ({level.file}:{level.line})")
            verdicts.append("wrong")
        else:
            pushes = sum(map(str.isupper, moves))
            say(f"{level.title}: correct, {len(moves)} moves, {pushes} pushes")
            verdicts.append("correct")
    return verdicts or ["without a solution"]
