"""A grid world in plain Python, and the scripts by which a user would couple an agent to it.

At each step 20 inputs are given anew, moves are proposed, and one is sent to the output link.
"""

import random
from typing import Any

from cogarch import SoarAgent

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

    def __init__(self, moves: int = len(MOVES)) -> None:
        self.moves = list(MOVES)[:moves]  # those on offer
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


def drive(agent: SoarAgent, grid: Grid, steps: int) -> None:
    """Take so many steps by cogarch's own interface."""
    for _ in range(steps):
        percepts = dict(zip(NAMES, grid.percepts(), strict=True), move=grid.moves)
        for command in agent.run_until_output(percepts):
            grid.move(command["direction"])


def drive_by_sml(sml: Any, kernel: Any, agent: Any, grid: Grid, steps: int, loop: bool) -> None:
    """Take so many steps through SML: in a `loop`, or else in an update event as its guide does."""
    kernel.SetAutoCommit(False)
    agent.SetBlinkIfNoChange(False)  # so that Soar too is spared the inputs that stay
    agent.SetOutputLinkChangeTracking(True)
    link = agent.GetInputLink()
    for direction in grid.moves:
        link.CreateStringWME("move", direction)
    inputs = [link.CreateIntWME(*pair) for pair in zip(NAMES, grid.percepts(), strict=True)]
    agent.Commit()

    def update(*_: object) -> None:
        for index in range(agent.GetNumberCommands()):
            grid.move(agent.GetCommand(index).GetParameterValue("direction"))
        for element, value in zip(inputs, grid.percepts(), strict=True):
            element.Update(value)
        agent.Commit()

    if loop:
        for _ in range(steps):
            agent.RunSelfTilOutput()
            update()
    else:
        kernel.RegisterForUpdateEvent(sml.smlEVENT_AFTER_ALL_OUTPUT_PHASES, update, None)
        kernel.RunAllAgents(steps)
