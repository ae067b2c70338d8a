"""A scenario: stages, variants of the settings, and seeds. Running it is an experiment."""

from __future__ import annotations

import json
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import TYPE_CHECKING, Any

from cogarch.common.console import track
from cogarch.errors import CogarchError, LearningWarning, nearest
from cogarch.experiments import workers
from cogarch.experiments.checking import ScenarioError, under
from cogarch.experiments.inputs import watching
from cogarch.experiments.problems import domain_of
from cogarch.experiments.results import Results, check_measures
from cogarch.experiments.resuming import Resumption
from cogarch.experiments.runs import Run
from cogarch.experiments.settings import Variant, resolve
from cogarch.experiments.stage import Stage
from cogarch.experiments.store import Store
from cogarch.files import AnyPath
from cogarch.plugins import PluginSource, load_plugin

if TYPE_CHECKING:
    from cogarch.agent.agent import Agent

MOST_SEEDS = 10_000
MOST_STAGES = MOST_VARIANTS = 100


@dataclass(frozen=True)
class Scenario:
    """Each variant is run under each seed, by a new agent that goes through all the stages.

    world     a registered name, or what makes a world of a problem; None if the problems are worlds
    settings  those of `Agent` and of `world`, and `preset`, `load`, `plugins`, `rules`, `advice`
    variants  by name, the settings in which each one differs
    seeds     how many, from 0; or a list of them
    plugins   for every agent; they may supply the world
    measures  what the results show unless asked for others

    >>> stages = [Stage("learn", ["#@$ .#"]), Stage("test", ["#@ $   .#"], frozen=True)]
    >>> variants = {"pushes": {}, "moves": {"moves": True}}
    >>> Scenario(stages, world="sokoban", variants=variants, seeds=1).run().levels["steps"]
    [2, 4, 2, 5]
    """

    stages: Sequence[Stage]
    _: KW_ONLY
    world: Callable[..., Any] | str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    variants: Mapping[str, Mapping[str, Any]] = field(default_factory=lambda: {"default": {}})
    seeds: int | Sequence[int] = 3
    plugins: Sequence[PluginSource] = ()
    title: str = ""
    measures: Sequence[str] = ("expanded", "solved", "impasses")

    def __post_init__(self) -> None:
        sizes = {
            "stages": (len(self.stages), MOST_STAGES),
            "variants": (len(self.variants), MOST_VARIANTS),
            "seeds": (self.seeds if isinstance(self.seeds, int) else len(self.seeds), MOST_SEEDS),
        }
        for key, (size, most) in sizes.items():
            if not 1 <= size <= most:
                raise ScenarioError(f"there must be from 1 to {most:,} {key}", (key,))
        seeds = self.each_seed
        if len(set(seeds)) < len(seeds) or not all(0 <= seed < 2**63 for seed in seeds):
            raise ScenarioError("seeds must all differ, and lie from 0 to 2**63 - 1", ("seeds",))
        with under("measures"):
            check_measures(self.measures)
        self._check_stages()

    @property
    def each_seed(self) -> list[int]:
        """The seeds as a list."""
        return list(range(self.seeds) if isinstance(self.seeds, int) else map(int, self.seeds))

    def learned_before(self) -> dict[str, int]:
        """Return how many problems the agent has learned from when each stage begins."""
        counts, learned = {}, 0
        for stage in self.stages:
            counts[stage.name] = learned
            learned += 0 if stage.frozen else len(stage.problems)
        return counts

    def check(self) -> dict[str, Run]:
        """Raise ScenarioError for any mistake that shows without playing. Give each first run."""
        with under("plugins"):
            plugins = [load_plugin(source) for source in self.plugins]
        with under("world"):
            domain = domain_of(self.world, plugins)
        stages = []
        for index, stage in enumerate(self.stages):
            with under("stages", index):
                stages.append(stage.loaded())
        later = [load_plugin(each) for stage in stages for each in (*stage.plugins, *stage.unplug)]
        with under("settings"):
            shared = resolve(self.settings, domain, plugins)
        runs = {}
        for name, given in self.variants.items():
            with under("variants", name):
                own = resolve(given, domain, shared["plugins"])
                variant = Variant.of({**shared, **own}, domain)
            runs[name] = Run([*own["plugins"], *later], variant, stages, self.each_seed[0])
        for name, run in runs.items():
            self._try_out(name, run)
        return runs

    def run(self, *, jobs: int = 1, store: AnyPath | None = None, dask: bool = False) -> Results:
        """Play every run, in `jobs` processes: joblib's, or those of a local `dask` cluster.

        Each finished run goes into the SQLite file `store`, and one that is there is not played
        again. The results are the same however they were come by, but for their `seconds`.
        """
        if jobs < 1:
            raise CogarchError("jobs must be at least 1")
        with watching() as read_first:
            firsts = self.check()
        runs = {
            (name, seed): replace(first, seed=seed)
            for name, first in firsts.items()
            for seed in self.each_seed
        }
        kept = None if store is None else Resumption(Store(store), firsts, read_first)
        records = {label: record for label in runs if kept and (record := kept.find(label))}
        reused, left = len(records), {label: runs[label] for label in runs if label not in records}
        with closing(workers.play(left, jobs, dask)) as finished:
            for label, record in track(finished, "Runs", len(left)):
                records[label] = record
                if kept:
                    kept.keep(self.title, label, record)
        records = {label: records[label] for label in runs}
        messages = (text for record in records.values() for text in json.loads(record.warnings))
        for message in dict.fromkeys(messages):
            warnings.warn(message, LearningWarning, stacklevel=2)
        return Results(self, records, reused)

    def replay(self, variant: str | None = None, seed: int | None = None) -> Agent:
        """Play one run in this process, by default the first, and return its agent to look into."""
        runs = self.check()
        if variant is not None and variant not in runs:
            raise CogarchError(f"no variant is called {variant!r}; {nearest(variant, runs)}")
        run = runs[next(iter(runs)) if variant is None else variant]
        shown = {"write": None, **run.variant.settings}  # None prints it, as for any agent
        run = replace(run, variant=replace(run.variant, settings=shown))
        return (run if seed is None else replace(run, seed=seed)).play()[0]

    def _check_stages(self) -> None:
        names = [stage.name for stage in self.stages]
        for index, name in enumerate(names):
            if name in names[:index]:
                raise ScenarioError(f"two stages are called {name}", ("stages", index, "name"))
        for index, stage in enumerate(self.stages):
            most = self.learned_before()[stage.name]
            if not all(0 <= checkpoint <= most for checkpoint in stage.checkpoints):
                cause = f"checkpoints go from 0 to {most:,}, the problems learned from by then"
                raise ScenarioError(cause, ("stages", index, "checkpoints"))

    def _try_out(self, name: str, run: Run) -> None:
        """Set a run up. If that fails, but not without one of its settings, blame that setting."""
        error = _mistake(run)
        if error is None:
            return
        settings = run.variant.settings
        for key in (key for key in (*self.variants[name], *self.settings) if key != "plugins"):
            others = {other: value for other, value in settings.items() if other != key}
            without = replace(run, variant=replace(run.variant, settings=others))
            if error.keys == (key,) or _mistake(without) is None:
                table = ("variants", name) if key in self.variants[name] else ("settings",)
                raise ScenarioError(error.cause, (*table, key), error.hint)
        raise error


def _mistake(run: Run) -> ScenarioError | None:
    try:
        with under(), warnings.catch_warnings(action="ignore"):  # the run itself will warn
            run.start_each_stage()
    except ScenarioError as error:
        return error
    return None
