"""Pictures as SVG, and the few shapes that they are made of."""

from __future__ import annotations

import base64
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cogarch.common.markup import Markup, tag
from cogarch.common.text import printable
from cogarch.errors import CogarchError
from cogarch.files import AnyPath, write_atomically

Point = tuple[float, float]

INK, GREY, RULE, PAPER = "#1f2933", "#6b7785", "#cbd2d9", "#f5f7fa"
GREEN, BLUE, RED, AMBER = "#1a8754", "#2563c9", "#cf3a32", "#b7791f"
SANS = "'DejaVu Sans',Verdana,sans-serif"
MONO = "'DejaVu Sans Mono',Menlo,Consolas,monospace"
LETTER = 0.61  # the width of a letter, as a share of the font's size


@dataclass(frozen=True, repr=False)
class Picture:
    """A drawing. It shows itself in a notebook; one of a graph has it in `graph`, from networkx.

    >>> dot = Picture(20, 20, tag("circle", cx=10, cy=10, r=8), "a dot")
    >>> dot.save("dot.svg")
    """

    width: float
    height: float
    shapes: Markup
    title: str
    graph: Any = None

    @property
    def svg(self) -> str:
        """The picture as the text of an SVG file."""
        width, height = math.ceil(self.width), math.ceil(self.height)
        return tag(
            "svg",
            tag("title", self.title),
            tag("rect", width=width, height=height, rx=6, fill="white"),
            self.shapes,
            xmlns="http://www.w3.org/2000/svg",
            width=width,
            height=height,
            viewBox=f"0 0 {width} {height}",
            font_family=SANS,
        )

    @property
    def address(self) -> str:
        """The picture as a `data:` URL."""
        return "data:image/svg+xml;base64," + base64.b64encode(self.svg.encode()).decode()

    def save(self, path: AnyPath) -> None:
        """Write the picture to a file whose name ends in `.svg`."""
        if Path(path).suffix.lower() != ".svg":
            raise CogarchError(f"{path}: a picture is saved as SVG, so its name must end in .svg")
        with write_atomically(path) as file:
            file.write(f"{self.svg}\n".encode())

    def at(self, x: float, y: float, scale: float = 1) -> Markup:
        """Return the shapes, moved and scaled to be part of another picture."""
        return tag("g", self.shapes, transform=f"translate({x:.1f} {y:.1f}) scale({scale:.3g})")

    def __repr__(self) -> str:
        return f"<picture: {printable(self.title)}>"

    def _repr_svg_(self) -> str:
        return str(self.svg)

    def _repr_html_(self) -> Markup:
        # Jupyter hides the SVG of a notebook that it has not run itself, but shows an image.
        return tag("img", src=self.address, alt=self.title, style="max-width:100%")


def label(words: str, x: float, y: float, size: float = 12, **style: object) -> Markup:
    """Return a line of text whose middle is at height `y`."""
    return tag("text", words, x=x, y=y + 0.35 * size, font_size=size, **{"fill": INK, **style})


def width_of(words: str, size: float = 12) -> float:
    """Return about how wide `label` sets `words`."""
    return len(words) * size * LETTER


def box(x: float, y: float, width: float, height: float, colour: str, **style: object) -> Markup:
    """Return a rounded frame, tinted in its own colour."""
    looks = {"fill": colour, "fill_opacity": 0.1, "stroke": colour, "rx": 6, **style}
    return tag("rect", x=x, y=y, width=width, height=height, **looks)


def arrow(start: Point, end: Point, colour: str, weight: float = 1.2, bend: float = 0) -> Markup:
    """Return an arrow, whose middle is drawn `bend` to its left."""
    tail, tip = complex(*start), complex(*end)
    control = (tail + tip) / 2 - 2j * bend * (tip - tail) / abs(tip - tail)
    head = (tip - control) / abs(tip - control) * (4.5 + 1.8 * weight)
    neck, left, right = tip - 0.8 * head, tip - head * (1 + 0.5j), tip - head * (1 - 0.5j)
    shaft = f"M{_at(tail)}Q{_at(control)} {_at(neck)}" if bend else f"M{_at(tail)} {_at(neck)}"
    return tag(
        "g",
        tag("path", d=shaft, fill="none", stroke=colour, stroke_width=weight),
        tag("path", d=f"M{_at(tip)} {_at(left)} {_at(right)}z", fill=colour),
    )


def shortened(words: str, most: int) -> str:
    """Return `words` on one line of at most `most` letters.

    >>> shortened("a long story", 7)
    'a long…'
    """
    words = words.replace("\n", " ")
    return words if len(words) <= most else words[: most - 1] + "…"


def _at(point: complex) -> str:
    return f"{point.real:.1f} {point.imag:.1f}"
