"""Scenario files, which are TOML. docs/experiments.md lists their keys."""

from __future__ import annotations

import os
import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from cogarch import files, plugins
from cogarch.errors import CogarchError, SourceError, nearest
from cogarch.experiments.checking import (
    Key,
    ScenarioError,
    check_complete,
    checked,
    parameters,
    typed,
    under,
)
from cogarch.experiments.problems import Domain, Generated, domain_of
from cogarch.experiments.scenario import Scenario
from cogarch.experiments.settings import OF_THE_AGENT, OF_THE_START
from cogarch.experiments.stage import Stage

LONGEST_FILE = 100_000  # characters
LONGEST_LINE = 2_000  # tomllib takes quadratic time and memory over a long dotted key
TABLE = dict[str, object]
TEXTS = str | list[str]
OF_THE_FILE: dict[str, Any] = {
    "title": str,
    "world": str,
    "plugins": TEXTS,
    "seeds": int | list[int],
    "measures": TEXTS,
    "settings": TABLE,
    "variants": dict[str, TABLE],
    "stages": list[TABLE],
}
SOURCES: dict[str, Any] = {"levels": TEXTS, "generate": TABLE, "problems": list[object]}
OF_A_STAGE: dict[str, Any] = {
    "name": str,
    **SOURCES,
    "pick": int | TEXTS | list[int],
    "frozen": bool,
    "shuffle": bool,
    "checkpoints": list[int],
    **dict.fromkeys(("excise", "unplug", "plugins", "rules", "advice"), TEXTS),
}
# Under these keys, the texts that name a file. A path starts from the scenario's folder.
FILES: dict[str, Callable[[str], bool]] = {
    "levels": lambda text: True,
    **dict.fromkeys(("rules", "advice"), lambda text: "{" not in text),
    **dict.fromkeys(("plugins", "unplug"), lambda text: text.endswith(".py")),
}


def shipped_scenarios() -> dict[str, Path]:
    """Return the files in the packages that the entry-point group `cogarch.scenarios` lists.

    >>> shipped_scenarios()["transfer"].name
    'transfer.toml'
    """
    packages = (plugins.find("scenarios", name) for name in plugins.names("scenarios"))
    folders = (Path(folder) for package in packages for folder in package.__path__)
    return {file.stem: file for folder in folders for file in sorted(folder.glob("*.toml"))}


def read_scenario(path: files.AnyPath) -> Scenario:
    """Return the scenario in a file, or the shipped one of that name, with its plug-ins loaded.

    Raise SourceError, with the line, for any mistake that shows without playing.

    >>> [stage.name for stage in read_scenario("transfer").stages]
    ['learn', 'unseen', 'larger']
    """
    return parse_scenario(*scenario_text(path))


def scenario_text(path: files.AnyPath) -> tuple[str, str]:
    """Return the text of a file or of a shipped scenario, and the file's name."""
    given = os.fspath(path)
    if re.fullmatch(r"\w[\w-]*", given) and not Path(given).is_file():
        shipped = shipped_scenarios()
        if given not in shipped:
            known = [*shipped, *(file.name for file in Path().glob("*.toml"))]
            raise CogarchError(f"there is no scenario or file {given!r}; {nearest(given, known)}")
        path = shipped[given]
    return files.read_text(path), files.name_of(path)


def parse_scenario(text: str, file: str) -> Scenario:
    """Return the scenario in `text`, which is that of `file`."""
    document = _parse(text, file)
    try:
        scenario = _scenario(document, Path(file))
        scenario.check()
    except ScenarioError as error:
        raise _located(error, text, file) from None
    return scenario


def _parse(text: str, file: str) -> dict[str, Any]:
    if len(text) > LONGEST_FILE:
        cause = f"a scenario may have at most {LONGEST_FILE:,} characters"
        raise SourceError(cause, file, hint="keep levels and rules in files of their own")
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        if len(line) > LONGEST_LINE:
            raise SourceError(f"a line may have at most {LONGEST_LINE:,} characters", file, number)
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise SourceError("lists or tables are nested too deeply", file) from None
    except tomllib.TOMLDecodeError as error:
        cause, _, place = str(error).rpartition(" (at ")
        number, column = map(int, re.findall(r"\d+", place) or (len(lines), 0))
        line = lines[number - 1]
        raise SourceError(f"not TOML: {cause}", file, number, column, line, 1, _tip(line)) from None


def _tip(line: str) -> str:
    if re.search("[\u2018\u2019\u201c\u201d\xa0]", line):
        return "use straight quotes and plain spaces"
    if "\\" in line:
        return "write a path with /, or in single quotes"
    return "text goes in quotes; true and false are lower case" if re.search(r"= *\w", line) else ""


def _scenario(document: Mapping[str, Any], file: Path) -> Scenario:
    folder = file.absolute().parent
    top = _with_paths(checked(document, OF_THE_FILE), folder)
    for key in ("world", "stages"):
        if key not in top:
            raise ScenarioError(f"{key} is missing")
    with under("plugins"):
        loaded = [plugins.load_plugin(source) for source in top.get("plugins", ())]
    with under("world"):
        domain = domain_of(top["world"], loaded)
    with under("settings"):
        top["settings"] = _with_paths(top.get("settings", {}), folder)
    for name, settings in top.get("variants", {}).items():
        with under("variants", name):
            top["variants"][name] = _with_paths(settings, folder)
    for index, table in enumerate(top["stages"]):
        with under("stages", index):
            given = _with_paths(checked(table, OF_A_STAGE), folder)
            top["stages"][index] = _stage({"name": f"stage {index + 1}", **given}, domain)
    return Scenario(**{"title": file.stem, **top})


