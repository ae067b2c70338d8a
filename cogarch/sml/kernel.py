"""SML's `Kernel`: a set of agents that run together, in this process."""

# ruff: noqa: N802

from __future__ import annotations

import itertools

from cogarch.language.text_commands import SOAR_VERSION
from cogarch.sml import constants as sml
from cogarch.sml.agent import ClientAgent
from cogarch.sml.base import EventSource, Handler, Handlers, lacking
from cogarch.sml.scheduler import DONE, Scheduler

SYSTEM_EVENTS = (sml.smlEVENT_BEFORE_SHUTDOWN, sml.smlEVENT_SYSTEM_START, sml.smlEVENT_SYSTEM_STOP)
AGENT_EVENTS = range(sml.smlEVENT_AFTER_AGENT_CREATED, sml.smlEVENT_AFTER_AGENT_REINITIALIZED + 1)
UPDATE_EVENTS = (sml.smlEVENT_AFTER_ALL_OUTPUT_PHASES, sml.smlEVENT_AFTER_ALL_GENERATED_OUTPUT)


@lacking(
    "Kernel",
    "CreateRemoteConnection GetConnection IsConnectionClosed IsDirectConnection UpdateAgentList "
    "GetAllConnectionInfo GetNumberConnections HasConnectionInfoChanged GetConnectionInfo "
    "GetConnectionStatus GetAgentStatus SetConnectionInfo SetTraceCommunications EnableFiltering "
    "IsTracingCommunications ExecuteCommandLineXML FireStartSystemEvent FireStopSystemEvent "
    "SuppressSystemStop StartEventThread StopEventThread SetInterruptCheckRate SendClientMessage "
    "LoadExternalLibrary RegisterForStringEvent UnregisterForStringEvent "
    "RegisterForClientMessageEvent UnregisterForClientMessageEvent",
)
class Kernel(EventSource):
    """Agents run in the thread that asks them to. Any port that is given is not opened."""

    kDefaultSMLPort, kSuppressListener, kUseAnyPort = 12121, 0, -1  # noqa: N815

    def __init__(self) -> None:
        self.numbers = itertools.count(1)  # of the handlers
        super().__init__(self.numbers)
        self.agents: dict[str, ClientAgent] = {}  # in the order of their names, as in SML
        self.functions = Handlers(self.numbers)
        self.scheduler = Scheduler(self)
        self.stop_phase = "apply"
        self.auto_commit = True

    @staticmethod
    def CreateKernelInCurrentThread(optimized: bool = False, port: int = 0) -> Kernel:
        return Kernel()

    @staticmethod
    def CreateKernelInNewThread(port: int = 0) -> Kernel:
        return Kernel()

    @staticmethod
    def GetSoarKernelVersion() -> str:
        return SOAR_VERSION

    @staticmethod
    def GetDefaultPort() -> int:
        return Kernel.kDefaultSMLPort

    def GetListenerPort(self) -> int:
        return self.kSuppressListener

    def IsRemoteConnection(self) -> bool:
        return False

    def CheckForIncomingCommands(self) -> bool:
        """None can come, since nothing listens."""
        return False

    CheckForIncomingEvents = CheckForIncomingCommands

    def Shutdown(self) -> None:
        self.handlers.fire(sml.smlEVENT_BEFORE_SHUTDOWN, self)
        for agent in list(self.agents.values()):
            self.DestroyAgent(agent)

    # Agents

    def CreateAgent(self, name: str) -> ClientAgent | None:
        if name in self.agents:
            self.error = "Trying to create an agent that already exists in the kernel."
            return None
        agent, self.error = ClientAgent(self, name), ""
        self.agents = dict(sorted({**self.agents, name: agent}.items()))
        self.handlers.fire(sml.smlEVENT_AFTER_AGENT_CREATED, agent)
        return agent

    def DestroyAgent(self, agent: ClientAgent) -> bool:
        if not self.IsAgentValid(agent):
            return False
        self.handlers.fire(sml.smlEVENT_BEFORE_AGENT_DESTROYED, agent)
        if agent.engine.modules.keys() & {"smem", "epmem"}:
            from cogarch.modules.keeping import close_stores

            close_stores(agent.engine)
        self.agents = {name: other for name, other in self.agents.items() if other is not agent}
        scheduler = self.scheduler
        scheduler.scheduled = [other for other in scheduler.scheduled if other is not agent]
        scheduler.entered = [other for other in scheduler.entered if other is not agent]
        return True

    def IsAgentValid(self, agent: ClientAgent) -> bool:
        return agent in self.agents.values()

    def GetNumberAgents(self) -> int:
        return len(self.agents)

    def GetAgent(self, name: str) -> ClientAgent | None:
        return self.agents.get(name)

    def GetAgentByIndex(self, index: int) -> ClientAgent | None:
        return list(self.agents.values())[index] if 0 <= index < len(self.agents) else None

    def ExecuteCommandLine(self, line: str, name: str | None, *options: bool) -> str:
        agent = self.agents.get(name) if name else self.GetAgentByIndex(0)
        if agent is None:
            self.succeeded, self.error = False, f"there is no agent {name or ''}".strip()
            return self.error
        return agent.ExecuteCommandLine(line)

    def SetAutoCommit(self, auto_commit: bool) -> None:
        self.auto_commit = auto_commit

    def IsAutoCommitEnabled(self) -> bool:
        return self.auto_commit

    def CommitAll(self) -> None:
        """Changes always wait for the next input phase, so there is nothing to send."""

    def IsCommitRequired(self) -> bool:
        return False

    # Running

    def RunAllAgents(
        self, count: int, size: int = sml.sml_DECIDE, interleave: int = sml.sml_PHASE
    ) -> str:
        self.scheduler.run(None, size, count, interleave)
        return DONE

    def RunAllAgentsForever(self, interleave: int = sml.sml_PHASE) -> str:
        self.scheduler.run(None, sml.sml_DECIDE, None, interleave)
        return DONE

    def RunAllTilOutput(self, interleave: int = sml.sml_PHASE) -> str:
        self.scheduler.run(None, sml.sml_UNTIL_OUTPUT, 1, interleave)
        return DONE

    def StopAllAgents(self) -> str:
        for agent in self.agents.values():
            agent.stopping = True
        return ""

    def IsSoarRunning(self) -> bool:
        return self.scheduler.running

    # Events and functions

    def RegisterForUpdateEvent(
        self, event: int, handler: Handler, data: object, back: bool = True
    ) -> int:
        return self.register(UPDATE_EVENTS, event, handler, data, back)

    def RegisterForSystemEvent(
        self, event: int, handler: Handler, data: object, back: bool = True
    ) -> int:
        return self.register(SYSTEM_EVENTS, event, handler, data, back)

    def RegisterForAgentEvent(
        self, event: int, handler: Handler, data: object, back: bool = True
    ) -> int:
        return self.register(AGENT_EVENTS, event, handler, data, back)

    def UnregisterForUpdateEvent(self, number: int) -> bool:
        return self.handlers.remove(number)

    UnregisterForSystemEvent = UnregisterForAgentEvent = UnregisterForUpdateEvent

    def AddRhsFunction(self, name: str, handler: Handler, data: object, back: bool = True) -> int:
        return self.functions.add(name, handler, data, back)

    def RemoveRhsFunction(self, number: int) -> bool:
        return self.functions.remove(number)
