"""Dietterich's Taxi on any map, with Gymnasium's rules, rewards and state numbers."""

from itertools import product

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from learners.rgoal import Hierarchy, Routine, TabularWorld

Cell = tuple[int, int]
State = tuple[Cell, int, int]  # the taxi, the passenger's landmark or ABOARD, the destination
MOVES = {"south": (1, 0), "north": (-1, 0), "east": (0, 1), "west": (0, -1)}
ACTIONS = (*MOVES, "pick up", "drop off")
LANDMARKS = ("red", "green", "yellow", "blue")
ABOARD = len(LANDMARKS)
TASK = "deliver"
STEP_REWARD, MISTAKE_REWARD, DELIVERY_REWARD = -1, -10, 20


class Taxi:
    """A taxi must fetch a passenger from one landmark and drop them at another.

    `roads` joins the cells, (row, column), between which it can move.

    >>> taxi = small_taxi()
    >>> taxi.world.states, len(taxi.world.starts)
    (500, 300)
    """

    def __init__(self, roads: "nx.Graph[Cell]", landmarks: list[Cell]) -> None:
        self.roads, self.landmarks = roads, landmarks
        states: list[State] = list(product(sorted(roads), range(ABOARD + 1), range(ABOARD)))
        numbers = {state: number for number, state in enumerate(states)}
        results = [[self._result(state, action) for action in ACTIONS] for state in states]
        self.cell, self.passenger, self.destination = map(np.array, zip(*states, strict=True))
        self.delivered = self.passenger == self.destination
        self.world = TabularWorld(
            [[numbers[state] for state, _ in row] for row in results],
            [[reward for _, reward in row] for row in results],
            starts=~self.delivered & (self.passenger != ABOARD),
            terminal=self.delivered,
            actions=ACTIONS,
        )

    def flat(self) -> Hierarchy:
        """Return the task with no subroutines."""
        return Hierarchy(self.world, [Routine(TASK, self.delivered)])

    def hierarchy(self, *, restricted: bool = False, may_move: bool = False) -> Hierarchy:
        """Return the task with a subroutine for each landmark, which sees only the taxi's cell.

        The top level picks up, drops off and calls; it drives too if it `may_move`.
        If `restricted`, all cells but the landmarks look the same to it.
        """
        at = [(self.cell == landmark).all(axis=1) for landmark in self.landmarks]
        drives = [
            Routine(name, goal, actions=list(MOVES), view=self.cell)
            for name, goal in zip(LANDMARKS, at, strict=True)
        ]
        view = np.column_stack([*at, self.passenger, self.destination]) if restricted else None
        actions = ACTIONS if may_move else ACTIONS[len(MOVES) :]
        top = Routine(TASK, self.delivered, actions, calls=LANDMARKS, view=view)
        return Hierarchy(self.world, [top, *drives])

    def fewest_primitives(self) -> NDArray[np.int64]:
        """Return the length of the shortest delivery from each start, by state number."""
        distances = [nx.shortest_path_length(self.roads, cell) for cell in self.landmarks]
        fewest = np.zeros(self.world.states, np.int64)
        for state in self.world.starts:
            from_passenger = distances[self.passenger[state]]
            fetch = from_passenger[tuple(self.cell[state])]
            fewest[state] = fetch + from_passenger[self.landmarks[self.destination[state]]] + 2
        return fewest

    def _result(self, state: State, action: str) -> tuple[State, int]:
        """Return the state that an action leads to, and its reward."""
        cell, passenger, destination = state
        here = self.landmarks.index(cell) if cell in self.landmarks else None
        if action in MOVES:
            ahead = cell[0] + MOVES[action][0], cell[1] + MOVES[action][1]
            reached = ahead if self.roads.has_edge(cell, ahead) else cell
            return (reached, passenger, destination), STEP_REWARD
        if action == "pick up" and passenger == here:
            return (cell, ABOARD, destination), STEP_REWARD
        if action == "drop off" and passenger == ABOARD and here is not None:
            reward = DELIVERY_REWARD if here == destination else STEP_REWARD
            return (cell, here, destination), reward
        return (cell, passenger, destination), MISTAKE_REWARD


def small_taxi() -> Taxi:
    """Return the usual 5x5 map."""
    roads = nx.grid_2d_graph(5, 5)
    walled_to_the_east = (0, 1), (1, 1), (3, 0), (4, 0), (3, 2), (4, 2)
    roads.remove_edges_from(((y, x), (y, x + 1)) for y, x in walled_to_the_east)
    return Taxi(roads, [(0, 0), (0, 4), (4, 0), (4, 3)])


def large_taxi() -> Taxi:
    """Return four rooms of 7x7 with a door between neighbours: 200 cells."""
    roads = nx.grid_2d_graph(15, 15)
    along = [place for place in range(15) if place not in (3, 11)]
    roads.remove_nodes_from([(7, x) for x in along] + [(y, 7) for y in along])
    return Taxi(roads, [(0, 0), (0, 14), (14, 0), (14, 14)])
