"""Holding users' keys and values against the parameters that they are meant for."""

from __future__ import annotations

import dataclasses
import functools
import inspect
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

import pydantic
from pydantic_core import SchemaError

from cogarch.errors import CogarchError, nearest

Key = str | int
Made = TypeVar("Made")
LARGEST_INTEGER = 2**63 - 1


class ScenarioError(CogarchError):
    """A mistake in a scenario, under the keys that lead to it. Items of a list count from 0."""

    def __init__(self, cause: str, keys: tuple[Key, ...] = (), hint: str = "") -> None:
        super().__init__(cause, keys, hint)
        self.cause, self.keys, self.hint = cause, keys, hint

    def __str__(self) -> str:
        path = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in self.keys)
        place = f"{path.removeprefix('.')}: " if path else ""
        return place + self.cause + (f"; {self.hint}" if self.hint else "")


@contextmanager
def under(*keys: Key) -> Iterator[None]:
    """Say of any mistake found in the block that it lies under `keys`."""
    try:
        yield
    except ScenarioError as error:
        raise ScenarioError(error.cause, (*keys, *error.keys), error.hint) from None
    except CogarchError as error:
        raise ScenarioError(str(error), keys) from None
    except OSError as error:
        raise ScenarioError(f"{error.filename}: {error.strerror}", keys) from None


def parameters(function: Callable[..., Any], skip: int = 0) -> dict[str, Any]:
    """Return the types of the named parameters of a function or class, after the first `skip`."""
    try:
        signature = inspect.signature(function, eval_str=True)
    except NameError:  # a type that is imported only for checkers
        signature = inspect.signature(function)
    except ValueError:  # some built-in types do not say
        return {}
    return {
        each.name: object if each.annotation is each.empty else each.annotation
        for each in list(signature.parameters.values())[skip:]
        if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
    }


def check_keys(given: Collection[str], known: Collection[str]) -> None:
    """Refuse the first key that is not known.

    >>> check_keys(["frozn"], ["name", "frozen"])
    Traceback (most recent call last):
    cogarch.experiments.checking.ScenarioError: frozn: unknown key; did you mean frozen?
    """
    for key in given:
        if key not in known:
            raise ScenarioError("unknown key", (key,), nearest(str(key).lower(), known))


def checked(values: Mapping[str, Any], types: Mapping[str, Any]) -> dict[str, Any]:
    """Return `values` if each is known and of its type. A table becomes the dataclass it is for."""
    check_keys(values, types)
    result = {}
    for key, value in values.items():
        with under(key):
            result[key] = typed(value, types[key])
    return result


def check_complete(function: Callable[..., Any], values: Mapping[str, Any], skip: int = 0) -> None:
    """Refuse `values` that leave out a parameter with no default."""
    for name in parameters(function, skip):
        parameter = inspect.signature(function).parameters[name]
        if parameter.default is parameter.empty and name not in values:
            raise ScenarioError(f"{name} is missing")


def build(kind: Callable[..., Made], values: Mapping[str, Any]) -> Made:
    """Return `kind(**values)`, after checking them."""
    arguments = checked(values, parameters(kind))
    check_complete(kind, arguments)
    try:
        return kind(**arguments)
    except ValueError as error:
        raise ScenarioError(str(error)) from None


def typed(value: Any, hint: Any) -> Any:
    """Return `value` if it is of the type `hint`."""
    if isinstance(hint, type) and dataclasses.is_dataclass(hint) and not isinstance(value, hint):
        return build(hint, typed(value, dict[str, object]))
    if isinstance(value, int) and abs(value) > LARGEST_INTEGER:
        raise ScenarioError("this number is too large")
    if isinstance(hint, str):  # a type that could not be looked up
        return value
    try:
        return _adapter(hint).validate_python(value)
    except pydantic.ValidationError as error:
        wanted = (each["msg"].removeprefix("Input should be ") for each in error.errors())
        choices = " or ".join(dict.fromkeys(wanted)).replace("valid ", "")
        cause = f"expected {choices.replace('dictionary', 'table')}, not {value!r:.60}"
        raise ScenarioError(cause.replace("a integer", "an integer")) from None
    except (pydantic.PydanticUserError, SchemaError):  # a type that cannot be checked from outside
        return value


@functools.lru_cache(maxsize=256)
def _adapter(hint: Any) -> pydantic.TypeAdapter[Any]:
    config = pydantic.ConfigDict(strict=True, arbitrary_types_allowed=True, allow_inf_nan=False)
    return pydantic.TypeAdapter(hint, config=config)
