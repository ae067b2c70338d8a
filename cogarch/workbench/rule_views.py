"""A rule with its evidence, and as the solver paper's figure 7: board, tree path and production."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence
from functools import partial

from cogarch.common.markup import Markup, joined, tag
from cogarch.language import show, show_symbol
from cogarch.listing import describe, evidence, meaning
from cogarch.plugins import find, names
from cogarch.rules.learned import LearnedRule
from cogarch.tables import Table
from cogarch.workbench.matches import demand_text
from cogarch.workbench.picture import (
    GREEN,
    GREY,
    INK,
    MONO,
    PAPER,
    RED,
    RULE,
    Picture,
    arrow,
    box,
    label,
    shortened,
    width_of,
)
from cogarch.workbench.view import WIDTH, Code, Part, Row, View, brief, counted, listed
from memories.option_rules import OptionRule
from memories.percepts import Percepts
from memories.productions import BEST, CHUNK, WORST, Production
from memories.symbols import as_symbol

MARGIN, GAP, TOP = 20, 36, 84
LEVEL, NODE, LINE = 54, 24, 19  # heights: from test to test, of a test, of a line of the rule


def explain_rule(rule: LearnedRule | Production) -> View:
    """Show a rule and where it came from; a learned one with its evidence and an example."""
    if isinstance(rule, Production):
        place = rule.place
        origin = f"written at {place.file}:{place.line}" if place else "written"
        origin = "a chunk: it sums up work in a substate" if rule.origin == CHUNK else origin
        return View(f"{rule.name} is {origin}", [Code(show(rule))], [rule_row(rule)])
    percepts = rule.percepts or Percepts()
    parts: list[Part] = [Code(rule_text(rule), partial(rule_picture, rule))]
    if rule.origins:
        parts.append(f"Its cases come from the problem spaces of {listed(rule.origins, 6)}.")
    if rule.example is not None and len(percepts):
        example = percepts.decode(rule.example)
        tested = rule.shape.percepts if rule.shape else []
        shown = [name for name in dict.fromkeys([*tested, *example]) if name in example]
        pairs = [f"^{show_symbol(name)} {show_symbol(as_symbol(example[name]))}" for name in shown]
        text = textwrap.shorten(
            " ".join(pairs), 4 * WIDTH, placeholder=" …", break_on_hyphens=False
        )
        text = textwrap.fill(text, WIDTH, break_on_hyphens=False)
        parts += ["One case that bore it out:", Code(text, partial(_board, rule, example))]
    kind = "planted" if rule.planted else "learned"
    return View(f"{rule.name} is a {kind} rule", parts, [rule_row(rule)])


def rule_text(rule: LearnedRule | Production) -> str:
    """Return a rule as Soar text. A learned one has its evidence and its diagram as comments."""
    if isinstance(rule, Production):
        return show(rule)
    return describe(rule, rule.percepts or Percepts())


def rules_view(rules: Sequence[LearnedRule]) -> View:
    """Show the first few of some learned rules."""
    rows = [rule_row(rule) for rule in rules]
    return View(counted(len(rules), "learned rule"), [rule_table(rows)], rows)


def rule_row(rule: LearnedRule | Production) -> Row:
    """Return a rule as a row of a table."""
    if isinstance(rule, Production):
        conditions = len(rule.conditions)
        return {
            "rule": rule.name,
            "origin": rule.origin,
            "conditions": conditions,
            "text": show(rule),
        }
    origin = "planted" if rule.planted else "learned"
    counts = {} if rule.planted else {"right": rule.right, "cases": rule.covered}
    return {**rule_row(rule.production), "origin": origin, "says": _verdict(rule.shape), **counts}


def rule_table(rows: Sequence[Row]) -> Table:
    """Return rules' rows without their text."""
    return brief([{**row, "text": None} for row in rows], shown=15)


