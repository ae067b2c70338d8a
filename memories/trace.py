"""Trace memory: past decisions, and why each rule fired (solver paper, section 2.1)."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING, Final

from memories.productions import Production
from memories.rete.nodes import Node
from memories.rules import SPECIFICITIES, Rule
from memories.slots import Preference
from memories.symbols import Identifier, Symbol
from memories.working import Element

if TYPE_CHECKING:
    from mypy_extensions import i64

# The life of an instantiation.
WAITING: Final = 0  # matched, and not yet fired
FIRED: Final = 1
UNMATCHED: Final = 2  # fired, no longer matched, and not yet retracted
OVER: Final = 3

NOTHING: Final[list[Preference]] = []  # shared, so it is replaced and never added to


class Identity:
    """Shared by the variables, in any rules, through which one value flowed in a substate."""

    def __reduce__(self) -> tuple[type[Identity], tuple[()]]:
        return Identity, ()


class Instantiation:
    """A rule with the elements that it matched, one for each of `rule.conditions`.

    In a substate it also remembers the preference behind each element. Those lead back to
    earlier instantiations, and that chain is what chunking explains a result by.
    """

    def __init__(self, rule: Rule, elements: list[Element], state: Identifier) -> None:
        self.rule: Final = rule
        self.elements: Final = elements
        self.state: Final = state  # the lowest state that it tests
        self.status: i64 = WAITING
        self.o_supported = False
        self.preferences: list[Preference] = []  # those that go when it is retracted
        self.watch: Node | None = None  # a justification's terminal in the Rete
        self.explanation: Explanation | None = None
        self.visitor: Identity | None = None  # stands for the last backtrace that came by
        self.next_unmatched: Instantiation | None = None  # among the Rete's changes, or the lapsed
        # For the order of firing:
        self.recency: i64 = 0  # when the match was completed, counted in arrivals of elements
        self.family: i64 = 0  # while it is sorted among the others that were completed then

    @property
    def production(self) -> Production:
        return self.rule.production

    def __lt__(self, other: Instantiation) -> bool:
        return self.precedes(other)

    def precedes(self, other: Instantiation) -> bool:
        """Order by recency, then by family, then by rule, then by elements."""
        if self.recency != other.recency:
            return self.recency > other.recency
        if self.family != other.family:
            return self.family > other.family
        if self.rule is not other.rule:
            return self.rule.number < other.rule.number
        last = self.recency // SPECIFICITIES  # the arrival that completed both
        for index in self.rule.precedence:
            mine, theirs = self.elements[index].arrival, other.elements[index].arrival
            if mine != theirs:
                return mine == last or (mine < theirs and theirs != last)
        return False

    def __repr__(self) -> str:
        return f"Instantiation({self.production.name!r}, {self.elements!r})"

    def __reduce__(self) -> tuple[type[Instantiation], tuple[object, ...]]:
        return Instantiation, (self.rule, self.elements, self.state)


class Explanation:
    """What an instantiation in a substate rested on when it fired."""

    def __init__(self, supports: list[Preference | None]) -> None:
        self.supports = supports  # one for each element
        self.higher = 0  # a bit for each element that belonged to a higher state
        self.selection = NOTHING  # why the operator that it tests was selected
        self.winning = NOTHING  # why the operator that it proposes was selected
        self.identities: list[Identity] | None = None  # by variable's number, if chunking is on
        self.length: i64 = 1  # of the longest chain of firings in its state that led to it
        self.unlearnable = False  # no chunk may rest on it: it tested `^quiescence t`, say
        self.tested_local_negation = False
        self.in_dependency_set = False

    def __reduce__(self) -> tuple[type[Explanation], tuple[object]]:
        return Explanation, ([],)


class Decision:
    """One past decision: the `operator` selected at `depth`, or the `impasse` that made a state.

    With neither, the agent waited. `name` is the operator's, since its elements soon go.
    """

    def __init__(
        self,
        number: int,
        depth: int,
        operator: Symbol | None = None,
        name: Symbol | None = None,
        impasse: str | None = None,
        attribute: str | None = None,
    ) -> None:
        self.number: Final = number
        self.depth: Final = depth
        self.operator: Final = operator
        self.name: Final = name
        self.impasse: Final = impasse
        self.attribute: Final = attribute

    def __repr__(self) -> str:
        if self.impasse is not None:
            return f"<decision {self.number}: {self.attribute} {self.impasse}>"
        chosen = "wait" if self.operator is None else f"{self.operator} ({self.name})"
        return f"<decision {self.number}: {chosen}>"

    def __reduce__(self) -> tuple[type[Decision], tuple[object, ...]]:
        fields = self.number, self.depth, self.operator, self.name, self.impasse, self.attribute
        return Decision, fields


class TraceMemory:
    """The latest decisions, oldest first.

    >>> trace = TraceMemory()
    >>> for number in (1, 2, 3):
    ...     trace.record(Decision(number, 1), bound=2)
    >>> list(trace)
    [<decision 2: wait>, <decision 3: wait>]
    """

    def __init__(self) -> None:
        self.decisions: deque[Decision] = deque(maxlen=0)
        self.bound = 0

    def __iter__(self) -> Iterator[Decision]:
        return iter(self.decisions)

    def __len__(self) -> int:
        return len(self.decisions)

    def record(self, decision: Decision, bound: int) -> None:
        """Add a decision, and forget all but the last `bound`."""
        if bound != self.bound:
            self.bound = bound
            self.decisions = deque(self.decisions, maxlen=bound)
        self.decisions.append(decision)
