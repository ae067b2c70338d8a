"""We decide as Soar does, on the probes and on random programs."""

from pathlib import Path

import pytest

from cogarch.tracer import trace_file
from tests.oracle import random_programs

soar_trace = pytest.importorskip("tests.oracle.soar_trace")
pytestmark = pytest.mark.filterwarnings("ignore::cogarch.errors.SourceWarning")

PROBES = sorted(Path(__file__).with_name("probes").glob("*.soar"))


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # and back again afterwards, for the oracle changes folder


@pytest.mark.parametrize("probe", PROBES, ids=lambda probe: probe.stem)
def test_probe(probe):
    assert trace_file(probe, 1000, choice="portable") == soar_trace.run(probe, 1000)


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize("kind", ["flat", "substates", "chunking"])
def test_random_program(kind, seed, tmp_path):
    file = tmp_path / "random.soar"
    file.write_text(random_programs.program(seed, kind))
    ours, soars = trace_file(file, 40, choice="portable"), soar_trace.run(file, 40)
    for result in (ours, soars):
        result["output"] = sorted(result["output"].splitlines())
    assert ours == soars
