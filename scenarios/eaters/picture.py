"""The game as a picture."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import pairwise

from cogarch.workbench import Markup, Picture, joined, shapes, tag
from scenarios.eaters.eater import Cell, Eater

CELL, MARGIN, PANEL = 24, 10, 150
PAINTS = {
    "red": shapes.RED,
    "blue": shapes.BLUE,
    "green": shapes.GREEN,
    "orange": "#e07b00",
    "purple": "#7c3aad",
    "black": shapes.INK,
}
TURNS = {"east": 0, "south": 90, "west": 180, "north": 270}
WALL, BONUS = "#52606d", "#e0a526"


def draw(size: int, contents: Mapping[Cell, str], eaters: list[Eater], turns: int) -> Picture:
    side = size * CELL
    parts = [tag("rect", x=MARGIN, y=MARGIN, width=side, height=side, fill=shapes.PAPER)]
    cells = [(x, y) for x in range(size) for y in range(size)]
    parts += [_content(contents.get(cell, "wall"), *_middle(cell)) for cell in cells]
    parts += [_trail(eater, n - (len(eaters) - 1) / 2) for n, eater in enumerate(eaters)]
    parts += [_eater(each.name, each.direction, *_middle(each.cell)) for each in eaters]
    left, top = side + 3 * MARGIN, MARGIN + CELL / 2
    parts.append(shapes.label(f"Turn {turns:,}", left, top, 14, font_weight="bold"))
    rows = [(_eater(e.name, "east", 0, 0), f"{e.name} {e.score:,}") for e in eaters]
    rows += [(_content("normalfood", 0, 0), "food, 5"), (_content("bonusfood", 0, 0), "bonus, 10")]
    for row, (sign, words) in enumerate(rows, 1):
        y = top + row * (CELL + 4)
        parts.append(tag("g", sign, transform=f"translate({left + CELL / 2} {y})"))
        parts.append(shapes.label(words, left + CELL + 8, y))
    height = max(side + 2 * MARGIN, top + (len(rows) + 1) * (CELL + 4))
    return Picture(side + MARGIN + PANEL, height, joined(*parts), f"Eaters, turn {turns}")


def _middle(cell: Cell) -> tuple[float, float]:
    return MARGIN + (cell[0] + 0.5) * CELL, MARGIN + (cell[1] + 0.5) * CELL


def _content(content: str, x: float, y: float) -> Markup:
    if content == "wall":
        looks = {"fill": WALL, "stroke": WALL}
        return tag("rect", x=x - CELL / 2, y=y - CELL / 2, width=CELL, height=CELL, **looks)
    if content == "bonusfood":
        return tag("path", d=f"M{x} {y - 6}l6 6l-6 6l-6 -6z", fill=BONUS)
    return tag("circle", cx=x, cy=y, r=3, fill=shapes.GREY) if content == "normalfood" else Markup()


def _trail(eater: Eater, lane: float) -> Markup:
    """Each eater has its own lane, so that trails over one cell stay apart."""
    path = []
    for start, end in dict.fromkeys(pairwise(eater.trail)):
        if abs(start[0] - end[0]) + abs(start[1] - end[1]) <= 2:  # or it was scattered
            (x, y), (to_x, to_y), shift = _middle(start), _middle(end), 3 * lane
            path.append(f"M{x + shift} {y + shift}L{to_x + shift} {to_y + shift}")
    looks = {"stroke_width": 2.5, "stroke_linecap": "round", "opacity": 0.4, "fill": "none"}
    return tag("path", d="".join(path), stroke=PAINTS[eater.name], **looks)


def _eater(name: str, direction: str, x: float, y: float) -> Markup:
    place = f"translate({x} {y}) rotate({TURNS[direction]})"
    return tag("path", d="M0 0L8.2 -5.7A10 10 0 1 0 8.2 5.7z", fill=PAINTS[name], transform=place)
