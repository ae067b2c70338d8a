"""The report, for worlds that give text, a picture or facts."""

import base64
from pathlib import Path

import pytest

from cogarch.cli.main import main
from scenarios.pddl.courier import DOMAIN, problem_text
from tests.browsers import press

WORLDS = """
from cogarch import World

class Stairs(World):
    start = 0
    def options(self, step): return {"up": {"gain": 1}, "down": {"gain": -1}}
    def successor(self, step, way): return step + 1 if way == "up" else max(step - 1, 0)
    def solved(self, step): return step == 3

class Drawn(Stairs):
    def picture(self, step):
        return f'<svg xmlns="http://www.w3.org/2000/svg"><text>on {step}</text></svg>'

class Blank(Stairs):
    def picture(self, step): return None

WORLDS = {"stairs": Stairs, "drawn": Drawn, "blank": Blank}
"""


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("stairs.py").write_text(WORLDS)


def solve(world):
    return main(["solve", world, "--plugin", "stairs.py", "--report", "page.html"])


def test_a_plain_world_is_shown_as_text():
    assert solve("stairs") == 0
    second, end = press("chromium", Path("page.html"), "ArrowRight", "End")
    assert (second["shown"], second["step"], end["shown"]) == ("1", "Step 2 of 3: up", "3")
    assert [(row[0], row[3]) for row in second["options"]] == [("up", "2"), ("down", "4")]


def test_a_world_may_draw_itself(capsys):
    assert solve("drawn") == 0
    [end] = press("chromium", Path("page.html"), "End")
    assert b"on 3" in base64.b64decode(end["shown"].partition(",")[2])
    assert solve("blank") == 2
    assert "picture must give a Picture or SVG text" in capsys.readouterr().err


def test_a_planning_problem_is_shown_by_its_facts():
    Path("domain.pddl").write_text(DOMAIN)
    Path("small.pddl").write_text(problem_text(1, 4, 2))
    arguments = "domain.pddl", "small.pddl", "--frozen", "--report", "page.html"
    assert main(["pddl", "solve", *arguments]) == 0
    first, end = press("chromium", Path("page.html"), "Home", "End")
    assert "This step makes true" in first["shown"]
    assert ("Wanted: " in first["shown"], "Wanted: " in end["shown"]) == (True, False)
