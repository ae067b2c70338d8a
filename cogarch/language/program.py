"""Reading a whole program, with the files that it sources, and loading it into an engine."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Final, NamedTuple, TypeAlias

from cogarch import files
from cogarch.engine.functions import BUILT_IN
from cogarch.errors import SourceError, nearest
from cogarch.language import commands, gp, module_commands
from cogarch.language.actions import Functions
from cogarch.language.collector import collector_paused
from cogarch.language.command_words import ALIASES, CHUNKING
from cogarch.language.commands import Change, Command, Effect
from cogarch.language.lexer import Vocabulary
from cogarch.language.parser import parse_rule
from cogarch.language.script import commands_in
from cogarch.language.source import Excerpt, Source
from memories.productions import Production

DEEPEST_SOURCE: Final = 50
MOST_FILES: Final = 10_000
MOST_RULES: Final = 500_000
STRUCTURAL: Final = ("load file", "pushd", "popd", "cd", "production excise", "alias")
NAMES: Final = [*STRUCTURAL, *commands.KNOWN, *module_commands.READERS]
NAMES[:] = dict.fromkeys(NAMES)
FIRST_WORDS: Final = sorted({name.split()[0] for name in [*NAMES, *ALIASES]})
GROUPS: Final = {
    **dict.fromkeys(["-a", "--all"], "all"),
    **dict.fromkeys(["-c", "--chunks"], "chunks"),
    **dict.fromkeys(["-d", "--default"], "default"),
    **dict.fromkeys(["-t", "--task"], "task"),
    **dict.fromkeys(["-u", "--user"], "user"),
}


class Excision(NamedTuple):
    """The removal of a rule by name, or of a group: all, chunks, default, task or user."""

    name: str
    group: bool
    if_absent: SourceError


Step: TypeAlias = Production | Excision | Change | Effect


class Program(NamedTuple):
    """Rules, excisions and settings, in the order written. Nothing has been applied yet."""

    steps: list[Step]

    @property
    def rules(self) -> list[Production]:
        return [step for step in self.steps if isinstance(step, Production)]


class Reader:
    """Follows the commands of one program, keeping its folders and aliases to itself."""

    def __init__(self, functions: Functions) -> None:
        self.functions: Final = functions
        self.vocabulary: Final = Vocabulary()
        self.steps: Final[list[Step]] = []
        self.aliases: Final = {name: text.split() for name, text in ALIASES.items()}
        self.folders = [Path()]
        self.open_files: Final[list[str]] = []
        self.files_read = 0

    def read_file(self, path: Path, text: str) -> None:
        """As in Soar, paths in a file start from its folder."""
        folders, self.folders = self.folders, [path.parent]
        self.open_files.append(os.path.realpath(path))
        self.read(Source(files.name_of(path), text))
        self.open_files.pop()
        self.folders = folders

    @collector_paused()
    def read(self, source: Source) -> None:
        for words in commands_in(source):
            if words[0].text == "sp" or words[0].text == "gp":
                self.read_rules(words)
            else:
                self.obey(self.command(words))

    def read_rules(self, words: list[Excerpt]) -> None:
        head = words[0]
        if len(words) < 2:
            hint = "the opening { must be on the same line"
            raise head.error(f"expected a rule in braces after {head.text}", hint)
        if len(words) > 2:
            hint = "is there a } too many, or is the rule not in braces?"
            raise words[2].error("expected a new line after the rule", hint)
        place = head.source.place(head.origin(0))
        for body in gp.expand(words[1]) if head.text == "gp" else [words[1]]:
            self.steps.append(parse_rule(body, place, self.functions, self.vocabulary))
        if len(self.steps) > MOST_RULES:
            raise head.error(f"the program has more than {MOST_RULES:,} rules and commands")

    def command(self, words: list[Excerpt]) -> Command:
        head = words[0]
        first = head.text if head.text in self.aliases else _completed(head.text, FIRST_WORDS)
        meant = self.aliases.get(first, [first])
        words = [Excerpt(head.source, text, head.seams) for text in meant] + words[1:]
        first = meant[0]
        if len(words) > 1 and words[1].text not in CHUNKING:
            name = _completed(f"{first} {words[1].text}", NAMES)
            if name in NAMES:
                return Command(name, head, words[2:])
        if first in NAMES:
            return Command(first, head, words[1:])
        grouped = any(name.startswith(f"{first} ") for name in NAMES)
        name = " ".join([word.text for word in words[: 2 if grouped else 1]])[:40]
        hint = nearest(name, ["sp", "gp", *NAMES, *self.aliases])
        if name.startswith(("sp{", "gp{")):
            hint = "leave a space before {"
        raise head.error(f"cogarch has no command {name!r}", hint)

    def obey(self, command: Command) -> None:
        if command.name == "load file":
            self.source(command)
        elif command.name in ("pushd", "popd", "cd"):
            self.change_folder(command)
        elif command.name == "production excise":
            self.excise(command)
        elif command.name in module_commands.READERS:
            self.steps.append(module_commands.READERS[command.name](command))
        elif command.name != "alias":
            self.steps.extend(commands.settings_of(command))
        elif len(command.words) > 1:
            self.aliases[command.words[0]] = command.words[1:]

    def path(self, word: Excerpt) -> Path:
        return self.folders[-1] / word.text.replace("\\", "/")

    def source(self, command: Command) -> None:
        names = [word for word in command.arguments if not word.text.startswith("-")]
        if len(names) != 1:
            raise command.error("source takes one file", 'put a name with spaces in "quotes"')
        word, path = names[0], self.path(names[0])
        self.files_read += 1
        if len(self.open_files) >= DEEPEST_SOURCE:
            raise word.error(f"files source one another more than {DEEPEST_SOURCE} deep")
        if self.files_read > MOST_FILES:
            raise word.error(f"the program sources more than {MOST_FILES:,} files")
        try:
            if not path.is_file():
                raise word.error(f"there is no file {str(path)[:200]!r}")
            text = files.read_text(path)
        except OSError as error:
            raise word.error(f"the file cannot be read: {error.strerror}") from error
        if os.path.realpath(path) in self.open_files:
            raise word.error("this file is being read already, so sourcing it would never end")
        self.read_file(path, text)

    def change_folder(self, command: Command) -> None:
        if command.name == "popd":
            if len(self.folders) == 1:
                raise command.error("this popd has no pushd")
            self.folders.pop()
            return
        command.expect_count(1, "one folder")
        folder = self.path(command.arguments[0])
        if not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir raises for a long name)
            raise command.error(f"there is no folder {str(folder)[:200]!r}", "", 0)
        if command.name == "cd":
            self.folders.pop()
        self.folders.append(folder)

    def excise(self, command: Command) -> None:
        if not command.words:
            raise command.error("excise takes the name of a rule, or an option such as --all")
        for index, word in enumerate(command.words):
            group = word.startswith("-")
            name = GROUPS[command.choice(index, list(GROUPS))] if group else word
            absent = command.error(f"there is no rule {word[:80]!r} to excise", "", index)
            self.steps.append(Excision(name, group, absent))


def _completed(begun: str, names: list[str]) -> str:
    """Soar takes the first letters of a command for the whole, if they fit no other."""
    if begun in names:
        return begun
    fitting = [name for name in names if name.startswith(begun)]
    return fitting[0] if len(fitting) == 1 else begun


@collector_paused()
def parse(text: str, file: str = "<text>", functions: Functions = BUILT_IN) -> list[Production]:
    """Return the rules in `text`, which holds only `sp` and `gp`; or raise `SourceError`.

    >>> [rule] = parse("sp {greet (state <s> ^superstate nil) --> (write hello)}")
    >>> rule.name, rule.actions
    ('greet', (Call('write', ('hello',)),))
    """
    reader = Reader(functions)
    for words in commands_in(Source(file, text)):
        if words[0].text != "sp" and words[0].text != "gp":
            raise words[0].error("expected a rule", "only sp {...} and gp {...} may stand here")
        reader.read_rules(words)
    return Program(reader.steps).rules


def read_text(text: str, file: str = "<text>", functions: Functions = BUILT_IN) -> Program:
    """Return the program in `text`, commands included; or raise `SourceError`.

    >>> read_text("chunk always").steps
    [Setting(name='chunking', value='always')]
    """
    reader = Reader(functions)
    reader.read(Source(file, text))
    return Program(reader.steps)


def read_program(path: str | os.PathLike[str], functions: Functions = BUILT_IN) -> Program:
    """Return the program in a file and in those that it sources; or raise `SourceError`."""
    reader = Reader(functions)
    reader.read_file(Path(path), files.read_text(path))
    return Program(reader.steps)


def read_rules(rules: str | Path, functions: Functions = BUILT_IN) -> Program:
    """Return the program in Soar text, or in a file: a Path, or a name that ends in .soar."""
    if isinstance(rules, str) and (not rules.endswith(".soar") or "\n" in rules):
        return read_text(rules, functions=functions)
    return read_program(rules, functions)
