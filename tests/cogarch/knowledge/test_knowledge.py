import io
import json
import pickle
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest

from cogarch import (
    Agent,
    Boosted,
    Knowledge,
    KnowledgeError,
    LearnedRule,
    LearningWarning,
    OptionRule,
    PaperCompiler,
    Rewards,
    function,
)
from cogarch.cli.main import main
from cogarch.knowledge import archive
from cogarch.knowledge.layout import VERSION
from cogarch.plugins import Plugin
from learners import RGoalLearner
from scenarios.sokoban import Sokoban
from scenarios.sokoban.generator import generate
from tests.worlds import Line, Roads, rule

pytestmark = pytest.mark.filterwarnings("ignore::cogarch.LearningWarning")


@pytest.fixture
def file(tmp_path):
    agent = Agent()
    agent.solve(Line(3, 7))
    agent.save(tmp_path / "k.zip")
    return tmp_path / "k.zip"


def repack(file, changes, method=zipfile.ZIP_DEFLATED):
    """Unpack the file, change some members, and pack it anew, as a person would."""
    with zipfile.ZipFile(file) as old:
        members = {name: old.read(name) for name in old.namelist()}
    with zipfile.ZipFile(file, "w", method) as new:
        for name, data in members.items():
            if (changed := changes.get(name, bytes)(data)) is not None:
                new.writestr(name, changed)


def in_json(**changes):
    return lambda data: json.dumps(json.loads(data) | changes)


def in_array(change):
    def changed(data):
        np.save(buffer := io.BytesIO(), change(np.load(io.BytesIO(data))), allow_pickle=True)
        return buffer.getvalue()

    return changed


class Slippery(Line):
    chance = True

    def successor(self, at, step):
        return at if self.dice.random() < 0.2 else at + step


class OneWay(Line):
    reversible = False


def lines(kind):
    return [kind(3, 7), kind(9, 5), kind(2, 4), kind(8, 6)]


def levels(count, **settings):
    boards = (generate(seed, width=7, height=7, boxes=2) for seed in range(count))
    return [Sokoban(board, **settings) for board in boards]


@pytest.mark.parametrize(
    ("worlds", "settings"),
    [
        (lambda: lines(Line), {}),
        (lambda: lines(Slippery), {}),
        (lambda: [OneWay(3, 5) for _ in range(8)], {}),
        (lambda: [Roads("ab ac bd cz"), Roads("ad ae ez df"), Roads("ag ah hc cz")], {}),
        (lambda: levels(6), {}),
        (lambda: [Line(3, 7), Line(9, 5)], {"compiler": "paper"}),
        (lambda: levels(2, moves=True), {"learner": "rgoal"}),
    ],
    ids=["plain", "chance", "one way", "new words", "sokoban", "paper", "rgoal"],
)
def test_learning_goes_on_exactly_as_without_a_save_and_a_load(worlds, settings, tmp_path):
    steady, resumed = Agent(seed=5, **settings), Agent(seed=5, **settings)
    for world, twin in zip(worlds(), worlds(), strict=True):
        one, other = steady.solve(world), resumed.solve(twin)
        assert (one.actions, one.expanded) == (other.actions, other.expanded)
        resumed.save(tmp_path / "resumed.zip")
        resumed = Agent.load(tmp_path / "resumed.zip", seed=5, **settings)
    steady.save(tmp_path / "steady.zip")
    assert steady.rules
    assert (tmp_path / "steady.zip").read_bytes() == (tmp_path / "resumed.zip").read_bytes()


def test_the_steps_in_a_world_that_cannot_be_put_back_are_kept(tmp_path):
    agent = Agent()
    steps = len(agent.solve(OneWay(3, 5)).steps)
    agent.save(tmp_path / "k.zip")
    assert len(Knowledge.read(tmp_path / "k.zip").experience.history.record) == steps


def test_a_frozen_agent_that_has_not_unpacked_its_cases_can_be_pickled(file, tmp_path):
    pickle.loads(pickle.dumps(Agent.load(file, frozen=True))).save(tmp_path / "again.zip")
    assert (tmp_path / "again.zip").read_bytes() == file.read_bytes()


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_file_of_each_format_still_loads(version, tmp_path):
    """The files are never written again. Each has every kind of member that its format has."""
    old = Path(__file__).with_name("formats") / f"format-{version}.zip"
    known = Knowledge.read(old)
    assert (known.plugins, known.functions, known.rules[0].name) == (
        ["size-of"],
        ["size-of"],
        "planted",
    )
    assert known.experience.subroutines
    assert len(known.experience.history.record)
    agent = Agent.load(old, plugins=[function(name="size-of")(lambda word: 0)])
    assert agent.solve(Line(10, 2)).impasses == []
    assert agent.solve(OneWay(3, 5)).solved
    agent.compile()
    agent.save(tmp_path / "new.zip")
    assert Knowledge.read(tmp_path / "new.zip").experience.titles[0] == "first"


