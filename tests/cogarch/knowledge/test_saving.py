import contextlib
import errno
import json
import os
import random
import resource
import signal
import subprocess
import sys
import tempfile
import time

import pytest

from cogarch import Agent, CogarchError, Knowledge, LearningWarning, Saver
from cogarch.agent import saving
from cogarch.cli.keeping import keeping
from cogarch.impasses import resolver
from tests.worlds import Line

ENDLESS = """
import time
from cogarch import World

class Stairs(World):
    start = 0
    def __init__(self, top):
        self.top = top
    def options(self, step):
        return {"up": {"way": 1}, "down": {"way": -1}}
    def successor(self, step, action):
        time.sleep(0.01 * (self.top > 99))
        return step + 1 if action == "up" else max(step - 1, 0)
    def solved(self, step):
        return step == self.top

WORLDS = {"stairs": Stairs}
"""


@pytest.fixture
def agents():
    """An agent, and one that knows more."""
    old, new = Agent(), Agent()
    old.solve(Line(3, 7))
    new.solve(Line(3, 7))
    new.solve(Line(9, 1))
    return old, new


@contextlib.contextmanager
def room_for(size):
    """Let no file grow past `size`, as on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_200_kills_during_saves_leave_the_old_or_the_new_file(agents, tmp_path):
    file, wholes, dice = tmp_path / "k.zip", [], random.Random(0)
    for agent in agents:
        agent.save(file, overwrite=True)
        wholes.append(file.read_bytes())
    left = set()
    for _ in range(200):
        agents = agents[::-1]
        ready, saving_now = os.pipe()
        if not (child := os.fork()):
            try:
                agents[0].save(file, overwrite=True)
                os.write(saving_now, b".")
                while True:
                    agents[1].save(file, overwrite=True)
                    agents[0].save(file, overwrite=True)
            finally:
                os._exit(1)
        os.close(saving_now)
        os.read(ready, 1)
        time.sleep(dice.uniform(0, 0.012))
        os.kill(child, signal.SIGKILL)
        assert os.waitpid(child, 0)[1] == signal.SIGKILL
        os.close(ready)
        left.add(file.read_bytes())
    assert left == set(wholes)
    assert list(tmp_path.glob(".k.zip.*.tmp")), "no kill came while a file was being written"


@pytest.mark.parametrize("size", [0, 100, 2000])
def test_a_full_disk_leaves_the_old_file_and_nothing_else(agents, tmp_path, size):
    file = tmp_path / "k.zip"
    agents[0].save(file, overwrite=True)
    whole = file.read_bytes()
    with pytest.raises(OSError) as caught, room_for(size):
        agents[1].save(file, overwrite=True)
    assert (caught.value.errno, caught.value.filename) == (errno.EFBIG, str(file))
    assert (file.read_bytes(), list(tmp_path.iterdir())) == (whole, [file])


def test_a_long_run_saves_as_it_goes_and_outlasts_a_full_disk(agents, tmp_path, monkeypatch):
    file = tmp_path / "k.zip"
    Saver(file).save_if_due(agents[0])
    assert not file.exists()
    monkeypatch.setattr(saving, "INTERVAL", -1)
    saver = Saver(file)
    with pytest.warns(LearningWarning, match="will be tried again"), room_for(100):
        saver.save_if_due(agents[0])
    saver.save_if_due(agents[1])
    assert Knowledge.read(file).experience.tally.problems == 2


def test_a_last_save_that_fails_is_rescued(agents, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (tmp_path / "gone").mkdir()
    saver = Saver(tmp_path / "gone" / "k.zip")
    (tmp_path / "gone").rmdir()
    with pytest.raises(FileNotFoundError), pytest.warns(LearningWarning, match="knowledge is in"):
        saver.save(agents[1])
    assert Knowledge.read(*tmp_path.glob("cogarch-*/k.zip")).rules


def test_only_knowledge_that_was_loaded_is_replaced(agents, tmp_path):
    file, other = tmp_path / "k.zip", tmp_path / "other.zip"
    agents[0].save(file)
    agents[0].save(other)
    for loaded in (None, other):
        with pytest.raises(CogarchError, match="did not load"):
            Saver(file, loaded)
    Saver(other, overwrite=True).save(agents[1])
    saver = Saver(file, loaded=file)
    agents[1].save(file, overwrite=True)  # another run, meanwhile
    with pytest.warns(LearningWarning, match="changed by someone else"):
        saver.save(agents[0])
    problems = [Knowledge.read(f).experience.tally.problems for f in (file, other, saver.path)]
    assert problems == [2, 2, 1]


def test_a_path_that_cannot_be_written_is_found_at_once(tmp_path):
    for path in (tmp_path, tmp_path / "no" / "k.zip"):
        with pytest.raises(OSError):
            Saver(path)


def test_ctrl_c_waits_for_a_save(agents, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        Saver(tmp_path / "k.zip").save(agents[1])
    assert Knowledge.read(tmp_path / "k.zip").rules


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_command_that_is_stopped_saves_what_it_has_learned(number, tmp_path):
    (tmp_path / "stairs.py").write_text(ENDLESS)
    command = "solve stairs 3 100000 --plugin stairs.py --save k.zip --json"
    with subprocess.Popen(
        [sys.executable, "-m", "cogarch", *command.split()],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # noqa: PLW1509
    ) as run:
        assert json.loads(run.stdout.readline())["solved"]
        run.send_signal(number)
        assert b"Traceback" not in run.communicate(timeout=60)[1]
    assert run.returncode == 128 + number
    assert Knowledge.read(tmp_path / "k.zip").rules


def test_earlier_learning_is_saved_while_a_long_problem_goes_on(tmp_path, monkeypatch):
    class Long(Line):
        def successor(self, at, step):
            saved.append(file.exists() and len(Knowledge.read(file).rules))
            return at + step

    monkeypatch.setattr(saving, "INTERVAL", -1)
    agent, file, saved = Agent(), tmp_path / "k.zip", []
    agent.solve(Line(3, 7))
    rules = len(agent.rules)
    monkeypatch.setattr(resolver, "PROGRESS_EVERY", 0)
    with keeping(agent, Saver(file)):
        agent.solve(Long(5, 7))
    assert saved[0] == rules > 0
