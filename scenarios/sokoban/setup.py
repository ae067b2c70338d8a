"""An agent set up for Sokoban, and what it makes of a level."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from cogarch import Agent, Bound, CogarchError, Episode, PaperCompiler, QLearning, Rewards
from cogarch.cli.console import warn_written
from cogarch.cli.options import given
from cogarch.plugins import Plugin, names
from scenarios.sokoban.board import Board, parse_level
from scenarios.sokoban.levels import Level
from scenarios.sokoban.percepts import senses_named
from scenarios.sokoban.world import Sokoban

# The paper's drawings are lost. These two were chosen so that both rules of its section 3 appear.
PAPER_BOARDS = (
    parse_level("########|## # ###|##     #|#    @ #|#    $ #|#   .  #|########"),
    parse_level("########|##    ##|#     ##|# $    #|#  @   #|#.     #|########"),
)
PAPER: dict[str, Any] = {
    "percepts": "coordinates",
    "moves": True,
    "learner": QLearning(converge=True),
    "compiler": PaperCompiler(least=1),
    "rewards": Rewards(discount=0.9),
    "repair": False,
}


class Result(NamedTuple):
    """What became of a level. `reason` is None if it was solved."""

    level: str
    solved: bool
    solution: str | None
    expanded: int
    impasses: int
    seconds: float
    reason: str | None = None
    note: str = ""
    inner: int = 0


@dataclass(frozen=True)
class Setup:
    """The settings of `cogarch sokoban solve`. What is None follows the knowledge, or the preset.

    >>> agent, setup = Setup(preset="paper").start()
    >>> agent.solve(setup.world(PAPER_BOARDS[0])).solved
    True
    """

    load: Path | None = None
    frozen: bool = False
    learner: str | None = None
    compiler: str | None = None
    percepts: str | None = None
    moves: bool | None = None
    preset: str | None = None
    budget: int = Bound().states
    seconds: float | None = None
    seed: int = 0
    rules: tuple[Path, ...] = ()
    rehearse: bool = True
    repair: bool | None = None
    plugins: tuple[Plugin, ...] = ()
    without: tuple[str, ...] = ()

    def start(self) -> tuple[Agent, Setup]:
        """Return the agent, and these settings with `percepts` and `moves` settled."""
        paper = self.preset == "paper"
        if self.preset is not None and not paper:
            raise CogarchError(f"there is no preset {self.preset!r}: the only one is paper")
        preset = PAPER if paper else {}
        settings: dict[str, Any] = {
            **{
                name: preset[name] for name in ("learner", "compiler", "rewards", "repair") if paper
            },
            **given(learner=self.learner, compiler=self.compiler, repair=self.repair),
            "bound": Bound(states=self.budget, seconds=self.seconds),
            "rehearse": self.rehearse,
            "frozen": self.frozen,
            "without": self.without,
            "seed": self.seed,
            "write": warn_written,
            "plugins": self.plugins,
        }
        agent = Agent(**settings) if self.load is None else Agent.load(self.load, **settings)
        percepts = self.percepts or preset.get("percepts")
        moves = True if self.moves is None and (paper or self.learner == "rgoal") else self.moves
        if agent.percepts.name.startswith("sokoban/"):
            _, operators, known = agent.percepts.name.split("/", 2)
            if not percepts and known not in names("percepts", self.plugins):
                raise CogarchError(f"{self.load} needs a missing plug-in, for the percepts {known}")
            percepts, moves = percepts or known, operators == "moves" if moves is None else moves
        settled = replace(self, percepts=percepts or "informed", moves=bool(moves))
        if self.percepts:
            senses_named(self.percepts, *self.plugins)
        try:
            agent.attach(settled.world(PAPER_BOARDS[0]))  # so that a misfit shows before any work
        except CogarchError as error:
            raise (CogarchError(f"{self.load}: {error}") if self.load else error) from None
        for file in self.rules:
            agent.add_rules(file)
        return agent, settled

    def world(self, board: Board) -> Sokoban:
        """Return `board` as a world."""
        return Sokoban(board, self.percepts or "informed", bool(self.moves), self.plugins)

    def play(self, agent: Agent, level: Level) -> tuple[Result, Episode | None]:
        """Have `agent` play `level`."""
        if level.board is None:
            return Result(level.title, False, None, 0, 0, 0.0, "invalid", str(level.error)), None
        world = self.world(level.board)
        episode = agent.solve(world, f"{Path(level.file).name} {level.title}")
        solution = world.solution if episode.solved else None
        result = Result(
            level.title,
            episode.solved,
            solution,
            episode.expanded,
            len(episode.impasses),
            round(episode.seconds, 6),
            episode.reason,
            episode.note,
            episode.inner,
        )
        return result, episode
