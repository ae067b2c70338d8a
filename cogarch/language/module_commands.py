"""The commands of the modules: `rl`, `smem`, `epmem`, and what `print` shows of them.

A module is imported only when a program names it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from memories.symbols import Real, as_float

if TYPE_CHECKING:
    from collections.abc import Callable

    from cogarch.engine import Engine
    from cogarch.language.commands import Command, Effect
    from memories.productions import Production


def read_rl(command: Command) -> Effect:
    from cogarch.language.rl_commands import RL

    return RL.read(command)


def read_exploration(command: Command) -> Effect:
    from cogarch.language import rl_commands

    return rl_commands.read_exploration(command)


def read_smem(command: Command) -> Effect:
    from cogarch.language.smem_commands import SMEM

    return SMEM.read(command)


def read_epmem(command: Command) -> Effect:
    from cogarch.language.epmem_commands import EPMEM

    return EPMEM.read(command)


def read_wma(command: Command) -> Effect:
    from cogarch.language.module_options import Options
    from cogarch.modules.forgetting import forgetting
    from cogarch.modules.settings import Decay

    tuning = {"timers": "off", "max-pow-cache": "10"}
    return Options(Decay, forgetting, tuning, {"fake-forgetting": "off"}, {}, {}).read(command)


# By a command's full name. A reader checks the words, and changes nothing.
READERS: Final[dict[str, Callable[[Command], Effect]]] = {
    "rl": read_rl,
    "smem": read_smem,
    "epmem": read_epmem,
    "wm activation": read_wma,
    "decide indifferent-selection": read_exploration,
}


def rl_rules(engine: Engine) -> list[tuple[Production, str]]:
    """Return each RL rule, newest first, with what `print --rl` shows after its name."""
    listed = []
    for rule in reversed(engine.recognition.rl_rules()):
        assert rule.estimate is not None
        number = rule.number_now()
        shown = f"{number.value:.6f}" if isinstance(number, Real) else number
        listed.append((rule.current(), f" {rule.estimate.updates:.6f} {shown}"))
    return listed


def rl_values(engine: Engine) -> list[float]:
    """Return the numbers of the RL rules, sorted and rounded, as `run --json` prints them."""
    numbers = [rule.number_now() for rule in engine.recognition.rl_rules()]
    return sorted(round(as_float(each), 6) + 0.0 for each in numbers)


def long_term(engine: Engine, number: int | str | None, depth: int) -> str:
    """Return what `print @1` shows; with no number, `print @`."""
    from cogarch.language.smem_commands import known, show_memory
    from cogarch.modules.smem import semantic
    from cogarch.modules.smem_additions import Reference

    if number is not None:
        return show_memory(known(engine, Reference(number)), depth)
    memories = semantic(engine).store.memories
    return "\n".join(show_memory(memories[each]) for each in sorted(memories))
