"""The two right-hand-side functions of semantic memory."""

from __future__ import annotations

from typing import Any

from cogarch.engine.arithmetic import NoValue
from memories.symbols import Identifier, Symbol


def number_of(context: object, arguments: list[Symbol]) -> Symbol:
    """`(@ <x>)`: the number of the long-term memory that <x> is an instance of."""
    subject = arguments[0]
    if not isinstance(subject, Identifier) or not subject.lti:
        raise NoValue(f"{subject} is not linked to a long-term memory")
    return subject.lti


def link(context: Any, arguments: list[Symbol]) -> None:
    """`(link-stm-to-ltm <x> 7)`: make <x> an instance of @7."""
    subject, number = arguments
    if not isinstance(subject, Identifier) or not isinstance(number, int):
        raise NoValue("it takes an identifier and the number of a long-term memory")
    smem = context.control.modules.get("smem")
    if smem is None or number not in smem.store.memories:
        raise NoValue(f"there is no long-term memory @{number}")
    subject.lti = number
