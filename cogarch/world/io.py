"""Input and output for a world, as a module on the cycle (solver paper, section 2.4)."""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol

import numpy as np

from cogarch.engine import Engine
from cogarch.world import OPEN, BatchWorld, Options, Rows, Subgoal
from cogarch.world.link import OptionLink

_NO_OPTIONS = Options(np.zeros(2, np.int32), np.zeros(0, np.int32))


class Controller(Protocol):
    """Follows the agent through its world."""

    def arrive(self) -> None:
        """The options of a new state are on the input link, as yet without their percepts."""

    def stay(self) -> None:
        """Another cycle begins in the same state."""

    def take(self, option: int) -> None:
        """The output link asks for `option`."""


class WorldIO:
    """Puts the options of `world` on the input link, and passes on the output link's command."""

    def __init__(self, engine: Engine, world: BatchWorld, controller: Controller) -> None:
        self.world, self.controller = world, controller
        self.link = OptionLink(engine, world.percepts)
        self.state, self.options = world.state, _NO_OPTIONS  # as last perceived
        self.moved = True  # since then
        self._rows: Rows | None = None
        self._taken: int | None = None  # an option that was taken here and changed nothing

    def hooks(self) -> dict[str, Callable[..., object]]:
        return {"input": self.perceive, "output": self.act}

    def save(self) -> None:
        """A world is its agent's, which attaches it to the copy."""

    def load(self, saved: object) -> None:
        pass

    @property
    def rows(self) -> Rows:
        """The percepts of the present options."""
        if self.link.percepts is not self.world.percepts:  # others have been invented
            self.link.percepts, self._rows = self.world.percepts, None
        if self._rows is None:
            self._rows = self.world.perceive(self.state, self.options)
        return self._rows

    def pursue(self, goal: Subgoal) -> None:
        """Perceive the present options as they bear on `goal`."""
        self._rows = self.world.perceive_under(goal, self.state, self.options)

    def perceive(self) -> None:
        """Show the world's options, once it has moved."""
        world = self.world
        if self.moved:
            self.state, self._rows, self._taken = world.state, None, None
            self.options = world.offered(world.state) if world.kind == OPEN else _NO_OPTIONS
            if world.reveals_percepts:
                _ = self.rows  # only this shows which percepts there are
            self.link.offer(len(self.options.actions), world.kind)
            self.controller.arrive()
            self.moved = False
        else:
            self.controller.stay()
        self.show()

    def refresh(self) -> None:
        """Let in the present options that a plan had kept out, if it has been dropped."""
        if self.world.kind == OPEN:
            options = self.world.offered(self.state)
            if len(options.actions) > len(self.options.actions):
                self.link.offer(len(options.actions), OPEN)
            self.options, self._rows = options, None

    def show(self) -> None:
        """Put the percepts that rules in the Rete test in working memory."""
        if self.link.percepts is not self.world.percepts:
            _ = self.rows
        if columns := self.link.wanted():
            self.link.show(self.rows, columns)

    def act(self) -> None:
        """Do what the output link asks for."""
        option = self.link.command()
        if option is not None and option != self._taken and not self.moved:
            self.controller.take(option)

    def take(self, option: int) -> None:
        """Have the world do `option`. The controller then says whether it has `moved`."""
        self.world.act(self.options.actions.item(option))
        self._taken = option
