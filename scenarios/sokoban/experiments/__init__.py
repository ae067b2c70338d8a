"""Sokoban for scripted scenarios. The files beside this one are the shipped scenarios."""

import warnings
from collections.abc import Sequence
from pathlib import Path

from cogarch import Domain, Problem
from scenarios.sokoban.generator import generate
from scenarios.sokoban.levels import pick, read_levels
from scenarios.sokoban.setup import PAPER
from scenarios.sokoban.world import Sokoban


def _read(paths: Sequence[Path], choices: Sequence[str]) -> list[Problem]:
    levels = pick(read_levels(*paths), choices)
    for level in levels:
        if level.board is None:
            warnings.warn(f"{level.title} is invalid, and left out: {level.error}", stacklevel=1)
    return [Problem(level.title, level.board) for level in levels if level.board]


SOKOBAN = Domain(Sokoban, _read, generate, {"paper": PAPER})
