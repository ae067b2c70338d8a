"""What the workbench costs a cycle that nobody is listening to.

The engine holds nothing for it. An agent keeps a record of each step, which `why` reads later, so
that record is timed beside the whole step. The record also gives an episode its actions, so its
share is an upper bound.
"""

import time
from collections.abc import Callable

from benchmarks.commands import table
from cogarch import Agent, Workbench, World
from scenarios.sokoban import Sokoban, generate

ROUNDS, RECORDS = 7, 200


class Corridor(World):
    """The cheapest of worlds, so that the record counts for as much as it can."""

    start = 0

    def options(self, place: int) -> dict[str, dict[str, object]]:
        return {"on": {}, "back": {}}

    def successor(self, place: int, action: str) -> int:
        return place + 1 if action == "on" else max(place - 1, 0)

    def solved(self, place: int) -> bool:
        return place == 300


def microseconds(work: Callable[[], int]) -> float:
    """Return the least CPU time for one of the things that `work` says it did."""
    times = []
    for _ in range(ROUNDS):
        began = time.process_time()
        count = work()
        times.append((time.process_time() - began) / count)
    return 1e6 * min(times)


def row(name: str, agent: Agent, worlds: list[World] | list[Sokoban]) -> list[str]:
    def alone() -> int:
        return sum(len(agent.solve(world).steps) for world in worlds)

    def watched() -> int:
        steps = 0
        for world in worlds:
            Workbench(agent, world).run()
            steps += len(agent.episode.steps)
        return steps

    def record() -> int:
        return len([agent.arbiter.step_for(0) for _ in range(RECORDS)])

    step, stepped = microseconds(alone), microseconds(watched)
    Workbench(agent, worlds[0]).step("decision", 2)
    kept = microseconds(record)
    return [name, f"{step:.0f}", f"{kept:.1f}", f"{kept / step:.1%}", f"{stepped:.0f}"]


def main() -> None:
    boards = [Sokoban(generate(seed, width=8, height=8, boxes=2), "local") for seed in range(60)]
    learned, written = Agent(), Agent(frozen=True)
    for board in boards[:30]:
        learned.solve(board)
    learned.learning.frozen = True
    written.add_rules(
        "sp {on (state <s> ^operator <o> +) (<o> ^name on) --> (<s> ^operator <o> >)}"
    )
    rows = [
        row("Sokoban, learned rules", learned, boards[30:]),
        row("A corridor, one written rule", written, [Corridor()]),
    ]
    table(["Agent", "A step, µs", "Its record, µs", "Share", "A step under a workbench, µs"], rows)


if __name__ == "__main__":
    main()
