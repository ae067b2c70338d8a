"""The first part of `cogarch demo`."""

import math
import statistics

from cogarch.cli.console import say, track

ROUNDS = (1, 2, 4, 8, 16, 32, 64, 128)  # boards learned from, at each test
TESTS = 40
SHOWN = 2


def learn_sokoban(seed: int) -> None:
    """Show how an agent with no strategy learns from generated boards."""
    from cogarch import Agent
    from cogarch.listing import describe
    from scenarios.sokoban import Sokoban, generate

    def world(name: str) -> Sokoban:
        return Sokoban(generate(f"{seed}/{name}", width=9, height=9, boxes=3), "local")

    def effort() -> float:
        agent.learning.frozen = True
        expanded = statistics.fmean(agent.solve(test).expanded for test in tests)
        agent.learning.frozen = False
        return expanded

    say("The agent sees the 7 x 7 cells around each push, and knows nothing of deadlocks.")
    say(f"It learns from generated boards, and is tested on {TESTS} others.\n")
    agent, tests = Agent(seed=seed), [world(f"test/{number}") for number in range(TESTS)]
    blind = effort()
    say("boards learned from   rules   states expanded per unseen board (log scale)")
    say(_bar(0, 0, blind, blind))
    for number in track(range(1, ROUNDS[-1] + 1), "Learning"):
        agent.solve(world(f"learn/{number}"), f"board {number}")
        if number in ROUNDS:
            say(_bar(number, len(agent.rules), effort(), blind))

    say("\nThe most useful of the rules that it has learned. Their mirror images hold too.\n")
    for rule in [rule for rule in agent.rules if "*mirror" not in rule.name][:SHOWN]:
        say(describe(rule, agent.percepts) + "\n")

    unseen = world("unseen")
    say(f"One more board that it has never seen:\n\n{unseen.board}\n")
    agent.learning.frozen = True
    without = Agent(frozen=True).solve(unseen).expanded
    episode = agent.solve(unseen)
    say(f"Solved: {unseen.solution}")
    say(f"It expanded {episode.expanded:,} states; with no rules it takes {without:,}.")


def _bar(boards: int, rules: int, expanded: float, most: float) -> str:
    length = round(36 * math.log(max(expanded, 1)) / math.log(most))
    return f"{boards:>19}   {rules:>5}   {'█' * length} {expanded:,.0f}"
