"""What the workbench needs of an agent, which lies in a layer above it."""

from __future__ import annotations

from typing import Protocol, runtime_checkable

from cogarch.engine import Engine
from cogarch.impasses.arbiter import WorldArbiter
from cogarch.impasses.episode import Episode
from cogarch.learning.loop import Learning
from cogarch.rules.learned import LearnedRule
from cogarch.rules.rulebook import Rulebook
from cogarch.world import BatchWorld, World
from memories.working import WorkingMemory


class Inspectable(Protocol):
    """`cogarch.Agent` is one, and says what each of these is."""

    engine: Engine
    rulebook: Rulebook
    learning: Learning

    @property
    def arbiter(self) -> WorldArbiter | None: ...
    @property
    def episode(self) -> Episode: ...
    @property
    def rules(self) -> list[LearnedRule]: ...
    @property
    def working(self) -> WorkingMemory: ...

    def attach(self, world: World | BatchWorld) -> None: ...
    def step(self) -> Episode: ...
    def excise(self, name: str) -> None: ...


@runtime_checkable
class Coupled(Protocol):
    """A Soar program with input and output of its own, of which only the engine is looked into."""

    @property
    def engine(self) -> Engine: ...

    def run_until_output(self) -> object: ...
