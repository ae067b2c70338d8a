"""`--report`, driven by keyboard in headless Chromium, and `cogarch sokoban why`."""

import io
import json
import re
import shutil
import subprocess

import pytest
from bs4 import BeautifulSoup

from cogarch.cli.main import main
from scenarios.sokoban import generate

TITLE = """</script><img src=x onerror="document.title='hit'"> & $data"""
BOARDS = [generate(seed, width=7, height=7, boxes=2) for seed in range(6)]
BROWSER = shutil.which("chromium")
OFFLINE = "--disable-background-networking", "--disable-component-update", "--no-first-run"

# It holds the page in a frame, so that the page runs as it was written, under its own policy.
DRIVER = """<!doctype html><pre id="seen"></pre><script>
function drive(frame) {
  const page = frame.contentDocument, text = (id) => page.getElementById(id).textContent;
  const seen = %s.map((key) => {
    if (key.startsWith("#")) page.querySelector(key).click();
    else page.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    return {
      ...Object.fromEntries(%s.map((id) => [id, text(id)])),
      pieces: [...page.querySelectorAll("#pieces use")].map((each) => each.getAttribute("href")),
      tested: page.getElementById("tested").children.length,
      images: page.images.length,
    };
  });
  document.getElementById("seen").textContent = JSON.stringify(seen);
}
</script><iframe src="report.html" onload="drive(this)"></iframe>"""
READ = ["title", "effort", "step", "summary", "says", "rule", "play", "totals"]


def press(folder, *keys):
    """Return what the page shows after each key, or after a click on each selector."""
    if BROWSER is None:
        pytest.skip("Chromium is not installed")
    driver = folder / "driver.html"
    driver.write_text(DRIVER % (json.dumps(keys), json.dumps(READ)))
    local = "--no-sandbox", "--allow-file-access-from-files", f"--user-data-dir={folder}/profile"
    command = [BROWSER, "--headless", *OFFLINE, *local, "--dump-dom", driver.as_uri()]
    page = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout
    return json.loads(BeautifulSoup(page, "html.parser").find(id="seen").text)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    levels = [
        f"{board}\nTitle: {TITLE if n == 5 else f'board {n}'}" for n, board in enumerate(BOARDS)
    ]
    levels += ["#####\n#$@.#\n#####\nTitle: stuck", "#####\n#@$ #\n#####\nTitle: broken"]
    (folder / "levels.xsb").write_text("\n\n".join(levels))
    outputs = "--report", folder / "report.html", "--save", folder / "known.zip"
    assert run("solve", folder / "levels.xsb", "--percepts", "local", *outputs) == 1
    return folder


def run(*arguments):
    return main(["sokoban", *map(str, arguments)])


def test_the_page_replays_by_keyboard_and_by_mouse(folder):
    keys = "ArrowLeft", "ArrowRight", "End", "Home", "#forward", " ", " ", "i", "ArrowUp"
    first, second, end, home, clicked, playing, paused, impasse, up = press(folder, *keys)
    assert (first["title"], first["totals"]) == ("board 0", "6 of 8 levels solved")
    assert first["step"].startswith("Step 1 of")
    assert second["step"].startswith("Step 2 of")
    assert "#box" in first["pieces"]
    assert end["pieces"] == ["#box-on-goal", "#box-on-goal", "#player"]
    assert home == up == first
    assert clicked == second
    assert (playing["play"], paused["play"]) == ("Pause", "Play")
    assert impasse["title"] == "board 1"
    assert "impasse the learner explored" in impasse["summary"]


def test_the_page_shows_rules_failures_and_titles_as_text(folder):
    keys = "#levels :nth-child(6)", "#says button:nth-child(2)", "ArrowDown", "ArrowDown", "End"
    titled, other, stuck, broken, _ = press(folder, *keys)
    assert (titled["title"], titled["images"]) == (TITLE, 0)
    assert f"sp {{{titled['says'].partition(':')[0]}" in titled["rule"]
    assert titled["tested"] + other["tested"] > 0
    assert other["rule"] != titled["rule"]
    assert "unsolvable" in stuck["summary"]
    assert "1 box and 0 goals" in broken["effort"]


def test_the_page_refers_to_nothing_outside_itself(folder):
    page = BeautifulSoup((folder / "report.html").read_bytes(), "html.parser")
    assert not page.select("[src], link, a")
    assert "default-src 'none'" in page.find("meta", {"http-equiv": True})["content"]


def test_the_report_is_the_same_from_several_processes(folder, tmp_path):
    for jobs in (1, 2):
        known = "--load", folder / "known.zip", "--frozen", "--level", "1-2"
        run(
            "solve", folder / "levels.xsb", *known, "--jobs", jobs, "--report", tmp_path / str(jobs)
        )
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


def test_the_report_never_replaces_an_input(folder, capsys):
    assert run("solve", folder / "levels.xsb", "--report", folder / "levels.xsb") == 2
    assert "--report would replace" in capsys.readouterr().err


def test_why_from_the_command_line(folder, capsys, monkeypatch, tmp_path):
    level = folder / "levels.xsb", "--level", "2", "--load", folder / "known.zip"
    assert run("why", *level, "--step", "1") == 0
    name = re.search(r"(\S+\*\d+): ", capsys.readouterr().out)[1]
    assert run("why", *level, "--step", "1", "--rule", name) == 0
    assert f"{name} matches at step 1" in capsys.readouterr().out
    picture = tmp_path / "rule.svg"
    assert main(["why", str(folder / "known.zip"), "--rule", name, "--picture", str(picture)]) == 0
    assert "problem spaces of levels.xsb board" in capsys.readouterr().out
    assert name in picture.read_text(encoding="utf-8")
    monkeypatch.setattr("sys.stdin", io.StringIO(f"break rule {name}\nrun\n"))
    assert run("debug", *level) == 0
    assert f"{name} fired" in capsys.readouterr().out
    assert run("why", folder / "levels.xsb") == 2
    assert "choose one with --level" in capsys.readouterr().err
