"""`cogarch why` and `cogarch debug`."""

import sys
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from cogarch.cli.console import printable, say
from cogarch.cli.options import Count
from cogarch.cli.run import load_and_warn
from cogarch.errors import CogarchError, nearest

if TYPE_CHECKING:
    from cogarch.workbench import Workbench

MOST_DECISIONS = 1000  # of a program that does not halt


def why(
    file: Annotated[Path, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    decision: Count | None = None,
    rule: str | None = None,
    picture: Path | None = None,
    rules: tuple[Path, ...] = (),
    plugin: tuple[str, ...] = (),
    seed: int | None = None,
) -> None:
    """Explain a decision of a Soar program, why a rule did not fire, or a learned rule.

    Parameters
    ----------
    file
        A Soar program, or a knowledge file made by `--save`.
    decision
        The decision to explain. By default the last, of at most 1000.
    rule
        In a program, show which of its conditions fails at the decision. In a knowledge file,
        show its evidence.
    picture
        Write an SVG file: of working memory at the decision, or of the learned rule.
    rules
        A file of further productions, loaded after the program. May be repeated.
    plugin
        A .py file or a module, with productions or functions in Python. May be repeated.
    seed
        For random choices. By default, the program's srand, or else 1.
    """
    if file.is_file() and zipfile.is_zipfile(file):
        if rule is None or decision is not None or rules:
            raise CogarchError(f"{file} is a knowledge file: ask about one --rule in it")
        _explain_learned(file, rule, picture)
        return
    bench = _bench(file, lambda _: None, seed, plugin, rules)
    engine, last = bench.engine, decision or MOST_DECISIONS
    if rule is not None:
        engine.known_rule(rule)
    # A rule is asked about as the decision is about to be made, when it could still have a say.
    bench.run(last - 1 if rule else last)
    while rule and engine.phase != "decide" and not engine.halted and engine.decisions == last - 1:
        bench.step("phase")
    if decision is not None and engine.decisions < (decision - 1 if rule else decision):
        raise CogarchError(f"there is no decision {decision}: it stops after {engine.decisions}")
    say(repr(bench.why_not(rule) if rule else bench.why()))
    if picture:
        bench.working_picture().save(picture)


def debug(
    file: Path,
    /,
    *,
    rules: tuple[Path, ...] = (),
    plugin: tuple[str, ...] = (),
    seed: int | None = None,
) -> int:
    """Step through a Soar program at a prompt, with breakpoints, its memories, and why.

    Parameters
    ----------
    file
        The program.
    rules
        A file of further productions, loaded after the program. May be repeated.
    plugin
        A .py file or a module, with productions or functions in Python. May be repeated.
    seed
        For random choices. By default, the program's srand, or else 1.
    """
    from cogarch.workbench import Shell

    bench = _bench(file, lambda text: sys.stdout.write(printable(text)), seed, plugin, rules)
    return Shell(bench).run()


def _bench(
    file: Path,
    write: Callable[[str], object],
    seed: int | None,
    plugins: tuple[str, ...],
    rules: tuple[Path, ...],
) -> "Workbench":
    from cogarch import Workbench
    from cogarch.workbench.tracer import loaded

    return Workbench(load_and_warn(partial(loaded, file, write, seed, "soar", plugins, rules)))


def _explain_learned(file: Path, name: str, picture: Path | None) -> None:
    from dataclasses import replace

    from cogarch import Knowledge
    from cogarch.workbench import explain_rule, rule_picture

    known = Knowledge.read(file)
    rules = {rule.name: rule for rule in known.rules}
    if name not in rules:
        raise CogarchError(f"{file} has no rule called {name}: {nearest(name, rules)}")
    rule = replace(rules[name], percepts=known.percepts)
    say(repr(explain_rule(rule)))
    if picture:
        rule_picture(rule).save(picture)
