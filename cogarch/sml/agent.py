"""SML's `Agent`, over a `SoarAgent`."""

# ruff: noqa: N802

from __future__ import annotations

from os import PathLike, fspath
from typing import TYPE_CHECKING, Any

from cogarch.errors import CogarchError
from cogarch.language.loader import with_line_end
from cogarch.sml import constants as sml
from cogarch.sml.base import Handler, lacking
from cogarch.sml.elements import (
    ClientIdentifier,
    FloatElement,
    IntElement,
    StringElement,
    WMElement,
)
from cogarch.sml.hosted import NOTIFICATION, RULE_EVENTS, RUN_EVENTS, HostedAgent
from cogarch.sml.scheduler import DONE
from memories.symbols import Identifier

if TYPE_CHECKING:
    from cogarch.sml.kernel import Kernel
    from memories.working import Element


@lacking(
    "Agent",
    "ExecuteCommandLineXML RegisterForXMLEvent UnregisterForXMLEvent SendSVSInput GetSVSOutput "
    "SVSQuery SpawnDebugger KillDebugger SynchronizeInputLink SynchronizeOutputLink Refresh "
    "ConvertIdentifier",
)
class ClientAgent(HostedAgent):
    """What a client may ask of an agent. SML calls it `Agent`."""

    # Commands

    def GetAgentName(self) -> str:
        return self.name

    def GetKernel(self) -> Kernel:
        return self.kernel

    def ExecuteCommandLine(self, line: str, echo: bool = False, no_filter: bool = False) -> str:
        with self.kernel.scheduler.turn():
            self.session.stop_phase = self.kernel.stop_phase
            try:
                text, succeeded = self.coupled.execute(line), True
            except CogarchError as error:
                text, succeeded = str(error), False
            self.kernel.stop_phase = self.session.stop_phase
            if not self.kernel.scheduler.running:
                self.flush()
        self.succeeded = self.kernel.succeeded = succeeded
        self.error = "" if succeeded else text
        if text.startswith("-->"):  # it follows the unfinished line of a decision
            return f"\n\n{text}"
        return with_line_end(line, text)

    def LoadProductions(self, file: str | PathLike[str], echo: bool = True) -> bool:
        name = fspath(file)
        name = name[1:-1] if name[:1] + name[-1:] in ('""', "{}") else name
        quoted = name.replace("\\", "\\\\").replace('"', '\\"')
        self.ExecuteCommandLine(f'source "{quoted}"')
        return self.succeeded

    def IsProductionLoaded(self, name: str) -> bool:
        return name in self.engine.recognition

    def InitSoar(self) -> str:
        return "\n" + self.ExecuteCommandLine("soar init")

    # Running

    def RunSelf(self, count: int, size: int = sml.sml_DECIDE) -> str:
        self.kernel.scheduler.run([self], size, count, size)
        return DONE

    def RunSelfForever(self) -> str:
        self.kernel.scheduler.run([self], sml.sml_DECIDE, None, sml.sml_PHASE)
        return DONE

    def RunSelfTilOutput(self) -> str:
        self.kernel.scheduler.run([self], sml.sml_UNTIL_OUTPUT, 1, sml.sml_PHASE)
        return DONE

    def StopSelf(self) -> str:
        self.stopping = True
        return ""

    def GetRunState(self) -> int:
        return self.state

    def GetResultOfLastRun(self) -> int:
        return self.result

    def WasAgentOnRunList(self) -> bool:
        return self in self.kernel.scheduler.entered

    def GetCurrentPhase(self) -> int:
        return self.engine.next_phase

    def GetDecisionCycleCounter(self) -> int:
        return self.engine.decisions

    # Input

    def GetInputLink(self) -> ClientIdentifier:
        return self.input_link

    GetILink = GetInputLink

    def CreateIntWME(self, parent: ClientIdentifier, attribute: str, value: int) -> IntElement:
        return parent.CreateIntWME(attribute, value)

    def CreateFloatWME(
        self, parent: ClientIdentifier, attribute: str, value: float
    ) -> FloatElement:
        return parent.CreateFloatWME(attribute, value)

    def CreateStringWME(
        self, parent: ClientIdentifier, attribute: str, value: str
    ) -> StringElement:
        return parent.CreateStringWME(attribute, value)

    def CreateIdWME(self, parent: ClientIdentifier, attribute: str) -> ClientIdentifier:
        return parent.CreateIdWME(attribute)

    def CreateSharedIdWME(
        self, parent: ClientIdentifier, attribute: str, shared: ClientIdentifier
    ) -> ClientIdentifier | None:
        return parent.CreateSharedIdWME(attribute, shared)

    def Update(self, element: IntElement | FloatElement | StringElement, value: Any) -> None:
        element.Update(value)

    def DestroyWME(self, element: WMElement) -> bool:
        return element.DestroyWME()

    def SetBlinkIfNoChange(self, blinks: bool) -> None:
        self.blinks = blinks

    def IsBlinkIfNoChange(self) -> bool:
        return self.blinks

    def Commit(self) -> bool:
        """Changes always wait for the next input phase, so there is nothing to send."""
        return True

    def IsCommitRequired(self) -> bool:
        return False

    # Output

    def GetOutputLink(self) -> ClientIdentifier | None:
        return self.output.link

    def new_commands(self) -> list[Element]:
        return [each for each in self.output.fresh if type(each.value) is Identifier]

    def GetNumberCommands(self) -> int:
        return len(self.new_commands())

    def Commands(self) -> bool:
        return bool(self.new_commands())

    def GetCommand(self, index: int) -> WMElement | None:
        commands = self.new_commands()
        if not 0 <= index < len(commands):
            return None
        return self.output.symbols[commands[index].identifier].handle(commands[index])

    def SetOutputLinkChangeTracking(self, tracks: bool) -> None:
        self.tracks_changes = tracks

    def ClearOutputLinkChanges(self) -> None:
        self.output.clear_changes()

    def GetNumberOutputLinkChanges(self) -> int:
        return len(self.output.changes())

    def GetOutputLinkChange(self, index: int) -> WMElement | None:
        changes = self.output.changes()
        return changes[index][0] if 0 <= index < len(changes) else None

    def IsOutputLinkChangeAdd(self, index: int) -> bool:
        changes = self.output.changes()
        return 0 <= index < len(changes) and changes[index][1]

    # Events

    def AddOutputHandler(self, name: str, handler: Handler, data: object, back: bool = True) -> int:
        self.tracks_changes = True
        return self.output_handlers.add(name, handler, data, back)

    def RegisterForOutputNotification(
        self, handler: Handler, data: object, back: bool = True
    ) -> int:
        return self.output_handlers.add(NOTIFICATION, handler, data, back)

    def RemoveOutputHandler(self, number: int) -> bool:
        return self.output_handlers.remove(number)

    UnregisterForOutputNotification = RemoveOutputHandler

    def RegisterForRunEvent(
        self, event: int, handler: Handler, data: object, back: bool = True
    ) -> int:
        number = self.register(RUN_EVENTS, event, handler, data, back)
        self.relisten()
        return number

    def RegisterForProductionEvent(
        self, event: int, handler: Handler, data: object, back: bool = True
    ) -> int:
        number = self.register(RULE_EVENTS, event, handler, data, back)
        self.relisten()
        return number

    def RegisterForPrintEvent(
        self, event: int, handler: Handler, data: object, ignore_own: bool = True, back: bool = True
    ) -> int:
        number = self.register([sml.smlEVENT_PRINT], event, handler, data, back)
        self.relisten()
        return number

    def UnregisterForRunEvent(self, number: int) -> bool:
        found = self.handlers.remove(number)
        self.relisten()
        return found

    UnregisterForPrintEvent = UnregisterForProductionEvent = UnregisterForRunEvent
