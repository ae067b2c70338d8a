"""Run the manual. Each page starts in an empty folder, and its blocks run from top to bottom.

docs/contributing.md says how to write the blocks.
"""

import doctest
import os
import re
import subprocess
import sysconfig
import textwrap
from pathlib import Path

import pytest

from learners.kernels import NOTICE

CHECKOUT = Path(__file__).parents[1]
PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/**/*.md"))]
SLOW = {"chance", "experiments", "long", "sokoban"}
BLOCK = re.compile(r"^( *)```(?P<info>[^\n]*)\n(?P<body>.*?)^\1```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(
    r"""^\$\ (?P<command> .*<<\ ?'?(?P<end>\w+)'?.*\n (?:.*\n)*? (?P=end)\n | (?:.*\\\n)* .*\n )
        (?P<shown> (?:(?!\$\ ).*\n)* )""",
    re.MULTILINE | re.VERBOSE,
)
LINK = re.compile(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)")
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_page(text, name):
    names = {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        info, body = block["info"], textwrap.dedent(block["body"])
        line = text.count("\n", 0, block.start()) + 1
        if file := re.search(r'title="(.+?)"', info):
            Path(file[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(file[1]).write_text(body, encoding="utf-8")
        elif info == "pycon":
            names = run_python(body, names, name, line)
        elif info == "console":
            run_commands(body, f"{name}:{line}")


def run_python(body, names, page, line):
    examples = doctest.DocTestParser().get_doctest(body, names, page, page, line)
    report = []
    runner = doctest.DocTestRunner(optionflags=FLAGS, verbose=False)
    failed, attempted = runner.run(examples, out=report.append, clear_globs=False)
    assert attempted, f"{page}:{line}: a pycon block without >>>"
    assert not failed, "".join(report)
    return examples.globs


def run_commands(body, place):
    assert body.startswith("$ "), f"{place}: a console block starts with a command"
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    for example in COMMAND.finditer(body):
        ran = subprocess.run(
            ["bash", "-c", example["command"]],
            env=os.environ | {"PATH": path, "COLUMNS": "100", "PYTHONUNBUFFERED": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=300,
            check=False,
        )
        printed, shown = ran.stdout.replace(NOTICE + "\n", ""), example["shown"]
        report = f"{place}: $ {example['command']}gave status {ran.returncode} and:\n{printed}"
        assert "Traceback (most recent call last)" not in printed, report
        if shown.strip(". \n"):
            assert doctest.OutputChecker().check_output(shown, printed, FLAGS), report
        else:
            assert ran.returncode == 0, report


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)


@pytest.mark.parametrize(
    "page",
    [pytest.param(p, id=p.name, marks=pytest.mark.slow if p.stem in SLOW else ()) for p in PAGES],
)
def test_examples_run(page):
    run_page(page.read_text(encoding="utf-8"), page.name)


def prose_of(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, CHECKOUT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    sources = ("cogarch", "learners", "memories", "scenarios")
    removed = [CHECKOUT / name for name in sources if not (CHECKOUT / name).exists()]  # by .ci/run
    links = LINK.findall(prose_of(page))
    targets = [((page.parent / (file or page.name)).resolve(), anchor) for file, anchor in links]
    kept = [(to, anchor) for to, anchor in targets if not any(map(to.is_relative_to, removed))]
    assert [to for to, _ in kept if not to.exists()] == []
    assert [(to.name, at) for to, at in kept if at and at not in anchors_of(to)] == []


def test_the_commands_in_the_readme_are_those_of_the_guides():
    readme, *pages = (page.read_text(encoding="utf-8") for page in PAGES)
    commands = re.findall(r"^cogarch (?:sokoban|pddl|distil|rules) .*\n", readme, re.MULTILINE)
    assert commands
    assert [each for each in commands if not any(each in page for page in pages)] == []


@pytest.mark.parametrize(
    "page",
    [
        "```pycon\n>>> 1 + 1\n3\n```",
        "```console\n$ echo one\ntwo\n```",
        "```console\n$ false\n```",
        "```console\n$ true\n$ false\n...\n```",
        "```console\n$ cat > a <<EOF\none\nEOF\n$ cat a\ntwo\n```",
    ],
)
def test_a_wrong_example_is_caught(page):
    with pytest.raises(AssertionError):
        run_page(page, "wrong.md")
