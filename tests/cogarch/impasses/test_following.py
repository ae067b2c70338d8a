from cogarch import Agent, Bound, LearnedRule, OptionRule, Percept
from cogarch.world.sight import TRUTHS
from learners.relational import index
from learners.relational.definitions import Definition, Holds, Member, Role, Term
from learners.relational.universe import Signature
from tests.fact_worlds import Blocks

ON, TABLE = Signature("on", 2), Signature("on-table", 1)
STACK, UNSTACK = Signature("stack", 2), Signature("unstack", 1)


def short_sighted():
    """It builds on any block that wants no other block, even one that should go on the table."""
    agent = Agent(frozen=True, bound=Bound(states=1500))
    agent.attach(Blocks(3, 0))
    above = Role(ON, index.TRUE, 2, 1)
    misplaced = Term("closure", above, Term("has", Role(ON, index.WANTED)))
    too_high = Term("closure", above, Term("has", Role(TABLE, index.WANTED)))
    definitions = {
        "wanted": Definition((STACK,), Holds(ON, index.WANTED, (1, 2))),
        "shaky": Definition((STACK,), Member(2, misplaced)),
        "misplaced": Definition((UNSTACK,), Member(1, misplaced)),
        "high": Definition((UNSTACK,), Member(1, too_high)),
    }
    for name, definition in definitions.items():
        agent.percepts.add(Percept(name, TRUTHS))
        agent.percepts.definitions[name] = definition
    rules = [
        ({"wanted": "true", "shaky": "false"}, 9),
        ({"misplaced": "true"}, 4),
        ({"high": "true"}, 4),
    ]
    agent.rulebook.advise(
        LearnedRule(OptionRule.of(f"r{n}x", *rule)) for n, rule in enumerate(rules)
    )
    return agent


def test_goals_that_the_advice_shuts_out_are_put_first():
    world, tower = Blocks(3, 0), [f"b{n}" for n in range(30)]
    world.start = frozenset({("on", "b0", "base"), ("on-table", "base")})
    world.start |= {("on-table", block) for block in tower[1:]}
    world.goal = {
        ("on-table", "b0"),
        *(("on", a, b) for a, b in zip(tower[1:], tower, strict=False)),
    }
    episode = short_sighted().solve(world)
    assert (episode.solved, len(episode.impasses)) == (True, 1)
    assert episode.actions[0] == ("unstack", "b0")
    assert len(episode.actions) == 30
    assert "put first the goals" in episode.impasses[0].note
