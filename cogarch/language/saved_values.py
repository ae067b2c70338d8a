"""What Soar-RL has learned, as a file of ordinary rules that Soar can source too."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from cogarch import files
from cogarch.errors import SourceError
from cogarch.language.printer import show
from cogarch.language.program import parse
from cogarch.language.saved_text import save_text
from cogarch.language.source import warn
from memories.productions import CHUNK, Production
from memories.rules import is_rl_rule
from memories.symbols import as_float

if TYPE_CHECKING:
    from cogarch.engine import Engine

HEADING = "# The values of Soar-RL rules, saved by cogarch."
INSTANCE = re.compile(r"rl\*(.+)\*\d+")


def save_values(engine: Engine, path: files.AnyPath, strays: Sequence[Production] = ()) -> None:
    """Write every RL rule with its present number, and the `strays` that loading left over."""
    texts = []
    for rule in engine.recognition.rl_rules():
        assert rule.estimate is not None
        if not math.isfinite(as_float(rule.number_now())):
            cause = f"the value of {rule.production.name} has diverged, so nothing was saved"
            raise SourceError(cause, os.fspath(path), hint="lower the learning rate")
        texts.append(show(rule.current()._replace(documentation=rule.estimate.documentation())))
    for stray in strays:  # under names that cannot replace a rule of the program
        name = stray.name
        while name in engine.recognition:
            name += "*old"
        texts.append(show(stray._replace(name=name)))
    save_text(path, HEADING, "\n\n".join(texts))


def load_values(engine: Engine, path: files.AnyPath) -> list[Production]:
    """Give each RL rule the number of the saved rule with its conditions, whatever its name.

    Chunks, and the rules of a template, are added. Any other saved rule is no longer the
    program's: warn of those, and return them.
    """
    saved = parse(files.read_text(path), files.name_of(path), engine.functions)
    for production in saved:
        if not is_rl_rule(production):
            place = production.place or (files.name_of(path), 0, 0)
            raise SourceError(f"{production.name} is no RL rule, so it has no value", *place)
    strays = [production for production in saved if not take_in(engine, production)]
    if strays:
        cause = f"the program has no rule like {strays[0].name}"
        cause += f", nor like {len(strays) - 1:,} more" * (len(strays) > 1)
        warn(SourceError(f"{cause}; that value is not used", *(strays[0].place or ("", 0, 0))))
    return strays


def take_in(engine: Engine, production: Production) -> bool:
    recognition, name = engine.recognition, production.name
    while production.name in recognition:
        production = production._replace(name=f"{production.name}*again")
    rule = recognition.prepare(production, engine.settings.multi_attributes)
    twin = recognition.admit(rule, False)
    if twin is rule:
        namesake = recognition.terminals.get(name) if production.name != name else None
        instance = INSTANCE.fullmatch(name)
        made = production.origin == CHUNK or (instance and instance[1] in recognition)
        alike = namesake and says(namesake.rule.production) == says(production)
        if made and not alike:
            return True
        recognition.excise(production.name)
        if namesake is None or not alike or namesake.rule.estimate is None:
            return False
        twin, rule = namesake.rule, recognition.prepare(production, {})
    twin.estimate = rule.estimate
    twin.revalue(as_float(rule.number_now()))
    return True


def says(production: Production) -> list[str]:
    """Return the words of a rule's conditions, for a rule that the Rete orders otherwise."""
    return sorted(show(Production("rule", production.conditions, ())).split())
