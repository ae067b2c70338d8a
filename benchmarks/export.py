"""Exported rules in real Soar: does it pick the operator that our advice picks?

Run `python -m benchmarks.export KNOWLEDGE LEVELS`. It needs the soar-sml package.
"""

import argparse
import itertools
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from cogarch import Agent, to_soar
from scenarios.sokoban import Board, Sokoban, read_levels


def decisions(agent: Agent, boards: Iterable[Board]) -> Iterator[tuple[list[dict[str, Any]], int]]:
    """Yield the percepts of each state where the advice alone made the choice, and that choice."""
    agent.rehearse = False
    for board in boards:
        world = Sokoban(board, agent.percepts.name.split("/")[2])
        for step in agent.solve(world).steps:
            if step.basis == "advice":
                rows = world.perceive(step.state, world.options(step.state))
                yield [world.percepts.decode(row) for row in rows], step.chosen


def offer(soar: Any, options: list[dict[str, Any]]) -> list[Any]:
    """Put `options` on real Soar's input link, each with its `^number`."""
    identifiers = []
    for number, percepts in enumerate(options):
        identifiers.append(option := soar.GetInputLink().CreateIdWME("option"))
        for name, value in {**percepts, "number": number}.items():
            (option.CreateIntWME if isinstance(value, int) else option.CreateStringWME)(name, value)
    return identifiers


def selected(soar: Any) -> int:
    """Return the `^number` of the operator that real Soar has selected."""
    return int(soar.ExecuteCommandLine("print <o>").partition("^number ")[2].split()[0].rstrip(")"))


def agreements(agent: Agent, boards: Iterable[Board], states: int) -> int:
    """Return in how many of so many `states` real Soar agrees."""
    import soar_sml

    kernel = soar_sml.Kernel.CreateKernelInCurrentThread(True, 0)  # 0: no listener
    soar, agreed = kernel.CreateAgent("export"), 0
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "rules.soar")
        file.write_text(to_soar(agent.knowledge))
        said = soar.ExecuteCommandLine(f'source "{file}"')
    if not soar.GetLastCommandLineResult():
        raise RuntimeError(said)
    soar.ExecuteCommandLine("soar stop-phase apply")
    for options, chosen in itertools.islice(decisions(agent, boards), states):
        identifiers = offer(soar, options)
        soar.RunSelf(1)
        agreed += selected(soar) == chosen
        for identifier in identifiers:
            identifier.DestroyWME()
    kernel.Shutdown()
    return agreed


def main() -> None:
    """Print the count for 1,000 states."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("knowledge", type=Path)
    parser.add_argument("levels", type=Path)
    arguments = parser.parse_args()
    agent = Agent.load(arguments.knowledge, frozen=True)
    boards = (level.board for level in read_levels(arguments.levels) if level.board)
    agreed = agreements(agent, boards, 1_000)
    print(f"With {len(agent.rules):,} rules, real Soar agrees in {agreed:,} of 1,000 states.\n")


if __name__ == "__main__":
    main()
