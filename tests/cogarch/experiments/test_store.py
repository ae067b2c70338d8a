"""A stored run is reused just when all that it depends on is unchanged."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from cogarch import Agent, Bound, CogarchError, Scenario, Stage, Sweep, read_scenario
from cogarch.experiments import fingerprint
from tests.worlds import Roads, rule

NOTEBOOK = """
import functools
from dataclasses import dataclass
from cogarch import Scenario, Stage, World, production

TOP = 3
WAYS = {"up", "down", "stay"}

@functools.cache
def stride(size=1):
    return size

@dataclass
class Stairs(World):
    bottom: int

    @property
    def start(self):
        return self.bottom
    def options(self, step):
        return {way: {"step": step} for way in sorted(WAYS) if way in {"up", "down"}}
    def successor(self, step, way):
        return step + stride() if way == "up" else max(step - 1, 0)
    def solved(self, step):
        return step >= TOP

def shunning(lowest):
    @production("^name down")
    def shun(step):
        return "reject" if step <= lowest else None
    return shun

scenario = Scenario([Stage("climb", [0])], world=Stairs, plugins=[shunning(1)], seeds=1)
"""
SCENARIO = Scenario([Stage("one", ["az ab bz"])], world=Roads, seeds=2)


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def reused(scenario):
    return scenario.run(store="runs.sqlite").reused


def from_notebook(cell):
    names = {"__name__": "__main__"}
    exec(cell, names)
    return names["scenario"]


def test_only_new_seeds_and_variants_are_played():
    assert [reused(SCENARIO), reused(SCENARIO), reused(replace(SCENARIO, seeds=3))] == [0, 2, 2]
    variants = {"renamed": {}, "new": {"learner": Sweep(converge=True)}}
    results = replace(SCENARIO, variants=variants, title="another").run(store="runs.sqlite")
    assert (results.reused, results.levels["variant"]) == (2, ["renamed"] * 2 + ["new"] * 2)


@pytest.mark.parametrize(
    "change",
    [
        {"settings": {"bound": Bound(states=9)}},
        {"settings": {"pits": "b"}},
        {"stages": [Stage("one", ["ab bz"])]},
        {"stages": [Stage("one", ["az ab bz"], frozen=True)]},
        {"seeds": [5, 6]},
    ],
)
def test_a_changed_scenario_is_played_again(change):
    assert [reused(SCENARIO), reused(replace(SCENARIO, **change))] == [0, 0]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("TOP = 3", "TOP = 4"),
        ("size=1", "size=2"),
        (">= TOP", "> TOP"),
        ("return self.bottom", "return self.bottom + 1"),
        ("shunning(1)", "shunning(2)"),
        ("^name down", "^name stay"),
    ],
)
def test_an_edited_cell_is_played_again(old, new):
    cells = NOTEBOOK, NOTEBOOK, NOTEBOOK.replace(old, new)
    assert [reused(from_notebook(cell)) for cell in cells] == [0, 1, 0]


def test_another_process_finds_the_runs_of_a_script():
    Path("script.py").write_text(NOTEBOOK + "print(scenario.run(store='runs.sqlite').reused)")
    environments = (os.environ | {"PYTHONHASHSEED": seed} for seed in "12")
    command = [sys.executable, "script.py"]
    assert [int(subprocess.check_output(command, env=each)) for each in environments] == [0, 1]


def test_a_file_that_a_rule_file_sources_counts():
    Path("outer.soar").write_text("source inner.soar")
    scenario, counts = replace(SCENARIO, settings={"rules": ["outer.soar"]}), []
    for road in ("az", "az", "ab"):
        Path("inner.soar").write_text(rule("never", f"^name {road}", "-"))
        counts.append(reused(scenario))
    assert counts == [0, 2, 0]


def test_one_variants_rule_file_does_not_count_for_another():
    scenario, counts = replace(SCENARIO, variants={"a": {}, "b": {"rules": ["b.soar"]}}), []
    for road in ("az", "ab"):
        Path("b.soar").write_text(rule("never", f"^name {road}", "-"))
        counts.append(reused(scenario))
    assert counts == [0, 2]


def test_loaded_knowledge_counts():
    agent, scenario, counts = Agent(), replace(SCENARIO, settings={"load": "known.zip"}), []
    for roads in ("ab ac bz", "ad ae ez"):
        agent.solve(Roads(roads))
        agent.save("known.zip")
        counts += [reused(scenario), reused(scenario)]
    assert counts == [0, 2, 0, 2]


def test_level_files_count_by_their_levels():
    Path("mine.toml").write_text('world = "sokoban"\nseeds = 1\n[[stages]]\nlevels = "mine.xsb"')
    counts = []
    for level in (b"#####\n#@$.#\n#####\n", b"#####\r\n#@$.#\r\n#####", b"#####\n#.$@#\n#####\n"):
        Path("mine.xsb").write_bytes(level)
        counts.append(reused(read_scenario("mine.toml")))
    assert counts == [0, 1, 0]


def test_a_module_that_a_plugin_imports_counts():
    Path("road_works.py").write_text("CLOSED = 'az'")
    Path("closing.py").write_text(
        "import road_works\nfrom cogarch import production\n"
        "@production\ndef closed(name):\n"
        "    return 'reject' if name == road_works.CLOSED else None"
    )
    scenario = replace(SCENARIO, plugins=["closing.py"])
    assert [reused(scenario), reused(scenario)] == [0, 2]
    sys.modules.pop("road_works").CLOSED = "ab"
    assert reused(scenario) == 0


def roads_from(file):
    return Roads(Path(file).read_text())


def roads_in(folder):
    return Roads(" ".join(sorted(os.listdir(folder))))  # noqa: PTH208


@pytest.mark.parametrize(("kind", "jobs"), [(str, 1), (Path, 2)])
def test_a_data_file_that_a_world_reads_counts(kind, jobs):
    problems = [kind("first.txt")] * 20 + [kind("last.txt")]  # past those that are tried first
    scenario = Scenario([Stage("one", problems, frozen=True)], world=roads_from, seeds=2)
    outcomes = []
    for first, last in [("az", "az"), ("az", "az"), ("az", "ab bz"), ("ab bz", "ab bz")]:
        Path("first.txt").write_text(first)
        Path("last.txt").write_text(last)
        results = scenario.run(store="runs.sqlite", jobs=jobs if not outcomes else 1)
        outcomes.append((results.reused, *results.levels["steps"][-2:]))
    assert outcomes == [(0, 1, 1), (2, 1, 1), (0, 1, 2), (0, 2, 2)]


def test_a_folder_that_a_world_lists_counts():
    Path("roads/az").mkdir(parents=True)
    scenario = Scenario([Stage("one", [Path("roads")])], world=roads_in, seeds=1)
    assert [reused(scenario), reused(scenario)] == [0, 1]
    Path("roads/ab").touch()
    assert reused(scenario) == 0


def roads_by_a_program(_):
    return Roads(subprocess.check_output(["echo", "az"], text=True))


def test_a_run_that_asks_another_program_is_played_again():
    scenario = Scenario([Stage("one", [0])], world=roads_by_a_program, seeds=1)
    assert [reused(scenario), reused(scenario)] == [0, 0]


def test_a_file_that_a_problem_names_counts_though_python_never_opens_it():
    scenario, counts = (
        Scenario([Stage("one", ["map.h5"])], world=lambda _: Roads("az"), seeds=1),
        [],
    )
    for text in ("one", "one", "two"):
        Path("map.h5").write_text(text)
        counts.append(reused(scenario))
    assert counts == [0, 1, 0]


def test_replay_shows_what_rules_write(capsys):
    hello = "sp {hello (state <s> ^superstate nil) --> (write hello)}"
    replace(SCENARIO, settings={"rules": [hello]}).replay()
    assert "hello" in capsys.readouterr().out


def test_an_environment_variable_that_a_world_reads_counts(monkeypatch):
    scenario = Scenario([Stage("one", [0])], world=lambda _: Roads(os.environ["ROADS"]), seeds=1)
    counts = []
    for name, value in [("ROADS", "az"), ("OTHER", "1"), ("ROADS", "ab bz")]:
        monkeypatch.setenv(name, value)
        counts.append(reused(scenario))
    assert counts == [0, 1, 0]


ENVIRONMENT = """
import gymnasium as gym, numpy as np
PAY = 1.0
class Paying(gym.Env):
    observation_space, action_space = gym.spaces.Discrete(2), gym.spaces.Discrete(2)
    def __init__(self):
        self.noise = np.random.default_rng(SEED)
    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {}
    def step(self, action):
        return 1, PAY * int(action), True, False, {}
