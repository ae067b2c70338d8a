"""What `smem` and `epmem` have in common: on and off, and the commands that name a file.

Only a user may name a file to be written. A rule file's `--set path` is for reading.
"""

from __future__ import annotations

import atexit
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cogarch.language.module_options import Options
from cogarch.language.source import warn

if TYPE_CHECKING:
    from cogarch.engine import Engine
    from cogarch.language.commands import Command, Effect
    from cogarch.language.module_options import Reader
    from cogarch.modules.keeping import LongTermMemory

SQLITE_TUNING = {
    "cache-size": "10000",
    "lazy-commit": "on",
    "optimization": "performance",
    "page-size": "8k",
    "timers": "off",
}
SHORT = {
    **dict.fromkeys(["-e", "--on"], "--enable"),
    **dict.fromkeys(["-d", "--off"], "--disable"),
    "-b": "--backup",
    "-c": "--clear",
    "-i": "--init",
    "-S": "--stats",
}


class StoreCommand:
    """Reads `smem` or `epmem`, given the options and the settings that are its own."""

    def __init__(
        self,
        settings: type[Any],
        module: Callable[[Engine], LongTermMemory],
        tuning: Mapping[str, str],
        lacking: Mapping[str, str],
        others: Mapping[str, Reader],
        short: Mapping[str, str],
    ) -> None:
        self.module = module
        common: dict[str, Reader] = {
            "--enable": partial(self.read_switch, True),
            "--disable": partial(self.read_switch, False),
            "--backup": self.read_backup,
            "--commit": self.read_backup,
            "--clear": partial(self.read_bare, lambda module: module.clear()),
            "--init": partial(self.read_bare, lambda module: module.reopen()),
        }
        readers, tuned = {**common, **others}, {**SQLITE_TUNING, **tuning}
        self.options = Options(settings, module, tuned, lacking, readers, {**SHORT, **short})

    def read(self, command: Command) -> Effect:
        setting = "".join(command.words[1:2]) if command.words[:1] in (["-s"], ["--set"]) else ""
        if command.words[1:2] == ["path"] and not setting:
            command.choice(0, ["-g", "--get"])
            return lambda engine: str(self.module(engine).home.named or "")
        effect = self.read_path(command) if setting == "path" else self.options.read(command)
        if setting not in ("path", "database", "append"):
            return effect

        def follow(engine: Engine) -> None:
            effect(engine)
            follow_path(self.module(engine))

        return follow

    def read_switch(self, on: bool, command: Command) -> Effect:
        command.expect_count(1, "one option at a time")
        return self.options.setter("learning", on)

    def read_bare(self, act: Callable[[LongTermMemory], None], command: Command) -> Effect:
        command.expect_count(1, "one option at a time")
        return lambda engine: act(self.module(engine))

    def read_path(self, command: Command) -> Effect:
        command.expect_count(3, "--set, a name and a value")
        path = Path(command.words[2])
        if not command.trusted:
            path = Path(command.head.source.file).parent / path
            hint = f"to save the store, run with --{command.name} FILE"
            warn(command.error("a rule file's path is only read, and never written", hint, 2))

        def name(engine: Engine) -> None:
            home = self.module(engine).home
            home.named = None if command.words[2] in ("", ":memory:") else path.absolute()
            home.trusted = command.trusted

        return name

    def read_backup(self, command: Command) -> Effect:
        committing = command.words[0] == "--commit"
        command.expect_count(1 if committing else 2, "--backup and a file, or --commit")
        if not command.trusted:
            hint = f"run with --{command.name} FILE"
            raise command.error("this writes a file, which a rule file may not do", hint, 0)

        def save(engine: Engine) -> None:
            from cogarch.modules import keeping

            keeping.save_store(self.module(engine), None if committing else command.words[1])

        return save


def follow_path(module: LongTermMemory) -> None:
    """Use the file that `--set path` named, once `database` is file. `--smem FILE` comes first."""
    from cogarch.modules import databases, keeping

    home, settings = module.home, module.settings
    if home.opened:
        return
    path = home.named if settings.database == "file" else None
    if home.path not in (None, path):  # what was stored so far belongs to the former file
        keeping.close_store(module)
        if path is not None:
            module.clear()
            home.read_from = None
    source = path if path is not None and settings.append and path.is_file() else None
    if source != home.read_from:
        if source is None:
            module.start_afresh()
        elif keeping.must_read(module, source):  # or it is this store's own last save
            keeping.load_store(module, source)
        home.read_from = source
    writable = path is not None and home.trusted and databases.is_ours(path, home.kind)
    if path is not None and home.trusted and not writable:
        module.engine.control.announce("on_warning", f"{path} is not cogarch's, and is only read")
    if writable and path is not None and path != home.path:
        home.version = keeping.version_of(path)
        atexit.register(keeping.close_stores, module.engine)
    home.path = path if writable else None
