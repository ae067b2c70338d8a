"""A world with the input and output links of TankSoar, to drive its public agents.

It follows the tutorial's account of the sensors and commands, and is simpler in its details.
"""

from dataclasses import dataclass
from random import Random
from typing import Any

from cogarch import Stamped

Cell = tuple[int, int]
SIZE, RANGE = 16, 14
HEADINGS = {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}
SIDES = ("forward", "right", "backward", "left")


@dataclass
class Tank:
    """A player."""

    name: str
    cell: Cell
    heading: str = "north"
    health: int = 1000
    energy: int = 1000
    missiles: int = 15
    radar: str = "off"
    radar_power: int = 1
    shields: str = "off"
    reborn: bool = True
    moves: int = 0  # and turns, after which the sensors blink
    noisy: bool = False

    def towards(self, side: str) -> str:
        names = list(HEADINGS)
        return names[(names.index(self.heading) + SIDES.index(side)) % 4]


def ahead(cell: Cell, heading: str, steps: int = 1) -> Cell:
    """Return the cell so many steps on."""
    return cell[0] + steps * HEADINGS[heading][0], cell[1] + steps * HEADINGS[heading][1]


def yes(truth: object) -> str:
    """Return a truth value as TankSoar gives it."""
    return "yes" if truth else "no"


class Tanks:
    """Tanks that move, look by radar, and fire at each other."""

    def __init__(self, players: int, seed: int) -> None:
        self.generator, self.turns, self.orders = Random(seed), 0, []
        inside = [(x, y) for x in range(1, SIZE - 1) for y in range(1, SIZE - 1)]
        self.floor = sorted(self.generator.sample(inside, len(inside) * 7 // 8))
        cells = self.generator.sample(self.floor, players + 5)
        self.things = dict(zip(cells, ["energy", "health", *["missiles"] * 3], strict=False))
        names = ["red", "blue", "green"][:players]
        self.tanks = {name: Tank(name, cell) for name, cell in zip(names, cells[5:], strict=True)}
        self.flying: list[tuple[Cell, str]] = []
        self.chance = self.generator.random()

    def content(self, cell: Cell) -> str:
        if any(tank.cell == cell for tank in self.tanks.values()):
            return "tank"
        return self.things.get(cell, "open") if cell in self.floor else "obstacle"

    def scan(self, tank: Tank) -> list[tuple[str, int, str]]:
        seen = []
        for distance in range(tank.radar_power + 1 if tank.radar == "on" else 0):
            centre = ahead(tank.cell, tank.heading, distance)
            row = {side: ahead(centre, tank.towards(side)) for side in ("left", "right")}
            row |= {"center": centre} if distance else {}
            seen += [(self.content(cell), distance, place) for place, cell in row.items()]
            if distance and self.content(centre) in ("tank", "obstacle"):
                break
        return seen

    def percepts(self, name: str) -> dict[str, Any]:
        tank, radar = self.tanks[name], {}
        seen, others = self.scan(tank), [t for t in self.tanks.values() if t is not tank]
        for kind, distance, place in seen:
            radar.setdefault(kind, []).append({"distance": distance, "position": place})
        nearest = min(others, key=lambda other: apart(tank.cell, other.cell))
        side = min(SIDES, key=lambda s: apart(ahead(tank.cell, tank.towards(s)), nearest.cell))
        heard = nearest.noisy and apart(tank.cell, nearest.cell) <= 7
        beside = {side: self.content(ahead(tank.cell, tank.towards(side))) for side in SIDES}
        return {
            "blocked": {
                s: Stamped(yes(beside[s] in ("tank", "obstacle")), tank.moves) for s in SIDES
            },
            "incoming": {s: Stamped(yes(self.threatens(tank, s)), tank.moves) for s in SIDES},
            "rwaves": dict.fromkeys(SIDES, "no"),
            "radar": Stamped(radar if tank.radar == "on" else None, (tank.moves, seen)),
            "smell": {"color": nearest.name, "distance": apart(tank.cell, nearest.cell)},
            "sound": side if heard else "silent",
            "clock": self.turns + 1,
            "direction": tank.heading,
            "energy": tank.energy,
            "energyrecharger": yes(self.things.get(tank.cell) == "energy"),
            "health": tank.health,
            "healthrecharger": yes(self.things.get(tank.cell) == "health"),
            "missiles": tank.missiles,
            "my-color": name,
            "radar-distance": max((distance for _, distance, _ in seen), default=0),
            "radar-setting": tank.radar_power,
            "radar-status": tank.radar,
            "random": round(self.chance, 6),
            "resurrect": yes(tank.reborn),
            "shield-status": tank.shields,
            "x": tank.cell[0],
            "y": tank.cell[1],
        }

    def threatens(self, tank: Tank, side: str) -> bool:
        line = [ahead(tank.cell, tank.towards(side), steps) for steps in range(1, RANGE)]
        return any(
            cell in line and apart(ahead(cell, way), tank.cell) < apart(cell, tank.cell)
            for cell, way in self.flying
        )

    def order(self, name: str, action: str, argument: str) -> bool:
        self.orders.append((name, action, argument))
        return True

    def end_turn(self) -> None:
        for tank in self.tanks.values():
            tank.noisy = tank.reborn = False
        for name, action, argument in sorted(self.orders):
            self.carry_out(self.tanks[name], action, argument)
        self.flying = [
            (ahead(c, way), way) for c, way in self.flying if ahead(c, way) in self.floor
        ]
        for tank in self.tanks.values():
            self.settle(tank)
        self.orders, self.turns, self.chance = [], self.turns + 1, self.generator.random()

    def carry_out(self, tank: Tank, action: str, argument: str) -> None:
        if action in ("move", "rotate") and argument in SIDES:
            target = ahead(tank.cell, tank.towards(argument))
            if action == "rotate":
                tank.heading = tank.towards(argument)
            elif self.content(target) in ("tank", "obstacle"):
                tank.health -= 100
            else:
                tank.cell, tank.noisy = target, True
            tank.moves += 1
        elif action == "fire" and tank.missiles:
            tank.missiles -= 1
            self.flying.append((tank.cell, tank.heading))
        elif action in ("radar", "shields"):
            setattr(tank, action, argument)
        elif action == "radar-power":
            tank.radar_power = min(RANGE, int(argument))

    def settle(self, tank: Tank) -> None:
        hits = [each for each in self.flying if each[0] == tank.cell]
        self.flying = [each for each in self.flying if each not in hits]
        tank.health -= 0 if tank.shields == "on" else 400 * len(hits)
        tank.energy -= (tank.radar == "on") * tank.radar_power + (tank.shields == "on") * 20
        if tank.energy <= 0:
            tank.energy, tank.radar, tank.shields = 0, "off", "off"
        thing = self.things.get(tank.cell)
        if thing == "missiles":
            tank.missiles += 7
            self.things[self.free_cell()] = self.things.pop(tank.cell)
        elif thing is not None:
            setattr(tank, thing, min(1000, getattr(tank, thing) + 200))
        if tank.health <= 0:
            self.tanks[tank.name] = Tank(tank.name, self.free_cell(), moves=tank.moves + 1)

    def free_cell(self) -> Cell:
        return self.generator.choice([cell for cell in self.floor if self.content(cell) == "open"])


def apart(one: Cell, other: Cell) -> int:
    """Return the Manhattan distance."""
    return abs(one[0] - other[0]) + abs(one[1] - other[1])
