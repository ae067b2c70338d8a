"""`rl`, and `decide indifferent-selection`, which sets how the agent explores."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cogarch.engine.settings import EXPLORATION
from cogarch.language.module_options import Options, statistics, text_of
from cogarch.modules.reinforcement import reinforcement
from cogarch.modules.settings import HUGE, TINY, RLSettings

if TYPE_CHECKING:
    from cogarch.engine import Engine
    from cogarch.language.commands import Command, Effect

POLICIES: Final = ["--boltzmann", "--epsilon-greedy", "--first", "--last", "--softmax"]
PARAMETERS: Final = ["--epsilon", "--temperature", "--auto-reduce"]
OPTIONS: Final = [*POLICIES, *PARAMETERS, "--reduction-policy", "--reduction-rate", "--stats"]
SHORT: Final = {f"-{letter}": name for letter, name in zip("bgflxetaprs", OPTIONS, strict=True)}
REDUCTIONS: Final = ["exponential", "linear"]


def rl_statistics(engine: Engine) -> dict[str, object]:
    module = reinforcement(engine)
    return {
        "update-error": module.updates[-1].error if module.updates else 0.0,
        "total-reward": module.last_reward,
        "global-reward": module.total_reward,
    }


RL: Final = Options(
    RLSettings,
    reinforcement,
    tuning={},
    lacking={
        "apoptosis": "none",
        "apoptosis-decay": "0.5",
        "apoptosis-thresh": "2",
        "meta": "off",
        "trace": "off",
        "update-log-path": "",
    },
    others={
        "--stats": statistics(rl_statistics, ["update-error", "total-reward", "global-reward"])
    },
    short={"-S": "--stats"},
)


def read_exploration(command: Command) -> Effect:
    """An option without its value shows the present one."""
    if not command.words:
        return lambda engine: engine.settings.policy
    word = command.choice(0, [*OPTIONS, *SHORT])
    option = SHORT.get(word, word)
    name = option[2:].replace("-", "_")
    if option in POLICIES or option == "--stats":
        command.expect_count(1, "one option at a time")
        if option == "--stats":
            return describe_exploration
        return lambda engine: setattr(engine.settings, "policy", option[2:])
    if option not in PARAMETERS:
        return read_reduction(command, option == "--reduction-rate")
    if len(command.words) == 1:
        return lambda engine: text_of(getattr(engine.settings, name))
    command.expect_count(2, f"one value after {word}")
    value: object
    if name == "auto_reduce":
        value = command.choice(1, ["on", "off"]) == "on"
    else:
        value = command.number(1, 0, 1) if name == "epsilon" else command.number(1, TINY, HUGE)
    return lambda engine: setattr(engine.settings, name, value)


def read_reduction(command: Command, of_rate: bool) -> Effect:
    """`--reduction-policy name [policy]` or `--reduction-rate name policy [rate]`"""
    needed = 3 if of_rate else 2
    if len(command.words) != needed:
        usage = "epsilon or temperature, then exponential or linear"
        command.expect_count(needed + 1, usage + (", then a rate" if of_rate else ""))
    name = command.choice(1, list(EXPLORATION))
    if len(command.words) == 2:
        return lambda engine: engine.settings.reduction_policies[name]
    policy = command.choice(2, REDUCTIONS)
    if not of_rate:
        return lambda engine: engine.settings.reduction_policies.update({name: policy})
    if len(command.words) == 3:
        return lambda engine: text_of(engine.settings.reduction_rates[name][policy])
    rate = command.number(3, 0, 1 if policy == "exponential" else HUGE)
    return lambda engine: engine.settings.reduction_rates[name].update({policy: rate})


def describe_exploration(engine: Engine) -> str:
    settings = engine.settings
    lines = [
        f"Exploration Policy: {settings.policy}",
        f"Automatic Policy Parameter Reduction: {text_of(settings.auto_reduce)}",
    ]
    for name in EXPLORATION:
        rates = "/".join(text_of(settings.reduction_rates[name][each]) for each in REDUCTIONS)
        lines += [
            f"\n{name}: {text_of(getattr(settings, name))}",
            f"{name} Reduction Policy: {settings.reduction_policies[name]}",
            f"{name} Reduction Rate (exponential/linear): {rates}",
        ]
    return "\n".join(lines)
