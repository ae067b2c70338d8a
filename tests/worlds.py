"""Small worlds that several tests use."""

from cogarch import World


class Roads(World):
    """Places joined by one-way roads, given as "ab bc". The way starts at a and ends at z."""

    start = "a"

    def __init__(self, roads, pits=""):
        self.roads, self.pits = roads.split(), pits
        self.disturbed = False

    def options(self, place):
        return {road: {"from": place, "to": road[1]} for road in self.roads if road[0] == place}

    def successor(self, place, road):
        self.disturbed |= place != self.state
        return road[1]

    def solved(self, place):
        return place == "z"

    def lost(self, place):
        return place in self.pits

    def put_back(self):
        self.disturbed = False


class Line(World):
    """Twelve places in a row."""

    def __init__(self, start, end):
        self.start, self.end = start, end

    def options(self, at):
        return {
            step: {"ahead": step if self.end > at else -step}
            for step in (-1, 1)
            if 0 <= at + step < 12
        }

    def successor(self, at, step):
        return at + step

    def solved(self, at):
        return at == self.end


class Bandit(World):
    """One pull of one arm, which pays 1 with the chance given by its name."""

    start, chance = "ready", True

    def __init__(self, **odds):
        self.odds = odds

    def options(self, state):
        return {arm: {} for arm in self.odds}

    def successor(self, state, arm):
        return "won" if self.dice.random() < self.odds[arm] else "lost"

    def reward(self, state, arm, after):
        return after == "won"

    def solved(self, state):
        return state != "ready"


class Ledge(World):
    """Four steps to the goal. To run risks a fall, and to crawl often gets nowhere."""

    start, chance = 0, True

    def options(self, place):
        assert 0 <= place < 4  # an ended episode is never asked for options
        return {"run": {"place": place}, "crawl": {"place": place}}

    def successor(self, place, action):
        if action == "run":
            return -1 if self.dice.random() < 0.3 else place + 1
        return place + (self.dice.random() < 0.3)

    def solved(self, place):
        return place == 4

    def lost(self, place):
        return place < 0


def rule(name, tests, preference):
    """Return the text of a rule about one option."""
    return (
        f"sp {{{name} (state <s> ^operator <o> +) (<o> {tests})"
        f" --> (<s> ^operator <o> {preference})}}\n"
    )


def pair(name, one, other, preference):
    """Return the text of a rule about two options."""
    return (
        f"sp {{{name} (state <s> ^operator <o> + ^operator <p> +) (<o> {one}) (<p> {other})"
        f" --> (<s> ^operator <o> {preference})}}\n"
    )
