"""The groups of rules that `excise`, `print` and `firing-counts` take as options."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cogarch.language import module_commands
from memories.productions import CHUNK, WRITTEN, Production

if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

    from cogarch.engine import Engine

GROUPS: Final = {
    "all": "a",
    "chunks": "c",
    "default": "d",
    "never-fired": "n",
    "rl": "r",
    "task": "t",
    "templates": "T",
    "user": "u",
}


def kind_of(rule: Production) -> str:
    if "default" in rule.flags:
        return "default"
    if "template" in rule.flags:
        return "templates"
    return "chunks" if rule.origin == CHUNK else "user" if rule.origin == WRITTEN else rule.origin


def members(engine: Engine, groups: Collection[str], rules: Iterable[Production]) -> list[str]:
    """Return the names of those `rules` that are in one of the groups."""
    terminals = engine.recognition.terminals
    of_rl = {rule.name for rule, _ in module_commands.rl_rules(engine)} if "rl" in groups else ()

    def groups_of(rule: Production) -> list[str]:
        kind, fired = kind_of(rule), rule.name in terminals and terminals[rule.name].rule.firings
        also = {"task": kind != "default", "rl": rule.name in of_rl, "never-fired": not fired}
        return ["all", kind, *(group for group, holds in also.items() if holds)]

    return [rule.name for rule in rules if any(group in groups for group in groups_of(rule))]
