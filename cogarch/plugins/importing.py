"""Importing a plug-in, by its name or from its file."""

import hashlib
import importlib.util
import os
import sys
from pathlib import Path
from types import ModuleType

from cogarch.errors import nearest
from cogarch.plugins.parts import PluginError, find, names


def import_name(name: str) -> object:
    installed = names("productions")
    if name in installed:
        return find("productions", name)
    try:
        spec = importlib.util.find_spec(name)
    except (ImportError, ValueError):
        spec = None
    if spec is None:
        hint = "a file's name must end in .py"
        if meant := [f"{name}.py"] if Path(f"{name}.py").is_file() else installed:
            hint = nearest(name, meant)
        raise PluginError(f"there is no plug-in or module {name!r}: {hint}")
    return importlib.import_module(name)


def import_file(path: Path, given: str) -> ModuleType:
    """Import a file once, under a name that is its path's alone and the same in any process."""
    name = f"cogarch_plugin_{hashlib.sha256(os.fsencode(path)).hexdigest()[:12]}"
    if name in sys.modules:
        return sys.modules[name]
    spec = importlib.util.spec_from_file_location(name, path)
    if not (path.is_file() and spec and spec.loader):
        raise PluginError(f"{given}: there is no such file")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    sys.path.append(str(path.parent))  # so that it can import the files beside it, as a script can
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    finally:
        sys.path.remove(str(path.parent))
    return module
