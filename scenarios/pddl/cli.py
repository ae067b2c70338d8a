"""`cogarch pddl`."""

import os
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from cyclopts import App

from cogarch.cli.console import say
from cogarch.cli.options import InputFile, SolveOptions
from cogarch.cli.solving import Attempt, solve_all
from cogarch.errors import CogarchError, SourceError
from cogarch.files import check_apart, check_text_output, name_of, read_text, write_atomically
from scenarios.pddl.folders import DOMAIN_FILE, problems_in

if TYPE_CHECKING:
    from cogarch import Agent

app = App(name="pddl", help="Learn a planning domain, and solve its problems.", version_flags=())


@app.command
def solve(
    domain: Path,
    /,
    *problems: InputFile,
    plans: Path | None = None,
    options: SolveOptions = SolveOptions(),
) -> int:
    """Solve planning problems in order, and learn. The exit status is 1 if any is unsolved.

    Parameters
    ----------
    domain
        The domain's PDDL file.
    problems
        The problems' files, or folders of them. To learn, give small ones first.
    plans
        Write each plan to this folder, as the planning competition has them.
    """
    from scenarios.pddl import Pddl, PddlDomain, PddlProblem

    if not problems:
        raise CogarchError("give one or more problem files after the domain")
    problems = tuple(file for path in problems for file in _files(path, domain))
    options.check_outputs(domain, *problems)
    parsed, files = PddlDomain.read(domain), _plan_files(plans, problems)
    for problem in problems:
        if str(problem) != "-":
            problem.stat()  # a name that is mistyped should not show after minutes of learning
    for file in files.values():
        check_apart({"--plans": file}, (domain, *problems, options.load, options.save))
        check_text_output(file, replaceable=lambda text: options.overwrite or _is_plan(text))
    piped = read_text("-") if Path("-") in problems else ""

    def start() -> "Agent":
        agent = options.agent()
        agent.attach(Pddl(parsed, PddlProblem.empty(parsed)))  # other knowledge is refused at once
        return agent

    def play(agent: "Agent", path: Path) -> Attempt:
        try:
            text = piped if str(path) == "-" else read_text(path)
            world = Pddl(parsed, PddlProblem(parsed, text, name_of(path)))
        except SourceError as error:
            nothing = {"plan": None, "expanded": 0, "impasses": 0, "seconds": 0.0}
            fields = {"problem": name_of(path), "solved": False, **nothing, "reason": "invalid"}
            return Attempt(fields, str(error))
        episode = agent.solve(world, name_of(path))
        plan = [*map(str, episode.actions)] if episode.solved else None
        return Attempt.of(episode, plan=plan)._replace(extra=plan and world.cost(plan))

    def record(path: Path, attempt: Attempt) -> None:
        if path in files and (plan := attempt.fields["plan"]) is not None:
            unit = attempt.extra in (None, [])
            cost = f"{len(plan)} (unit cost)" if unit else f"{attempt.extra:.15g} (general cost)"
            with write_atomically(files[path]) as file:
                file.write("\n".join([*plan, f"; cost = {cost}\n"]).encode())

    return solve_all(problems, options, start, play, record)


@app.command
def example(folder: Path, /) -> None:
    """Write a courier's domain, some small problems to learn from, and a large one.

    Parameters
    ----------
    folder
        Where to write them. No file that holds something else is replaced.
    """
    from scenarios.pddl.courier import DOMAIN, LARGE, TINY, problem_text

    texts = {DOMAIN_FILE: DOMAIN, "large.pddl": problem_text(0, *LARGE)}
    texts |= {f"small/p{n + 1}.pddl": problem_text(f"0/{n}", *size) for n, size in enumerate(TINY)}
    (folder / "small").mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        if (file := folder / name).exists() and read_text(file) != text:
            raise CogarchError(f"{file} holds something else: give another folder")
    for name, text in texts.items():
        with write_atomically(folder / name) as written:
            written.write(text.encode())
    say(f"Wrote {DOMAIN_FILE}, {len(TINY)} problems in small/, and large.pddl, in {folder}.")


def _files(path: Path, domain: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if not (files := [file for file in problems_in(path) if not file.samefile(domain)]):
        raise CogarchError(f"{path} has no problem files, which end in .pddl")
    return files


def _plan_files(folder: Path | None, problems: tuple[Path, ...]) -> dict[Path, Path]:
    """Name a plan for its problem. If two have one name, the folders that tell them apart stay."""
    if folder is None:
        return {}
    distinct = list(dict.fromkeys(problems))
    names = [Path(problem.name if str(problem) != "-" else "stdin") for problem in distinct]
    if max(Counter(name.stem for name in names).values()) > 1:
        whole = [problem.resolve() for problem in distinct]
        names = [each.relative_to(os.path.commonpath([p.parent for p in whole])) for each in whole]
    files = [folder / name.with_suffix(".plan") for name in names]
    if len(set(files)) < len(files):
        raise CogarchError("--plans would write two problems' plans to one file: rename one")
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
    return dict(zip(distinct, files, strict=True))


def _is_plan(text: str) -> bool:
    lines = text.splitlines()
    return all(line.startswith(("(", ";")) for line in lines) and "; cost = " in text
