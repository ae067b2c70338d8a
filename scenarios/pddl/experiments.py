"""PDDL for scripted scenarios. A stage's `levels` are problem files, or folders of them."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cogarch import CogarchError, Domain, Problem
from cogarch.files import read_text
from scenarios.pddl.domain import PddlDomain
from scenarios.pddl.folders import DOMAIN_FILE, problems_in
from scenarios.pddl.problem import PddlProblem
from scenarios.pddl.world import Pddl


class Files(NamedTuple):
    """A domain and a problem, each as its text and its name, so that they travel to any process."""

    domain: tuple[str, str]
    problem: tuple[str, str]


def _world(problem: Files | str | Path) -> Pddl:
    files = problem if isinstance(problem, Files) else _files(Path(problem))
    domain = PddlDomain(*files.domain)
    return Pddl(domain, PddlProblem(domain, *files.problem))


def _files(problem: Path) -> Files:
    beside = (folder / DOMAIN_FILE for folder in problem.absolute().parents)
    domain = next((path for path in beside if path.is_file()), None)
    if domain is None:
        raise CogarchError(f"{problem}: there is no {DOMAIN_FILE} in its folder, or one above it")
    return Files((read_text(domain), DOMAIN_FILE), (read_text(problem), problem.name))


def _read(paths: Sequence[Path], choices: Sequence[str]) -> list[Problem]:
    found = [file for path in paths for file in (problems_in(path) if path.is_dir() else [path])]
    files = [file for choice in choices for file in _picked(found, choice)] if choices else found
    return [Problem(file.stem, _files(file)) for file in files]


def _picked(files: list[Path], choice: str) -> list[Path]:
    span = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", choice)
    picked = [file for file in files if choice in (file.name, file.stem)]
    if span and not picked and 1 <= int(span[1]) <= int(span[2] or span[1]) <= len(files):
        picked = files[int(span[1]) - 1 : int(span[2] or span[1])]
    if not picked:
        raise CogarchError(
            f"{choice} is no name, number or range among these {len(files)} problems"
        )
    return picked


PDDL = Domain(_world, _read)
