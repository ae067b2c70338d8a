"""Soar's language: reading rules and commands, carrying them out, and printing rules."""

from cogarch.language.loader import execute, load
from cogarch.language.printer import show, show_symbol
from cogarch.language.program import Program, parse, read_program, read_rules, read_text

__all__ = [
    "Program",
    "execute",
    "load",
    "parse",
    "read_program",
    "read_rules",
    "read_text",
    "show",
    "show_symbol",
]
