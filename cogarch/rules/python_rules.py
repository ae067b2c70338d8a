"""Productions whose action is a Python function, and Python functions that Soar rules may call.

Each decorator returns the function itself, marked, so it can still be called, tested and pickled.
"""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Real as Number
from types import FunctionType
from typing import Any, NamedTuple, TypeVar, overload

from cogarch.engine.functions import BUILT_IN, Context, Function
from cogarch.errors import CogarchError, SourceError, nearest
from cogarch.language import checks, parse, show_symbol
from cogarch.language.actions import BINARY, UNARY
from memories.productions import (
    ACCEPTABLE,
    INDIFFERENT,
    PYTHON,
    REJECT,
    Call,
    Place,
    Production,
    Variable,
)
from memories.rules import bound_by
from memories.symbols import Identifier, Real, Symbol, as_symbol

Action = TypeVar("Action", bound=Callable[..., object])
MARK = "__cogarch__"


class Prefer(NamedTuple):
    """A preference for an operator of the rule's state, such as `Prefer(o, "better", p)`."""

    operator: object
    kind: str | float
    referent: object = None


class Add(NamedTuple):
    """`(identifier ^attribute value)`. A dict as the value is a new object with its attributes."""

    identifier: Identifier
    attribute: object
    value: object


class Remove(NamedTuple):
    """`(identifier ^attribute value -)`."""

    identifier: Identifier
    attribute: object
    value: object


class Declared(NamedTuple):
    """What a decorator makes: the function that the engine calls, and its production if any."""

    function: Function
    production: Production | None = None

    @property
    def name(self) -> str:
        return (self.production or self.function).name


def declared(thing: object) -> Declared | None:
    """Return what `production` or `function` has made of `thing`, if anything."""
    return vars(thing).get(MARK) if isinstance(thing, FunctionType | partial) else None


def in_python(rule: Production) -> bool:
    """Return whether `production` made this rule."""
    return any(isinstance(a, Call) and a.function == f"{PYTHON}*{rule.name}" for a in rule.actions)


@overload
def production(conditions: Action, /) -> Action: ...
@overload
def production(
    conditions: str = "", /, *, name: str = "", side_effect: bool = False
) -> Callable[[Action], Action]: ...
def production(conditions: Any = "", /, *, name: str = "", side_effect: bool = False) -> Any:
    """Make a function the action of a production. Its parameters name the conditions' variables.

    `conditions` are a Soar left-hand side. If they are empty or start with `^`, they test one
    option, and any other parameter is the percept of that name. The function returns None, a
    preference for `<o>` (a word or a number), `Prefer`, `Add` or `Remove`; or it yields several.
    It also runs on imagined states, unless it has a `side_effect`.

    >>> @production("^name down")
    ... def never_to_the_cellar(step):
    ...     return "reject" if step == 0 else None
    >>> from cogarch import Agent
    >>> Agent().add_rules(never_to_the_cellar)
    """
    if callable(conditions):
        return production()(conditions)

    def declare(action: Callable[..., object]) -> object:
        parameters = tuple(_parameters(action, conditions))
        rule = _left_side(_named(action, name), _written_out(conditions, parameters), action)
        variables = _variables(rule, parameters, _place(action))
        call = Call(f"{PYTHON}*{rule.name}", tuple(map(Variable, variables)))
        firing = Firing(action, variables, parameters)
        flags = rule.flags if side_effect else (*rule.flags, PYTHON)
        called = Function(call.function, firing, gives_value=False, side_effect=side_effect)
        return _marked(action, Declared(called, rule._replace(actions=(call,), flags=flags)))

    return declare


@overload
def function(body: Action, /) -> Action: ...
@overload
def function(*, name: str = "", side_effect: bool = False) -> Callable[[Action], Action]: ...
def function(body: Any = None, /, *, name: str = "", side_effect: bool = False) -> Any:
    """Let rules call a function, as a value or as an action. Its `_` are `-` there.

    One with a `side_effect` is not called in a problem space.

    >>> @function
    ... def shout(text):
    ...     return text.upper()
    >>> from cogarch import Agent
    >>> Agent(plugins=[shout]).add_rules("sp {hi (state <s> ^io) --> (write (shout hello))}")
    """
    if body is None:
        return partial(function, name=name, side_effect=side_effect)
    return _marked(body, Declared(as_function(body, name, side_effect)))


def as_function(body: Callable[..., object], name: str, side_effect: bool) -> Function:
    """Return `body` as the engine calls it. Rules are checked against its parameters."""
    name = _named(body, name)
    if name in BUILT_IN:
        raise CogarchError(f"Soar has a function {name} already: give another with name=")
    try:
        parameters = list(inspect.signature(body).parameters.values())
    except ValueError:  # some built-in functions do not tell
        return Function(name, partial(_call, body), 0, None, None, side_effect)
    positional = [p for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]
    least = sum(p.default is p.empty for p in positional)
    most = None if any(p.kind == p.VAR_POSITIONAL for p in parameters) else len(positional)
    return Function(name, partial(_call, body), least, most, None, side_effect)


def _named(code: Callable[..., object], name: str) -> str:
    own = getattr(code, "__name__", "")
    if not (name or own.isidentifier()):
        raise CogarchError(f"{code!r:.80} has no name: give one with name=")
    return name or _hyphenated(own)


def _marked(code: Callable[..., object], mark: Declared) -> Callable[..., object]:
    """A method, a built-in or a function that is marked already gets a stand-in for this."""
    bearer = code if isinstance(code, FunctionType) and not declared(code) else partial(code)
    vars(bearer)[MARK] = mark
    return bearer


def _call(body: Callable[..., object], context: Context, arguments: list[Symbol]) -> Symbol | None:
    result = body(*map(_value, arguments))
    return None if result is None else _symbol(result)


