"""`trace`, `production watch` and `production break`: choosing what a run shows."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Final

from cogarch.language.commands import Command, Confirmation, Effect, letters
from cogarch.language.tracing import FIRINGS, LEVELS, retrace

if TYPE_CHECKING:
    from cogarch.engine import Engine

SHOWN: Final = letters(
    "decisions d, phases p, default D, user u, chunks c, justifications j, template T, wmes w, "
    "preferences r, rl R, smem s, epmem e, wma a, timetags t, fullwmes f"
)
LACKING: Final = letters(
    "assertions A, backtracing b, chunk-warnings C, consistency o, gds g, gds-wmes G, "
    "indifferent-selection i, waterfall W"
)
OPTIONS: Final = SHOWN | LACKING | letters("level l, none N, productions P, learning L, nowmes n")
LEARNING: Final = ["0", "noprint", "1", "print", "2", "fullprint"]
EVERYTHING: Final = {*SHOWN, "learning", "full-learning"}
Change = tuple[set[str], set[str]]  # what goes off, and then what goes on


def read_trace(command: Command) -> Effect:
    if not command.words:
        return lambda engine: settings_text(engine.session.traced)
    changes, index = [], 0
    while index < len(command.words):
        names = command.option_names(index, OPTIONS)
        following = command.words[index + 1 : index + 2]
        valued = names in (["level"], ["learning"])
        if valued and not following:
            raise command.error(f"--{names[0]} needs a value", "", index)
        if names == ["learning"]:
            level = LEARNING.index(command.choice(index + 1, LEARNING)) // 2
            changes.append(
                ({"learning", "full-learning"}, {*["learning", "full-learning"][:level]})
            )
        elif names in ([], ["level"]):
            changes.append(_level(int(command.choice(index + valued, list("012345")))))
        else:
            valued = following in (["remove"], ["0"])
            changes += [_switch(command, index, name, not valued) for name in names]
        index += 1 + valued

    def change(engine: Engine) -> str:
        for off, on in changes:
            engine.session.traced = engine.session.traced - off | on
        retrace(engine)
        return Confirmation(settings_text(engine.session.traced))

    return change


def settings_text(traced: set[str]) -> str:
    names = [name for name in [*SHOWN, "learning", "full-learning"] if name in traced]
    return f"The trace shows {', '.join(names) or 'nothing'}."


def _level(level: int) -> Change:
    off = set().union(*LEVELS) if level else EVERYTHING
    return off, set().union(*LEVELS[: level + 1])


def _switch(command: Command, index: int, name: str, on: bool) -> Change:
    if name in LACKING:
        if on:
            command.caution(f"cogarch cannot trace --{name}", "", index)
        return set(), set()
    if name == "none":
        return _level(0)
    if name in ("nowmes", "timetags", "fullwmes"):
        return {"timetags", "fullwmes"}, {name} & set(SHOWN) if on else set()
    names = FIRINGS if name == "productions" else {name}
    return names, names if on else set()


def read_rule_switch(field: str, off: str, on: str, command: Command) -> Effect:
    given, others = command.options({off: off[0], on: on[0], "print": "p"})
    names = [command.words[index] for index in others]

    def change(engine: Engine) -> str | None:
        rules: set[str] = getattr(engine.session, field)
        if off in given:
            rules -= {*names} or rules
        elif names:
            rules |= {engine.known_rule(name) for name in names}
        retrace(engine)
        return None if names else "\n".join(sorted(rules))

    return change


READERS: Final = {
    "trace": read_trace,
    "production watch": partial(read_rule_switch, "watched_rules", "disable", "enable"),
    "production break": partial(read_rule_switch, "breaking_rules", "clear", "set"),
}
