"""Seeded random Soar programs that use Soar-RL, semantic memory or episodic memory."""

from random import Random

from tests.oracle import random_programs
from tests.oracle.random_programs import OPERATORS, conditions


def switch(random):
    return random.choice(["on", "off"])


def rl_settings(random):
    policies = ["sarsa", "sarsa", "q-learning", "q-learning", "on-policy-gq-lambda"]
    return {
        "learning": "on",
        "learning-policy": random.choice([*policies, "off-policy-gq-lambda"]),
        "learning-rate": random.choice([0.1, 0.3, 1]),
        "discount-rate": random.choice([0.5, 0.9, 1]),
        "eligibility-trace-decay-rate": random.choice([0, 0, 0.5, 0.9]),
        "temporal-extension": switch(random),
        "temporal-discount": switch(random),
        "hrl-discount": switch(random),
        "decay-mode": random.choice(["normal", "normal", "exp", "log", "delta-bar-delta"]),
        "meta-learning-rate": 0.001,
        "step-size-parameter": 0.1,
    }


def rl_program(seed):
    """Operators are valued by rules, templates and plain numbers, at the top and in substates."""
    random = Random(f"rl {seed}")
    lines = [f"rl --set {name} {value}" for name, value in rl_settings(random).items()]
    rules = [
        *[random_programs.elaboration(random) for _ in range(3)],
        *[random_programs.proposal(random, name, 1) for name in OPERATORS],
        *[random_programs.application(random) for _ in range(6)],
        *map(random_programs.next_turn, OPERATORS if seed % 2 else OPERATORS[:2]),
        *([] if seed % 2 else random_programs.substate_rules(random)[2:]),
        f"(state <s> ^superstate nil ^turn {random.randrange(8, 40)}) --> (halt)",
    ]
    for _ in range(3):
        paid = f"(<r> ^reward.value {random.choice([-1, 2, 0.5, 'x'])})"
        rules.append(f"(state <s> ^reward-link <r>) {conditions(random, 1)} --> {paid}")
    for name in [*random.choices(OPERATORS, k=5), "note", "finish"]:
        valued = f"(state <s> ^operator <o> +) (<o> ^name {name})"
        tests = conditions(random, 1) if name in OPERATORS else ""
        number = random.uniform(-3, 3)
        referent = random.choice([f"{number:.3f}"] * 4 + [f"(+ {number:.3f} 1)"])
        rules.append(f"{valued} {tests} --> (<s> ^operator <o> = {referent})")
    seen = random.choice(["^a <x>", "^b <x> -^c 1", "^box.v <x>", "^box <i> {<> <i> <j>}"])
    valued = f"(state <s> {seen} ^operator <o> +) (<o> ^name {{<m> <> {random.choice(OPERATORS)}}})"
    rules.append(f":template {valued} --> (<s> ^operator <o> = 0.37)")
    lines += [f"sp {{rule*{number} {rule}}}" for number, rule in enumerate(rules)]
    return "\n".join([random_programs.START, *lines, ""])


CLOCK = """
sp {start (state <s> ^superstate nil -^t) --> (<s> ^operator <o> +) (<o> ^name start ^to 1)}
sp {step (state <s> ^superstate nil ^t <t>) --> (<s> ^operator <o> +) (<o> ^at <t> ^to (+ <t> 1))}
sp {set (state <s> ^operator.to <t>) --> (<s> ^t <t>)}
sp {unset (state <s> ^operator.at <t>) --> (<s> ^t <t> -)}
"""
CONSTANTS = ["1", "2", "3", "2.5", "x", "y"]


def features(random, least, most, values=CONSTANTS):
    count = random.randint(least, most)
    return " ".join(f"^{random.choice('abc')} {random.choice(values)}" for _ in range(count))


def reports(memory, paths):
    """Rules that write what is on the result link, and below what was retrieved."""
    result = f"(state <s> ^operator.at <t> ^{memory}.result <r>)"
    signs = "<< success failure bad-cmd depth-retrieved mapping >>"
    rules = [
        f"{result} (<r> ^{{<a> {signs}}}) --> (write <t> | | <a> (crlf))",
        f"{result} (<r> ^<a> {{<v> <=> 0}}) --> (write <t> | | <a> | | <v> (crlf))",
        f"{result} (<r> ^<a> {{<v> <=> 0.5}}) --> (write <t> | | <a> | | <v> (crlf))",
        f"{result} (<r> ^<a> {{<v> <=> x}}) --> (write <t> | | <a> | | <v> (crlf))",
    ]
    for path in paths:
        found = f"(<r> ^{path}.{{<a> << name a b c >>}} <v>)"
        rules.append(f"{result} {found} --> (write <t> | {path} | <a> | | <v> (crlf))")
    return rules


def smem_command(random, turn):
    """Further conditions, and the actions, of one turn."""
    link = random.choice(["", "", f"^next <l> {features(random, 0, 1)}"])
    query = f"(<c> ^query <q>) (<q> ^name <any> {features(random, 0, 1, [*CONSTANTS, '<v>'])})"
    test = random.choice(["less 3", "greater 1", "less-or-equal 2.5", "greater-or-equal 2"])
    kept = "(<s> ^kept <k>)"
    return random.choice(
        [
            ("", query),
            ("", query),
            ("", f"{query} (<c> ^depth {random.randint(1, 3)})"),
            ("", f"{query} (<c> ^neg-query <n>) (<n> {features(random, 1, 2)})"),
            ("", f"{query} (<c> ^math-query.{random.choice('abc')}.{test})"),
            ("", f"{query} (<c> ^math-query.size.{random.choice(['max', 'min'])} yes)"),
            (kept, f"{query} (<c> ^prohibit <k>)"),
            (kept, "(<c> ^query.next <k>)"),
            (kept, "(<c> ^retrieve <k> ^depth 2)"),
            (kept, f"(<c> ^{random.choice(['store', 'store-new'])} <k>)"),
            ("", f"(<c> ^store <n>) (<n> ^name new{turn} {features(random, 1, 3)} {link})"),
            ("", random.choice(["(<c> ^retrieve <n>)", "(<c> ^query 3)", "(<c> ^ask <q>)"])),
        ]
    )