@dataclass(frozen=True)
class Firing:
    """Calls `action` with the values of `variables`, and makes the preferences that it returns."""

    action: Callable[..., object]
    variables: tuple[str, ...]  # the state's, then one for each parameter, then `o` if it is bound
    parameters: tuple[str, ...]

    def __call__(self, context: Context, arguments: list[Symbol]) -> None:
        for effect in self._effects(arguments[1:]):
            if isinstance(effect, Add | Remove):
                _make(context, ACCEPTABLE if isinstance(effect, Add) else REJECT, *effect)
                continue
            if not isinstance(effect, Prefer):
                if "o" not in self.variables:
                    raise CogarchError(f"{effect!r} is for no operator: bind <o>, or give a Prefer")
                effect = Prefer(arguments[self.variables.index("o")], effect)
            kind, referent = _preference(effect.kind, effect.referent)
            _make(context, kind, arguments[0], "operator", effect.operator, referent)

    def opinions(self, percepts: Sequence[Symbol]) -> list[tuple[str, float | None]]:
        """Return each preference for `<o>` and its number, if the parameters are all percepts."""
        return [_preference(effect, None) for effect in self._effects(percepts)]

    def _effects(self, values: Sequence[Symbol]) -> list[Any]:
        result = self.action(**dict(zip(self.parameters, map(_value, values), strict=False)))
        if result is None:
            return []
        if isinstance(result, str | Prefer | Add | Remove) or not isinstance(result, Iterable):
            return [result]
        return [effect for effect in result if effect is not None]


def _preference(kind: Any, referent: Any) -> tuple[str, Any]:
    """Return a kind and a referent, from a word, or from a number that stands for `= number`."""
    if isinstance(kind, Number) and not isinstance(kind, bool) and math.isfinite(kind):
        return INDIFFERENT, float(kind)
    if not isinstance(kind, str):
        raise CogarchError(f"{kind!r:.80} is no preference: give a word, a finite number or None")
    kinds = (UNARY if referent is None else BINARY).values()
    if kind not in kinds:
        arity = "for one operator" if referent is None else "between two operators"
        raise CogarchError(f"{kind!r} is no preference {arity}: {nearest(kind, kinds)}")
    return str(kind), referent


def _make(
    context: Context, kind: str, subject: Any, attribute: Any, value: Any, referent: Any = None
) -> None:
    if not isinstance(subject, Identifier):
        raise CogarchError(f"{subject!r} is not an identifier, so it has no attributes")
    made = context.new_object(subject, str(attribute)) if isinstance(value, Mapping) else value
    other = None if referent is None else _symbol(referent)
    context.prefer(kind, subject, _symbol(attribute), _symbol(made), other)
    for pair in value.items() if isinstance(value, Mapping) else ():
        _make(context, ACCEPTABLE, made, *pair)


def _value(symbol: Symbol) -> object:
    return symbol.value if isinstance(symbol, Real) else symbol


def _symbol(value: Any) -> Symbol:
    """A bool becomes a word, as it does in a percept."""
    plain = value.item() if hasattr(value, "dtype") else value
    return str(plain).lower() if isinstance(plain, bool) else as_symbol(plain)


def _hyphenated(name: str) -> str:
    return name.strip("_").replace("_", "-")


def _place(action: Callable[..., object]) -> Place:
    code = getattr(inspect.unwrap(action), "__code__", None)
    return Place(code.co_filename, code.co_firstlineno, 0) if code else Place("<python>", 0, 0)


def _mentions(conditions: str, parameter: str) -> bool:
    return f"<{parameter}>" in conditions or f"<{_hyphenated(parameter)}>" in conditions


def _parameters(action: Callable[..., object], conditions: str) -> Iterator[str]:
    """Yield those that a match must fill. One with a default needs no condition."""
    for name, parameter in inspect.signature(action).parameters.items():
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            raise SourceError(f"name each variable, in place of {parameter}", *_place(action))
        if parameter.default is parameter.empty or _mentions(conditions, name):
            yield name


def _written_out(conditions: str, parameters: Sequence[str]) -> str:
    """Return tests on one option as a left-hand side. A percept may be spelled with - or _."""
    if not f"{conditions.strip()}^".startswith(("^", "-^")):
        return conditions
    for name in parameters:
        if not _mentions(f"<s> <o> {conditions}", name):
            word, other = _hyphenated(name), name.strip("_")
            conditions += f" ^{word if word == other else f'<< {word} {other} >>'} <{word}>"
    return "(state <s> ^operator <o> +)" + (f" (<o> {conditions})" if conditions.strip() else "")


def _left_side(name: str, conditions: str, action: Callable[..., object]) -> Production:
    """Return a production that has the conditions, and no action yet."""
    place = _place(action)
    try:
        [rule] = parse(f"sp {{{show_symbol(name)}\n{conditions}\n-->}}", f"<conditions of {name}>")
    except SourceError as error:
        error.add_note(f"declared at {place.file}:{place.line}")
        raise
    return rule._replace(place=place, documentation=inspect.getdoc(action) or "")


def _variables(rule: Production, parameters: Sequence[str], place: Place) -> tuple[str, ...]:
    positive = checks.positive(list(rule.conditions))
    bound = sorted(name for name in checks.variables_bound(positive) if name[:1] not in ("", "#"))
    names = bound_by(min(positive, key=lambda condition: not condition.state).identifier)[:1]
    for parameter in parameters:
        name = parameter if parameter in bound else _hyphenated(parameter)
        if name not in bound:
            cause = f"{rule.name} takes {parameter}, but no positive condition binds <{name}>"
            raise SourceError(cause, *place, hint=nearest(name, bound))
        names.append(name)
    return (*names, "o") if "o" in bound else tuple(names)
