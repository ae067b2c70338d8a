"""The words of a rule. Tokens are plain strings; their places are found only for an error."""

from __future__ import annotations

import math
import re
from typing import Final, TypeAlias

from cogarch.engine.arithmetic import LARGEST, SMALLEST
from cogarch.errors import SourceError
from cogarch.language.source import Excerpt, warn
from memories.productions import Field, Test, Variable, new_variable
from memories.symbols import Constant, Real

Term: TypeAlias = Constant | Variable

END: Final = ""
DEEPEST_NESTING: Final = 50
RELATIONS: Final = frozenset(["=", "<>", "<", ">", "<=", ">=", "<=>", "@", "!@", "@+", "@-"])
PUNCTUATION: Final = RELATIONS | {*"(){}^!~,.+-&", "<<", ">>", "-->", END}

LETTER: Final = r"[\w$%&*+\-/:<=>?@]"
BARRED: Final = r"\|(?>(?:[^|\\]++|\\.)*)"
QUOTED: Final = r'"(?>(?:[^"\\]++|\\.)*)'
# A period straight after a word continues a path: ^a.5 is not ^a 0.5.
FLOAT: Final = (
    rf"(?:[-+]?[0-9]++\.[0-9]*+|(?:[-+]|(?<!{LETTER})(?<!\|))\.[0-9]++)(?>(?:[eE][-+]?[0-9]++)?)"
)
TOKEN: Final = re.compile(
    rf"""\s*+(?: ( !@ | [(){{}}^!~,] | [a-z<>]{LETTER}*+ | @[-+](?!{LETTER}) | @
                 | {FLOAT}(?!{LETTER}) | {LETTER}++ | \. | {BARRED}\|? | {QUOTED}"? )
               | \#[^\n]*+ | ; | \\\n | (?:.) )""",
    re.VERBOSE | re.DOTALL,
)
NUMBER: Final = re.compile(rf"([-+]?[0-9]+)|{FLOAT}")
LIKE_AN_IDENTIFIER: Final = re.compile(r"([A-Za-z])0*?(0|[1-9][0-9]*+)")
CLOSED: Final = re.compile(rf'{BARRED}\||{QUOTED}"', re.DOTALL)
ESCAPE: Final = re.compile(r"\\(.)", re.DOTALL)


class Vocabulary:
    """What each token met so far stands for. Rules repeat few words, and share them."""

    def __init__(self) -> None:
        self.terms: Final[dict[str, Term]] = {}
        self.equalities: Final[dict[str, Field]] = {}


class Tokens:
    """A cursor on the tokens of one rule."""

    def __init__(self, body: Excerpt, vocabulary: Vocabulary) -> None:
        self.body: Final = body
        self.vocabulary: Final = vocabulary
        self.starts: list[int] = []
        self.all: list[str] = TOKEN.findall(body.text.rstrip())
        if END in self.all:  # comments and stray characters
            self.all = [token for token in self.all if token]
            self.report_strays()
        self.all.append(END)
        self.index = 0
        self.token = self.all[0]
        self.depth = 0
        self.placeholders = 0

    def report_strays(self) -> None:
        for found in TOKEN.finditer(self.body.text.rstrip()):
            stray = found.group().strip()
            if not found.group(1) and stray[0] not in "#;" and found.group()[-1] != "\n":
                cause = f"{stray!r} means nothing here, and is skipped as in Soar"
                warn(self.body.error(cause, "text goes between | bars |", found.end() - 1, 1))
                return

    def take(self) -> str:
        token = self.token
        if token:
            self.index += 1
            self.token = self.all[self.index]
        return token

    def skip(self, token: str) -> bool:
        """Pass over `token`, if it comes next."""
        if self.token != token:
            return False
        self.take()
        return True

    def expect(self, token: str, wanted: str, hint: str = "") -> None:
        if not self.skip(token):
            raise self.expected(wanted, hint)

    def descend(self) -> None:
        self.depth += 1
        if self.depth > DEEPEST_NESTING:
            raise self.error(f"the rule is nested more than {DEEPEST_NESTING} deep")

    def ascend(self) -> None:
        self.depth -= 1

    def placeholder(self) -> Variable:
        """A variable for something that the rule does not name."""
        self.placeholders += 1
        return new_variable(f"#{self.placeholders}")

    def term(self) -> Term:
        """Take a constant or a variable."""
        term = self.vocabulary.terms.get(self.token)
        if term is None:
            term = self.vocabulary.terms[self.token] = self.meaning()
        self.take()
        return term

    def equality(self) -> Field:
        """Take a constant or a variable, as the only test on a field."""
        token = self.token
        field = self.vocabulary.equalities.get(token)
        if field is None:
            field = self.vocabulary.equalities[token] = (Test("=", self.term()),)
        else:
            self.take()
        return field

    def meaning(self) -> Term:
        token = self.token
        if token in PUNCTUATION:
            raise self.expected("a constant or a variable")
        if token[0] == '"':
            raise self.expected("a constant or a variable", "text goes between | bars |")
        if token[0] == "|":
            return self.enclosed()
        if token[0] == "<" and token[-1] == ">":
            return Variable(token[1:-1])
        number = NUMBER.fullmatch(token)
        if number:
            return self.integer() if number.group(1) else self.real()
        name = LIKE_AN_IDENTIFIER.fullmatch(token)
        return name.group(1).upper() + name.group(2) if name else token

    def enclosed(self) -> str:
        """The text between bars or quotes."""
        if not CLOSED.fullmatch(self.token):
            raise self.error(f"this {self.token[0]} is never closed")
        return ESCAPE.sub(r"\1", self.token[1:-1])

    def integer(self) -> int:
        if len(self.token) > 40 or not SMALLEST <= int(self.token) <= LARGEST:
            raise self.error("the integer does not fit in 64 bits", "write it as a float")
        return int(self.token)

    def real(self) -> Real:
        number = float(self.token)
        if math.isinf(number):
            raise self.error("the number is too large for a float")
        return Real(number)

    def expected(self, wanted: str, hint: str = "") -> SourceError:
        found = repr(self.token[:40]) if self.token else "the end of the rule"
        return self.error(f"expected {wanted}, found {found}", hint)

    def error(self, cause: str, hint: str = "", index: int = -1) -> SourceError:
        """An error at the token with this index, or else at the present one."""
        index = self.index if index < 0 else index
        if not self.starts:
            matches = TOKEN.finditer(self.body.text.rstrip())
            self.starts = [found.start(1) for found in matches if found.group(1)]
            self.starts.append(len(self.body.text))
        return self.body.error(cause, hint, self.starts[index], len(self.all[index]) or 1)
