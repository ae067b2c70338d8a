"""Working memory, and the problem space of an impasse (solver paper, figure 3), as graphs."""

from __future__ import annotations

import dataclasses
import math
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from cogarch.engine import Engine
from cogarch.errors import CogarchError
from cogarch.language import show_symbol
from cogarch.rules.ruled_world import RuledWorld
from cogarch.workbench.layout import draw_graph
from cogarch.workbench.memories import objects
from cogarch.workbench.picture import AMBER, BLUE, GREEN, GREY, INK, RED, RULE, Picture
from cogarch.workbench.states import state_text
from cogarch.workbench.steps import Pictured
from cogarch.workbench.subject import Inspectable
from cogarch.world import States
from learners import graph as kinds
from learners.space import ProblemSpace
from memories.symbols import Identifier

CONSTANTS_SHOWN = 6  # of one object
LARGEST_GRAPH = 20_000  # states that become nodes; networkx takes about 1 kB for each
KINDS = {
    kinds.EXPANDED: ("explored", GREY, "explored"),
    kinds.OPEN: ("open", RULE, "not explored"),
    kinds.LOST: ("lost", AMBER, "lost"),
    kinds.GOAL: ("goal", GREEN, "the goal: +R"),
    kinds.SETTLED: ("settled", BLUE, "the rules settle it: +R"),
    kinds.VISITED: ("visited", RED, "the agent has been there: -R"),
}


def working_picture(engine: Engine, most: int = 30) -> Picture:
    """Draw each object with its constants, and an arrow for each link between two objects."""
    import networkx as nx

    drawn: Any = nx.MultiDiGraph()
    found = objects(engine)
    drawn.add_node(engine.states[-1])  # the root, from which ^superstate leads to the others
    selected = [engine.operator(state) for state in engine.states]
    for each, elements in found.items():
        constants = [e for e in elements if not isinstance(e.value, Identifier)]
        lines = [f"^{show_symbol(e.attribute)} {show_symbol(e.value)}" for e in constants]
        if len(lines) > CONSTANTS_SHOWN + 1:
            lines[CONSTANTS_SHOWN:] = [f"and {len(lines) - CONSTANTS_SHOWN} more"]
        colour = BLUE if each in engine.states else GREEN if each in selected else GREY
        drawn.add_node(each, label=str(each), lines=lines, colour=colour)
    for each, elements in found.items():
        for element in elements:
            if element.value in found:
                words = f"^{show_symbol(element.attribute)}{' +' * element.acceptable}"
                drawn.add_edge(each, element.value, label=words)
    legend = {BLUE: "state", **({GREEN: "selected operator"} if any(selected) else {})}
    picture = draw_graph(drawn, "working memory", most, legend)
    return dataclasses.replace(picture, graph=engine.working.graph())


def latest_space(agent: Inspectable) -> tuple[ProblemSpace, States, kinds.Array]:
    """Return the latest problem space, the world's state at each node, and each node's value.

    A value is that of the state's best option. It is NaN if unknown.
    """
    space, q = _action_values(agent)
    nodes, sources = space.nodes, space.sources()
    values = np.full(len(nodes), np.nan)
    np.fmax.at(values, sources, q)
    unknown = np.isnan(q) & (space.edges["rank"] > kinds.PASSED_OVER)
    values[np.isin(np.arange(len(nodes)), sources[unknown]) & ~(values > 0)] = np.nan
    values[np.isin(nodes["kind"], (kinds.EXPANDED, kinds.LOST)) & (nodes["count"] == 0)] = 0
    terminal = nodes["kind"] >= kinds.GOAL
    values[terminal] = space.rewards.by_kind()[nodes["kind"][terminal]]
    words = agent.episode.world.state.shape[1]  # a first word may stand for o-supported structure
    return space, np.ascontiguousarray(space.states[:, -words:]), values


def space_graph(agent: Inspectable) -> Any:
    """Return the latest problem space as a `networkx.DiGraph`, whose node 0 is the start.

    Nodes have `kind`, `value` and `state`; edges have `action`. A terminal state has no edges out.
    Of a large space, the way that the values choose is kept, and the states nearest to the start.
    """
    import networkx as nx

    space, states, values = latest_space(agent)
    world, kind, targets = agent.episode.world, space.nodes["kind"], space.edges["target"]
    steps = space.model.steps if isinstance(space.model, RuledWorld) else world
    graph: Any = nx.DiGraph()
    way = _way(*_action_values(agent))
    waiting = dict.fromkeys(way)
    queue = list(waiting)
    for node in queue:
        state = states[node : node + 1]
        name = KINDS[kind[node]][0]
        graph.add_node(node, kind=name, value=float(values[node]), state=world.snapshot(state))
        if kind[node] != kinds.EXPANDED and node:
            continue
        actions = steps.options(state).actions.tolist()
        for action, target in zip(actions, targets[space.edges_of(node)].tolist(), strict=False):
            if target >= 0 and target not in waiting and len(queue) < LARGEST_GRAPH:
                waiting[target] = None
                queue.append(target)
            if target in waiting:
                graph.add_edge(node, target, action=steps.action(action))
    graph.graph.update(way=way, states=len(states))
    return graph


