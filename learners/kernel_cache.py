"""Somewhere for numba to keep compiled kernels, even when nothing usual can be written."""

import os
import sys
import tempfile
from pathlib import Path


def provide_kernel_cache() -> None:
    """Name a private temporary folder as numba's cache, if it would otherwise have none.

    numba tries the installation, then the user's cache folder, and then refuses to import any
    cached kernel. Both are read-only in many containers and on the nodes of clusters.
    """
    if os.name != "posix" or os.environ.get("NUMBA_CACHE_DIR"):
        return
    home = os.path.expanduser("~")  # noqa: PTH111 (Path.home raises for a user with no home)
    usual = "Library/Caches" if sys.platform == "darwin" else ".cache"
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path(home, usual), "numba")
    if _can_make(Path(__file__).with_name("__pycache__")) or _can_make(user_cache):
        return
    os.environ["NUMBA_CACHE_DIR"] = _private_folder()
    if "numba" in sys.modules:
        sys.modules["numba"].config.reload_config()


def _can_make(folder: Path) -> bool:
    nearest = next((path for path in (folder, *folder.parents) if os.access(path, os.F_OK)), folder)
    return os.access(nearest, os.W_OK) and nearest.is_dir()


def _private_folder() -> str:
    """The cache holds code, so a folder that anybody else could write to will not do."""
    folder = Path(tempfile.gettempdir(), f"cogarch-kernels-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if found.st_uid == os.getuid() and not found.st_mode & 0o077:
        return str(folder)
    return tempfile.mkdtemp(prefix="cogarch-kernels-")
