"""Invented percepts as Soar's elaboration rules, which mark the options that they hold of."""

from __future__ import annotations

import itertools
from collections.abc import Container, Iterator, Sequence
from typing import Protocol

from cogarch.language import show_symbol
from learners.relational import index
from learners.relational.definitions import ITSELF, Definition, Holds, Member, Role, Some, Term
from learners.relational.universe import Signature

TOP = "(state <s> ^superstate nil)"
PROPOSED = "(state <s> ^superstate nil ^operator <o> +)"
# For each form of a fact: whether it must be true, and in the goal. None is either.
_FORMS = {
    index.TRUE: (True, None),
    index.GOAL: (None, True),
    index.WANTED: (False, True),
    index.DONE: (True, True),
    index.EXTRA: (True, False),
}


class Spelling(Protocol):
    """How facts and options stand in working memory. <s> is the top state, and <o> an option."""

    def option(self, operator: Signature, arguments: Sequence[str]) -> str:
        """Return conditions for <o> being that operator, with these variables as its arguments."""

    def fact(self, relation: Signature, goal: bool, arguments: Sequence[str], fresh: str) -> str:
        """Return conditions for a fact that is true, or else is in the `goal`; or "" if none is.

        `fresh` is a variable for its own use.
        """


def computable(definition: Definition, cyclic: Container[Signature] = ()) -> bool:
    """Return whether `Translation` can write it. No chain may follow a `cyclic` relation.

    Round a cycle, what a chain has marked would go on supporting itself.
    """
    test = definition.test
    if isinstance(test, Holds):
        return test.form in _FORMS
    if not isinstance(test, Member | Some) or (isinstance(test, Some) and not _binds(test.term)):
        return False
    for term in test.term.parts():
        if term.role and term.role.form not in _FORMS:
            return False
        if term.role and term.kind == "closure":
            if term.role.relation in cyclic or not _binds(term.first):
                return False
        elif term.kind != "step" and ITSELF in (term.first, term.second):
            return False
    return True


def _binds(term: Term | None) -> bool:
    """Whether its conditions find its objects, rather than only testing one that is given."""
    if term is not None and term.kind == "and":
        return _binds(term.first) or _binds(term.second)
    if term is not None and term.role is not None:
        return term.role.relation.arity > 0
    return term == ITSELF