def space_picture(agent: Inspectable, most: int = 12) -> Picture:
    """Draw about `most` states: the chosen way, each kind of terminal state, and their neighbours.

    >>> from cogarch import Agent
    >>> from scenarios.sokoban import Sokoban
    >>> agent = Agent()
    >>> _ = agent.solve(Sokoban("#######|#    .#|# @$  #|#     #|#######", moves=True))
    >>> round(space_picture(agent).graph.nodes[0]["value"], 2)
    0.96
    """
    import networkx as nx

    graph, (space, states, _) = space_graph(agent), latest_space(agent)
    world, way = agent.episode.world, graph.graph["way"]
    parents = dict(nx.bfs_predecessors(graph, 0)) | dict(zip(way[1:], way, strict=False))
    kept = _kept(graph, parents, most)
    drawn: Any = nx.DiGraph()
    for node in kept:
        name, colour, _ = KINDS[space.nodes["kind"][node]]
        value, state = graph.nodes[node]["value"], graph.nodes[node]["state"]
        name = "start" if node == 0 else "value" if name == "explored" else name
        words = name if name == "open" else f"{name} {'?' if math.isnan(value) else f'{value:.3g}'}"
        if space.nodes["kind"][node] >= kinds.GOAL and node:
            words = f"{name} {'+R' if value > 0 else '-R'}"
        drawn.add_node(node, label=words, colour=INK if node == 0 else colour)
        if isinstance(world, Pictured):
            drawn.nodes[node]["picture"] = world.picture(states[node : node + 1])
        else:
            drawn.nodes[node]["lines"] = [state_text(state)]
    for node in kept[1:]:
        parent, steps = parents[node], 1
        while parent not in kept:
            parent, steps = parents[parent], steps + 1
        words = str(graph[parent][node]["action"]) if steps == 1 else f"{steps} steps"
        drawn.add_edge(parent, node, label=words, colour=GREEN if node in way else None)
    present = {colour for _, colour in drawn.nodes(data="colour")}
    legend = {colour: words for _, colour, words in KINDS.values() if colour in present}
    legend[""] = f"{len(drawn)} of {len(states):,} states, with one way into each"
    picture = draw_graph(drawn, "the problem space", len(drawn), legend)
    return dataclasses.replace(picture, graph=graph)


def _action_values(agent: Inspectable) -> tuple[ProblemSpace, kinds.Array]:
    workspace = agent.arbiter.workspace if agent.arbiter else None
    if workspace is None or workspace.space is None:
        raise CogarchError("there is no problem space: no search has opened one in this episode")
    space, learned = workspace.space, workspace.values
    if learned is None or len(learned.q) != len(space.edges):  # it has been studied further
        return space, space.back_up()
    return space, learned.q


def _way(space: ProblemSpace, q: kinds.Array) -> list[int]:
    """Return the nodes from the start to a +R terminal state, or the start alone if none."""
    way = [0]
    for _, edge in space.plan(q) or ():
        way.append(int(space.edges["target"][edge]))
        if space.nodes["kind"][way[-1]] == kinds.SETTLED:
            break
    return way


def _kept(graph: Any, parents: Mapping[int, int], most: int) -> list[int]:
    """Choose the states to draw. `parents` has the nearest ones first."""
    way = graph.graph["way"]
    kept = dict.fromkeys(way if len(way) <= 5 else [*way[:3], way[-1]])
    for kind in ("goal", "settled", "visited", "lost"):
        if kind not in (graph.nodes[node]["kind"] for node in kept):
            kept |= dict.fromkeys([n for n in parents if graph.nodes[n]["kind"] == kind][:1])
    children = Counter(parents[node] for node in kept if node)
    for node, parent in parents.items():
        room = max(2, most // 3) if parent == 0 else max(2, most // 6)
        if len(kept) < most and node not in kept and parent in kept and children[parent] < room:
            kept[node] = None
            children[parent] += 1
    return list(kept)
