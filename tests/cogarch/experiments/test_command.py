"""`cogarch experiment`, killed, resumed, and on a cluster."""

import csv
import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from cogarch.cli.main import main

PLUGIN = """
import os, pathlib, time
from random import Random
from cogarch import Domain, World

class Stairs(World):
    start = 0
    def __init__(self, top):
        self.top = top
    def options(self, step):
        return {"up": {"step": step}, "down": {"step": step}}
    def successor(self, step, action):
        return step + 1 if action == "up" else max(step - 1, 0)
    def solved(self, step):
        return step == self.top

def generate(seed):
    while seed.startswith("2/") and pathlib.Path("hold").exists():
        pathlib.Path("held").touch()
        time.sleep(0.05)
    return Random(seed).randint(2, 30)

WORLDS = {"stairs": Domain(Stairs, generate=generate)}
"""
SCENARIO = """
world = "stairs"
plugins = "stairs.py"
seeds = 3
variants = { learning = {}, blank = { compiler = false } }
stages = [{ generate.count = 3 }]
"""


def experiment(*arguments):
    return [sys.executable, "-m", "cogarch", "experiment", "climb.toml", *arguments]


def tables(folder):
    found = {}
    for file in Path(folder).glob("*.csv"):
        with file.open(newline="") as lines:
            found[file.name] = [{**row, "seconds": ""} for row in csv.DictReader(lines)]
    return found


def stored():
    with closing(sqlite3.connect("climb-results/runs.sqlite", timeout=60)) as database:
        return database.execute("SELECT count(*) FROM runs").fetchone()[0]


@pytest.fixture
def left_alone(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("stairs.py").write_text(PLUGIN)
    Path("climb.toml").write_text(SCENARIO)
    assert main(["experiment", "climb.toml", "-o", "alone"]) == 0
    assert len(tables("alone")["levels.csv"]) == 18
    return capsys.readouterr().out, tables("alone")


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
@pytest.mark.parametrize(("stop", "jobs"), [("SIGKILL", "2"), ("SIGINT", "1")])
def test_stopped_half_way_and_resumed_gives_the_same(left_alone, capsys, stop, jobs):
    Path("hold").touch()
    with subprocess.Popen(experiment("--jobs", jobs), stderr=subprocess.PIPE, text=True) as process:
        while not (Path("held").exists() and stored() >= 2):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.05)
        process.send_signal(getattr(signal, stop))
        complaints = process.communicate(timeout=60)[1]  # ends only when the workers have gone too
    assert "Traceback" not in complaints
    Path("hold").unlink()
    kept = stored()
    assert 2 <= kept < 6
    assert main(["experiment", "climb.toml"]) == 0
    printed = capsys.readouterr()
    assert f"reused: {kept}" in printed.err
    assert (printed.out, tables("climb-results")) == left_alone


@pytest.mark.slow
def test_a_local_dask_cluster_gives_the_same(left_alone):
    pytest.importorskip("distributed")
    printed = subprocess.check_output(experiment("--dask", "--jobs", "2"), text=True, timeout=200)
    assert (printed, tables("climb-results")) == left_alone


def test_a_misspelt_key_stops_all_work(left_alone, capsys):
    Path("climb.toml").write_text(SCENARIO.replace("compiler", "compilr"))
    assert main(["experiment", "climb.toml"]) == 2
    assert "did you mean compiler?" in capsys.readouterr().err
    assert not Path("climb-results").exists()


def test_the_plot_is_written(left_alone):
    assert Path("alone/plot.png").read_bytes().startswith(b"\x89PNG")


def test_a_users_file_in_the_output_folder_is_not_replaced(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("levels.csv").write_text("mine")
    Path("one.toml").write_text('world = "sokoban"\n[[stages]]\nproblems = ["#@$.#"]')
    assert main(["experiment", "one.toml", "--output", "."]) == 2
    assert "levels.csv would be lost" in capsys.readouterr().err
    assert Path("levels.csv").read_text() == "mine"
