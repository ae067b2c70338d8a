"""The command line as a process, with sub-commands from a plug-in made for the test."""

import os
import re
import signal
import subprocess
import sys

import pytest

from learners.kernels import NOTICE

PLUG_IN = '''
import ctypes, sys, time
from rich.table import Table
from rich.text import Text
from cogarch.cli.console import out, say, track
from cogarch.errors import SourceError

def status(number: int):
    """Exit with a status."""
    return number

def fail(name: str):
    if name == "source":
        raise SourceError("bad [red]\\x1b[2J", "a.soar", 3)
    open(name)

def flood(through: str):
    while True:
        {"print": print, "rich": out.print}[through]("line")

def wait():
    print("ready", flush=True)
    time.sleep(60)

def swallow():
    def callback():
        raise KeyboardInterrupt
    ctypes.CFUNCTYPE(None)(callback)()
    for _ in range(200):
        time.sleep(0.05)

def show(text: str):
    say(text)
    out.print(text)
    out.print(Text(text))
    out.print(Table(text, expand=True))

def count():
    for number in track(range(3), "Counting"):
        print(number)

def modules():
    print(*sys.modules)

def kernels():
    import probe_kernels
    print(probe_kernels.one() + probe_kernels.two())
'''
KERNELS = """
from learners.kernels import njit

@njit(cache=True)
def one():
    return 1

@njit(cache=True)
def two():
    return 2
"""


@pytest.fixture
def start(tmp_path):
    names = [*re.findall(r"^def (\w+)", PLUG_IN, re.MULTILINE), "absent"]
    commands = "".join(f"probe-{name} = probe:{name}\n" for name in names)
    (tmp_path / "probe.py").write_text(PLUG_IN)
    (tmp_path / "probe_kernels.py").write_text(KERNELS)
    record = tmp_path / "probe-1.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Name: probe\nVersion: 1\n")
    (record / "entry_points.txt").write_text(f"[cogarch.commands]\n{commands}")
    return lambda *arguments, **variables: subprocess.Popen(
        [sys.executable, "-m", "cogarch", *arguments],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)} | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        # A shell's background jobs ignore Ctrl-C, and pass that on.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
    )


@pytest.fixture
def run(start):
    def finish(*arguments, **variables):
        process = start(*arguments, **variables)
        output, messages = process.communicate(timeout=120)
        return process.returncode, output, messages

    return finish


@pytest.mark.parametrize("status", [0, 1])
def test_the_return_value_is_the_status(run, status):
    assert run("probe-status", str(status)) == (status, "", "")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["probe-fail", "source"], "a.soar:3: bad [red]?[2J\n"),
        (["probe-fail", "missing.txt"], "missing.txt: No such file or directory\n"),
        (["probe-status", "seven"], "seven"),
        (["probe-statsu"], "probe-status"),
        (["probe-absent"], "cannot be loaded"),
    ],
)
def test_a_users_mistake_is_a_message_and_status_2(run, arguments, message):
    status, output, messages = run(*arguments)
    assert (status, output) == (2, "")
    assert message in messages
    assert "Traceback" not in messages


def test_help_lists_plug_ins_though_one_is_broken_and_imports_nothing_heavy(run):
    status, output, messages = run("--help", PYTHONPROFILEIMPORTTIME="1")
    assert status == 0
    assert "Exit with a status." in output
    imported = {line.split("|")[-1].strip() for line in messages.splitlines()}
    assert "cyclopts" in imported
    assert imported.isdisjoint({"numpy", "numba", "sklearn", "networkx", "gymnasium", "pandas"})


def test_only_the_invoked_command_is_imported(run):
    imported = run("probe-modules")[1].split()
    assert "probe" in imported
    assert {"scenarios", "numba", "numpy"}.isdisjoint(imported)


@pytest.mark.parametrize("through", ["print", "rich"])
def test_a_closed_pipe_is_quiet(start, through):
    with start("probe-flood", through) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 141)


def test_ctrl_c_is_quiet(start):
    with start("probe-wait") as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == ("", 130)


def test_ctrl_c_inside_a_callback_from_c_is_not_lost(run):
    assert run("probe-swallow") == (130, "", "")


def test_users_text_stays_text_even_on_an_ascii_terminal(run):
    _, output, _ = run("probe-show", "[red]\x1b[2Jé:smile:", PYTHONIOENCODING="ascii")
    assert output.count(r"[red]?[2J\xe9:smile:") == 4


def test_progress_stays_out_of_the_results(run):
    assert run("probe-count") == (0, "0\n1\n2\n", "")
    _, output, messages = run("probe-count", FORCE_COLOR="1", TERM="xterm")
    assert output == "0\n1\n2\n"
    assert "Counting" in messages


def test_compiling_is_announced_once(run):
    assert run("probe-kernels") == (0, "3\n", NOTICE + "\n")
    assert run("probe-kernels") == (0, "3\n", "")