gym.registry.pop("Paying-v0", None)
gym.register("Paying-v0", entry_point=Paying)
"""


@pytest.mark.parametrize("seed", ["0", "None"])
def test_code_that_a_problem_only_names_counts(seed):
    pytest.importorskip("gymnasium")
    scenario = Scenario(
        [Stage("one", ["Paying-v0"])], world="gym", seeds=1, settings={"sampling": {"samples": 200}}
    )
    outcomes = []
    for pay in ("1.0", "1.0", "100.0"):
        exec(ENVIRONMENT.replace("1.0", pay).replace("SEED", seed), {"__name__": "__main__"})
        results = scenario.run(store="runs.sqlite")
        outcomes.append((results.reused, *results.levels["reward"]))
    assert outcomes == [(0, 1), (1, 1), (0, 100)]


def test_a_store_of_the_first_release_opens_and_keeps_its_runs():
    def rows():
        with closing(sqlite3.connect("runs.sqlite")) as database:
            return database.execute("SELECT * FROM runs").fetchall()

    shutil.copy(Path(__file__).with_name("format-1.sqlite"), "runs.sqlite")
    before = rows()
    assert [len(before), reused(SCENARIO), reused(SCENARIO)] == [2, 0, 2]
    assert rows()[:2] == before


def test_another_version_of_a_library_counts(monkeypatch):
    assert reused(SCENARIO) == 0
    newer = fingerprint.versions() | {"numpy": "99"}
    monkeypatch.setattr(fingerprint, "versions", lambda _: newer)
    assert reused(SCENARIO) == 0


def test_runs_of_source_edited_after_it_was_imported_are_not_for_other_processes(monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(fingerprint, "IMPORTED_AT", 0.0)
        assert [reused(SCENARIO), reused(SCENARIO)] == [0, 2]
    assert reused(SCENARIO) == 0


def test_what_cannot_be_seen_into_is_never_reused():
    lock = threading.Lock()
    scenario = replace(SCENARIO, world=lambda roads: lock and Roads(roads))
    with pytest.warns(UserWarning, match="it holds a lock"):
        assert [reused(scenario), reused(scenario)] == [0, 0]


def test_a_run_whose_file_changed_under_it_is_not_kept():
    def meddle(kind, options):
        Path("mine.soar").write_text(rule("other", "^name ab", "-"))

    Path("mine.soar").write_text("")
    with pytest.raises(CogarchError, match="has changed under it"):
        reused(replace(SCENARIO, settings={"rules": ["mine.soar"], "at_impasse": meddle}))


def test_a_run_is_stored_with_its_settings_and_versions():
    reused(replace(SCENARIO, settings={"rehearse": False}))
    with closing(sqlite3.connect("runs.sqlite")) as database:
        settings, versions = database.execute("SELECT settings, versions FROM runs").fetchone()
    assert json.loads(settings)["rehearse"] is False
    assert {"python", "cogarch", "numpy", "numba"} <= json.loads(versions).keys()


def test_a_file_that_is_not_a_store_is_left_alone():
    with closing(sqlite3.connect("theirs.sqlite")) as database:
        database.execute("CREATE TABLE runs (distance)")
    Path("notes.txt").write_text("my notes " * 100)
    for file in map(Path, ("theirs.sqlite", "notes.txt")):
        before = file.read_bytes()
        with pytest.raises(CogarchError, match=file.name):
            SCENARIO.run(store=file)
        assert file.read_bytes() == before
