import copy
import warnings
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cogarch.engine import Engine
from cogarch.errors import CogarchError, SourceError, SourceWarning
from cogarch.language import execute, load, read_text
from cogarch.language.command_words import ALIASES
from cogarch.language.program import NAMES
from cogarch.language.running import PlainHost

WORK = """
sp {propose (state <s> ^superstate nil -^done) --> (<s> ^operator <o> +) (<o> ^name go ^size 2)}
sp {think (state <s> ^superstate.operator.size <n>) --> (<s> ^twice (* 2 <n>))}
sp {answer (state <s> ^superstate <t> ^twice <n>) --> (<t> ^done <n>)}
"""
TWO = "sp {two (state <s> ^superstate nil) --> (<s> ^operator a + b + ^operator a > ^x 1)}"


@pytest.fixture
def engine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    engine = Engine()
    execute(engine, WORK)
    return engine


def shown_by(engine, line):
    shown = []
    engine.session.show = engine.write = shown.append
    execute(engine, line)
    return shown


def test_explain_follows_a_chunk_back(engine):
    execute(engine, "chunk always; explain all on; run 3")
    [name] = execute(engine, "print --chunks").split()
    text = " ".join(execute(engine, f"explain chunk {name}").split())
    assert f"{name} was learned after decision 2, in S2 (operator no-change)" in text
    assert text.index("i 1 (think)") < text.index("i 2 (answer)")
    assert "(O1 ^size 2) from above" in text
    assert "(S2 ^twice 4) from i 1" in text
    assert execute(engine, f"explain {name}") == execute(engine, "explain chunk 1")


def test_explain_says_how_to_get_a_record(engine):
    execute(engine, "chunk always; run 3")
    with pytest.raises(CogarchError, match="explain all on"):
        execute(engine, "explain chunk " + execute(engine, "pc"))


def test_the_tutorials_dashes_and_wmes(engine):
    execute(engine, "run 1")
    deep = execute(engine, "print --depth 2 s1")
    assert execute(engine, "print s1 –d 2") == execute(engine, "print -–depth 2 s1") == deep
    assert execute(engine, "wmes o1") == "(14: O1 ^name go)\n(15: O1 ^size 2)"
    assert execute(engine, "wmes 1") == "(1: S1 ^type state)"


def test_elements_are_added_and_removed(engine):
    execute(engine, "excise --all; " + TWO + "; run 1")
    tag = execute(engine, "wm add i2 ^text |a b|").split()[-1]
    assert execute(engine, "print i2") == "(I2 ^text |a b|)"
    made = execute(engine, "print -e -i (s1 ^x *)")[1:].partition(":")[0]
    execute(engine, f"wm remove {tag}; wm remove {made}; run 1")
    assert execute(engine, "print (* ^text *); print (* ^x *)") == ""


def test_select_and_predict(engine):
    execute(engine, "excise --all; " + TWO + "; run 2 -p")
    assert execute(engine, "predict") == "a"
    execute(engine, "select b; run 1")
    assert engine.operator(engine.top_state) == "b"


def test_one_rule_is_traced_or_stops_the_run(engine):
    shown = shown_by(engine, "pwatch think; pbreak think; run 9")
    assert shown[0] == "Firing think"
    assert (engine.stop, engine.decisions) == ("interrupt", 2)


def test_counts_start_again_at_init_soar(engine):
    execute(engine, "run 3")
    assert "3 decisions\n3 production firings" in execute(engine, "stats")
    execute(engine, "init-soar")
    assert "0 decisions\n0 production firings" in execute(engine, "stats")
    assert execute(engine, "fc --fired") == ""


def test_find(engine):
    assert execute(engine, "production find (<s> ^twice <n>)") == "answer"
    assert execute(engine, "production find --rhs (<s> ^twice *)") == "think"


def test_a_file_shows_what_it_asks_for_and_no_confirmation(engine):
    shown = []
    engine.session.show = shown.append
    with pytest.warns(SourceWarning, match="2:1: there is no rule nope"):
        load(engine, read_text("chunk always; echo hello; print i1\nprint nope"))
    assert shown == ["hello", "(I1 ^input-link I2 ^output-link I3)"]


def test_run_in_a_file_needs_a_caller_that_allows_it(engine):
    with pytest.raises(SourceError, match="its caller runs the agent"):
        load(engine, read_text("excise --all; run"))
    assert len(engine.recognition) == 3


def test_folders_and_aliases_last_from_line_to_line(engine):
    Path("rules").mkdir()
    Path("rules/more.soar").write_text(TWO + "\nalias look print s1")
    execute(engine, "pushd rules")
    assert execute(engine, "source more.soar") == "*\nTotal: 1 production sourced."
    assert execute(engine, "look").startswith("(S1 ")


def test_the_user_may_keep_what_is_shown(engine):
    execute(engine, "ctf rules.soar print --full; output log all.txt; trace 1; run 1; clog -c")
    assert read_text(Path("rules.soar").read_text()).rules[0].name == "answer"
    assert "1:    O: O1 (go)" in Path("all.txt").read_text()


@pytest.mark.parametrize("writing", ["ctf x.txt echo", "output log x.txt"])
def test_no_file_or_rule_writes_a_file(engine, writing):
    given = []
    engine.listen("on_warning", given.append)
    Path("direct.soar").write_text(writing)
    Path("alias.soar").write_text(f"alias print {writing}")
    execute(engine, "source alias.soar")
    for line in ("source direct.soar", "print"):
        with pytest.raises(SourceError, match="writes a file"):
            execute(engine, line)
    execute(
        engine, f"sp {{r (state <s> ^superstate nil) --> (cmd {writing.replace('.', '')})}}; run 1"
    )
    assert "writes a file" in given[0]
    assert not list(Path().glob("x*"))


@pytest.mark.parametrize("command", ["run", "init-soar"])
def test_a_rule_cannot_restart_its_own_run(engine, command):
    given = []
    engine.listen("on_warning", given.append)
    execute(engine, f"sp {{r (state <s> ^superstate nil) --> (cmd {command})}}; run 1")
    assert "while rules fire" in given[0]


def test_a_copy_keeps_the_settings_and_not_the_listeners(engine):
    shown = shown_by(engine, "trace 3; output print-depth 2")
    other = copy.deepcopy(engine)
    other.run(2)
    assert (shown, other.session.print_depth) == ([], 2)


SAFE = [name for name in [*NAMES, *ALIASES] if not ALIASES.get(name, name).startswith("run")]
WORDS = "s1 o1 i2 think 0 1 9 -1 on * ( ) ^name <o> <sss> | -d -t -w -r -e --all --set @ @1 ² +"


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from(SAFE), st.lists(st.sampled_from(WORDS.split()), max_size=4))
def test_any_line_is_obeyed_or_refused(name, words):
    engine = Engine()
    execute(engine, WORK + "run 2")
    with warnings.catch_warnings(action="ignore", category=SourceWarning):
        try:
            assert isinstance(execute(engine, " ".join([name, *words]), trusted=False), str)
        except CogarchError as error:
            assert str(error)  # noqa: PT017
        engine.run(2)


@pytest.mark.parametrize("phases", range(5))
@pytest.mark.parametrize("most", [None, 1, 3])
def test_a_counted_run_stops_where_as_many_single_runs_do(phases, most):
    ends = []
    for commands in ("run 5", "run 1\n" * 5):
        engine = Engine()
        engine.session.host = PlainHost(engine, most)
        execute(engine, f"run -p {phases}\n{commands}")
        ends.append((engine.decisions, engine.phase, engine.stop))
    assert ends[0] == ends[1]
