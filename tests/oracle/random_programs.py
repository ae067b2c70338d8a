"""Seeded random Soar programs whose behaviour does not hang on the order of firing.

Only the order of their output lines may differ. Monitor rules write each value that
appears in the top state, so the output also tells what working memory held, and when.
"""

from random import Random

STORED = ["a", "b", "c"]  # changed by operators
DERIVED = ["p", "q"]  # elaborated
OPERATORS = ["up", "down", "left", "right"]
VALUES = ["0", "1", "2", "x"]
RELATIONS = ["<>", "<", ">", "<=", ">=", "<=>"]
START = """
sp {propose*start (state <s> ^superstate nil -^box) --> (<s> ^operator <o> ! +) (<o> ^name start)}
sp {apply*start (state <s> ^operator.name start)
    --> (<s> ^a 0 ^b 1 2 ^c x ^turn 0 ^box <i> <j>) (<i> ^v 1 ^next <j>) (<j> ^v 2 x)}
sp {monitor (state <s> ^superstate nil ^{<a> << a b c p q turn >>} <v>)
    --> (write (dc) | | <a> | | <v> (crlf))}
sp {monitor*box (state <s> ^superstate nil ^box.v <v>) --> (write (dc) | box | <v> (crlf))}
sp {too-deep (state <s> ^superstate.superstate.superstate.superstate.superstate nil) --> (halt)}
"""


def value_test(random):
    value = random.choice(VALUES)
    return random.choice(
        [
            value,
            value,
            "",
            f"{random.choice(RELATIONS)} {random.randrange(3)}",
            f"<< {value} {random.choice(VALUES)} >>",
            f"{{ > 0 <> {value} }}",
        ]
    )


def condition(random, attributes, state):
    first, second = random.choice(attributes), random.choice(attributes)
    x, y = (f"<{letter}{random.randrange(10**6)}>" for letter in "xy")
    return random.choice(
        [
            f"({state} ^{first} {value_test(random)})",
            f"({state} ^{first} {value_test(random)})",
            f"({state} -^{first} {value_test(random)})",
            f"({state} ^box.v {value_test(random)})",
            f"({state} -^box.next.v {random.choice(VALUES)})",
            f"({state} ^{first} {x} ^{second} {{ {y} {random.choice(['<>', '<=>'])} {x} }})",
            # Whether a string is less than a number depends on the order that Soar matches in.
            f"({state} ^{first} {x} ^{second} {{ {y} <=> {x} {random.choice(RELATIONS)} {x} }})",
            f"-{{({state} ^{first} {x}) ({state} ^{second} {x} ^box {y}) ({y} -^v {x})}}",
        ]
    )


def conditions(random, most, attributes=(*STORED, *DERIVED), state="<s>"):
    return " ".join(condition(random, attributes, state) for _ in range(random.randint(0, most)))


def change(random, state):
    """Conditions and actions that change the top state."""
    attribute, value = random.choice(STORED), random.choice(VALUES)
    return random.choice(
        [
            ("", f"({state} ^{attribute} {value})"),
            ("", f"({state} ^{attribute} {value} -)"),
            (f"({state} ^{attribute} <old>)", f"({state} ^{attribute} <old> - {value})"),
            (f"({state} ^box <b>) (<b> ^next)", f"(<b> ^v {value} {random.choice('+-')})"),
        ]
    )


def elaboration(random):
    tests = conditions(random, 2, STORED)
    made = f"^{random.choice(DERIVED)} {random.choice(VALUES)} {random.choice('++++-')}"
    return f"(state <s> ^superstate nil ^turn) {tests} --> (<s> {made})"


def proposal(random, name, indifferent):
    sign = "=" if random.random() < indifferent else ""
    actions = f"(<s> ^operator <o> + {sign}) (<o> ^name {name} ^turn <n>)"
    return f"(state <s> ^superstate nil ^turn <n>) {conditions(random, 1)} --> {actions}"


def ranking(random, state):
    first, second = random.sample(OPERATORS, 2)
    sign = random.choice([">", "<", "-", "=", "> <p>", "< <p>", "= <p>", "= 1", "~", ">", "!"])
    tests = f"({state} ^operator <o> + <p> +) (<o> ^name {first}) (<p> ^name {second})"
    return f"{tests} {conditions(random, 2, state=state)} --> ({state} ^operator <o> {sign})"


def application(random):
    tests, actions = change(random, "<s>")
    selected = f"(state <s> ^superstate nil ^operator.name {random.choice(OPERATORS)})"
    return f"{selected} {tests} {conditions(random, 1)} --> {actions}"


