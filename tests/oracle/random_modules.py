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
