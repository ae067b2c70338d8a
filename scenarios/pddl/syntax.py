"""PDDL text through plado's parser, with errors that give the place, and what we lack by name."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import islice
from operator import length_hint
from typing import Any

from plado.parser.parser import LookaheadStreamer, UnexpectedEndOfFile
from plado.parser.tokenizer import Category, Token, parse_token

from cogarch.errors import SourceError

COMMENT = re.compile(r";.*")
WORD = re.compile(r"[()]|\??[^\s()?]+|\?")
NAME = re.compile(r"\??\w[\w.-]*")
NUMBER = re.compile(r"-?\d*\.?\d+")
SUPPORTED = "cogarch reads STRIPS with types, constants, negation, equality and action costs"
KEYWORDS = {"define", "domain", "problem", "and", "not", "increase"}
LACKING = {
    **dict.fromkeys(["or", "imply"], "disjunctive preconditions"),
    "exists": "existential preconditions",
    "forall": "universal preconditions or effects",
    "when": "conditional effects",
    "either": "union types",
    "preference": "preferences",
    **dict.fromkeys(["probabilistic", "oneof", ":goal-reward"], "uncertain effects"),
    **dict.fromkeys([":derived", ":axiom"], "derived predicates"),
    **dict.fromkeys([":durative-action", ":process", ":event"], "temporal planning"),
    ":constraints": "constraints",
    **dict.fromkeys(
        ["assign", "decrease", "scale-up", "scale-down", "<", "<=", ">", ">=", "+", "*", "/"],
        "numeric fluents",
    ),
}
PASSED_OVER = {":requirements", ":length"}  # what is used counts, not what is declared
SPECIAL = {*KEYWORDS, *LACKING, *PASSED_OVER}


class PddlError(SourceError):
    """A domain or problem that cannot be used."""


class PddlText:
    """The text of the file called `name`."""

    def __init__(self, text: str, name: str) -> None:
        self.text, self.name = text, name
        self._plain = COMMENT.sub("", text)
        self.words: list[str] = WORD.findall(self._plain.lower())

    def parse(self, parser: Callable[[Any], Any], expected: str) -> Any:
        """Return what one of plado's parsers makes of a file that should define this."""
        if self.words[:2] != ["(", "define"] or self.words[3:4] != [expected]:
            hint = "the domain comes first, then the problems" if "define" in self.words[:2] else ""
            at = 3 if hint else 0
            raise self.error(f"expected (define ({expected} NAME) ...)", at, hint)
        remaining = iter(kept := self._tokens())
        stream = LookaheadStreamer(filter(None, remaining))
        try:
            parsed = parser(stream)
        except (StopIteration, UnexpectedEndOfFile):
            raise self.error("this ( is never closed", self._unclosed) from None
        except (ValueError, RecursionError) as error:
            at = len(kept) - length_hint(remaining) - len(stream.lookahead_buffer) - 1
            said = re.sub(r"( at |Received unexpected token )<Token.*?>\.?", "", str(error))
            said = "it is nested too deeply" if isinstance(error, RecursionError) else said.strip()
            raise self.error(f"cannot read {self.words[at][:40]!r} here", at, said) from None
        if rest := length_hint(remaining):
            hint = "is there a ) too many before it?"
            raise self.error("text follows the end of the definition", len(kept) - rest, hint)
        return parsed

    def error(self, cause: str, at: int, hint: str = "") -> PddlError:
        """Return an error at word number `at`."""
        found = next(islice(WORD.finditer(self._plain), at, None), None)
        if found is None:
            return PddlError(cause, self.name, hint=hint)
        line = self._plain.count("\n", 0, found.start())
        column = found.start() - self._plain.rfind("\n", 0, found.start())
        text = self.text.split("\n")[line].replace("\t", " ")
        shown = text if len(text) <= 200 else ""
        return PddlError(cause, self.name, line + 1, column, shown, len(found.group()), hint)

    def find(self, phrase: Iterable[str], after: int = 0) -> int:
        """Return the number of the word at which `phrase` first stands, or else `after`."""
        words, phrase = self.words, list(phrase)
        starts = (at for at in range(after, len(words)) if words[at] == phrase[0])
        return next((at for at in starts if words[at : at + len(phrase)] == phrase), after)

    def _tokens(self) -> list[Any]:
        """Return a token for each word, or None for one that the parser is not to see."""
        words = self.words
        known = {word: self._token(word) for word in dict.fromkeys(words)}
        tokens = [known[word] for word in words]
        for at in [at for at, word in enumerate(words) if word in SPECIAL]:
            word = words[at]
            if words[at - 1] != "(":  # a keyword that opens no list is an ordinary name
                continue
            if word in LACKING:
                raise self.error(f"({word} ...) needs {LACKING[word]}", at, SUPPORTED)
            if word in PASSED_OVER:
                end = self._end_of(at - 1)
                tokens[at - 1 : end] = [None] * (end - at + 1)
            else:
                tokens[at] = parse_token(word, 0, 0)
        return tokens

    def _token(self, word: str) -> Any:
        if word in "()":
            return Token(Category.LBRACK if word == "(" else Category.RBRACK, 0, 0, word)
        if NUMBER.fullmatch(word):
            return Token(Category.CONSTANT, 0, 0, word)
        if NAME.fullmatch(word) and word not in ("minimize", "maximize"):
            return Token(Category.VARIABLE if word[0] == "?" else Category.NAME, 0, 0, word)
        try:
            token = parse_token(word, 0, 0)
        except ValueError:
            token = None
        if token is None or token.cat in (Category.NAME, Category.VARIABLE, Category.CONSTANT):
            return Token(None, 0, 0, word)  # fits nowhere, so the parser stops at it
        return token

    def _end_of(self, opening: int) -> int:
        depth = 0
        for at in range(opening, len(self.words)):
            depth += (self.words[at] == "(") - (self.words[at] == ")")
            if not depth:
                return at + 1
        return len(self.words)

    @cached_property
    def _unclosed(self) -> int:
        opened: list[int] = []
        for at, word in enumerate(self.words):
            if word == "(":
                opened.append(at)
            elif word == ")" and opened:
                opened.pop()
        return opened[-1] if opened else 0
