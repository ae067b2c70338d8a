"""A small planning domain: a courier with one bag takes parcels along the streets of a town."""

from random import Random

from scenarios.pddl.domain import PddlDomain
from scenarios.pddl.problem import PddlProblem
from scenarios.pddl.world import Pddl

# Houses and parcels: of the problems to learn from, and of one a hundred times as large.
TINY = [(3, 1), (4, 2), (5, 2), (5, 3), (6, 2), (6, 3), (6, 3), (6, 3)]
LARGE = 600, 300
DOMAIN = """\
(define (domain courier)
  (:requirements :strips :typing)
  (:types house parcel)
  (:predicates (street ?a ?b - house) (courier-at ?h - house) (at ?p - parcel ?h - house)
               (carried ?p - parcel) (bag-empty))
  (:action walk
    :parameters (?here ?there - house)
    :precondition (and (courier-at ?here) (street ?here ?there))
    :effect (and (not (courier-at ?here)) (courier-at ?there)))
  (:action take
    :parameters (?parcel - parcel ?house - house)
    :precondition (and (courier-at ?house) (at ?parcel ?house) (bag-empty))
    :effect (and (not (at ?parcel ?house)) (not (bag-empty)) (carried ?parcel)))
  (:action leave
    :parameters (?parcel - parcel ?house - house)
    :precondition (and (courier-at ?house) (carried ?parcel))
    :effect (and (not (carried ?parcel)) (bag-empty) (at ?parcel ?house))))
"""


def problem_text(seed: object, houses: int, parcels: int) -> str:
    """Return a problem in a town whose streets are a random tree, with a few more."""
    random, names = Random(str(seed)), [f"h{number}" for number in range(houses)]
    streets = [[name, random.choice(names[:n])] for n, name in enumerate(names) if n]
    streets += [random.sample(names, 2) for _ in range(houses // 4)]
    trips = {f"p{number}": random.sample(names, 2) for number in range(parcels)}
    facts = [f"(street {a} {b}) (street {b} {a})" for a, b in streets]
    facts += [f"(at {parcel} {start})" for parcel, (start, _) in trips.items()]
    goals = [f"(at {parcel} {end})" for parcel, (_, end) in trips.items()]
    lines = [
        "(define (problem round) (:domain courier)",
        f"  (:objects {' '.join(names)} - house {' '.join(trips)} - parcel)",
        f"  (:init (courier-at {random.choice(names)}) (bag-empty)",
        *(f"    {fact}" for fact in facts),
        f"  ) (:goal (and {' '.join(goals)})))",
    ]
    return "\n".join(lines) + "\n"


def courier(seed: object, houses: int, parcels: int) -> Pddl:
    """Return such a problem as a world.

    >>> from cogarch import Agent
    >>> Agent(frozen=True).solve(courier(0, houses=2, parcels=1)).actions[-1]
    '(leave p0 h...)'
    """
    domain = PddlDomain(DOMAIN)
    return Pddl(domain, PddlProblem(domain, problem_text(seed, houses, parcels)))
