"""Plain Python worlds that give facts, and nothing else."""

import random

from cogarch import World


class Blocks(World):
    """A state is what each block stands on."""

    def __init__(self, count, seed):
        draw = random.Random(f"{count}/{seed}")
        self.start, self.goal = self.towers(count, draw), self.towers(count, draw)

    @staticmethod
    def towers(count, draw):
        facts, top = set(), None
        for block in draw.sample([f"b{n}" for n in range(count)], count):
            facts.add(("on", block, top) if top and draw.random() < 0.75 else ("on-table", block))
            top = block
        return frozenset(facts)

    def facts(self, state):
        return state

    def options(self, state):
        clear = {fact[1] for fact in state} - {fact[2] for fact in state if fact[0] == "on"}
        down = [("unstack", block) for block in clear if ("on-table", block) not in state]
        return down + [("stack", a, b) for a in clear for b in clear if a != b]

    def successor(self, state, action):
        moved = ("on" if action[0] == "stack" else "on-table", *action[1:])
        return frozenset(fact for fact in state if fact[1] != action[1]) | {moved}


class Gripper(World):
    """A robot with two hands takes balls to the other room."""

    def __init__(self, count, seed):
        draw = random.Random(f"{count}/{seed}")
        rooms = {f"ball{n}": draw.sample(["a", "b"], 2) for n in range(count)}
        hands = {("free", "left"), ("free", "right"), ("robot-in", "a")}
        self.start = frozenset(hands | {("at", ball, room) for ball, (room, _) in rooms.items()})
        self.goal = {("at", ball, room) for ball, (_, room) in rooms.items()}

    def facts(self, state):
        return state

    def options(self, state):
        here = "a" if ("robot-in", "a") in state else "b"
        balls = [fact[1] for fact in state if fact[0] == "at" and fact[2] == here]
        free = [hand for hand in ("left", "right") if ("free", hand) in state]
        drops = [("drop", fact[1], here, fact[2]) for fact in state if fact[0] == "holds"]
        picks = [("pick", ball, here, hand) for ball in balls for hand in free]
        return [("go", here, "b" if here == "a" else "a"), *picks, *drops]

    def successor(self, state, action):
        if action[0] == "go":
            return state ^ {("robot-in", "a"), ("robot-in", "b")}
        _, ball, room, hand = action
        return state ^ {("at", ball, room), ("free", hand), ("holds", ball, hand)}


class Delivery(World):
    """A van takes parcels, any number at a time, along a tree of roads."""

    def __init__(self, count, seed):
        draw = random.Random(f"{count}/{seed}")
        towns = [f"t{n}" for n in range(count - count // 2 + count // 8)]
        pairs = [(town, draw.choice(towns[:n])) for n, town in enumerate(towns) if n]
        self.roads = {("road", *way) for pair in pairs for way in (pair, pair[::-1])}
        trips = {f"p{n}": draw.sample(towns, 2) for n in range(count - len(towns))}
        self.start = frozenset({("van", "t0"), *(("at", p, way[0]) for p, way in trips.items())})
        self.goal = {("at", parcel, way[1]) for parcel, way in trips.items()}

    def facts(self, state):
        return self.roads | state

    def options(self, state):
        [here] = [fact[1] for fact in state if fact[0] == "van"]
        drives = [("drive", a, b) for _, a, b in self.roads if a == here]
        loads = [("load", f[1], here) for f in state if f[0] == "at" and f[2] == here]
        return drives + loads + [("unload", f[1], here) for f in state if f[0] == "aboard"]

    def successor(self, state, action):
        if action[0] == "drive":
            return state ^ {("van", action[1]), ("van", action[2])}
        return state ^ {("at", *action[1:]), ("aboard", action[1])}
