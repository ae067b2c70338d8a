import pytest

from cogarch.cli.main import main
from scenarios.sokoban.levels import parse_levels, read_levels

FILE = """\
Right
#@ $.#
Solution: rR

Wrong
#@ $.#
Solution: r

Bare
#@$.#

Broken
#@$#
"""


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.sok").write_text(FILE)


@pytest.mark.parametrize(
    ("options", "status", "said"),
    [
        ([], 1, "1 correct, 1 wrong, 1 without a solution, 1 invalid"),
        (["--level", "1,3"], 0, "Right: correct, 2 moves, 1 pushes"),
        (["--level", "Wrong"], 1, "(mine.sok:6)"),
        (["--level", "Bare", "--moves", "R"], 0, "1 correct"),
        (["--level", "Bare"], 2, "no solution"),
        (["--moves", "R"], 2, "--level"),
    ],
)
def test_verify(capsys, options, status, said):
    assert main(["sokoban", "verify", "mine.sok", *options]) == status
    assert said in "".join(capsys.readouterr())


def test_generate_prints_or_writes_levels_and_seeds_do_not_overlap(capsys):
    assert main(["sokoban", "generate", "--count", "5", "--seed", "1"]) == 0
    printed = [level.board for level in parse_levels(capsys.readouterr().out)]
    for seed in "12":
        assert main(["sokoban", "generate", "--count", "5", "--seed", seed, "-o", seed]) == 0
    assert [level.board for level in read_levels("1")] == printed
    assert len({level.board for level in read_levels("1", "2")}) == 10
