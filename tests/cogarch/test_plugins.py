import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cogarch import Agent, CogarchError, KnowledgeError
from cogarch.cli.main import main
from tests.worlds import Roads

EXAMPLE = Path(__file__).parents[2] / "examples" / "hanoi"
LEVELS = "; one\n#####\n#@$.#\n#####\n\n; two\n#####\n#@  #\n# $ #\n#  .#\n#####\n"
MINE = """
from cogarch import Boosted, Sweep, function, production
from scenarios.sokoban.percepts import LOCAL, PlainSense

@function
def twice(number):
    return 2 * number

@production
def never_right(way):
    return "reject" if way == "right" else None

RULES = "sp {from-text (state <s> ^operator <o> +) --> (<s> ^operator <o> = 0)}"
WAYS = PlainSense("way", ("up", "down", "left", "right"), lambda board, cell, way: way)
PERCEPTS = {"mine": (*LOCAL, WAYS)}
LEARNERS = {"thorough": Sweep(converge=True)}
COMPILERS = {"small": Boosted(trees=2)}
"""
NOT_C = "from cogarch import production\n@production\ndef avoid(to):\n    return {}\n"


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cogarch(capfd):
    def run(command):
        status = main(command.split())
        return status, *capfd.readouterr()

    return run


def results(out, *keys):
    return [tuple(json.loads(line)[key] for key in keys) for line in out.splitlines()]


def test_the_example_package_installs_and_its_rules_solve_eight_disks(tmp_path):
    shutil.copytree(EXAMPLE, "source")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--no-index", "--target", "site", "./source"], check=True)
    path = os.pathsep.join(filter(None, [str(tmp_path / "site"), os.getenv("PYTHONPATH")]))

    def cogarch(command):
        words = [sys.executable, "-m", "cogarch", *command.split()]
        environment = os.environ | {"PYTHONPATH": path}
        return subprocess.run(words, env=environment, capture_output=True, text=True, check=False)

    assert cogarch("solve hanoi 3 4 --plugin hanoi --save k.zip").returncode == 0
    assert "missing: cogarch_hanoi" in cogarch("solve hanoi 8 --load k.zip").stderr
    ran = cogarch("solve hanoi 8 --plugin cogarch_hanoi --load k.zip --frozen --json")
    [(solved, impasses, actions)] = results(ran.stdout, "solved", "impasses", "actions")
    assert (solved, impasses, len(actions)) == (True, 0, 255)


