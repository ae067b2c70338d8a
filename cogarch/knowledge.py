"""The knowledge file: a zip of rule text, arrays and a manifest. docs/formats.md has the layout."""

from __future__ import annotations

import io
import json
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from cogarch.errors import CogarchError
from cogarch.files import AnyPath, write_atomically
from cogarch.language import parse, show
from cogarch.learning.cases import UNKNOWN, Array, Cases
from cogarch.learning.experience import Experience, Pool, Tally
from cogarch.learning.rules import LearnedRule
from memories.percepts import Percept, Percepts, Rows
from memories.productions import LEARNED
from memories.subroutines import SubroutineValues

FORMAT, VERSION = "cogarch-knowledge", 1
MOST_UNPACKED = 2 * 2**30
_ARRAYS = ("rows", "verdicts", "counts", "weights", "problems")


class KnowledgeError(CogarchError):
    """A knowledge file that cannot be used, and why."""


@dataclass
class Knowledge:
    """All that an agent has learned. `plugins` names those that it must be loaded with."""

    percepts: Percepts
    rules: list[LearnedRule]
    experience: Experience
    repairs: list[tuple[str, str]] = field(default_factory=list)
    world_rules: str = ""  # the last world's own productions, which an export needs
    plugins: list[str] = field(default_factory=list)

    def write(self, path: AnyPath) -> None:
        """Replace the file at `path`, atomically. The same knowledge gives the same bytes."""
        pools, percepts = self.experience.pools, self.percepts
        examples = [
            percepts.widen(r.example[np.newaxis]) for r in self.rules if r.example is not None
        ]
        manifest = {
            "format": FORMAT,
            "version": VERSION,
            "percepts": {
                "name": percepts.name,
                "declared": percepts.declared,
                "columns": [*percepts],
            },
            "plugins": self.plugins,
            "tally": asdict(self.experience.tally),
            "pools": {name: {"limit": p.limit, "share": p.share} for name, p in pools.items()},
        }
        numbers = iter(range(len(examples)))
        evidence = {
            rule.name: {name: getattr(rule, name) for name in _EVIDENCE}
            | {"example": None if rule.example is None else next(numbers)}
            for rule in self.rules
        }
        texts = {
            "manifest.json": json.dumps(manifest),
            "rules.soar": "".join(f"{show(rule.production)}\n\n" for rule in self.rules),
            "world.soar": self.world_rules,
            "evidence.json": json.dumps({"rules": evidence, "repairs": self.repairs}),
            "titles.json": json.dumps(self.experience.titles),
        }
        arrays = {"examples": np.concatenate(examples) if examples else np.zeros((0, 0), np.uint8)}
        if subroutines := self.experience.subroutines:
            arrays |= {f"subroutines/{name}": part for name, part in subroutines.arrays().items()}
        for name, pool in pools.items():
            if pool.parts:
                cases = Cases.joined(pool.parts, percepts)
                arrays |= {f"{name}/{part}": getattr(cases, part) for part in _ARRAYS}
                arrays[f"{name}/parts"] = np.array([len(part.counts) for part in pool.parts])
        with write_atomically(path) as file, zipfile.ZipFile(file, "w") as archive:
            for name, text in texts.items():
                archive.writestr(_entry(name), text)
            for name, array in arrays.items():
                with archive.open(_entry(f"{name}.npy"), "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)

    @classmethod
    def read(cls, path: AnyPath) -> Knowledge:
        """Return what the file holds. Raise KnowledgeError if it is damaged, foreign or newer."""
        name = os.fspath(path)
        if Path(path).stat().st_size > MOST_UNPACKED:
            raise KnowledgeError(f"{name}: larger than a knowledge file may be (2 GB)")
        data = Path(path).read_bytes()
        if not data.startswith(b"PK"):
            raise KnowledgeError(
                f"{name}: {'not a knowledge file' if data else 'the file is empty'}"
            )
        with _reading(name):
            archive = zipfile.ZipFile(io.BytesIO(data))
            manifest = _manifest(archive, name)
            columns = (Percept(n, tuple(v), m, g) for n, v, m, g in manifest["percepts"]["columns"])
            percepts = Percepts(
                columns, manifest["percepts"]["name"], manifest["percepts"]["declared"]
            )
            evidence = json.loads(archive.read("evidence.json"))
            experience = Experience()
            experience.tally = Tally(**{k: int(v) for k, v in manifest["tally"].items()})
            experience.titles = [str(title) for title in json.loads(archive.read("titles.json"))]
            pools = _Pools(name, data, manifest["pools"], percepts, len(experience.titles))
            experience.read_later(pools)
            if "subroutines/keys.npy" in archive.namelist():
                parts = (_array(archive, f"subroutines/{n}") for n in ("keys", "sizes", "numbers"))
                experience.subroutines = SubroutineValues.from_arrays(*parts)
            rules = list(_rules(archive, name, evidence["rules"], percepts))
            repairs = [(str(rule), str(why)) for rule, why in evidence["repairs"]]
            world, plugins = archive.read("world.soar").decode(), [*map(str, manifest["plugins"])]
            return cls(percepts, rules, experience, repairs, world, plugins)


_EVIDENCE = {
    "covered": int,
    "right": int,
    "use": float,
    "origins": tuple,
    "repairs": tuple,
    "planted": bool,
}


@dataclass
class _Pools:
    """Unpacks the cases when they are first needed."""

    name: str
    data: bytes
    described: dict[str, Any]
    percepts: Percepts
    titles: int

    def __call__(self) -> dict[str, Pool]:
        with _reading(self.name):
            archive = zipfile.ZipFile(io.BytesIO(self.data))
            return {name: self._pool(archive, name) for name in Experience().pools}

    def _pool(self, archive: zipfile.ZipFile, name: str) -> Pool:
        pool = Pool(int(self.described[name]["limit"]), float(self.described[name]["share"]))
        if f"{name}/parts.npy" not in archive.namelist():
            return pool
        rows, verdicts, counts, weights, problems = (
            _array(archive, f"{name}/{a}") for a in _ARRAYS
        )
        states = np.concatenate([[0], _array(archive, f"{name}/parts").cumsum()])
        fitting = (
            len(_checked(rows, self.percepts)) == len(verdicts) == counts.sum()
            and len(counts) == len(weights) == len(problems) == states[-1]
            and (counts > 0).all()
            and (verdicts <= UNKNOWN).all()
            and ((problems >= 0) & (problems < self.titles)).all()
        )
        if not fitting:
            raise ValueError(f"the arrays in {name}/ do not fit together")
        options = np.concatenate([[0], counts.cumsum()])[states]
        for i in range(len(states) - 1):
            mine, theirs = slice(*options[i : i + 2]), slice(*states[i : i + 2])
            by_state = counts[theirs], weights[theirs], problems[theirs]
            pool.parts.append(Cases(rows[mine], verdicts[mine], *by_state))
        pool.size = len(rows)
        return pool


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
        raise KnowledgeError(f"{name}: the file is cut short or damaged ({error})") from None
    except (KeyError, IndexError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise KnowledgeError(f"{name}: the knowledge in it is malformed ({error})") from None


def _entry(name: str) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(name)  # with no date, so that equal knowledge gives equal files
    entry.compress_type, entry.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
    entry._compresslevel = 1  # type: ignore[attr-defined]  # public only from Python 3.13
    return entry


def _manifest(archive: zipfile.ZipFile, name: str) -> Any:
    if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED:
        raise KnowledgeError(f"{name}: unpacks to more than a knowledge file may (2 GB)")
    listed = "manifest.json" in archive.namelist()
    manifest = json.loads(archive.read("manifest.json")) if listed else None
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise KnowledgeError(f"{name}: a zip file, but not a knowledge file")
    if manifest["version"] > VERSION:
        raise KnowledgeError(
            f"{name}: written by a newer cogarch, in format {manifest['version']}; "
            f"this one reads up to {VERSION}, so upgrade it"
        )
    return manifest


def _array(archive: zipfile.ZipFile, name: str) -> Array:
    with archive.open(f"{name}.npy") as member:
        try:
            array: Array = np.lib.format.read_array(member, allow_pickle=False)
        except MemoryError:
            raise ValueError(f"{name} claims more than it holds") from None
    if array.dtype.kind not in "iuf":
        raise ValueError(f"{name} does not hold numbers")
    return array


def _checked(rows: Rows, percepts: Percepts) -> Rows:
    """Kernels index tables by these entries, so none may be out of range."""
    if len(rows):
        sizes = np.array([len(percept.values) or np.inf for percept in percepts])[: rows.shape[1]]
        low, high = np.fmin.reduce(rows), np.fmax.reduce(rows)
        if (
            rows.shape[1] > len(percepts)
            or (((low < 0) | (high >= sizes)) & (sizes < np.inf)).any()
        ):
            raise ValueError("a case has a value that its percept cannot take")
    return rows


def _rules(
    archive: zipfile.ZipFile, name: str, evidence: dict[str, Any], percepts: Percepts
) -> Iterator[LearnedRule]:
    examples = _checked(_array(archive, "examples"), percepts)
    for production in parse(archive.read("rules.soar").decode("utf-8-sig"), f"{name}/rules.soar"):
        production = production._replace(origin=LEARNED, place=None)
        known = evidence.get(production.name)
        if known is None:  # someone has added it to the text
            yield LearnedRule(production, planted=True)
            continue
        example = None if known["example"] is None else examples[known["example"]]
        yield LearnedRule(
            production, example=example, **{k: kind(known[k]) for k, kind in _EVIDENCE.items()}
        )
