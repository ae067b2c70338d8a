"""The terms and patterns of Pro5Lang, the language of the paper's figures 4, 5 and 7.

An atom is a Python string or integer. The paper gives only programs, so the rules of
matching here are ours: they are those under which the figures run as described.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

Atom: TypeAlias = str | int


@dataclass(frozen=True)
class PatternVariable:
    """Stands for one atom throughout a rule. It never stands for a compound term."""

    name: str

    def __repr__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Wildcard:
    """The paper's `+`. It matches anything, and may stay in a goal."""

    def __repr__(self) -> str:
        return "+"


@dataclass(frozen=True)
class Compound:
    """A functor with its arguments, which may be none."""

    functor: str
    arguments: tuple["Term", ...] = ()

    def __repr__(self) -> str:
        inside = ",".join(map(str, self.arguments))
        return f"{self.functor}({inside})" if inside else self.functor


Term: TypeAlias = Atom | PatternVariable | Wildcard | Compound
Bindings: TypeAlias = dict[PatternVariable, Atom]
ANY = Wildcard()


@dataclass(frozen=True)
class Registers:
    """A state, a goal or a pattern. A register that is None is empty, or is not tested."""

    a: Term | None = None
    """The current thought or percept."""
    e: Term | None = None
    """The last recall."""

    def __repr__(self) -> str:
        named = (("a", self.a), ("e", self.e))
        return ", ".join(f"{name}({term})" for name, term in named if term is not None)

    def terms(self) -> list[Term]:
        """Return the term of each named register, and all the terms inside them."""
        return [part for term in (self.a, self.e) if term is not None for part in _parts(term)]

    def matches(self, other: "Registers", bindings: Bindings) -> bool:
        """Say whether `other` fits this pattern, and add to `bindings` what that takes."""
        pairs = (self.a, other.a), (self.e, other.e)
        return all(mine is None or match(mine, theirs, bindings) for mine, theirs in pairs)

    def bound(self, bindings: Bindings) -> "Registers":
        """Return this pattern with its variables replaced."""
        both = (None if term is None else bind(term, bindings) for term in (self.a, self.e))
        return Registers(*both)


def variables(names: str) -> tuple[PatternVariable, ...]:
    """Return a variable for each word.

    >>> s, g = variables("s g")
    """
    return tuple(map(PatternVariable, names.split()))


def functor(name: str) -> Callable[..., Compound]:
    """Return a function that builds compound terms with this name.

    >>> functor("A")("R1", ANY)
    A(R1,+)
    """
    return lambda *arguments: Compound(name, tuple(map(checked, arguments)))


def a(term: Term) -> Registers:
    """Name register `a`, the current thought or percept."""
    return Registers(a=checked(term))


def e(term: Term) -> Registers:
    """Name register `e`, the last recall."""
    return Registers(e=checked(term))


def w(*registers: Registers) -> Registers:
    """Join registers into one pattern. `w()` matches every state.

    >>> w(a("R1"), e(ANY))
    a(R1), e(+)
    """
    named = [as_registers(each) for each in registers]
    in_a = [each.a for each in named if each.a is not None]
    in_e = [each.e for each in named if each.e is not None]
    if len(in_a) > 1 or len(in_e) > 1:
        raise ValueError(f"w{registers} names a register twice")
    return Registers(next(iter(in_a), None), next(iter(in_e), None))


def checked(term: object) -> Term:
    """Return `term`; raise TypeError if it is not one."""
    if not isinstance(term, str | int | PatternVariable | Wildcard | Compound):
        raise TypeError(f"{term!r} is not a string, an integer, a variable, ANY or a compound")
    return term


def as_registers(pattern: object) -> Registers:
    """Return `pattern`; raise TypeError if it names no register."""
    if not isinstance(pattern, Registers):
        raise TypeError(f"expected a(...), e(...) or w(...), not {pattern!r}")
    return pattern


def match(pattern: Term, term: Term | None, bindings: Bindings) -> bool:
    """Say whether `term` fits `pattern`, and add to `bindings` what that takes."""
    if isinstance(pattern, Wildcard):
        return True
    if isinstance(pattern, PatternVariable):
        return isinstance(term, str | int) and bindings.setdefault(pattern, term) == term
    if isinstance(pattern, Compound) and isinstance(term, Compound):
        return (
            pattern.functor == term.functor
            and len(pattern.arguments) == len(term.arguments)
            and all(
                match(mine, theirs, bindings)
                for mine, theirs in zip(pattern.arguments, term.arguments, strict=True)
            )
        )
    return pattern == term


def bind(term: Term, bindings: Bindings) -> Term:
    """Return `term` with its variables replaced."""
    if isinstance(term, PatternVariable):
        return bindings[term]
    if isinstance(term, Compound):
        return Compound(term.functor, tuple(bind(part, bindings) for part in term.arguments))
    return term


def _parts(term: Term) -> Iterator[Term]:
    yield term
    if isinstance(term, Compound):
        for argument in term.arguments:
            yield from _parts(argument)
