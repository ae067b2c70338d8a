"""Reading commands at a terminal, with history and completion."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory, InMemoryHistory

from cogarch.engine import Engine
from cogarch.language.program import NAMES
from cogarch.language.script import is_complete

HISTORY = ".cogarch_history"  # in the home folder


class CommandCompleter(Completer):
    """Completes commands, and then the names of files, rules or identifiers."""

    def __init__(self, engine: Engine, commands: list[str]) -> None:
        self.engine, self.commands = engine, commands

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterable[Completion]:
        *before, word = document.text_before_cursor.lstrip().split(" ")
        if before[:1] in (["source"], ["cd"], ["pushd"]):
            return PathCompleter().get_completions(Document(word), event)
        known = self.arguments(before) if before else self.commands
        fitting = {each for each in known if each.lower().startswith(word.lower())}
        return [Completion(each, -len(word)) for each in sorted(fitting)]

    def arguments(self, before: list[str]) -> list[str]:
        group = " ".join([*before, ""])
        subcommands = [name.removeprefix(group) for name in NAMES if name.startswith(group)]
        identifiers = [str(element.identifier) for element in self.engine.working]
        return subcommands or [*self.engine.recognition.terminals, *identifiers]


def typed_lines(engine: Engine, commands: list[str]) -> Iterator[str]:
    """Yield each whole command, until Ctrl-D. An empty line repeats the last."""
    home = Path.home()
    session: PromptSession[str] = PromptSession(
        history=FileHistory(home / HISTORY) if os.access(home, os.W_OK) else InMemoryHistory(),
        completer=CommandCompleter(engine, commands),
        complete_while_typing=False,
    )
    last = ""
    while True:
        try:
            text = session.prompt("(cogarch) ")
            while not is_complete(text):
                text += "\n" + session.prompt("      ... ")
        except KeyboardInterrupt:
            continue
        except EOFError:
            return
        last = text if text.strip() else last
        yield f"{last}\n"
