"""The language of invented percepts: terms for sets of objects, and tests of an option.

It is a description logic. A term with no `ITSELF` in it is a class. One with it is a path: what can
be reached from one argument of the option. Places count from 1, in facts and in options alike.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from learners.relational.universe import Signature


class Role(NamedTuple):
    """A way to follow the facts of a relation, in one of `index.FORMS`, from place to place."""

    relation: Signature
    form: int
    source: int = 1
    target: int = 1


class Term(NamedTuple):
    """A set of objects.

    all      every object
    itself   the argument that a path starts from
    has      those in the target place of some fact; with no arguments, all objects or none
    not      those outside `first`
    and      those in both `first` and `second`
    step     those that `role` leads to from `first`
    closure  those that any number of such steps lead to, none included
    """

    kind: Literal["all", "itself", "has", "not", "and", "step", "closure"]
    role: Role | None = None
    first: Term | None = None
    second: Term | None = None

    def parts(self) -> Iterator[Term]:
        """Yield every term in it, each after those that it is made of."""
        for part in (self.first, self.second):
            if part is not None:
                yield from part.parts()
        yield self

    @property
    def size(self) -> int:
        """How intricate it is."""
        return sum(SIZES[part.kind] for part in self.parts())


ALL, ITSELF = Term("all"), Term("itself")
SIZES = {"all": 0, "itself": 0, "has": 2, "not": 1, "and": 0, "step": 2, "closure": 3}


class Member(NamedTuple):
    """The argument at `place` is in `term`, which may be a path from the one at `anchor`."""

    place: int
    term: Term
    anchor: int = 0


class Some(NamedTuple):
    """Some object is in `term`."""

    term: Term


class Holds(NamedTuple):
    """There is a fact whose arguments are those of the option at `places`."""

    relation: Signature
    form: int
    places: tuple[int, ...]


class Graph(NamedTuple):
    """The edges of some `roles`, along which an option moves from place `origin` to `goal`.

    If `owner` is given, only the facts count that have the anchor at that place.
    """

    roles: tuple[Role, ...]
    origin: int
    goal: int
    owner: int = 0
    through: Term = ALL


class Nearer(NamedTuple):
    """The move shortens the way to `term`. If `nearest`, no such option ends closer to it."""

    graph: Graph
    term: Term
    anchor: int = 0
    nearest: bool = False


class Given(NamedTuple):
    """A percept of the world is `=`, `<` or `<=` a value or, if `other`, another percept."""

    name: str
    relation: str
    operand: str | float
    other: bool = False


Test: TypeAlias = Member | Some | Holds | Nearer | Given


class Definition(NamedTuple):
    """An invented percept: a test of the options of these operators, which all have one arity."""

    operators: tuple[Signature, ...]
    test: Test

    @property
    def size(self) -> int:
        """How intricate it is."""
        match self.test:
            case Member(_, term, _):
                return term.size
            case Some(term):
                return term.size + 4  # it often tells no more than the problem's size
            case Given(_, _, operand, _) if not isinstance(operand, str):
                return 4  # a threshold seldom holds for larger problems
            case Holds() | Given():
                return 2
            case Nearer(graph, term, _, _):
                # Less than arriving there, which only looks the same in a small graph.
                return max(term.size - 1, 1) + (graph.through == ALL and len(graph.roles) > 1)

    def terms(self) -> Iterator[Term]:
        """Yield every term in it."""
        if not isinstance(self.test, Holds | Given):
            yield from self.test.term.parts()
