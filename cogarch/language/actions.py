"""The right-hand side of a rule: a function for each form of Soar's grammar."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Final, TypeAlias

from cogarch.engine.functions import Function
from cogarch.errors import nearest
from cogarch.language.lexer import END, Tokens
from cogarch.language.source import warn
from memories import productions
from memories.productions import ACCEPTABLE, PARALLEL, REJECT, Call, Make, Value, Variable, new_make

Functions: TypeAlias = Mapping[str, Function]
Actions: TypeAlias = list[Make | Call]

UNARY: Final[dict[str, str]] = {
    "+": ACCEPTABLE,
    "-": REJECT,
    "!": productions.REQUIRE,
    "~": productions.PROHIBIT,
    "@": productions.RECONSIDER,
    ">": productions.BEST,
    "<": productions.WORST,
    "=": productions.INDIFFERENT,
    "&": PARALLEL,
}
BINARY: Final[dict[str, str]] = {
    ">": productions.BETTER,
    "<": productions.WORSE,
    "=": productions.INDIFFERENT,
    "&": PARALLEL,
}
EXEC: Final = "exec"
REFUSED: Final = {
    "from-st-xml": "cogarch lacks from-st-xml: parse the XML in Python, and give it as input",
    "exec": "exec runs outside code, so it needs a Python program that has registered functions",
    "accept": "accept reads the keyboard, which a rule file may not do",
}


def parse_actions(tokens: Tokens, functions: Functions) -> Actions:
    """`[ ( variable attribute+ ) | ( function value* ) ]*`"""
    actions: Actions = []
    while tokens.token != END:
        tokens.expect("(", "( to begin an action")
        if not (tokens.token.startswith("<") and tokens.token.endswith(">")):
            actions.append(_parse_call(tokens, functions, as_value=False))
            continue
        identifier = tokens.term()
        assert isinstance(identifier, Variable)
        actions += _parse_attribute(tokens, functions, identifier)
        while not tokens.skip(")"):
            actions += _parse_attribute(tokens, functions, identifier)
    return actions


def _parse_attribute(tokens: Tokens, functions: Functions, identifier: Variable) -> list[Make]:
    """`^ value [. value]* [value preference*]+`"""
    tokens.expect("^", "^attribute")
    makes = []
    attribute = _parse_value(tokens, functions)
    while tokens.skip("."):
        middle = tokens.placeholder()
        makes.append(Make(identifier, attribute, middle))
        identifier, attribute = middle, _parse_value(tokens, functions)
    while True:
        value = _parse_value(tokens, functions)
        start = tokens.index
        made = [
            new_make(identifier, attribute, value, kind, referent)
            for kind, referent in _parse_preferences(tokens, functions)
        ]
        makes += made if attribute == "operator" else _ordinary(tokens, start, made)
        if tokens.token == ")" or tokens.token == "^":
            return makes


def _parse_preferences(tokens: Tokens, functions: Functions) -> list[tuple[str, Value | None]]:
    """`[sign [value] [,]]*`; with no sign, acceptable."""
    preferences: list[tuple[str, Value | None]] = []
    while tokens.token in UNARY:
        if tokens.token == "&":
            warn(tokens.error("& is stored and shown, and has no effect", "leave it out"))
        sign = tokens.take()
        after = tokens.token
        if sign in BINARY and not (after == ")" or after == "^" or after == "," or after in UNARY):
            preferences.append((BINARY[sign], _parse_value(tokens, functions)))
        else:
            preferences.append((UNARY[sign], None))
        tokens.skip(",")
    if not preferences:
        tokens.skip(",")
        preferences.append((ACCEPTABLE, None))
    return preferences


def _ordinary(tokens: Tokens, start: int, made: list[Make]) -> list[Make]:
    """What counts of the preferences for a value that is no operator: it is added or rejected."""
    if len(made) == 1 and made[0].preference in (ACCEPTABLE, REJECT):
        return made
    parallel = [make for make in made if make.preference == PARALLEL]
    others = [make for make in made if make.preference not in (ACCEPTABLE, REJECT, PARALLEL)]
    rejected = REJECT in [make.preference for make in made]
    if any(make.referent is not None for make in others):
        raise tokens.error("only an ^operator can have a binary preference", "", start)
    if others:
        cause = "only an ^operator can have this preference; it is ignored, as in Soar"
        warn(tokens.error(cause, "", start))
    elif rejected and ACCEPTABLE in [make.preference for make in made]:
        warn(tokens.error("of + and - on one value, only - counts, as in Soar", "", start))
    kind = REJECT if rejected else ACCEPTABLE
    return [made[0]._replace(preference=kind, referent=None), *parallel]


def _parse_value(tokens: Tokens, functions: Functions) -> Value:
    """`term` or `( function value* )`"""
    return _parse_call(tokens, functions, as_value=True) if tokens.skip("(") else tokens.term()


def _parse_call(tokens: Tokens, functions: Functions, as_value: bool) -> Call:
    """`function value* )`"""
    start = tokens.index
    function = _parse_function(tokens, functions)
    if function.gives_value is not None and function.gives_value != as_value:
        cause = "gives no value" if as_value else "gives a value, and is no action by itself"
        raise tokens.error(f"{function.name} {cause}", "", start)
    tokens.descend()
    arguments = []
    while not tokens.skip(")"):
        arguments.append(_parse_value(tokens, functions))
    tokens.ascend()
    _check_count(tokens, start, function, len(arguments))
    return Call(function.name, tuple(arguments))


def _parse_function(tokens: Tokens, functions: Functions) -> Function:
    name = tokens.enclosed() if tokens.token.startswith("|") else tokens.token
    if name in functions:
        tokens.take()
        return functions[name]
    if name in REFUSED:
        raise tokens.error(REFUSED[name])
    if name in ("^", "(", ")", END):
        raise tokens.expected("a <variable> or a function")
    if EXEC in functions:  # the name becomes its first argument
        cause = f"there is no function {name[:40]!r} yet, so it is passed to exec, as in Soar"
        warn(tokens.error(cause, nearest(name[:40], functions)))
        return functions[EXEC]
    raise tokens.error(f"there is no function {name[:40]!r}", nearest(name[:40], functions))


def _check_count(tokens: Tokens, start: int, function: Function, count: int) -> None:
    least, most = function.least, function.most
    if count < least or (most is not None and count > most):
        wanted = f"at least {least}" if most is None else f"{least} to {most}"
        wanted = str(least) if least == most else wanted
        raise tokens.error(f"{function.name} has {count} arguments, but takes {wanted}", "", start)
