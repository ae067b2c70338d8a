"""Symbols, productions as data, and the four memories (solver paper, section 2.1)."""
