"""Working memory as Soar prints it, and the way back from a typed name to what it names."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Final

from cogarch.engine.functions import text_of
from cogarch.errors import CogarchError
from cogarch.language.lexer import NUMBER
from cogarch.language.printer import SIGNS, show_symbol
from memories.symbols import Identifier, Real, Symbol

if TYPE_CHECKING:
    from cogarch.engine import Engine
    from cogarch.engine.states import State
    from memories.slots import Preference
    from memories.working import Element

IDENTIFIER: Final = re.compile(r"[A-Za-z][0-9]+")
CONTEXT: Final = re.compile(r"<(t|s{0,2})([so])>")  # <s>, <o>, <ss>, <sso>, <ts> and so on
WIDTH: Final = 80


def symbol_text(symbol: Symbol) -> str:
    if isinstance(symbol, Identifier):
        return f"{symbol} (@{symbol.lti})" if symbol.lti else str(symbol)
    return text_of(symbol) if isinstance(symbol, Real) else show_symbol(symbol)


def pair_text(element: Element) -> str:
    mark = " +" if element.acceptable else ""
    return f"^{symbol_text(element.attribute)} {symbol_text(element.value)}{mark}"


def element_text(element: Element, timetag: bool = True) -> str:
    """Such as `(12: I1 ^input-link I2)`."""
    tag = f"{element.timetag}: " if timetag else ""
    return f"({tag}{symbol_text(element.identifier)} {pair_text(element)})"


def object_text(identifier: Identifier, elements: list[Element], indent: int = 0) -> str:
    lines = [f"{' ' * indent}({symbol_text(identifier)}"]
    for part in map(pair_text, elements):
        if len(lines[-1]) + 1 + len(part) >= WIDTH:
            lines.append(" " * (indent + 6))
        lines[-1] += f" {part}"
    return "\n".join(lines) + ")"


def in_order(identifier: Identifier) -> list[Element]:
    """Its elements by attribute, and then the newest first."""
    return sorted(identifier.elements, key=lambda e: (symbol_text(e.attribute), -e.timetag))


def preference_text(preference: Preference) -> str:
    parts = [preference.identifier, preference.attribute, preference.value]
    subject, attribute, value = map(symbol_text, parts)
    referent = "" if preference.referent is None else f" {symbol_text(preference.referent)}"
    support = "  :O " if preference.o_supported else ""
    return f"({subject} ^{attribute} {value} {SIGNS[preference.kind]}{referent}{support})"


def match_lines(elements: list[Element], detail: str) -> list[str]:
    """What a rule matched, in the `detail` of timetags or wmes; else nothing."""
    if detail == "timetags":
        return [" ".join(str(element.timetag) for element in elements)]
    return [element_text(element) for element in elements] if detail == "wmes" else []


def operator_text(operator: Symbol) -> str:
    """Such as `O1 (move)`."""
    elements = operator.elements if isinstance(operator, Identifier) else []
    names = " ".join(text_of(each.value) for each in elements if each.attribute == "name")
    return f"{symbol_text(operator)} {f'({names})' if names else ''}"


def state_line(state: State, number: int | str = "") -> str:
    impasse = f"({state.attribute} {state.impasse})" if state.impasse else ""
    return f"{number:>6}: {'   ' * (state.level - 1)}==>S: {state.identifier} {impasse}"


def operator_line(depth: int, operator: Symbol, number: int | str = "") -> str:
    return f"{number:>6}: {'   ' * depth}O: {operator_text(operator)}"


def names_identifier(word: str) -> bool:
    return bool(IDENTIFIER.fullmatch(word) or CONTEXT.fullmatch(word))


def identifier_named(engine: Engine, word: str) -> Identifier:
    """Return the identifier called `word`, in either case, or the one that `<s>` or `<o>` means."""
    if context := CONTEXT.fullmatch(word):
        above, kind = context.groups()
        states = engine.states
        states = states[:1] if above == "t" else states[: len(states) - len(above)]
        if len(above) < len(engine.states) or above == "t":
            found = states[-1] if kind == "s" else engine.operator(states[-1])
            if isinstance(found, Identifier):
                return found
        raise CogarchError(f"there is no {word} now")
    if IDENTIFIER.fullmatch(word):
        letter, number = word[0].upper(), int(word[1:20])
        for element in engine.working:
            for symbol in (element.identifier, element.value, element.attribute):
                if isinstance(symbol, Identifier) and symbol.number == number:  # noqa: SIM102
                    if symbol.letter == letter:
                        return symbol
    raise CogarchError(f"there is no identifier {word[:40].upper()}")


def element_tagged(engine: Engine, timetag: int) -> Element:
    for element in engine.working:
        if element.timetag == timetag:
            return element
    raise CogarchError(f"there is no element {timetag} in working memory")


def constant_named(word: str) -> Symbol:
    """Return the constant that `word` would be in a rule."""
    if len(word) > 1 and word[0] == word[-1] == "|":
        return re.sub(r"\\(.)", r"\1", word[1:-1])
    if NUMBER.fullmatch(word) and len(word) < 400:
        return Real(float(word)) if "." in word else int(word)
    return word


def symbol_named(engine: Engine, word: str) -> Symbol:
    return identifier_named(engine, word) if names_identifier(word) else constant_named(word)


def fields_in(words: list[str]) -> list[str]:
    """Split a pattern such as `(s1 ^name |a b|)` anew, since a command splits it at each space."""
    return re.findall(r"\|(?:[^|\\]|\\.)*\||[^\s()^]+", " ".join(words))
