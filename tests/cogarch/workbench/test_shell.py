import io

from prompt_toolkit.application import create_app_session
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput

from cogarch.cli.main import main
from cogarch.engine import Engine
from cogarch.language import execute
from cogarch.workbench.prompt import CommandCompleter, typed_lines

RULE = "sp {greet\n  (state <s> ^superstate nil)\n-->\n  (<s> ^operator <o> +) (<o> ^name hello)}\n"


def test_a_script_of_soars_commands(capsys, monkeypatch):
    script = RULE + "trace 5\nrun 1\npreferences o1 name\nwhy\ninit-soar\nprint o1\nsp {open"
    monkeypatch.setattr("sys.stdin", io.StringIO(script))
    assert main(["debug"]) == 2
    printed = capsys.readouterr()
    for words in ("Firing greet", "=>WM: (14", "(O1 ^name hello)  :I", "the only candidate"):
        assert words in printed.out
    assert "there is no identifier O1" in printed.err
    assert "never closed" in printed.err


def test_a_file_may_be_a_script(tmp_path, capsys):
    (file := tmp_path / "script.soar").write_text(RULE + "watch 0\nrun 2\nprint o1\necho done")
    assert main(["run", str(file)]) == 0
    assert capsys.readouterr().out.splitlines()[1:] == [
        "(O1 ^name hello)",
        "done",
        "Stopped after 2 decisions.",
    ]


def test_completion():
    engine = Engine()
    execute(engine, RULE)
    completer = CommandCompleter(engine, ["print", "preferences"])

    def completions(text):
        return [each.text for each in completer.get_completions(Document(text), CompleteEvent())]

    assert completions("pr") == ["preferences", "print"]
    assert completions("matches gr") == ["greet"]
    assert completions("print s") == ["S1"]
    assert completions("soar max-e") == ["max-elaborations"]


def test_history_outlasts_a_session(tmp_path, monkeypatch):
    monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path)
    with create_pipe_input() as keys, create_app_session(keys, DummyOutput()):
        keys.send_text("sp {a\rb}\rprint s1\r\r\x04")
        assert list(typed_lines(Engine(), [])) == ["sp {a\nb}\n", "print s1\n", "print s1\n"]
    assert "+print s1" in (tmp_path / ".cogarch_history").read_text()
