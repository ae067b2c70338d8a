"""`cogarch distil`: a few general rules in place of what was learned."""

import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from cogarch.cli.console import say, warn
from cogarch.cli.options import Count, CountOrZero, Flag, InputFile, ProgramOptions, Repeated
from cogarch.errors import CogarchError
from cogarch.files import check_apart, check_writable


def distil(
    file: InputFile,
    /,
    *,
    rules: Count | None = None,
    output: Annotated[Path | None, Parameter(name=["--output", "-o"])] = None,
    values: Path | None = None,
    runs: CountOrZero | None = None,
    decisions: Count = 1000,
    plugin: Repeated[str] = (),
    seed: int | None = None,
    overwrite: Flag = False,
) -> None:
    """Turn a knowledge file's rules, or a Soar-RL program's values, into a few general rules.

    Parameters
    ----------
    file
        A knowledge file, or the program.
    rules
        The most rules to make. By default, 20 for a program, and for knowledge the fewest that
        choose about as well.
    output
        Write them here: as knowledge, or to be sourced after the program. Else they are printed.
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
    overwrite
        Let the knowledge that is written replace other knowledge.
    """
    if zipfile.is_zipfile(file) or file.suffix == ".zip":
        if values or runs is not None:
            raise CogarchError(f"--values and --runs are for a program, but {file} is knowledge")
        _distil_knowledge(file, rules, output, plugin, seed or 0, overwrite)
        return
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
    policy = distilling.distil(
        engine, rules or 20, decisions=decisions, seed=1 if seed is None else seed
    )
    if output:
        policy.save(output)
    else:
        say(f"{distilling.HEADING}\n\n{policy.text}")
    warn(repr(policy))


def _distil_knowledge(
    file: Path,
    rules: int | None,
    output: Path | None,
    plugins: Sequence[str],
    seed: int,
    overwrite: bool,
) -> None:
    from cogarch import Agent

    if output:
        check_apart({"--output": output}, (file,))
        check_writable(output)
    agent = Agent.load(file, plugins=plugins, seed=seed)
    distillation = agent.distil(rules)
    if output:
        agent.save(output, overwrite)
    else:
        say(agent.policy.text())
    warn(repr(distillation))
