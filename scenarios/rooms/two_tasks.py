"""Two tasks that share a subroutine, which calls another (section 2, figure 2).

The figure was not to hand, so the paths are rebuilt from the numbers in the text.
"""

from itertools import pairwise

from learners.rgoal import ActionRule, Program, a, call, rule, set_

TASKS = (a("P1"), a("G1")), (a("P2"), a("G2"))
"""The start and the goal of each task."""


def two_tasks_program() -> Program:
    """Return the rules of both tasks. The rule for state S under goal G is named "S for G".

    >>> two_tasks_program().rules["U1 for T1"]
    rule(w(a(U1)), w(a(T1)), call(a(U4)))
    """
    return Program(
        [
            *_route("G1", "P1 S1 T1 V1 V2 G1", call_from="S1"),
            *_route("G2", "P2 S1 T1 G2", call_from="S1"),
            *_route("T1", "S1 U1 U4 T1", call_from="U1"),
            *_route("U4", "U1 U2 U3 U4"),
        ]
    )


def _route(goal: str, states: str, call_from: str = "") -> list[ActionRule]:
    """Return rules that go from each state to the next: by a step, or by a call."""
    return [
        rule(
            a(here), a(goal), (call if here == call_from else set_)(a(there)), f"{here} for {goal}"
        )
        for here, there in pairwise(states.split())
    ]