def test_one_damaged_byte_anywhere_is_noticed(file):
    whole, random = file.read_bytes(), np.random.default_rng(0)
    for place in range(len(whole)):
        damaged = bytearray(whole)
        damaged[place] = (
            0 if damaged[place] and place % 2 else damaged[place] ^ 1 << random.integers(8)
        )
        file.write_bytes(damaged)
        with pytest.raises(KnowledgeError, match=r"k\.zip: "):
            Knowledge.read(file)


def test_a_file_cut_short_anywhere_is_refused(file):
    whole = file.read_bytes()
    for size in [*range(2, len(whole), 7), *range(len(whole) - 100, len(whole))]:
        file.write_bytes(whole[:size])
        with pytest.raises(KnowledgeError, match="cut short"):
            Knowledge.read(file)


@pytest.mark.parametrize(
    ("data", "reason"), [(b"", "is empty"), (b"sp {rule}", "not a knowledge file")]
)
def test_a_file_that_is_no_zip_is_refused(file, data, reason):
    file.write_bytes(data)
    with pytest.raises(KnowledgeError, match=reason):
        Agent.load(file)


@pytest.mark.parametrize(
    ("member", "change", "reason"),
    [
        ("manifest.json", lambda _: None, "a zip file, but not a knowledge file"),
        ("manifest.json", in_json(format="other"), "a zip file, but not a knowledge file"),
        ("manifest.json", in_json(version=3, percepts=None), "newer cogarch, in format 3"),
        ("manifest.json", in_json(tally={"problems": -1}), "-1 is no count"),
        ("manifest.json", in_json(plugins=["os"]), "plug-ins that are missing: os"),
        ("evidence.json", lambda _: "[" * 100_000, "damaged"),
        ("titles.json", lambda _: "[]", "do not fit together"),
        ("rules.soar", lambda text: text + b"source /etc/passwd", "rules.soar:.*expected a rule"),
        ("rules.soar", lambda _: "sp {r (state <s> ^io) --> (exec ls)}", "runs outside code"),
        ("exact/rows.npy", in_array(lambda rows: rows + 9), "value that its percept cannot take"),
        ("exact/rows.npy", in_array(lambda rows: rows[:, :1]), "a column for each percept"),
        ("exact/rows.npy", in_array(lambda rows: rows.astype(object)), "allow_pickle=False"),
        (
            "exact/rows.npy",
            lambda data: data.replace(b"), }" + b" " * 12, b"000000000000), }"),
            "malformed",
        ),
        ("exact/weights.npy", in_array(lambda weights: weights * np.nan), "do not fit together"),
        ("exact/counts.npy", lambda _: None, "malformed"),
    ],
)
def test_foreign_newer_and_malformed_files_are_refused_with_the_reason(
    file, member, change, reason
):
    repack(file, {member: change})
    with pytest.raises(KnowledgeError, match=reason):
        Agent.load(file)


def test_an_oversized_file_is_refused_before_it_is_unpacked(file):
    whole = file.read_bytes()
    for member, size, reason in [
        (b"examples.npy", 2**31 + 1, "unpacks to more"),
        (b"titles.json", 2**29, "more text"),
    ]:
        entry = whole.rindex(member) - 22  # where the zip's directory gives the unpacked size
        file.write_bytes(whole[:entry] + size.to_bytes(4, "little") + whole[entry + 4 :])
        with pytest.raises(KnowledgeError, match=reason):
            Knowledge.read(file)
    file.write_bytes(whole)
    repack(file, {}, zipfile.ZIP_BZIP2)
    with pytest.raises(KnowledgeError, match="another method"):
        Knowledge.read(file)
    with file.open("r+b") as sparse:
        sparse.truncate(2**31 + 1)
    with pytest.raises(KnowledgeError, match="larger than"):
        Knowledge.read(file)
    file.unlink()


def test_what_could_not_be_loaded_never_replaces_a_file(file, monkeypatch):
    agent, whole = Agent.load(file), file.read_bytes()
    monkeypatch.setattr(archive, "MOST_UNPACKED", 100)
    with pytest.raises(KnowledgeError, match="unpacks to more"):
        agent.save(file)
    assert file.read_bytes() == whole


def test_knowledge_about_other_percepts_is_refused(file, tmp_path):
    with pytest.raises(KnowledgeError, match="percepts ahead, but this world gives from, to"):
        Agent.load(file).solve(Roads("az"))
    with pytest.raises(KnowledgeError, match="of a plain world, but this world gives sokoban"):
        Agent.load(file).solve(Sokoban("#@$.#"))
    agent = Agent()
    agent.solve(Sokoban("#@$.#", "local"))
    agent.save(file)
    for world in (Sokoban("#@$.#", "informed"), Sokoban("#@$.#", "local", moves=True), Line(1, 2)):
        with pytest.raises(KnowledgeError, match="about the percepts sokoban/pushes/local"):
            Agent.load(file).solve(world)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_rules_can_be_edited_by_hand(file, encoding):
    known = [each.name for each in Agent.load(file).rules]
    mine = rule("mine", "^ahead 1", ">")
    repack(
        file,
        {"rules.soar": lambda text: (text.decode() + mine).replace("\n", "\r\n").encode(encoding)},
    )
    assert [each.name for each in Agent.load(file).rules] == ["mine", *known]