class Translation:
    """Gathers the `rules`. If options are `fleeting`, new at each step, they carry all marks."""

    def __init__(
        self, spelling: Spelling, fleeting: bool = False, proposed: str = PROPOSED
    ) -> None:
        self.spelling, self.fleeting, self.proposed = spelling, fleeting, proposed
        self.rules: list[str] = []
        self.chains: list[str] = []  # the attributes that recursive rules mark, a link a wave
        self._chains: dict[tuple[Term, object], str] = {}
        self._classes: dict[Term, str] = {}
        self._numbers = itertools.count(1)

    def add(self, name: str, definition: Definition, meaning: str) -> None:
        """Write rules that give `^name true` to the options of which `definition` holds."""
        for number, operator in enumerate(definition.operators, 1):
            arguments = [f"<a{place}>" for place in range(1, operator.arity + 1)]
            test, self._operator, self._anchor = definition.test, operator, 0
            if isinstance(test, Holds):
                places = [arguments[place - 1] for place in test.places]
                tested = self._fact(test.relation, test.form, places)
            elif isinstance(test, Member):
                self._anchor, thing = test.anchor, arguments[test.place - 1]
                if test.term == ITSELF:
                    arguments[test.anchor - 1] = thing
                tested = self._marked(test.term, thing)
            else:
                assert isinstance(test, Some)
                tested = self._marked(test.term, self._fresh())
            title = f"percept*{name}" + (f"*{number}" if len(definition.operators) > 1 else "")
            given = f"{self.proposed} {self.spelling.option(operator, arguments)}"
            self._rule(title, f"{given} {tested}", f"<o> ^{show_symbol(name)} true", meaning)

    @property
    def marks(self) -> list[str]:
        """The attributes that list the objects of a class or a chain."""
        return [*self._classes.values(), *self.chains]

    def _rule(self, title: str, conditions: str, action: str, meaning: str = "") -> None:
        said = meaning.replace("\\", "/").replace('"', "'").replace("{", "(").replace("}", ")")
        head = show_symbol(title) + (f' "{said}"' if said else "")
        self.rules.append(f"sp {{{head} :i-support {conditions} --> ({action})}}")

    def _fresh(self) -> str:
        return f"<x{next(self._numbers)}>"

    def _marked(self, term: Term, thing: str) -> str:
        """A class is marked once on the state, and not found again for every option."""
        if self.fleeting or term.kind == "closure" or ITSELF in term.parts() or not _binds(term):
            return self._member(term, thing)
        if term not in self._classes:
            name = self._classes[term] = f"search-class-{len(self._classes) + 1}"
            self._rule(name, f"{TOP} {self._member(term, '<x>')}", f"<s> ^{name} <x>")
        return f"(<s> ^{self._classes[term]} {thing})"

    def _member(self, term: Term | None, thing: str) -> str:
        """Return conditions for `thing` being in `term`."""
        if term is None or term.kind in ("all", "itself"):
            return ""
        if term.kind == "not":
            inner = self._member(term.first, thing)
            return f"-{{{inner}}}" if inner else _NEVER
        if term.role is None:
            parts = sorted((term.first, term.second), key=lambda part: not _binds(part))
            return " ".join(self._member(part, thing) for part in parts)
        if term.kind == "closure":
            return f"({self._chain(term, term.role)} {thing})"
        source = f"<a{self._anchor}>" if term.first == ITSELF else self._fresh()
        return f"{self._step(term.role, source, thing)} {self._member(term.first, source)}"

    def _step(self, role: Role, source: str, target: str) -> str:
        ends = {role.source: source, role.target: target}
        places = range(1, role.relation.arity + 1)
        return self._fact(role.relation, role.form, [ends.get(p) or self._fresh() for p in places])

    def _fact(self, relation: Signature, form: int, arguments: list[str]) -> str:
        return " ".join(self._fact_conditions(relation, form, arguments))

    def _fact_conditions(
        self, relation: Signature, form: int, arguments: list[str]
    ) -> Iterator[str]:
        for needed, goal in sorted(zip(_FORMS[form], (False, True), strict=True), key=_denied):
            spelled = self.spelling.fact(relation, goal, arguments, self._fresh())
            if needed:
                yield spelled or _NEVER
            elif needed is not None and spelled:
                yield f"-{{{spelled}}}"

    def _chain(self, term: Term, role: Role) -> str:
        """Write the rules that mark a closure's objects. Return the object and attribute marked."""
        anchored = ITSELF in term.parts()
        key = term, (self._operator, self._anchor) if anchored or self.fleeting else None
        if key not in self._chains:
            name = f"search-chain-{len(self._chains) + 1}"
            given, owner = TOP, "<s>"
            if key[1] is not None:
                arguments = [f"<a{place}>" for place in range(1, self._operator.arity + 1)]
                given, owner = (
                    f"{self.proposed} {self.spelling.option(self._operator, arguments)}",
                    "<o>",
                )
            mark = self._chains[key] = f"{owner} ^{name}"
            first = f"<a{self._anchor}>" if term.first == ITSELF else self._fresh()
            self._rule(
                f"{name}*first", f"{given} {self._member(term.first, first)}", f"{mark} {first}"
            )
            onward = f"{given} ({mark} <from>) {self._step(role, '<from>', '<to>')}"
            self._rule(f"{name}*next", onward, f"{mark} <to>")
            self.chains.append(name)
        return self._chains[key]


_NEVER = "(<s> ^superstate never)"


def _denied(pair: tuple[bool | None, bool]) -> bool:
    return not pair[0]