def _with_paths(table: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """Return `table` with its paths made whole, and a lone value as a list where one is meant."""
    table = dict(table)
    for key in (*FILES, "excise", "measures", "pick"):
        if key in table and not isinstance(table[key], list):
            table[key] = [table[key]]
    for key, names_file in FILES.items():
        if key in table:
            with under(key):
                texts = typed(table[key], list[str])
                table[key] = [_path(folder, text) if names_file(text) else text for text in texts]
    if isinstance(table.get("load"), str):
        with under("load"):
            table["load"] = _path(folder, table["load"])
    return table


def _path(folder: Path, text: str) -> Path:
    if not text or re.search(r"[\x00-\x1f]", text):  # as "data\new.txt" would have it
        raise ScenarioError(f"{text!r} cannot be a file's name", hint="write a path with /")
    return folder / os.path.expanduser(text)  # noqa: PTH111 (Path's raises for an unknown user)


def _stage(given: dict[str, Any], domain: Domain) -> Stage:
    sources = [key for key in SOURCES if key in given]
    if len(sources) != 1:
        raise ScenarioError(f"a stage needs just one of {', '.join(SOURCES)}", tuple(sources[1:2]))
    if "pick" in given and "levels" not in given:
        raise ScenarioError("pick chooses among levels, and this stage has none", ("pick",))
    with under(*sources):
        if "generate" in given:
            given["problems"] = _generated(given.pop("generate"), domain)
        elif "levels" in given:
            if domain.read is None:
                raise ScenarioError("this world has no level files", hint="list its problems")
            choices = [str(choice) for choice in given.pop("pick", ())]
            given["problems"] = domain.read(given.pop("levels"), choices)
        else:
            hint = next(iter(parameters(domain.world).values()), None)
            if hint is None:
                raise ScenarioError("what makes this world must take a problem, and takes nothing")
            given["problems"] = [typed(problem, hint) for problem in given["problems"]]
    return Stage(**given)


def _generated(table: Mapping[str, Any], domain: Domain) -> Generated:
    if domain.generate is None:
        raise ScenarioError("this world has no generator", hint="list its problems")
    options = checked(table, {"count": int, **parameters(domain.generate, 1)})
    if "count" not in options:
        raise ScenarioError("count is missing")
    count = options.pop("count")
    check_complete(domain.generate, options, 1)
    return Generated(domain.generate, count, options)


def _located(error: ScenarioError, text: str, file: str) -> SourceError:
    """Point at the innermost key that can be found in `text`."""
    keys, document = error.keys, tomllib.loads(text)
    if keys[:1] == ("stages",) and keys[2:] == ("problems",):
        keys = next((*keys[:2], key) for key in SOURCES if _holds(document, (*keys[:2], key)))
    while keys and not _holds(document, keys):
        keys = keys[:-1]
    named = max((place + 1 for place, key in enumerate(keys) if isinstance(key, str)), default=0)
    if named < len(keys) and (inner := _holds(document, keys)[0]):
        keys = (*keys, next(iter(inner)))  # a table in a list has no name, but its first key has
    found = _find(text, keys) if keys and isinstance(keys[-1], str) else None
    if found is None:
        return SourceError(str(ScenarioError(error.cause, error.keys)), file, hint=error.hint)
    number = text.count("\n", 0, found.start()) + 1
    column = found.start() - text.rfind("\n", 0, found.start())
    line = text.split("\n")[number - 1].replace("\t", " ")
    cause = f"unknown key {found[0]}" if error.cause == "unknown key" else error.cause
    hint = _home(found[0]) if error.cause == "unknown key" else ""
    return SourceError(cause, file, number, column, line, len(found[0]), hint or error.hint)


def _home(key: str) -> str:
    """Say where a key belongs that is spelt well, but stands in the wrong table."""
    homes = {
        "at the top of the file, before any table": OF_THE_FILE,
        "in a [[stages]] table": OF_A_STAGE,
        "in [settings], or in a variant": {**OF_THE_AGENT, **OF_THE_START},
    }
    return next((f"{key} belongs {home}" for home, keys in homes.items() if key in keys), "")


def _find(text: str, keys: Sequence[Key]) -> re.Match[str] | None:
    """tomllib keeps no places. A word is the key if the key changes when the word is changed."""
    renamed = (*keys[:-1], f"{keys[-1]}_")
    words = re.finditer(rf"""(?<![\w-]){re.escape(str(keys[-1]))}(?=["']?\s*[=.\]])""", text)
    for word in islice(words, 1 + 10 * LONGEST_FILE // len(text)):
        try:
            if _holds(tomllib.loads(f"{text[: word.end()]}_{text[word.end() :]}"), renamed):
                return word
        except (tomllib.TOMLDecodeError, RecursionError):
            continue
    return None


def _holds(document: Any, keys: Sequence[Key]) -> list[Any]:
    """Return the value under `keys` in a list of one, or an empty list."""
    try:
        for key in keys:
            document = document[key]
    except (LookupError, TypeError):
        return []
    return [document]
