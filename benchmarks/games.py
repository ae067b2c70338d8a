"""The public Eaters and TankSoar agents on both engines, each driven by the same Python world.

    python -m benchmarks.games DOMAINS

DOMAINS is a checkout of SoarGroup/Domains-Eaters-TankSoar. Two copies of an agent play each other.
Both engines make the portable choice, and every decision and command is compared.
"""

import argparse
import warnings
from pathlib import Path
from typing import Any

import soar_sml as sml

from benchmarks.tanks import Tanks
from cogarch import SoarAgent, SourceError, Stamped
from cogarch.workbench.tracer import Record
from scenarios.eaters import Eaters
from tests.oracle.soar_trace import Tracer

Commands = list[tuple[str, str]]  # each with its one argument
PATIENCE = 15  # decisions in a turn


class OurPlayer:
    """An agent on cogarch."""

    def __init__(self, file: Path) -> None:
        self.agent, record = SoarAgent(file, choice="portable", write=None), Record()
        record.follow(self.agent.engine)
        self.trace = record.trace

    def think(self, percepts: dict[str, Any]) -> Commands:
        commands = self.agent.run_until_output(percepts, decisions=PATIENCE)
        commands = [each for each in commands if isinstance(each.value, dict)]
        for command in commands:
            command.complete()
        return sorted((c.name, " ".join(sorted(map(str, c.value.values())))) for c in commands)


class SoarPlayer:
    """An agent on real Soar, with the same percepts put on its input link through SML."""

    def __init__(self, file: Path, agent: Any) -> None:
        self.agent, tracer = agent, Tracer(agent, 1)
        if not agent.LoadProductions(str(file)):
            raise SourceError(agent.GetLastErrorDescription(), str(file))
        for command in ("trace 0", "soar stop-phase input"):
            agent.ExecuteCommandLine(command)
        agent.RegisterForRunEvent(sml.smlEVENT_BEFORE_DECIDE_PHASE, tracer.before_decide, 0)
        agent.RegisterForRunEvent(sml.smlEVENT_AFTER_DECIDE_PHASE, tracer.after_decide, 0)
        agent.SetOutputLinkChangeTracking(True)
        self.trace, self.shown = tracer.trace, {}

    def think(self, percepts: dict[str, Any]) -> Commands:
        self.show(self.agent.GetInputLink(), self.shown, percepts, {})
        for _ in range(PATIENCE):
            if self.agent.GetRunState() == sml.sml_RUNSTATE_HALTED:
                break
            self.agent.RunSelf(1)
            if commands := [
                self.agent.GetCommand(n) for n in range(self.agent.GetNumberCommands())
            ]:
                return sorted(map(take, commands))
            if self.agent.GetRunState() == sml.sml_RUNSTATE_INTERRUPTED:
                break
        return []

    def show(self, parent: Any, shown: dict, data: dict, seen: dict[int, Any]) -> None:
        """Touch what changed. The worlds keep their shape, but for what is `Stamped`."""
        seen[id(data)] = parent
        for key, given in data.items():
            stamp, value = (given.stamp, given.value) if isinstance(given, Stamped) else (0, given)
            mark = stamp, None if isinstance(value, dict | list) else value, value is None
            if key not in shown or shown[key][0] != mark:
                for handle, _ in shown.get(key, (0, []))[1]:
                    handle.DestroyWME()
                shown[key] = mark, [(create(parent, key, each, seen), {}) for each in listed(value)]
            for each, (handle, inner) in zip(listed(value), shown[key][1], strict=True):
                if isinstance(each, dict) and id(each) not in seen:
                    self.show(handle, inner, each, seen)


def listed(value: object) -> list[object]:
    """Return the values that an attribute is given."""
    return value if isinstance(value, list) else [] if value is None else [value]


def create(parent: Any, key: str, value: object, seen: dict[int, Any]) -> Any:
    """Add one element through SML."""
    if isinstance(value, dict):
        shared = seen.get(id(value))
        return parent.CreateSharedIdWME(key, shared) if shared else parent.CreateIdWME(key)
    kinds = {int: parent.CreateIntWME, float: parent.CreateFloatWME, str: parent.CreateStringWME}
    return kinds[type(value)](key, value)


def take(command: Any) -> tuple[str, str]:
    """Mark a command complete, and return its name and argument."""
    children = map(command.GetChild, range(command.GetNumberChildren()))
    argument = " ".join(sorted(child.GetValueAsString() for child in children))
    command.AddStatusComplete()
    return command.GetCommandName(), argument


def play(world: Any, players: dict[str, Any], turns: int) -> list[object]:
    """Return the commands of each turn, and then each player's decisions."""
    log: list[object] = []
    for _ in range(turns):
        for name, player in players.items():
            commands = player.think(world.percepts(name))
            log += commands or [None]
            for command in commands:
                world.order(name, *command)
        world.end_turn()
    return [log, *(player.trace for player in players.values())]


def on_both(file: Path, kind: Any, seed: int, turns: int) -> tuple[Any, Any]:
    """Return the records of one game on Soar and on cogarch; None where the file is refused."""
    kernel, records = sml.Kernel.CreateKernelInCurrentThread(True, 0), []  # 0: no listener
    for make in (
        lambda name: SoarPlayer(file, kernel.CreateAgent(name)),
        lambda _: OurPlayer(file),
    ):
        try:
            players = {name: make(name) for name in ("red", "blue")}
            records.append(play(kind(players=2, seed=seed), players, turns))
        except SourceError:
            records.append(None)
    kernel.Shutdown()
    return records[0], records[1]


def main() -> None:
    """Print a row for each agent."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("domains", type=Path)
    parser.add_argument("--games", type=int, default=3)
    parser.add_argument("--turns", type=int, default=150)
    parser.add_argument("--only", default="", help="a part of an agent's path")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # about the public agents' rules
    print("| Agent | Games that agree | Decisions | Commands |\n|---|--:|--:|--:|")
    for folder, kind in (("eaters", Eaters), ("tanksoar", Tanks)):
        root = arguments.domains.resolve() / "agents" / folder
        for file in sorted([*root.glob("*.soar"), *root.glob("*/*.soar")]):
            if arguments.only in str(file):
                games = [on_both(file, kind, n, arguments.turns) for n in range(arguments.games)]
                print(row(f"{folder}/{file.relative_to(root)}", games), flush=True)


def row(title: str, games: list[tuple[Any, Any]]) -> str:
    """Return one agent's line of the table."""
    soar, ours = games[0]
    if soar is None or ours is None:
        refusing = [name for name, each in (("Soar", soar), ("cogarch", ours)) if each is None]
        return f"| {title} | refused by {' and '.join(refusing)} | | |"
    agreed = sum(soar == ours for soar, ours in games)
    decisions = sum(len(trace) for soar, _ in games for trace in soar[1:])
    commands = sum(each is not None for soar, _ in games for each in soar[0])
    return f"| {title} | {agreed} of {len(games)} | {decisions:,} | {commands:,} |"


if __name__ == "__main__":
    main()
