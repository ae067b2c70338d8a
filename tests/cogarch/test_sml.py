"""What tests/oracle/test_sml.py cannot ask of real Soar."""

import copy
import pickle
import socket
import threading

import pytest

from cogarch import sml


@pytest.fixture
def agent(monkeypatch):
    monkeypatch.delattr(socket, "socket")
    agent = sml.Kernel.CreateKernelInNewThread(12121).CreateAgent("a")
    agent.ExecuteCommandLine("waitsnc --on")
    return agent


def test_what_is_lacking_is_named(agent):
    attempts = {
        "Agent.SpawnDebugger": lambda: agent.SpawnDebugger(0),
        "Kernel.CreateRemoteConnection": sml.Kernel.CreateRemoteConnection,
        "Identifier.GetChildrenBegin": lambda: agent.GetInputLink().GetChildrenBegin(),
        "smlEVENT_XML_TRACE_OUTPUT": lambda: sml.smlEVENT_XML_TRACE_OUTPUT,
        "event 47": lambda: agent.RegisterForRunEvent(sml.smlEVENT_PRINT, print, None),
    }
    for name, attempt in attempts.items():
        with pytest.raises(sml.Unsupported, match=name):
            attempt()


def test_exec_calls_nothing_that_was_not_registered(agent):
    printed = []
    agent.RegisterForPrintEvent(sml.smlEVENT_PRINT, lambda *event: printed.append(event[-1]), None)
    agent.ExecuteCommandLine("sp {r (state <s> ^superstate nil) --> (write (exec eval 1))}")
    agent.RunSelf(1)
    assert "Nobody was registered to implement rhs function eval" in "".join(printed)


def test_a_handlers_exception_reaches_the_caller_and_the_run_can_go_on(agent):
    number = agent.RegisterForRunEvent(sml.smlEVENT_AFTER_OUTPUT_PHASE, lambda *_: 1 / 0, None)
    with pytest.raises(ZeroDivisionError):
        agent.RunSelf(5)
    assert agent.UnregisterForRunEvent(number)
    agent.RunSelf(2)
    assert agent.GetDecisionCycleCounter() == 3


def test_another_thread_gives_commands_during_a_run(agent):
    begun = threading.Event()
    agent.RegisterForRunEvent(sml.smlEVENT_AFTER_DECISION_CYCLE, lambda *_: begun.set(), None)
    runner = threading.Thread(target=agent.ExecuteCommandLine, args=["run"], daemon=True)
    runner.start()
    assert begun.wait(10)
    assert agent.ExecuteCommandLine("print i1") == "(I1 ^input-link I2 ^output-link I3)\n"
    agent.ExecuteCommandLine("stop-soar")
    runner.join(10)
    assert not runner.is_alive()


def test_the_coupled_agent_takes_functions_and_is_copied_without_its_kernel(agent):
    agent.coupled.add_function(str.upper, name="loud")
    agent.ExecuteCommandLine(
        "sp {r (state <s> ^io.output-link <out>) --> (<s> ^operator go) (<out> ^say (exec loud a))}"
    )
    for other in (copy.deepcopy(agent.coupled), pickle.loads(pickle.dumps(agent.coupled))):
        assert other.run_until_output()[0].value == "A"
    agent.RunSelf(2, sml.sml_PHASE)
    assert agent.ExecuteCommandLine("predict").strip() == "go"


@pytest.mark.parametrize("command", ["smem --backup", "smem --export", "output log"])
def test_a_file_that_cannot_be_written_is_a_failed_command(agent, command, tmp_path):
    assert "No such file" in agent.ExecuteCommandLine(f'{command} "{tmp_path.as_posix()}/no/file"')
    assert not agent.GetLastCommandLineResult()
