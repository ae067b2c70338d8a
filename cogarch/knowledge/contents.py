"""All that an agent has learned, and its file. docs/formats.md has the layout."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from cogarch.engine.functions import BUILT_IN, Function
from cogarch.errors import LearningWarning, SourceError
from cogarch.files import AnyPath, write_atomically
from cogarch.knowledge.archive import Archive, KnowledgeError, pack
from cogarch.knowledge.layout import (
    FORMAT,
    VERSION,
    arrays_of,
    described,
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
from cogarch.knowledge.relational import members_of, read_members
from cogarch.knowledge.replacing import make_way
from cogarch.knowledge.settings import check_settings, implied_settings, settings_of
from cogarch.knowledge.values import read_distances, value_members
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

_NEEDS = "plugins", "python_rules", "functions"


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
    settings: dict[str, Any] = field(default_factory=dict)  # how it was learned
    marks: set[bytes] = field(default_factory=set)  # of the files that it came from, or went to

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
            settings=settings_of(learning),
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

    def write(self, path: AnyPath, overwrite: bool = False) -> None:
        """Write the file at `path`, atomically. The same knowledge gives the same bytes.

        Unless told to `overwrite`, refuse a file that holds no knowledge, and keep other knowledge
        beside the new file.
        """
        archive = self._packed(os.fspath(path))
        if not overwrite:
            make_way(Path(path), self.marks | {archive.mark})
        with write_atomically(path) as file:
            file.write(archive.data)
        self.marks.add(archive.mark)

    def _packed(self, name: str) -> Archive:
        experience, percepts = self.experience, self.percepts
        manifest = {
            "format": FORMAT,
            "version": VERSION,
            "percepts": described(percepts),
            "plugins": self.plugins,
            "python_rules": self.python_rules,
            "functions": self.functions,
            "settings": self.settings,
            "tally": asdict(experience.tally),
            "pools": {n: {"limit": p.limit, "share": p.share} for n, p in experience.pools.items()},
        }
        shown = [show(rule.production) for rule in self.rules]
        evidence, examples = evidence_of(self.rules, shown, percepts)
        as_json = partial(json.dumps, default=np.generic.item)
        texts = {
            "manifest.json": as_json(manifest),
            "rules.soar": "".join(f"{text}\n\n" for text in shown),
            "world.soar": self.world_rules,
            "evidence.json": as_json({"rules": evidence, "repairs": self.repairs}),
            "titles.json": as_json(experience.titles),
        }
        arrays = {"examples": examples, **dict(arrays_of(experience, percepts))}
        others = members_of(percepts, experience), value_members(percepts, experience.distances)
        for values, more in others:
            texts |= {member: as_json(value) for member, value in values.items()}
            arrays |= more
        return pack(name, texts, arrays)

    @classmethod
    def read(cls, path: AnyPath) -> Knowledge:
        """Return what the file holds. Raise KnowledgeError if it is damaged, foreign or newer."""
        archive = Archive.read(path)
        with archive.reading():
            manifest = read_manifest(archive)
            archive.check_whole()
            percepts, evidence = read_percepts(manifest["percepts"]), archive.json("evidence.json")
            repairs = [(expect(str, rule), expect(str, why)) for rule, why in evidence["repairs"]]
            needs: Any = {key: words(manifest[key]) for key in _NEEDS}
            experience = read_experience(archive, manifest, percepts)
            read_members(archive, percepts, experience)
            known = cls(percepts, [], experience, repairs, archive.text("world.soar"), **needs)
            try:
                experience.distances = read_distances(archive, percepts)
                known.productions(known.world_rules, f"{archive.name}/world.soar")
                rules = known.productions(archive.text("rules.soar"), f"{archive.name}/rules.soar")
                borne_out = (
                    evidence["rules"]
                    if archive.sealed
                    else known._unedited(rules, evidence["rules"], archive.name)
                )
            except SourceError as error:
                raise KnowledgeError(str(error)) from None
            examples = read_rows(archive, "examples", percepts)
            known.rules = [read_rule(r, borne_out.get(r.name), examples) for r in rules]
            known.settings = manifest.get("settings") or implied_settings(known.rules)
            known.marks = {archive.mark}
            check_settings(known.settings)
            return known

    def _unedited(
        self, rules: list[Production], evidence: dict[str, Any], file: str
    ) -> dict[str, Any]:
        """Return the evidence of the rules that still say what they did when it was saved."""
        if not all("text" in each for each in evidence.values()):
            advice = "to keep an edit, give the rule a new name"
            warnings.warn(
                f"{file}: format 1 does not show edits; {advice}", LearningWarning, stacklevel=4
            )
            return evidence
        saved = self.productions("\n".join(each["text"] for each in evidence.values()), file)
        same = set(map(show, saved)) & set(map(show, rules))
        return {rule.name: evidence[rule.name] for rule in saved if show(rule) in same}
