"""`cogarch why` and `cogarch debug`."""

import zipfile
from pathlib import Path

from cogarch.cli.options import Count, InputFile, ProgramOptions
from cogarch.cli.run import load_and_warn
from cogarch.common.console import say
from cogarch.errors import CogarchError, nearest

MOST_DECISIONS = 1000  # of a program that does not halt


def why(
    file: InputFile,
    /,
    *,
    decision: Count | None = None,
    rule: str | None = None,
    picture: Path | None = None,
    program: ProgramOptions = ProgramOptions(),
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
    """
    if file.is_file() and zipfile.is_zipfile(file):
        if rule is None or decision is not None or program.rules:
            raise CogarchError(f"{file} is a knowledge file: ask about one --rule in it")
        _explain_learned(file, rule, picture)
        return
    from cogarch import Workbench
    from cogarch.engine import Engine

    engine, last = Engine(), decision or MOST_DECISIONS
    load_and_warn(engine, file, program)
    bench = Workbench(engine)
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
    file: Path | None = None,
    /,
    *,
    program: ProgramOptions = ProgramOptions(),
) -> int:
    """Step through a Soar program at a prompt, with Soar's commands, breakpoints, and why.

    Parameters
    ----------
    file
        The program. Without one, use `source` or `sp` at the prompt.
    """
    from cogarch.engine import Engine
    from cogarch.workbench import Shell, Workbench

    shell = Shell(Workbench(Engine()))
    if file is not None:
        load_and_warn(shell.engine, file, program)
    elif program != ProgramOptions():
        raise CogarchError("--rules, --plugin and --seed need a program")
    else:
        shell.engine.listen("on_warning", lambda text: shell.complain(f"warning: {text}"))
    return shell.run()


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
