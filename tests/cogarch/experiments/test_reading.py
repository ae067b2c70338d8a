"""Scenario files."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cogarch import CogarchError, SourceError, read_scenario
from cogarch.experiments.reading import parse_scenario

GOOD = """\
title = "Café"
world = "sokoban"
seeds = [1, 2]
measures = "steps"

[settings]
percepts = "local"
rewards = { discount = 0.9 }

[variants.quick]
learner = { name = "q-learning", episodes = 50 }
bound.states = 500

[[stages]]
name = "learn"
generate = { count = 2, width = 6, height = 6, boxes = 1 }

[[stages]]
name = "test"
problems = ['''
#####
#@$.#
#####''']
frozen = true
checkpoints = [0]
"""
KEYS = [key for key in re.finditer(r"[a-z]+(?= =|\]|\.[a-z])", GOOD) if key[0] != "quick"]
KEYS = [key for key in KEYS if not GOOD.startswith('name = "q', key.start())]
VALUES = list(re.finditer(r'(?<== )("[^"]*"|[\w.]+|\[[\d, ]*\]|\{.*\})', GOOD))


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def refusal(text):
    with pytest.raises(SourceError) as caught:
        parse_scenario(text, "mine.toml")
    return caught.value


@pytest.mark.parametrize("key", KEYS, ids=lambda key: key[0])
def test_a_misspelt_key_is_refused_with_its_place_and_the_right_one(key):
    typo = key[0][:-2] + key[0][-1] + key[0][-2] + "x"
    error = refusal(GOOD[: key.start()] + typo + GOOD[key.end() :])
    assert (error.cause, error.hint) == (f"unknown key {typo}", f"did you mean {key[0]}?")
    assert error.line == GOOD.count("\n", 0, key.start()) + 1
    assert error.text[error.column - 1 :].startswith(typo)


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ('"sokoban"', '"sokoba"', 2, "did you mean sokoban?"),
        ('"sokoban"', "sokoban", 2, "text goes in quotes"),
        ('"sokoban"', "“sokoban”", 2, "straight quotes"),
        ("[1, 2]", "[1, 1]", 3, "must all differ"),
        ("[1, 2]", "1_000_000_000_000", 3, "from 1 to 10,000 seeds"),
        ('"steps"', '"step"', 4, "did you mean steps?"),
        ('"local"', '"locale"', 7, "did you mean local?"),
        ("0.9", "1.5", 8, "discount < 1"),
        ("0.9", "nan", 8, "finite"),
        ('"q-learning"', '"qlearning"', 11, "did you mean q-learning?"),
        ("episodes = 50", "episodes = 5.5", 11, "expected an integer"),
        ("bound.states = 500", 'rules = "absent.soar"', 12, "absent.soar: No such file"),
        ("bound.states = 500", 'rules = "data\\new.soar"', 12, "write a path with /"),
        ("bound.states = 500", 'load = "absent.zip"', 12, "absent.zip"),
        ("bound.states = 500", "frozen = true", 12, "belongs in a [[stages]] table"),
        ("count = 2", "count = 2_000_000", 16, "from 1 to 1,000,000"),
        ("boxes = 1", "boxes = 50", 16, "boxes must be from 1 to 2"),
        ('"test"', '"learn"', 19, "two stages are called learn"),
        ("''']", "''', '#@$$.#']", 20, "2 boxes and 1 goal"),
        ("''']", "''', 3]", 20, "or a string, not 3"),
        ("episodes = 50", "episodes = -1", 11, "at least one episode"),
        ("bound.states = 500", 'compiler = { name = "paper", tree = "c45" }', 12, "tree must be"),
        ("bound.states = 500", 'decide = "mine"', 12, "expected callable"),
        ("frozen = true", 'frozen = "yes"', 24, "expected a boolean"),
        ("frozen = true", "frozen = false", 25, "only a frozen stage"),
        ("[0]", "[3]", 25, "from 0 to 2"),
        ('name = "learn"', 'excise = "mine*"', 15, "no rule is called mine*"),
        ('name = "learn"', 'plugins = "absent.py"', 15, "no such file"),
    ],
)
def test_a_wrong_value_is_refused_at_its_line(old, new, line, words):
    error = refusal(GOOD.replace(old, new))
    assert error.line == line
    assert words in str(error)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "world is missing"),
        ("#\n" * 60_000, "at most 100,000 characters"),
        ("a." * 2_000 + "a = 1", "at most 2,000 characters"),
        ("a = " + "[\n" * 45_000, "nested too deeply"),  # Dask raises the recursion limit
    ],
    ids=range(4),
)
def test_limits(text, words):
    assert words in str(refusal(text))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1252"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_file_saved_another_way_is_the_same_scenario(encoding, newline):
    Path("mine.toml").write_text(GOOD.rstrip(), encoding, newline=newline)
    assert read_scenario("mine.toml") == parse_scenario(GOOD, "mine.toml")


@settings(max_examples=60)
@given(
    st.sampled_from(VALUES),
    st.sampled_from(
        ["-1", "0", "1.5", "true", '""', '"x"', "[]", "[[]]", "{}", "[{}]", "12:00:00"]
    ),
)
def test_any_value_anywhere_is_played_or_refused(old, new):
    with suppress(CogarchError):
        scenario = parse_scenario(GOOD[: old.start()] + new + GOOD[old.end() :], "mine.toml")
        assert len(replace(scenario, seeds=1).run().levels) > 0


def test_paths_start_from_the_files_folder_and_a_bad_level_is_left_out():
    Path("study").mkdir()
    levels = ["; a\n#####\n#@$.#\n#####", "; b\n#####\n#@$ #\n#####", "; c\n#####\n#.$@#\n#####"]
    Path("study/mine.xsb").write_text("\n\n".join(levels))
    Path("study/mine.toml").write_text(
        'world = "sokoban"\nseeds = 1\n[[stages]]\nlevels = "mine.xsb"\npick = "2-3"'
    )
    with pytest.warns(UserWarning, match=r"b is invalid.*mine.xsb:7"):
        assert read_scenario("study/mine.toml").run().levels["level"] == ["c"]
