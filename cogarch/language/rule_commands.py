"""The commands that ask about rules: `matches`, `firing-counts`, `production find` and `stats`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Final

from cogarch.language import memory_text as text
from cogarch.language.commands import Command, Effect, letters
from cogarch.language.conditions import parse_conditions
from cogarch.language.lexer import Tokens, Vocabulary
from cogarch.language.printer import Printer
from cogarch.language.rule_groups import GROUPS, kind_of, members
from cogarch.language.source import Excerpt, Source
from memories.productions import Condition, Make, Negation, Production, Test, Variable
from memories.recognition import checking_order
from memories.rete.order import reorder
from memories.trace import UNMATCHED, WAITING, Instantiation

if TYPE_CHECKING:
    from cogarch.engine import Engine
    from memories.working import Element

MATCHES: Final = letters("assertions a, retractions r, count c, names n, timetags t, wmes w")
STATS: Final = letters("system s, decision d, agent a")
Triple = Sequence[object]


def read_matches(command: Command) -> Effect:
    given, others = command.options(MATCHES)
    command.at_most(1, others, "one rule")
    detail = "wmes" if "wmes" in given else "timetags" if "timetags" in given else ""

    def effect(engine: Engine) -> str:
        if not engine.waves.under_way:
            engine.memories.take_in_changes()
        if others:
            return partial_matches(engine, engine.known_rule(command.words[others[0]]), detail)
        return match_set(engine, given, detail)

    return effect


def match_set(engine: Engine, given: dict[str, int], detail: str) -> str:
    """What is about to fire, or to be retracted."""
    states = engine.stack.states
    queues = {
        "O Assertions": ([state.applications for state in states], WAITING),
        "I Assertions": ([state.elaborations for state in states], WAITING),
        "Retractions": (
            [*(state.retractions for state in states), engine.stack.orphans],
            UNMATCHED,
        ),
    }
    lines = []
    for heading, (waiting, status) in queues.items():
        asked, other = ("assertions", "retractions")[:: 1 if status == WAITING else -1]
        if other in given and asked not in given:
            continue
        due = dict.fromkeys(e for queue in waiting for e in queue.entries if e.status == status)
        lines += [f"{heading}:", *_listed(list(due), detail)]
    return "\n".join(lines)


def _listed(matches: list[Instantiation], detail: str) -> Iterator[str]:
    titles = [f"  {each.production.name}  [{each.state}] " for each in matches]
    if not detail:
        yield from (f"{title}({n})" if n > 1 else title for title, n in Counter(titles).items())
    for title, match in zip(titles, matches, strict=True) if detail else ():
        yield title + "\n ".join(text.match_lines(match.elements, detail))


def partial_matches(engine: Engine, name: str, detail: str) -> str:
    """A rule's conditions, each with how many matches there are up to it."""
    rule = engine.recognition.terminals[name].rule
    printer = Printer(rule.production)
    conditions = checking_order(list(rule.production.conditions))
    reached: list[list[Element]] = []
    lines, failed = [], False
    for count, condition in enumerate(conditions, 1):
        found = [] if failed else engine.recognition.rete.matches(reorder(conditions[:count], {}))
        mark = "" if failed else str(len(found)) if found else ">>>>"
        written = " ".join(map(str.strip, printer.conditions([condition])))
        lines.append(f"{mark:>4} {written}")
        if not found and not failed and detail:
            lines += ["*** Matches For Left ***", *_tokens(reached, detail)]
        reached, failed = found, not found
    lines += ["", f"{len(reached)} complete matches."]
    if detail and reached:
        lines += ["*** Complete Matches ***", *_tokens(reached, detail)]
    return "\n".join(lines)


def _tokens(matches: list[list[Element]], detail: str) -> list[str]:
    return ["\n ".join(text.match_lines(elements, detail)) for elements in matches if elements]


