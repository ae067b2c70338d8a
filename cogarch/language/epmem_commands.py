"""The `epmem` command, and an episode as text."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cogarch.errors import CogarchError
from cogarch.language.module_options import statistics
from cogarch.language.printer import show_symbol
from cogarch.language.store_commands import StoreCommand
from cogarch.modules.epmem import episodic
from cogarch.modules.settings import EpisodicSettings
from memories.episodic import NO_CHILD, EpisodicStore, Fact

if TYPE_CHECKING:
    from cogarch.engine import Engine
    from cogarch.language.commands import Command, Effect


def facts_of(store: EpisodicStore, number: int) -> list[Fact]:
    if not 1 <= number <= store.count:
        raise CogarchError(f"there is no episode {number}; {store.count:,} have been recorded")
    return store.episode(number)


def show_episode(store: EpisodicStore, number: int) -> str:
    """Return a line for each of the episode's identifiers. The top state is <id0>."""
    nodes: dict[int, dict[str, list[str]]] = {}
    for fact in facts_of(store, number):
        value = show_symbol(fact.value) if fact.child == NO_CHILD else f"<id{fact.child}>"
        lti = f" (@{fact.lti_at(number)})" if fact.lti_at(number) else ""
        slots = nodes.setdefault(fact.parent, {})
        slots.setdefault(show_symbol(fact.attribute), []).append(value + lti)
    lines = [f"Episode {number}"]
    for node, slots in sorted(nodes.items()):
        parts = [" ".join([f"^{name}", *values]) for name, values in sorted(slots.items())]
        lines.append(f"(<id{node}> {' '.join(parts)})")
    return "\n".join(lines)


def read_print(command: Command) -> Effect:
    command.expect_count(2, "--print and the number of an episode")
    number = command.whole_number(1)
    return lambda engine: show_episode(episodic(engine).store, number)


def read_close(command: Command) -> Effect:
    """As in Soar, the episodes are then in their file or, with none, gone."""
    command.expect_count(1, "one option at a time")

    def close(engine: Engine) -> None:
        from cogarch.modules.keeping import save_store

        module = episodic(engine)
        if module.home.path is None:
            module.reopen()
        else:
            save_store(module)

    return close


def epmem_statistics(engine: Engine) -> dict[str, object]:
    module = episodic(engine)
    return {"time": module.store.count + 1, **module.counts, "facts": len(module.store.facts)}


STATISTICS: Final = ["time", "retrievals", "queries", "nexts", "prevs", "facts"]
EPMEM: Final = StoreCommand(
    EpisodicSettings,
    episodic,
    tuning={"graph-match-ordering": "undefined"},
    lacking={"merge": "none"},
    others={
        "--close": read_close,
        "--print": read_print,
        "--stats": statistics(epmem_statistics, STATISTICS),
    },
    short={"-c": "--close", "-p": "--print"},
)
