"""The engine's settings, with Soar's defaults."""

from dataclasses import dataclass, field

EXPLORATION = ("epsilon", "temperature")


@dataclass
class Settings:
    """What a Soar program sets with `soar`, `chunk` and `decide`. They may change between phases.

    >>> Settings(chunking="always").max_chunks
    50
    """

    max_elaborations: int = 100  # waves in one phase
    max_goal_depth: int = 100  # states; one more stops the run
    wait_snc: bool = False  # a state no-change waits, and makes no substate

    # When to learn: never, always, only (after force-learn) or except (after dont-learn).
    chunking: str = "never"
    bottom_only: bool = False  # learn only in a state whose substates have returned no result
    max_chunks: int = 50  # in one decision
    max_duplicates: int = 3  # duplicate chunks from one rule in one decision
    allow_local_negations: bool = True  # learn from reasoning that tested an absence in a substate
    add_selection_knowledge: bool = True  # chunks also test why the operators were preferred
    add_ltm_links: bool = False  # a chunk links its new identifiers to their long-term memories
    allow_opaque: bool = True  # learn from reasoning that used a retrieval
    interrupt_on_chunk: bool = False
    # (identifier type, attribute, value type) of elements known to have one value. A type is
    # any, state, operator, identifier or constant.
    singletons: list[tuple[str, str, str]] = field(default_factory=list)
    automatic_singletons: bool = True  # take every attribute to be one, as Soar does

    # Among indifferent operators: softmax, epsilon-greedy, boltzmann, first or last.
    policy: str = "softmax"
    epsilon: float = 0.1
    temperature: float = 25.0
    auto_reduce: bool = False  # after each decision, reduce epsilon and the temperature
    # For each of the two: exponential, which multiplies by its rate, or linear, which subtracts.
    reduction_policies: dict[str, str] = field(
        default_factory=lambda: dict.fromkeys(EXPLORATION, "exponential")
    )
    reduction_rates: dict[str, dict[str, float]] = field(
        default_factory=lambda: {name: {"exponential": 1.0, "linear": 0.0} for name in EXPLORATION}
    )
    numeric_mode: str = "sum"  # how an operator's numeric preferences combine: sum or average

    # Attributes with many values, and about how many: conditions on them are matched late.
    multi_attributes: dict[str, int] = field(default_factory=dict)

    trace_bound: int = 1000  # past decisions kept in trace memory
    explanation_bound: int = 20_000  # firings in a chain within a substate that a chunk can explain