def read_firing_counts(command: Command) -> Effect:
    given, others = command.options({**GROUPS, "fired": "f"})
    command.at_most(1, others, "a number, or one rule")
    word = command.words[others[0]] if others else ""
    most = command.whole_number(others[0], least=0) if word.isdecimal() else None

    def effect(engine: Engine) -> str:
        groups = [name for name in given if name in GROUPS] or ["all"]
        named = [engine.known_rule(word)] if word and most is None else []
        names = named or members(engine, groups, engine.recognition)
        counts = Counter({name: engine.recognition.terminals[name].rule.firings for name in names})
        counts = +counts if "fired" in given else counts
        rows = counts.most_common(most) if most != 0 else [r for r in counts.items() if not r[1]]
        return "\n".join(f"{count:6}:  {name}" for name, count in rows)

    return effect


def read_find(command: Command) -> Effect:
    given, others = command.options({"lhs": "l", "rhs": "r", "chunks": "c", "nochunks": "n"})
    pattern = " ".join(command.words[index] for index in others)
    tokens = Tokens(Excerpt(Source("<pattern>", pattern), pattern, [(0, 0)]), Vocabulary())
    if not pattern:
        raise command.error("expected a pattern, such as (<s> ^name move)")
    triples = list(_tested(parse_conditions(tokens)))

    def effect(engine: Engine) -> str:
        names = [
            rule.name
            for rule in engine.recognition
            if ("chunks" if kind_of(rule) != "chunks" else "nochunks") not in given
            and any(_fits(triples, side, {}) for side in _sides(rule, given))
        ]
        return "\n".join(names) or "No matches."

    return effect


def _sides(rule: Production, given: dict[str, int]) -> Iterator[list[Triple]]:
    if "lhs" in given or "rhs" not in given:
        yield list(_tested(rule.conditions))
    if "rhs" in given:
        yield [action[:3] for action in rule.actions if isinstance(action, Make)]


def _tested(conditions: Sequence[Condition | Negation]) -> Iterator[Triple]:
    """What each field of each condition must equal, or None."""
    for condition in conditions:
        if isinstance(condition, Negation):
            yield from _tested(condition.conditions)
        else:
            yield [
                next((t.operand for t in field if isinstance(t, Test) and t.relation == "="), None)
                for field in (condition.identifier, condition.attribute, condition.value)
            ]


def _fits(pattern: list[Triple], triples: list[Triple], bound: dict[Variable, object]) -> bool:
    if not pattern:
        return True
    for triple in triples:
        more = dict(bound)
        if all(
            mine in (None, "*")
            or theirs == (more.setdefault(mine, theirs) if isinstance(mine, Variable) else mine)
            for mine, theirs in zip(pattern[0], triple, strict=True)
        ) and _fits(pattern[1:], triples, more):
            return True
    return False


def read_stats(command: Command) -> Effect:
    given, others = command.options(STATS)
    command.at_most(0, others, "no arguments")
    if "decision" in given:
        return lambda engine: str(engine.decisions)
    return stats_text


def stats_text(engine: Engine) -> str:
    session, kinds = engine.session, Counter(map(kind_of, engine.recognition))
    size, added = len(engine.working), engine.working.last_timetag
    parts = ", ".join(f"{kinds[kind]} {kind}" for kind in ("default", "user", "chunks"))
    lines = [
        f"{kinds.total()} productions ({parts})",
        f"{engine.decisions} decisions",
        f"{engine.firer.firings} production firings",
        f"{2 * added - size} wme changes ({added} additions, {added - size} removals)",
        f"WM size: {size} current",
    ]
    if session.timers:
        lines.append(f"Total CPU Time: {session.seconds:.3f} sec. under the run command")
    return "\n".join([*lines, *(f"{name}: {n}" for name, n in session.counters.items())])


def read_chunk_stats(command: Command) -> Effect:
    command.expect_count(0, "no arguments")
    return lambda engine: (
        f"Rules learned {engine.chunks_learned:15}\n"
        f"Justifications learned {engine.results.justifications:6}"
    )


READERS: Final = {
    "production matches": read_matches,
    "production firing-counts": read_firing_counts,
    "production find": read_find,
    "stats": read_stats,
    "chunk stats": read_chunk_stats,
}
