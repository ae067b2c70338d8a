"""Whether a rule's variables are bound. What Soar refuses is an error; the rest is a warning."""

from __future__ import annotations

from heapq import heappop, heappush

from cogarch.errors import SourceError, nearest
from cogarch.language.actions import Actions
from cogarch.language.conditions import Conditions
from cogarch.language.lexer import Tokens
from cogarch.language.source import warn
from memories.productions import Call, Condition, Field, Make, Negation, Test, Value, Variable


def _bound_by(field: Field) -> str:
    """The name of the variable that the field binds, or the empty string."""
    for test in field:
        if isinstance(test, Test) and test.relation == "=" and isinstance(test.operand, Variable):
            return test.operand.name
    return ""


def positive(conditions: Conditions) -> list[Condition]:
    """The conditions that an element must match."""
    return [each for each in conditions if isinstance(each, Condition) and not each.negated]


def variables_bound(conditions: list[Condition]) -> set[str]:
    """The names of the variables that these conditions bind."""
    bound: set[str] = set()
    for condition in conditions:
        bound.add(_bound_by(condition.identifier))
        bound.add(_bound_by(condition.attribute))
        bound.add(_bound_by(condition.value))
    return bound


def _at_variable(tokens: Tokens, name: str, cause: str, hint: str, after: int = 0) -> SourceError:
    token = f"<{name}>"
    index = tokens.all.index(token, after) if token in tokens.all[after:] else 0
    subject = "a condition with no variable" if name.startswith("#") else token
    return tokens.error(f"{subject} {cause}", hint, index)


def _likest(name: str, bound: set[str]) -> str:
    known = [f"<{other}>" for other in sorted(bound) if other and not other.startswith("#")]
    return nearest(f"<{name[:40]}>", known) if known else ""


def check_connected(tokens: Tokens, conditions: list[Condition]) -> None:
    """Every identifier should be reached from a state."""
    pending = [_bound_by(each.identifier) for each in conditions if each.state]
    links: dict[str, list[str]] = {}
    values: set[str] = set()
    for condition in conditions:
        targets = links.setdefault(_bound_by(condition.identifier), [])
        targets.append(_bound_by(condition.attribute))
        targets.append(_bound_by(condition.value))
        values.add(targets[-1])
    if not pending and values.issuperset(links):
        raise tokens.error("no positive condition tests a state", "begin with (state <s> ...)", 0)
    while pending:
        pending += links.pop(pending.pop(), [])
    for name in links:
        cause = "is not connected to a state, so it matches anywhere in working memory"
        warn(_at_variable(tokens, name, cause, "link it with ^attribute, or write state"))
        return


def without_unbound_tests(tokens: Tokens, conditions: Conditions, bound: set[str]) -> Conditions:
    """Drop each comparison with a variable that nothing binds, as Soar does, but say so."""
    checked: Conditions = []
    for condition in conditions:
        if isinstance(condition, Negation):
            inner = list(condition.conditions)
            inner = without_unbound_tests(tokens, inner, bound | variables_bound(positive(inner)))
            checked.append(Negation(tuple(inner)))
        elif (
            _unbound_in(condition.identifier, bound)
            or _unbound_in(condition.attribute, bound)
            or _unbound_in(condition.value, bound)
        ):
            fields = [condition.identifier, condition.attribute, condition.value]
            kept = [_bound_tests(tokens, field, bound, condition.negated) for field in fields]
            checked.append(condition._replace(identifier=kept[0], attribute=kept[1], value=kept[2]))
        else:
            checked.append(condition)
    return checked


def _unbound_in(field: Field, bound: set[str]) -> str:
    """The name of an unbound variable that the field is compared with, or the empty string."""
    for test in field:
        if isinstance(test, Test) and test.relation != "=":
            operand = test.operand
            if isinstance(operand, Variable) and operand.name not in bound:
                return operand.name
    return ""


def _bound_tests(tokens: Tokens, field: Field, bound: set[str], negated: bool) -> Field:
    name = _unbound_in(field, bound)
    if not name:
        return field
    cause = "is not bound by any positive condition"
    if negated:
        raise _at_variable(tokens, name, cause, _likest(name, bound))
    cause += "; the comparison is dropped, as in Soar"
    warn(_at_variable(tokens, name, cause, _likest(name, bound)))
    kept = tuple([test for test in field if not _unbound_in((test,), bound)])
    return kept or (Test("=", tokens.placeholder()),)


def _missing_argument(value: Value | None, bound: set[str]) -> str:
    """The name of an unbound variable that a function is given, or the empty string."""
    if isinstance(value, Call):
        for argument in value.arguments:
            if isinstance(argument, Variable) and argument.name not in bound:
                return argument.name
            name = _missing_argument(argument, bound)
            if name:
                return name
    return ""


def _missing(action: Make | Call, bound: set[str]) -> str:
    if isinstance(action, Call):
        return _missing_argument(action, bound)
    if action.identifier.name not in bound:
        return action.identifier.name
    return (
        _missing_argument(action.attribute, bound)
        or _missing_argument(action.value, bound)
        or _missing_argument(action.referent, bound)
    )


def in_working_order(tokens: Tokens, actions: Actions, bound: set[str]) -> Actions:
    """The actions as written, except that each waits for those that make its identifiers."""
    ordered: Actions = []
    ready = list(range(len(actions)))
    waiting: dict[str, list[int]] = {}
    while ready:
        index = heappop(ready)
        action = actions[index]
        name = _missing(action, bound)
        if name:
            waiting.setdefault(name, []).append(index)
            continue
        ordered.append(action)
        if isinstance(action, Make):
            for made in [action.attribute, action.value, action.referent]:
                if isinstance(made, Variable) and made.name not in bound:
                    bound.add(made.name)
                    for released in waiting.pop(made.name, []):
                        heappush(ready, released)
    if waiting:
        name = next(iter(waiting))
        cause = "is not bound by any positive condition, nor made by an action"
        raise _at_variable(tokens, name, cause, _likest(name, bound), tokens.all.index("-->"))
    return ordered
