"""Sokoban as the Gymnasium environment `cogarch/Sokoban-v0`. Importing this registers it."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any, TypeAlias

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from cogarch import CogarchError
from cogarch.world import GOAL as SOLVED
from scenarios.sokoban import Board, Sokoban, generate, read_levels
from scenarios.sokoban.kernel import BOX_ON_GOAL, DIRECTIONS, GOAL, PLAYER
from scenarios.sokoban.levels import pick

Grid: TypeAlias = NDArray[np.uint8]
File: TypeAlias = str | os.PathLike[str]

TILES = "# .$*@+"  # an observation holds an index into these
GENERATED_SIDE = 10
STEP_REWARD, BOX_REWARD, SOLVED_REWARD = -0.1, 1.0, 10.0  # the usual ones for Boxoban
TILE_PIXELS = 16
COLOURS = np.array(
    [
        (70, 70, 80),
        (235, 232, 222),
        (240, 180, 170),
        (200, 140, 50),
        (70, 160, 80),
        (50, 100, 210),
        (130, 70, 190),
    ],
    np.uint8,
)


class SokobanEnv(gymnasium.Env[Grid, Any]):
    """Plays the levels in the files or folders `levels`, or generated ones if there are none.

    `level` narrows them as `--level` does. Each reset draws one, unless `options={"level": ...}`
    names it. The actions are up, right, down and left; one that is blocked changes nothing.

    >>> env = gymnasium.make("cogarch/Sokoban-v0")
    >>> grid, info = env.reset(seed=1)
    >>> grid.shape, env.step(0)[1:4]
    ((10, 10), (-0.1, False, False))
    """

    metadata = {"render_modes": ["ansi", "rgb_array"], "render_fps": 8}  # noqa: RUF012

    def __init__(
        self,
        levels: File | Sequence[File] = (),
        level: str | int | None = None,
        render_mode: str | None = None,
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise CogarchError(f"render_mode is ansi or rgb_array, not {render_mode!r}")
        files = [levels] if isinstance(levels, str | os.PathLike) else levels
        self.levels = pick(read_levels(*files), () if level is None else [level])
        for error in (each.error for each in self.levels if each.error):
            raise error
        boards = [each.board for each in self.levels if each.board]
        height = max((board.height for board in boards), default=GENERATED_SIDE)
        self._shape = height, max((board.width for board in boards), default=GENERATED_SIDE)
        self.observation_space = spaces.Box(0, len(TILES) - 1, self._shape, np.uint8)
        self.action_space = spaces.Discrete(len(DIRECTIONS))
        self.render_mode = render_mode

    @property
    def board(self) -> Board:
        """The board as it stands now."""
        return self.world.board

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Grid, dict[str, Any]]:
        super().reset(seed=seed)
        levels = self.levels
        if options and "level" in options:
            levels = pick(levels, [options["level"]])
        if levels:
            level = levels[self.np_random.integers(len(levels))]
            title, board = level.title, level.board
        else:
            number = int(self.np_random.integers(2**31))
            title = str(number)
            board = generate(number, width=GENERATED_SIDE, height=GENERATED_SIDE)
        assert board is not None
        self.world, self._title = Sokoban(board, percepts=(), moves=True), title
        self._backdrop = np.zeros(self._shape, np.uint8)
        for y, row in enumerate(board.rows):
            self._backdrop[y, : len(row)] = [TILES.index(tile) for tile in row]
        return self._grid(), self._info()

    def step(self, action: Any) -> tuple[Grid, float, bool, bool, dict[str, Any]]:
        if not self.action_space.contains(action):
            raise CogarchError(f"{action!r} is no action: they are 0 to 3, for {DIRECTIONS}")
        world, placed, solved = self.world, self._placed(), self._solved()
        for move in world.options(world.state).actions.tolist():
            if move % len(DIRECTIONS) == action and not solved:
                world.act(move)
        reward = STEP_REWARD + BOX_REWARD * (self._placed() - placed)
        reward += SOLVED_REWARD * (self._solved() and not solved)
        return self._grid(), reward, self._solved(), False, self._info()

    def render(self) -> Any:
        if self.render_mode == "rgb_array":
            return COLOURS[self._grid()].repeat(TILE_PIXELS, axis=0).repeat(TILE_PIXELS, axis=1)
        return f"{self.board}\n" if self.render_mode == "ansi" else None

    def _solved(self) -> bool:
        return self.world.kind == SOLVED

    def _placed(self) -> int:
        return int(np.count_nonzero(self.world.maze.content(self.world.state) == BOX_ON_GOAL))

    def _grid(self) -> Grid:
        maze, state, grid = self.world.maze, self.world.state, self._backdrop.copy()
        content, player = maze.content(state), state[0, PLAYER]
        content[player] = TILES.index("+" if content[player] == GOAL else "@")
        grid[maze.cells[:, 1], maze.cells[:, 0]] = content[:-1]
        return grid

    def _info(self) -> dict[str, Any]:
        return {"level": self._title, "is_success": self._solved()}


gymnasium.register("cogarch/Sokoban-v0", f"{__name__}:SokobanEnv", max_episode_steps=200)
