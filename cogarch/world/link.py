"""A world in working memory (solver paper, section 2.4).

    (input-link ^status playing|solved|lost ^option <o> ...)   (<o> ^percept value ...)
    (output-link ^do <o>)

Only the percepts that some rule in the Rete tests are put there, until a view asks for all.
"""

from __future__ import annotations

import math
from collections.abc import Iterable

from cogarch.engine import Engine
from cogarch.errors import CogarchError
from cogarch.world import GOAL, LOST, OPEN, Percepts, Rows
from memories.symbols import Identifier, Symbol
from memories.working import Element

STATUS = {OPEN: "playing", GOAL: "solved", LOST: "lost"}


class OptionLink:
    """The input and output links of one engine."""

    def __init__(self, engine: Engine, percepts: Percepts) -> None:
        self.engine, self.percepts = engine, percepts
        self.operators: list[Identifier] = []
        self.numbers: dict[Symbol, int] = {}  # of each operator among the options
        self._elements: list[Element] = []
        self._status: Element | None = None
        self._shown: set[int] = set()
        self._tested: tuple[object, list[int]] = None, []

    def clear(self) -> None:
        """Forget what was shown, after the engine has emptied its working memory."""
        self.operators, self.numbers, self._elements, self._status = [], {}, [], None

    def offer(self, count: int, kind: int) -> None:
        """Replace the options by `count` new ones, as yet without percepts."""
        engine, link = self.engine, self.engine.input_link
        for element in self._elements:
            engine.remove_input(element)
        if self._status is None or self._status.value != STATUS[kind]:
            if self._status is not None:
                engine.remove_input(self._status)
            self._status = engine.add_input(link, "status", STATUS[kind])
        self.operators = [engine.new_identifier("O") for _ in range(count)]
        self.numbers = dict(zip(self.operators, range(count), strict=True))
        self._elements = [engine.add_input(link, "option", option) for option in self.operators]
        self._shown = set()

    def wanted(self) -> list[int]:
        """Return the columns that rules in the Rete test, and that are not shown yet."""
        recognition, percepts = self.engine.recognition, self.percepts
        stamp = recognition.version, percepts, len(percepts)
        if self._tested[0] != stamp:
            tested = [i for i, p in enumerate(percepts) if recognition.tests_attribute(p.name)]
            self._tested = stamp, tested
        return [column for column in self._tested[1] if column not in self._shown]

    def show(self, rows: Rows, columns: Iterable[int]) -> None:
        """Put these columns of the options' percepts in working memory."""
        for column in columns:
            if column not in self._shown and column < rows.shape[1]:
                self._shown.add(column)
                percept = self.percepts[column]
                self._elements += [
                    self.engine.add_input(option, percept.name, percept.symbol(entry))
                    for option, entry in zip(self.operators, rows[:, column].tolist(), strict=True)
                    if not math.isnan(entry)
                ]

    def command(self) -> int | None:
        """Return the number of the option that the output link asks for."""
        for element in self.engine.working.elements_of(self.engine.output_link):
            if element.attribute == "do" and element.value in self.numbers:
                return self.numbers[element.value]
        return None

    def check_command(self) -> None:
        """Raise CogarchError if the output link names an option, but not by the command."""
        if self.command() is None:
            for element in self.engine.working.elements_of(self.engine.output_link):
                if element.value in self.numbers:
                    raise CogarchError(
                        f"^{element.attribute} on the output link is no command: "
                        "a world takes an option by (<output-link> ^do <o>)"
                    )
