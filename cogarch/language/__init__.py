"""Soar's language: reading rules and programs, loading them, and printing rules."""

from cogarch.language.loader import load
from cogarch.language.printer import show, show_symbol
from cogarch.language.program import Program, parse, read_program, read_rules, read_text

__all__ = [
    "Program",
    "load",
    "parse",
    "read_program",
    "read_rules",
    "read_text",
    "show",
    "show_symbol",
]
