"""We decide as Soar does, on the probes and on random programs."""

from pathlib import Path

import pytest

from cogarch.workbench.tracer import trace_file
from tests.oracle import random_modules, random_programs

soar_trace = pytest.importorskip("tests.oracle.soar_trace")
pytestmark = pytest.mark.filterwarnings("ignore::cogarch.errors.SourceWarning")

PROBES = sorted(Path(__file__).with_name("probes").glob("*.soar"))
KNOWN_DIFFERENCES = {
    ("results", 18): "a result undoes itself until max-elaborations, and Soar spends a fifth of "
    "those waves on used-up justifications that match again and do nothing",
}


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # and back again afterwards, for the oracle changes folder


def assert_same(ours, soars):
    assert ours.pop("rl") == pytest.approx(soars.pop("rl"), abs=2e-6, rel=1e-9)
    assert ours == soars


def assert_runs_as_in_soar(program, file, decisions):
    file.write_text(program)
    ours, soars = trace_file(file, decisions, choice="portable"), soar_trace.run(file, decisions)
    for result in (ours, soars):
        result["output"] = sorted(result["output"].splitlines())
    assert_same(ours, soars)


@pytest.mark.parametrize("probe", PROBES, ids=lambda probe: probe.stem)
def test_probe(probe):
    assert_same(trace_file(probe, 1000, choice="portable"), soar_trace.run(probe, 1000))


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize("kind", ["flat", "substates", "chunking", "results"])
def test_random_program(kind, seed, tmp_path, request):
    if (kind, seed) in KNOWN_DIFFERENCES:
        request.applymarker(pytest.mark.xfail(reason=KNOWN_DIFFERENCES[kind, seed], strict=True))
    assert_runs_as_in_soar(random_programs.program(seed, kind), tmp_path / "random.soar", 40)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("module", ["rl", "smem", "epmem", "wma"])
def test_random_program_with_a_module(module, seed, tmp_path):
    program = getattr(random_modules, f"{module}_program")(seed)
    assert_runs_as_in_soar(program, tmp_path / "random.soar", 60)


@pytest.mark.parametrize("uses", [0, 3, 14])
@pytest.mark.parametrize("petrov", ["on", "off"])
def test_an_unused_element_is_forgotten_when_soar_forgets_it(uses, petrov, tmp_path):
    file = tmp_path / "forget.soar"
    file.write_text(
        f"""
        waitsnc --on
        wma --set decay-rate 0.8; wma --set decay-thresh 1; wma --set petrov-approx {petrov}
        wma --set forgetting on; wma --set activation on
        sp {{note :o-support (state <s> ^superstate nil) --> (<s> ^note yes ^n 0)}}
        sp {{propose (state <s> ^note yes ^n {{<n> < {uses}}}) --> (<s> ^operator <o> +)
            (<o> ^name count)}}
        sp {{count (state <s> ^operator.name count ^n <n>) --> (<s> ^n <n> - (+ <n> 1))}}
        sp {{begun (state <s> ^note yes) --> (<s> ^noted yes)}}
        sp {{gone (state <s> ^superstate nil -^noted) --> (write (dc) | |)}}
        """
    )
    ours = trace_file(file, 1500)
    assert len(ours["output"].split()) == 2
    assert_same(ours, soar_trace.run(file, 1500))


@pytest.mark.parametrize("setting", ["forget-wme lti", "forget-wme all"])
def test_a_retrieved_memory_is_forgotten_when_soar_forgets_it(setting, tmp_path):
    program = f"""
        smem --enable; smem --add {{(<m> ^name key ^size 1 ^colour red)}}
        wma --set decay-rate 0.9; wma --set decay-thresh 0.5; wma --set {setting}
        wma --set forgetting on; wma --set activation on
        {random_modules.CLOCK}
        sp {{ask (state <s> ^t 1 ^smem.command <c>) --> (<c> ^query.name key)}}
        sp {{keep (state <s> ^operator.at 1 ^smem.result.retrieved <m>)
            --> (<s> ^kept <m> ^note yes) (<m> ^seen yes ^used yes)}}
        sp {{use (state <s> ^t < 9 ^kept.used)  --> (write (crlf))}}
        sp {{hold (state <s> ^t ^kept) --> (write (crlf))}}
        sp {{seen (state <s> ^kept <m>) (<m> -^seen) --> (write (dc) | unseen| (crlf))}}
        sp {{used (state <s> ^kept <m>) (<m> -^used) --> (write (dc) | unused| (crlf))}}
        """
    assert_runs_as_in_soar(program, tmp_path / "forget.soar", 300)
    assert "unseen" in trace_file(tmp_path / "forget.soar", 300)["output"]
