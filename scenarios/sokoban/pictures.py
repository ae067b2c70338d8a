"""Sokoban drawn: boards, the cells that a rule tests, and values as a map."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal

import numpy as np

from cogarch import CogarchError, OptionRule, Percepts
from cogarch.workbench import Markup, Picture, joined, latest_space, shapes, tag
from scenarios.sokoban.board import Board, Cell
from scenarios.sokoban.diagram import demands
from scenarios.sokoban.kernel import CONTENTS, DIRECTIONS, OFFSETS, PLAYER
from scenarios.sokoban.percepts.local import NO_YES, WINDOW, cell_name
from scenarios.sokoban.world import Action, Sokoban

if TYPE_CHECKING:
    from cogarch import Agent

TILE = 32  # the side of a cell
LARGEST = 640  # the longer side of a board; larger ones get smaller cells
WALL, FLOOR, WOOD, BARK = "#4a5568", "#f3eee4", "#e0a458", "#9c6420"
STEPS = dict(zip(DIRECTIONS, OFFSETS, strict=True))
Demands = dict[Cell, tuple[str, ...]]  # what each cell may hold


def board_picture(board: Board, actions: Sequence[Action] = (), chosen: int = -1) -> Picture:
    """Draw a board. Each of `actions` gets an arrow, and the cells get their numbers.

    >>> from scenarios.sokoban import parse_level
    >>> board_picture(parse_level("#####|#@$.#|#####")).save("board.svg")
    """
    drawn = [ground(board), *_pieces(board)]
    for number, (cell, direction) in enumerate(actions):
        colour, weight = (shapes.GREEN, 4) if number == chosen else (shapes.GREY, 1.5)
        tail, head = (0.3, 1) if cell in board.boxes else (-0.7, 0)
        drawn.append(_arrow(cell, direction, colour, weight, tail, head))
    if actions:
        drawn.append(_rulers(board))
    return _fitted(board, drawn, "a Sokoban board", 16 * bool(actions))


def ground(board: Board) -> Markup:
    """Return the part of a board that never moves."""
    floor = board.floor
    goals = (piece("goal", goal) for goal in sorted(board.goals))
    return joined(_tiles(board.walls, WALL), _tiles(floor, FLOOR), *goals)


def piece(content: str, cell: Cell = (0, 0)) -> Markup:
    """Return what stands on a cell: the player, or one of the kernel's `CONTENTS`."""
    x, y = cell[0] * TILE, cell[1] * TILE
    middle = {"cx": x + TILE // 2, "cy": y + TILE // 2}
    if content == "player":
        return tag("circle", **middle, r=10, fill=shapes.BLUE, stroke="white", stroke_width=2)
    if content == "goal":
        return tag("circle", **middle, r=6, fill="none", stroke=shapes.RED, stroke_width=2.5)
    if content in ("wall", "floor"):
        return _tiles([cell], WALL if content == "wall" else FLOOR)
    fill, edge = (WOOD, BARK) if content == "box" else ("#7cc49a", shapes.GREEN)
    crate = f"M{x + 4} {y + 4}h24v24h-24zl24 24m0-24l-24 24"
    return tag("path", d=crate, fill=fill, stroke=edge, stroke_width=1.5, stroke_linejoin="round")


def rule_board(
    rule: OptionRule, percepts: Percepts, example: Mapping[str, object] | None = None
) -> Picture | None:
    """Draw the cells that `rule` tests, around the player; or all those of its `example`."""
    if "target" in percepts.columns:  # a window that is turned so that the option points up
        cells = {cell_name(ahead, right): (right, -2 - ahead) for ahead, right in WINDOW}
        allowed = _tested(rule, cells, CONTENTS)
        directions: tuple[str, ...] = ("up",)
        if "/pushes/" in percepts.name:  # then there is a box to push, and a free cell for it
            allowed |= {(right, -2 - ahead): c for (ahead, right), c in demands(rule).items()}
            allowed[0, -1] = tuple(c for c in allowed.get((0, -1), ("box",)) if "box" in c)
    else:
        cells = {f"{d}{n}": (n * x, n * y) for d, (x, y) in STEPS.items() for n in (1, 2, 3)}
        allowed = _tested(rule, cells, CONTENTS)
        directions = _passing(rule, "name", DIRECTIONS)
    reach = _tested(rule, {f"reach-{name}": cell for name, cell in cells.items()}, NO_YES)
    if example is not None:
        allowed = {cell: (str(example[name]),) for name, cell in cells.items() if name in example}
    elif not (reach or _tested(rule, cells, CONTENTS)):
        return None
    return _window(allowed, reach, directions if len(directions) == 1 else ()) if allowed else None


def value_map(agent: Agent, of: Literal["box", "player"] = "box") -> Picture:
    """Colour each cell by the best value of a state that has a box, or the player, on it.

    The states are the latest problem space's. For the player, only those with no box moved count.

    >>> from cogarch import Agent, Sweep
    >>> agent = Agent(learner=Sweep(converge=True))
    >>> _ = agent.solve(Sokoban("#######|#     #|# @$ .#|#     #|#######"))
    >>> value_map(agent)
    <picture: the best value with a box on each cell>
    """
    world = agent.episode.world
    if not isinstance(world, Sokoban) or of not in ("box", "player"):
        raise CogarchError("a value map is of the box or the player, in a Sokoban world")
    _, states, values = latest_space(agent)
    maze, best = world.maze, {}
    unmoved = (states[:, : maze.words] == states[0, : maze.words]).all(axis=1)
    for number in range(maze.size):
        has_box = states[:, number >> 5] >> (number & 31) & 1 > 0
        there = values[has_box if of == "box" else unmoved & (states[:, PLAYER] == number)]
        if len(there):  # an unknown state might be better than a lost one
            best[maze.cell(number)] = there[there > 0].max() if (there > 0).any() else np.max(there)
    board = world.snapshot(states[:1])
    title = f"the best value with {'a box' if of == 'box' else 'the player'} on each cell"
    return _coloured(board, best, title, of)


def _coloured(board: Board, values: Mapping[Cell, float], title: str, of: str) -> Picture:
    positive = [value for value in values.values() if value > 0]
    low, high = min(positive, default=0), max(positive, default=1)
    drawn = [_tiles(board.walls, WALL), _tiles(board.floor, FLOOR)]
    drawn += [piece("box", box) for box in sorted(board.boxes) if of == "player"]
    for cell, value in values.items():
        share = (value - low) / (high - low) if high > low else 1
        colour, opacity = (shapes.GREEN, 0.15 + 0.5 * share) if value > 0 else (shapes.RED, 0.3)
        words = "?" if math.isnan(value) else f"{round(value, 2):g}"
        drawn += [] if math.isnan(value) else [_tiles([cell], colour, float(opacity))]
        drawn.append(shapes.label(words, *_middle(cell), 9, text_anchor="middle"))
    drawn += [_outline(goal, shapes.RED, 14) for goal in sorted(board.goals)]
    if of == "box":
        drawn += [_outline(box, BARK, 2) for box in sorted(board.boxes)]
    else:
        drawn.append(_outline(board.player, shapes.BLUE, 14))
    start = "brown square: a box" if of == "box" else "blue ring: the player"
    notes = [
        title,
        "green: can be won; red: cannot; ?: not known",
        f"red ring: goal; {start} at first",
    ]
    return _noted(_fitted(board, drawn, title, 0, 1.5), notes)


def _outline(cell: Cell, colour: str, rounding: int) -> Markup:
    x, y = _middle(cell)
    return shapes.box(x - 14, y - 14, 28, 28, colour, fill="none", rx=rounding, stroke_width=1.5)


def _tested(rule: OptionRule, cells: Mapping[str, Cell], words: Sequence[str]) -> Demands:
    tested = (test.percept for test in rule.conditions if test.percept in cells)
    return {cells[percept]: _passing(rule, percept, words) for percept in tested}


def _passing(rule: OptionRule, percept: str, words: Sequence[str]) -> tuple[str, ...]:
    tests = [test for test in rule.conditions if test.percepts == (percept,)]
    return tuple(word for word in words if all(test.passes(word) for test in tests))


def _window(allowed: Demands, reach: Demands, directions: Sequence[str]) -> Picture:
    """Draw cells around the player, who is at (0, 0), with notes on how to read them."""
    xs, ys = zip((-1, 0), (1, 0), (0, -2), *allowed, *reach, strict=True)
    cells = [(x, y) for x in range(min(xs), max(xs) + 1) for y in range(min(ys), max(ys) + 1)]
    free = [cell for cell in cells if cell not in allowed and cell != (0, 0)]
    dotted = {"fill": "none", "rx": 3, "stroke_dasharray": "2 3"}
    drawn = [shapes.box(x * TILE + 2, y * TILE + 2, 28, 28, shapes.RULE, **dotted) for x, y in free]
    drawn.append(_tiles({*allowed, (0, 0)}, FLOOR))
    drawn += [_any_of(contents, cell) for cell, contents in allowed.items() if cell != (0, 0)]
    if allowed.get((0, 0)) == ("goal",):
        drawn.append(piece("goal"))
    drawn.append(piece("player"))
    for cell, answers in reach.items():
        x, y = _middle(cell)
        drawn.append(tag("circle", cx=x + 9, cy=y - 9, r=5.5, fill="white", stroke=shapes.BLUE))
        sign = "✓" if "yes" in answers else "✗"
        drawn.append(shapes.label(sign, x + 9, y - 9, 8, text_anchor="middle", fill=shapes.BLUE))
    drawn += [_arrow(STEPS[way], way, shapes.INK, 2.2, -0.65, 0.05) for way in directions]
    width, height = (max(xs) - min(xs) + 1) * TILE, (max(ys) - min(ys) + 1) * TILE
    scale = min(1.5, 240 / max(width, height))
    corner = -min(xs) * TILE * scale, -min(ys) * TILE * scale
    grid = Picture(width, height, joined(*drawn), "").at(*corner, scale)
    legend = {
        "dotted: anything": free,
        "✓ ✗: within reach or not": reach,
        "small tiles: any of them": any(len(each) > 1 for each in allowed.values()),
    }
    notes = [note for note, shown in legend.items() if shown]
    return _noted(Picture(width * scale, height * scale, grid, "on the board"), notes)


def _any_of(contents: Sequence[str], cell: Cell) -> Markup:
    """Return the one thing that a cell may hold, or each of several on a small tile."""
    if len(contents) == 1:
        return piece(contents[0], cell)
    frame, tiles = shapes.box(1, 1, 30, 30, shapes.GREY, fill="none", rx=2), []
    for number, content in enumerate(contents):
        row = number // 2 if len(contents) > 2 else 0.5
        x, y = (cell[0] + number % 2 / 2) * TILE, (cell[1] + row / 2) * TILE
        tiles.append(tag("g", piece(content), frame, transform=f"translate({x} {y}) scale(.5)"))
    return joined(*tiles)


def _noted(picture: Picture, notes: Sequence[str]) -> Picture:
    lines = (
        shapes.label(note, 2, picture.height + 13 + 15 * number, 10.5, fill=shapes.GREY)
        for number, note in enumerate(notes)
    )
    width = max([picture.width, *(shapes.width_of(note, 10) for note in notes)])
    height = picture.height + (15 * len(notes) + 8 if notes else 0)
    return Picture(width, height, joined(picture.shapes, *lines), picture.title)


def _pieces(board: Board) -> list[Markup]:
    goals = board.goals
    boxes = [piece("box-on-goal" if box in goals else "box", box) for box in sorted(board.boxes)]
    return [*boxes, piece("player", board.player)]


def _tiles(cells: Iterable[Cell], colour: str, opacity: float | None = None) -> Markup:
    """Return one path that covers `cells`, a run of them at a time."""
    runs: list[list[int]] = []
    for y, x in sorted((y, x) for x, y in cells):
        if runs and runs[-1][1:] == [y, x]:
            runs[-1][2] += 1
        else:
            runs.append([x, y, x + 1])
    path = "".join(f"M{x * TILE} {y * TILE}H{end * TILE}v{TILE}H{x * TILE}z" for x, y, end in runs)
    return tag("path", d=path, fill=colour, opacity=opacity)


def _middle(cell: tuple[float, float]) -> tuple[float, float]:
    return (cell[0] + 0.5) * TILE, (cell[1] + 0.5) * TILE


def _arrow(cell: Cell, direction: str, colour: str, weight: float, *span: float) -> Markup:
    """Return an arrow in `direction`, whose two ends lie `span` cells on from `cell`."""
    dx, dy = STEPS[direction]
    start, end = (_middle((cell[0] + far * dx, cell[1] + far * dy)) for far in span)
    return shapes.arrow(start, end, colour, weight)


def _rulers(board: Board) -> Markup:
    columns = (
        shapes.label(str(x), _middle((x, 0))[0], -8, 10, fill=shapes.GREY)
        for x in range(board.width)
    )
    rows = (
        shapes.label(str(y), -8, _middle((0, y))[1], 10, fill=shapes.GREY)
        for y in range(board.height)
    )
    return tag("g", *columns, *rows, text_anchor="middle")


def _fitted(
    board: Board, drawn: Sequence[Markup], title: str, margin: int, zoom: float = 1
) -> Picture:
    width, height = board.width * TILE + margin, board.height * TILE + margin
    scale = min(zoom, LARGEST / max(width, height))
    placed = Picture(width, height, joined(*drawn), title).at(margin * scale, margin * scale, scale)
    return Picture(width * scale, height * scale, placed, title)
