"""The options that Sokoban's commands share."""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from cogarch.cli.options import Repeated, SearchOptions, given

if TYPE_CHECKING:
    from scenarios.sokoban.setup import Setup

LevelFiles = Annotated[list[str], Parameter(help="Level files or folders; `-` is standard input.")]
LevelChoice = Annotated[
    Repeated[str],
    Parameter(help="Only this level: a title, or numbers such as `3` or `2-5,9`. May be repeated."),
]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class SokobanOptions:
    """Which levels are played, and what the agent sees of them."""

    level: LevelChoice = ()
    percepts: str | None = None
    """`informed` (the default), `local`, `coordinates`, or a plug-in's."""
    moves: Annotated[bool | None, Parameter(negative="--pushes")] = None
    """Operators are single moves, instead of pushes."""
    preset: Literal["paper"] | None = None
    """As in the paper: single moves, `coordinates`, `q-learning`, and its trees."""

    def setup(self, options: SearchOptions, **settings: Any) -> "Setup":
        """Return the `Setup` for these options and the agent's, which it knows by their names."""
        from cogarch.plugins import load_plugin
        from scenarios.sokoban.setup import Setup

        every = vars(self) | vars(options) | settings
        known = given(**{field.name: every.get(field.name) for field in fields(Setup)})
        return Setup(**known, plugins=tuple(map(load_plugin, options.plugin)))
