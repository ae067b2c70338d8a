"""Reading a whole program, with the files that it sources, or a line of commands."""

from __future__ import annotations

import os
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Final, NamedTuple, TypeAlias

from cogarch import files
from cogarch.engine.functions import BUILT_IN
from cogarch.engine.session import Session
from cogarch.errors import CogarchError, SourceError, nearest
from cogarch.language import gp, module_commands, setting_commands, text_commands
from cogarch.language.actions import Functions
from cogarch.language.collector import collector_paused
from cogarch.language.command_words import ALIASES, LACKING, ON_DEMAND, REFUSED
from cogarch.language.commands import Command, Effect, Order
from cogarch.language.lexer import Vocabulary
from cogarch.language.parser import parse_rule
from cogarch.language.rule_groups import GROUPS
from cogarch.language.script import commands_in
from cogarch.language.source import Excerpt, Source
from memories.productions import Production

if TYPE_CHECKING:
    from cogarch.engine import Engine

DEEPEST_SOURCE: Final = 50
MOST_FILES: Final = 10_000
MOST_RULES: Final = 500_000
READERS: Final = {
    **setting_commands.READERS,
    **text_commands.READERS,
    **module_commands.READERS,
}
# What the reader itself carries out, since the commands after it depend on it.
STRUCTURAL: Final = {
    "load file": "source",
    **dict.fromkeys(["pushd", "popd", "cd"], "change_folder"),
    **dict.fromkeys(["pwd", "dirs", "ls"], "show_folder"),
    "production excise": "excise",
    "alias": "alias",
    "output log": "log",
    "output command-to-file": "command_to_file",
}
NAMES: Final = sorted({*STRUCTURAL, *READERS, *ON_DEMAND, *REFUSED, *LACKING})
FIRST_WORDS: Final = sorted({name.split()[0] for name in [*NAMES, *ALIASES]})
GROUPED: Final = {name.split()[0] for name in NAMES if " " in name}
SOURCE_OPTIONS: Final = {"all": "a", "disable": "d", "verbose": "v"}


class Excision(NamedTuple):
    """The removal of a rule by name, or of one of `rule_groups.GROUPS`."""

    name: str
    group: bool
    if_absent: SourceError


Step: TypeAlias = Production | Excision | Order


class Program(NamedTuple):
    """Rules, excisions and other commands, in the order written. Nothing has been applied yet."""

    steps: list[Step]

    @property
    def rules(self) -> list[Production]:
        return [step for step in self.steps if isinstance(step, Production)]


