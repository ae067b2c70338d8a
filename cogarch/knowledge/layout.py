"""Rules' evidence and experience as the tables and arrays of a knowledge file."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from cogarch.learning.cases import Array, Cases
from cogarch.learning.experience import Experience
from cogarch.rules.learned import LearnedRule
from memories.percepts import Percepts, Rows

FORMAT, VERSION = "cogarch-knowledge", 2
_EVIDENCE = ("covered", "right", "use", "origins", "repairs", "planted")
BY_OPTION_OR_STATE = {
    "verdicts": np.uint8,
    "counts": np.int32,
    "weights": np.float32,
    "problems": np.int32,
}


def row_type(percepts: Percepts) -> type:
    """Return the type in which rows of `percepts` are stored."""
    return np.uint8 if percepts.declared else np.float64


def described(percepts: Percepts) -> dict[str, Any]:
    """Return `percepts` as JSON has them."""
    return {
        "name": percepts.name,
        "declared": percepts.declared,
        "columns": [*percepts],
        "symmetries": percepts.symmetries,
    }


def evidence_of(
    rules: list[LearnedRule], texts: list[str], percepts: Percepts
) -> tuple[dict[str, Any], Rows]:
    """Return each rule's evidence by its name, and the examples that it refers to."""
    evidence = {}
    examples: list[Rows] = [np.zeros((0, len(percepts)), row_type(percepts))]
    for rule, text in zip(rules, texts, strict=True):
        number = None if rule.example is None else len(examples) - 1
        evidence[rule.name] = {key: getattr(rule, key) for key in _EVIDENCE} | {
            "example": number,
            "text": text,
        }
        if rule.example is not None:
            examples.append(percepts.widen(rule.example[np.newaxis]))
    return evidence, np.concatenate(examples).astype(row_type(percepts))


def arrays_of(experience: Experience, percepts: Percepts) -> Iterator[tuple[str, Array]]:
    """Yield the arrays that hold `experience`, each with its name in the file."""
    if len(experience.history.record):
        history = experience.history.arrays()
        history["rows"] = percepts.widen(history["rows"])
        yield from ((f"history/{name}", array) for name, array in history.items())
    if experience.subroutines:
        yield from ((f"subroutines/{n}", a) for n, a in experience.subroutines.arrays().items())
    for name, pool in experience.pools.items():
        if pool.parts:
            cases = Cases.joined(pool.parts, percepts)
            yield f"{name}/rows", np.asarray(cases.rows, row_type(percepts))
            for part, kind in BY_OPTION_OR_STATE.items():
                yield f"{name}/{part}", np.asarray(getattr(cases, part), kind)
            yield f"{name}/parts", np.array([len(part.counts) for part in pool.parts], np.int64)
