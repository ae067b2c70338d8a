"""The options that keep a Soar program's values and memories between runs."""

import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from cyclopts import Parameter

from cogarch.cli.console import warn
from cogarch.errors import CogarchError
from cogarch.files import AnyPath, check_apart

if TYPE_CHECKING:
    from cogarch.engine import Engine
    from cogarch.modules.keeping import LongTermMemory
    from memories.productions import Production

SAVING_INTERVAL = 60  # seconds
SLICE = 2000  # decisions between two looks at the clock


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class MemoryOptions:
    """Each file is read if it exists, and saved every minute, on Ctrl-C and at the end.

    Parameters
    ----------
    values
        Keep the values of the Soar-RL rules in this file.
    smem
        Keep semantic memory in this SQLite file.
    epmem
        Keep episodic memory in this SQLite file.
    """

    values: Path | None = None
    smem: Path | None = None
    epmem: Path | None = None


class MemoryFiles:
    """Carries out the options for one engine: `open` before its program, and `start` after."""

    def __init__(self, engine: "Engine", options: MemoryOptions, *inputs: AnyPath) -> None:
        self.engine, self.options = engine, options
        self.named = {f"--{name}": path for name, path in vars(options).items() if path}
        check_apart(self.named, inputs)
        self.started = False
        self.strays: list[Production] = []
        self.next_saving = time.monotonic() + SAVING_INTERVAL

    def stores(self) -> list[tuple["LongTermMemory", Path]]:
        if not (self.options.smem or self.options.epmem):
            return []
        from cogarch.modules.epmem import episodic
        from cogarch.modules.smem import semantic

        named = (semantic, self.options.smem), (episodic, self.options.epmem)
        return [(module(self.engine), path) for module, path in named if path]

    def open(self) -> None:
        for module, path in self.stores():
            from cogarch.modules.keeping import open_store

            if not open_store(module, path):
                warn(f"warning: {path} is Soar's own database. It is read, and nothing is saved.")
        if self.options.values:
            from cogarch.language.saved_text import check_replaceable
            from cogarch.language.saved_values import HEADING

            check_replaceable(self.options.values, HEADING)
            self.engine.listen("before_input", self.read_values)  # if the file runs itself

    def read_values(self) -> None:
        path = self.options.values
        if path and not self.started:
            from cogarch.language.saved_values import load_values

            self.started = True
            self.engine.unlisten("before_input", self.read_values)
            self.strays = load_values(self.engine, path) if path.is_file() else []

    def start(self) -> None:
        self.read_values()
        if self.options.values and not self.learns("rl"):
            warn("warning: the values will not change, for the program has no rl --set learning on")
        for module, _ in self.stores():
            if not self.learns(kind := module.home.kind):
                warn(f"warning: the program does not turn {kind} on, with {kind} --enable")

    def learns(self, name: str) -> bool:
        settings = getattr(self.engine.modules.get(name), "settings", None)
        return settings is not None and settings.learning

    def refuse_for(self, option: str, runs: int) -> None:
        """A search of imagined states would leave the memories out."""
        if runs > 1 or self.named:
            raise CogarchError(f"{option} does not go with --runs, --values, --smem or --epmem")
        if self.learns("smem") or self.learns("epmem"):
            raise CogarchError(f"{option} cannot explore a program that uses smem or epmem")

    def run(self, decisions: int | None) -> None:
        """Run the engine, and save from time to time."""
        if not self.named:
            self.engine.run(decisions)
            return
        while True:
            step = SLICE if decisions is None else min(SLICE, decisions)
            decisions = None if decisions is None else decisions - step
            stop = self.engine.run(step)
            if time.monotonic() > self.next_saving:
                self.save()
            if stop != "limit" or decisions == 0:
                return

    def save(self) -> None:
        """A store that cannot be saved does not keep the others from it."""
        with ExitStack() as saving:
            for module, _ in self.stores():
                from cogarch.modules.keeping import save_store

                if module.home.path is not None:
                    saving.callback(save_store, module)
            if self.options.values:
                from cogarch.language.saved_values import save_values

                saving.callback(save_values, self.engine, self.options.values, self.strays)
        self.next_saving = time.monotonic() + SAVING_INTERVAL
