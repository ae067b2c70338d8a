"""The clauses of `smem --add`, `--query` and `--remove`: a function for each form."""

from __future__ import annotations

from hashlib import blake2b
from typing import TypeAlias

from cogarch.language.lexer import END, Term, Tokens, Vocabulary
from cogarch.language.source import Excerpt
from cogarch.modules.smem_additions import Addition, Clause, Reference, Subject
from memories.productions import Variable
from memories.symbols import Constant, Real, as_float

Written: TypeAlias = list[tuple[Constant, Constant | Reference | None]]  # None is any value


def parse_addition(body: Excerpt) -> Addition:
    """`( subject [^ attribute [. attribute]* [value [( weight )]]+ ]+ )+`"""
    tokens = Tokens(body, Vocabulary())
    clauses: list[Clause] = []
    while tokens.token != END or not clauses:
        tokens.expect("(", "( to begin a clause")
        subject = _parse_value(tokens)
        if not isinstance(subject, (Variable, Reference)):
            hint = "write a <variable>, or @ and a number or a name"
            raise tokens.error("a constant cannot have attributes", hint, tokens.index - 1)
        clause = Clause(subject)
        _parse_elements(tokens, clause)
        while not tokens.skip(")"):
            _parse_elements(tokens, clause)
        clauses.append(clause)
    return Addition(clauses, blake2b(" ".join(tokens.all).encode(), digest_size=12).hexdigest())


def _parse_elements(tokens: Tokens, clause: Clause) -> None:
    steps = clause.steps
    tokens.expect("^", "^attribute or )" if clause.elements else "^attribute")
    attribute = _parse_attribute(tokens)
    while tokens.skip("."):
        step = Clause(tokens.placeholder())
        clause.elements.append((attribute, step.subject, 0.0))
        steps.append(step)
        clause, attribute = step, _parse_attribute(tokens)
    while True:
        value = _parse_value(tokens)
        clause.elements.append((attribute, value, _parse_weight(tokens)))
        if tokens.token == ")" or tokens.token == "^":
            return


def _parse_weight(tokens: Tokens) -> float:
    if not tokens.skip("("):
        return 0.0
    weight = tokens.term()
    if not isinstance(weight, (int, Real)) or as_float(weight) < 0:
        hint = "is the last clause's ) missing?"
        raise tokens.error("expected the weight of a link", hint, tokens.index - 1)
    tokens.expect(")", ") after the weight")
    return as_float(weight)


def _parse_term(tokens: Tokens) -> Term:
    """A word such as n1 keeps its case here, as in Soar, though in a rule it is read as N1."""
    word = tokens.token
    term = tokens.term()
    return word if isinstance(term, str) and word[0] != "|" else term


def _parse_attribute(tokens: Tokens) -> Constant:
    attribute = _parse_term(tokens)
    if isinstance(attribute, Variable):
        raise tokens.error("an attribute in semantic memory is a constant", "", tokens.index - 1)
    return attribute


def _parse_value(tokens: Tokens) -> Constant | Subject:
    if not tokens.skip("@"):
        return _parse_term(tokens)
    name = _parse_term(tokens)
    if isinstance(name, str) or (isinstance(name, int) and name > 0):
        return Reference(name)
    raise tokens.error("expected a number above 0, or a name, after @", "", tokens.index - 1)


def _parse_features(tokens: Tokens, wanted: Written, unwanted: Written | None) -> None:
    """`[[-] ^ attribute value*]* )`"""
    while not tokens.skip(")"):
        features = unwanted if unwanted is not None and tokens.skip("-") else wanted
        tokens.expect("^", "^attribute or )")
        attribute = _parse_attribute(tokens)
        if tokens.token in (")", "^", "-"):
            features.append((attribute, None))
        while tokens.token not in (")", "^", "-"):
            value = _parse_value(tokens)
            if unwanted is not None and tokens.token == "-" and tokens.all[tokens.index + 1] != "^":
                tokens.take()  # Soar's way to say "not this value"
                unwanted.append((attribute, None if isinstance(value, Variable) else value))
            else:
                features.append((attribute, None if isinstance(value, Variable) else value))


def parse_cue(body: Excerpt) -> tuple[Written, Written]:
    """Return what `( <cue> ... )+` asks for, and what it asks to be absent."""
    tokens = Tokens(body, Vocabulary())
    wanted: Written = []
    unwanted: Written = []
    name = tokens.all[1] if len(tokens.all) > 1 else END
    while tokens.token != END or not wanted:
        tokens.expect("(", "a cue with an attribute that the memory must have")
        if tokens.token != name or not isinstance(tokens.meaning(), Variable):
            raise tokens.expected("the cue's one <variable>")
        tokens.take()
        _parse_features(tokens, wanted, unwanted)
    return wanted, unwanted


def parse_removal(body: Excerpt) -> tuple[Reference, Written]:
    """`( @ name [^ attribute value*]* )`"""
    tokens = Tokens(body, Vocabulary())
    tokens.expect("(", "( to begin the clause")
    reference = _parse_value(tokens)
    if not isinstance(reference, Reference):
        raise tokens.error("expected @ and the number of a memory", "", tokens.index - 1)
    doomed: Written = []
    _parse_features(tokens, doomed, None)
    tokens.expect(END, "the end, after one clause")
    return reference, doomed
