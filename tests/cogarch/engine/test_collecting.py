"""The garbage collector while the engine runs."""

import _thread
import gc

import pytest

from cogarch.engine import Engine
from cogarch.engine.collecting import MOST_PATIENCE, PATIENCE, Patience, RareCollections
from cogarch.engine.interrupts import interruptible
from cogarch.language import load, read_text
from cogarch.language.running import PlainHost


class Garbage:
    def __init__(self):
        self.cycle = self


class GarbageThatPressesCtrlC(Garbage):
    __del__ = staticmethod(_thread.interrupt_main)  # no Python code, so the signal stays pending


@pytest.fixture
def no_callbacks():
    """Hypothesis leaves one, to time the collector."""
    callbacks = gc.callbacks.copy()
    gc.callbacks.clear()
    yield
    gc.callbacks.extend(callbacks)


def waiting_engine(at_first_decision):
    engine = Engine()
    engine.settings.wait_snc = True
    engine.session.host = PlainHost(engine)
    engine.listen("after_decision", lambda made: made.number == 1 and at_first_decision(engine))
    return engine


def test_it_waits_longer_until_there_is_garbage_and_then_leaves_no_trace():
    gc.collect()
    before, patience = gc.get_threshold(), Patience()
    with RareCollections(patience):
        with RareCollections(patience):
            for _ in range(3):
                gc.collect(0)
                patience.adapt()
        assert gc.get_threshold()[0] == MOST_PATIENCE
        Garbage()
        gc.collect(0)
        for _ in range(2):
            patience.adapt()
            assert gc.get_threshold()[0] == PATIENCE
    gc.collect(0)
    patience.adapt()
    assert gc.get_threshold() == before


def test_a_threshold_that_is_set_meanwhile_stays():
    before, patience = gc.get_threshold(), Patience()
    try:
        with RareCollections(patience):
            gc.set_threshold(900)
            gc.collect(0)
            patience.adapt()
        assert gc.get_threshold()[0] == 900
    finally:
        gc.set_threshold(*before)


def test_a_run_adapts_the_threshold():
    engine, thresholds = waiting_engine(lambda _: None), []

    def collect(_):
        gc.collect(0)
        thresholds.append(gc.get_threshold()[0])

    engine.listen("after_decision", collect)
    engine.run(600)
    assert (thresholds[0], thresholds[-1]) == (PATIENCE, MOST_PATIENCE)


@pytest.mark.usefixtures("no_callbacks")
@pytest.mark.parametrize(
    "run", [lambda engine: engine.run(3), lambda engine: load(engine, read_text("run 3"))]
)
def test_ctrl_c_during_a_collection_is_not_lost(run):
    def work(engine):
        with interruptible(engine.control):
            GarbageThatPressesCtrlC()
            gc.collect(0)

    with pytest.raises(KeyboardInterrupt):
        run(waiting_engine(work))
