"""The modules' settings, with Soar's names and defaults. A field's metadata says what it takes."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

TINY = 1e-300
HUGE = 1e18


def one_of(default: str, *others: str) -> Any:
    return field(default=default, metadata={"choices": [default, *others]})


def within(default: float, least: float, most: float) -> Any:
    return field(default=default, metadata={"range": (least, most)})


def fraction(default: float) -> Any:
    return within(default, 0, 1)


@dataclass
class RLSettings:
    """What `rl --set` sets."""

    learning: bool = False
    learning_policy: str = one_of(
        "sarsa", "q-learning", "on-policy-gq-lambda", "off-policy-gq-lambda"
    )
    learning_rate: float = fraction(0.3)
    discount_rate: float = fraction(0.9)
    eligibility_trace_decay_rate: float = fraction(0.0)
    eligibility_trace_tolerance: float = within(0.001, TINY, HUGE)
    temporal_extension: bool = True  # learn across operators that have no RL rule
    temporal_discount: bool = True  # and discount for them
    hrl_discount: bool = False  # discount for the selections in substates
    decay_mode: str = one_of("normal", "exp", "log", "delta-bar-delta")  # of the learning rate
    meta_learning_rate: float = fraction(0.1)
    step_size_parameter: float = fraction(1.0)
    chunk_stop: bool = True  # RL rules that differ only in their numbers are duplicates


@dataclass
class SemanticSettings:
    """What `smem --set` sets."""

    learning: bool = False
    append: bool = True  # the store outlasts init-soar, if `database` is file
    database: str = one_of("memory", "file")
    initial_variable_id: int = within(1, 1, HUGE)
    activation_mode: str = one_of("recency", "frequency", "base-level")
    activate_on_query: bool = True
    activate_on_add: bool = False  # a ^store counts as an access
    base_decay: float = within(0.5, TINY, 100)
    base_update_policy: str = one_of("stable", "naive", "incremental")
    base_incremental_threshes: list[int] = field(default_factory=lambda: [10])
    base_inhibition: bool = False
    base_unused_age_offset: int = within(0, 0, HUGE)
    spreading: bool = False
    spreading_baseline: float = within(0.0001, TINY, 1)
    spreading_continue_probability: float = within(0.9, TINY, 1)
    spreading_depth_limit: int = within(10, 0, 10)
    spreading_limit: int = within(300, 0, HUGE)
    spreading_loop_avoidance: bool = False
    spreading_edge_updating: bool = False
    spreading_edge_update_factor: float = within(0.99, TINY, 1)
    spreading_wma_source: bool = False


@dataclass
class EpisodicSettings:
    """What `epmem --set` sets."""

    learning: bool = False
    append: bool = False  # the episodes outlast init-soar
    database: str = one_of("memory", "file")
    phase: str = one_of("output", "selection")
    trigger: str = one_of("dc", "output", "none")
    force: str = one_of("off", "remember", "ignore")  # the next episode only
    exclusions: list[str] = field(default_factory=lambda: ["epmem", "smem"])
    graph_match: bool = True
    balance: float = fraction(1.0)  # 1 scores a leaf by 1, and 0 by its activation


@dataclass
class Decay:
    """What `wma --set` sets. An element is forgotten when its activation is below -decay_thresh."""

    activation: bool = False
    forgetting: str = one_of("off", "on", "naive", "bsearch")
    forget_wme: str = one_of("all", "lti")
    decay_rate: float = within(0.5, 0.01, 0.99)
    decay_thresh: float = within(2.0, 0.01, 100)
    petrov_approx: bool = False


@dataclass
class Home:
    """A store's file. `kind` is smem or epmem."""

    kind: str
    path: Path | None = None  # where it is saved; only a user can set this
    version: object = None  # of that file, when it was last read or written
    contents: object = None  # the store that was then in memory
    opened: bool = False  # by name, from Python or the command line
    named: Path | None = None  # by `--set path`
    trusted: bool = False  # a user gave that command, and not a rule file
    read_from: Path | None = None
