"""`cogarch sokoban solve`, `cogarch rules` and `cogarch demo`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from cogarch.cli.main import main
from scenarios.sokoban import generate, read_levels
from tests.scenarios.sokoban.checker import solves
from tests.worlds import rule

ODD = """\
; solved
####
#@*#
####

; broken
#####
#@$ #
#####

; hopeless
######
#$ @.#
######
"""


@pytest.fixture(autouse=True)
def _levels(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    boards = (generate(number, width=8, height=8, boxes=2) for number in range(12))
    Path("levels.txt").write_text("".join(f"; n{i}\n{b}\n\n" for i, b in enumerate(boards)))
    Path("odd.txt").write_text(ODD)


def solve(capsys, *words, status=0):
    assert main(["sokoban", "solve", "--json", *words]) == status
    return timeless(capsys.readouterr().out)


def timeless(output):
    results = [json.loads(line) for line in output.splitlines()]
    assert all(result.pop("seconds") >= 0 for result in results)
    return results


@pytest.mark.parametrize(
    ("words", "more"),
    [
        ((), {"inner"}),
        (("--moves",), set()),
        (("--percepts", "coordinates"), {"inner"}),
        (("--learner", "q-learning"), set()),
    ],
)
def test_every_solution_replays(capsys, words, more):
    results = solve(capsys, "levels.txt", *words)
    assert results[0].keys() == {"level", "solved", "solution", "expanded", "impasses", *more}
    for level, result in zip(read_levels("levels.txt"), results, strict=True):
        assert result["level"] == level.title
        assert solves(level.board, result["solution"])


def test_reasons(capsys):
    results = solve(capsys, "odd.txt", "levels.txt", "--level", "1-4", "--budget", "2", status=1)
    assert [result.get("reason") for result in results[:3]] == [None, "invalid", "unsolvable"]
    assert [result["solution"] for result in results[:3]] == ["", None, None]
    assert solve(capsys, "levels.txt", "--budget", "2", status=1)[0]["reason"] == "budget"


def test_knowledge_remembers_its_percepts_and_frozen_changes_nothing(capsys):
    solve(capsys, "levels.txt", "--percepts", "local", "--save", "k.zip")
    frozen = solve(capsys, "levels.txt", "--load", "k.zip", "--frozen", "--save", "copy.zip")
    assert Path("k.zip").read_bytes() == Path("copy.zip").read_bytes()
    assert solve(capsys, "levels.txt", "--load", "k.zip", "--frozen", "--jobs", "2") == frozen
    assert (
        main(["sokoban", "solve", "levels.txt", "--load", "k.zip", "--percepts", "informed"]) == 2
    )
    assert "sokoban/pushes/local" in capsys.readouterr().err
    assert main(["rules", "k.zip", "--top", "2"]) == 0
    assert capsys.readouterr().out.count("sp {") == 2


def test_jobs_read_the_files_afresh_each_time(capsys, monkeypatch):
    for folder, percepts in (("one", "local"), ("two", "informed"), ("two", "coordinates")):
        Path(folder).mkdir(exist_ok=True)
        with monkeypatch.context() as patch:
            patch.chdir(folder)
            solve(capsys, "../levels.txt", "--percepts", percepts, "--save", "k.zip", "--overwrite")
            frozen = "../levels.txt", "--load", "k.zip", "--frozen"
            assert solve(capsys, *frozen, "--jobs", "2") == solve(capsys, *frozen)


def test_the_same_seed_gives_the_same_run_in_any_process(capsys):
    here = solve(capsys, "levels.txt", "--save", "here.zip")
    command = [sys.executable, "-m", "cogarch", "sokoban", "solve", "--json", "levels.txt"]
    other = os.environ | {"PYTHONHASHSEED": "7"}
    there = subprocess.check_output([*command, "--save", "there.zip"], env=other, text=True)
    assert timeless(there) == here
    assert Path("here.zip").read_bytes() == Path("there.zip").read_bytes()


def test_written_rules_are_obeyed(capsys):
    Path("mine.soar").write_text(rule("never-up", "^direction up", "-"))
    results = solve(capsys, "levels.txt", "--rules", "mine.soar", status=1)
    assert {result.get("reason") for result in results} == {None, "deadlock"}
    assert not any("U" in (result["solution"] or "") for result in results)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["missing.txt"], "missing.txt"),
        (["levels.txt", "--learner", "sweap"], "did you mean sweep"),
        (["levels.txt", "--percepts", "locl"], "did you mean local"),
        (["levels.txt", "--jobs", "2"], "--frozen"),
        (["levels.txt", "--budget", "0"], "budget"),
        (["levels.txt", "--load", "odd.txt"], "not a knowledge file"),
        (["levels.txt", "--save", "odd.txt"], "did not load"),
        (["levels.txt", "--solutions", "levels.txt"], "would replace"),
    ],
)
def test_bad_input(capsys, words, message):
    assert main(["sokoban", "solve", *words]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    "command", ["generate -o", "solve levels.txt --report", "solve levels.txt --solutions"]
)
def test_no_other_output_replaces_a_knowledge_file(capsys, command):
    solve(capsys, "levels.txt", "--level", "1", "--save", "known.zip")
    before = Path("known.zip").read_bytes()
    assert main(["sokoban", *command.split(), "known.zip"]) == 2
    assert "would be lost" in capsys.readouterr().err
    assert Path("known.zip").read_bytes() == before


@pytest.mark.parametrize("option", ["--solutions", "--report", "--save"])
@pytest.mark.parametrize("name", ["folder/b.sok", "link.sok", "mine.soar"])
def test_no_output_replaces_a_file_that_the_run_reads(capsys, option, name):
    Path("folder").mkdir()
    Path("mine.soar").write_text("# nothing yet")
    Path("odd.txt").rename("folder/a.sok")
    Path("levels.txt").rename("folder/b.sok")
    Path("link.sok").symlink_to("folder/b.sok")
    before = Path(name).read_bytes()
    words = ["folder", "--level", "broken", "--rules", "mine.soar", "--overwrite", option, name]
    assert main(["sokoban", "solve", *words]) == 2
    assert "which this run uses" in capsys.readouterr().err
    assert Path(name).read_bytes() == before


@pytest.mark.parametrize(
    "command", ["generate -o", "solve odd.txt --report", "solve odd.txt --solutions"]
)
def test_an_output_replaces_only_its_own_kind_unless_told_to(capsys, command):
    words, before = ["sokoban", *command.split(), "levels.txt"], Path("levels.txt").read_text()
    assert main(words) == 2  # as when the shell has expanded `--report *.txt`
    assert "--overwrite" in capsys.readouterr().err
    assert Path("levels.txt").read_text() == before
    assert main([*words, "--overwrite"]) == main(words) != 2
    assert Path("levels.txt").read_text() != before


def test_ctrl_c_says_where_the_knowledge_is(capsys):
    Path("press.py").write_text(
        "from cogarch import production\n"
        "@production\n"
        "def press(direction):\n"
        "    raise KeyboardInterrupt\n"
    )
    words = ["levels.txt", "--plugin", "press.py", "--save", "known.zip"]
    assert main(["sokoban", "solve", *words]) == 130
    assert "saved in known.zip" in capsys.readouterr().err
    assert Path("known.zip").exists()
