"""Where an experiment's problems come from. It knows no world itself."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from cogarch.errors import CogarchError
from cogarch.plugins import Plugin, find

MOST_PROBLEMS = 1_000_000  # in one stage


class Problem(NamedTuple):
    """What a world is made from, with the title that tables give it."""

    title: str
    value: Any


def _itself(world: Any) -> Any:
    return world


@dataclass(frozen=True)
class Domain:
    """A kind of world, as scenario files know it. The entry-point group is `cogarch.worlds`.

    world     makes a world of one problem; its further parameters are settings
    read      gives the problems in some files: all, or those that a list of choices picks
    generate  makes a problem from a text that seeds it; its further parameters are options
    presets   named groups of settings
    """

    world: Callable[..., Any]
    read: Callable[[Sequence[Path], Sequence[str]], Sequence[Problem]] | None = None
    generate: Callable[..., Any] | None = None
    presets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    def __call__(self, problem: Any, **settings: Any) -> Any:
        """Return the world of one problem, as any other entry of `cogarch.worlds` does."""
        return self.world(problem, **settings)


def domain_of(world: Callable[..., Any] | str | None, plugins: Sequence[Plugin]) -> Domain:
    """Return the domain that is meant by a registered name, or by a maker of worlds."""
    found = find("worlds", world, plugins) if isinstance(world, str) else world or _itself
    if not callable(found):
        raise CogarchError("the world must be a name, or something that makes a world of a problem")
    return found if isinstance(found, Domain) else Domain(found)


@dataclass(frozen=True)
class Generated:
    """`count` problems, made as they are needed by `make(text, **options)`.

    The text differs for each seed, stage and number, but not between variants.

    >>> [problem.value for problem in Generated(str.upper, 2).problems("7/test")]
    ['7/TEST/1', '7/TEST/2']
    """

    make: Callable[..., Any]
    count: int
    options: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not 1 <= self.count <= MOST_PROBLEMS:
            raise CogarchError(f"count must be from 1 to {MOST_PROBLEMS:,}")

    def __len__(self) -> int:
        return self.count

    def problems(self, series: str) -> Iterator[Problem]:
        """Yield the problems of one series."""
        for number in range(1, self.count + 1):
            yield Problem(str(number), self.make(f"{series}/{number}", **self.options))
