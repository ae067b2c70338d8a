"""What a plain world offers to a long search: percepts of states, progress, practice, subgoals."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import numpy as np

from cogarch.world import Abstraction, BatchWorld, Percepts, Rows, States, World, WorldError
from cogarch.world.batched import Batched
from cogarch.world.pursuing import Pursuing
from cogarch.world.sampled import is_sampled


class Guided(Batched):
    """A plain world that has no chance in it, with the methods that it may define for that."""

    def describe(self, states: States, percepts: Percepts) -> Rows | None:
        if not self._defines("describe"):
            return None
        described = [self.world.describe(self._snapshots[n]) for n in states[:, 1].tolist()]
        for each in described:
            if not isinstance(each, Mapping):
                raise WorldError(f"{self._name}.describe gives {each!r:.60}, not percepts by name")
        try:
            return percepts.encode(described)  # type: ignore[arg-type]
        except TypeError as error:
            raise WorldError(f"{self._name}.describe: {error}") from None

    @property
    def has_progress(self) -> bool:
        return self._defines("progress")

    def progress(self, states: States) -> Rows:
        given = [self.world.progress(self._snapshots[n]) for n in states[:, 1].tolist()]
        try:
            found = np.array([np.atleast_1d(np.array(each, float)) for each in given])
        except (TypeError, ValueError):
            found = np.array(np.nan)
        if found.ndim != 2 or np.isnan(found).any():
            cause = f"must always give equally many numbers, but gives {given[-1]!r:.60}"
            raise WorldError(f"{self._name}.progress {cause}")
        return found

    def abstraction(self) -> Abstraction | None:
        return Pursuing(self) if self._defines("pursue") else None

    def practice(self) -> Iterator[BatchWorld]:
        for version in self.world.practice() if self._defines("practice") else ():
            if not isinstance(version, World) or is_sampled(version):
                cause = "which is no World without chance or rewards"
                raise WorldError(f"{self._name}.practice gives {version!r:.60}, {cause}")
            seen = Guided(version, self.percepts)
            seen.reset()
            yield seen

    def _defines(self, name: str) -> bool:
        """A world may have long used the name for something else, such as a counter."""
        method = getattr(self.world, name)
        return callable(method) and getattr(method, "__func__", None) is not getattr(World, name)
