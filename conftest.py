"""What all tests and doctests share."""

import signal
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parent

# Tests import one another and the benchmarks from here. It goes last, so that an installed
# build is tested in preference to the source beside it.
sys.path.append(str(CHECKOUT))

try:
    from hypothesis import HealthCheck, settings
except ModuleNotFoundError:  # tests/test_install.py is also run without the dev extra
    pass
else:
    settings.register_profile(
        "repeatable", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
    )
    settings.load_profile("repeatable")


@pytest.fixture(autouse=True)
def _ctrl_c_is_heard():
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it


@pytest.fixture(autouse=True)
def _doctests_run_in_an_empty_folder(request):
    if isinstance(request.node, pytest.DoctestItem):
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