class Reader:
    """Follows the commands of a program, or those that the user gives, which are `trusted`."""

    def __init__(
        self, functions: Functions, session: Session | None = None, trusted: bool = False
    ) -> None:
        session = session or Session()
        self.functions: Final = functions
        self.trusted: Final = trusted
        self.vocabulary: Final = Vocabulary()
        self.steps: Final[list[Step]] = []
        self.aliases: Final = dict(session.aliases)
        self.folders = [Path(folder) for folder in session.folders] or [Path()]
        self.max_gp = session.max_gp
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
        for body in gp.expand(words[1], self.max_gp) if head.text == "gp" else [words[1]]:
            self.steps.append(parse_rule(body, place, self.functions, self.vocabulary))
        if len(self.steps) > MOST_RULES:
            raise head.error(f"the program has more than {MOST_RULES:,} rules and commands")

    def command(self, words: list[Excerpt]) -> Command:
        head, trusted = words[0], self.trusted and not self.open_files
        if head.text in self.aliases:
            meant, by_the_user = self.aliases[head.text]
            words = [Excerpt(head.source, text, head.seams) for text in meant] + words[1:]
            trusted = trusted and by_the_user  # or a file could have `print` write a file
        first = _completed(words[0].text, FIRST_WORDS)
        meant = ALIASES.get(first, first).split()
        words = [Excerpt(head.source, text, head.seams) for text in meant] + words[1:]
        first = meant[0]
        grouped = first in GROUPED
        second = words[1].text if grouped and len(words) > 1 else None
        if second is not None and not (first == "chunk" and second in setting_commands.CHUNKING):
            name = _completed(f"{first} {second}", NAMES)
            if name in NAMES:
                return Command(name, head, words[2:], trusted)
        asked = [word.text for word in words[1:]] in ([], ["?"], ["help"])
        if first in NAMES and (asked or not grouped or first == "chunk"):
            return Command(first, head, words[1:], trusted)
        if grouped and asked:
            return Command("help", head, words[:1])
        name = " ".join([word.text for word in words[: 2 if grouped else 1]])[:40]
        hint = nearest(name, ["sp", "gp", *NAMES, *ALIASES, *self.aliases])
        if name.startswith(("sp{", "gp{")):
            hint = "leave a space before {"
        raise head.error(f"cogarch has no command {name!r}", hint)

    def obey(self, command: Command) -> None:
        name = command.name
        if name in STRUCTURAL:
            getattr(self, STRUCTURAL[name])(command)
        else:
            self.order(command, _reader(command)(command), name in ON_DEMAND or name in LACKING)
        if name == "soar max-gp" and command.words:
            self.max_gp = command.whole_number(0)

    def order(self, command: Command, effect: Effect, shows: bool = False) -> None:
        self.steps.append(Order((command.name, *command.words), effect, command, shows))

    def alias(self, command: Command) -> None:
        words, trusted = command.words, command.trusted
        if words[:1] in (["-r"], ["--remove"]):
            command.expect_count(2, "one name after --remove")
            if self.aliases.pop(words[1], None) is None:
                raise command.error("no alias of yours has this name", "", 1)
        elif len(words) > 1:
            self.aliases[words[0]] = words[1:], trusted
        else:
            known = ALIASES | {name: " ".join(meant) for name, (meant, _) in self.aliases.items()}
            lines = [f'{name} = "{known[name]}"' for name in sorted(known) if words in ([], [name])]
            self.order(command, lambda _: "\n".join(lines))
            return
        name = words[1] if words[0].startswith("-") else words[0]
        meaning = self.aliases.get(name)

        def change(engine: Engine) -> None:
            engine.session.aliases.pop(name, None)
            engine.session.aliases.update({name: meaning} if meaning else {})

        self.order(command, change)

    def log(self, command: Command) -> None:
        self.order(command, text_commands.read_log(command, self.folders[-1]))

    def command_to_file(self, command: Command) -> None:
        first = 1 if command.words[:1] in (["-a"], ["--append"]) else 0
        path = text_commands.file_named(command, first, self.folders[-1])
        if len(command.words) < first + 2:
            raise command.error("expected a command after the name of the file")
        inner = self.command(command.arguments[first + 1 :])
        if inner.name in STRUCTURAL:
            raise command.error(f"what {inner.name} shows cannot go to a file", "", first + 1)
        effect = _reader(inner)(inner)
        self.order(
            command, lambda engine: text_commands.keep(path, f"{effect(engine) or ''}\n", first > 0)
        )

    def show_folder(self, command: Command) -> None:
        folders = [folder.resolve() for folder in reversed(self.folders)]
        shown = {"pwd": folders[:1], "dirs": folders}.get(command.name)
        lines = map(str, shown) if shown else sorted(each.name for each in folders[0].iterdir())
        text = "\n".join(lines)
        self.order(command, lambda _: text)

    def path(self, word: Excerpt) -> Path:
        return self.folders[-1] / word.text.replace("\\", "/")

    def source(self, command: Command) -> None:
        names = [command.arguments[index] for index in command.options(SOURCE_OPTIONS)[1]]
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
            groups = command.option_names(index, GROUPS)
            absent = command.error(f"there is no rule {word[:80]!r} to excise", "", index)
            self.steps.extend(Excision(name, bool(groups), absent) for name in groups or [word])


def _reader(command: Command) -> Callable[[Command], Effect]:
    name = command.name
    if name in READERS:
        return READERS[name]
    if name in REFUSED:
        raise command.error(f"{name} {REFUSED[name]}")
    if name in LACKING:
        return _read_lacking
    module = import_module(f"cogarch.language.{ON_DEMAND[name]}")
    reader: Callable[[Command], Effect] = module.READERS[name]
    return reader


def _read_lacking(command: Command) -> Effect:
    def refuse(_: Engine) -> None:
        raise CogarchError(f"cogarch lacks {command.name}")

    return refuse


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
    [Order(words=('chunk', 'always'))]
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
