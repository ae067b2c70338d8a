"""`cogarch eaters`: Soar agents in a maze with food."""

import sys
from pathlib import Path

from cogarch.cli.console import printable, say
from cogarch.cli.options import Count, CountOrZero, Flag


def eaters(
    *programs: Path,
    turns: CountOrZero = 200,
    size: Count = 17,
    seed: int = 0,
    picture: Path | None = None,
    debug: Flag = False,
) -> int:
    """Let Soar programs play a game of Eaters, and show the maze and the scores.

    Parameters
    ----------
    programs
        One for each eater, up to six. With none, a forager of ours plays.
    turns
        The most turns to play. The game also ends when the food is gone.
    size
        The width of the maze, with its outer wall.
    seed
        For the maze, and for the agents' random choices.
    picture
        Write an SVG file of the game as it ends.
    debug
        Run the first eater from the prompt of `cogarch debug`. Each of its commands ends a turn.
    """
    import warnings

    from cogarch import OutputCommand, SoarAgent
    from cogarch.errors import SourceWarning
    from scenarios.eaters import FORAGER, Eaters, play, take_turn
    from scenarios.eaters.turns import obey

    game, status = Eaters(len(programs) or 1, size, seed), 0
    if picture:
        game.picture().save(picture)  # so that a wrong name is found before the game
    with warnings.catch_warnings(action="default", category=SourceWarning):
        agents = {
            name: SoarAgent(file, seed=seed + n, write=lambda t: sys.stdout.write(printable(t)))
            for n, (name, file) in enumerate(zip(game.eaters, programs or [FORAGER], strict=True))
        }
        if debug:
            first = next(iter(agents))
            agent = agents.pop(first)

            def act(command: OutputCommand) -> None:
                obey(game, first, command)
                take_turn(game, agents)

            agent.couple(lambda: game.percepts(first), act)
            status = agent.debug()
        else:
            play(game, agents, turns)
    scores = [f"{n} {each.name}: {each.score}" for n, each in enumerate(game.eaters.values(), 1)]
    say(
        "\n".join(
            [
                "",
                str(game),
                f"After {game.turns} turns, {game.food} bits of food are left.",
                *scores,
            ]
        )
    )
    if picture:
        game.picture().save(picture)
    return status