def smem_program(seed):
    random = Random(f"smem {seed}")
    mode = random.choice(["recency", "frequency", "base-level", "base-level"])
    settings = {
        "learning": "on",
        "activation-mode": mode,
        "activate-on-query": random.choice(["on", "on", "off"]),
        "activate-on-add": switch(random),
        "base-update-policy": random.choice(["stable", "incremental"]),
        "base-incremental-threshes": 3,
        "base-decay": random.choice([0.5, 0.8]),
        "base-inhibition": switch(random),
    }
    if mode == "base-level":
        settings["spreading"] = switch(random)
    lines = [f"smem --set {name} {value}" for name, value in settings.items()]
    for number, size in enumerate(random.sample(range(50), 12), 1):
        links = " ".join(f"^next @{other}" for other in random.sample(range(1, 13), number % 3))
        elements = f"^name n{number} ^size {size} {features(random, 2, 5)} {links}"
        lines.append(f"smem --add {{(@{number} {elements})}}")
    rules = reports("smem", ["retrieved", "retrieved.next"])
    for turn in range(1, 45):
        tests, actions = smem_command(random, turn)
        rules.append(f"(state <s> ^t {turn} ^smem.command <c>) {tests} --> {actions}")
    answered = "(state <s> ^operator.at << 2 9 15 22 30 >> ^smem.result.retrieved <m>)"
    rules.append(f"{answered} --> (<s> ^kept <m>)")
    rules.append(f"{answered} (<s> ^kept {{<k> <> <m>}}) --> (<s> ^kept <k> -)")
    lines += [f"sp {{rule*{number} {rule}}}" for number, rule in enumerate(rules)]
    return "\n".join([CLOCK, *lines, ""])


def scene(random, name):
    """Actions that describe an object with parts, some of them shared."""
    few = CONSTANTS[:2]
    actions = f"(<{name}> {features(random, 0, 2, few)} ^part <{name}1>)"
    actions += f" (<{name}1> {features(random, 1, 2, few)})"
    if random.random() < 0.6:
        actions += f" (<{name}> ^part <{name}2>) (<{name}2> {features(random, 1, 1, few)})"
        actions += random.choice(["", f" (<{name}1> ^on <{name}2>)", f" (<{name}2> ^on <any>)"])
    return actions


def epmem_command(random, turn):
    query = f"(<c> ^query <q>) {scene(random, 'q')}"
    return random.choice(
        [
            query,
            query,
            f"(<c> ^query <q>) (<q> {features(random, 1, 3)})",
            f"{query} (<c> ^neg-query <n>) (<n> {features(random, 1, 2, CONSTANTS[:2])})",
            f"{query} (<c> ^before {random.randint(2, turn)})",
            f"{query} (<c> ^after {random.randint(1, turn)})",
            f"{query} (<c> ^prohibit {turn + 1} {turn} {random.randint(1, turn)})",
            f"(<c> ^retrieve {random.randint(0, turn + 3)})",
            f"(<c> ^{random.choice(['next', 'previous'])} <n>)",
        ]
    )


def epmem_program(seed):
    random = Random(f"epmem {seed}")
    settings = {
        "learning": "on",
        "graph-match": random.choice(["on", "on", "off"]),
        "phase": random.choice(["output", "selection"]),
        "exclusions": random.choice(["c", "d", "d"]),
    }
    lines = [f"epmem --set {name} {value}" for name, value in settings.items()]
    rules = reports("epmem", ["retrieved", "retrieved.part", "retrieved.part.on"])
    for _ in range(14):
        first = random.randrange(1, 40)
        during = f"^t {{>= {first} <= {first + random.randrange(4)}}}"
        rules.append(f"(state <s> {during}) --> {scene(random, 's')}")
    for turn in range(10, 55):
        rules.append(f"(state <s> ^t {turn} ^epmem.command <c>) --> {epmem_command(random, turn)}")
    lines += [f"sp {{rule*{number} {rule}}}" for number, rule in enumerate(rules)]
    return "\n".join([CLOCK, *lines, ""])


def wma_program(seed):
    """One of the plain programs, with its persistent elements decaying fast."""
    random = Random(f"wma {seed}")
    settings = {
        "decay-rate": random.choice([0.5, 0.8, 0.95]),
        "decay-thresh": random.choice([0.01, 0.3, 1]),
        "petrov-approx": switch(random),
        "forgetting": random.choice(["on", "bsearch", "naive"]),
        "activation": "on",
    }
    lines = [f"wma --set {name} {value}" for name, value in settings.items()]
    gone = "(state <s> ^superstate nil ^turn -^{0}) --> (write (dc) | no {0}| (crlf))"
    lines += [
        f"sp {{gone*{name[0]}{len(name)} {gone.format(name)}}}" for name in ("a", "b", "c", "box.v")
    ]
    return "\n".join([*lines, random_programs.program(seed, ["flat", "substates"][seed % 2])])
