"""`cogarch distil`: a few general rules in place of what was learned."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from cogarch.cli.console import say, warn
from cogarch.cli.options import Count, CountOrZero, InputFile, ProgramOptions, Repeated
from cogarch.files import check_apart


def distil(
    file: InputFile,
    /,
    *,
    rules: Count = 20,
    output: Annotated[Path | None, Parameter(name=["--output", "-o"])] = None,
    values: Path | None = None,
    runs: CountOrZero | None = None,
    decisions: Count = 1000,
    plugin: Repeated[str] = (),
    seed: int | None = None,
) -> None:
    """Turn a Soar-RL program's values into a few general rules, for here and for Soar.

    Parameters
    ----------
    file
        The program.
    rules
        The most rules to make.
    output
        Write them here, to be sourced after the program. By default they are printed.
    values
        Start from the values that `cogarch run --values` saved. The file is only read.
    runs
        Train for so many runs first. By default 200, or none with --values.
    decisions
        The most decisions in one run.
    plugin
        A .py file or a module, with productions or functions in Python. May be repeated.
    seed
        For random choices. By default, the program's srand, or else 1.
    """
    from cogarch.cli.run import load_and_warn
    from cogarch.engine import Engine
    from cogarch.language.saved_text import check_replaceable
    from cogarch.language.saved_values import load_values
    from cogarch.programs import distilling

    if output:
        check_apart({"--output": output}, (file, values))
        check_replaceable(output, distilling.HEADING)
    engine = Engine()

    def read_values() -> None:
        if values:
            load_values(engine, values)

    load_and_warn(engine, file, ProgramOptions(plugin=plugin, seed=seed), loaded=read_values)
    for _ in range((0 if values else 200) if runs is None else runs):
        engine.reset()
        engine.run(decisions)
    policy = distilling.distil(engine, rules, decisions=decisions, seed=1 if seed is None else seed)
    if output:
        policy.save(output)
    else:
        say(f"{distilling.HEADING}\n\n{policy.text}")
    warn(repr(policy))