def test_odd_words_and_numbers_come_back_as_they_were(tmp_path):
    words = ["", "a b", "1", "|}{\\", "line\r\nend", "naïve", "<o>", "\0", "\udc80"]

    class Odd(Line):
        def options(self, at):
            seen = {
                step: words[at % len(words)] if step > 0 else "back" for step in super().options(at)
            }
            return {
                (step,): {"odd word": seen[step], "tiny": at * 1e-300 if step > 0 else -np.inf}
                for step in seen
            }

        def successor(self, at, step):
            return at + step[0]

    agent = Agent()
    agent.solve(Odd(0, 11), "title \udc80")
    for number, word in enumerate(agent.percepts[agent.percepts.columns["odd word"]].values):
        agent.rulebook.plant([OptionRule.of(f"r{number}*", {"odd word": word}, 0.1).production()])
    agent.save(tmp_path / "k.zip")
    loaded = Agent.load(tmp_path / "k.zip")
    assert [r.production for r in loaded.rules] == [r.production for r in agent.rules]
    assert list(loaded.percepts) == list(agent.percepts)


def test_a_file_that_holds_no_knowledge_is_not_saved_over(tmp_path):
    (levels := tmp_path / "levels.txt").write_text("my levels")
    with zipfile.ZipFile(photos := tmp_path / "photos.zip", "w") as other:
        other.writestr("manifest.json", "[1")
    for path in (levels, photos):
        before = path.read_bytes()
        with pytest.raises(KnowledgeError, match="holds no knowledge"):
            Agent().save(path)
        assert path.read_bytes() == before
    Agent().save(levels, overwrite=True)
    assert Knowledge.read(levels).rules == []


def test_knowledge_that_was_not_loaded_is_kept_beside_the_new_file(file):
    before, fresh = file.read_bytes(), Agent()
    with pytest.warns(LearningWarning, match=r"kept in .*k\.old-1\.zip"):
        fresh.save(file)
    assert file.with_name("k.old-1.zip").read_bytes() == before
    Agent().save(file)  # the same script again
    for agent in (fresh, Agent.load(file)):
        agent.save(file, overwrite=True)
        agent.solve(Line(2, 9))
        agent.save(file)
    assert sorted(path.name for path in file.parent.iterdir()) == ["k.old-1.zip", "k.zip"]


def test_a_rule_that_was_edited_counts_as_the_users(file):
    def edit(text):
        return re.sub(rb"= -?\d+\.\d+", b"=   9.125", text, count=1).replace(b"    ", b"\t")

    repack(file, {"rules.soar": edit})
    agent = Agent.load(file, repair=False)
    assert [each.planted for each in agent.rules] == [True] + [False] * (len(agent.rules) - 1)
    agent.compile()
    assert "9.125" in str(agent.rules[0])


def test_the_file_remembers_how_it_learns(tmp_path):
    settings = {
        "learner": RGoalLearner(situations=7),
        "compiler": PaperCompiler(least=3),
        "rewards": Rewards(discount=0.5),
        "repair": False,
    }
    Agent(**settings).save(file := tmp_path / "k.zip")
    Agent.load(file, frozen=True).save(file)
    assert {name: getattr(Agent.load(file).learning, name) for name in settings} == settings
    assert Agent.load(file, compiler="boosted").learning.compiler == Boosted()


def test_the_command_goes_on_with_the_files_compiler(tmp_path):
    (levels := tmp_path / "l.txt").write_text("######\n#@$ .#\n#    #\n#    #\n######\n")
    solve = ["sokoban", "solve", str(levels), "--save", str(file := tmp_path / "k.zip")]
    assert main([*solve, "--compiler", "paper"]) == main([*solve, "--load", str(file)]) == 0
    assert Agent.load(file).learning.compiler == PaperCompiler()


def test_format_1_shows_the_papers_compiler_by_its_rules(tmp_path):
    agent = Agent(compiler="paper")
    agent.solve(Line(3, 7))
    agent.save(file := tmp_path / "k.zip")
    repack(file, {"manifest.json": in_json(version=1, settings=None)})
    assert Agent.load(file).learning.compiler == PaperCompiler()


def test_rules_of_a_compiler_that_is_not_at_hand_are_not_replaced(tmp_path):
    class Rote:
        def compile(self, cases, percepts, random):
            return [LearnedRule(OptionRule.of("onward", {"ahead": 1}, 1.0))]

    agent = Agent(compiler=Rote())
    agent.solve(Line(3, 7))
    agent.save(file := tmp_path / "k.zip")
    with pytest.warns(LearningWarning, match="made by a Rote"):
        agent = Agent.load(file)
    agent.solve(Line(11, 0))
    assert [each.name for each in agent.rules] == ["onward"]
    offer = Plugin("mine", parts={"compilers": {"rote": Rote}})
    assert isinstance(Agent.load(file, plugins=offer).learning.compiler, Rote)
