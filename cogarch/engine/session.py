"""What Soar's commands set for the person who watches an agent. None of it changes a decision."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

OF_THE_HOST = ("write", "show", "host")


class Host(Protocol):
    """Whoever runs the agent, and so carries out `run`, `soar stop` and `init-soar`."""

    def run(self, unit: str, count: int | None, alone: bool) -> str | None:
        """Run so many of elaboration, phase, decision or output. Return text to show."""

    def stop(self, alone: bool) -> None: ...

    def reset(self) -> None: ...


@dataclass
class Session:
    """`engine.session`. A copy keeps the settings, and not where the text goes."""

    write: Callable[[str], object] | None = None  # receives what rules write
    show: Callable[[str], object] | None = None  # receives lines of the trace; else `write` does
    host: Host | None = None
    obey: Callable[[Any, str], str] | None = None  # carries out a rule's (cmd ...) on an engine

    enabled: bool = True
    callbacks: bool = True
    agent_writes: bool = True
    warnings: bool = True
    echo_commands: bool = False
    muted_channels: set[int] = field(default_factory=set)  # of (log ...)
    print_depth: int = 1
    log_file: str = ""

    traced: set[str] = field(default_factory=set)  # by the long options of `trace`
    watched_rules: set[str] = field(default_factory=set)
    breaking_rules: set[str] = field(default_factory=set)
    explain_all: bool = False
    explained_rules: set[str] = field(default_factory=set)
    explain_interrupt: bool = False

    stop_phase: str = "apply"  # `run` stops before it
    max_nil_output_cycles: int = 15
    max_gp: int = 20_000
    timers: bool = True
    seconds: float = 0.0  # of CPU time under `run`
    counters: dict[str, int] = field(default_factory=dict)  # of (count ...)

    aliases: dict[str, tuple[list[str], bool]] = field(default_factory=dict)  # True: the user's
    folders: list[str] = field(default_factory=list)  # of pushd and cd

    def emit(self, text: str) -> None:
        """Pass on what a rule writes."""
        if self.agent_writes and self.enabled:
            if self.log_file:
                self.log(text)
            if self.write is not None and self.callbacks:
                self.write(text)

    def say(self, lines: str) -> None:
        """Show whole lines, such as those of the trace."""
        if not self.enabled:
            return
        if self.log_file:
            self.log(f"{lines}\n")
        if self.show is not None and self.callbacks:
            self.show(lines)
        elif self.write is not None and self.callbacks:
            self.write(f"{lines}\n")

    def log(self, text: str) -> None:
        with open(self.log_file, "a", encoding="utf-8") as file:  # noqa: PTH123
            file.write(text)

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), **dict.fromkeys(OF_THE_HOST), "log_file": ""}
