"""Sokoban on the report's page. scene.js draws it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from importlib import resources
from typing import Any

from cogarch import BatchWorld, Episode, OptionRule
from cogarch.workbench import Picture, Scene
from scenarios.sokoban.diagram import demands
from scenarios.sokoban.pictures import TILE, ground, piece
from scenarios.sokoban.world import Sokoban


class BoardScene(Scene):
    """A state's view is the moves that lead on from it."""

    script = resources.files(__package__).joinpath("scene.js").read_text(encoding="utf-8")

    def whole(self, episode: Episode) -> tuple[dict[str, Any], Sequence[object]]:
        world = episode.world
        assert isinstance(world, Sokoban)
        board = world.maze.board
        still = Picture(board.width * TILE, board.height * TILE, ground(board), "walls and goals")
        whole = {
            "kind": "sokoban",
            "tile": TILE,
            "size": (board.width, board.height),
            "ground": still.address,
            "pieces": {name: piece(name) for name in ("box", "box-on-goal", "player")},
            "goals": sorted(board.goals),
            "boxes": sorted(board.boxes),
            "player": board.player,
        }
        return whole, [*re.findall("." if world.moves else "[a-z]*[A-Z]", world.solution), ""]

    def option(self, world: BatchWorld, actions: Sequence[int]) -> object:
        return [*map(world.action, actions)]

    def rule(self, shape: OptionRule) -> object:
        return list(demands(shape))
