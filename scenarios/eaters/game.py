"""The maze, the food and the rules of the game."""

from __future__ import annotations

from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any

from cogarch import CogarchError, Stamped
from scenarios.eaters.eater import Cell, Eater

if TYPE_CHECKING:
    from cogarch.workbench import Picture

FORAGER = Path(__file__).with_name("forager.soar")
COLOURS = ("red", "blue", "green", "orange", "purple", "black")
DIRECTIONS = {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}
POINTS = {"normalfood": 5, "bonusfood": 10}
REACH = {"move": 1, "jump": 2}
JUMP_COST = 5
SIGHT = 2  # cells, in each direction
SIZES = range(5, 202)
WALL_SHARE = 0.16


class Eaters:
    """A square maze with a wall around it. All eaters act at once, and then the turn ends.

    >>> game = Eaters(seed=1)
    >>> game.percepts("red")["eater"]
    {'name': 'red', 'score': 0, 'x': ..., 'y': ..., 'direction': 'north'}
    >>> game.order("red", "move", "south"), game.order("red", "fly", "south")
    (True, False)
    >>> game.end_turn()
    """

    def __init__(self, players: int = 1, size: int = 17, seed: int = 0) -> None:
        if not 1 <= players <= len(COLOURS):
            raise CogarchError(f"there can be 1 to {len(COLOURS)} eaters, not {players}")
        if size not in SIZES:
            raise CogarchError(f"a maze is {SIZES[0]} to {SIZES[-1]} cells wide, not {size}")
        self.size, self.turns, self.generator = size, 0, Random(seed)
        self.cells = _maze(size, self.generator)  # all but the walls, with what lies there
        starts = self.generator.sample(list(self.cells), players)
        self.eaters = {
            name: Eater(name, [cell]) for name, cell in zip(COLOURS, starts, strict=False)
        }
        self.cells |= dict.fromkeys(starts, "empty")
        self.food = len(self.cells) - players
        self.chance = self.generator.random()

    @property
    def over(self) -> bool:
        return self.food == 0

    def percepts(self, name: str) -> dict[str, Any]:
        """Return an eater's input link: itself, and the 5 by 5 cells around it."""
        eater = self.eaters[name]
        (x, y), span = eater.cell, range(-SIGHT, SIGHT + 1)
        others = {each.cell for each in self.eaters.values()}
        view: dict[Cell, dict[str, Any]] = {(x + dx, y + dy): {} for dy in span for dx in span}
        for cell, seen in view.items():
            content = "eater" if cell in others else self.cells.get(cell, "wall")
            seen["content"] = Stamped(
                content, len(eater.trail)
            )  # so that each move ends an operator
            for direction in DIRECTIONS:
                seen[direction] = view.get(_ahead(cell, direction, 1))
        itself = {"name": name, "score": eater.score, "x": x, "y": y, "direction": eater.direction}
        return {"eater": itself, "my-location": view[x, y], "random": self.chance}

    def order(self, name: str, action: object, direction: object) -> bool:
        """Note what an eater will do this turn. Say whether it is a `move` or `jump` it can try."""
        eater = self.eaters[name]
        if eater.plan or str(action) not in REACH or str(direction) not in DIRECTIONS:
            return False
        eater.plan = str(action), str(direction)
        return True

    def end_turn(self) -> None:
        """Carry out the orders. Eaters that meet share their scores, and are scattered."""
        for eater in self.eaters.values():
            if eater.plan is not None:
                (action, eater.direction), eater.plan = eater.plan, None
                eater.score -= JUMP_COST if action == "jump" else 0
                target = _ahead(eater.cell, eater.direction, REACH[action])
                eater.trail += [target] if target in self.cells else []
        for cell in dict.fromkeys(eater.cell for eater in self.eaters.values()):
            met = [eater for eater in self.eaters.values() if eater.cell == cell]
            share = (sum(eater.score for eater in met) + self._eat(cell)) // len(met)
            for eater in met:
                eater.score = share
            if len(met) > 1:
                self._scatter(met)
        self.turns, self.chance = self.turns + 1, self.generator.random()

    def _eat(self, cell: Cell) -> int:
        points, self.cells[cell] = POINTS.get(self.cells[cell], 0), "empty"
        self.food -= points > 0
        return points

    def _scatter(self, met: list[Eater]) -> None:
        taken = {eater.cell for eater in self.eaters.values() if eater not in met}
        free = [cell for cell in self.cells if cell not in taken]
        for eater, cell in zip(met, self.generator.sample(free, len(met)), strict=True):
            eater.trail.append(cell)
            eater.score += self._eat(cell)

    def picture(self) -> Picture:
        """Draw the maze, with each eater's trail and score."""
        from scenarios.eaters.picture import draw

        return draw(self.size, self.cells, [*self.eaters.values()], self.turns)

    def _repr_html_(self) -> str:
        return self.picture()._repr_html_()

    def __str__(self) -> str:
        signs = {"wall": "#", "empty": " ", "normalfood": ".", "bonusfood": "+"}
        eaters = {each.cell: str(n) for n, each in enumerate(self.eaters.values(), 1)}
        rows = [[(x, y) for x in range(self.size)] for y in range(self.size)]
        return "\n".join(
            " ".join(eaters.get(cell) or signs[self.cells.get(cell, "wall")] for cell in row)
            for row in rows
        )


def _ahead(cell: Cell, direction: str, steps: int) -> Cell:
    dx, dy = DIRECTIONS[direction]
    return cell[0] + steps * dx, cell[1] + steps * dy


def _maze(size: int, generator: Random) -> dict[Cell, str]:
    """Short walls that touch no other, even at a corner, so that every cell can be reached."""
    inside = [(x, y) for y in range(1, size - 1) for x in range(1, size - 1)]
    floor = set(inside)
    for start in generator.sample(inside, len(inside)):
        if len(floor) <= (1 - WALL_SHARE) * len(inside):
            break
        direction = generator.choice(["east", "south"])
        wall = [_ahead(start, direction, step) for step in range(generator.randint(2, 5))]
        around = {(x + dx, y + dy) for x, y in wall for dx in (-1, 0, 1) for dy in (-1, 0, 1)}
        floor -= set(wall) if around <= floor else set()
    return {
        cell: "bonusfood" if cell[0] % 3 == 2 else "normalfood" for cell in inside if cell in floor
    }
