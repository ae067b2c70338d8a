"""Search control for one program: a decision list that repeats the choices of its search."""

from __future__ import annotations

from typing import NamedTuple

from cogarch.engine.choice import describe
from cogarch.errors import CogarchError
from cogarch.language import parse, show, show_symbol
from cogarch.programs.control import SearchControl, Verdict
from cogarch.programs.paths import (
    Example,
    TraitTable,
    attributes_tested,
    conditions_of,
    distinct,
    equalities,
    perceive,
)
from memories.productions import ACCEPTABLE

MOST_ASIDE = 100  # states off the way, that give examples
STRICTLY = 1e6
# The preferences speak only while no operator is selected. Otherwise one that changes the state
# in several steps could lose its place to another after the first.
BY_RANK = """
sp {search*ranks
    "Of the numbered rules, the first that any operator fits makes the choice."
    (state <s> ^superstate) --> (<s> ^search-ranks <r>)}
sp {search*equals (state <s> ^operator <o> + ^search-ranks) --> (<s> ^operator <o> =)}
sp {search*prefer (state <s> ^operator <o> + -^operator ^search-ranks <r>)
    (<r> ^<n> <o> -^{ < <n> }) --> (<s> ^operator <o> >)}
sp {search*avoid (state <s> ^operator <o> + -^operator ^search-ranks <r>)
    (<r> ^<n> -^{ <= <n> } <o>) --> (<s> ^operator <o> <)}
"""


class Indistinct(CogarchError):
    """No rule can be formed, because the percepts do not tell good operators from poor ones."""


class Seen(NamedTuple):
    """An example, and its operators in words."""

    example: Example
    operators: list[str]


def search_rules(control: SearchControl) -> str:
    """Return rules that make the choices that `control` has learned, here and in Soar.

    They are exact on every shortest way from the start. Raise `Indistinct` if that cannot be.
    """
    usual = [_seen(control, *each) for each in control.verdicts.items() if each[1].on_the_way]
    aside = [each for each in control.verdicts.items() if not each[1].on_the_way][:MOST_ASIDE]
    for seen in ([*usual, *(_seen(control, *each) for each in aside)], usual):
        examples = distinct([example for example, _ in seen if not all(example.best)])
        table = TraitTable(examples)
        rules, right = table.learn(2 * len(examples), STRICTLY)
        if not table.choices.usual & ~right:
            break
    else:
        raise Indistinct(f"no rules can be formed: {_twins(usual)}")
    texts = [BY_RANK] if control.verdicts else []
    for rank, traits in enumerate(rules, 1):
        name, conditions = conditions_of(traits)
        title = show_symbol(f"search*{rank}{f'*{name}' if name else ''}")
        given = "(state <s> ^operator <o> + ^search-ranks <r>)"
        texts.append(f"sp {{{title} {given} {conditions} --> (<r> ^{rank} <o>)}}")
    return "\n\n".join(map(show, parse("\n".join(texts), "<learned>")))


def _seen(control: SearchControl, number: int, verdict: Verdict) -> Seen:
    """Operators that the program itself rules out are in it too, lest a rule bring them back."""
    engine, (state, options) = control.world.engine, control.world.enter(number)
    preferences = engine.preferences.operator_preferences(state)
    proposed = list(dict.fromkeys(each.value for each in preferences if each.kind == ACCEPTABLE))
    best = [options[option] for option in verdict.best]
    tested = attributes_tested(engine.recognition)
    ends = [perceive(state, operator, tested) for operator in proposed]
    example = Example(ends, [operator in best for operator in proposed], verdict.on_the_way)
    return Seen(example, [describe(operator, 1) for operator in proposed])


def _twins(usual: list[Seen]) -> str:
    looks: dict[bool, dict[object, str]] = {True: {}, False: {}}
    for example, operators in usual:
        for ends, best, operator in zip(example.options, example.best, operators, strict=True):
            looks[best].setdefault(frozenset(equalities(ends)), operator)
    alike = "short paths from them and the state are alike"
    for look in (each for each in looks[True] if each in looks[False]):
        good, poor = looks[True][look], looks[False][look]
        return f"the operator {good} is best and {poor} is not, but {alike}"
    return f"some operators are best and others are not, but {alike}"
