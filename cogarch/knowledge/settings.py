"""How an agent learns, as its knowledge file remembers it: by name and value, never as code."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from importlib.metadata import entry_points
from typing import Any

import numpy as np

from cogarch.errors import LearningWarning
from cogarch.knowledge.reading import expect
from cogarch.learning.loop import Learning
from cogarch.learning.paper import PaperCompiler
from cogarch.learning.trees import C45
from cogarch.plugins import Plugin
from cogarch.rules.learned import LearnedRule
from learners.space import Rewards

REMEMBERED = ("learner", "compiler", "rewards", "repair")
_PIECES = {"C45": C45, "Rewards": Rewards}  # beside the learners and compilers, which have names


def settings_of(learning: Learning) -> dict[str, Any]:
    """Return the settings that decide which rules `learning` makes, as plain data."""
    return {name: _described(getattr(learning, name)) for name in REMEMBERED}


def implied_settings(rules: Sequence[LearnedRule]) -> dict[str, Any]:
    """Format 1 has no settings, but the paper's compiler shows in the names of its rules."""
    parts = [rule.name.split("*") for rule in rules if not rule.planted]
    paper = any(len(name) > 2 and name[0] in ("best", "worst", "better") for name in parts)
    return {"compiler": _described(PaperCompiler())} if paper else {}


def check_settings(settings: dict[str, Any]) -> None:
    """Raise TypeError or LookupError unless `settings_of` could have given these."""
    for described in settings.values():
        if not isinstance(described, str | int | float | None):
            expect(str, described["class"])
            check_settings(expect(dict, described["with"]))


def restored(
    settings: dict[str, Any], given: Mapping[str, Any], plugins: Sequence[Plugin]
) -> dict[str, Any]:
    """Return arguments for `Agent`, but for those that are `given`.

    A compiler that is not at hand gives way to none, so that its rules are not replaced.
    """
    found = {}
    for name in (name for name in REMEMBERED if name in settings and name not in given):
        try:
            found[name] = _made(settings[name], plugins)
        except _NotAtHand as absent:
            found |= {name: None} if name == "compiler" else {}
            effect = "no rule is compiled" if name == "compiler" else "the default is used"
            if not given.get("frozen"):
                note = f"the knowledge was made by {absent}, so {effect} unless a {name} is given"
                warnings.warn(note, LearningWarning, stacklevel=3)
    return found


class _NotAtHand(Exception):
    """A part that is neither installed, nor in a plug-in."""


def _described(part: object) -> Any:
    if part is None or isinstance(part, str | int | float | np.generic):
        return part
    values = (
        {f.name: getattr(part, f.name) for f in fields(part) if f.init}
        if is_dataclass(part)
        else {}
    )
    return {"class": type(part).__name__, "with": {n: _described(v) for n, v in values.items()}}


def _made(described: Any, plugins: Sequence[Plugin]) -> Any:
    if not isinstance(described, dict):
        return described
    part = _part_called(described["class"], plugins)
    if not (isinstance(part, type) or is_dataclass(part)):
        return part  # a plug-in's own instance
    values = {name: _made(value, plugins) for name, value in described["with"].items()}
    try:
        return (part if isinstance(part, type) else type(part))(**values)
    except (TypeError, ValueError):
        raise _NotAtHand(f"a {described['class']} with other settings") from None


def _part_called(name: str, plugins: Sequence[Plugin]) -> Any:
    if name in _PIECES:
        return _PIECES[name]
    if name == "Settings":
        from learners.rgoal import Settings  # which is slow to import, and seldom needed

        return Settings
    kinds = "learners", "compilers"
    for part in (
        part for p in plugins for kind in kinds for part in p.parts.get(kind, {}).values()
    ):
        if (part if isinstance(part, type) else type(part)).__name__ == name:
            return part
    for listed in (listed for kind in kinds for listed in entry_points(group=f"cogarch.{kind}")):
        if listed.attr == name:
            return listed.load()
    raise _NotAtHand(f"a {name}, which is not at hand")
