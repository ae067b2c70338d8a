"""`cogarch experiment`."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from cogarch.cli.console import say, warn
from cogarch.cli.options import Count, Flag
from cogarch.errors import CogarchError
from cogarch.files import check_writable, write_atomically

if TYPE_CHECKING:
    from cogarch.experiments import Results

STORE, PLOT = "runs.sqlite", "plot.png"
TABLES = ("summary", "curves", "levels", "decisions", "rules")


def experiment(
    scenario: str | None = None,
    /,
    *,
    jobs: Count = 1,
    dask: Flag = False,
    seeds: Count | None = None,
    measure: list[str] | None = None,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    show: Flag = False,
) -> None:
    """Run a scenario's variants over seeds, and compare them. Run it again to resume.

    Parameters
    ----------
    scenario
        A TOML file, or the name of a shipped scenario. Without one, those are listed.
    jobs
        Processes to run in. The results do not depend on it.
    dask
        Run on a local Dask cluster, with a worker for each job.
    seeds
        Use so many seeds, instead of the scenario's.
    measure
        What to compare: `expanded`, `solved`, `impasses`, `studied`, `steps`, `reward`, `rules` or
        `seconds`. May be repeated.
    output
        The folder for the stored runs, the tables and the plot; by default NAME-results.
    show
        Check the scenario and print its file, but run nothing.
    """
    from dataclasses import replace

    from cogarch.experiments.reading import parse_scenario, scenario_text

    if scenario is None:
        _list_shipped()
        return
    text, file = scenario_text(scenario)
    chosen = parse_scenario(text, file)
    if show:
        say(text.rstrip("\n"))
        return
    chosen = replace(chosen, seeds=seeds or chosen.seeds, measures=measure or chosen.measures)
    folder = output or Path(f"{Path(file).stem.strip('<>')}-results")
    folder.mkdir(parents=True, exist_ok=True)
    for name in (PLOT, *(f"{table}.csv" for table in TABLES)):
        check_writable(folder / name)
        if (folder / name).exists() and not _holds_results(folder):
            raise CogarchError(f"{folder / name} would be lost: give --output a folder of its own")
    try:
        results = chosen.run(jobs=jobs, store=folder / STORE, dask=dask)
    except KeyboardInterrupt:
        warn(f"The finished runs are in {folder / STORE}. Give the same command to go on.")
        raise
    _write(results, folder)
    say(f"{chosen.title}\n\n{results}")
    runs = len(chosen.variants) * len(chosen.each_seed)
    warn(f"Runs played: {runs - results.reused}; reused: {results.reused}. See {folder}/")


def _holds_results(folder: Path) -> bool:
    """The store may have been deleted, to play every run anew."""
    return (folder / STORE).exists() or all((folder / f"{name}.csv").exists() for name in TABLES)


def _list_shipped() -> None:
    import tomllib

    from cogarch.experiments import shipped_scenarios
    from cogarch.files import read_text
    from cogarch.tables import Table

    files = shipped_scenarios().items()
    titles = ((name, tomllib.loads(read_text(file)).get("title")) for name, file in files)
    say(Table(("scenario", "title"), titles).text())


def _write(results: "Results", folder: Path) -> None:
    tables = results.summary(), results.curves(), results.levels, results.decisions, results.rules
    for name, table in zip(TABLES, tables, strict=True):
        table.to_csv(folder / f"{name}.csv")
    if find_spec("matplotlib"):
        with write_atomically(folder / PLOT) as file:
            results.plot().savefig(file, format="png")
    else:
        warn('For a plot, run this in your clone of cogarch, and ask again: pip install ".[plot]"')
