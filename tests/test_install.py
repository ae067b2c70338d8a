"""What must hold of any installation, even one without extras. Only pytest is needed."""

import importlib
import os
import pkgutil
import shutil
import subprocess
import sys
from importlib import metadata, resources

import pytest

from cogarch.cli.main import main

PACKAGES = ["cogarch", "learners", "memories", "scenarios"]
OPTIONAL = {"dask", "distributed", "gymnasium", "IPython", "matplotlib", "pandas"}


@pytest.mark.parametrize("package", PACKAGES)
def test_every_module_imports_or_lacks_only_an_extra(package):
    missing = set()
    for module in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}."):
        try:
            importlib.import_module(module.name)
        except ImportError as error:
            missing.add(error.name or error.__cause__.name)
    assert missing <= OPTIONAL


@pytest.mark.parametrize("package", PACKAGES)
def test_types_are_shipped(package):
    assert resources.files(package).joinpath("py.typed").is_file()


@pytest.mark.parametrize("name", sorted(metadata.entry_points(group="cogarch.commands").names))
def test_every_command_has_help(name, capsys):
    assert main([name, "--help"]) == 0
    assert f"Usage: cogarch {name}" in capsys.readouterr().out


@pytest.mark.slow
def test_two_first_runs_at_once_with_nowhere_usual_to_write(tmp_path):
    # Permissions do not bind root, so a file stands wherever a cache folder would be made.
    site, temporary = tmp_path / "site", tmp_path / "tmp"
    temporary.mkdir()
    for package in PACKAGES:
        source = resources.files(package)
        shutil.copytree(source, site / package, ignore=shutil.ignore_patterns("__pycache__"))
    for module in list(site.rglob("__init__.py")):
        module.with_name("__pycache__").touch()
    inherited = {
        name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ
    }

    def start():
        return subprocess.Popen(
            [sys.executable, "-m", "cogarch", "sokoban", "generate"],
            cwd=site,
            env=inherited | {"HOME": os.devnull, "TMPDIR": str(temporary)},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    first, second = (process.communicate(timeout=200) for process in [start(), start()])
    assert "$" in first[0], first[1]
    assert second[0] == first[0], second[1]
    assert list(temporary.rglob("*.nbi"))
    assert start().communicate(timeout=200) == (first[0], "")  # nothing is compiled again
