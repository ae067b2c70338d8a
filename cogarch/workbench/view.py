"""What the workbench answers with: text in a terminal, HTML in a notebook, or a data frame."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from cogarch.common.markup import Markup, joined, tag
from cogarch.common.text import printable
from cogarch.tables import Table
from cogarch.workbench.picture import Picture

Row: TypeAlias = Mapping[str, object]
WIDTH = 100  # of text

# Notebooks drop style sheets, and may be dark, so styles are inline and their colours translucent.
_CODE = "padding:8px 12px;margin:6px 0;background:rgba(128,128,128,0.1);white-space:pre-wrap"


class Code(NamedTuple):
    """Lines that are shown as they are. A notebook shows what `draw` gives instead, if anything."""

    text: str
    draw: Callable[[], Picture | None] | None = None


Part: TypeAlias = str | Code | Table


@dataclass(repr=False)
class View:
    """A titled answer. What it shows may be a summary; `rows` has all of it.

    >>> View("Boxes", ["There is one."], [{"box": "red"}])
    Boxes
    There is one.
    """

    title: str
    parts: Sequence[Part]
    rows: Sequence[Row] = field(default_factory=list)

    def to_pandas(self) -> Any:
        """Return `rows` as a pandas DataFrame."""
        return Table.of(self.rows).to_pandas()

    def __repr__(self) -> str:
        blocks = filter(None, map(_as_text, self.parts))
        return printable("\n".join((self.title, "\n\n".join(blocks))).rstrip())

    def _repr_html_(self) -> Markup:
        parts = tag("p", tag("strong", self.title)), *map(_as_html, self.parts)
        # Without these classes, Jupyter would set what stands between two $ as mathematics.
        return tag("div", *parts, class_="tex2jax_ignore mathjax_ignore")


def brief(rows: Sequence[Row], shown: int = 24) -> Table:
    """Return `rows` as a table, without the columns that hold nothing."""
    filled = {name for row in rows for name, cell in row.items() if cell not in (None, "")}
    return Table.of([{name: row[name] for name in row if name in filled} for row in rows], shown)


def counted(number: int, noun: str) -> str:
    """Return a number with its noun.

    >>> counted(1, "rule"), counted(1200, "rule")
    ('1 rule', '1,200 rules')
    """
    return f"{number:,} {noun}{'s' * (number != 1)}"


def listed(names: Iterable[str], most: int = 3) -> str:
    """Return the first few different names, and how many more there are.

    >>> listed("ab"), listed("abcde")
    ('a and b', 'a, b, c and 2 more')
    """
    every = list(dict.fromkeys(names))
    if len(every) > most:
        every[most:] = [f"{len(every) - most:,} more"]
    return " and ".join(filter(None, (", ".join(every[:-1]), *every[-1:])))


def _as_text(part: Part) -> str:
    if isinstance(part, str):
        return textwrap.fill(part, WIDTH, break_long_words=False, break_on_hyphens=False)
    return part.text if isinstance(part, Code) else repr(part) if part.rows else ""


def _as_html(part: Part) -> Markup:
    if isinstance(part, str):
        return tag("p", part, style="margin:6px 0;max-width:52em") if part else joined()
    if isinstance(part, Table):
        return Markup(part._repr_html_()) if part.rows else joined()
    if picture := part.draw and part.draw():
        return tag("div", picture._repr_html_())
    return tag("pre", part.text, style=_CODE) if part.text else joined()
