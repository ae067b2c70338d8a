"""Soar agents at play in one game."""

from __future__ import annotations

from collections.abc import Mapping

from cogarch import OutputCommand, SoarAgent
from scenarios.eaters.game import Eaters


def obey(game: Eaters, name: str, command: OutputCommand) -> None:
    if game.order(name, command.name, command.get("direction")):
        command.complete()
    else:
        command.error()


def take_turn(game: Eaters, agents: Mapping[str, SoarAgent]) -> None:
    """Let each agent think until it gives a command, and then end the turn."""
    for name, agent in agents.items():
        for command in agent.run_until_output(game.percepts(name)):
            obey(game, name, command)
    game.end_turn()


def play(game: Eaters, agents: Mapping[str, SoarAgent], turns: int) -> None:
    """Play until the food is gone, all agents have halted, or so many turns are over.

    >>> from scenarios.eaters import FORAGER
    >>> game = Eaters(size=9)
    >>> play(game, {"red": SoarAgent(FORAGER)}, turns=1000)
    >>> game.over
    True
    """
    for _ in range(turns):
        if game.over or all(agent.halted for agent in agents.values()):
            break
        take_turn(game, agents)
