"""`cogarch rules`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from cogarch.cli.console import say, warn
from cogarch.cli.options import CountOrZero, Flag, JsonFlag
from cogarch.errors import CogarchError

if TYPE_CHECKING:
    from cogarch import LearnedRule, Percepts
    from cogarch.plugins import Plugin
    from memories.productions import Production

SCREENFUL = 30


def rules(
    knowledge: Path,
    /,
    *,
    top: CountOrZero | None = None,
    productions: Flag = False,
    table: Literal["markdown", "latex"] | None = None,
    soar: Flag = False,
    rules: tuple[Path, ...] = (),
    plugin: tuple[str, ...] = (),
    repairs: Flag = False,
    values: Flag = False,
    as_json: JsonFlag = False,
) -> None:
    """Say the learned rules of a knowledge file in words, or list them as productions.

    Parameters
    ----------
    knowledge
        A file made by `--save`.
    top
        List so many of the most useful as productions, with their evidence.
    productions
        List them all so.
    table
        Print the rules in words as a table, to publish.
    soar
        Print them all as a file that Soar 9.6.5 loads.
    rules
        With --soar, a file of your own productions to print too. May be repeated.
    plugin
        A plug-in, for its diagrams and, with --soar, its productions. May be repeated.
    repairs
        List what repair has done to rules, and why.
    values
        Say the rules for how far the goal is, in place of those that advise.
    as_json
        Print one object a rule, with its evidence.
    """
    from cogarch import Knowledge, to_soar
    from cogarch.listing import PolicyTable, ValueTable, describe
    from cogarch.plugins import load_plugin, missing
    from cogarch.rules.learned import ranked

    if rules and not soar:
        raise CogarchError("--rules needs --soar: only learned rules are listed")
    if table and (soar or repairs or productions or as_json):
        raise CogarchError("--table cannot be given with another form of listing")
    if values and (soar or repairs or productions or as_json or top is not None):
        raise CogarchError("--values can be given only with --table")
    known, plugins = Knowledge.read(knowledge), [load_plugin(source) for source in plugin]
    if absent := missing(known.plugins, plugins):
        warn(f"warning: {knowledge} was made with plug-ins that are missing: {', '.join(absent)}")
    if soar:
        print(to_soar(known, _written(plugins, rules)))
        return
    if repairs:
        say("\n".join(f"{name}: {why}" for name, why in known.repairs) or "Nothing was repaired.")
        return
    if table or (top is None and not (productions or as_json)):
        said = (
            ValueTable(known.experience.distances.values)
            if values
            else PolicyTable(ranked(known.rules)[:top], known.percepts)
        )
        if table:
            print(said.to_markdown() if table == "markdown" else said.to_latex())
        else:
            say(said.text(SCREENFUL if sys.stdout.isatty() and not values else None))
        return
    listed = ranked(known.rules)[:top]
    for rule in listed:
        if as_json:
            print(json.dumps(_as_object(rule, known.percepts)))
        else:
            say(describe(rule, known.percepts, plugins) + "\n")
    if len(listed) < len(known.rules) or not listed:
        hint = "; --top shows more" if listed else ""
        warn(f"{len(listed):,} of {len(known.rules):,} rules{hint}")


def _as_object(rule: "LearnedRule", percepts: "Percepts") -> dict[str, object]:
    from cogarch.listing import PolicyTable

    return {
        "name": rule.name,
        "rule": str(rule),
        "words": next(iter(PolicyTable([rule], percepts))),
        "covered": rule.covered,
        "right": rule.right,
        "origins": rule.origins,
        "repairs": rule.repairs,
        "example": None if rule.example is None else percepts.decode(rule.example),
    }


def _written(plugins: list["Plugin"], files: tuple[Path, ...]) -> list["Production"]:
    from cogarch import Agent

    agent = Agent(plugins=plugins)
    for file in files:
        agent.add_rules(file)
    return agent.rulebook.written()
