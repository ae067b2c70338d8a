"""`cogarch pddl solve`, and a domain in an experiment."""

import json
from pathlib import Path

import pytest

from cogarch import read_scenario
from cogarch.cli.main import main
from scenarios.pddl.courier import DOMAIN, problem_text
from tests.replay import valid
from tests.scenarios.pddl import test_reading as lamps

TINY = ["t1.pddl", "t2.pddl", "t3.pddl"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("courier")
    (folder / "domain.pddl").write_text(DOMAIN)
    sizes = {"t1.pddl": (4, 2), "t2.pddl": (5, 3), "t3.pddl": (6, 3), "large.pddl": (80, 40)}
    for name, size in sizes.items():
        (folder / name).write_text(problem_text(name, *size))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        assert main(["pddl", "solve", "domain.pddl", *TINY, "--save", "k.zip"]) == 0
    return folder


@pytest.fixture
def solve(folder, monkeypatch, capsys):
    monkeypatch.chdir(folder)
    capsys.readouterr()

    def run(*words, domain="domain.pddl"):
        status = main(["pddl", "solve", domain, *words, "--json"])
        out, err = capsys.readouterr()
        return status, [*map(json.loads, out.splitlines())], err

    return run


def test_rules_from_tiny_problems_solve_a_large_one_without_search(solve):
    status, [result], _ = solve("large.pddl", "--load", "k.zip", "--frozen", "--plans", "plans")
    fields = ["problem", "solved", "plan", "expanded", "impasses", "seconds", "reason"]
    assert (status, [*result], result["impasses"]) == (0, fields, 0)
    assert result["expanded"] == len(result["plan"])
    assert valid("domain.pddl", "large.pddl", result["plan"])
    written = Path("plans/large.plan").read_text().splitlines()
    assert written == [*result["plan"], f"; cost = {len(result['plan'])} (unit cost)"]


def test_the_rules_are_few_and_in_words(solve, capsys):
    assert main(["rules", "k.zip"]) == 0
    policy = capsys.readouterr().out.split("\n\n")[1].splitlines()
    assert len(policy) <= 8
    assert any("walk(?here, ?there)" in line and "(by street)" in line for line in policy)


def test_limits_and_a_malformed_problem(solve):
    Path("bad.pddl").write_text("(define (problem bad) (:domain courier) (:goal (lost)))")
    status, results, err = solve("large.pddl", "bad.pddl", "t1.pddl", "--frozen", "--budget", "200")
    assert (status, [each["reason"] for each in results]) == (1, ["budget", "invalid", None])
    assert "bad.pddl:1:49: there is no predicate lost" in err
    assert solve("large.pddl", "--frozen", "--seconds", "0.001")[1][0]["reason"] == "budget"


def test_a_problem_with_no_plan_is_called_so(solve):
    Path("cut.pddl").write_text(
        problem_text(0, 2, 1).replace("(street h0 h1)", "").replace("(street h1 h0)", "")
    )
    assert solve("cut.pddl", "--load", "k.zip", "--frozen")[1][0]["reason"] == "unsolvable"


def test_knowledge_of_another_domain_is_refused_though_it_has_the_same_name(solve):
    Path("lamps.pddl").write_text(lamps.DOMAIN.replace("lamps", "courier"))
    Path("evening.pddl").write_text(lamps.PROBLEM.replace("lamps", "courier"))
    status, results, err = solve("evening.pddl", "--load", "k.zip", domain="lamps.pddl")
    assert (status, results, "knowledge is about pddl/courier" in err) == (2, [], True)
    assert solve("evening.pddl", "--frozen", "--plans", "plans", domain="lamps.pddl")[0] == 0
    assert Path("plans/evening.plan").read_text().endswith("; cost = 3.5 (general cost)\n")


def test_a_plan_replaces_nothing_but_a_plan(solve):
    Path("notes").mkdir()
    Path("notes/t1.plan").write_text("my own notes")
    assert solve("t1.pddl", "--frozen", "--plans", "notes")[0] == 2
    assert Path("notes/t1.plan").read_text() == "my own notes"


def test_a_domain_is_a_world_for_experiments(solve):
    Path("e.toml").write_text(
        'world = "pddl"\nseeds = 1\n[settings]\nload = "k.zip"\n'
        '[[stages]]\nlevels = "."\npick = ["large", "t2.pddl"]\nfrozen = true\n'
    )
    levels = read_scenario("e.toml").run().levels
    assert (levels["level"], levels["solved"], levels["impasses"]) == (
        ["large", "t2"],
        [True] * 2,
        [0, 0],
    )


def test_the_example_is_solved_from_its_folder_in_natural_order(solve, tmp_path, capsys):
    assert main(["pddl", "example", str(tmp_path)]) == 0
    (tmp_path / "small/p1.pddl").rename(tmp_path / "small/p10.pddl")
    (domain := tmp_path / "small/courier.pddl").write_text((tmp_path / "domain.pddl").read_text())
    capsys.readouterr()
    status, results, _ = solve(str(tmp_path / "small"), "--frozen", domain=str(domain))
    names = [Path(result["problem"]).stem for result in results]
    assert (status, names) == (0, [f"p{n}" for n in (2, 3, 4, 5, 6, 7, 8, 10)])


def test_a_folder_without_problems_is_refused(solve, tmp_path):
    status, _, err = solve(str(tmp_path))
    assert (status, "has no problem files" in err) == (2, True)


def test_the_example_replaces_no_file_of_the_users(tmp_path):
    assert main(["pddl", "example", str(tmp_path)]) == main(["pddl", "example", str(tmp_path)]) == 0
    (tmp_path / "domain.pddl").write_text("mine")
    assert main(["pddl", "example", str(tmp_path)]) == 2
    assert (tmp_path / "domain.pddl").read_text() == "mine"
