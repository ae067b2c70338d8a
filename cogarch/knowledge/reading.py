"""The members of a knowledge file, each checked as it is read: the file may be damaged."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial
from typing import Any, TypeVar

import numpy as np

from cogarch.knowledge.archive import Archive, KnowledgeError
from cogarch.knowledge.layout import BY_OPTION_OR_STATE, FORMAT, VERSION, row_type
from cogarch.learning.cases import UNKNOWN, Cases
from cogarch.learning.experience import Experience, Pool, Tally
from cogarch.rules.learned import LearnedRule
from learners.sampling import History
from memories.percepts import Percept, Percepts, Rows
from memories.productions import LEARNED, Production
from memories.subroutines import SubroutineValues

Kind = TypeVar("Kind")


def holds_knowledge(archive: Archive) -> bool:
    """Return whether its manifest says so."""
    with archive.reading():
        manifest = archive.json("manifest.json") if "manifest.json" in archive else None
    return isinstance(manifest, dict) and manifest.get("format") == FORMAT


def read_manifest(archive: Archive) -> Any:
    """Return the manifest, unless the file is foreign or newer."""
    if not holds_knowledge(archive):
        raise KnowledgeError(f"{archive.name}: a zip file, but not a knowledge file")
    manifest = archive.json("manifest.json")
    if as_count(manifest["version"]) > VERSION:
        raise KnowledgeError(
            f"{archive.name}: written by a newer cogarch, in format {manifest['version']}; "
            f"this one reads up to {VERSION}, so upgrade it"
        )
    return manifest


def read_percepts(described: dict[str, Any]) -> Percepts:
    """Return the percepts that a manifest describes."""
    columns, declared = [], expect(bool, described["declared"])
    for name, values, meaning, general in described["columns"]:
        kind = str if not declared or isinstance(expect(list, values)[0], str) else int
        if len({expect(kind, value) for value in values}) < len(values):
            raise ValueError(f"the percept {name} lists a value twice")
        columns.append(
            Percept(expect(str, name), tuple(values), expect(str, meaning), expect(bool, general))
        )
    percepts = Percepts(columns, expect(str, described["name"]), declared)
    for renaming in expect(list, described.get("symmetries", [])):
        percepts.symmetries.append({old: expect(str, new) for old, new in renaming.items()})
    if len(percepts.columns) < len(percepts):
        raise ValueError("two percepts have one name")
    return percepts


def read_experience(archive: Archive, manifest: dict[str, Any], percepts: Percepts) -> Experience:
    """Return the experience. Its cases are read only when they are first needed."""
    experience = Experience()
    experience.tally = Tally(**{key: as_count(n) for key, n in manifest["tally"].items()})
    experience.titles = words(archive.json("titles.json"))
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
        steps["rows"] = read_rows(archive, "history/rows", percepts)
        experience.history = History.from_arrays(steps)
    return experience


def _pools(archive: Archive, described: Any, percepts: Percepts, titles: int) -> dict[str, Pool]:
    pools = {}
    with archive.reading():
        for name in Experience().pools:
            limit, share = as_count(described[name]["limit"]), as_number(described[name]["share"])
            stored = f"{name}/parts.npy" in archive
            parts = list(_parts(archive, name, percepts, titles)) if stored else []
            pools[name] = Pool(limit, share, parts, sum(map(len, parts)))
    return pools


def _parts(archive: Archive, name: str, percepts: Percepts, titles: int) -> Iterator[Cases]:
    rows = read_rows(archive, f"{name}/rows", percepts)
    verdicts, counts, weights, problems = (
        archive.array(f"{name}/{part}", 1, kind) for part, kind in BY_OPTION_OR_STATE.items()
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


def read_rows(archive: Archive, name: str, percepts: Percepts) -> Rows:
    """Kernels index tables by these entries, so none may be out of range."""
    rows = archive.array(name, 2, row_type(percepts))
    if rows.shape[1] != len(percepts):
        raise ValueError(f"{name}.npy does not have a column for each percept")
    if rows.size:
        sizes = np.array([len(percept.values) for percept in percepts])
        outside = (np.fmin.reduce(rows) < 0) | (np.fmax.reduce(rows) >= sizes)
        if (outside & (sizes > 0)).any():
            raise ValueError(f"{name}.npy has a value that its percept cannot take")
    return rows


def read_rule(production: Production, known: Any, examples: Rows) -> LearnedRule:
    """Return a learned rule, with the evidence that is `known` for it."""
    production = production._replace(origin=LEARNED, place=None)
    if known is None:  # someone has added it to the text, or edited it there
        return LearnedRule(production, planted=True)
    return LearnedRule(
        production,
        as_count(known["covered"]),
        as_count(known["right"]),
        as_number(known["use"]),
        None if known["example"] is None else examples[as_count(known["example"])],
        tuple(words(known["origins"])),
        tuple(words(known["repairs"])),
        expect(bool, known["planted"]),
    )


def expect(kind: type[Kind], value: object) -> Kind:
    """Return `value`, which must be of `kind`."""
    if not isinstance(value, kind):
        raise TypeError(f"{value!r:.40} is no {kind.__name__}")
    return value


def words(value: object) -> list[str]:
    """Return `value`, which must be a list of strings."""
    return [expect(str, word) for word in expect(list, value)]


def as_count(value: object) -> int:
    """Return `value`, which must be a whole number from 0 up."""
    count = expect(int, value)
    if not 0 <= count < 2**63:
        raise ValueError(f"{count!r:.40} is no count")
    return count


def as_number(value: Any) -> float:
    """Return `value`, which must be finite."""
    if not math.isfinite(value):
        raise ValueError(f"{value} is no number")
    return float(value)
