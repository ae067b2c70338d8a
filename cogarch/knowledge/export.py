"""Knowledge as a file that Soar 9.6.5 loads."""

from __future__ import annotations

import warnings
from collections.abc import Container, Iterable, Iterator

from cogarch.engine.functions import BUILT_IN
from cogarch.errors import LearningWarning
from cogarch.knowledge.contents import Knowledge
from cogarch.language import show
from cogarch.rules.python_rules import in_python
from cogarch.rules.vocabulary import functions_called
from memories.productions import PARALLEL, RECONSIDER, Condition, Make, Production
from memories.rules import constant_of

IN_PYTHON = "it is written in Python"
GREEDY = """\
decide numeric-indifferent-mode --sum
decide indifferent-selection --epsilon-greedy
decide indifferent-selection --epsilon 0
"""
MANY_WAVES = "soar max-elaborations 100000\n"  # a chain of facts is marked a link a wave
HEADER = f"""\
# Rules learned by cogarch. Put the options and their percepts on the input link, as
# (<input-link> ^option <o>) (<o> ^percept value ...), and do what appears as ^do <o>.
#
# Soar neither rehearses advice nor ranks it below written preferences: it takes the operator
# with the highest sum at once, and chooses at random among equals.
{GREEDY}
sp {{advice*start-from-zero
    (state <s> ^operator <o> +)
-->
    (<s> ^operator <o> = 0)}}
"""


def to_soar(knowledge: Knowledge, written: Iterable[Production] = ()) -> str:
    """Return the world's productions, any `written` ones and the learned, set to choose greedily.

    A rule that Soar cannot load is left out, and named in a comment and a LearningWarning.

    >>> from cogarch import Agent
    >>> print(to_soar(Agent().knowledge))
    # Rules learned by cogarch...
    """
    learned = (rule.production for rule in knowledge.rules)
    rules = [*knowledge.productions(knowledge.world_rules), *written, *learned]
    given = {rule.name for rule in rules}
    absent = [_left_out(name, IN_PYTHON) for name in knowledge.python_rules if name not in given]
    if not knowledge.percepts.definitions:
        return "\n".join([HEADER, *absent, *map(_exported, rules)])

    from cogarch.knowledge.input_facts import ABOUT_FACTS, percept_rules  # which loads kernels

    percepts, beyond = percept_rules(knowledge.percepts)
    texts = (_exported(rule, beyond) for rule in [*rules, *percepts])
    return "\n".join([ABOUT_FACTS + HEADER, MANY_WAVES, *absent, *texts])


def _exported(rule: Production, beyond: Container[object] = ()) -> str:
    """`beyond` are the invented percepts that Soar cannot compute."""
    tested = (constant_of(c.attribute) for c in rule.conditions if isinstance(c, Condition))
    for percept in (name for name in tested if name in beyond):
        return _left_out(rule.name, f"Soar cannot compute its percept ^{percept}")
    if in_python(rule):
        return _left_out(rule.name, IN_PYTHON)
    if foreign := ", ".join(dict.fromkeys(_foreign(rule))):
        return _left_out(rule.name, f"Soar does not have {foreign}")
    return f"{show(rule)}\n"


def _left_out(name: str, why: str) -> str:
    note = f"{name!r} is left out: {why}"
    warnings.warn(note, LearningWarning, stacklevel=1)
    return f"# {note}\n"


def _foreign(rule: Production) -> Iterator[str]:
    for name in functions_called(rule.actions):
        if name not in BUILT_IN:
            yield f"the Python function {name!r}"
    for action in rule.actions:
        if isinstance(action, Make) and action.preference in (RECONSIDER, PARALLEL):
            yield "the preference " + ("@" if action.preference == RECONSIDER else "&")
