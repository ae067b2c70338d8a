"""Soar-RL from Python: the values, why one changed, a plot, files, and distilling."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from cogarch.errors import CogarchError
from cogarch.files import AnyPath
from cogarch.language import show_symbol
from cogarch.language.saved_values import load_values, save_values
from cogarch.modules.reinforcement import Update, estimate_of, reinforcement
from cogarch.modules.subjects import engine_of
from cogarch.tables import Table
from cogarch.workbench.view import Row, View, brief, counted
from memories.productions import Condition, Production
from memories.rules import constant_of
from memories.symbols import as_float

if TYPE_CHECKING:
    from cogarch.programs.distilling import DistilledPolicy

ENDINGS = {
    "halt": "the agent halted, so nothing follows",
    "removal": "the substate went, so only the reward was learned",
}


class RLValues:
    """The Soar-RL rules of an engine, or of an agent that has one. It shows them as they are now.

    >>> from cogarch.engine import Engine
    >>> from cogarch.language import load, read_text
    >>> engine = Engine()
    >>> load(engine, read_text("sp {go (state <s> ^operator <o> +) --> (<s> ^operator <o> = 2)}"))
    >>> RLValues(engine)["go"]
    2.0
    """

    def __init__(self, subject: object) -> None:
        self.subject, self.engine = subject, engine_of(subject)
        self.module = reinforcement(self.engine)
        self._strays: list[Production] = []

    def __len__(self) -> int:
        return len(self.engine.recognition.rl_rules())

    def __iter__(self) -> Iterator[str]:
        return (rule.production.name for rule in self.engine.recognition.rl_rules())

    def __getitem__(self, name: str) -> float:
        rule = self.engine.recognition.terminals[self.engine.known_rule(name)].rule
        if rule.estimate is None:
            raise CogarchError(f"{name} is no RL rule: those have one action, with a number")
        return as_float(rule.number_now())

    def view(self) -> View:
        """Show the rules, the most updated first."""
        rules = sorted(self.engine.recognition.rl_rules(), key=lambda r: -estimate_of(r).updates)
        rows: list[Row] = [
            {
                "rule": rule.production.name,
                "value": as_float(rule.number_now()),
                "updates": estimate_of(rule).updates,
                "tests": constants_in(rule.production),
            }
            for rule in rules
        ]
        return View(f"Soar-RL: {counted(len(rows), 'rule')}", [brief(rows)], rows)

    def __repr__(self) -> str:
        return repr(self.view())

    def _repr_html_(self) -> str:
        return self.view()._repr_html_()

    def to_pandas(self) -> Any:
        """Return a data frame with each rule, its value, its updates and the constants it tests."""
        return self.view().to_pandas()

    def runs(self) -> Table:
        """Return the decisions and the reward of each run. `reset` begins the next."""
        module = self.module
        present = [(module.decisions, module.total_reward)] if module.decisions else []
        return Table.of(
            [
                {"run": number, "decisions": decisions, "reward": reward}
                for number, (decisions, reward) in enumerate([*module.runs, *present], 1)
            ]
        )

    def updates(self) -> Table:
        """Return a row for each rule in each of the latest 1,000 updates."""
        return Table.of([row for update in self.module.updates for row in _changes(update, True)])

    def why(self, rule: str | None = None) -> View:
        """Explain the last update, or the last one of this rule."""
        if rule is not None:
            self[rule]
        for update in reversed(self.module.updates):
            if rule is None or rule in [change[0] for change in update.changes]:
                return _explain(update)
        cause = (
            "learning is off" if not self.module.settings.learning else "none is among the latest"
        )
        raise CogarchError(f"there is no update{f' of {rule}' if rule else ''} to explain: {cause}")

    def plot(self, *rules: str) -> Any:
        """Return a matplotlib figure of the runs, and of these rules or the most updated."""
        from cogarch.workbench.rl_plot import draw

        for rule in rules:
            self[rule]
        if not self.module.updates:
            raise CogarchError("there is nothing to plot before a value has been updated")
        return draw(list(self.runs()), list(self.updates()), list(rules), self._label)

    def _label(self, name: str) -> str:
        recognition = self.engine.recognition
        return f"{name}: {constants_in(recognition[name])}" if name in recognition else name

    def save(self, path: AnyPath) -> None:
        """Write the rules with their values, as Soar text. Only such a file is replaced."""
        save_values(self.engine, path, self._strays)

    def load(self, path: AnyPath) -> None:
        """Take the values that `save` wrote, or that Soar's `print --rl --full` did."""
        self._strays = load_values(self.engine, path)

    def distil(
        self, rules: int = 20, *, play: Callable[[Any], object] | None = None, **options: int
    ) -> DistilledPolicy:
        """Return a few general rules that choose as the values do. See `programs.distilling`."""
        from cogarch.programs.distilling import distil

        return distil(self.subject, rules, play=play, **options)


def constants_in(production: Production) -> str:
    """Return the attributes and constants that a rule asks for, which tell it from its kin."""
    pairs = [
        (constant_of(each.attribute), constant_of(each.value))
        for each in production.conditions
        if isinstance(each, Condition) and not each.negated
    ]
    return " ".join(
        f"^{show_symbol(attribute)} {show_symbol(value)}"
        for attribute, value in pairs
        if attribute is not None and value is not None
    )


def _changes(update: Update, whole: bool) -> list[Row]:
    context = {"run": update.run, "decision": update.decision, "reward": update.reward}
    return [
        {**(context if whole else {}), "rule": name, "trace": trace, "old": old, "new": new}
        for name, trace, old, new in update.changes
    ]


def _explain(update: Update) -> View:
    operator = "the last operator" if update.operator is None else str(update.operator)
    place = "" if update.depth == 1 else f", in the state at depth {update.depth}"
    text = f"The rules valued {operator} at {update.old_value:.6g}{place}. "
    text += f"The reward since then is {update.reward:.6g}"
    if update.cause in ENDINGS:
        text += f", and {ENDINGS[update.cause]}. "
    else:
        text += f", and what follows is valued at {update.next_value:.6g}, "
        text += f"discounted by {update.discount:.6g}. "
    text += f"The error is {round(update.error, 12) + 0.0:+.6g}. "
    text += "Each rule moves by that, times its trace and its learning rate."
    rows = _changes(update, False)
    title = f"The update at decision {update.decision} of run {update.run}"
    return View(title, [text, brief(rows)], rows)
