"""From paths to levels: folders, the choice of format, and files that must be refused."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from cogarch.files import AnyPath, name_of, read_text
from scenarios.sokoban.board import LEGEND, LevelError
from scenarios.sokoban.levels.level import Level
from scenarios.sokoban.levels.slc import parse_slc
from scenarios.sokoban.levels.text import parse_text

_LEVEL_FILE = re.compile(r"[^.].*\.(txt|xsb|sok|slc|xml|[0-9]+)", re.IGNORECASE)
_XML = re.compile(r"\s*<(\?xml|!DOCTYPE|!--|SokobanLevels|LevelCollection)")
_DIALECTS = {
    "draws walls with +": re.compile(r"^ *+\+{3,}+[+ ]*+\n *+\+", re.MULTILINE),
    "is a map of digits": re.compile(r"^(?:(?:[ ,]*+[0-9]){3}[ ,0-9]*+(?:\n|\Z)){3}", re.MULTILINE),
}


def read_levels(*paths: AnyPath) -> list[Level]:
    r"""Read the levels of files and folders, in order; `-` is standard input.

    A malformed level comes back with its `error`. Raise LevelError for a file or folder that
    holds no level, or is in a dialect that would be misread, and OSError if it cannot be read.
    If there are several files, a level without a title is named after its own.

    >>> _ = Path("mine.xsb").write_text("; Easy\n#####\n#@$.#\n#####\n")
    >>> [level.title for level in read_levels("mine.xsb")]
    ['Easy']
    """
    levels: list[Level] = []
    for path in paths:
        if os.fspath(path) != "-" and Path(path).is_dir():
            levels += _read_folder(Path(path))
        else:
            levels += parse_levels(read_text(path), name_of(path))
    return _named_by_file(levels)


def parse_levels(text: str, file: str = "<text>") -> list[Level]:
    r"""Return the levels in `text`, as `read_levels` does for a file.

    >>> [level.solutions for level in parse_levels("5#|#@$.#|5#\nSolution: R")]
    [('R',)]
    """
    levels = _parse(text, file)
    if not levels:
        raise LevelError("there is no Sokoban level in this file", file, hint=LEGEND)
    return levels


def _parse(text: str, file: str) -> list[Level]:
    levels = parse_slc(text, file) if _XML.match(text) else parse_text(text, file)
    if not any(level.board for level in levels):
        for dialect, sign in _DIALECTS.items():
            if found := sign.search(text):
                line = text.count("\n", 0, found.start()) + 1
                raise LevelError(f"this file {dialect}, which is not read", file, line, hint=LEGEND)
    return levels


def _named_by_file(levels: list[Level]) -> list[Level]:
    """Among the levels of several files, a bare number would not say which level is meant."""
    sizes = Counter(level.file for level in levels)
    if len(sizes) == 1:
        return levels
    stems = {file: Path(file).stem for file in sizes}
    sharing = Counter(stems.values())  # as screen.1 and screen.2 do

    def named(level: Level) -> Level:
        name = stems[level.file] if sharing[stems[level.file]] == 1 else level.file
        return replace(level, title=name if sizes[level.file] == 1 else f"{name} {level.number}")

    return [level if level.titled else named(level) for level in levels]


def _read_folder(folder: Path) -> list[Level]:
    """A read-me may lie beside the levels, so here a file without any is passed over."""
    levels = [level for file in _files(folder) for level in _parse(read_text(file), str(file))]
    if not levels:
        hint = "level files end in .txt, .xsb, .sok or .slc"
        raise LevelError("there is no Sokoban level in this folder", str(folder), hint=hint)
    return levels


def _files(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir(), key=_natural_order):
        if path.is_file() and _LEVEL_FILE.fullmatch(path.name):
            yield path
        elif path.is_dir() and not path.is_symlink() and not path.name.startswith("."):
            yield from _files(path)


def _natural_order(path: Path) -> tuple[str, str]:
    """Put level2 before level10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), path.name.casefold()), path.name
