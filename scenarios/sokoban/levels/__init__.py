"""Level files as people save them: plain text, SOK, SLC and Boxoban."""

from scenarios.sokoban.levels.level import Level, pick
from scenarios.sokoban.levels.reading import parse_levels, read_levels
from scenarios.sokoban.levels.writing import format_level, write_solutions

__all__ = ["Level", "format_level", "parse_levels", "pick", "read_levels", "write_solutions"]
