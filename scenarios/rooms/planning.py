"""Four rooms, and the program that plans a way through them (section 3, figures 4 to 7).

A(s,g) says that g can be reached from s. F(s,m,g) says that from s, subgoal m leads to g.
Each rule is named by its figure and line.
"""

from collections.abc import Collection

from learners.rgoal import (
    ANY,
    Program,
    a,
    call,
    e,
    exit_,
    functor,
    primitive,
    recall,
    rule,
    set_,
    variables,
    w,
)

R1, R2, R3, R4 = "R1", "R2", "R3", "R4"
DOORS = (R1, R2), (R2, R4), (R1, R3), (R3, R4)


class Rooms:
    """Figure 6: one-way doors from R1 to R4, through R2 or R3. Some may be `blocked`."""

    def __init__(self, blocked: Collection[tuple[str, str]] = ()) -> None:
        self.doors = [door for door in DOORS if door not in blocked]
        self.reset()

    def reset(self) -> None:
        """Put the agent in the first room."""
        self.room = R1

    def recognise(self) -> str:
        """Return the room that the agent is in."""
        return self.room

    def go_to(self, room: str) -> str:
        """Go to `room` if a door leads there; return the room that the agent is then in."""
        if (self.room, room) in self.doors:
            self.room = room
        return self.room


GoTo, RecogRoom = primitive(Rooms.go_to, "GoTo"), primitive(Rooms.recognise, "RecogRoom")
A, F = functor("A"), functor("F")
Failed = functor("Failed")()  # Were it an atom, rule 7.3 would take it for a room.
s, m, g, g1, g2 = variables("s m g g' g''")

fp = w(a(F(s, ANY, g)))
PLANNER = (
    rule(w(a(Failed)), fp, exit_(a(Failed)), "4.2"),
    rule(w(), fp, call(a(A(s, ANY))), "4.3"),
    rule(w(a(A(s, g1))), fp, set_(a(F(s, g1, g1))), "4.4"),
    rule(w(a(F(s, ANY, g1))), fp, call(a(A(g1, ANY))), "4.5"),
    rule(w(a(A(g1, g2))), fp, recall(e(F(s, ANY, g1))), "4.6"),
    rule(w(a(A(g1, g2)), e(F(s, ANY, g1))), fp, set_(a(F(s, g1, g2))), "4.7"),
)

MAP_KNOWLEDGE = (
    rule(w(a(R1)), w(a(R2)), GoTo(R2), "5.1"),
    rule(w(a(R2)), w(a(R4)), GoTo(R4), "5.2"),
    rule(w(a(R1)), w(a(R3)), GoTo(R3), "5.3"),
    rule(w(a(R3)), w(a(R4)), GoTo(R4), "5.4"),
    rule(w(), w(a(A(ANY, ANY))), exit_(a(Failed)), "5.5"),
    rule(w(), w(a(A(R1, ANY))), set_(a(A(R1, R2))), "5.6"),
    rule(w(), w(a(A(R2, ANY))), set_(a(A(R2, R4))), "5.7"),
    rule(w(), w(a(A(R1, ANY))), set_(a(A(R1, R3))), "5.8"),
    rule(w(), w(a(A(R3, ANY))), set_(a(A(R3, R4))), "5.9"),
)

pg = w(a(g))
MAIN_LOOP = (
    rule(w(), pg, RecogRoom(), "7.2"),
    rule(w(a(s)), pg, call(a(F(s, ANY, g))), "7.3"),
    rule(w(a(F(s, m, g))), pg, call(a(m)), "7.4"),
)

GOAL = a(R4)


def planning_program(
    blocked: Collection[tuple[str, str]] = (), without: Collection[str] = ()
) -> Program:
    """Return the paper's program in its rooms, less the rules named in `without`.

    >>> from learners.rgoal import RGoal
    >>> len(RGoal(planning_program()).episode(GOAL).steps)
    18
    """
    rules = (*PLANNER, *MAP_KNOWLEDGE, *MAIN_LOOP)
    return Program([each for each in rules if each.name not in without], Rooms(blocked))
