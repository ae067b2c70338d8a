"""Knowledge as a file that Soar 9.6.5 loads."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator

from cogarch.errors import LearningWarning
from cogarch.functions import BUILT_IN
from cogarch.knowledge import Knowledge
from cogarch.language import parse, show
from memories.productions import PARALLEL, RECONSIDER, Call, Make, Production

HEADER = """\
# Rules learned by cogarch. Put the options and their percepts on the input link, as
# (<input-link> ^option <o>) (<o> ^percept value ...), and do what appears as ^do <o>.
#
# Soar neither rehearses advice nor ranks it below written preferences: it takes the operator
# with the highest sum at once, and chooses at random among equals.
decide numeric-indifferent-mode --sum
decide indifferent-selection --epsilon-greedy
decide indifferent-selection --epsilon 0

sp {advice*start-from-zero
    (state <s> ^operator <o> +)
-->
    (<s> ^operator <o> = 0)}
"""


def to_soar(knowledge: Knowledge) -> str:
    """Return the world's productions and the learned rules, set to choose greedily.

    A rule that Soar cannot load is left out, and named in a comment and a LearningWarning.

    >>> from cogarch import Agent
    >>> print(to_soar(Agent().knowledge))
    # Rules learned by cogarch...
    """
    rules = [*parse(knowledge.world_rules), *(rule.production for rule in knowledge.rules)]
    return "\n".join([HEADER, *map(_exported, rules)])


def _exported(rule: Production) -> str:
    if foreign := ", ".join(dict.fromkeys(_foreign(rule.actions))):
        note = f"{rule.name!r} is left out: Soar does not have {foreign}"
        warnings.warn(note, LearningWarning, stacklevel=2)
        return f"# {note}\n"
    return f"{show(rule)}\n"


def _foreign(parts: Iterable[object]) -> Iterator[str]:
    for part in parts:
        if isinstance(part, Call):
            if part.function not in BUILT_IN:
                yield f"the Python function {part.function!r}"
            yield from _foreign(part.arguments)
        elif isinstance(part, Make):
            if part.preference in (RECONSIDER, PARALLEL):
                yield "the preference " + ("@" if part.preference == RECONSIDER else "&")
            yield from _foreign(part)
