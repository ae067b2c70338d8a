"""`--report`, driven in headless browsers, and `cogarch sokoban why`."""

import io
import re

import pytest
from bs4 import BeautifulSoup

from cogarch import Agent
from cogarch.cli.main import main
from scenarios.sokoban import Sokoban, generate
from tests.browsers import BROWSERS, press

TITLE = """</script><img src=x onerror="document.title='hit'"> & $data"""
UP = "sp {up (state <s> ^operator <o> +) (<o> ^direction up) --> (<s> ^operator <o> >)}"
AT_A_WALL = """sp {wall (state <s> ^operator <o> +) (<o> ^target goal ^ahead1 wall)
    --> (<s> ^operator <o> = 5)}"""
BOARDS = [generate(seed, width=7, height=7, boxes=2) for seed in range(6)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    levels = [
        f"{board}\nTitle: {TITLE if n == 5 else f'board {n}'}" for n, board in enumerate(BOARDS)
    ]
    levels += ["#####\n#$@.#\n#####\nTitle: stuck", "#####\n#@$ #\n#####\nTitle: broken"]
    (folder / "levels.xsb").write_text("\n\n".join(levels))
    outputs = "--report", folder / "report.html", "--save", folder / "known.zip"
    settings = "--percepts", "local", "--without", "subgoals"  # so that several have an impasse
    assert run("solve", folder / "levels.xsb", *settings, *outputs) == 1
    return folder


def run(*arguments):
    return main(["sokoban", *map(str, arguments)])


@pytest.mark.parametrize("browser", BROWSERS)
def test_the_page_replays_by_keyboard_and_by_mouse(folder, browser):
    keys = "ArrowLeft", "ArrowRight", "End", "Home", "#forward", " ", " ", "i", "ArrowUp"
    keys += "ArrowRight", "#search", "ArrowDown", "ArrowRight", "reload", "#by-searched"
    seen = press(browser, folder / "report.html", *keys, "#hardest p:last-child button")
    first, second, end, home, clicked, playing, paused, impasse, up, *seen = seen
    assert (first["title"], first["totals"]) == (
        "board 0 levels.xsb",
        "6 of 8 levels of levels.xsb solved",
    )
    assert first["step"].startswith("Step 1 of")
    assert second["step"].startswith("Step 2 of")
    assert "#box" in first["pieces"]
    assert end["pieces"] == ["#box-on-goal", "#box-on-goal", "#player"]
    assert home == up == first
    assert clicked == second
    assert (playing["play"], paused["play"]) == ("Pause", "Play")
    assert impasse["title"] == "board 1 levels.xsb"
    assert "impasse the learner explored" in impasse["background"]
    assert "more studied afterwards" in first["effort"]

    planned, search, _, before, reloaded, by_effort, hardest = seen
    assert planned["summary"].startswith("The search at step 1 chose")
    assert search == first
    assert reloaded == before
    efforts = [int(row[2].replace(",", "")) for row in by_effort["problems"]]
    assert efforts == sorted(efforts, reverse=True) != [row[2] for row in first["problems"]]
    assert f"{efforts[0]:,} states searched" in hardest["effort"]


@pytest.mark.parametrize("browser", BROWSERS)
def test_the_page_shows_rules_failures_and_titles_as_text(folder, browser):
    keys = "#problems tr:nth-child(6)", "#says button:nth-child(2)", "ArrowDown"
    titled, other, stuck, broken = press(browser, folder / "report.html", *keys, "ArrowDown")
    assert (titled["title"], titled["images"]) == (f"{TITLE} levels.xsb", 0)
    assert f"sp {{{titled['says'][0][1].partition(':')[0]}" in titled["rule"]
    assert titled["tested"] + other["tested"] > 0
    assert other["rule"] != titled["rule"]
    assert "unsolvable" in stuck["summary"]
    assert not stuck["clipped"]
    assert "1 box and 0 goals" in broken["effort"]


@pytest.mark.parametrize("browser", BROWSERS)
def test_a_subgoal_is_named_drawn_and_explained_at_each_of_its_pushes(tmp_path, browser):
    agent = Agent()
    agent.add_rules(AT_A_WALL, advice=True)
    agent.save(known := tmp_path / "known.zip")
    (level := tmp_path / "hall.xsb").write_text("########|#      #|#@$   .#|#      #|########")
    assert run("solve", level, "--load", known, "--frozen", "--report", tmp_path / "page.html") == 0
    keys = "Home", "#options tr:last-child", "ArrowRight", "#began"
    first, rival, second, back = press(browser, tmp_path / "page.html", *keys)
    chose = "The learned rules chose: they put bring 2,2 to 6,2 first."
    assert first["summary"].startswith(chose)
    assert first["options"][0] == ["bring 2,2 to 6,2", "chosen", "+5.00", "1"]
    assert first["value"] == "Choices to goal"
    assert first["cells"] == [[6, 2], [7, 2]]  # the rule saw the last push, not the first
    assert ("picked" in first["routes"], "picked" in rival["routes"]) == (False, True)
    assert "step 2 of the 4 of the subgoal bring 2,2 to 6,2" in second["summary"]
    assert second["background"].startswith(f"At step 1: {chose}")
    assert "chosen" in second["routes"]
    assert back == first


def test_the_votes_that_are_shown_add_up_to_the_advice(folder, tmp_path):
    agent = Agent()
    for n, test in enumerate(["name push", "target", "left1", "right1", "ahead1"], 1):
        conditions = f"(state <s> ^operator <o> +) (<o> ^{test})"
        agent.add_rules(f"sp {{r{n}x {conditions} --> (<s> ^operator <o> = {n})}}", advice=True)
    agent.save(known := tmp_path / "known.zip")
    options = "--level", 1, "--load", known, "--frozen", "--report", tmp_path / "page.html"
    run("solve", folder / "levels.xsb", *options)
    few, every = press("chromium", tmp_path / "page.html", "Home", "#rest")
    assert few["options"][0][2] == "+15.00"
    assert [number for number, _ in few["says"]] == ["+5", "+4", "+3", "+3.00"]
    assert [number for number, _ in every["says"]] == ["+5", "+4", "+3", "+2", "+1", ""]


def test_on_a_phone_the_board_stays_in_view_beside_the_rules(folder):
    keys = "#problems tr:nth-child(6)", "scroll"
    _, page = press("chromium", folder / "report.html", *keys, size=(390, 700))
    assert page["rule"]
    assert 0 <= page["stage"]["top"] < page["stage"]["bottom"] < 350
    assert page["stage"]["right"] <= 390


def test_an_agent_that_stops_on_arrival_shows_only_the_options_that_it_has():
    agent = Agent(rehearse=False, frozen=True)
    agent.add_rules(UP)
    assert not agent.solve(Sokoban("####|#  #|#$ #|#@.#|####")).solved
    assert agent.why().candidates == []


def test_withdrawn_advice_says_how_far_it_came():
    agent = Agent(frozen=True)
    agent.add_rules(UP, advice=True)
    agent.solve(Sokoban("#####|#   #|#   #|# $.#|#@  #|#####"))
    assert "after 2 steps (up at 2,3; up at 2,2)" in agent.why(1).summary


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
