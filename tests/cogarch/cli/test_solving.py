"""The loop that every `solve` command shares."""

import json
from pathlib import Path

import pytest

from cogarch.cli.main import main

LINE = """
from cogarch import World

class Line(World):
    start = 0
    def __init__(self, length):
        self.length = length
    def options(self, at):
        return {step: {"step": step} for step in (-1, 1) if at + step >= 0}
    def successor(self, at, step):
        return at + step
    def solved(self, at):
        return at == self.length

class Slippery(Line):
    chance = True

WORLDS = {"line": Line, "slippery": Slippery}
"""


@pytest.fixture
def solve(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("line.py").write_text(LINE)

    def run(words):
        status = main(["solve", *words.split(), "--plugin", "line.py", "--json"])
        out, err = capsys.readouterr()
        return status, [json.loads(line) | {"seconds": 0} for line in out.splitlines()], err

    return run


def test_a_plug_ins_world_gives_the_same_results_in_several_processes(solve):
    solve("line 3 4 --save k.zip")
    alone = solve("line 5 2 9 --load k.zip --frozen")
    assert [len(result["actions"]) for result in alone[1]] == [5, 2, 9]
    assert solve("line 5 2 9 --load k.zip --frozen --jobs 2")[:2] == alone[:2]


def test_the_status_is_1_if_any_problem_is_unsolved(solve):
    status, results, _ = solve("line 1 500 --budget 20 --frozen")
    assert (status, [result["reason"] for result in results]) == (1, [None, "budget"])


def test_seconds_bound_each_problem(solve, capsys):
    _, results, _ = solve("line 19000 --seconds 0.001 --frozen")
    assert results[0]["reason"] == "budget"
    Path("open.txt").write_text("12#|#@9-#|#-$-$-$-$--#|#10-#|#-$-$6-#|#10-#|#6.4-#|12#")
    main(["sokoban", "solve", "open.txt", "--frozen", "--seconds", "0.001", "--json"])
    result = json.loads(capsys.readouterr().out)
    assert (result["reason"], result["expanded"] < 100_000) == ("budget", True)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("line 3 --jobs 2", "needs --frozen"),
        ("line 3 --jobs 2 --frozen --trace", "follows one agent"),
        ("slippery 3 --jobs 2 --frozen", "has chance"),
    ],
)
def test_jobs_are_refused_where_they_would_change_the_result(solve, words, message):
    status, results, messages = solve(words)
    assert (status, results) == (2, [])
    assert message in messages
