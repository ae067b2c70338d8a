"""Invented percepts in words. An option's arguments have names, and other objects get capitals."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import count
from string import ascii_uppercase
from typing import NamedTuple

from learners.relational.definitions import (
    ALL,
    ITSELF,
    Definition,
    Given,
    Holds,
    Member,
    Nearer,
    Role,
    Some,
    Term,
)
from learners.relational.index import FORMS, TRUE
from learners.relational.universe import Signature

ANY = "_"
# What the words of a definition mean, for those that it uses.
GLOSSARY = {
    "holds": "is true now",
    "wanted": "still to do: in the goal, and not true yet",
    "goal": "a fact that must hold in the end, whether or not it does yet",
    "done": "in the goal, and true",
    "extra": "true, and not in the goal",
    "unwanted": "true, though the goal forbids it",
    "chain": "r(x, y), r(y, z) leads from x to z. It may be empty, so one always leads from x to x",
    "A": "like B and C, stands for one object up to the next semicolon. It may be the option's own",
    ANY: "any object, and each _ may be another",
}
RELATIONS = {"=": ("is", "is not"), "<": ("<", ">="), "<=": ("<=", ">")}
LONGEST_NAME = 48


class Phrase(NamedTuple):
    """For some `variables`, all `facts` hold (each as said and as denied), and no `denials` do."""

    variables: tuple[str, ...] = ()
    facts: tuple[tuple[str, str], ...] = ()
    denials: tuple[Phrase, ...] = ()

    def joined(self, other: Phrase) -> Phrase:
        """Return both as one."""
        return Phrase(
            self.variables + other.variables, self.facts + other.facts, self.denials + other.denials
        )

    def affirmed(self) -> str:
        """Say that it holds."""
        return f"for some {', '.join(self.variables)}, {self.body}" if self.variables else self.body

    def denied(self) -> str:
        """Say that it does not, with no double negation."""
        variables = ", ".join(self.variables)
        if variables and self.denials and self.facts:
            such = Phrase((), self.facts).body
            return (
                f"for every {variables} such that {such}, {Phrase(denials=self.denials).denied()}"
            )
        if variables:
            return f"there is no {variables} such that {self.body}"
        parts = [no for _, no in self.facts] + [each.affirmed() for each in self.denials]
        return _listed(parts, " or ") or "never"

    @property
    def body(self) -> str:
        """What it says of its variables."""
        parts = [yes for yes, _ in self.facts] + [each.denied() for each in self.denials]
        return _listed(parts, " and ") or "anything"


def in_words(definition: Definition, arguments: Sequence[str], holds: bool = True) -> str:
    """Say that a percept holds of an option with these `arguments`, or that it does not.

    >>> on = Role(Signature("on", 2), FORMS.index("wanted"), 2, 1)
    >>> clear = Role(Signature("clear", 1), TRUE)
    >>> in_words(Definition((), Member(1, Term("step", on, Term("has", clear)))), ["x"])
    'for some A, on(x, A) is wanted and clear(A)'
    """
    test = definition.test
    anchor = arguments[test.anchor - 1] if isinstance(test, Member | Nearer) and test.anchor else ""
    speaker = Speaker(anchor, arguments)
    match test:
        case Given(name, relation, operand, _):
            return f"{name} {RELATIONS[relation][not holds]} {operand}"
        case Holds(relation, form, places):
            return fact_in_words(relation, form, [arguments[p - 1] for p in places])[not holds]
        case Member(place, term, _):
            phrase = speaker.phrase(term, arguments[place - 1])
        case Some(term):
            phrase = speaker.phrase(term, ANY) if term.kind == "has" else speaker.subject(term)[1]
        case Nearer():
            return _move_in_words(test, speaker, arguments, holds)
    return phrase.affirmed() if holds else phrase.denied()


def name_of(definition: Definition, arguments: Sequence[str]) -> str:
    """Return a name for a percept, such as `x-wanted-on-clear`. Two may have the same."""
    test = definition.test
    match test:
        case Given(name, relation, operand, _):
            words = [name, {"=": "is", "<": "below", "<=": "at-most"}[relation], str(operand)]
        case Holds(relation, form, places):
            words = [
                *_words(Term("has", Role(relation, form)), ""),
                *(arguments[p - 1] for p in places),
            ]
        case Some(term):
            words = ["some", *_words(term, "")]
        case Member(place, term, anchor):
            words = [arguments[place - 1], *_words(term, arguments[anchor - 1] if anchor else "")]
        case Nearer(_, term, anchor, nearest):
            words = [
                "nearest" if nearest else "nearer",
                *_words(term, arguments[anchor - 1] if anchor else ""),
            ]
    return re.sub(r"[^\w]+", "-", "-".join(words).lower())[:LONGEST_NAME].strip("-")


def fact_in_words(relation: Signature, form: int, objects: Sequence[object]) -> tuple[str, str]:
    """Return a fact as it is said, and as it is denied."""
    fact = f"{relation.name}({', '.join(map(str, objects))})" if objects else relation.name
    quality = _quality(form)
    if ANY in objects:
        verb = "holds" if form == TRUE else f"is {quality}"
        return f"some {fact} {verb}", f"no {fact} {verb}"
    return (
        (fact, f"not {fact}")
        if form == TRUE
        else (f"{fact} is {quality}", f"{fact} is not {quality}")
    )


class Speaker:
    """Says terms, in which `ITSELF` is `anchor`. No variable is called as one of `taken` is."""

    def __init__(self, anchor: str, taken: Sequence[str]) -> None:
        names = (letter + "'" * primes for primes in count() for letter in ascii_uppercase)
        self.anchor, self._names = anchor, (name for name in names if name not in taken)

    def subject(self, term: Term | None) -> tuple[str, Phrase]:
        """Return a name for some object in `term`, and what must hold of it."""
        if term is None or term in (ALL, ITSELF):
            return self.anchor if term == ITSELF else ANY, Phrase()
        name = next(self._names)
        return name, Phrase((name,)).joined(self.phrase(term, name))

    def phrase(self, term: Term | None, name: str) -> Phrase:
        """Return that the object called `name` is in `term`."""
        # An empty chain leads to every object.
        if term is None or term == ALL or (term.kind == "closure" and term.first == ALL):
            return Phrase()
        if term == ITSELF:
            return Phrase((), ((f"{name} is {self.anchor}", f"{name} is not {self.anchor}"),))
        if term.kind == "not":
            return Phrase(denials=(self.phrase(term.first, name),))
        if (role := term.role) is None:
            return self.phrase(term.first, name).joined(self.phrase(term.second, name))
        source, rest = self.subject(term.first)
        objects = {role.source: source, role.target: name}
        if term.kind == "closure":
            start, end = (objects[place] for place in sorted(objects))
            each = f" (each {_quality(role.form)})" * (role.form != TRUE)
            way = f"chain of {role.relation.name}{each} leads from {start} to {end}"
            fact = f"a {way}", f"no {way}"
        else:
            places = range(1, role.relation.arity + 1)
            fact = fact_in_words(role.relation, role.form, [objects.get(p, ANY) for p in places])
        return Phrase((), (fact,)).joined(rest)


def _move_in_words(test: Nearer, speaker: Speaker, arguments: Sequence[str], holds: bool) -> str:
    graph = test.graph
    way = "/".join(dict.fromkeys(role.relation.name for role in graph.roles))
    way += f" of {speaker.anchor}" * bool(graph.owner)
    way += f", through {'-'.join(_words(graph.through, ''))} ones" * (graph.through != ALL)
    name, phrase = speaker.subject(test.term)
    if others := ", ".join(phrase.variables[1:]):
        name = f"some {name} such that, for some {others}, {phrase.body}"
    elif phrase.variables:
        name = f"some {name} such that {phrase.body}"
    origin, goal = arguments[graph.origin - 1], arguments[graph.goal - 1]
    verb = "is" if holds else "is not"
    if test.nearest:
        return f"{goal} {verb} the nearest that a move gets (by {way}) to {name}"
    return f"{goal} {verb} nearer than {origin} (by {way}) to {name}"


def _quality(form: int) -> str:
    return "a goal" if FORMS[form] == "goal" else FORMS[form]


def _words(term: Term | None, anchor: str) -> Iterator[str]:
    if term is not None:
        yield from {"not": ["not"], "itself": [anchor], "closure": ["chain"]}.get(term.kind, [])
        if role := term.role:
            yield from [FORMS[role.form]] * (role.form != TRUE) + [role.relation.name]
        yield from _words(term.first, anchor)
        yield from _words(term.second, anchor)


def _listed(parts: list[str], word: str) -> str:
    compound = re.compile(r"^(for |there )| and | or ")
    return word.join(f"({p})" if len(parts) > 1 and compound.search(p) else p for p in parts)
