"""How far `run` goes, in each of Soar's units, and the host that simply runs an engine."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from cogarch.engine.control import PHASES

if TYPE_CHECKING:
    from cogarch.engine import Engine


@contextmanager
def finish_line(engine: Engine, unit: str, count: int | None) -> Iterator[Callable[[], bool]]:
    """Give a test of whether the run is done, which is to be asked once before each step."""
    if count is None:
        progress: Iterator[object] = iter(lambda: None, 0)
    elif unit == "decision":
        progress = _decisions(engine, count)
    elif unit == "output":
        progress = _outputs(engine, count)
    else:
        progress = iter(range(count))
    engine.waves.stepping = unit == "elaboration"
    try:
        yield lambda: next(progress, "done") == "done"
    finally:
        engine.waves.stepping = False


def _decisions(engine: Engine, count: int) -> Iterator[None]:
    stop_phase = PHASES.index(engine.session.stop_phase)
    for _ in range(count):
        yield
        while engine.next_phase != stop_phase:
            yield


def _outputs(engine: Engine, count: int) -> Iterator[None]:
    """As in Soar, only a new element on the link itself counts as output."""
    for _ in range(count):
        before = engine.working.last_timetag
        for _ in range(engine.session.max_nil_output_cycles):
            yield
            while engine.phase != "input":
                yield
            if any(element.timetag > before for element in engine.output_link.elements):
                break


class PlainHost:
    """Runs an engine that has no other driver, for at most `most` cycles in all."""

    def __init__(self, engine: Engine, most: int | None = None) -> None:
        self.engine, self.most = engine, most
        self.has_run = False

    def run(self, unit: str, count: int | None, alone: bool) -> str | None:
        engine = self.engine
        self.has_run = True
        if count is None and self.most is None:
            engine.run()
            return None
        if unit != "decision" or count is None or count < 2:
            self.step_through(unit, count)
            return None
        self.step_through(unit, 1)  # to the phase at which runs stop; the rest are whole cycles
        if engine.stop is None and not self.is_over():
            engine.run_long(-1 if self.most is None else self.most, len(PHASES) * (count - 1))
        return None

    def step_through(self, unit: str, count: int | None) -> None:
        with finish_line(self.engine, unit, count) as done:
            while not (self.is_over() or done()):
                self.engine.step()
                if self.engine.stop is not None:
                    break

    def is_over(self) -> bool:
        return self.engine.halted or self.engine.control.cycles == self.most

    def stop(self, alone: bool) -> None:
        self.engine.control.stopping = True

    def reset(self) -> None:
        self.engine.reset()