def next_turn(name):
    tests = f"(state <s> ^superstate nil ^operator <o> ^turn <n>) (<o> ^name {name} ^turn <n>)"
    return f"{tests} --> (<s> ^turn <n> - (+ <n> 1))"


def flat_rules(random, indifferent):
    return [
        *[elaboration(random) for _ in range(4)],
        *[proposal(random, name, indifferent) for name in OPERATORS],
        *[f"(state <s> ^superstate nil) {ranking(random, '<s>')}" for _ in range(3)],
        *[application(random) for _ in range(6)],
    ]


def substate_rules(random):
    """Ties are settled, and two of the operators are applied, in substates."""
    below = "(state <s> ^impasse no-change ^attribute operator ^superstate <t>) (<t> ^turn <n>)"
    tie = "(state <s> ^impasse tie ^superstate <t>)"
    rules = [
        (
            f"{tie} (<s> ^item <o> ^item <p>) (<o> ^name <m>) (<p> ^name > <m>)"
            f" --> (<t> ^operator <o> {random.choice(['> <p>', '< <p>', '= <p>'])})"
        ),
        f"{tie} {ranking(random, '<t>')}",
        f"{below} {conditions(random, 1, state='<t>')} --> (<s> ^ready yes)",
        f"{below} (<s> -^noted) --> (<s> ^operator <o> + >) (<o> ^name note)",
        (
            f"{below} (<s> ^operator.name note) {conditions(random, 1, state='<t>')}"
            " --> (<s> ^noted 1)"
        ),
        f"{below} (<s> ^operator.name note) --> (<s> ^noted 2)",
        f"{below} (<s> ^noted) --> (<s> ^operator <o> +) (<o> ^name finish)",
        (
            f"{below} (<s> ^operator.name finish) (<t> ^operator.turn <n>)"
            " --> (<t> ^turn <n> - (+ <n> 1))"
        ),
    ]
    for local in ("^ready yes", "^noted 1", "^operator.name finish"):
        tests, actions = change(random, "<t>")
        selected = random.choice(["", f"(<t> ^operator.name {random.choice(OPERATORS[2:])})"])
        rules.append(f"{below} (<s> {local}) {selected} {tests} --> {actions}")
    return rules


def result_rules(random):
    """Substates copy values around, and return them in new objects, at one level or two."""
    below = "(state <s> ^impasse no-change ^attribute operator ^superstate <t>) (<t> ^turn)"
    rules = ["(state <s> ^superstate nil ^made.v <v>) --> (write (dc) | made | <v> (crlf))"]
    for _ in range(3):
        source = random.choice([*STORED, *DERIVED, "box.v", "box.next.v", "operator.name"])
        test = random.choice(["<v>", "<v>", "{ <v> <> x }", "{ <v> <=> 0 > 0 }"])
        made = random.choice(["^copy <v>", "^copy <v>", "^copy 1", "^draft.v <v>"])
        flag = random.choice(["", "", ":o-support"])
        rules.append(f"{flag} {below} (<t> ^{source} {test}) --> (<s> {made})")
    for _ in range(2):
        local = random.choice(["", "", "-^noted", "^noted", "^quiescence t"])
        tested, made = random.choice(
            [
                ("^copy <v>", "^made.v <v>"),
                ("^copy <v>", f"^{random.choice(DERIVED)} <v>"),
                ("^copy { <v> <=> 0 }", "^made.v (+ <v> 1)"),
                ("^draft <d>", "^made <d>"),
                ("^copy <v> ^copy { <w> <> <v> }", "^made.v <w>"),
            ]
        )
        tests = conditions(random, 1, STORED, "<t>")
        rules.append(f"{below} (<s> {tested} {local}) {tests} --> (<t> {made})")
    rules.append("(state <s> ^superstate <m>) (<m> ^copy <v> ^superstate <t>) --> (<t> ^q <v>)")
    return rules


def program(seed, kind):
    """`kind` is flat, substates, chunking, or results, which chunks on odd seeds."""
    random = Random(f"{kind} {seed}")
    if kind == "flat":
        rules = [*flat_rules(random, 0.95), *map(next_turn, OPERATORS)]
    else:
        rules = [*flat_rules(random, 0.5), *map(next_turn, OPERATORS[:2]), *substate_rules(random)]
    if kind == "results":
        rules += result_rules(random)
    chunking = kind == "chunking" or (kind == "results" and seed % 2)
    lines = [f"sp {{rule*{number} {rule}}}" for number, rule in enumerate(rules)]
    return "\n".join(["chunk always" if chunking else "", START, *lines, ""])
