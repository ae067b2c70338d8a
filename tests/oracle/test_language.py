"""What we print, and what we refuse, beside real Soar."""

import warnings

import pytest

from cogarch.errors import SourceError, SourceWarning
from cogarch.language import parse, show
from tests.oracle.rule_texts import AWKWARD_RULES

sml = pytest.importorskip("soar_sml")


@pytest.fixture(scope="module")
def kernel():
    kernel = sml.Kernel.CreateKernelInCurrentThread(True, 0)  # 0: no listener
    yield kernel
    kernel.Shutdown()


@pytest.fixture
def soar(kernel):
    agent = kernel.CreateAgent("oracle")
    yield agent
    kernel.DestroyAgent(agent)


def loads(soar, text):
    soar.ExecuteCommandLine(text)
    return soar.GetLastCommandLineResult()


@pytest.mark.parametrize("text", AWKWARD_RULES)
def test_soar_takes_the_printed_rule_for_a_duplicate_of_the_written_one(soar, text):
    [rule] = parse(text)
    assert loads(soar, text)
    assert loads(soar, show(rule._replace(name="copy")))
    assert len(soar.ExecuteCommandLine("print --all").splitlines()) == 1


@pytest.mark.parametrize(
    "body",
    [
        "(state <s> ^a b) (<t> ^c d) -->",
        "(<s> ^a b) --> (<s> ^c d)",
        "(<s> ^a <s>) -->",
        "(state <s> ^a <s>) -->",
        "(state <s> -^a b) -->",
        "(state <s> ^a > <x>) -->",
        "(state <s> ^a b -^c > <x>) -->",
        "(state <s> ^a b -^c <x> -^d > <x>) -->",
        "(state <s> ^a b -^<x> > <x>) -->",
        "(state <s> ^a b) -{(<s> ^c <x>) (<x> ^d > <y>)} -->",
        "(state <s> ^a b) -{(<s> ^c <x>) (<x> -^d > <y>)} -->",
        "(state <s> ^a b -^c <x>) --> (<x> ^d e)",
        "(state <s> ^a b -^c <x>) --> (<s> ^d <x>)",
        "(state <s> ^a b) --> (<x> ^c <y>) (<y> ^c <x>)",
        "(state <s> ^a b) --> (write <x>) (<s> ^c <x>)",
        "(state <s> ^a b) --> (<s> ^c (+ <x> 1))",
        "(state <s> ^a b) --> (<s> ^c d = e)",
        "(state <s> ^a b) --> (<s> ^c d !)",
        "(state <s> ^a b) --> (<s>)",
        "(state <s> ^a b) --> (<s> ^c)",
        "(state <s> ^a {}) -->",
        "(state ^a b) -->",
        "(state <s>) -->",
    ],
)
def test_we_refuse_what_soar_refuses(soar, body):
    text = f"sp {{rule {body}}}"
    with warnings.catch_warnings(action="ignore", category=SourceWarning):
        try:
            accepted = bool(parse(text))
        except SourceError:
            accepted = False
    assert accepted == loads(soar, text)
