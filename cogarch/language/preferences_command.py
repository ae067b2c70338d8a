"""`preferences`: what the rules say of a value, and which rules say it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cogarch.engine.choice import numeric_values, probabilities
from cogarch.engine.decision import is_numeric
from cogarch.errors import CogarchError
from cogarch.language import memory_text as text
from cogarch.language.commands import Command, Effect
from cogarch.language.printer import SIGNS
from memories.productions import ACCEPTABLE, INDIFFERENT, REQUIRE
from memories.slots import operator_slot_of

if TYPE_CHECKING:
    from cogarch.engine import Engine
    from memories.slots import Preference
    from memories.symbols import Identifier, Symbol

DETAILS: Final = ["none", "names", "timetags", "wmes"]
OPTIONS: Final = {"none": "N", "names": "n", "timetags": "t", "wmes": "w", "object": "o"}
HEADINGS: Final = [
    *("acceptable", "require", "reject", "prohibit", "reconsider", "unary indifferent", "parallel"),
    *("best", "worst", "binary indifferent", "better", "worse", "numeric indifferent"),
]


def read_preferences(command: Command) -> Effect:
    given, others = command.options(OPTIONS)
    words = [command.words[index] for index in others]
    levels = [DETAILS[int(word[1])] for word in words if word in ("-0", "-1", "-2", "-3")]
    fields = text.fields_in([word for word in words if word not in ("-0", "-1", "-2", "-3")])
    if len(fields) > 2:
        raise command.error("preferences takes an identifier and an attribute", "", others[-1])
    detail = next((name for name in reversed(DETAILS) if name in [*given, *levels]), "none")

    def effect(engine: Engine) -> str:
        subject = text.identifier_named(engine, fields[0] if fields else "<s>")
        if "object" in given:
            return object_support(engine, subject, detail)
        if len(fields) == 1 and subject.operator_slot is None:
            return value_support(engine, subject, detail)
        attribute = text.symbol_named(engine, fields[1]) if fields[1:] else "operator"
        return slot_text(engine, subject, attribute, detail)

    return effect


def slot_text(engine: Engine, subject: Identifier, attribute: Symbol, detail: str) -> str:
    name = f"{subject} ^{text.symbol_text(attribute)}"
    preferences = [p for p in _preferences_on(engine, subject) if p.attribute == attribute]
    of_operator = subject.operator_slot is not None and attribute == "operator"
    if not preferences and not of_operator:
        if any(element.attribute == attribute for element in subject.elements):
            return f"{name} is input, or the architecture's, and has no preferences."
        raise CogarchError(f"there are no preferences for {name}")
    lines = ["", f"Preferences for {name}:"]
    for heading in HEADINGS:
        alike = [each for each in preferences if _heading(each) == heading]
        lines += ["", f"{heading}s:"] if alike else []
        lines += [line for each in alike for line in _lines(each, detail)]
    return "\n".join(lines + (_chances(engine, subject, detail) if of_operator else []))


def _preferences_on(engine: Engine, subject: Identifier) -> list[Preference]:
    return [*engine.preferences.preferences_of(subject), *engine.preferences.advice(subject)]


def _chances(engine: Engine, state: Identifier, detail: str) -> list[str]:
    preferences = engine.preferences.operator_preferences(state)
    outcome = engine.decide(preferences)
    if outcome.impasse is not None:
        return []
    values = numeric_values(outcome.candidates, preferences, engine.settings.numeric_mode)
    chances = probabilities(values, engine.settings)
    proposals = {p.value: p for p in preferences if p.kind in (ACCEPTABLE, REQUIRE)}
    lines = ["", "selection probabilities:"]
    for operator, value, chance in zip(outcome.candidates, values, chances, strict=True):
        number = f"= {value:.6f}".rstrip("0") + " "
        lines += _lines(proposals[operator], detail, number, f"({chance:.2%})")
    return lines


def _heading(preference: Preference) -> str:
    if preference.kind != INDIFFERENT:
        return preference.kind
    if preference.referent is None:
        return "unary indifferent"
    return "numeric indifferent" if is_numeric(preference) else "binary indifferent"


def _lines(preference: Preference, detail: str, value: str = "", chance: str = "") -> list[str]:
    sign, referent = SIGNS[preference.kind], preference.referent
    if operator_slot_of(preference) is not None:
        other = "" if referent is None else text.operator_text(referent)
        other = other.rstrip() if is_numeric(preference) else other
        said = f"{text.operator_text(preference.value)} {sign} {other}"
    else:
        parts = map(
            text.symbol_text, [preference.identifier, preference.attribute, preference.value]
        )
        said = "({} ^{} {}) ".format(*parts) + ("" if preference.kind == ACCEPTABLE else sign)
    lines = [f"  {said} {value}:{'O' if preference.o_supported else 'I'} {chance}"]
    if detail != "none" and preference.source is not None:
        lines.append(f"    From {preference.source.name}")
        matched = preference.instantiation.elements if preference.instantiation else []
        lines += [f"      {line}" for line in text.match_lines(matched, detail)]
    return lines


def value_support(engine: Engine, value: Identifier, detail: str) -> str:
    """The elements that lead to an identifier, each with its reason."""
    lines = []
    for element in reversed(engine.working.elements()):
        if element.value is value:
            lines.append(f"Support for {text.element_text(element)}")
            reason = element.preference
            lines += _lines(reason, detail) if reason else ["  It is input, or the architecture's."]
    return "\n".join(lines)


def object_support(engine: Engine, subject: Identifier, detail: str) -> str:
    lines = []
    preferences = _preferences_on(engine, subject)
    for attribute in dict.fromkeys(each.attribute for each in preferences):
        lines.append(f"Support for {subject} ^{text.symbol_text(attribute)}:")
        lines += [
            line for p in preferences if p.attribute == attribute for line in _lines(p, detail)
        ]
    given = [text.element_text(each) for each in subject.elements if each.preference is None]
    return "\n".join(
        [*lines, f"Input, or the architecture's, on {subject}:", *given] if given else lines
    )


READERS: Final = {"preferences": read_preferences}
