from pathlib import Path

import pytest

from cogarch.engine import Engine
from cogarch.engine.settings import Settings
from cogarch.errors import SourceError, SourceWarning
from cogarch.language import load, read_program, read_text


def rule(name, flag=""):
    return f"sp {{{name} {flag} (state <s> ^{name}) --> (<s> ^seen |{name}|)}}\n"


def loaded(text):
    engine = Engine()
    load(engine, read_text(text))
    return engine


def names(engine):
    return [each.name for each in engine.recognition]


@pytest.fixture
def save(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save(name, text):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
        return name

    return save


@pytest.mark.parametrize(
    ("text", "changes"),
    [
        ("chunk always # why ; chunk never", {"chunking": "always"}),
        ("learn -e; learn --off", {}),
        ("learn --on --bottom-up", {"chunking": "always", "bottom_only": True}),
        ("soar tcl off; output enabled on; svs --disable", {}),
        ("chunk flagged\nchunk bottom-only on", {"chunking": "only", "bottom_only": True}),
        ("max-elaborations 7; soar max-goal-depth 8", {"max_elaborations": 7, "max_goal_depth": 8}),
        ("waitsnc --on", {"wait_snc": True}),
        ("inds -g; decide indiff --epsilon 0", {"policy": "epsilon-greedy", "epsilon": 0}),
        ("numeric-indifferent-mode --avg", {"numeric_mode": "average"}),
        ("chunk single state x any", {"singletons": [("state", "x", "any")]}),
        ("chunk singleton any x any; chunk singleton -r any x any", {}),
        ("multi-attributes cell 9", {"multi_attributes": {"cell": 9}}),
        ("alias deep soar max-goal-depth\ndeep \\\n 9", {"max_goal_depth": 9}),
        ('watch 0; echo "a; b"; warning --off; timers off; smem --set learning off', {}),
    ],
)
def test_settings(text, changes):
    assert loaded(text).settings == Settings(**changes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("svs --enable", "SVS"),
        ("clog out.txt", "writes a file"),
        ("save agent out", "writes a file"),
        ("load library evil", "outside code"),
        ("soar tcl on", "outside code"),
        ("chunk alwys", "did you mean always"),
        ("max-elaboratons 5", "did you mean max-elaborations"),
        ("max-elaborations many", "whole number"),
        ("inds --epsilon 2", "from 0 to 1"),
        ("sp{r (state <s> ^a) -->}", "leave a space"),
        ("popd", "no pushd"),
        ("source " + "x" * 5000, "file"),
        ("pushd " + "x" * 5000, "no folder"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals_say_why(text, message):
    with pytest.raises(SourceError, match=message):
        read_text(text)


@pytest.mark.parametrize(
    ("command", "kept"),
    [
        ("excise mine", ["usual", "learnt"]),
        ("excise --all", []),
        ("excise -d", ["mine", "learnt"]),
        ("excise -du", ["learnt"]),
        ("production excise --chunks --user", ["usual"]),
    ],
)
def test_excise(command, kept):
    rules = rule("mine") + rule("usual", ":default") + rule("learnt", ":chunk")
    assert names(loaded(rules + command + "\n" + rule("later"))) == [*kept, "later"]


def test_loading_is_all_or_nothing():
    engine = loaded(rule("old"))
    with pytest.raises(SourceError, match="4:8: there is no rule 'old'"):
        load(engine, read_text("chunk always\n" + rule("new") + "excise old\nexcise old"))
    assert (names(engine), engine.settings) == (["old"], Settings())


def test_a_duplicate_is_reported():
    with pytest.warns(SourceWarning, match="2:1: two is the same as an earlier rule"):
        engine = loaded(rule("one") + rule("one").replace("{one", "{two"))
    assert names(engine) == ["one"]


def test_paths_start_from_the_file_that_holds_them(save):
    save("parts/a.soar", rule("first") + "source b.soar")
    save("parts/b.soar", rule("second"))
    save("parts/my file.soar", rule("third"))
    main = save("main.soar", 'source parts\\a.soar\npushd parts\nsource "my file.soar"\npopd')
    assert [each.name for each in read_program(main).rules] == ["first", "second", "third"]


def test_an_error_names_the_sourced_file(save):
    save("part.soar", "\nsp {r}")
    with pytest.raises(SourceError, match=r"^part\.soar:2:6"):
        read_program(save("main.soar", "source part.soar"))


def test_a_cycle_of_files_is_refused(save):
    save("b.soar", "source ./a.soar")
    with pytest.raises(SourceError, match="never end"):
        read_program(save("a.soar", "source b.soar"))


def test_a_long_chain_of_files_is_refused(save):
    for number in range(60):
        save(f"{number}.soar", f"source {number + 1}.soar")
    with pytest.raises(SourceError, match="more than 50 deep"):
        read_program("0.soar")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_files_as_people_save_them(tmp_path, encoding, line_end):
    text = "# café\nchunk always\nsp {r\n\t(state <s> ^a |é|)\xa0# note\n-->}  \n"
    path = tmp_path / "a.soar"
    path.write_bytes(text.replace("\n", line_end).encode(encoding))
    assert read_program(path) == read_text(text, str(path))
