"""Repair, with compiling off in every arm: after wrong rules are planted, and on other boards.

Run `python -m benchmarks.repair`. All boards are generated. Effort is the mean of the states that
were expanded to find the way, over each hundred levels.
"""

import copy
from statistics import fmean

from benchmarks.commands import table
from cogarch import Agent
from scenarios.sokoban import Sokoban, generate

LEVELS, BLOCK = 600, 100
SAMPLE = 10  # of each block, for wrong rules that stay: they are slow, and nothing changes
WRONG = """
sp {love-corners (state <s> ^operator <o> +) (<o> ^target floor ^ahead1 wall)
    --> (<s> ^operator <o> > = 6)}
sp {shun-goals (state <s> ^operator <o> +) (<o> ^target goal) --> (<s> ^operator <o> < = -4)}
sp {keep-switching (state <s> ^operator <o> +) (<o> ^same-box yes) --> (<s> ^operator <o> = -3)}
sp {go-up (state <s> ^operator <o> +) (<o> ^direction up) --> (<s> ^operator <o> >)}
"""


def trained(percepts: str, **board: int) -> Agent:
    agent = Agent()
    for number in range(2_000):
        agent.solve(Sokoban(generate(f"train/{number}", **board), percepts))
    agent.learning.compiler = None
    return agent


def curve(agent: Agent, percepts: str, repair: bool, planted: str = "") -> list[str]:
    agent = copy.deepcopy(agent)
    agent.learning.repair, agent.learning.frozen = repair, not repair
    agent.add_rules(planted, advice=True)

    def effort(number: int) -> int:
        episode = agent.solve(Sokoban(generate(f"test/{number}"), percepts))
        return episode.expanded - episode.studied

    played = SAMPLE if planted and not repair else BLOCK
    return [f"{fmean(map(effort, range(n, n + played))):,.0f}" for n in range(0, LEVELS, BLOCK)]


def main() -> None:
    """Print the curves."""
    planted, shifted = [], []
    for percepts in ("informed", "local"):
        agent = trained(percepts)
        planted.append([percepts, "clean", *curve(agent, percepts, False)])
        narrow = trained(percepts, width=7, height=7, boxes=1)
        for name, repair in (("with repair", True), ("without", False)):
            planted.append([percepts, f"planted, {name}", *curve(agent, percepts, repair, WRONG)])
            shifted.append([percepts, name, *curve(narrow, percepts, repair)])
    blocks = [f"to {last}" for last in range(BLOCK, LEVELS + 1, BLOCK)]
    table(["Percepts", "Four wrong rules", *blocks], planted)
    table(["Percepts", "From one box to four", *blocks], shifted)


if __name__ == "__main__":
    main()
