"""From a Soar-RL agent's many values to a few general rules that choose as the values do."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from cogarch.errors import CogarchError
from cogarch.files import AnyPath
from cogarch.language import load, parse, read_text, show, show_symbol
from cogarch.language.saved_text import save_text
from cogarch.modules.subjects import engine_of
from cogarch.programs.paths import Ends, Trait, TraitTable, conditions_of, distinct
from cogarch.programs.rl_cases import ChoiceRecorder, Performance, Player
from memories.productions import Production

HEADING = "# A policy distilled from Soar-RL values by cogarch. Source it after the program."
COMMANDS = """production excise --rl
production excise --templates
rl --set learning off
decide numeric-indifferent-mode --sum
decide indifferent-selection --epsilon-greedy
decide indifferent-selection --epsilon 0.0"""
EXPLORING = (0.2, 0.5, 1.0)  # epsilons, to meet the choices off the usual way
WANDERING = 10  # an exploring run is at most so many times as long as a greedy one
STRICTNESSES = (1e6, 3.0, 1.0)  # a list is learned with each, and the one that plays best is kept


@dataclass(frozen=True, repr=False)
class DistilledPolicy:
    """The rules, the first of which counts most, and how they compare with the values."""

    rules: list[Production]
    values: int  # how many RL rules they replace
    choices: int  # met in play, where the values tell the operators apart
    agreed: int
    by_values: Performance
    by_rules: Performance

    @property
    def text(self) -> str:
        """Soar's commands that put the rules in place of the RL rules."""
        return "\n\n".join([COMMANDS, *map(show, self.rules)])

    def save(self, path: AnyPath) -> None:
        """Write `text`. Only a file that was saved like this is replaced."""
        save_text(path, HEADING, self.text)

    def __repr__(self) -> str:
        return (
            f"{len(self.rules)} rules in place of {self.values:,} values. They agree on "
            f"{self.agreed:,} of {self.choices:,} choices.\n"
            f"A run by the values: {self.by_values}.\nA run by the rules: {self.by_rules}."
        )


def distil(
    subject: Any,
    rules: int = 20,
    *,
    play: Callable[[Any], object] | None = None,
    runs: int = 20,
    decisions: int = 1000,
    seed: int = 1,
) -> DistilledPolicy:
    """Return at most so many `rules` for a trained engine or SoarAgent, which is not changed.

    Copies of it make `runs` runs in each trial, of at most so many `decisions`. An agent that
    needs a world is given to `play`, freshly reset, for each run.
    """
    if rules < 2 or runs < 1:
        raise CogarchError("distilling needs at least 2 rules and 1 run")
    player = Player(subject, play, decisions)
    recorder = ChoiceRecorder(player.engine)
    player.engine.attach("choices", recorder)
    greedy = player.perform(runs, 0.0, seed)
    recorder.usual, player.decisions = False, min(decisions, int(WANDERING * greedy.decisions))
    for epsilon in EXPLORING:
        player.perform(runs, epsilon, seed)
    if not recorder.choices:
        raise CogarchError("no RL value prefers one operator to another; train the agent first")

    player.engine.detach("choices")
    player.decisions = decisions
    by_values = player.perform(runs, 0.0, seed + 2)

    def trial(policy: list[Production], seed: int) -> Performance:
        load(player.engine, read_text(COMMANDS))
        for rule in policy:
            player.engine.add(rule)
        return player.perform(runs, 0.0, seed)

    cases = distinct(recorder.choices)
    table, ranked = TraitTable(cases), []
    for strictness in STRICTNESSES:
        decision_list, right = table.learn(rules - 1, strictness)
        policy = as_rules(decision_list, table.options, recorder)
        played = trial(policy, seed + 1)
        # More reward than the values earn may come of going round in circles.
        merit = min(played.reward, by_values.reward), -played.decisions, right.bit_count()
        ranked.append(((*merit, -len(policy)), policy))
    (_, _, agreed, _), policy = max(ranked, key=lambda pair: pair[0])
    values = len(engine_of(subject).recognition.rl_rules())
    by_rules = trial(policy, seed + 2)  # on runs that had no part in choosing it
    return DistilledPolicy(policy, values, len(cases), agreed, by_values, by_rules)


def as_rules(
    decision_list: list[list[Trait]], options: list[Ends], recorder: ChoiceRecorder
) -> list[Production]:
    """Each rule gives a number greater than all later ones can add up to, so the first decides."""
    names = [name for name in recorder.names if isinstance(name, (str, int))]
    guarded = recorder.other_choices and len(names) == len(recorder.names)
    guard = f"(<o> ^name << {' '.join(map(show_symbol, names))} >>)" if guarded else ""
    texts = [rule_text("distilled*otherwise", guard, 0)]
    below = math.ceil(2 * recorder.other_numbers)
    for place, traits in reversed(list(enumerate(decision_list, 1))):
        (name, conditions), number = conditions_of(traits), below + 1
        title = f"distilled*{place}{f'*{name}' if name else ''}"
        texts.append(rule_text(title, f"{'' if name else guard} {conditions}", number))
        matches = (math.prod(trait.matches(ends) for trait in traits) for ends in options)
        below += number * max(matches)
    return parse("\n".join(reversed(texts)), "<distilled>")


def rule_text(name: str, conditions: str, number: int) -> str:
    shown = number if number < 2**53 else f"{number:.15e}"
    action = f"(<s> ^operator <o> = {shown})"
    return f"sp {{{show_symbol(name)} (state <s> ^operator <o> +) {conditions} --> {action}}}"
