"""How the project is built, and what it promises of the Pythons and libraries that it runs on."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib import resources
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[1]
PACKAGES = ["cogarch", "learners", "memories", "scenarios"]


def sources():
    for package in PACKAGES:
        folder = Path(str(resources.files(package)))
        yield from ((file.relative_to(folder.parent), file) for file in folder.rglob("*.py"))


@pytest.mark.parametrize(
    ("source", "compiler", "cause"),
    [("x: int = 'one'", "cc", "mypyc stopped"), ("x: int = 1", "no-such-cc", "no-such-cc")],
)
def test_a_build_that_cannot_compile_gives_plain_python_and_says_so(
    tmp_path, source, compiler, cause
):
    shutil.copy(CHECKOUT / "setup.py", tmp_path)
    (tmp_path / "compiled.txt").write_text("# one module\ncogarch/engine.py\n")
    for folder in ("cogarch", "built/cogarch"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "__init__.py").touch()
    (tmp_path / "cogarch/engine.py").write_text(source)
    (tmp_path / "built/cogarch/engine.so").write_text("left by an earlier build")
    (tmp_path / "setup.cfg").write_text("[options]\npackages = cogarch")
    command = [sys.executable, "setup.py", "build", "--build-lib", "built"]
    environment = os.environ | {"CC": compiler}
    ran = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, check=True)
    assert b"could not be compiled" in ran.stderr
    built = tmp_path / "built/cogarch"
    assert {file.name for file in built.iterdir()} == {
        "__init__.py",
        "engine.py",
        "not-compiled.txt",
    }
    assert cause in (built / "not-compiled.txt").read_text()


def test_each_pattern_in_compiled_txt_finds_a_module():
    lines = (CHECKOUT / "compiled.txt").read_text().splitlines()
    names = [name for name, _ in sources()]
    patterns = filter(None, (line.partition("#")[0].strip() for line in lines))
    assert [each for each in patterns if not any(name.match(each) for name in names)] == []


def test_every_dependency_has_a_lower_bound():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    groups = project["dependencies"], *project["optional-dependencies"].values()
    needs = [need for group in groups for need in group if not need.startswith("cogarch")]
    assert [need for need in needs if not re.search("[>=]=", need.partition(";")[0])] == []


def test_no_pattern_has_a_possessive_group():
    """Python 3.11.2 matches `(?:...)*+` wrongly. `(?>(?:...)*)` means the same."""
    possessive = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+")
    assert [name for name, file in sources() if possessive.search(file.read_text("utf-8"))] == []
