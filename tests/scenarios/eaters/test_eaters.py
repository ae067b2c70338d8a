import io
import subprocess
import sys
from xml.etree import ElementTree

import networkx
import pytest

from cogarch import SoarAgent
from cogarch.cli.main import main
from scenarios.eaters import FORAGER, Eaters, play


@pytest.mark.parametrize("size", [5, 8, 17, 30])
def test_all_food_can_be_reached(size):
    for seed in range(5):
        cells = Eaters(size=size, seed=seed).cells
        assert networkx.is_connected(networkx.grid_2d_graph(size, size).subgraph(cells))


def test_moves_jumps_and_meetings():
    game = Eaters(players=2, size=5)
    game.cells |= {(2, 1): "bonusfood", (2, 3): "normalfood"}
    red, blue = game.eaters.values()
    red.trail, blue.trail = [(1, 1)], [(3, 3)]
    game.order("red", "move", "east")
    game.order("blue", "jump", "east")
    game.end_turn()
    assert (red.cell, red.score, blue.cell, blue.score) == ((2, 1), 10, (3, 3), -5)
    assert game.percepts("red")["my-location"]["east"]["south"]["south"]["content"].value == "eater"
    game.cells = dict.fromkeys(game.cells, "empty")
    game.order("red", "move", "east")
    game.order("blue", "jump", "north")
    game.end_turn()
    assert (red.score, blue.score) == (0, 0)
    assert red.cell != blue.cell


def test_two_agents_clear_one_maze():
    game = Eaters(players=2, size=9, seed=2)
    play(game, {name: SoarAgent(FORAGER) for name in game.eaters}, 1000)
    assert game.over
    assert all(eater.score > 0 for eater in game.eaters.values())


def test_the_command_draws_the_game(tmp_path, capsys):
    assert main(["eaters", "--turns", "5", "--picture", str(tmp_path / "game.svg")]) == 0
    assert "After 5 turns" in capsys.readouterr().out
    circles = ElementTree.parse(tmp_path / "game.svg").findall(".//{*}circle")
    assert len(circles) > 100


def test_the_game_moves_under_the_prompt(capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("run 4\nwhy\nprint --depth 2 i2\n"))
    assert main(["eaters", "--debug"]) == 0
    printed = capsys.readouterr().out
    assert all(words in printed for words in ("Decision 4", "^my-location", "After 3 turns"))


def test_listing_the_command_does_not_load_the_engine():
    script = "import sys, scenarios.eaters.command; assert 'cogarch.engine' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