def test_the_examples_world_needs_no_production_for_that(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    from cogarch_hanoi import Hanoi

    agent = Agent()
    assert [len(agent.solve(Hanoi(disks)).impasses) for disks in (3, 4)] == [1, 1]
    episode = agent.solve(Hanoi(8))
    assert (len(episode.actions), episode.impasses) == (255, [])


def test_a_plug_in_file_serves_sokoban_in_every_process(cogarch):
    Path("mine.py").write_text(MINE)
    Path("levels.txt").write_text(LEVELS + "\n; three\n#####\n#.$@#\n#####\n")
    solve = "sokoban solve levels.txt --json --plugin mine.py"
    expected = [(False,), (False,), (True,)]
    _, out, _ = cogarch(f"{solve} --percepts mine --learner thorough --compiler small --save k.zip")
    assert results(out, "solved") == expected
    _, out, _ = cogarch(f"{solve} --load k.zip --frozen --jobs 2")
    assert results(out, "solved") == expected
    status, _, err = cogarch("sokoban solve levels.txt --load k.zip")
    assert (status, "k.zip needs plug-ins that are missing: mine" in err) == (2, True)


def test_an_export_has_the_users_soar_rules_and_names_the_python_ones(cogarch):
    Path("mine.py").write_text(MINE)
    Path("more.soar").write_text("sp {more (state <s> ^io) --> (write hello)}")
    Agent(plugins=["mine.py"]).save("k.zip")
    status, out, err = cogarch("rules k.zip --soar")
    assert (status, "missing: mine" in err, "'never-right' is left out" in out) == (0, True, True)
    _, out, err = cogarch("rules k.zip --soar --plugin mine.py --rules more.soar")
    assert "missing" not in err
    assert [out.count(text) for text in ("sp {from-text", "sp {more", "'never-right' is left")] == [
        1
    ] * 3


def test_a_soar_program_can_call_a_plug_in(cogarch):
    Path("mine.py").write_text(MINE)
    Path("main.soar").write_text("sp {tell (state <s> ^n <n>) --> (write (twice <n>)) (halt)}")
    Path("more.soar").write_text("sp {give (state <s> ^io) --> (<s> ^n (twice 2))}")
    _, out, _ = cogarch("run main.soar --plugin mine.py --rules more.soar --json")
    assert results(out, "output") == [("8",)]


def test_loading_names_missing_plug_ins_and_runs_none(monkeypatch, tmp_path):
    Path("loud.py").write_text(NOT_C.format("None") + "open('ran', 'w').close()")
    Path("quiet.py").write_text("from cogarch import Sweep\nLEARNERS = {'mine': Sweep}")
    Agent(plugins=["loud.py", "quiet.py"], learner="mine").save("k.zip")
    Path("ran").unlink()
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(KnowledgeError, match=r"missing: loud\. "):
        Agent.load("k.zip")
    assert not Path("ran").exists()
    assert Agent.load("k.zip", plugins=[Path("loud.py")]).knowledge.plugins == ["loud"]


def test_files_of_one_name_are_kept_apart_and_may_import_their_neighbours():
    for folder in "bc":
        Path(folder).mkdir()
        Path(folder, f"beside_{folder}.py").write_text(f"PLACE = {folder!r}")
        text = NOT_C.format("'reject' if to == PLACE else None")
        Path(folder, "random.py").write_text(f"from beside_{folder} import PLACE\n{text}")
    agents = [Agent(plugins=[f"{folder}/random.py"]) for folder in "bc"]
    assert [agent.solve(Roads("ab ac bz cz")).actions[0] for agent in agents] == ["ac", "ab"]
    assert Agent().solve(Roads("ab bc cz")).solved
    agents[0].remove_plugin("b/random.py")
    assert agents[0].solve(Roads("ab bz")).solved


def test_a_plug_in_with_a_mistake_adds_nothing():
    Path("half.py").write_text(NOT_C.format("'reject'") + "RULES = 'sp {broken'")
    agent = Agent()
    with pytest.raises(CogarchError, match="RULES of half"):
        agent.add_plugin("half.py")
    assert (agent.plugins, agent.solve(Roads("az")).solved) == ([], True)


@pytest.mark.parametrize(
    ("text", "command", "message"),
    [
        ("", "solve roads --plugin absent.py", "absent.py: there is no such file"),
        ("", "solve roads --plugin p", "no plug-in or module 'p': did you mean p.py?"),
        ("", "solve roads --plugin no.such.module", "no plug-in or module"),
        ("", "solve roads --plugin p.py", "p offers nothing"),
        ("def f(:", "solve roads --plugin p.py", "p.py:1:7: SyntaxError"),
        ("\nimport absent", "solve roads --plugin p.py", "p.py:2: ModuleNotFoundError"),
        ("WORLDS = [1]", "solve roads --plugin p.py", "p.WORLDS must be a dict"),
        ("{roads}", "solve raods az --plugin p.py", "did you mean roads?"),
        ("{roads}", "solve roads --plugin p.py", "without a problem after its name"),
        ("WORLDS = dict(n=int)", "solve n 1 --plugin p.py", "not a World"),
        (
            NOT_C.format("1 / 0") + "{roads}",
            "solve roads az --plugin p.py",
            "p.py:4: ZeroDivisionError: division by zero\n    return 1 / 0\nin the rule avoid",
        ),
    ],
)
def test_a_users_mistake_gets_a_message_and_no_traceback(cogarch, text, command, message):
    roads = "from tests.worlds import Roads\nWORLDS = {'roads': Roads}"
    Path("p.py").write_text(text.replace("{roads}", roads))
    status, out, err = cogarch(command)
    assert (status, out) == (2, "")
    assert message in err
