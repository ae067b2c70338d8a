"""The commands of Soar's tutorial show the same facts here as there."""

import re

import pytest

import cogarch.sml

soar_sml = pytest.importorskip("soar_sml")

JUGS = """
sp {propose*start (state <s> ^superstate nil -^jug) --> (<s> ^operator <o> +) (<o> ^name start)}
sp {apply*start (state <s> ^operator.name start)
    --> (<s> ^jug <i> <j>)
    (<i> ^volume 3 ^contents 0 ^label |the small|) (<j> ^volume 5 ^contents 0.5)}
sp {elaborate*empty (state <s> ^jug <j>) (<j> ^volume <v> ^contents <c>)
    --> (<j> ^empty (- <v> <c>))}
sp {propose*fill (state <s> ^jug <j>) (<j> ^empty > 0)
    --> (<s> ^operator <o> + =) (<o> ^name fill ^jug <j>)}
sp {prefer*small (state <s> ^operator <a> + <b> +) (<a> ^jug.volume 3) (<b> ^jug.volume 5)
    --> (<s> ^operator <a> > <b> ^operator <a> = 0.5 ^operator <b> <)}
sp {apply*fill (state <s> ^operator <o>) (<o> ^name fill ^jug <j>) (<j> ^volume <v> ^contents <c>)
    (<j> ^empty > 0) --> (<j> ^contents <c> - <v>)}
"""


@pytest.fixture
def both():
    """Give a line to an agent of each engine. Return what each printed, and then its result."""
    kernels = [sml.Kernel.CreateKernelInCurrentThread(True, 0) for sml in (soar_sml, cogarch.sml)]
    agents, printed = [kernel.CreateAgent("jugs") for kernel in kernels], [[], []]
    for agent, texts in zip(agents, printed, strict=True):
        agent.ExecuteCommandLine(JUGS)
        agent.RegisterForPrintEvent(47, lambda _e, texts, _a, text: texts.append(text), texts)

    def give(line):
        for agent, texts in zip(agents, printed, strict=True):
            texts.clear()
            texts.append(agent.ExecuteCommandLine(line))
            assert agent.GetLastCommandLineResult(), texts
        return ["".join(texts) for texts in printed]

    yield give
    for kernel in kernels:
        kernel.Shutdown()


def lines(text, pattern="."):
    """The lines that fit `pattern`, in any order, however they are spaced or wrapped."""
    unwrapped = re.sub(r"\n +\^", " ^", text).splitlines()
    return sorted(" ".join(line.split()) for line in unwrapped if re.search(pattern, line))


@pytest.mark.parametrize(
    "line",
    [
        *("print s1", "p o2", "print s1 -d 2", "print --depth 3 s1", "print -t -d 2 s1"),
        *("print -i j1", "print --internal --depth 2 i1", "print <o>", "print --stack", "print 17"),
        *("print -d 0 -i 17", "print (* ^volume 3)", "print -e -i (* ^name fill)", "print -v i1"),
        *("print -e (s1 ^operator * +)", "print --all", "print -n apply*fill", "matches", "fc"),
        *("preferences s1 operator", "preferences s1 operator --names", "preferences j1 empty -n"),
        *("pref s1 jug", "preferences", "fc apply*start", "excise apply*fill", "wm add i2 ^x 1"),
    ],
)
def test_a_command_shows_the_same(both, line):
    both("run 2")
    soar, ours = both(line)
    assert lines(ours) == lines(soar) != []


def test_matches_wave_by_wave(both):
    for _ in range(14):
        both("run 1 -e")
        soar, ours = both("matches")
        assert lines(ours) == lines(soar)
        for rule in ("apply*fill", "prefer*small", "propose*start"):
            soar, ours = both(f"matches --wmes {rule}")
            assert lines(ours, "complete") == lines(soar, "complete")
            assert (">>>>" in ours) == (">>>>" in soar)
            facts = [lines(text.partition("Complete Matches")[2], r"\^") for text in (soar, ours)]
            assert facts[1] == facts[0]


@pytest.mark.parametrize("level", range(6))
def test_trace_levels(both, level):
    both(f"watch {level}")
    soar, ours = both("run 3")
    facts = r"^ *\d+: |^--- (END )?\w+ Phase|^Firing|^Retracting|^[=<][>=]WM"
    facts += r"|^\+ \((?!.* -  :O)|^- \((?!.*:O)"
    assert lines(ours, facts) == lines(soar, facts)
    assert bool(lines(ours, facts)) == bool(level)


@pytest.mark.parametrize("run", ["run 3 -p", "run -o", "step", "run 7 --elaboration", "d 2"])
def test_run_goes_as_far(both, run):
    both(run)
    for line in ("print --stack", "fc"):
        soar, ours = both(line)
        assert lines(ours) == lines(soar)


def test_a_bare_value_has_no_line_end(both):
    both("sp {ask (state <s> ^superstate nil) --> (<s> ^learning (cmd rl --get learning))}")
    both("run 1")
    soar, ours = both("print -e (s1 ^learning *)")
    assert lines(ours) == lines(soar)
    for line in ("echo word", "rl --get learning"):
        soar, ours = both(line)
        assert ours == soar
