"""Tables that print in a terminal, draw themselves in a notebook, and turn into data frames."""

from cogarch.tables.table import SHOWN, Table

__all__ = ["SHOWN", "Table"]
