"""Scripted scenarios: stages, variants and seeds go in; tables and learning curves come out."""

from cogarch.experiments.problems import Domain, Generated, Problem
from cogarch.experiments.reading import read_scenario, shipped_scenarios
from cogarch.experiments.results import Results
from cogarch.experiments.scenario import Scenario
from cogarch.experiments.stage import Stage

__all__ = [
    "Domain",
    "Generated",
    "Problem",
    "Results",
    "Scenario",
    "Stage",
    "read_scenario",
    "shipped_scenarios",
]