def rule_picture(rule: LearnedRule) -> Picture:
    """Draw a rule as its world sees it, as the path through its tree, and as a production.

    >>> from cogarch import Agent
    >>> from scenarios.sokoban import Sokoban, generate
    >>> agent = Agent()
    >>> _ = agent.solve(Sokoban(generate(1, width=7, height=7, boxes=2), "local"))
    >>> rule_picture(agent.rules[0]).save("rule.svg")
    """
    shape = rule.shape
    panels = [_board(rule), shape and _tree_path(shape), _production(rule)]
    record = evidence(rule)
    heading = f"{shortened(rule.name, 60)} {meaning(shape)}"
    notes = [shortened(f"repaired: {why}", 110) for why in rule.repairs]
    shapes = [
        tag(
            "text",
            tag("tspan", heading, font_weight="bold", fill=INK),
            tag("tspan", record, dx=12, fill=GREY, font_size=13),
            x=MARGIN,
            y=32,
            font_size=15,
        )
    ]
    x, bottom = float(MARGIN), 0.0
    for panel in filter(None, panels):
        shapes += [label(panel.title.upper(), x, TOP - 18, 10, fill=GREY), panel.at(x, TOP)]
        x += max(panel.width, width_of(panel.title, 11.5)) + GAP
        bottom = max(bottom, TOP + panel.height)
    shapes += [label(note, MARGIN, bottom + LINE * n, 11) for n, note in enumerate(notes, 1)]
    widths = [width_of(f"{heading} {record}", 16), *(width_of(note, 11) for note in notes)]
    width = max(x - GAP - MARGIN, *widths) + 2 * MARGIN
    height = bottom + LINE * len(notes) + MARGIN
    return Picture(width, height, joined(*shapes), f"{heading}: {record}")


def _board(rule: LearnedRule, example: Mapping[str, object] | None = None) -> Picture | None:
    """Have the rule's world draw what it tests, or an example."""
    world = rule.percepts.name.partition("/")[0] if rule.percepts else ""
    if rule.shape is None or world not in names("pictures"):
        return None
    picture: Picture | None = find("pictures", world)(rule.shape, rule.percepts, example)
    return picture


def _tree_path(rule: OptionRule) -> Picture:
    percepts = [shortened(test.percept, 28) for test in rule.conditions]
    demands = [
        shortened(f"{'not ' * test.negated}{demand_text(test) or 'present'}", 30)
        for test in rule.conditions
    ]
    verdict = _verdict(rule)
    width = max(width_of(words, 13) for words in [*percepts, verdict]) + 24
    middle = width / 2 + 1
    shapes: list[Markup] = []
    for depth, (percept, demand) in enumerate(zip(percepts, demands, strict=True)):
        y = depth * LEVEL
        shapes += [
            box(1, y, width, NODE, GREY),
            label(percept, middle, y + NODE / 2, text_anchor="middle"),
            arrow((middle, y + NODE), (middle, y + LEVEL), INK),
            label(demand, middle + 9, y + (LEVEL + NODE) / 2 - 1, font_family=MONO),
            arrow((width + 1, y + NODE / 2), (width + 28, y + NODE / 2), RULE),
            label("else", width + 32, y + NODE / 2, 10, fill=GREY),
        ]
    against = WORST in rule.preferences or (BEST not in rule.preferences and (rule.number or 0) < 0)
    y, colour = len(percepts) * LEVEL, RED if against else GREEN
    shapes.append(box(1, y, width, NODE, colour, fill_opacity=1))
    shapes.append(
        label(verdict, middle, y + NODE / 2, text_anchor="middle", fill="white", font_weight="bold")
    )
    widest = max([width + 56, *(middle + 9 + width_of(demand) for demand in demands)])
    return Picture(widest, y + NODE, joined(*shapes), "path through the tree")


def _production(rule: LearnedRule) -> Picture:
    lines: list[str] = []
    for line in str(rule).splitlines():  # a condition a line, to stand beside the path
        first, *rest = line.split(" ^") if len(line) > 44 and "|" not in line else [line]
        lines += [" ^".join([first, *rest[:1]]), *(f"{' ' * len(first)} ^{r}" for r in rest[1:])]
    width, height = max(map(width_of, lines)) + 24, LINE * len(lines) + 16
    texts = (
        label(line.lstrip(), 12 + width_of(line) - width_of(line.lstrip()), 8 + LINE * (n + 0.5))
        for n, line in enumerate(lines)
    )
    frame = box(0, 0, width, height, RULE, fill=PAPER, fill_opacity=1)
    return Picture(width, height, joined(frame, tag("g", *texts, font_family=MONO)), "production")


def _verdict(rule: OptionRule | None) -> str:
    if rule is None:
        return "compares options"
    number = [] if rule.number is None else [f"{rule.number:+g}"]
    return " ".join([*rule.preferences, *number])
