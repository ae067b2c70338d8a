"""Views of working, preference, recognition and trace memory (solver paper, section 2.1)."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from cogarch.engine import Engine
from cogarch.errors import CogarchError, nearest
from cogarch.language import show_symbol
from cogarch.workbench.decisions import Say, operator_name, say_of
from cogarch.workbench.rule_views import rule_row, rule_table
from cogarch.workbench.view import WIDTH, Code, Row, View, brief, counted
from memories.preference import Preference
from memories.symbols import Identifier, Symbol
from memories.working import Element

if TYPE_CHECKING:
    from cogarch.rules.learned import LearnedRule
    from memories.productions import Production

OBJECTS_SHOWN, ELEMENTS_SHOWN = 30, 14
UNSERVED_LINKS = ("reward-link", "epmem", "smem")  # every state has them, and nothing uses them


def objects(engine: Engine) -> dict[Identifier, list[Element]]:
    """Return each object with its elements, breadth first from the top state."""
    found: dict[Identifier, list[Element]] = {}
    queue = engine.states
    for each in queue:
        if each not in found:
            found[each] = [e for e in engine.working.elements_of(each) if not _unserved(e)]
            queue += [e.value for e in found[each] if isinstance(e.value, Identifier)]
    return found


def working_view(engine: Engine, name: str | None = None) -> View:
    """Show working memory an object a line; or the object called `name`, with what supports it."""
    title = f"Working memory: {counted(len(engine.working), 'element')}"
    if name is not None:
        known = {str(each.identifier): each.identifier for each in engine.working}
        known |= {str(each): each for each in objects(engine)}
        if name.upper() not in known:
            raise CogarchError(f"working memory has no {name}: {nearest(name.upper(), known)}")
        rows = [_element_row(each) for each in engine.working.elements_of(known[name.upper()])]
        return View(f"{name.upper()}: {counted(len(rows), 'element')}", [brief(rows, 200)], rows)
    found = [(each, elements) for each, elements in objects(engine).items() if elements]
    lines = [_object_line(*pair) for pair in found[:OBJECTS_SHOWN]]
    if len(found) > OBJECTS_SHOWN:
        lines.append(f"… and {counted(len(found) - OBJECTS_SHOWN, 'more object')}")
    return View(title, [Code("\n".join(lines))], [_element_row(each) for each in engine.working])


def preference_view(
    engine: Engine, names: Mapping[Symbol, str], advice: Sequence[tuple[str, Say]] = ()
) -> View:
    """Show the preferences for each state's operator. `rows` has those for other values too."""
    rows: list[Row] = []
    for state in engine.states:
        preferences = engine.preferences.operator_preferences(state)
        known = {p.value: operator_name(p.value) for p in preferences} | dict(names)
        said = [(known[p.value], say_of(p, known)) for p in preferences]
        said += advice if state is engine.top_state else ()
        rows += [_preference_row(state, "operator", *pair) for pair in said]
    others = [
        _preference_row(each, show_symbol(p.attribute), show_symbol(p.value), say_of(p, {}))
        for each in objects(engine)
        for p in engine.preferences.preferences_of(each)
        if p.slot is not None
    ]
    title = f"Preference memory: {len(rows):,} for operators, {len(others):,} for other values"
    return View(title, [brief([{**row, "attribute": None} for row in rows])], rows + others)


def recognition_view(rules: Sequence[LearnedRule | Production], pattern: str = "*") -> View:
    """List the rules whose names fit `pattern`, in which `*` stands for anything."""
    rows = [rule_row(rule) for rule in rules if fnmatchcase(rule.name, pattern)]
    origins = ", ".join(f"{n:,} {kind}" for kind, n in Counter(r["origin"] for r in rows).items())
    return View(f"Recognition memory: {origins or 'no rules'}", [rule_table(rows)], rows)


def trace_view(engine: Engine, names: Mapping[int, str]) -> View:
    """List the decisions in trace memory. `names` has their operators, where known."""
    rows: list[Row] = []
    for made in engine.trace:
        operator = impasse = None
        if made.operator is not None:
            name = "" if made.name is None else f" {show_symbol(made.name)}"
            operator = names.get(made.number, show_symbol(made.operator) + name)
        else:
            impasse = f"{made.attribute} {made.impasse}" if made.impasse else "none: it waits"
        row = {"decision": made.number, "depth": made.depth, "operator": operator}
        rows.append({**row, "impasse": impasse})
    return View(f"Trace memory: {counted(len(rows), 'decision')}", [brief(rows)], rows)


def _unserved(element: Element) -> bool:
    """Whether this is one of a state's links to a module that we lack, with nothing put on it."""
    link = element.value
    if element.attribute not in UNSERVED_LINKS or element.preference is not None:
        return False
    parts = [link, *(each.value for each in link.elements)] if isinstance(link, Identifier) else []
    return not any(part.slots for part in parts if isinstance(part, Identifier))


def _object_line(identifier: Identifier, elements: Sequence[Element]) -> str:
    parts = [
        f"^{show_symbol(each.attribute)} {show_symbol(each.value)}{' +' * each.acceptable}"
        for each in elements[:ELEMENTS_SHOWN]
    ]
    if len(elements) > ELEMENTS_SHOWN:
        parts.append(f"… {len(elements) - ELEMENTS_SHOWN:,} more")
    glue = "\N{NO-BREAK SPACE}"  # so that an attribute stays on the line of its value
    line = f"({identifier} {' '.join(part.replace(' ', glue) for part in parts)})"
    folded = textwrap.fill(line, WIDTH, subsequent_indent="    ", break_on_hyphens=False)
    return folded.replace(glue, " ")


def _element_row(element: Element) -> Row:
    reason: Preference | None = element.preference
    rule = reason.source.name if reason and reason.source else None
    return {
        "identifier": str(element.identifier),
        "attribute": show_symbol(element.attribute),
        "value": show_symbol(element.value) + (" +" if element.acceptable else ""),
        "support": ("o" if reason.o_supported else "i") if reason and rule else "given",
        "rule": rule,
    }


def _preference_row(identifier: Identifier, attribute: str, value: str, say: Say) -> Row:
    return {
        "identifier": str(identifier),
        "attribute": attribute,
        "value": value,
        "preference": say.preference,
        "number": say.number,
        "rule": say.rule,
        "source": say.source,
    }
