"""What learning from dead ends adds in a world made for it, where they are wide but provable."""

from benchmarks.commands import table
from cogarch import Agent, Episode, World


class Cellars(World):
    """A long way, off which every step has doors to cellars. Each cellar ends, but is wide."""

    start = (0, ())

    def options(self, state):
        _, below = state
        if below:
            return {(n,): {"door": "dark"} for n in range(3) if len(below) < 4}
        return {(n,): {"door": "dark" if n else "lit"} for n in range(4)}

    def successor(self, state, door):
        place, below = state
        return (place, below + door) if below or door != (0,) else (place + 1, ())

    def solved(self, state):
        return state[0] == 40


def searched(episode: Episode) -> int:
    """Return the states that it took to find the way."""
    return episode.expanded - episode.studied


if __name__ == "__main__":
    agents = {"nothing": Agent(), "failure": Agent(without="failure")}
    rows = ([name, searched(agent.solve(Cellars()))] for name, agent in agents.items())
    table(["Without", "States, in the cellars"], rows)
