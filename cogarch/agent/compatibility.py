"""Whether an agent's rules and knowledge are about the percepts that a world gives."""

from cogarch.errors import SourceError
from cogarch.files import AnyPath
from cogarch.knowledge.archive import KnowledgeError
from cogarch.learning.loop import Learning
from cogarch.learning.widening import extends, widen
from cogarch.rules.vocabulary import check_percepts
from cogarch.world import SUBGOAL, BatchWorld
from cogarch.world.batched import Batched
from memories.percepts import Percepts


class PerceptFit:
    """Holds a rulebook against each world that its agent meets."""

    def __init__(self, learning: Learning) -> None:
        self.learning, self.rulebook = learning, learning.rulebook
        self.file: AnyPath | None = None  # loaded, and not yet held against a plain world
        self._checked = -1  # the version of the written rules that was held against the percepts

    def adopt(self, world: BatchWorld) -> None:
        """Give the rulebook the percepts of `world`. Raise KnowledgeError if it knows others."""
        rulebook = self.rulebook
        mine, theirs = rulebook.percepts, world.percepts
        fixed = mine.declared or mine.arguments  # by a world on arrays, or by one of facts
        if theirs is mine and not (fixed and isinstance(world, Batched)):
            return
        wider = extends(theirs, mine)
        same = wider or _terms(mine) == _terms(theirs)
        if theirs is mine or (len(mine) and not same):
            made = mine.name or "of a plain world"
            given = "" if theirs is mine else theirs.name
            other = "other ones of that name" if given == made else given or "its own"
            raise KnowledgeError(
                f"the agent's knowledge is about the percepts {made}, but this world gives {other}"
            )
        if theirs.declared:
            planted = [rule.production for rule in rulebook.learned.values() if rule.planted]
            check_percepts([*rulebook.written(), *planted], (), theirs)
        if wider:
            widen(self.learning, theirs)
        rulebook.percepts = theirs

    def check_file(self, world: BatchWorld) -> None:
        """Refuse a first plain world that has new percepts in place of the loaded file's."""
        if self.file is None or not isinstance(world, Batched):
            return
        given = world.percept_names() - {"name"}
        known = set(self.rulebook.percepts.columns) - {"name", SUBGOAL}
        if known - given and given - known:
            made, shown = ", ".join(sorted(known)), ", ".join(sorted(given))
            raise KnowledgeError(
                f"{self.file} is about the percepts {made}, but this world gives {shown}"
            )
        self.file = None

    def unseen_percept(self) -> str | None:
        """Say, once, if a written rule tests a percept that a plain world has not shown so far.

        That is no error: such percepts are met one by one, so this one may yet come.
        """
        rulebook, percepts = self.rulebook, self.rulebook.percepts
        if self._checked == rulebook.version or percepts.declared or not len(percepts):
            return None
        self._checked = rulebook.version
        try:
            check_percepts(rulebook.written(), (), percepts)
        except SourceError as error:
            return str(error)
        return None


def _terms(percepts: Percepts) -> list[object]:
    """What knowledge depends on. A percept's meaning may be reworded."""
    return [percepts.name, *(percept._replace(meaning="") for percept in percepts)]
