"""The learner, the rule compiler and the parts that a user asks for, by name or ready made."""

from collections.abc import Iterable, Sequence
from typing import Any, cast

from cogarch.errors import CogarchError, nearest
from cogarch.learning.boosting import Boosted
from cogarch.learning.compiler import RuleCompiler
from cogarch.learning.loop import PARTS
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


def as_parts(asked: Iterable[str] | str) -> frozenset[str]:
    """Return the parts that are named, or raise CogarchError."""
    parts = frozenset([asked] if isinstance(asked, str) else asked)
    if unknown := parts - {*PARTS}:
        part = min(map(str, unknown))
        raise CogarchError(f"an agent has no part {part!r} to do without; {nearest(part, PARTS)}")
    return parts


def _made(kind: str, asked: object, plugins: Sequence[Plugin]) -> Any:
    found = find(kind, asked, plugins) if isinstance(asked, str) else asked
    return found() if isinstance(found, type) else found


def _unfit(kind: str, asked: object, method: str) -> CogarchError:
    return CogarchError(f"{asked!r:.80} cannot be one of the {kind}: it has no method {method}")
