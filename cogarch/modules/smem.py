"""Semantic memory: serves the commands on each state's `^smem` link."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import Any, Final

from cogarch.engine.engine import Engine
from cogarch.engine.states import State, target_of
from cogarch.errors import CogarchError
from cogarch.modules.forgetting import Forgetting
from cogarch.modules.retrieval import (
    Answer,
    Exchange,
    augmentations,
    by_attribute,
    identifiers_in,
    loaded_exchanges,
    saved_exchanges,
)
from cogarch.modules.settings import Home, SemanticSettings
from cogarch.modules.smem_activation import Activation
from cogarch.modules.smem_additions import Addition
from cogarch.modules.smem_cues import cue_of, kind_of
from cogarch.modules.smem_spreading import Spreading
from memories.semantic import Content, LongTerm, Posting, SemanticStore
from memories.semantic_query import SemanticCue, search, shortest_posting
from memories.symbols import Constant, Identifier, Real, Symbol, same
from memories.working import Element

QUERIES_KEPT: Final = 100


class SemanticQuery:
    """A past query: the memory that won, if any, with its activation and the spread in that."""

    def __init__(self, decision: int, cue: SemanticCue, winner: LongTerm | None) -> None:
        self.decision: Final = decision
        self.cue: Final = cue
        self.winner: Final = winner
        self.activation = None if winner is None else winner.activation
        self.boosted: dict[LongTerm, float] = {}


class Semantic:
    """The module."""

    def __init__(self, engine: Engine) -> None:
        self.engine: Final = engine
        self.settings = SemanticSettings()
        self.home = Home("smem")
        self.store = SemanticStore()
        self.activation = Activation(self.store, self.settings)
        self.spreading = Spreading(self.activation)
        self.additions: list[Callable[[], Addition]] = []  # for a store that is opened later
        self.added: dict[str, int] = {}  # how often the program has made each, by digest
        self.inherited: dict[str, int] = {}  # those that came with the store's file
        self.irreplaceable = False  # it has memories that neither `additions` nor `counts` show
        self.stores_before = 0  # the count of those that went into an earlier store
        self.exchanges: dict[State, Exchange] = {}
        self.queries: deque[SemanticQuery] = deque(maxlen=QUERIES_KEPT)
        self.counts = {"retrieves": 0, "queries": 0, "stores": 0}

    def hooks(self) -> dict[str, Callable[..., object]]:
        if not self.settings.learning:
            return {}
        return {
            "wave": self.serve_stores,
            "semantic": self.serve_others,
            "removal": self.forget_state,
            "reset": self.restart,
            "uses": self.note_uses,
        }

    def save(self) -> object:
        """A copy has the store to itself, and no file."""
        return [self.settings, self.store, saved_exchanges(self.exchanges), self.counts]

    def load(self, saved: Any) -> None:
        self.settings, store, exchanges, self.counts = saved
        self.use(store)
        self.irreplaceable = bool(self.store.memories)
        self.exchanges = loaded_exchanges(exchanges)

    def use(self, store: SemanticStore) -> None:
        self.store = store
        self.queries.clear()
        self.renew()

    def renew(self) -> None:
        self.activation = Activation(self.store, self.settings)
        self.spreading = Spreading(self.activation)
        self.store.last_number = max(self.store.last_number, self.settings.initial_variable_id - 1)

    def configure(self) -> None:
        """Follow a change of settings."""
        if self.settings.spreading and self.settings.activation_mode != "base-level":
            raise CogarchError("smem's spreading needs activation-mode base-level to be set first")
        self.renew()
        self.engine.attach("smem", self)

    def add(self, addition: Addition, reread: Callable[[], Addition], typed: bool = False) -> None:
        """Carry out `smem --add`, unless it is a program's and an earlier run has made it.

        Only the way to `reread` it is kept, since its clauses take more room than the store.
        """
        self.additions.append(reread)
        times = self.added[addition.digest] = self.added.get(addition.digest, 0) + 1
        if typed or times > self.inherited.get(addition.digest, 0):
            addition.apply(self.store)
            self.store.additions[addition.digest] = self.store.additions.get(addition.digest, 0) + 1

    def adopt(self, store: SemanticStore) -> None:
        """Go on with a store from a file, and give it the additions that it lacks."""
        additions, self.additions = self.additions, []
        self.added, self.inherited = {}, dict(store.additions)
        self.irreplaceable, self.stores_before = False, self.counts["stores"]
        self.use(store)
        for reread in additions:
            self.add(reread(), reread)

    def has_learned(self) -> bool:
        """Say whether the store holds more than the program's own additions."""
        return self.irreplaceable or self.counts["stores"] > self.stores_before

    def start_afresh(self) -> None:
        """Go back to what the program added."""
        self.adopt(SemanticStore())

    def clear(self) -> None:
        self.additions = []
        self.adopt(SemanticStore())

    def restart(self) -> None:
        self.exchanges = {}
        self.reopen()

    def reopen(self) -> None:
        """`smem --init`, which empties only a file that is not to be appended to."""
        if self.settings.database == "file" and not (self.settings.append or self.home.opened):
            self.clear()

    def forget_state(self, state: State) -> None:
        self.exchanges.pop(state, None)

    def serve_stores(self) -> None:
        self.serve(True)

    def serve_others(self) -> None:
        self.serve(False)

    def serve(self, storing: bool) -> None:
        """Answer the commands that are new: `^store` after each wave, and the rest at output."""
        changed = False
        for state in reversed(self.engine.stack.states):
            link, exchange = target_of(state.links["smem"][1]), self.exchanges.get(state)
            if exchange is None:
                if link.first_element is None:
                    continue
                exchange = self.exchanges[state] = Exchange()
            commands = augmentations(link)
            watched = watched_among(commands, storing)
            if exchange.is_new(int(storing), watched):
                changed = True
                exchange.withdraw(self.engine)
                if watched:
                    answer = Answer(self.engine, state, "smem", commands)
                    self.obey(by_attribute(commands), link, answer)
                    answer.show(exchange)
        if changed:
            self.engine.memories.settle()

    def obey(self, words: dict[Symbol, list[Symbol]], link: Identifier, answer: Answer) -> None:
        kind = kind_of(words)
        subjects = identifiers_in(words.get(kind, []))
        prohibited = [each.lti for each in identifiers_in(words.get("prohibit", []))]
        if kind == "bad-cmd":
            answer.say("bad-cmd", link)
        elif kind == "store" or kind == "store-new":
            fresh = kind == "store-new" and words.get("link-to-new-ltm") != ["yes"]
            copies: dict[Identifier, LongTerm] | None = {} if fresh else None
            for subject in subjects:
                self.write(subject, copies)
                answer.say("success", subject)
        elif kind == "retrieve":
            memory = self.store.memories.get(subjects[0].lti)
            self.counts["retrieves"] += 1
            answer.say("failure" if memory is None else "success", subjects[0])
            if memory is not None:
                self.activation.access(memory)
                self.install(memory, words, answer)
        else:
            for number in prohibited:
                memory = self.store.memories.get(number)
                if memory is not None:
                    memory.prohibited = memory.prohibited or 1
            if kind == "query":
                self.answer_query(words, prohibited, answer)

    def answer_query(
        self, words: dict[Symbol, list[Symbol]], prohibited: list[int], answer: Answer
    ) -> None:
        cue = cue_of(words, self.store, answer.grounds)
        cue.prohibited.update(prohibited)
        found = self.query(cue, 1)
        for subject in words["query"] + words.get("neg-query", []):
            answer.say("success" if found else "failure", subject)
        if found:
            if self.settings.activate_on_query:
                self.activation.access(found[0])
            self.install(found[0], words, answer)

    def query(self, cue: SemanticCue, count: int) -> list[LongTerm]:
        """Return the best memories for a cue, which does not count as a use of them."""
        settings, store = self.settings, self.store
        self.counts["queries"] += 1
        holders = shortest_posting(store, cue) if settings.activation_mode == "base-level" else None
        if holders is not None and settings.base_update_policy == "naive":
            for memory in list(store.ranked(holders, [], [])):
                self.activation.refresh(memory)
        boosted: dict[LongTerm, float] = {}
        if isinstance(holders, Posting) and settings.spreading:
            boosted = self.spreading.boosted(self.sources())
        found = search(store, cue, boosted, count)
        query = SemanticQuery(self.engine.control.decisions, cue, found[0] if found else None)
        query.boosted = boosted
        self.queries.append(query)
        return found

    def sources(self) -> dict[LongTerm, float]:
        """Return the memories that have elements in working memory, with their strength there."""
        wma = self.engine.modules.get("wma") if self.settings.spreading_wma_source else None
        sources: dict[LongTerm, float] = {}
        for element in self.engine.working.elements():
            memory = self.store.memories.get(element.identifier.lti)
            if memory is not None:
                strength = wma.strength(element, 0.0) if isinstance(wma, Forgetting) else 0.0
                sources[memory] = sources.get(memory, 0.0) + strength
        return sources

    def note_uses(self, uses: dict[Element, int]) -> None:
        if not self.settings.spreading_edge_updating:
            return
        memories = self.store.memories
        used: dict[LongTerm, dict[LongTerm, int]] = {}
        for element, count in uses.items():
            value = element.value
            if (
                isinstance(value, Identifier)
                and {value.lti, element.identifier.lti} <= memories.keys()
            ):
                links = used.setdefault(memories[element.identifier.lti], {})
                links[memories[value.lti]] = links.get(memories[value.lti], 0) + count
        for memory, links in used.items():
            self.spreading.strengthen(memory, links)

    def install(self, root: LongTerm, words: dict[Symbol, list[Symbol]], answer: Answer) -> None:
        """Put a new instance of the memory in working memory, down to the command's `^depth`."""
        depth = words["depth"][0] if "depth" in words else 1
        assert isinstance(depth, int)
        instances = {root: answer.new_identifier("L")}
        filled = [(root, depth)]
        for memory, levels in filled:
            instance = instances[memory]
            answer.say("retrieved" if memory is root else "depth-retrieved", instance)
            for attribute, value in memory.elements():
                if not isinstance(value, LongTerm):
                    answer.content.append((instance, attribute, value))
                    continue
                if value not in instances:
                    instances[value] = answer.new_identifier("L")
                    if levels > 1:
                        filled.append((value, levels - 1))
                answer.content.append((instance, attribute, instances[value]))
        if words.get("link-to-ltm") != ["no"] or not answer.content:
            for memory, instance in instances.items():
                instance.lti = memory.number

    def write(self, subject: Identifier, copies: dict[Identifier, LongTerm] | None) -> None:
        """Store one level. With `copies`, every identifier gets a new memory, linked or not."""
        memory = self.memory_for(subject, copies)
        elements: list[tuple[Constant, Content]] = []
        for element in augmentations(subject):
            attribute, value = element.attribute, element.value
            if not isinstance(attribute, Identifier):
                content = self.memory_for(value, copies) if isinstance(value, Identifier) else value
                elements.append((attribute, content))
        self.store.empty(memory)
        if self.settings.activate_on_add:
            self.activation.access(memory)
        else:
            self.activation.refresh(memory)
        self.store.add(memory, elements)
        self.counts["stores"] += 1
        if "smem" in self.engine.session.traced:
            self.engine.session.say(f"<=SMEM: ({memory} ^* *)")
            for name, content in elements:
                shown = content.value if isinstance(content, Real) else content
                self.engine.session.say(f"=>SMEM: ({memory} ^{name} {shown})")

    def memory_for(
        self, subject: Identifier, copies: dict[Identifier, LongTerm] | None
    ) -> LongTerm:
        if copies is None:
            memory = self.store.numbered(subject.lti) if subject.lti else self.store.create()
        else:
            memory = copies[subject] = copies.get(subject) or self.store.create()
        subject.lti = subject.lti or memory.number
        return memory


def watched_among(commands: list[Element], storing: bool) -> list[Element]:
    """Return the elements whose change makes a command of this kind new."""
    watched = []
    for element in commands:
        if same(element.attribute, "store") == storing:
            watched.append(element)
            if storing or same(element.attribute, "query"):
                watched += augmentations(element.value)
    return watched


def semantic(engine: Engine) -> Semantic:
    """Return the engine's semantic memory. It is attached, and off, when first asked for."""
    module = engine.modules.get("smem")
    if not isinstance(module, Semantic):
        module = Semantic(engine)
        engine.attach("smem", module)
    return module
