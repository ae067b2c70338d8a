"""The commands of the modules: `rl`, `smem`, `epmem`, and what `print` shows of them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

if TYPE_CHECKING:
    from collections.abc import Callable

    from cogarch.engine import Engine
    from cogarch.language.commands import Command, Effect
    from memories.productions import Production

# By a command's full name. A reader checks the words, and changes nothing.
READERS: Final[dict[str, Callable[[Command], Effect]]] = {}


def rl_rules(engine: Engine) -> list[tuple[Production, str]]:
    """Return each RL rule, with what `print --rl` shows after its name."""
    return []


def long_term(engine: Engine, number: int | None, depth: int) -> str:
    """Return what `print @1` shows; with no number, `print @`."""
    return ""
