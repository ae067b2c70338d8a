"""The learner and the rule compiler that a user asks for: by name, as a class, or ready made."""

from collections.abc import Sequence
from typing import Any, cast

from cogarch.errors import CogarchError
from cogarch.learning.boosting import Boosted
from cogarch.learning.compiler import RuleCompiler
from cogarch.plugins import Plugin, find
from learners.space import Learner


def as_learner(asked: object, plugins: Sequence[Plugin]) -> Learner:
    """Return the learner that `asked` stands for, or raise CogarchError."""
    learner = _made("learners", asked, plugins)
    if not hasattr(learner, "learn"):
        raise _unfit("learners", asked, "learn")
    return cast(Learner, learner)


def as_compiler(asked: object, plugins: Sequence[Plugin]) -> RuleCompiler | None:
    """Return the compiler that `asked` stands for. A scikit-learn tree is boosted."""
    compiler = _made("compilers", asked, plugins)
    if hasattr(compiler, "fit"):
        return Boosted(tree=compiler)
    if compiler is not None and not hasattr(compiler, "compile"):
        raise _unfit("compilers", asked, "compile")
    return cast(RuleCompiler | None, compiler)


def _made(kind: str, asked: object, plugins: Sequence[Plugin]) -> Any:
    found = find(kind, asked, plugins) if isinstance(asked, str) else asked
    return found() if isinstance(found, type) else found


def _unfit(kind: str, asked: object, method: str) -> CogarchError:
    return CogarchError(f"{asked!r:.80} cannot be one of the {kind}: it has no method {method}")
