"""A grid world in plain Python, coupled to our engine and, through SML, to real Soar.

At each step 20 input values change, 8 moves are proposed, and one is sent to the output link.
"""

import random
from collections.abc import Callable
from typing import Any

from cogarch.engine import Engine
from memories.working import Element

SIZE, SENSORS, READINGS, TESTED = 50, 19, 5, 4
MOVES = {
    "north": (0, -1),
    "north-east": (1, -1),
    "east": (1, 0),
    "south-east": (1, 1),
    "south": (0, 1),
    "south-west": (-1, 1),
    "west": (-1, 0),
    "north-west": (-1, -1),
}
NAMES = ["step", *[f"sensor-{index}" for index in range(SENSORS)]]

ACTING_RULES = """
sp {propose (state <s> ^io.input-link <in>) (<in> ^step ^move <d>)
--> (<s> ^operator <o> + =) (<o> ^name move ^direction <d>)}
sp {apply (state <s> ^operator <o> ^io <io>) (<o> ^name move ^direction <d>)
  (<io> ^input-link.step <n> ^output-link <out>)
--> (<out> ^move <m>) (<m> ^direction <d> ^step <n>)}
sp {tidy (state <s> ^operator.name move ^io <io>) (<io> ^input-link.step <n> ^output-link <out>)
  (<out> ^move <m>) (<m> ^step <> <n>)
--> (<out> ^move <m> -)}
"""


def rules(count: int) -> str:
    """Return the rules that act, and `count` general ones that weigh a move by four sensors."""
    generator = random.Random(0)
    general: dict[tuple[str, str], float] = {}
    while len(general) < count:
        sensors = generator.sample(NAMES[1:], TESTED)
        tests = " ".join(f"^{name} {generator.randrange(READINGS)}" for name in sensors)
        general[tests, generator.choice(list(MOVES))] = generator.random()
    return ACTING_RULES + "".join(
        f"sp {{weigh*{number} (state <s> ^io.input-link <in> ^operator <o> +) (<in> {tests})"
        f" (<o> ^direction {move}) --> (<s> ^operator <o> = {weight:.6f})}}\n"
        for number, ((tests, move), weight) in enumerate(general.items())
    )


class Grid:
    """A torus on which each cell has its own sensor readings."""

    def __init__(self) -> None:
        generator = random.Random(0)
        cells = [(x, y) for x in range(SIZE) for y in range(SIZE)]
        self.readings = {cell: generator.choices(range(READINGS), k=SENSORS) for cell in cells}
        self.x = self.y = self.steps = 0

    def percepts(self) -> list[int]:
        """Return a value for each of `NAMES`."""
        return [self.steps, *self.readings[self.x, self.y]]

    def move(self, direction: str) -> None:
        """Take one step."""
        dx, dy = MOVES[direction]
        self.x, self.y, self.steps = (self.x + dx) % SIZE, (self.y + dy) % SIZE, self.steps + 1


class GridLink:
    """Couples a grid to our engine."""

    def __init__(self, engine: Engine, grid: Grid) -> None:
        self.engine, self.grid = engine, grid
        self.inputs: list[Element] = []
        for direction in MOVES:
            engine.add_input(engine.input_link, "move", direction)

    def perceive(self) -> None:
        """Replace every percept."""
        engine, link = self.engine, self.engine.input_link
        for element in self.inputs:
            engine.remove_input(element)
        percepts = zip(NAMES, self.grid.percepts(), strict=True)
        self.inputs = [engine.add_input(link, name, value) for name, value in percepts]

    def act(self) -> None:
        """Carry out the command on the output link."""
        elements_of: Callable[[Any], list[Element]] = self.engine.working.elements_of
        for command in elements_of(self.engine.output_link):
            for element in elements_of(command.value):
                if element.attribute == "direction":
                    self.grid.move(str(element.value))

    def hooks(self) -> dict[str, Callable[[], None]]:
        return {"input": self.perceive, "output": self.act}


def couple_to_soar(sml: Any, kernel: Any, agent: Any, grid: Grid) -> None:
    """Have the kernel update the world after each output phase, as SML's own guide does."""
    kernel.SetAutoCommit(False)
    link = agent.GetInputLink()
    for direction in MOVES:
        link.CreateStringWME("move", direction)
    inputs = [link.CreateIntWME(*pair) for pair in zip(NAMES, grid.percepts(), strict=True)]
    agent.Commit()

    def update(*_: object) -> None:
        for index in range(agent.GetNumberCommands()):
            grid.move(agent.GetCommand(index).GetParameterValue("direction"))
        for element, value in zip(inputs, grid.percepts(), strict=True):
            element.Update(value)
        agent.Commit()

    kernel.RegisterForUpdateEvent(sml.smlEVENT_AFTER_ALL_OUTPUT_PHASES, update, None)
