"""Blocks and a ferry as Soar programs of any size, in several styles, with no preferences.

`BY_HAND` has control for each, written as a person would.
"""

from pathlib import Path
from random import Random

START = """
sp {propose*start (state <s> ^superstate nil -^ready) --> (<s> ^operator <o> +) (<o> ^name start)}
sp {apply*start (state <s> ^operator.name start) --> (<s> ^ready yes) %s}
"""
_BLOCKS = (Path(__file__).parents[3] / "examples" / "blocks.soar").read_text()
BLOCKS = _BLOCKS[_BLOCKS.index("sp {elaborate*clear*block") :]
BLOCKS_BY_NAME = """
sp {clear (state <s> ^block <b>) (<b> ^name <n>) (<s> -^block.on <n>) --> (<b> ^clear yes)}
sp {propose*stack (state <s> ^block <b> {<c> <> <b>}) (<b> ^name <x> ^clear yes)
    (<c> ^name <y> ^clear yes) --> (<s> ^operator <o> +) (<o> ^name move ^what <x> ^to <y>)}
sp {propose*unstack (state <s> ^block <b>) (<b> ^name <x> ^clear yes ^on <> table)
    --> (<s> ^operator <o> +) (<o> ^name move ^what <x> ^to table)}
sp {apply*move (state <s> ^operator <o> ^block <b>) (<o> ^what <x> ^to <y>)
    (<b> ^name <x> ^on {<old> <> <y>}) --> (<b> ^on <old> - <y>)}
sp {goal (state <s> ^ready) -{(<s> ^block <b>) (<b> ^goal <p> -^on <p>)} --> (halt)}
"""
BLOCKS_DESIRED = """
sp {clear (state <s> ^block <b> -^ontop.bottom <b>) --> (<s> ^clear <b>)}
sp {clear*table (state <s> ^table <t>) --> (<s> ^clear <t>)}
sp {propose*move (state <s> ^block <b> ^clear <b> {<to> <> <b>} ^ontop <r>)
    (<r> ^top <b> ^bottom <> <to>) --> (<s> ^operator <o> +) (<o> ^name move ^block <b> ^to <to>)}
sp {apply*move (state <s> ^operator <o> ^ontop <r>) (<o> ^block <b> ^to <to>)
    (<r> ^top <b> ^bottom <> <to>) --> (<s> ^ontop <r> - <new>) (<new> ^top <b> ^bottom <to>)}
sp {goal (state <s> ^desired <d>) -{(<d> ^ontop <w>) (<w> ^top <x> ^bottom <y>)
    -{(<s> ^ontop <r>) (<r> ^top <x> ^bottom <y>)}} --> (halt)}
"""
FERRY = """
sp {propose*sail (state <s> ^ferry-at <from> ^port {<to> <> <from>})
    --> (<s> ^operator <o> +) (<o> ^name sail ^from <from> ^to <to>)}
sp {propose*board (state <s> ^ferry-at <p> ^car <c> -^cargo) (<c> ^at <p>)
    --> (<s> ^operator <o> +) (<o> ^name board ^car <c> ^port <p>)}
sp {propose*debark (state <s> ^ferry-at <p> ^cargo <c>)
    --> (<s> ^operator <o> +) (<o> ^name debark ^car <c> ^port <p>)}
sp {apply*sail (state <s> ^operator <o>) (<o> ^name sail ^from <from> ^to <to>)
    --> (<s> ^ferry-at <from> - <to>)}
sp {apply*board (state <s> ^operator <o>) (<o> ^name board ^car <c> ^port <p>)
    --> (<s> ^cargo <c>) (<c> ^at <p> -)}
sp {apply*debark (state <s> ^operator <o>) (<o> ^name debark ^car <c> ^port <p>)
    --> (<s> ^cargo <c> -) (<c> ^at <p>)}
sp {goal (state <s> ^ready) -{(<s> ^car <c>) (<c> ^bound-for <p> -^at <p>)} --> (halt)}
"""
# It takes two crates at a time from the left bank. Only the rule that halts tells of the goal.
TWO_BANKS = """
sp {propose*load (state <s> ^ferry <f> ^crate <c>) (<f> ^at <p> ^room > 0) (<c> ^at <p>)
    --> (<s> ^operator <o> +) (<o> ^name load ^crate <c>)}
sp {propose*unload (state <s> ^crate <c>) (<c> ^at aboard)
    --> (<s> ^operator <o> +) (<o> ^name unload ^crate <c>)}
sp {propose*cross (state <s> ^ferry.at <p> ^bank {<q> <> <p>})
    --> (<s> ^operator <o> +) (<o> ^name cross ^to <q>)}
sp {apply*load (state <s> ^operator <o> ^ferry <f>) (<o> ^name load ^crate <c>)
    (<f> ^at <p> ^room <n>) (<c> ^at <p>) --> (<c> ^at <p> - aboard) (<f> ^room <n> - (- <n> 1))}
sp {apply*unload (state <s> ^operator <o> ^ferry <f>) (<o> ^name unload ^crate <c>)
    (<f> ^at <p> ^room <n>) (<c> ^at aboard) --> (<c> ^at aboard - <p>) (<f> ^room <n> - (+ <n> 1))}
sp {apply*cross (state <s> ^operator <o> ^ferry <f>) (<o> ^name cross ^to <q>)
    (<f> ^at {<p> <> <q>}) --> (<f> ^at <p> - <q>)}
sp {goal (state <s> ^ready -^crate.at <> right) --> (halt)}
"""
# The ferry's operators are chosen in the substate of one that stays selected.
IN_A_SUBSTATE = (
    """sp {propose*work (state <s> ^ready) --> (<s> ^operator <o> +) (<o> ^name work)}"""
    + FERRY.replace("(state <s> ^ferry-at", "(state <t> ^superstate <s>) (<s> ^ferry-at")
    .replace("(<s> ^operator <o> +)", "(<t> ^operator <o> +)")
    .replace("(state <s> ^operator <o>)", "(state <t> ^operator <o> ^superstate <s>)")
)
ANY = "sp {any (state <s> ^operator <o> +) --> (<s> ^operator <o> =)}"
BY_HAND = {
    "blocks": ANY
    + """
sp {placed*table (state <s> ^table <t>) --> (<s> ^placed <t>)}
sp {placed (state <s> ^block <b> ^placed <p>) (<b> ^on <p> ^wanted-on <p>) --> (<s> ^placed <b>)}
sp {build (state <s> ^operator <o> + ^placed <p>) (<o> ^block.wanted-on <p> ^to <p>)
    --> (<s> ^operator <o> >)}
sp {leave (state <s> ^operator <o> + ^placed <b>) (<o> ^block <b>) --> (<s> ^operator <o> -)}
sp {pile (state <s> ^operator <o> + ^table <t>) (<o> ^to <> <t>) --> (<s> ^operator <o> <)}
""",
    "ferry": ANY
    + """
sp {board (state <s> ^operator <o> +) (<o> ^name board ^port <p> -^car.bound-for <p>)
    --> (<s> ^operator <o> >)}
sp {debark (state <s> ^operator <o> +) (<o> ^name debark ^port <p> ^car.bound-for <p>)
    --> (<s> ^operator <o> >)}
sp {stay (state <s> ^operator <o> +) (<o> ^name board ^port <p> ^car.bound-for <p>)
    --> (<s> ^operator <o> -)}
sp {keep (state <s> ^operator <o> +) (<o> ^name debark ^port <p> -^car.bound-for <p>)
    --> (<s> ^operator <o> -)}
sp {astray (state <s> ^operator <o> + ^cargo <c>) (<o> ^name sail ^to <p>) (<c> -^bound-for <p>)
    --> (<s> ^operator <o> -)}
sp {idle (state <s> ^operator <o> + -^cargo) (<o> ^name sail ^to <p>)
    -{(<s> ^car <c>) (<c> ^at <p> -^bound-for <p>)} --> (<s> ^operator <o> -)}
""",
}


