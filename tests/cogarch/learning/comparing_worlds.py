"""Plain worlds whose percepts say what is best only when two of them are compared."""

import random

from cogarch import World


def noise(count, *seed):
    """Return so many percepts that mean nothing, half of them words."""
    draw = random.Random(str(seed))
    return {
        f"noise-{n}": f"town{draw.randrange(6)}" if n % 2 else draw.randrange(8)
        for n in range(count)
    }


class Buses(World):
    """Each leg of a journey has one right bus. The others end where no bus leaves."""

    start = 0

    def __init__(self, towns, seed, legs=4, noisy=0):
        draw = random.Random(seed)
        self.legs = [draw.sample(list(towns), 4) for _ in range(legs)]
        self.goals = [draw.choice(leg) for leg in self.legs]
        self.seed, self.noisy = seed, noisy

    def options(self, leg):
        return {
            ("bus", town): noise(self.noisy, self.seed, leg, town)
            | {"destination": town, "goal": self.goals[leg]}
            for town in self.legs[leg]
        }

    def successor(self, leg, action):
        return leg + 1 if action[1] == self.goals[leg] else -1

    def solved(self, leg):
        return leg == len(self.legs)

    def lost(self, leg):
        return leg < 0


class Truck(World):
    """Carry three loads. A crate too many breaks the axle, and a load that is short shifts."""

    def __init__(self, capacity, noisy=0):
        self.start, self.capacity, self.noisy = (3 * capacity, 0), capacity, noisy

    def options(self, state):
        seen = noise(self.noisy, self.capacity, state)
        seen |= {"load": state[1], "capacity": self.capacity}
        return {"add": seen, "drive": seen}

    def successor(self, state, action):
        left, load = state
        if action == "add":
            return left, load + 1
        return (left - load, 0) if load == self.capacity else (left, self.capacity + 1)

    def solved(self, state):
        return state == (0, 0)

    def lost(self, state):
        return state[1] > self.capacity
