"""Two bidders in one kernel: update, run and print events, output handlers, exec.

Usage: python auction.py MODULE   (soar_sml for real Soar)
"""

import importlib
import sys

sml = importlib.import_module(sys.argv[1])

RULES = [
    """sp {propose*bid
       (state <s> ^io.input-link <in>)
       (<in> ^me <me> ^lot <lot>)
       (<me> ^name <name> ^limit <limit>)
       (<lot> ^price {<price> < <limit>} ^leader <> <name>)
    -->
       (<s> ^operator <o> +)
       (<o> ^name bid ^over <price>)}""",
    """sp {apply*bid
       (state <s> ^operator <o> ^io <io>)
       (<o> ^name bid ^over <price>)
       (<io> ^output-link <out> ^input-link.lot.title <title>)
    -->
       (<out> ^bid <b>)
       (<b> ^amount (int (exec raise <title> |:| <price>)))
       (write (crlf) |> thinking about | <title> | at | <price> (crlf))}""",
    """sp {clean
       (state <s> ^operator <o> ^io.output-link <out>)
       (<out> ^bid <b>)
       (<b> ^status)
    -->
       (<out> ^bid <b> -)}""",
    """sp {won
       (state <s> ^io.input-link <in>)
       (<in> ^me.name <name> ^lot <lot>)
       (<lot> ^sold yes ^leader <name> ^price <price>)
    -->
       (write (crlf) |> mine for | <price> (crlf))}""",
]
LIMITS = {"ann": 30, "bob": 22}
STEPS = {"ann": 3, "bob": 5}

kernel = sml.Kernel.CreateKernelInCurrentThread(True, 0)
views, bids, calls = {}, [], []
printed = dict.fromkeys(LIMITS, "")
cycles = dict.fromkeys(LIMITS, 0)
sale = {"round": 0, "quiet": 0}


def on_raise(_event, steps, agent, function, argument):
    calls.append((agent.GetAgentName(), function, argument))
    return str(int(argument.split(":")[1]) + steps[agent.GetAgentName()])


def on_bid(_data, agent, name, wme):
    command = wme.ConvertToIdentifier()
    bids.append((int(command.GetParameterValue("amount")), agent.GetAgentName(), name))
    command.AddStatusComplete()


def on_print(_event, name, _agent, message):
    printed[name] += message


def on_cycle(_event, _data, agent, _phase):
    cycles[agent.GetAgentName()] += 1


def on_update(_event, _data, kernel, _flags):
    sale["round"] += 1
    print("round", sale["round"], "calls", sorted(calls), "bids", sorted(bids))
    sale["quiet"] = 0 if bids else sale["quiet"] + 1
    for agent, lot, price, leader in views.values():
        if bids:
            agent.Update(price, max(bids)[0])
            agent.Update(leader, max(bids)[1])
        elif sale["quiet"] == 1:
            agent.CreateStringWME(lot, "sold", "yes")
    bids.clear()
    calls.clear()
    if sale["quiet"] == 2 or sale["round"] == 30:
        kernel.StopAllAgents()


kernel.AddRhsFunction("raise", on_raise, STEPS)
update = kernel.RegisterForUpdateEvent(sml.smlEVENT_AFTER_ALL_OUTPUT_PHASES, on_update, None)
for name, limit in LIMITS.items():
    agent = kernel.CreateAgent(name)
    for line in ["trace 0", "soar wait-snc on", *RULES]:
        agent.ExecuteCommandLine(line)
        assert agent.GetLastCommandLineResult(), line
    me = agent.CreateIdWME(agent.GetInputLink(), "me")
    agent.CreateStringWME(me, "name", name)
    agent.CreateIntWME(me, "limit", limit)
    lot = agent.CreateIdWME(agent.GetInputLink(), "lot")
    agent.CreateStringWME(lot, "title", "old clock")
    price = agent.CreateIntWME(lot, "price", 1)
    views[name] = agent, lot, price, agent.CreateStringWME(lot, "leader", "nobody")
    agent.AddOutputHandler("bid", on_bid, None)
    agent.RegisterForPrintEvent(sml.smlEVENT_PRINT, on_print, name)
    agent.RegisterForRunEvent(sml.smlEVENT_AFTER_DECISION_CYCLE, on_cycle, None)

print("agents", kernel.GetNumberAgents(), kernel.GetAgent("bob").GetAgentName())
kernel.RunAllAgentsForever()
print("cycles", cycles)

print("unregistered", kernel.UnregisterForUpdateEvent(update))
kernel.RunAllAgents(2)
kernel.GetAgent("ann").RunSelf(3)
print("cycles", cycles, "rounds", sale["round"])
for name, text in printed.items():
    print(name, [line for line in text.splitlines() if line.startswith(">")])

ann = kernel.GetAgent("ann")
ann.ExecuteCommandLine("no-such-command")
print("bad command", ann.GetLastCommandLineResult())
print("destroyed", kernel.DestroyAgent(ann), kernel.GetNumberAgents())
kernel.Shutdown()
