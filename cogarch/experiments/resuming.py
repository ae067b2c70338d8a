"""Storing runs and finding them again, under a fingerprint of all that each depends on."""

from __future__ import annotations

import hashlib
import json
import secrets
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path

from cogarch import plugins
from cogarch.engine.functions import BUILT_IN
from cogarch.errors import CogarchError, SourceWarning
from cogarch.experiments.fingerprint import OpaqueError, fingerprint, fingerprint_made, look_again
from cogarch.experiments.inputs import Inputs, users_path, watching
from cogarch.experiments.runs import Label, Run, RunRecord
from cogarch.experiments.store import Store
from cogarch.language import read_rules


class Resumption:
    """A scenario's runs in `store`, given the first of each variant, and the files read so far."""

    def __init__(self, store: Store, runs: Mapping[str, Run], inputs: Inputs) -> None:
        look_again()
        self._store, self._runs, self._inputs = store, runs, inputs
        with watching() as in_keys:
            self._files = {name: _files(run) for name, run in runs.items()}
        # These count for the variants that use them, and need not make the others run again.
        plugin_files = (users_path(each.file) for run in runs.values() for each in run.plugins)
        self._in_keys = {*in_keys, *plugin_files}
        stages = _fingerprint(next(iter(runs.values())).stages, "a stage")
        self._prints = {
            name: (
                stages,
                _fingerprint([run.variant, *_named_parts(run)], f"the variant {name}"),
                fingerprint_made(run.named_worlds),
            )
            for name, run in runs.items()
        }

    def find(self, label: Label) -> RunRecord | None:
        """Return the stored run, if nothing that it depends on has changed."""
        return self._store.get(self._key(*label))

    def keep(self, title: str, label: Label, record: RunRecord) -> None:
        """Store a run that has just finished. Raise CogarchError if its rule files have changed."""
        variant, run = label[0], self._runs[label[0]]
        if _files(run) != self._files[variant]:
            raise CogarchError(f"a file that {variant} uses has changed under it: run it again")
        # A process may keep what it has read, so the files of earlier runs count too.
        self._inputs = json.loads(record.inputs) | self._inputs
        inputs = {
            path: digest for path, digest in self._inputs.items() if path not in self._in_keys
        }
        record = record._replace(inputs=json.dumps(inputs))
        self._store.put(self._key(*label), (title, *label), run.description(), record)

    def _key(self, variant: str, seed: int) -> str:
        """It changes with cogarch's own code too, as `Run` is ours."""
        return fingerprint((Run, self._prints[variant], self._files[variant], seed))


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
