"""`wma`, and the settings of the memories that stay off."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Final

from cogarch.language.commands import Command, Effect

if TYPE_CHECKING:
    from cogarch.engine import Engine

DECAY: Final = {
    "activation": "activation",
    "decay-rate": "rate",
    "decay-thresh": "threshold",
    "forgetting": "forgetting",
    "petrov-approx": "petrov_approximation",
}


def read_activation(command: Command) -> Effect:
    command.expect_count(3, "--set, a name and a value")
    command.choice(0, ["-s", "--set"])
    name = command.choice(1, list(DECAY))
    if name.startswith("decay"):
        value = command.number(2, 0.01, 0.99 if name == "decay-rate" else 100.0)
    else:
        value = command.choice(2, ["on", "off", "naive", "bsearch"]) != "off"

    def change(engine: Engine) -> None:
        from cogarch.modules.forgetting import Decay, Forgetting

        chosen: dict[str, Any] = vars(engine.session).setdefault("decay", {})
        chosen[DECAY[name]] = value
        decay = Decay(**chosen)
        if decay.activation and decay.forgetting:
            engine.attach("wma", Forgetting(engine, decay))

    return change


def read_memory(command: Command) -> Effect:
    option, *rest = command.words or ["-g"]
    switched_on = rest[:1] == ["learning"] and rest[1:] != ["off"]
    if switched_on or option not in ("-s", "--set", "-d", "--disable", "--off", "-g", "--get"):
        memory = "semantic" if command.name == "smem" else "episodic"
        raise command.error(f"this program uses {memory} memory, which cogarch does not have")
    return lambda _: None


READERS: Final = {"wm activation": read_activation, "smem": read_memory, "epmem": read_memory}
