"""Compile the engine with mypyc when a wheel is built. The rest is in pyproject.toml.

The same source runs uncompiled, so a machine without a C compiler still gets a working
install, and an editable install is never compiled. `cogarch --version` tells which one you have.
"""

import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CCompilerError, ExecError, PlatformError

# Files or glob patterns. Modules that hold numba kernels must stay out.
COMPILED: list[str] = [
    # The memories and the engine
    "memories/chains.py",
    "memories/links.py",
    "memories/preference.py",
    "memories/productions.py",
    "memories/recognition.py",
    "memories/rete/[a-z]*.py",
    "memories/rules.py",
    "memories/slots.py",
    "memories/symbols.py",
    "memories/trace.py",
    "memories/working.py",
    "cogarch/engine/agenda.py",
    "cogarch/engine/backtrace.py",
    "cogarch/engine/canonical.py",
    "cogarch/engine/choice.py",
    "cogarch/engine/chunks.py",
    "cogarch/engine/control.py",
    "cogarch/engine/cycle.py",
    "cogarch/engine/decider.py",
    "cogarch/engine/decision.py",
    "cogarch/engine/dependencies.py",
    "cogarch/engine/engine.py",
    "cogarch/engine/explanations.py",
    "cogarch/engine/firing.py",
    "cogarch/engine/firing_order.py",
    "cogarch/engine/gathering.py",
    "cogarch/engine/negations.py",
    "cogarch/engine/repair.py",
    "cogarch/engine/results.py",
    "cogarch/engine/scratch.py",
    "cogarch/engine/selection.py",
    "cogarch/engine/states.py",
    "cogarch/engine/store.py",
    "cogarch/engine/waves.py",
    # The Soar language
    "cogarch/engine/arithmetic.py",
    "cogarch/engine/functions.py",
    "cogarch/language/actions.py",
    "cogarch/language/checks.py",
    "cogarch/language/conditions.py",
    "cogarch/language/lexer.py",
    "cogarch/language/parser.py",
    "cogarch/language/script.py",
    "cogarch/language/source.py",
]


class BuildAllOrNothing(build_ext):
    """The compiled modules share one library, so some of them are worse than none."""

    def run(self) -> None:
        """Build the extensions, or fall back to plain Python."""
        try:
            super().run()
        except (CCompilerError, ExecError, PlatformError) as error:
            self.warn(f"the engine could not be compiled, and will be slower: {error}")
            for output in self.get_outputs():
                Path(output).unlink(missing_ok=True)
            self.extensions.clear()


def extensions() -> list[Extension]:
    """Translate the `COMPILED` modules to C, unless only metadata or sources are wanted."""
    if not COMPILED or {"bdist_wheel", "build", "build_ext"}.isdisjoint(sys.argv):
        return []
    from mypyc.build import mypycify

    files = sorted({str(file) for pattern in COMPILED for file in Path().glob(pattern)})
    # The build environment holds none of our dependencies, and only these files matter here.
    flags = ["--config-file=", "--ignore-missing-imports", "--follow-imports=silent"]
    built = mypycify([*flags, *files], opt_level="2", debug_level="0", group_name="cogarch.native")
    for extension in built:  # a new compiler's warning must not cost the user the fast engine
        extension.extra_compile_args = [f for f in extension.extra_compile_args if f != "-Werror"]
    return built


setup(ext_modules=extensions(), cmdclass={"build_ext": BuildAllOrNothing})
