"""The garbage collector's threshold while the engine runs."""

import gc

from cogarch.engine.collecting import MOST_PATIENCE, PATIENCE, RareCollections


def test_it_waits_longer_until_there_is_garbage_and_then_leaves_no_trace():
    gc.collect()
    before = gc.get_threshold(), gc.callbacks.copy()
    with RareCollections():
        with RareCollections():
            for _ in range(3):
                gc.collect(0)
        assert gc.get_threshold()[0] == MOST_PATIENCE
        cycle = []
        cycle.append(cycle)
        del cycle
        gc.collect(0)
        assert gc.get_threshold()[0] == PATIENCE
    assert (gc.get_threshold(), gc.callbacks) == before


def test_a_threshold_that_is_set_meanwhile_stays():
    before = gc.get_threshold()
    try:
        with RareCollections():
            gc.set_threshold(900)
            gc.collect(0)
        assert gc.get_threshold()[0] == 900
    finally:
        gc.set_threshold(*before)
