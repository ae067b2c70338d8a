"""Pickling and copying an engine: its memories are saved, and the Rete is built again.

The memories are one large graph, too deep for pickle's recursion. So each object in it pickles
as a shell, made by its constructor, and a flat list of records fills the shells in. Whatever is
pickled together with the engine keeps sharing its identifiers, elements and preferences.
"""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from cogarch.engine.agenda import all_present
from cogarch.engine.negations import Rewriter
from cogarch.engine.states import Queue, State
from cogarch.errors import CogarchError
from memories.links import Link
from memories.rete.plan import plan
from memories.rules import Rule
from memories.slots import NO_STATE, OperatorSlot, Preference, Slot
from memories.symbols import Identifier
from memories.trace import Explanation, Instantiation
from memories.working import Element

if TYPE_CHECKING:
    from cogarch.engine.engine import Engine

SHELLS = {
    Identifier,
    Element,
    Link,
    Slot,
    OperatorSlot,
    Preference,
    Rule,
    Instantiation,
    Explanation,
    State,
    Queue,
}
OF_THE_RETE = {
    "first_item",
    "first_token",
    "awaited_by",
    "watch",
    "terminals",
    "top",
    "watcher",
    "nodes",
    "joins",
    "spares",
    "spare",
    "spare_count",
}
OF_THE_CALLER = {
    "arbiter",
    "listeners",
    "heard",
    "output",
    "error",
    "holding",
    "interruptible",
    "patience",
}
OF_A_RULE = ("suspended", "lapsed", "precedence", "estimate", "firings")  # the rest is made again
OF_THE_MODULES = {"modules", "attached", "hooks", "extended"}

Fields = dict[str, Any]


class Saved(NamedTuple):
    """An engine as plain data."""

    parts: list[Fields]
    records: list[tuple[object, Fields]]
    rules: list[Rule]
    matches: list[Instantiation]
    watched: list[Instantiation]
    modules: list[tuple[str, Any, object]]  # each one's name, its class and what it saved


def parts_of(engine: Engine) -> list[object]:
    """Return the objects of which every engine has one."""
    rete = engine.recognition.rete
    return [
        engine,
        engine.control,
        engine.memories,
        engine.stack,
        engine.memories.agenda,
        engine.firer,
        engine.results,
        engine.decider,
        engine.waves,
        engine.waves.templates,
        engine.working,
        engine.working.links,
        engine.preferences,
        engine.recognition,
        rete,
        rete.changes,
        rete.acceptable,
        rete.ordinary,
    ]


def fields_of(owner: object) -> Fields:
    if isinstance(owner, Rule):
        return {name: getattr(owner, name) for name in OF_A_RULE}
    names = getattr(owner, "__mypyc_attrs__", None) or vars(owner)
    return {name: getattr(owner, name) for name in names if name not in OF_THE_RETE}


def records_from(roots: list[Any]) -> list[tuple[object, Fields]]:
    """Return each shell that can be reached from `roots`, with its fields."""
    records: dict[object, Fields] = {}
    while roots:
        found = roots.pop()
        if type(found) is list:
            roots += found
        elif type(found) is dict:
            roots += [*found, *found.values()]
        elif type(found) in SHELLS and found not in records and found is not NO_STATE:
            records[found] = fields_of(found)
            roots += records[found].values()
    return list(records.items())


def save(engine: Engine) -> Saved:
    """Describe the engine, without its arbiter, its callers' listeners or where it writes."""
    if engine.waves.under_way:
        raise CogarchError("an agent cannot be copied while a rule fires: do it at before_wave")
    engine.memories.take_in_changes()
    owners = parts_of(engine)
    parts = [
        {
            name: value
            for name, value in fields_of(owner).items()
            if name not in OF_THE_CALLER | OF_THE_MODULES
            and not any(value is other for other in owners)
        }
        for owner in owners[:-2]  # the last two are the alpha network, which is rebuilt
    ]
    terminals = engine.recognition.terminals.values()
    rules = [terminal.rule for terminal in terminals]
    tokens = [token for terminal in terminals for token in terminal.tokens()]
    matches = [token.instantiation for token in tokens if token.instantiation is not None]
    modules = [
        (name, type(module), saved)
        for name, module in engine.modules.items()
        if (saved := module.save()) is not None
    ]
    records = records_from([parts, rules, matches, [saved for _, _, saved in modules]])
    watched = [each for each, _ in records if isinstance(each, Instantiation) and each.watch]
    return Saved(parts, records, rules, matches, watched, modules)


def load(engine: Engine, saved: Saved) -> None:
    """Make a new engine the one that was saved. No rule fires again."""
    engine.clear()
    engine.recognition.rete.chunk_stop = False  # until every rule is back
    for rule in saved.rules:
        engine.recognition.install(rule)
    for owner, fields in [*zip(parts_of(engine), saved.parts, strict=False), *saved.records]:
        for name, value in fields.items():
            with suppress(AttributeError):  # a Final field came with the shell
                setattr(owner, name, value)
    for match in saved.matches:
        match.rule.suspended[tuple(match.elements)] = match
    rete = engine.recognition.rete
    for element in engine.working:
        rete.add_element(element)
    for justification in saved.watched:
        if all_present(justification.elements):
            negations = justification.rule.negations
            steps = plan([Rewriter(justification).rewrite(each) for each in negations])
            justification.watch = rete.watch(justification, steps)
    engine.memories.agenda.update()
    for name, kind, state in saved.modules:
        module = kind(engine)
        module.load(state)
        engine.attach(name, module)
