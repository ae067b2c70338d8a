"""All that an agent has learned, and its file. docs/formats.md has the layout."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from cogarch.archive import Archive, KnowledgeError, write_archive
from cogarch.errors import SourceError
from cogarch.files import AnyPath
from cogarch.functions import BUILT_IN, Function
from cogarch.language import parse, show
from cogarch.learning.cases import UNKNOWN, Array, Cases
from cogarch.learning.experience import Experience, Pool, Tally
from cogarch.learning.rules import LearnedRule
from cogarch.python_rules import in_python
from cogarch.vocabulary import functions_called
from learners.sampling import History
from memories.percepts import Percept, Percepts, Rows
from memories.productions import LEARNED, Production
from memories.subroutines import SubroutineValues

if TYPE_CHECKING:
    from cogarch.learning.loop import Learning
    from cogarch.plugins import Plugin

__all__ = ["Knowledge", "KnowledgeError"]

FORMAT, VERSION = "cogarch-knowledge", 1
_EVIDENCE = ("covered", "right", "use", "origins", "repairs", "planted")
_BY_OPTION_OR_STATE = {
    "verdicts": np.uint8,
    "counts": np.int32,
    "weights": np.float32,
    "problems": np.int32,
}
Kind = TypeVar("Kind")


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
        evidence, examples = _evidence(self.rules, percepts)
        as_json = partial(json.dumps, default=np.generic.item)
        texts = {
            "manifest.json": as_json(manifest),
            "rules.soar": "".join(f"{show(rule.production)}\n\n" for rule in self.rules),
            "world.soar": self.world_rules,
            "evidence.json": as_json({"rules": evidence, "repairs": self.repairs}),
            "titles.json": as_json(experience.titles),
        }
        write_archive(path, texts, {"examples": examples, **dict(_arrays(experience, percepts))})

    @classmethod
    def read(cls, path: AnyPath) -> Knowledge:
        """Return what the file holds. Raise KnowledgeError if it is damaged, foreign or newer."""
        archive = Archive.read(path)
        with archive.reading():
            manifest = _manifest(archive)
            archive.check_whole()
            percepts, evidence = _percepts(manifest["percepts"]), archive.json("evidence.json")
            repairs = [(_a(str, rule), _a(str, why)) for rule, why in evidence["repairs"]]
            needs = [_words(manifest[key]) for key in ("plugins", "python_rules", "functions")]
            experience = _experience(archive, manifest, percepts)
            known = cls(percepts, [], experience, repairs, archive.text("world.soar"), *needs)
            try:
                known.productions(known.world_rules, f"{archive.name}/world.soar")
                rules = known.productions(archive.text("rules.soar"), f"{archive.name}/rules.soar")
            except SourceError as error:
                raise KnowledgeError(str(error)) from None
            examples = _rows(archive, "examples", percepts)
            known.rules = [_rule(r, evidence["rules"].get(r.name), examples) for r in rules]
            return known


def _evidence(rules: list[LearnedRule], percepts: Percepts) -> tuple[dict[str, Any], Rows]:
    evidence = {}
    examples: list[Rows] = [np.zeros((0, len(percepts)), _row_type(percepts))]
    for rule in rules:
        number = None if rule.example is None else len(examples) - 1
        evidence[rule.name] = {key: getattr(rule, key) for key in _EVIDENCE} | {"example": number}
        if rule.example is not None:
            examples.append(percepts.widen(rule.example[np.newaxis]))
    return evidence, np.concatenate(examples).astype(_row_type(percepts))


def _arrays(experience: Experience, percepts: Percepts) -> Iterator[tuple[str, Array]]:
    if len(experience.history.record):
        history = experience.history.arrays()
        history["rows"] = percepts.widen(history["rows"])
        yield from ((f"history/{name}", array) for name, array in history.items())
    if experience.subroutines:
        yield from ((f"subroutines/{n}", a) for n, a in experience.subroutines.arrays().items())
    for name, pool in experience.pools.items():
        if pool.parts:
            cases = Cases.joined(pool.parts, percepts)
            yield f"{name}/rows", np.asarray(cases.rows, _row_type(percepts))
            for part, kind in _BY_OPTION_OR_STATE.items():
                yield f"{name}/{part}", np.asarray(getattr(cases, part), kind)
            yield f"{name}/parts", np.array([len(part.counts) for part in pool.parts], np.int64)


def _manifest(archive: Archive) -> Any:
    manifest = archive.json("manifest.json") if "manifest.json" in archive else None
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise KnowledgeError(f"{archive.name}: a zip file, but not a knowledge file")
    if _count(manifest["version"]) > VERSION:
        raise KnowledgeError(
            f"{archive.name}: written by a newer cogarch, in format {manifest['version']}; "
            f"this one reads up to {VERSION}, so upgrade it"
        )
    return manifest


def _percepts(described: dict[str, Any]) -> Percepts:
    columns, declared = [], _a(bool, described["declared"])
    for name, values, meaning, general in described["columns"]:
        kind = str if not declared or isinstance(_a(list, values)[0], str) else int
        if len({_a(kind, value) for value in values}) < len(values):
            raise ValueError(f"the percept {name} lists a value twice")
        columns.append(Percept(_a(str, name), tuple(values), _a(str, meaning), _a(bool, general)))
    percepts = Percepts(columns, _a(str, described["name"]), declared)
    if len(percepts.columns) < len(percepts):
        raise ValueError("two percepts have one name")
    return percepts


def _experience(archive: Archive, manifest: dict[str, Any], percepts: Percepts) -> Experience:
    experience = Experience()
    experience.tally = Tally(**{key: _count(n) for key, n in manifest["tally"].items()})
    experience.titles = _words(archive.json("titles.json"))
    titles = len(experience.titles)
    experience.read_later(partial(_pools, archive, manifest["pools"], percepts, titles))
    if "subroutines/keys.npy" in archive:
        experience.subroutines = SubroutineValues.from_arrays(
            archive.array("subroutines/keys", 2, np.uint8),
            archive.array("subroutines/sizes", 1, np.int32),
            archive.array("subroutines/numbers", 1, np.float32),
        )
    if "history/rows.npy" in archive:
        numbers = ("starts", "sources", "options", "targets", "estimated")
        steps = {name: archive.array(f"history/{name}", 1, np.int64) for name in numbers}
        steps["rewards"] = archive.array("history/rewards", 1, np.float64)
        steps["rows"] = _rows(archive, "history/rows", percepts)
        experience.history = History.from_arrays(steps)
    return experience


def _pools(archive: Archive, described: Any, percepts: Percepts, titles: int) -> dict[str, Pool]:
    pools = {}
    with archive.reading():
        for name in Experience().pools:
            limit, share = _count(described[name]["limit"]), _number(described[name]["share"])
            stored = f"{name}/parts.npy" in archive
            parts = list(_parts(archive, name, percepts, titles)) if stored else []
            pools[name] = Pool(limit, share, parts, sum(map(len, parts)))
    return pools


def _parts(archive: Archive, name: str, percepts: Percepts, titles: int) -> Iterator[Cases]:
    rows = _rows(archive, f"{name}/rows", percepts)
    verdicts, counts, weights, problems = (
        archive.array(f"{name}/{part}", 1, kind) for part, kind in _BY_OPTION_OR_STATE.items()
    )
    states = np.concatenate([[0], archive.array(f"{name}/parts", 1, np.int64).cumsum()])
    fitting = (
        len(rows) == len(verdicts) == counts.sum()
        and len(counts) == len(weights) == len(problems) == states[-1]
        and (states[1:] >= states[:-1]).all()
        and (counts > 0).all()
        and (verdicts <= UNKNOWN).all()
        and (np.isfinite(weights) & (weights >= 0)).all()
        and ((problems >= 0) & (problems < titles)).all()
    )
    if not fitting:
        raise ValueError(f"the arrays in {name}/ do not fit together")
    options = np.concatenate([[0], counts.cumsum()])[states]
    for i in range(len(states) - 1):
        mine, theirs = slice(*options[i : i + 2]), slice(*states[i : i + 2])
        yield Cases(rows[mine], verdicts[mine], counts[theirs], weights[theirs], problems[theirs])


def _rows(archive: Archive, name: str, percepts: Percepts) -> Rows:
    """Kernels index tables by these entries, so none may be out of range."""
    rows = archive.array(name, 2, _row_type(percepts))
    if rows.shape[1] != len(percepts):
        raise ValueError(f"{name}.npy does not have a column for each percept")
    if rows.size:
        sizes = np.array([len(percept.values) for percept in percepts])
        outside = (np.fmin.reduce(rows) < 0) | (np.fmax.reduce(rows) >= sizes)
        if (outside & (sizes > 0)).any():
            raise ValueError(f"{name}.npy has a value that its percept cannot take")
    return rows


def _row_type(percepts: Percepts) -> type:
    return np.uint8 if percepts.declared else np.float64


def _rule(production: Production, known: Any, examples: Rows) -> LearnedRule:
    production = production._replace(origin=LEARNED, place=None)
    if known is None:  # someone has added it to the text
        return LearnedRule(production, planted=True)
    return LearnedRule(
        production,
        _count(known["covered"]),
        _count(known["right"]),
        _number(known["use"]),
        None if known["example"] is None else examples[_count(known["example"])],
        tuple(_words(known["origins"])),
        tuple(_words(known["repairs"])),
        _a(bool, known["planted"]),
    )


def _a(kind: type[Kind], value: object) -> Kind:
    if not isinstance(value, kind):
        raise TypeError(f"{value!r:.40} is no {kind.__name__}")
    return value


def _words(value: object) -> list[str]:
    return [_a(str, word) for word in _a(list, value)]


def _count(value: object) -> int:
    count = _a(int, value)
    if not 0 <= count < 2**63:
        raise ValueError(f"{count!r:.40} is no count")
    return count


def _number(value: Any) -> float:
    if not math.isfinite(value):
        raise ValueError(f"{value} is no number")
    return float(value)
