"""Why a rule did not fire: the first of its conditions that failed, in either matcher."""

from __future__ import annotations

from collections.abc import Mapping

from cogarch.engine import Engine
from cogarch.language import show_symbol
from cogarch.language.printer import Printer
from cogarch.workbench.view import Row, View, brief, listed
from memories.option_rules import OptionRule, PerceptTest, sole
from memories.productions import Condition, Negation, Production, Variable
from memories.recognition import checking_order
from memories.rete.order import reorder
from memories.rules import Rule
from memories.symbols import Constant, Identifier, as_symbol


class WhyNot(View):
    """A rule held against one moment. `failed` is the condition that stops it, or None."""

    def __init__(
        self, name: str, when: str, failed: str | None, note: str, rows: list[Row]
    ) -> None:
        self.failed = failed
        title = f"{name} {'does not match' if failed else 'matches'} {when}"
        super().__init__(title, [note, brief(rows, shown=60)], rows)


def moment(engine: Engine) -> str:
    """Return where the engine stands, in words."""
    if engine.halted:
        return "at the end"
    if engine.phase in ("apply", "output"):
        return f"after decision {engine.decisions}"
    return f"before decision {engine.decisions + 1}"


def in_working_memory(engine: Engine, name: str, when: str) -> WhyNot:
    """Hold a rule in the Rete against working memory, a condition at a time."""
    failure = engine.first_failure(name)
    production = engine.recognition[name]
    printer, conditions = Printer(production), checking_order(list(production.conditions))
    texts = [" ".join(map(str.strip, printer.conditions([condition]))) for condition in conditions]
    passed = next((n for n, each in enumerate(conditions) if each is failure), len(conditions))
    results = ["holds"] * passed + ["FAILS"] + ["not reached"] * len(conditions)
    rows: list[Row] = [{"condition": t, "result": r} for t, r in zip(texts, results, strict=False)]
    if failure is None:
        return WhyNot(name, when, None, "It has fired, or is waiting for its turn to.", rows)
    note = f"The first condition that fails is {texts[passed]}."
    found = _found_instead(engine, conditions[:passed], failure)
    return WhyNot(name, when, texts[passed], f"{note} {found}", rows)


def on_options(rule: OptionRule, options: Mapping[str, Mapping[str, object]], when: str) -> WhyNot:
    """Hold an option rule against the percepts of each option."""
    rows: list[Row] = []
    furthest, failed = -1, "(state <s> ^operator <o> +)"
    for option, percepts in options.items():
        row = {"option": option, "first condition that fails": "none: it matches", "found": ""}
        reached = len(rule.conditions)
        for number, test in enumerate(rule.conditions):
            values = [_constant(percepts.get(name)) for name in test.percepts]
            if not test.passes(*values):
                row["first condition that fails"], reached = condition_text(test), number
                found = ("no such percept" if v is None else show_symbol(v) for v in values)
                row["found"] = " against ".join(found)
                break
        if reached > furthest:
            furthest, failed = reached, row["first condition that fails"]
        rows.append(row)
    if furthest == len(rule.conditions):
        matched = listed(str(row["option"]) for row in rows if not row["found"])
        return WhyNot(rule.name, when, None, f"It fires for {matched}.", rows)
    note = f"No option gets past {failed}." if options else "There are no options."
    return WhyNot(rule.name, when, failed, note, rows)


def _constant(reading: object) -> Constant | None:
    symbol = None if reading is None else as_symbol(reading)
    assert not isinstance(symbol, Identifier)
    return symbol


def condition_text(test: PerceptTest) -> str:
    """Return a test on a percept as a rule holds it."""
    return f"{'-' * test.negated}^{show_symbol(test.percept)} {demand_text(test)}".rstrip()


def demand_text(test: PerceptTest) -> str:
    """Return what a test asks of its percept's value, leaving aside whether it is negated."""
    return Printer(Production("", (), ())).field(test.tests) if test.tests else ""


def _found_instead(
    engine: Engine, earlier: list[Condition | Negation], failure: Condition | Negation
) -> str:
    """Say what the objects that the earlier conditions matched have under that attribute."""
    if isinstance(failure, Negation):
        return "What it rules out is there."
    subject, attribute = sole(failure.identifier), sole(failure.attribute)
    if not isinstance(subject, Variable) or not isinstance(attribute, str | int):
        return ""
    ordered = reorder(earlier, {}) if earlier else []
    place = Rule(Production("", tuple(earlier), ()), ordered).variables.get(subject.name)
    if place is None and not failure.state:
        return ""
    matches = engine.recognition.rete.matches(ordered) if place else []
    found = dict.fromkeys(map(place.find, matches) if place else engine.states)
    objects = sorted((each for each in found if isinstance(each, Identifier)), key=str)
    name = show_symbol(attribute)
    elements = [
        f"({each} ^{name} {show_symbol(element.value)}{' +' * element.acceptable})"
        for each in objects
        for element in engine.working.elements_of(each)
        if element.attribute == attribute
    ]
    if elements:
        return f"Working memory has {listed(elements, 5)}."
    return f"There is no ^{name} on {listed(map(str, found))}."
