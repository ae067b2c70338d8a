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

    _measures: tuple[int, ...] = ()  # their shape, once it is known

    def state_percepts(self, states: States, percepts: Percepts) -> Rows | None:
        if not self._defines("state_percepts"):
            return None
        described = [self.world.state_percepts(self._snapshots[n]) for n in states[:, 1].tolist()]
        for each in described:
            if not isinstance(each, Mapping):
                raise WorldError(
                    f"{self._name}.state_percepts gives {each!r:.60}, not percepts by name"
                )
        try:
            return percepts.encode(described)  # type: ignore[arg-type]
        except TypeError as error:
            raise WorldError(f"{self._name}.state_percepts: {error}") from None

    @property
    def has_progress(self) -> bool:
        return self._defines("progress_measures")

    def progress_measures(self, states: States) -> Rows:
        given = [self.world.progress_measures(self._snapshots[n]) for n in states[:, 1].tolist()]
        try:
            found = np.array([np.atleast_1d(np.array(each, float)) for each in given])
        except (TypeError, ValueError):
            found = np.array(np.nan)
        self._measures = self._measures or found.shape[1:]
        if found.ndim != 2 or found.shape[1:] != self._measures or np.isnan(found).any():
            cause = f"must always give equally many numbers, but gives {given[-1]!r:.60}"
            raise WorldError(f"{self._name}.progress_measures {cause}")
        return found

    def abstraction(self) -> Abstraction | None:
        return Pursuing(self) if self._defines("pursue") else None

    def easier_versions(self) -> Iterator[BatchWorld]:
        for version in self.world.easier_versions():
            if not isinstance(version, World) or is_sampled(version):
                cause = "which is no World without chance or rewards"
                raise WorldError(f"{self._name}.easier_versions gives {version!r:.60}, {cause}")
            seen = Guided(version, self.percepts)
            seen.reset()
            yield seen

    def _defines(self, name: str) -> bool:
        return getattr(getattr(self.world, name), "__func__", None) is not getattr(World, name)
