"""`cogarch run --learn`: give a Soar program search control, and save it as Soar rules."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from cogarch import files
from cogarch.cli.console import progress, warn
from cogarch.cli.options import ProgramOptions
from cogarch.engine import Engine
from cogarch.errors import CogarchError
from cogarch.language import load, read_text
from cogarch.programs.control import SearchControl
from cogarch.programs.exact import search_rules
from cogarch.programs.practice import Practice, rehearse
from cogarch.programs.relations import NotRelational
from cogarch.programs.world import Unsolved
from cogarch.workbench.tracer import prepare

HEADING = "# Search control learned by `cogarch run --learn`. Source it after the program."
LARGEST_STUDIED = 3_000  # states, of a program that general rules are sought for unasked


class ProgramLearner:
    """Steers `engine`: by the rules of its `practice` if they reach the goal, or by search."""

    def __init__(
        self,
        engine: Engine,
        practice: Sequence[Path],
        options: ProgramOptions,
        failures: Sequence[str],
        budget: int,
    ) -> None:
        self.engine, self.seed = engine, 1 if options.seed is None else options.seed
        self.bars = progress()
        self.task = self.bars.add_task("", total=None)
        self.practice = Practice([*map(engine.known_rule, failures)], budget, self.seed, self._tick)
        self.rules = self._practise(practice, options) if practice else ""
        self.search: SearchControl | None = None
        if self.rules and rehearse(engine, self.rules, failures, self.seed):
            load(engine, read_text(self.rules, "<learned>"))
            engine.seed(self.seed)
            return
        if self.rules:
            warn("warning: the rules from --practice do not reach the goal, so it is searched for")
        self.search = SearchControl(engine, failures, budget, self.seed, self._tick)

    @property
    def expanded(self) -> int:
        """The states that were learned from."""
        return self.practice.expanded + (self.search.expanded if self.search else 0)

    def run(self, decisions: int | None) -> str:
        """Run the program, and return why it stopped."""
        with self._showing("Searching"):
            return self.engine.run(decisions)

    def save(self, path: Path) -> None:
        """Write general rules if some are good enough, and otherwise rules for this program."""
        rules, scope = self.rules, ""
        if self.search is not None:
            with self._showing("Compiling rules"):
                if not (rules := self._general(self.search)):
                    rules, self.practice.scales = search_rules(self.search), False
        if not self.practice.scales:
            advice = "practise on more" if self.rules else "see --practice"
            scope = f" They fit this program; for larger ones, {advice}."
        with files.write_atomically(path) as saved:
            saved.write(f"{HEADING}\n\n{rules}\n".encode())
        warn(f"Saved {len(read_text(rules).rules)} rules in {path}.{scope}")

    def _tick(self) -> None:
        self.bars.advance(self.task)

    @contextmanager
    def _showing(self, work: str) -> Iterator[None]:
        self.bars.update(self.task, description=f"{work}. States:")
        with self.bars:
            yield

    def _practise(self, paths: Sequence[Path], options: ProgramOptions) -> str:
        with self._showing("Practising"):
            for path in paths:
                prepare(engine := Engine(), path, options.seed, options.plugin, options.rules)
                with _blaming(f"--practice {path}"):
                    self.practice.add(engine)
            with _blaming("--practice"):
                self.practice.learn()
        return self.practice.rules()

    def _general(self, search: SearchControl) -> str:
        """Unasked, rules are sought only for an evident goal, and must take the fewest steps."""
        practice, asked = self.practice, bool(self.rules)
        if asked or search.expanded <= LARGEST_STUDIED:
            with suppress(NotRelational, Unsolved):
                practice.add(self.engine)
                if asked or practice.relations.goals:
                    practice.learn(once=not asked)
                    rules, fit = practice.rules(), asked or practice.is_exact()
                    if fit and rehearse(self.engine, rules, practice.failures, self.seed):
                        return rules
        return ""


@contextmanager
def _blaming(option: str) -> Iterator[None]:
    try:
        yield
    except (NotRelational, Unsolved) as error:
        raise CogarchError(f"{option}: {error}") from None
