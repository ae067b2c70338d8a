"""Clients of SML do the same with `cogarch.sml` as with real Soar."""

import random
import runpy
from pathlib import Path

import pytest

import cogarch.sml

soar_sml = pytest.importorskip("soar_sml")

CLIENTS = sorted(Path(__file__).with_name("sml").glob("*.py"))
# It counts, gives a command at every `period`th count, and may interrupt or halt.
COUNTER = """
sp {{start (state <s> ^superstate nil -^n) --> (<s> ^operator <o> +) (<o> ^name start)}}
sp {{start*apply (state <s> ^operator.name start) --> (<s> ^n 1)}}
sp {{add (state <s> ^n <n>) --> (<s> ^operator <o> +) (<o> ^name add ^rest (mod <n> {period}))}}
sp {{add*apply (state <s> ^operator.name add ^n <n>) --> (<s> ^n <n> - (+ <n> 1))}}
sp {{say (state <s> ^operator.rest 0 ^io <io>) (<io> ^output-link <out> ^input-link.x <x>)
  --> (<out> ^say <c>) (<c> ^x <x> ^third (/ <x> 3))}}
sp {{tidy (state <s> ^operator <o> ^io.output-link <out>) (<out> ^say <c>) (<c> ^status)
  --> (<out> ^say <c> -)}}
sp {{pause (state <s> ^n {pause}) --> (write pausing) (interrupt)}}
sp {{end (state <s> ^n {end}) --> (write ending) (halt)}}
"""


@pytest.mark.parametrize("client", CLIENTS, ids=lambda path: path.stem)
def test_clients_print_the_same_log(client, capsys, monkeypatch):
    logs = []
    for module in ("soar_sml", "cogarch.sml"):
        monkeypatch.setattr("sys.argv", [str(client), module])
        runpy.run_path(str(client))
        logs.append(capsys.readouterr().out)
    assert logs[0].count("\n") > 10
    assert logs[1] == logs[0]


class RandomClient:
    """Runs one or two agents in random ways, and logs all that it is told."""

    def __init__(self, sml, seed):
        self.sml, self.generator, self.log = sml, random.Random(seed), []
        self.kernel = sml.Kernel.CreateKernelInCurrentThread(True, 0)  # 0: no listener
        self.agents = [self.create(name) for name in "ab"[: self.generator.randint(1, 2)]]
        self.updates = 0
        for event in (
            sml.smlEVENT_AFTER_ALL_OUTPUT_PHASES,
            sml.smlEVENT_AFTER_ALL_GENERATED_OUTPUT,
        ):
            self.kernel.RegisterForUpdateEvent(event, self.update, None)

    def create(self, name):
        sml, generator, agent = self.sml, self.generator, self.kernel.CreateAgent(name)
        numbers = {"period": generator.choice([1, 3, 40]), "pause": generator.randint(2, 60)}
        agent.ExecuteCommandLine(COUNTER.format(end=generator.randint(10, 90), **numbers))
        assert agent.GetLastCommandLineResult()
        agent.ExecuteCommandLine(f"trace {generator.randint(0, 1)}")
        agent.x = agent.GetInputLink().CreateIntWME("x", 0)
        if generator.random() < 0.5:
            agent.RegisterForPrintEvent(sml.smlEVENT_PRINT, self.printed, name)
            for event in (sml.smlEVENT_BEFORE_INPUT_PHASE, sml.smlEVENT_AFTER_DECISION_CYCLE):
                agent.RegisterForRunEvent(event, self.ran, name)
        agent.AddOutputHandler("say", self.said, name)
        return agent

    def printed(self, _event, name, _agent, text):
        self.log += [(name, line) for line in text.splitlines() if line]

    def ran(self, event, name, _agent, phase):
        self.log.append((name, event, phase))

    def said(self, name, _agent, _attribute, element):
        command = element.ConvertToIdentifier()
        self.log.append((name, command.GetParameterValue("x"), command.GetParameterValue("third")))
        command.AddStatusComplete()

    def update(self, event, _data, kernel, flags):
        self.log.append((event, flags))
        self.updates += 1
        if self.updates % 7 == 0:
            kernel.StopAllAgents()

    def act(self):
        sml, kernel, generator = self.sml, self.kernel, self.generator
        agent, count = generator.choice(self.agents), generator.randint(1, 4)
        phase = generator.choice(["input", "apply", "decision", "output"])
        actions = {
            "decisions": lambda: agent.RunSelf(count),
            "phases": lambda: agent.RunSelf(count, sml.sml_PHASE),
            "elaborations": lambda: agent.RunSelf(count, sml.sml_ELABORATION),
            "output": agent.RunSelfTilOutput,
            "forever": agent.RunSelfForever,
            "all": lambda: kernel.RunAllAgents(count),
            "all output": kernel.RunAllTilOutput,
            "all forever": kernel.RunAllAgentsForever,
            "command": lambda: agent.ExecuteCommandLine(f"run {count}"),
            "stop phase": lambda: agent.ExecuteCommandLine(f"soar stop-phase {phase}"),
            "input": lambda: agent.x.Update(count),
        }
        name = generator.choice(list(actions))
        self.log.append((name, count, phase, agent.GetAgentName()))
        actions[name]()
        for each in self.agents:
            if each.GetRunState() == sml.sml_RUNSTATE_HALTED:
                self.log.append(("halted", each.GetDecisionCycleCounter()))
                continue
            link = each.GetOutputLink()
            where = each.GetDecisionCycleCounter(), each.GetCurrentPhase(), each.GetRunState()
            self.log.append((*where, each.GetNumberCommands(), link and link.GetNumberChildren()))

    def play(self):
        for _ in range(12):
            self.act()
        self.kernel.Shutdown()
        return self.log


@pytest.mark.parametrize("seed", range(40))
def test_runs_stop_and_events_fire_where_they_do_in_soar(seed):
    assert RandomClient(cogarch.sml, seed).play() == RandomClient(soar_sml, seed).play()


@pytest.mark.parametrize("run", ["RunSelfForever", "RunSelfTilOutput"])
def test_a_lone_agent_without_handlers_reports_an_interrupt_alike(run):
    results = []
    for sml in (soar_sml, cogarch.sml):
        kernel = sml.Kernel.CreateKernelInCurrentThread(True, 0)
        agent = kernel.CreateAgent("a")
        agent.ExecuteCommandLine(COUNTER.format(period=40, pause=3, end=9))
        getattr(agent, run)()
        results.append((agent.GetResultOfLastRun(), agent.GetCurrentPhase()))
        kernel.Shutdown()
    assert results[1] == results[0]