def towers(count, seed):
    """Yield each block, what it is on, and what it should be on."""
    random, places = Random(seed), []
    for _ in range(2):
        order = [f"b{number}x" for number in random.sample(range(count), count)]
        below = ("table" if random.random() < 0.25 else block for block in order)
        places.append(dict(zip(order, ["table", *below], strict=False)))
    return [(block, places[0][block], places[1][block]) for block in places[0]]


def blocks(count, seed):
    made = (
        f"(<s> ^block <{b}>) (<{b}> ^name {b} ^on <{on}> ^wanted-on <{wanted}>)"
        for b, on, wanted in towers(count, seed)
    )
    return START % " ".join(["(<s> ^table <table>) (<table> ^name table)", *made]) + BLOCKS


def blocks_by_name(count, seed):
    made = (
        f"(<s> ^block <{b}>) (<{b}> ^name {b} ^on {on} ^goal {wanted})"
        for b, on, wanted in towers(count, seed)
    )
    return START % " ".join(made) + BLOCKS_BY_NAME


def blocks_desired(count, seed):
    made = (
        f"(<s> ^block <{b}> ^ontop <r{b}>) (<{b}> ^name {b}) (<r{b}> ^top <{b}> ^bottom <{on}>)"
        f"(<d> ^ontop <w{b}>) (<w{b}> ^top <{b}> ^bottom <{wanted}>)"
        for b, on, wanted in towers(count, seed)
    )
    first = "(<s> ^desired <d> ^table <table>) (<table> ^name table)"
    return START % " ".join([first, *made]) + BLOCKS_DESIRED


def ferry(count, seed, rules=FERRY):
    random, ports = Random(seed), [f"<p{n}>" for n in range(3 + count // 5)]
    made = [f"(<s> ^port {port}) ({port} ^name {port[1:-1]}x)" for port in ports]
    for car in range(count):
        at, bound_for = random.sample(ports, 2)
        made.append(f"(<s> ^car <c{car}>) (<c{car}> ^at {at} ^bound-for {bound_for})")
    return START % " ".join(["(<s> ^ferry-at <p0>)", *made]) + rules


def ferry_in_a_substate(count, seed):
    return ferry(count, seed, IN_A_SUBSTATE)


def two_banks(count, seed):
    made = (f"(<s> ^crate <c{n}>) (<c{n}> ^at left)" for n in range(count))
    first = "(<s> ^bank left right ^ferry <f>) (<f> ^at left ^room 2)"
    return START % " ".join([first, *made]) + TWO_BANKS
