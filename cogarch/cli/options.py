"""The options that commands share, each declared and described once.

A group is a dataclass. A command takes it as one parameter, and its fields become options:

>>> def play(level: str, /, *, options: SolveOptions = SolveOptions()) -> None: ...
"""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from cyclopts import Parameter, validators

from cogarch.cli.console import warn_written
from cogarch.files import AnyPath, check_apart, check_text_output

if TYPE_CHECKING:
    from cogarch import Agent, Saver

Item = TypeVar("Item")
Flag = Annotated[bool, Parameter(negative=(), show_default=False)]  # with no --no-... beside it
JsonFlag = Annotated[Flag, Parameter(name="--json")]
Count = Annotated[int, Parameter(validator=validators.Number(gte=1))]
CountOrZero = Annotated[int, Parameter(validator=validators.Number(gte=0))]
Repeated = Annotated[tuple[Item, ...], Parameter(show_default=False)]
InputFile = Annotated[Path, Parameter(allow_leading_hyphen=True)]  # `-` is standard input


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class RuleOptions:
    """The user's own rules and code."""

    rules: Repeated[Path] = ()
    """A file of your own productions. May be repeated."""
    plugin: Repeated[str] = ()
    """A .py file, a module or an installed plug-in, with productions or parts. May be repeated."""


@dataclass(frozen=True, kw_only=True)
class ProgramOptions(RuleOptions):
    """How a Soar program is loaded."""

    seed: int | None = None
    """For random choices. By default, the program's srand, or else 1."""


@dataclass(frozen=True, kw_only=True)
class AgentOptions(RuleOptions):
    """What an agent starts from."""

    load: Path | None = None
    """Start from this knowledge file."""
    seed: int = 0
    """The same seed gives the same run."""

    def settings(self) -> dict[str, Any]:
        """Return the arguments for `Agent` that these options stand for."""
        return {"seed": self.seed, "plugins": self.plugin, "write": warn_written}

    def agent(self, **settings: Any) -> "Agent":
        """Return the agent, with its knowledge and rules. `settings` win over the options."""
        from cogarch import Agent

        settings = self.settings() | settings
        agent = Agent.load(self.load, **settings) if self.load else Agent(**settings)
        for file in self.rules:
            agent.add_rules(file)
        return agent


@dataclass(frozen=True, kw_only=True)
class SearchOptions(AgentOptions):
    """How an agent resolves an impasse."""

    learner: str | None = None
    """`sweep` (the default), `q-learning`, `rgoal`, or a plug-in's."""
    rehearse: bool = True
    """Check advice in a problem space before acting on it."""
    budget: Count = 1_000_000
    """The most states to expand for one problem."""
    seconds: Annotated[float, Parameter(validator=validators.Number(gt=0))] | None = None
    """The most time for one problem. By default there is no limit, and so runs repeat exactly."""
    without: Repeated[str] = ()
    """Do without `values`, `progress`, `failure`, `practice` or `subgoals`. May be repeated."""

    def settings(self) -> dict[str, Any]:
        from cogarch import Bound

        bound = Bound(states=self.budget, seconds=self.seconds)
        chosen = given(learner=self.learner, rehearse=self.rehearse, without=self.without)
        return super().settings() | chosen | {"bound": bound}


@dataclass(frozen=True, kw_only=True)
class SaveOptions(AgentOptions):
    """Whether an agent learns, and where that is kept."""

    save: Path | None = None
    """Write the knowledge here: every minute, on Ctrl-C, and at the end."""
    overwrite: Flag = False
    """Replace knowledge that this run did not load, or an output file that holds something else."""
    frozen: Flag = False
    """Change no rule."""

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"frozen": self.frozen}

    def check_outputs(self, *inputs: AnyPath, **outputs: Path | None) -> None:
        """Refuse `--save`, or an option in `outputs`, that names a file which the run uses."""
        inputs = (*inputs, *self.rules, *(name for name in self.plugin if name.endswith(".py")))
        check_apart({"--save": self.save}, inputs)
        named: dict[str, AnyPath | None] = {f"--{name}": path for name, path in outputs.items()}
        check_apart(named, (*inputs, self.load, self.save))

    def saver(self) -> "Saver | None":
        """Return what keeps the knowledge. Raise at once if it could not be saved."""
        from cogarch import Saver

        self.check_outputs()
        return Saver(self.save, self.load, self.overwrite) if self.save else None


@dataclass(frozen=True, kw_only=True)
class SolveOptions(SearchOptions, SaveOptions):
    """What every `solve` command takes. `cogarch.cli.solving.solve_all` obeys them."""

    compiler: str | None = None
    """`boosted` (the default), `paper`, or a plug-in's."""
    repair: bool | None = None
    """Mend learned rules that mislead; on by default."""
    jobs: Count = 1
    """Processes to solve in; needs `--frozen`. The results do not depend on it."""
    trace: Flag = False
    """Show each impasse and action, with RGoal's calls and returns."""
    report: Path | None = None
    """Write an HTML page that replays each problem, with the reason for each step."""
    as_json: JsonFlag = False
    """Print one object a problem, and nothing else."""

    def check_outputs(self, *inputs: AnyPath, **outputs: Path | None) -> None:
        super().check_outputs(*inputs, report=self.report, **outputs)
        if self.report:
            check_text_output(self.report, None if self.overwrite else _is_report)

    def settings(self) -> dict[str, Any]:
        return super().settings() | given(compiler=self.compiler, repair=self.repair)


def _is_report(text: str) -> bool:
    return "<title>cogarch: " in text[:2000]


def given(**settings: Any) -> dict[str, Any]:
    """Leave out the settings that are None, so that their defaults hold."""
    return {name: value for name, value in settings.items() if value is not None}
