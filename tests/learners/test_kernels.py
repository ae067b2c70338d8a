"""No kernel is taken from the cache once anything that went into it has changed."""

import importlib
import pkgutil
import subprocess
import sys
from pathlib import Path

import pytest
from numba.core.dispatcher import Dispatcher

from learners import kernels

PARTS = """
from typing import NamedTuple
import numpy as np
from learners.kernels import njit
from toy_base import STEP

OFFSET = 100
TABLE = np.array([1000])

class Pair(NamedTuple):
    left: int
    right: int

@njit(cache=True)
def inner():
    return STEP
"""
TOP = """
import toy_parts
from learners.kernels import njit
from toy_parts import TABLE, inner

@njit(cache=True)
def outer(pair):
    return below() + toy_parts.OFFSET + TABLE[0] + pair.left

@njit(cache=True)
def below():
    return inner()
"""


@pytest.fixture
def call(tmp_path, monkeypatch):
    """Import the toy kernel as a new process would. Give its result, and whether it was cached."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    sources = {"toy_base": "STEP = 10\nUNUSED = 0", "toy_parts": PARTS, "toy_top": TOP}
    for name, source in sources.items():
        Path(f"{name}.py").write_text(source)

    def afresh():
        importlib.invalidate_caches()
        top = importlib.import_module("toy_top")
        result = top.outer(top.toy_parts.Pair(left=1, right=2))
        for name in sources:
            del sys.modules[name]
        return result, bool(top.outer.stats.cache_hits)

    return afresh


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("toy_base.py", "STEP = 10", "STEP = 20", (1121, False)),
        ("toy_base.py", "UNUSED = 0", "UNUSED = 1", (1111, True)),
        ("toy_parts.py", "return STEP", "return 3 * STEP", (1131, False)),
        ("toy_parts.py", "OFFSET = 100", "OFFSET = 200", (1211, False)),
        ("toy_parts.py", "[1000]", "[2000]", (2111, False)),
        ("toy_parts.py", "left: int\n    right", "right: int\n    left", (1111, False)),
    ],
)
def test_a_change_in_another_file_renews_the_kernel(call, file, old, new, expected):
    assert call() == (1111, False)
    Path(file).write_text(Path(file).read_text().replace(old, new))
    assert call() == expected
    assert len(list(Path().rglob("toy_top.outer*.nbi"))) == 1


def test_a_damaged_cache_is_made_anew(call):
    call()
    for file in Path().rglob("*.nbi"):
        file.write_bytes(file.read_bytes()[:40])
    assert [call(), call()] == [(1111, False), (1111, True)]


@pytest.mark.parametrize("package", ["cogarch", "learners", "memories", "scenarios"])
def test_no_kernel_has_numbas_own_cache(package):
    for found in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}."):
        spec = found.module_finder.find_spec(found.name)
        if not spec.origin.endswith(".py") or "njit" not in Path(spec.origin).read_text():
            continue
        module = importlib.import_module(found.name)
        for kernel in (each for each in vars(module).values() if isinstance(each, Dispatcher)):
            assert not kernel.stats.cache_path or isinstance(kernel._cache, kernels.KernelCache)


def test_a_cached_kernel_runs_without_numbas_compiler(call):
    call()
    code = "import sys, toy_top as t; print(t.outer(t.toy_parts.Pair(1, 2)), *sys.modules)"
    code = f"import sys; sys.path[:] = {sys.path!r}; {code}"
    said = subprocess.check_output([sys.executable, "-B", "-c", code], text=True).split()
    assert (said[0], "numba.np.linalg" in said) == ("1111", False)
