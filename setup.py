"""Compile the modules in compiled.txt with mypyc when a wheel is built. See pyproject.toml too.

The same source runs uncompiled, so whatever goes wrong, the install still works. An editable
install is never compiled. `cogarch --version` tells which one you have, and what went wrong.
"""

import sys
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build import build
from setuptools.command.build_ext import build_ext

LINUX_FLAGS = [
    "-fno-plt",  # a jump less in each of the many calls to the interpreter
    "--param=max-inline-insns-auto=200",  # error paths make mypyc's smallest functions look large
]
failures: list[str] = []


def extensions() -> list[Extension]:
    """Translate the listed modules to C, unless only metadata or sources are wanted."""
    if {"bdist_wheel", "build", "build_ext"}.isdisjoint(sys.argv):
        return []
    try:
        from mypyc.build import mypycify

        lines = Path("compiled.txt").read_text(encoding="utf-8").splitlines()
        patterns = filter(None, (line.partition("#")[0].strip() for line in lines))
        files = sorted({str(file) for pattern in patterns for file in Path().glob(pattern)})
        # The build environment holds none of our dependencies, and only these files matter here.
        flags = ["--config-file=", "--ignore-missing-imports", "--follow-imports=silent"]
        built = mypycify(
            [*flags, *files], opt_level="3", debug_level="0", group_name="cogarch.native"
        )
    except (Exception, SystemExit) as error:  # it exits when it finds fault with the source
        failures.append(f"mypyc stopped with {error!r}")
        return []
    for extension in built:  # a new compiler's warning must not cost the user the fast engine
        extension.extra_compile_args = [f for f in extension.extra_compile_args if f != "-Werror"]
        if sys.platform == "linux":
            extension.extra_compile_args += LINUX_FLAGS
    return built


class BuildExtensionsOrNone(build_ext):
    """Notes a failure of the C compiler, instead of ending the install."""

    def run(self) -> None:
        try:
            super().run()
        except Exception as error:
            failures.append(str(error))
            self.extensions.clear()


class BuildWithFallback(build):
    """After a failure, leaves plain Python and a note, since pip hides what a build prints."""

    def run(self) -> None:
        # The compiled modules share one library, so some of them, or old ones, are worse than none.
        self.remove_compiled()
        super().run()
        note = Path(self.build_lib, "cogarch", "not-compiled.txt")
        note.unlink(missing_ok=True)
        if failures:
            self.remove_compiled()
            self.warn(f"the engine could not be compiled, and will be slower: {failures[0]}")
            note.write_text(failures[0], encoding="utf-8")

    def remove_compiled(self) -> None:
        for file in Path(self.build_lib).rglob(f"*{EXTENSION_SUFFIXES[-1]}"):
            file.unlink()


setup(
    ext_modules=extensions(),
    cmdclass={"build": BuildWithFallback, "build_ext": BuildExtensionsOrNone},
)
