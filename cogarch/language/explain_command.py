"""`explain`: which firings in a substate a chunk sums up, and where each condition came from."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Final, NamedTuple

from cogarch.engine.backtrace import Backtrace, Unifier, explanation_of
from cogarch.errors import CogarchError, nearest
from cogarch.language import memory_text as text
from cogarch.language.commands import Command, Confirmation, Effect
from cogarch.language.printer import show

if TYPE_CHECKING:
    from cogarch.engine import Engine
    from memories.productions import Production
    from memories.trace import Instantiation

SUBCOMMANDS: Final = ["all", "record", "list-chunks", "chunk", "formation", "instantiation"]
LACKING: Final = [
    *("justifications", "list-justifications", "explanation-trace", "wm-trace", "constraints"),
    *("identity", "stats", "only-chunk-identities", "after-action-report"),
]


class Formation(NamedTuple):
    """How a chunk came about, in words, since the elements soon go."""

    rule: Production
    heading: str
    firings: list[str]  # the one that made the result comes last


class Explainer:
    """A module that records the formation of the chunks asked for, or of `every` one."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.every = False
        self.records: dict[str, Formation] = {}
        self.discussed = ""

    def hooks(self) -> dict[str, Callable[..., object]]:
        return {"after_chunk": self.record}

    def save(self) -> None:
        return None

    def load(self, saved: object) -> None:
        """A copy records nothing."""

    def record(self, chunk: Production) -> None:
        engine, session = self.engine, self.engine.session
        base = engine.results.chain[-1]
        asked = session.explain_all or base.production.name in session.explained_rules
        if asked and session.explain_interrupt:
            engine.control.interrupt()
        if not asked and not self.every:
            return
        state = engine.state_named(base.state)
        trace = Backtrace(state, engine.settings, Unifier(), False)
        trace.explain([each for each in base.preferences if each.identifier.level < state.level])
        rules = [each for each in trace.visited if each.rule is not engine.stack.item_rule]
        rules.sort(key=lambda each: (each is base, _age(each)))
        numbers = {firing: number for number, firing in enumerate(rules, 1)}
        heading = (
            f"{chunk.name} was learned after decision {engine.decisions}, in {state.identifier}"
            f" ({state.attribute} {state.impasse}), when {base.production.name} made a result."
        )
        firings = [_firing_text(firing, numbers, state.level) for firing in rules]
        self.records[chunk.name] = Formation(chunk, heading, firings)

    def find(self, word: str) -> Formation:
        names = list(self.records)
        numbered = {str(number): name for number, name in enumerate(names, 1)}
        name = numbered.get(word, word) or self.discussed or "".join(names[-1:])
        if name not in self.records:
            unrecorded = not names or name in self.engine.recognition
            hint = "say explain all on before it is learned" if unrecorded else nearest(name, names)
            raise CogarchError(f"there is no record of {name or 'any chunk'}; {hint}")
        self.discussed = name
        return self.records[name]


def _age(firing: Instantiation) -> tuple[list[int], str]:
    timetags = sorted((element.timetag for element in firing.elements), reverse=True)
    return timetags, firing.production.name


def _firing_text(firing: Instantiation, numbers: dict[Instantiation, int], level: int) -> str:
    lines = [f"i {numbers[firing]} ({firing.production.name})"]
    for element, support in zip(firing.elements, explanation_of(firing).supports, strict=True):
        local = support.at_level(level) if support else None
        maker = local.instantiation if local else None
        origin = "from above, so the chunk tests it"
        if element.identifier.level >= level:
            origin = f"from i {numbers[maker]}" if maker in numbers else "from the architecture"
        lines.append(f"    {text.element_text(element, timetag=False):50} {origin}")
    made = [f"    {text.preference_text(each)}" for each in firing.preferences]
    return "\n".join([*lines, "    -->", *made] if made else lines)


def explainer(engine: Engine) -> Explainer:
    """Return the engine's explainer, which is attached if it has none."""
    found = engine.modules.get("explain")
    if not isinstance(found, Explainer):
        engine.attach("explain", found := Explainer(engine))
    return found


def read_explain(command: Command) -> Effect:
    word, *rest = command.words or ["list-chunks"]
    fitting = [name for name in [*SUBCOMMANDS, *LACKING] if name.startswith(word)]
    action = fitting[0] if fitting else "chunk"
    rest = rest if fitting else command.words
    if len(rest) > 1 or (action in ("record", "instantiation") and not rest):
        raise command.error(f"explain {action} takes one argument")
    argument = "".join(rest)
    on = action == "all" and bool(rest) and command.choice(1, ["on", "off"]) == "on"

    def effect(engine: Engine) -> str | None:
        session = engine.session
        if action in LACKING:
            if argument == "off":
                return None
            raise CogarchError(f"cogarch lacks explain {action}")
        records = explainer(engine)
        if action == "all":
            session.explain_all = on if rest else session.explain_all
            state = f"all is {'on' if session.explain_all else 'off'}"
            return Confirmation(state) if rest else state
        if action == "record":
            session.explained_rules.add(engine.known_rule(argument))
            return Confirmation(f"The chunks that come of {argument} will be recorded.")
        if action == "list-chunks":
            names = [f"   {name} (c {n})" for n, name in enumerate(records.records, 1)]
            return "\n".join(["Chunks available for explanation:", *names])
        return _discussion(records, action, argument)

    return effect


def _discussion(records: Explainer, action: str, argument: str) -> str:
    rule, heading, firings = records.find("" if action == "instantiation" else argument)
    if action == "instantiation":
        for firing in firings:
            if firing.startswith(f"i {argument} "):
                return firing
        raise CogarchError(f"{rule.name} has instantiations 1 to {len(firings)}")
    parts = [heading, show(rule)] if action == "chunk" else [heading]
    return "\n\n".join([*parts, "It sums up these firings:", *firings])


READERS: Final = {"explain": read_explain}
