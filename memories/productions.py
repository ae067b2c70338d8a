"""Productions as plain, immutable data: one condition per element, paths written out."""

from __future__ import annotations

from typing import Any, Final, NamedTuple, TypeAlias

from memories.symbols import Constant, Identifier, Symbol, compare, same

# Kinds of preference (solver paper, section 2.3).
ACCEPTABLE: Final = "acceptable"
REJECT: Final = "reject"
REQUIRE: Final = "require"
PROHIBIT: Final = "prohibit"
BEST: Final = "best"
WORST: Final = "worst"
BETTER: Final = "better"
WORSE: Final = "worse"
INDIFFERENT: Final = "indifferent"  # unary, binary, or numeric if the referent is a number
RECONSIDER: Final = "reconsider"
PARALLEL: Final = "parallel"

# Where a production came from. The preferences of a learned one are only advice.
WRITTEN: Final = "written"
CHUNK: Final = "chunk"
JUSTIFICATION: Final = "justification"
LEARNED: Final = "learned"
RETRIEVAL: Final = "retrieval"  # stands for semantic or episodic memory, in an explanation

UNARY_LINK_TESTS: Final = ("@+", "@-")
LINK_TESTS: Final = frozenset(["@", "!@", *UNARY_LINK_TESTS])

PYTHON: Final = "python"  # the flag of a production whose one action is a call that may do anything


class Variable(NamedTuple):
    """`<name>`. A name that starts with `#` was made for a dot path or a blank field."""

    name: str


class Test(NamedTuple):
    """A comparison with a symbol or a variable: `=`, `<>`, `<`, `>`, `<=`, `>=` or `<=>`.

    `@` and `!@` ask whether two are instances of one long-term memory. `@+` and `@-` ask whether
    the symbol is an instance of any, and their operand is 0.
    """

    relation: str
    operand: Symbol | Variable


class OneOf(NamedTuple):
    """A disjunction, `<< a b >>`."""

    constants: tuple[Constant, ...]


Field: TypeAlias = tuple[Test | OneOf, ...]  # all of them must hold


class Condition(NamedTuple):
    """Tests on one element, `(identifier ^attribute value)`."""

    identifier: Field
    attribute: Field
    value: Field
    acceptable: bool = False
    negated: bool = False
    state: bool = False  # the identifier must be a state


class Negation:
    """A negated conjunction, `-{ ... }`."""

    def __init__(self, conditions: tuple[Condition | Negation, ...]) -> None:
        self.conditions: Final = conditions

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Negation) and self.conditions == other.conditions

    def __hash__(self) -> int:
        return hash(self.conditions)

    def __repr__(self) -> str:
        return f"Negation({self.conditions!r})"

    def __reduce__(self) -> tuple[type[Negation], tuple[object]]:
        return Negation, (self.conditions,)


class Call:
    """A right-hand-side function with its arguments, as a value or as an action."""

    def __init__(self, function: str, arguments: tuple[Value, ...]) -> None:
        self.function: Final = function
        self.arguments: Final = arguments

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Call)
            and self.function == other.function
            and self.arguments == other.arguments
        )

    def __hash__(self) -> int:
        return hash((self.function, self.arguments))

    def __repr__(self) -> str:
        return f"Call({self.function!r}, {self.arguments!r})"

    def __reduce__(self) -> tuple[type[Call], tuple[str, object]]:
        return Call, (self.function, self.arguments)


Value: TypeAlias = Symbol | Variable | Call


class Make(NamedTuple):
    """An action that makes one preference."""

    identifier: Variable
    attribute: Value
    value: Value
    preference: str = ACCEPTABLE
    referent: Value | None = None


# A named tuple's own constructor is plain Python. Parsing and chunking use these, which are not.
NEW_TUPLE: Final[Any] = tuple.__new__


def new_variable(name: str) -> Variable:
    made: Variable = NEW_TUPLE(Variable, (name,))
    return made


def new_test(relation: str, operand: Symbol | Variable) -> Test:
    made: Test = NEW_TUPLE(Test, (relation, operand))
    return made


def new_condition(
    identifier: Field,
    attribute: Field,
    value: Field,
    acceptable: bool = False,
    negated: bool = False,
    state: bool = False,
) -> Condition:
    fields = identifier, attribute, value, acceptable, negated, state
    made: Condition = NEW_TUPLE(Condition, fields)
    return made


def new_make(
    identifier: Variable, attribute: Value, value: Value, preference: str, referent: Value | None
) -> Make:
    made: Make = NEW_TUPLE(Make, (identifier, attribute, value, preference, referent))
    return made


def equals(operand: Symbol | Variable) -> Field:
    """Return the field that must be `operand`."""
    return (new_test("=", operand),)


class Place(NamedTuple):
    """Where a production was written. Lines and columns count from 1."""

    file: str
    line: int
    column: int


class Production(NamedTuple):
    """A rule. `flags` are Soar's, without the colon, such as `o-support`."""

    name: str
    conditions: tuple[Condition | Negation, ...]
    actions: tuple[Make | Call, ...]
    flags: tuple[str, ...] = ()
    documentation: str = ""
    origin: str = WRITTEN
    place: Place | None = None


def holds(relation: str, symbol: Symbol, operand: Symbol) -> bool:
    """Say whether `symbol` passes the test `relation operand`, as in Soar.

    >>> from memories.symbols import Real
    >>> holds("=", 1, Real(1.0)), holds("<=", 1, Real(1.0)), holds(">", 1, "a")
    (False, True, False)
    """
    if relation == "=":
        return same(symbol, operand)
    if relation == "<>":
        return not same(symbol, operand)
    if relation == "<=>":
        return type(symbol) is type(operand)
    if relation in LINK_TESTS:
        return holds_of_links(relation, symbol, operand)
    sign = compare(symbol, operand)
    if relation == "<":
        return sign < 0
    if relation == ">":
        return sign > 0
    return sign <= 0 if relation == "<=" else sign >= 0


def holds_of_links(relation: str, symbol: Symbol, operand: Symbol) -> bool:
    number = symbol.lti if isinstance(symbol, Identifier) else 0
    if relation in UNARY_LINK_TESTS:
        return (number != 0) == (relation == "@+")
    other = operand.lti if isinstance(operand, Identifier) else operand
    return (number != 0 and same(number, other)) == (relation == "@")
