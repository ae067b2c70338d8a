"""Tabular learning in Soar-RL beside search in cogarch, on the same generated Sokoban levels.

This compares two methods, not two engines: cogarch may try pushes in a model and take them back,
while Soar-RL learns from real episodes alone. The last columns show how much is due to search.

Run `python -m benchmarks.soar_rl`. Each starts with no strategy, plays the levels in order with
pushes as operators, and keeps what it learns. Soar learns one value per state and push, by a
template, with -1 a push; it starts a level again at a dead end or after 100 pushes.
"""

import time
from typing import Any

import soar_sml

from benchmarks.commands import table
from cogarch import Agent
from cogarch.world import GOAL
from scenarios.sokoban import Board, Sokoban, generate

LEVELS, SECONDS, PUSHES = 20, 3.0, 100
PROGRAM = (
    "rl --set learning on",
    "rl --set learning-policy q-learning",
    "rl --set learning-rate 1",
    "rl --set discount-rate 1",
    "decide indifferent-selection --epsilon-greedy",
    "decide indifferent-selection --epsilon 0.05",
    "trace 0",
    """sp {propose (state <s> ^superstate nil ^io.input-link.option <p>) (<p> ^in <k> ^do <a>)
       --> (<s> ^operator <o> +) (<o> ^in <k> ^do <a>)}""",
    """sp {value :template (state <s> ^operator <o> +) (<o> ^in <k> ^do <a>)
       --> (<s> ^operator <o> = 0)}""",
    """sp {apply :i-support (state <s> ^operator.do <a> ^io.output-link <out>)
       --> (<out> ^push.action <a>)}""",
    """sp {reward (state <s> ^reward-link <r> ^io.input-link.reward <v>)
       --> (<r> ^reward.value <v>)}""",
)


def soar_solves(soar: Any, board: Board, number: int) -> bool:
    """Play `board` until it is first solved, or time is up."""
    world, link, pushes = Sokoban(board, "local"), soar.GetInputLink(), 0
    deadline = time.process_time() + SECONDS
    while world.kind != GOAL and time.process_time() < deadline:
        actions, reward = world.options(world.state).actions.tolist(), -1
        if not actions or pushes == PUSHES:
            world.reset()
            reward = -1 if actions else -PUSHES
            actions, pushes = world.options(world.state).actions.tolist(), 0
        key = f"{number}:{world.state[0, : world.key_size].tobytes().hex()}"
        shown = [
            link.CreateIntWME("reward", reward),
            *(link.CreateIdWME("option") for _ in actions),
        ]
        for option, action in zip(shown[1:], actions, strict=True):
            option.CreateStringWME("in", key)
            option.CreateIntWME("do", action)
        soar.RunSelfTilOutput()
        world.act(int(soar.GetCommand(0).GetParameterValue("action")))
        pushes += 1
        for element in shown:
            element.DestroyWME()
    return world.kind == GOAL


def main() -> None:
    """Print levels solved, and CPU time."""
    kernel = soar_sml.Kernel.CreateKernelInCurrentThread(True, 0)  # 0: no listener
    Agent().solve(Sokoban(generate("warm"), "local"))  # so that the kernels are loaded
    rows: list[list[object]] = []
    for side, boxes in ((7, 1), (8, 2), (10, 4)):
        boards = [generate(n, width=side, height=side, boxes=boxes) for n in range(LEVELS)]
        soar = kernel.CreateAgent(f"boxes-{boxes}")
        for command in PROGRAM:
            soar.ExecuteCommandLine(command)
        began = time.process_time()
        theirs = sum(soar_solves(soar, board, number) for number, board in enumerate(boards))
        between = time.process_time()
        rows.append([f"{side} x {side}, {boxes}", theirs, f"{between - began:.2f} s"])
        for agent in Agent(), Agent(frozen=True):
            began = time.process_time()
            ours = sum(agent.solve(Sokoban(board, "local")).solved for board in boards)
            rows[-1] += ours, f"{time.process_time() - began:.2f} s"
    kernel.Shutdown()
    methods = "Soar-RL's table", "in", "Search and learning", "in", "Search alone", "in"
    table([f"{LEVELS} levels: size, boxes", *methods], rows)


if __name__ == "__main__":
    main()
