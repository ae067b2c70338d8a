"""`print`: objects, elements that fit a pattern, the stack of states, and rules."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Final, NamedTuple

from cogarch.language import memory_text as text
from cogarch.language import module_commands
from cogarch.language.commands import Command, Effect, letters
from cogarch.language.printer import show
from cogarch.language.rule_groups import members
from memories.symbols import Identifier
from memories.trace import FIRED

if TYPE_CHECKING:
    from cogarch.engine import Engine
    from memories.productions import Production
    from memories.working import Element

RULE_GROUPS: Final = {
    "all": ("a", "all"),
    "chunks": ("c", "chunks"),
    "defaults": ("D", "default"),
    "justifications": ("j", "justification"),
    "rl": ("r", "rl"),
    "template": ("T", "templates"),
    "user": ("u", "user"),
}
OPTIONS: Final = {
    **{name: letter for name, (letter, _) in RULE_GROUPS.items()},
    **letters("depth d, exact e, filename F, full f, gds g, internal i, name n, operators o"),
    **letters("stack s, states S, tree t, varprint v"),
}


class Layout(NamedTuple):
    """How objects are printed: to what depth, with timetags or not, and as a tree or not."""

    depth: int
    internal: bool
    tree: bool


def read_print(command: Command) -> Effect:
    given, others = command.options(OPTIONS, valued=["depth"])
    depth = command.whole_number(given["depth"], least=0) if "depth" in given else None
    words = [command.words[index] for index in others]
    is_pattern = bool(words) and words[0].startswith("(")
    fields = text.fields_in(words)
    if is_pattern and (len(fields) < 3 or fields[3:] not in ([], ["+"])):
        raise command.error("a pattern is (ID ^ATTRIBUTE VALUE), with * for any", "", others[0])
    if not is_pattern:
        command.at_most(1, others, "one thing to print")
    word = words[0] if words else ""

    def effect(engine: Engine) -> str:
        levels = engine.session.print_depth if depth is None else depth
        layout = Layout(levels, "internal" in given, "tree" in given)
        if given.keys() & {"stack", "states", "operators"}:
            return stack_text(engine, "operators" not in given, "states" not in given)
        if "gds" in given:
            return dependencies_text(engine)
        if word.startswith("@"):
            name = int(word[1:]) if re.fullmatch(r"@[0-9]{1,18}", word) else word[1:] or None
            return module_commands.long_term(engine, name, levels)
        if is_pattern:
            printed = elements_text(fitting(engine, fields), layout, "exact" in given)
        elif re.fullmatch(r"[0-9]{1,18}", word):
            printed = elements_text([text.element_tagged(engine, int(word))], layout, False)
        elif text.names_identifier(word):
            printed = "\n".join(object_lines(text.identifier_named(engine, word), layout))
        else:
            return rules_text(engine, word, given)
        return as_variables(printed) if "varprint" in given else printed

    return effect


def as_variables(printed: str) -> str:
    pattern = r"(\|(?:[^|\\]|\\.)*\|)|(?<=[\s(^])([A-Z][0-9]+)(?=[\s)])"
    return re.sub(pattern, lambda found: found[1] or f"<{found[2]}>", printed)


def object_lines(root: Identifier, layout: Layout) -> Iterator[str]:
    """Depth first. Each object comes once, at the least depth at which it can be reached."""
    depths, reached = {root: 0}, [root]
    for identifier in reached:
        for element in identifier.elements if depths[identifier] + 1 < layout.depth else ():
            for child in _identifiers_in(element):
                if child not in depths:
                    depths[child] = depths[identifier] + 1
                    reached.append(child)
    pending: list[tuple[Identifier | str, int]] = [(root, 0)]
    while pending:
        item, depth = pending.pop()
        if isinstance(item, str):
            yield item
        elif depths.get(item) == depth:
            del depths[item]
            pending += reversed(_parts(item, depth, layout))


def _parts(
    identifier: Identifier, depth: int, layout: Layout
) -> list[tuple[Identifier | str, int]]:
    """The lines of one object, and the objects under it, in the order in which they print."""
    elements = text.in_order(identifier)
    lines = ["  " * depth + text.element_text(each, layout.internal) for each in elements]
    below = [[(child, depth + 1) for child in _identifiers_in(each)] for each in elements]
    parts: list[tuple[Identifier | str, int]] = []
    if not layout.tree:
        whole = [text.object_text(identifier, elements, 2 * depth)] if elements or not depth else []
        parts += [(line, depth) for line in (lines if layout.internal else whole)]
    for line, children in zip(lines, below, strict=True):
        parts += [(line, depth), *children] if layout.tree else children
    return parts


def _identifiers_in(element: Element) -> list[Identifier]:
    return [each for each in (element.attribute, element.value) if isinstance(each, Identifier)]


def fitting(engine: Engine, fields: list[str]) -> list[Element]:
    wanted = [None if word == "*" else text.symbol_named(engine, word) for word in fields[:3]]
    return [
        element
        for element in reversed(engine.working.elements())
        if element.acceptable == (len(fields) > 3)
        and all(each is None or each == element.field(at) for at, each in enumerate(wanted))
    ]


def elements_text(elements: list[Element], layout: Layout, exact: bool) -> str:
    """Unless `exact`, each element stands for its whole object."""
    if layout.internal and (exact or layout.depth == 0):
        return "\n".join(map(text.element_text, elements))
    objects: dict[Identifier, list[Element]] = {}
    for element in elements:
        objects.setdefault(element.identifier, []).append(element)
    if exact:
        return "\n".join(text.object_text(*pair) for pair in objects.items())
    return "\n".join(line for each in objects for line in object_lines(each, layout))


def stack_text(engine: Engine, states: bool, operators: bool) -> str:
    lines = []
    for state in engine.stack.states:
        if states or not operators:
            lines.append(text.state_line(state))
        if state.selected is not None and (operators or not states):
            lines.append(text.operator_line(state.level, state.selected.value))
    return "\n".join(lines)


def dependencies_text(engine: Engine) -> str:
    lines = []
    for state in engine.states[1:]:
        lines.append(f"Goal dependency set of {state}:")
        lines += [f"  {text.element_text(e)}" for e in engine.working if e.dependent is state]
    return "\n".join(lines) or "There is no substate."


def rules_text(engine: Engine, name: str, given: dict[str, int]) -> str:
    rules: list[Production]
    if name:
        rules = [engine.recognition[engine.known_rule(name)]]
    else:
        groups = [RULE_GROUPS[option][1] for option in given if option in RULE_GROUPS] or ["all"]
        names = members(engine, groups, reversed(list(engine.recognition)))
        rules = [engine.recognition[each] for each in names]
        rules += justifications(engine) if {"all", "justification"} & {*groups} else []
    if "full" in given or (name and "name" not in given):
        return "\n".join(_in_full(rule, "filename" in given) for rule in rules)
    values = {rule.name: value for rule, value in module_commands.rl_rules(engine)}
    return "\n".join(
        f"{_origin(rule) if 'filename' in given else ''}{rule.name} {values.get(rule.name, '')}"
        for rule in rules
    )


def justifications(engine: Engine) -> list[Production]:
    """Those that support something now."""
    subjects = dict.fromkeys(element.identifier for element in engine.working)
    made = (each for subject in subjects for each in engine.preferences.preferences_of(subject))
    firings = (each.instantiation for each in made if each.instantiation is not None)
    rules = (each.production for each in firings if each.status == FIRED)
    return list({rule.name: rule for rule in rules if rule.origin == "justification"}.values())


def _origin(rule: Production) -> str:
    return f"# source file: {rule.place.file}\n" if rule.place else ""


def _in_full(rule: Production, filename: bool) -> str:
    return f"{_origin(rule) if filename else ''}{show(rule)[:-1]}\n}}\n"


READERS: Final = {"print": read_print}
