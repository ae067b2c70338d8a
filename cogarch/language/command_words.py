"""The names of Soar's commands and of their options, with what each means here."""

from typing import Final

# Soar's own short names, for the commands that a file is likely to hold.
ALIASES: Final = {
    "chunk-name-format": "chunk naming-style",
    "clog": "output log",
    "command-to-file": "output command-to-file",
    "cs": "chunk stats",
    "ctf": "output command-to-file",
    "default-wme-depth": "output print-depth",
    "echo-commands": "output echo-commands",
    "ex": "production excise",
    "excise": "production excise",
    "fc": "production firing-counts",
    "firing-counts": "production firing-counts",
    "gp-max": "soar max-gp",
    "indifferent-selection": "decide indifferent-selection",
    "inds": "decide indifferent-selection",
    "init": "soar init",
    "init-soar": "soar init",
    "matches": "production matches",
    "max-chunks": "chunk max-chunks",
    "max-elaborations": "soar max-elaborations",
    "max-goal-depth": "soar max-goal-depth",
    "max-memory-usage": "soar max-memory-usage",
    "max-nil-output-cycles": "soar max-nil-output-cycles",
    "multi-attributes": "production optimize-attribute",
    "numeric-indifferent-mode": "decide numeric-indifferent-mode",
    "p": "print",
    "pwatch": "production watch",
    "set-default-depth": "output print-depth",
    "set-stop-phase": "soar stop-phase",
    "source": "load file",
    "srand": "decide set-random-seed",
    "st": "stats",
    "timers": "soar timers",
    "version": "soar version",
    "w": "trace",
    "waitsnc": "soar wait-snc",
    "warnings": "output warnings",
    "watch": "trace",
    "watch-wmes": "wm watch",
    "wma": "wm activation",
}
# These show something, or tune Soar's insides, and change no decision.
DISPLAYS: Final = {
    "chunk add-ltm-links",
    "chunk allow-opaque",
    "chunk explain-interrupt",
    "chunk naming-style",
    "chunk stats",
    "dirs",
    "echo",
    "explain",
    "help",
    "ls",
    "output agent-logs",
    "output agent-writes",
    "output callbacks",
    "output console",
    "output echo-commands",
    "output enabled",
    "output print-depth",
    "output warnings",
    "preferences",
    "print",
    "production find",
    "production firing-counts",
    "production matches",
    "production memory-usage",
    "production watch",
    "pwd",
    "soar init",
    "soar keep-all-top-oprefs",
    "soar max-gp",
    "soar max-memory-usage",
    "soar max-nil-output-cycles",
    "soar stop-phase",
    "soar timers",
    "soar version",
    "stats",
    "trace",
    "wm watch",
}
WRITES: Final = "writes a file, which a rule file may not do"
RUNS: Final = "runs outside code, which a rule file may not do"
REFUSED: Final = {
    "output log": WRITES,
    "output command-to-file": WRITES,
    "save": WRITES,
    "visualize": WRITES,
    "load library": RUNS,
    "soar tcl": RUNS,
    "run": "cannot stand in a rule file; `cogarch run` starts the program",
}
MODULES: Final = {
    "rl": "Soar-RL",
    "smem": "semantic memory",
    "epmem": "episodic memory",
    "svs": "SVS",
}
COUNTS: Final = {
    "soar max-elaborations": "max_elaborations",
    "soar max-goal-depth": "max_goal_depth",
    "chunk max-chunks": "max_chunks",
    "chunk max-dupes": "max_duplicates",
}
SWITCHES: Final = {
    "soar wait-snc": "wait_snc",
    "chunk add-osk": "add_selection_knowledge",
    "chunk allow-local-negations": "allow_local_negations",
    "chunk automatically-create-singletons": "automatic_singletons",
    "chunk bottom-only": "bottom_only",
    "chunk interrupt": "interrupt_on_chunk",
}
ON: Final = ("on", "--on", "-e", "--enable")
OFF: Final = ("off", "--off", "-d", "--disable")
CHUNKING: Final = {
    **dict.fromkeys([*ON, "always", "all", "enable", "enabled"], "always"),
    **dict.fromkeys([*OFF, "never", "none", "disable", "disabled"], "never"),
    **dict.fromkeys(["only", "flagged", "--only", "-o"], "only"),
    **dict.fromkeys(["except", "unflagged", "all-except", "--except", "-E"], "except"),
}
BOTTOM_ONLY: Final = {"-b": True, "--bottom-up": True, "-a": False, "--all-levels": False}
POLICIES: Final = {
    **dict.fromkeys(["-b", "--boltzmann"], "boltzmann"),
    **dict.fromkeys(["-g", "--epsilon-greedy"], "epsilon-greedy"),
    **dict.fromkeys(["-f", "--first"], "first"),
    **dict.fromkeys(["-l", "--last"], "last"),
    **dict.fromkeys(["-x", "--softmax"], "softmax"),
}
NUMERIC_MODES: Final = {
    **dict.fromkeys(["-s", "--sum"], "sum"),
    **dict.fromkeys(["-a", "--avg", "--average"], "average"),
}
DECAY: Final = {
    "activation": "activation",
    "decay-rate": "rate",
    "decay-thresh": "threshold",
    "forgetting": "forgetting",
    "petrov-approx": "petrov_approximation",
}
SINGLETON_TYPES: Final = ("any", "constant", "identifier", "operator", "state")
