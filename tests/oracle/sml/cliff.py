"""A greedy Sarsa agent on a ledge. Its reward comes from the input link.

No two values tie and epsilon is 0, so no choice is random.
Usage: python cliff.py MODULE   (soar_sml for real Soar)
"""

import importlib
import sys

sml = importlib.import_module(sys.argv[1])

SETUP = [
    "trace 0",
    "soar stop-phase input",
    "rl --set learning on",
    "rl --set learning-rate 0.47",
    "decide indifferent-selection --epsilon-greedy",
    "decide indifferent-selection --epsilon 0",
    """sp {propose (state <s> ^io.input-link <in>) (<in> ^cell <c> ^way <w> ^over no)
       --> (<s> ^operator <o> +) (<o> ^name go ^way <w>)}""",
    """sp {apply (state <s> ^operator.way <w> ^io.output-link <out>) --> (<out> ^go.way <w>)}""",
    """sp {clean (state <s> ^operator <o> ^io.output-link <out>) (<out> ^go <g>)
       (<g> ^status complete) --> (<out> ^go <g> -)}""",
    """sp {reward (state <s> ^reward-link <r> ^io.input-link.reward <x>)
       --> (<r> ^reward.value <x>)}""",
    """sp {over (state <s> ^io.input-link.over yes ^reward-link.reward.value {<x> <> -1.0})
       --> (halt)}""",
]
VALUE = """sp {{q*{cell}*{way} (state <s> ^io.input-link.cell {cell} ^operator <o> +)
           (<o> ^way {way}) --> (<s> ^operator <o> = {value})}}"""
ENDS = {0: -10.0, 4: 10.0}

kernel = sml.Kernel.CreateKernelInCurrentThread(True, 0)
agent = kernel.CreateAgent("walker")
rules = [
    VALUE.format(cell=cell, way=way, value=round(base + cell / 100, 2))
    for cell in (1, 2, 3)
    for way, base in (("left", 0.3), ("right", 0.1))
]
for line in SETUP + rules:
    agent.ExecuteCommandLine(line)
    assert agent.GetLastCommandLineResult(), line

link = agent.GetInputLink()
cell = agent.CreateIntWME(link, "cell", 2)
reward = agent.CreateFloatWME(link, "reward", 0.0)
over = agent.CreateStringWME(link, "over", "no")
for way in ("left", "right"):
    agent.CreateStringWME(link, "way", way)


def values():
    lines = [line.split() for line in agent.ExecuteCommandLine("print --rl").splitlines()]
    return " ".join(sorted(f"{words[0]}={float(words[-1]):.4f}" for words in lines if words))


for episode in range(1, 7):
    path = [cell.GetValue()]
    for _ in range(40):
        agent.RunSelf(1)
        if agent.GetRunState() == sml.sml_RUNSTATE_HALTED:
            break
        for i in range(agent.GetNumberCommands()):
            command = agent.GetCommand(i)
            path.append(path[-1] + (1 if command.GetParameterValue("way") == "right" else -1))
            command.AddStatusComplete()
        agent.Update(cell, path[-1])
        agent.Update(reward, ENDS.get(path[-1], -1.0))
        agent.Update(over, "yes" if path[-1] in ENDS else "no")
    print("episode", episode, path, "halted", agent.GetRunState() == sml.sml_RUNSTATE_HALTED)
    print(" ", values())
    agent.InitSoar()  # keeps what was learned
    agent.Update(cell, 2)
    agent.Update(reward, 0.0)
    agent.Update(over, "no")

print("rate", float(agent.ExecuteCommandLine("rl --get learning-rate")))
kernel.Shutdown()
