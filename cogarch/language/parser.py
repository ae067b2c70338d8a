"""One rule: its name, documentation and flags, then its two sides."""

from __future__ import annotations

from typing import Final

from cogarch.errors import nearest
from cogarch.language import checks
from cogarch.language.actions import Functions, parse_actions
from cogarch.language.conditions import Conditions, parse_conditions
from cogarch.language.lexer import LIKE_AN_IDENTIFIER, PUNCTUATION, Tokens, Vocabulary
from cogarch.language.source import Excerpt
from memories.productions import CHUNK, WRITTEN, Negation, Place, Production, Variable
from memories.rules import number_given
from memories.symbols import Real

FLAGS: Final = ("o-support", "i-support", "default", "chunk", "interrupt", "template", "explain")
MOST_CONDITIONS: Final = 1000


def parse_rule(
    body: Excerpt, place: Place, functions: Functions, vocabulary: Vocabulary
) -> Production:
    """`name ["documentation"] [:flag]* conditions --> actions`"""
    tokens = Tokens(body, vocabulary)
    name = _parse_name(tokens)
    documentation = _parse_documentation(tokens)
    flags = _parse_flags(tokens)
    conditions = parse_conditions(tokens)
    tokens.expect("-->", "--> or another condition", "--> needs a space on each side")
    actions = parse_actions(tokens, functions)

    if _count_of(conditions) > MOST_CONDITIONS:
        raise tokens.error(f"the rule has more than {MOST_CONDITIONS} conditions", "split it", 0)
    positive = checks.positive(conditions)
    bound = checks.variables_bound(positive)
    checks.check_connected(tokens, positive)
    conditions = checks.without_unbound_tests(tokens, conditions, bound)
    actions = checks.in_working_order(tokens, actions, bound)
    origin = CHUNK if "chunk" in flags else WRITTEN
    rule = Production(name, tuple(conditions), tuple(actions), flags, documentation, origin, place)
    if "template" in flags and not isinstance(number_given(rule), (int, Real, Variable)):
        cause = "a template has one action, a numeric preference"
        raise tokens.error(cause, "such as (<s> ^operator <o> = 0)", 0)
    return rule


def _parse_name(tokens: Tokens) -> str:
    if LIKE_AN_IDENTIFIER.fullmatch(tokens.token):
        raise tokens.error("a letter and digits make an identifier, not the name of a rule")
    name = None if tokens.token in PUNCTUATION else tokens.meaning()
    if not isinstance(name, str):
        raise tokens.expected("the name of the rule")
    tokens.take()
    return name


def _parse_documentation(tokens: Tokens) -> str:
    if not tokens.token.startswith('"'):
        return ""
    documentation = tokens.enclosed()
    tokens.take()
    return documentation


def _parse_flags(tokens: Tokens) -> tuple[str, ...]:
    """Of two flags for support, the later counts."""
    flags: list[str] = []
    while tokens.token.startswith(":"):
        flag = tokens.token[1:]
        if flag not in FLAGS:
            raise tokens.error("there is no such flag", nearest(flag[:40], FLAGS))
        if flag.endswith("-support"):
            flags = [earlier for earlier in flags if not earlier.endswith("-support")]
        if flag not in flags:
            flags.append(flag)
        tokens.take()
    return tuple(flags)


def _count_of(conditions: Conditions) -> int:
    total = len(conditions)
    for condition in conditions:
        if isinstance(condition, Negation):
            total += _count_of(list(condition.conditions))
    return total
