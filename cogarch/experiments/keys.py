"""The key under which a run is stored: a fingerprint of all that the run depends on."""

from __future__ import annotations

import hashlib
import secrets
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path

from cogarch import plugins
from cogarch.engine.functions import BUILT_IN
from cogarch.errors import CogarchError, SourceWarning
from cogarch.experiments.fingerprint import OpaqueError, fingerprint, look_again
from cogarch.experiments.runs import Run
from cogarch.language import read_rules


class Keys:
    """The keys of a scenario's runs, given one run of each variant. They share their stages."""

    def __init__(self, runs: Mapping[str, Run]) -> None:
        look_again()
        self._runs = runs
        self._files = {name: _files(run) for name, run in runs.items()}
        stages = _fingerprint(next(iter(runs.values())).stages, "a stage")
        self._prints = {
            name: (stages, _fingerprint([run.variant, *_named_parts(run)], f"the variant {name}"))
            for name, run in runs.items()
        }

    def of(self, variant: str, seed: int) -> str:
        """Return the key of one run. It changes with cogarch's own code too, as `Run` is ours."""
        return fingerprint((Run, self._prints[variant], self._files[variant], seed))

    def confirm(self, variant: str) -> None:
        """Raise CogarchError if a run that has just finished may have read other files."""
        if _files(self._runs[variant]) != self._files[variant]:
            raise CogarchError(f"a file that {variant} uses has changed under it: run it again")


def _fingerprint(value: object, what: str) -> str:
    try:
        return fingerprint(value)
    except OpaqueError as error:
        message = f"no stored run is reused, as nobody can tell whether {what} has changed: {error}"
        warnings.warn(message, stacklevel=1)
        return secrets.token_hex()


def _named_parts(run: Run) -> Iterator[object]:
    """Yield the installed parts that a world may look up by a name in the settings."""
    words = [value for value in run.variant.settings.values() if isinstance(value, str)]
    for kind in plugins.KINDS:
        yield from (plugins.find(kind, name) for name in plugins.names(kind) if name in words)


def _files(run: Run) -> str:
    """Return a fingerprint of the files that `run` reads for itself, and those that they source."""
    sources = list(run.variant.rules)
    sources += (source for stage in run.stages for source in (*stage.rules, *stage.advice))
    functions = dict(BUILT_IN)
    for plugin in run.plugins:
        functions.update(plugin.functions)
    with warnings.catch_warnings(action="ignore", category=SourceWarning):
        contents: list[object] = [plugin.program(functions) for plugin in run.plugins]
        contents += (read_rules(source, functions) for source in sources if not callable(source))
    if "load" in run.variant.settings:
        with Path(run.variant.settings["load"]).open("rb") as file:
            contents.append(hashlib.file_digest(file, "sha256").digest())
    return fingerprint(contents)
