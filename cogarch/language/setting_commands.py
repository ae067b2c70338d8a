"""The commands that show or change a setting: `soar`, `chunk`, `learn`, `decide` and `output`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Final

from cogarch.language.command_words import RUNS
from cogarch.language.commands import Command, Confirmation, Effect

if TYPE_CHECKING:
    from cogarch.engine import Engine

ON: Final = ("on", "--on", "-e", "--enable")
OFF: Final = ("off", "--off", "-d", "--disable")
PHASES: Final = ["input", "propose", "decide", "apply", "output"]
# Each names a field of the engine's settings, or else of its session.
COUNTS: Final = {
    "soar max-elaborations": "max_elaborations",
    "soar max-goal-depth": "max_goal_depth",
    "soar max-nil-output-cycles": "max_nil_output_cycles",
    "soar max-gp": "max_gp",
    "chunk max-chunks": "max_chunks",
    "chunk max-dupes": "max_duplicates",
    "output print-depth": "print_depth",
}
SWITCHES: Final = {
    "soar wait-snc": "wait_snc",
    "soar timers": "timers",
    "chunk add-osk": "add_selection_knowledge",
    "chunk allow-local-negations": "allow_local_negations",
    "chunk automatically-create-singletons": "automatic_singletons",
    "chunk add-ltm-links": "add_ltm_links",
    "chunk allow-opaque": "allow_opaque",
    "chunk bottom-only": "bottom_only",
    "chunk interrupt": "interrupt_on_chunk",
    "chunk explain-interrupt": "explain_interrupt",
    "output enabled": "enabled",
    "output callbacks": "callbacks",
    "output agent-writes": "agent_writes",
    "output warnings": "warnings",
    "output echo-commands": "echo_commands",
}
FIELDS: Final = {
    **COUNTS,
    **SWITCHES,
    "soar stop-phase": "stop_phase",
    "chunk learn": "chunking",
    "decide numeric-indifferent-mode": "numeric_mode",
}
# Settings that have one value here. Another changes no decision, and gets a warning.
FIXED: Final = {
    "soar keep-all-top-oprefs": "off",
    "soar max-dc-time": "0",
    "soar max-memory-usage": "100000000",
    "chunk naming-style": "rule",
    "chunk warning-interrupt": "off",
    "output console": "off",
}
CHUNKING: Final = {
    **dict.fromkeys(["always", "all", "enabled", "on"], "always"),
    **dict.fromkeys(["never", "none", "disabled", "off"], "never"),
    **dict.fromkeys(["only", "flagged"], "only"),
    **dict.fromkeys(["except", "unflagged"], "except"),
}
# The options of `learn`, in the order in which Soar applies them: letter, field and value.
LEARN: Final[dict[str, tuple[str, str, object]]] = {
    "only": ("o", "chunking", "only"),
    "except": ("E", "chunking", "except"),
    "enable": ("e", "chunking", "always"),
    "on": ("", "chunking", "always"),
    "disable": ("d", "chunking", "never"),
    "off": ("", "chunking", "never"),
    "all-levels": ("a", "bottom_only", False),
    "bottom-up": ("b", "bottom_only", True),
    "local-negations": ("n", "allow_local_negations", True),
    "no-local-negations": ("N", "", None),  # Soar forgets to apply these three
    "desirability-prefs": ("p", "", None),
    "no-desirability-prefs": ("P", "", None),
    "list": ("l", "", None),
}
SINGLETON_TYPES: Final = ["any", "constant", "identifier", "operator", "state"]


def _owner(engine: Engine, field: str) -> object:
    return engine.settings if hasattr(engine.settings, field) else engine.session


def _in_words(value: object) -> str:
    return ("on" if value else "off") if isinstance(value, bool) else str(value)


def _value(engine: Engine, name: str) -> str:
    if name in FIXED:
        return FIXED[name]
    return _in_words(getattr(_owner(engine, FIELDS[name]), FIELDS[name]))


def _getting(command: Command) -> Effect:
    return lambda engine: f"{command.name.split()[-1]} is {_value(engine, command.name)}"


def _setting(**values: object) -> Effect:
    def change(engine: Engine) -> str:
        for field, value in values.items():
            setattr(_owner(engine, field), field, value)
        names = {field: name.split()[-1] for name, field in FIELDS.items()}
        lines = [f"{names.get(f, f)} is now {_in_words(value)}" for f, value in values.items()]
        return Confirmation("\n".join(lines))

    return change


def _listing(group: str) -> Effect:
    names = sorted(name for name in [*FIELDS, *FIXED] if name.startswith(f"{group} "))
    return lambda engine: "\n".join(f"{name:40}{_value(engine, name):>10}" for name in names)


def _read_setting(command: Command) -> Effect:
    name = command.name
    if not command.words:
        return _getting(command)
    command.expect_count(1, "one value")
    if name in FIXED:
        if command.words[0] != FIXED[name]:
            command.caution(f"{name} is always {FIXED[name]} here, so this has no effect")
        return lambda _: None
    if name in COUNTS:
        return _setting(**{COUNTS[name]: command.whole_number(0)})
    if name in SWITCHES:
        return _setting(**{SWITCHES[name]: command.choice(0, [*ON, *OFF]) in ON})
    if name == "chunk learn":
        return _setting(chunking=CHUNKING[command.choice(0, list(CHUNKING))])
    phase = command.choice(0, [*PHASES, "decision"])
    return _setting(stop_phase="decide" if phase == "decision" else phase)


def _read_group(command: Command) -> Effect:
    """`soar`, `decide` or `output` by itself."""
    if command.words:
        command.choice(0, ["?", "help"])
    return _listing(command.name)


def _read_chunking(command: Command) -> Effect:
    """`chunk always`. Soar takes the first letters of its four settings for the whole."""
    word = command.words[0] if command.words else "?"
    if word.startswith("-"):
        command.caution("this changes nothing, as in Soar", "say chunk always, or chunk never", 0)
    if word.startswith("-") or word in ("?", "help"):
        return _listing("chunk")
    command.expect_count(1, "one setting at a time")
    if word == "on":
        cause = "as in Soar, this is short for chunk only, which learns only after force-learn"
        command.caution(cause, "say chunk always", 0)
    fitting = [each for each in dict.fromkeys(CHUNKING.values()) if each.startswith(word)]
    if len(word) > 1 and fitting:
        return _setting(chunking=fitting[0])
    others = [name.split()[1] for name in READERS if name.startswith("chunk ")]
    return _setting(chunking=CHUNKING[command.choice(0, [*CHUNKING, *others])])


def _read_learn(command: Command) -> Effect:
    given, others = command.options({name: letter for name, (letter, _, _) in LEARN.items()})
    command.at_most(0, others, "options such as --on")
    if not given or "list" in given:
        return _listing("chunk")
    for name, index in given.items():
        if not LEARN[name][1]:
            hint = "see chunk allow-local-negations, and chunk add-osk"
            command.caution(f"--{name} changes nothing, as in Soar", hint, index)
    return _setting(**{f: value for name, (_, f, value) in LEARN.items() if f and name in given})


def _read_singleton(command: Command) -> Effect:
    if not command.words:
        return lambda engine: "\n".join(map(" ".join, engine.settings.singletons))
    if command.words in (["-c"], ["--clear"]):
        return lambda engine: engine.settings.singletons.clear()
    first = 1 if command.words[0] in ("-r", "--remove") else 0
    command.expect_count(first + 3, "a type, an attribute and a type")
    identifier, value = (command.choice(first + n, SINGLETON_TYPES) for n in (0, 2))
    pattern = (identifier, command.words[first + 1], value)

    def change(engine: Engine) -> None:
        others = [other for other in engine.settings.singletons if other != pattern]
        engine.settings.singletons = others if first else [*others, pattern]

    return change


def _read_numeric_mode(command: Command) -> Effect:
    given, others = command.options({"sum": "s", "avg": "a", "average": ""})
    command.at_most(0, others, "--sum or --avg")
    if not given:
        return _getting(command)
    return _setting(numeric_mode="sum" if "sum" in given else "average")


def _read_seed(command: Command) -> Effect:
    if not command.words:
        command.caution("this has no effect: a run here always repeats", "give a number, or --seed")
        return lambda _: None
    command.expect_count(1, "one number")
    seed = command.whole_number(0, least=0)
    return lambda engine: engine.seed(seed)


def _read_multi_attribute(command: Command) -> Effect:
    if not command.words:
        return lambda engine: "\n".join(
            f"{count}\t{name}" for name, count in engine.settings.multi_attributes.items()
        )
    if len(command.words) > 1:
        command.expect_count(2, "an attribute and a number")
    hint = {command.words[0]: command.whole_number(1) if len(command.words) > 1 else 10}
    return lambda engine: engine.settings.multi_attributes.update(hint)


def _read_channel(command: Command) -> Effect:
    if not command.words:
        return lambda engine: f"Channels that are off: {sorted(engine.session.muted_channels)}"
    command.expect_count(2, "a channel, and on or off")
    change = set.discard if command.choice(1, [*ON, *OFF]) in ON else set.add
    channel = command.whole_number(0)
    return lambda engine: change(engine.session.muted_channels, channel)


def _read_off_only(refusal: str, command: Command) -> Effect:
    if command.words and command.words[0] not in OFF:
        raise command.error(refusal)
    return lambda _: Confirmation(f"{command.name} is off")


READERS: Final[dict[str, Callable[[Command], Effect]]] = {
    **dict.fromkeys([*FIELDS, *FIXED], _read_setting),
    **dict.fromkeys(["soar", "decide", "output"], _read_group),
    "chunk": _read_chunking,
    "learn": _read_learn,
    "chunk singleton": _read_singleton,
    "decide numeric-indifferent-mode": _read_numeric_mode,
    "decide set-random-seed": _read_seed,
    "decide srand": _read_seed,
    "production optimize-attribute": _read_multi_attribute,
    "output agent-logs": _read_channel,
    "soar tcl": partial(_read_off_only, f"soar tcl {RUNS}"),
    "svs": partial(_read_off_only, "this program uses SVS, which cogarch does not have"),
}
