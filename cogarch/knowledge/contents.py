"""All that an agent has learned, and its file. docs/formats.md has the layout."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from cogarch.engine.functions import BUILT_IN, Function
from cogarch.errors import SourceError
from cogarch.files import AnyPath
from cogarch.knowledge.archive import Archive, KnowledgeError, write_archive
from cogarch.knowledge.layout import (
    FORMAT,
    VERSION,
    arrays_of,
    evidence_of,
)
from cogarch.knowledge.reading import (
    expect,
    read_experience,
    read_manifest,
    read_percepts,
    read_rows,
    read_rule,
    words,
)
from cogarch.language import parse, show
from cogarch.learning.experience import Experience
from cogarch.rules.learned import LearnedRule
from cogarch.rules.python_rules import in_python
from cogarch.rules.vocabulary import functions_called
from memories.percepts import Percepts
from memories.productions import Production

if TYPE_CHECKING:
    from cogarch.learning.loop import Learning
    from cogarch.plugins import Plugin


@dataclass
class Knowledge:
    """What a knowledge file holds. It names Python code, but never contains any.

    >>> from cogarch import Agent
    >>> Agent().knowledge.write("empty.zip")
    >>> Knowledge.read("empty.zip").rules
    []
    """

    percepts: Percepts
    rules: list[LearnedRule]
    experience: Experience
    repairs: list[tuple[str, str]] = field(default_factory=list)
    world_rules: str = ""  # the last world's own productions, which an export needs
    plugins: list[str] = field(default_factory=list)  # that it must be loaded with
    python_rules: list[str] = field(default_factory=list)  # the productions in those
    functions: list[str] = field(default_factory=list)  # that the rules here call in those

    @classmethod
    def of(cls, learning: Learning, plugins: Sequence[Plugin]) -> Knowledge:
        """Return what `learning` has gathered, naming those of `plugins` that it depends on."""
        rulebook = learning.rulebook
        rules = list(rulebook.learned.values())
        python = [rule for rule in rulebook.written() if in_python(rule)]
        kept = [*rulebook.own(), *(rule.production for rule in rules)]
        functions = {name for rule in kept for name in functions_called(rule.actions)}
        called = functions.union(*(functions_called(rule.actions) for rule in python))
        return cls(
            rulebook.percepts,
            rules,
            learning.experience,
            list(learning.repairs),
            rulebook.world_text,
            plugins=sorted({plugin.name for plugin in plugins if plugin.needed(called)}),
            python_rules=sorted(rule.name for rule in python),
            functions=sorted(functions - BUILT_IN.keys()),
        )

    def restore(self, learning: Learning) -> None:
        """Give all this to a `learning` that has gathered nothing yet."""
        learning.rulebook.percepts = self.percepts
        learning.rulebook.advise(self.rules)
        learning.rulebook.adopt(self.world_rules)
        learning.experience = self.experience
        learning.repairs.extend(self.repairs)
        if not learning.frozen:
            _ = self.experience.pools  # damage should show before the work starts

    def productions(self, text: str, file: str = "<text>") -> list[Production]:
        """Parse rules that may call `functions`, which need not be at hand."""
        absent = {n: Function(n, lambda *_: None, gives_value=None) for n in self.functions}
        return parse(text, file, absent | BUILT_IN)

    def write(self, path: AnyPath) -> None:
        """Replace the file at `path`, atomically. The same knowledge gives the same bytes."""
        experience, percepts = self.experience, self.percepts
        manifest = {
            "format": FORMAT,
            "version": VERSION,
            "percepts": {
                "name": percepts.name,
                "declared": percepts.declared,
                "columns": [*percepts],
            },
            "plugins": self.plugins,
            "python_rules": self.python_rules,
            "functions": self.functions,
            "tally": asdict(experience.tally),
            "pools": {n: {"limit": p.limit, "share": p.share} for n, p in experience.pools.items()},
        }
        evidence, examples = evidence_of(self.rules, percepts)
        as_json = partial(json.dumps, default=np.generic.item)
        texts = {
            "manifest.json": as_json(manifest),
            "rules.soar": "".join(f"{show(rule.production)}\n\n" for rule in self.rules),
            "world.soar": self.world_rules,
            "evidence.json": as_json({"rules": evidence, "repairs": self.repairs}),
            "titles.json": as_json(experience.titles),
        }
        write_archive(path, texts, {"examples": examples, **dict(arrays_of(experience, percepts))})

    @classmethod
    def read(cls, path: AnyPath) -> Knowledge:
        """Return what the file holds. Raise KnowledgeError if it is damaged, foreign or newer."""
        archive = Archive.read(path)
        with archive.reading():
            manifest = read_manifest(archive)
            archive.check_whole()
            percepts, evidence = read_percepts(manifest["percepts"]), archive.json("evidence.json")
            repairs = [(expect(str, rule), expect(str, why)) for rule, why in evidence["repairs"]]
            needs = [words(manifest[key]) for key in ("plugins", "python_rules", "functions")]
            experience = read_experience(archive, manifest, percepts)
            known = cls(percepts, [], experience, repairs, archive.text("world.soar"), *needs)
            try:
                known.productions(known.world_rules, f"{archive.name}/world.soar")
                rules = known.productions(archive.text("rules.soar"), f"{archive.name}/rules.soar")
            except SourceError as error:
                raise KnowledgeError(str(error)) from None
            examples = read_rows(archive, "examples", percepts)
            known.rules = [read_rule(r, evidence["rules"].get(r.name), examples) for r in rules]
            return known
